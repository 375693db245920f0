"""A scorecard in the report: the card, the risk at each total, and the evidence for its bins."""

from contextlib import nullcontext

from analysis.core.labels import named, named_list
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report
from analysis.scorecards.model import Scorecard
from analysis.scorecards.notes import scale_words

MOST_DRAWN, MOST_UNFOLDED = 6, 25
BORROWED = (
    "Words in brackets at the end of a bin name the values that it also takes, which were too rare "
    "here for a bin of their own."
)
HEADINGS = {"woe": "WoE", "iv": "IV"}


def show_scorecard(report: Report, model: Scorecard) -> None:
    """Show all that scoring by hand needs, and then what it rests on."""
    if not model.headers:
        return
    _show_card(report, model)
    _show_risks(report, model)
    _show_information(report, model)
    if getattr(report.settings, "min_cell", None):
        report.say("The weights of evidence are withheld, since they could give small counts away.")
    else:
        _show_evidence(report, model)


def _show_card(report: Report, model: Scorecard) -> None:
    card = model.predictor
    start = "the base points and " if card.base_points else ""
    lowest, highest = card.total_range
    direction = "less" if card.scale.per_point < 0 else "more"
    report.say(
        f"To score a record, add up {start}the points of one bin for each predictor. Totals run "
        f"from {lowest:,} to {highest:,}, and a higher one means {direction} risk: "
        f"{scale_words(card, model.settings)}."
    )
    borrowed = BORROWED if any(own.fallback is not None for own in card.used) else ""
    report.table(
        model.to_frame().set_index(["predictor", "bin"]),
        f"The points of {title(model)}.",
        note=f"{card.reading_rule} {borrowed}".strip(),
        name=f"scorecard {model.name}",
    )


def _show_risks(report: Report, model: Scorecard) -> None:
    risks = model.risk_table()
    scale = model.predictor.scale
    sign = "−" if scale.per_point < 0 else "+"
    is_long = len(risks) > MOST_UNFOLDED
    with report.folded("From total to risk") if is_long else nullcontext():
        report.table(
            risks.assign(risk=100 * risks["risk"]).rename(columns={"risk": "Risk (%)"}),
            f"The risk that {named(model.outcome.name)} = {model.outcome.event}, by the total of "
            f"{title(model)}.",
            note=f"At any total, the log-odds are {scale.offset:.6g} {sign} "
            f"{abs(scale.per_point):.6g} × total. Few records, or none, have the extreme totals.",
            name=f"total to risk {model.name}",
            decimals=1,
        )


def _show_information(report: Report, model: Scorecard) -> None:
    values = model.information_value()
    is_long = len(values) > MOST_UNFOLDED
    with (
        report.detail(),
        report.folded(f"All {len(values):,} candidates") if is_long else nullcontext(),
    ):
        report.table(
            values.rename(columns=HEADINGS),
            f"The information value (IV) of each candidate for {title(model)}.",
            note="It measures a predictor alone, on the records that chose its bins, so even noise "
            "has some. The point range is from its best bin to its worst, and 0 if it is not on "
            "the card.",
            name=f"information value {model.name}",
        )


def _show_evidence(report: Report, model: Scorecard) -> None:
    ranked = [name for name in model.information_value().index if name in model.headers]
    drawn = ranked[:MOST_DRAWN]
    caption = (
        f"The weight of evidence of each bin in {title(model)}, with its share of the records. "
        "Above 0, the event was less common than overall."
    )
    if len(drawn) < len(ranked):
        caption += f" Shown are the {len(drawn)} most informative predictors, of {len(ranked):,}."
    report.figure(
        model.plot_woe(drawn),
        caption,
        alt=f"A bar for each bin of {named_list(drawn)}.",
        name=f"evidence {model.name}",
    )
    with report.detail(), report.folded("The counts in each bin"):
        report.table(
            model.woe().set_index(["predictor", "bin"]).rename(columns=HEADINGS),
            f"The bins of {title(model)}, with their weights of evidence (WoE).",
            note="WoE is ln(share of non-events / share of events), with a half added to both "
            "counts of a bin that lacks an outcome.",
            name=f"evidence {model.name}",
        )
