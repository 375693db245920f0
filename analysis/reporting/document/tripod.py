"""The items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378) that a report gives.

An item is claimed only if the finished report holds something that bears it out, so a section
that was skipped, deleted or left out of a brief report claims nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from analysis.reporting.document import blocks as b
from analysis.reporting.document.anchors import reference_to
from analysis.reporting.document.outline import Document, Section, slug, unfolded

# Evidence other than the names of tables and figures, none of which has an @.
METHODS, SAVED_MODEL, MAIN_MODEL = "@methods", "@saved-model", "@main-model"
OTHER_DATA = "(?:external|period)_"
BY_SITE = "site_.*"
NUMBERED = re.compile(r"(?:Table|Figure) \d+")
DEVELOPMENT_ONLY = ("9a", "12a", "12b", "12c", "15", "22", "27a", "27b")


@dataclass(frozen=True)
class Item:
    """An item in our own words.

    Attributes
    ----------
    evidence
        A pattern for the names of what reports it.
    remainder
        What the authors must add even then.
    needs
        A pattern for something more that the report must hold.
    """

    number: str
    topic: str
    evidence: str = ""
    remainder: str = ""
    needs: str = ".*"


ITEMS = (
    Item("1", "title"),
    Item("2", "abstract"),
    Item("3a", "context and rationale"),
    Item("3b", "intended population and use"),
    Item("3c", "known health inequalities"),
    Item("4", "objectives"),
    Item("5a", "sources of data"),
    Item("5b", "dates"),
    Item("6a", "setting"),
    Item("6b", "eligibility"),
    Item("6c", "treatments"),
    Item("7", "cleaning and checks of the data"),
    Item("8a", "definition and timing of the outcome"),
    Item("8b", "who judged the outcome"),
    Item("8c", "blinding of the outcome"),
    Item("9a", "choice of candidate predictors"),
    Item("9b", "definition and timing of predictors"),
    Item("9c", "who judged the predictors"),
    Item("10", "sample size", "sample_size|.*precision", "How the size was arrived at"),
    Item("11", "missing data", ".*flow|missing.*|imputation.*", "Why any values are missing"),
    Item("12a", "use and splitting of the data", METHODS, needs="auc"),
    Item("12b", "form of the predictors", MAIN_MODEL, "Any changes made before this analysis"),
    Item("12c", "model building and internal validation", METHODS, "Why this model", "auc"),
    Item("12d", "handling of differences between centres", METHODS, needs=BY_SITE),
    Item("12e", "measures of performance", METHODS, "Why these measures", ".*auc"),
    Item("12f", "method of updating", METHODS, "Any update that was made", "closed_test"),
    Item("12g", "how risks were computed for evaluation"),
    Item("13", "methods for class imbalance"),
    Item("14", "fairness"),
    Item("15", "output and thresholds", "cutoffs|at_cutoff", "Which threshold to use, and why"),
    Item("16", "differences between development and evaluation data"),
    Item("17", "ethics and consent"),
    Item("18a", "funding"),
    Item("18b", "conflicts of interest"),
    Item("18c", "protocol"),
    Item("18d", "registration"),
    Item("18e", "access to data"),
    Item("18f", "access to code"),
    Item("19", "involvement of patients and the public"),
    Item("20a", "flow of participants", ".*flow", "Those who are not in the file; follow-up"),
    Item("20b", "characteristics", ".*characteristics", "Dates, treatments, other demographics"),
    Item("20c", "comparison with development data", ".*drift", "The outcome; other demographics"),
    Item("21", "numbers and events analysed", ".*flow", "Those of any further analysis"),
    Item("22", "the full model", f"{MAIN_MODEL}|{SAVED_MODEL}", "Access, and terms of reuse"),
    Item(
        "23a",
        "performance, with intervals",
        f"(?:{OTHER_DATA})?(?:auc|calibration|decision_curve|net_benefit|subgroup.*)",
        "Any key subgroups that are not shown",
    ),
    Item("23b", "performance by centre", BY_SITE),
    Item("24", "results of updating", "closed_test", "Any updated model, and its performance"),
    Item("25", "interpretation"),
    Item("26", "limitations"),
    Item("27a", "poor or absent inputs in use"),
    Item("27b", "what users must do and know"),
    Item("27c", "further research"),
)


def with_checklist(document: Document) -> Document:
    """Add a last section with the list, if the report asked for one."""
    requests = [block for block in _all_blocks(document) if isinstance(block, b.Checklist)]
    if not requests:
        return document
    evidence = list(_evidence(document))
    items = [item for item in ITEMS if requests[0].develops or item.number not in DEVELOPMENT_ONLY]
    places = {item: _places(item, evidence) for item in items}
    sections = [
        replace(section, blocks=[x for x in section.blocks if not isinstance(x, b.Checklist)])
        for section in document.sections
    ]
    number = sections[-1].number + 1
    listed = Section(["TRIPOD+AI items"], 2, "tripod-ai", number, _blocks(places, requests[0]))
    return replace(document, sections=[*sections, listed])


def _all_blocks(document: Document) -> Iterator[b.Block]:
    return (block for section in document.sections for block in unfolded(section.blocks))


def _evidence(document: Document) -> Iterator[tuple[str, str]]:
    """Give the name of each thing that the report holds, and where a reader finds it."""
    record = document.provenance.record
    main = next(iter(record["values"].get("cross_validated_auc") or ()), None)
    of_main = [slug(f"{kind} {main}") for kind in ("coefficients", "scorecard")]
    for block in _all_blocks(document):
        if isinstance(block, b.Table | b.Figure) and block.label:
            yield MAIN_MODEL if block.name in of_main else block.name, block.label
        elif isinstance(block, b.Checklist) and record["values"].get("methods"):
            yield METHODS, "Methods"
    if main and (saved := f"models/{slug(main)}.json") in record["files"]:
        yield SAVED_MODEL, f"the file {saved}"


def _places(item: Item, evidence: list[tuple[str, str]]) -> list[str]:
    if not any(re.fullmatch(item.needs, name) for name, _ in evidence):
        return []
    return [*dict.fromkeys(place for name, place in evidence if re.fullmatch(item.evidence, name))]


def _where(places: list[str]) -> list[b.Inline]:
    parts: list[b.Inline] = []
    for place in places:
        parts += [", ", reference_to(place) if NUMBERED.fullmatch(place) else place]
    return parts[1:]


def _blocks(places: dict[Item, list[str]], request: b.Checklist) -> list[b.Block]:
    rows: list[list[list[b.Inline]]] = [[["Item"], ["Topic"], ["Where"], ["Still to add"]]]
    for item, found in places.items():
        if found:
            rows.append([[item.number], [item.topic.capitalize()], _where(found), [item.remainder]])
    left = "; ".join(f"{item.number} {item.topic}" for item, found in places.items() if not found)
    scope = "" if request.develops else " Items for developing a model are not listed."
    return [
        b.Paragraph(
            [
                "This report gives material for the items below, whose topics are in our words. "
                f"A paper must still be checked against the statement itself.{scope}"
            ]
        ),
        b.WrittenTable(rows, ["left"] * len(rows[0])),
        b.Paragraph([b.Span(["Left to the authors, where they apply: "], "strong"), f"{left}."]),
    ]
