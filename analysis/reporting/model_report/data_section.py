"""The report's account of the data: the question, the rows, their gaps and their values."""

from typing import Any

import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_count, format_level, format_percent
from analysis.core.labels import named, named_list
from analysis.inputs.description import Characteristics, missing_values
from analysis.inputs.privacy.disguise import POOLED
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.inputs.roles.default_predictors import INFINITE, STRAY_WORDS
from analysis.inputs.roles.dependence import dependence_signs, signs_of_copies
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.specification import ImputingSpecification
from analysis.reporting.report import Report
from analysis.reporting.small_cells import hide_gaps

MOST_NAMED = 5
# Whole numbers with this few values are often codes for levels.
FEW_CODES = range(3, 8)


def state_question(report: Report, cohort: Cohort) -> None:
    """Give the title and the first finding."""
    outcome, flow, names = cohort.outcome, cohort.flow, cohort.predictors
    report.title(cohort.settings.title or f"Predicting {named(outcome.name)}")
    n, events = (int(flow.people[rows].sum()) for rows in (flow.used, flow.used & flow.events))
    predictors = named_list(names) if len(names) <= MOST_NAMED else f"{len(names)} other columns"
    weighted = f", weighted by {cohort.settings.weights}" if cohort.settings.weights else ""
    population = ""
    if prevalence := cohort.settings.prevalence:
        population = (
            " They were drawn by outcome, so risks, predictive values and rates of the event are "
            f"given for a population in which {format_level(prevalence)} have it."
        )
    report.finding(
        f"The question: how well can {named(outcome.name)} = {outcome.event} (the event) be "
        f"predicted from {predictors}? Of {format_count(n, 'record')} analysed, {events:,} "
        f"({format_percent(flow.event_rate())}{weighted}) had the event.{population}",
        lead=True,
    )
    hidden = flow.has_small_loss(cohort.settings.min_cell)
    left_out = None if hidden else len(cohort.data) + flow.source.dropped - len(cohort.rows)
    report.record(outcome=outcome.name, event=outcome.event, n=n, events=events, left_out=left_out)


def show_flow(report: Report, cohort: Cohort) -> None:
    """Show which rows were used, and worry if they may not be independent."""
    settings = cohort.settings
    can_impute = isinstance(cohort.entries[0].specification, ImputingSpecification)
    remedy = "To keep the records with gaps, give impute (--impute)." if can_impute else ""
    cohort.flow.show(report, remedy=remedy)
    if settings.cluster or settings.frequency:
        return
    rows, outcome = cohort.rows.drop(columns=cohort.copies or []), settings.outcome
    # One subject's rows may differ in a column that no model reads, such as the visit.
    signs = dependence_signs(rows, cohort.predictors, outcome)
    for sign in signs or signs_of_copies(rows[[outcome, *cohort.predictors]], outcome):
        report.worry(sign)


def show_unheeded(report: Report, asked: Settings, cohort: Cohort) -> None:
    """Point out a part of the design that the parameters give and the notebook's model lacks."""
    given = asked.sampling() | asked.model_dump(include={"prevalence"}, exclude_none=True)
    for role, value in given.items():
        if getattr(cohort.settings, role) is None:
            report.worry(
                f"The parameters give {role} = {value}, but the main model was fitted without it, "
                "so no figure here allows for it."
            )


def show_columns(report: Report, cohort: Cohort) -> None:
    """Show what the columns measure, their gaps, and the columns that were passed over."""
    columns = [cohort.outcome.name, *cohort.predictors]
    cohort.flow.show_labels(report, columns)
    gaps = missing_values(cohort.data, columns, frequency=cohort.settings.frequency)
    if gaps["missing"].any():
        shown, hidden = hide_gaps(gaps[gaps["missing"] > 0], cohort.settings.min_cell)
        if cohort.entries[0].specification.takes_gaps:
            meaning = "that lack only that column. The main model keeps them all"
        else:
            meaning = "that would be regained without that column"
        report.table(
            shown.rename(columns={"only_gap": "missing_only_this"}),
            "Missing values by column.",
            note="Other columns of the models have none. The last figure counts the records "
            f"{meaning}.{hidden}",
            name="missing",
            decimals=1,
            rounded=True,
        )
    else:
        report.say("No value of the outcome or of a predictor is missing.")
    _explain_disguise(report, cohort)
    if not cohort.passed_over:
        return
    report.table(
        pd.DataFrame(cohort.passed_over.items(), columns=["column", "reason"]),
        "Columns that were not used as predictors.",
        note="A model that names a column uses it, and so does include (--include).",
        name="columns_left_out",
    )
    for reason in (STRAY_WORDS, INFINITE):
        if names := [name for name, why in cohort.passed_over.items() if why == reason]:
            report.worry(
                f"Left out of the model for holding {reason}: {listing(names)}. Mend those cells, "
                "or declare them missing (--missing). The command workbook inspect shows them."
            )


def _explain_disguise(report: Report, cohort: Cohort) -> None:
    disguise, fewest = cohort.disguise, max(FEWEST_SUBJECTS, cohort.settings.min_cell or 0)
    if not disguise.columns:
        return
    words = f"No text that fewer than {fewest} subjects hold is shown."
    if disguise.common:
        words += f" In {named_list(disguise.common)}, such levels are pooled as {POOLED}."
    if numbered := [name for name in disguise.columns if name not in disguise.common]:
        words += f" In {named_list(numbered)}, they are called (rare 1) and so on."
    report.say(f"{words} To see them, give name_rare_levels (--name-rare-levels).")


def describing(cohort: Cohort, columns: list[str]) -> dict[str, Any]:
    """Give the keywords of ``describe`` for some of a cohort's columns."""
    shared = {"frequency", "weights", "name_rare_levels", "min_cell"}
    return cohort.settings.model_dump(include=shared) | {
        "columns": columns,
        "categories": cohort.coded,
    }


def show_characteristics(report: Report, cohort: Cohort, described: Characteristics) -> None:
    """Show each predictor overall and by outcome."""
    settings, coded = cohort.settings, cohort.coded
    report.table(
        described.table(),
        "Characteristics of the records analysed.",
        note=" ".join(described.notes),
        name="characteristics",
    )
    if doubtful := [n for n in cohort.predictors if n not in coded and _like_codes(cohort.rows[n])]:
        # A curve can bend at each value, so codes do an additive model little harm.
        is_risky = not settings.model and not settings.has_default_lineup
        (report.worry if is_risky else report.say)(
            "Treated as amounts, though they hold only a few whole numbers: "
            f"{named_list(doubtful)}. If the numbers are codes for groups, name the column under "
            "categories (--categories)."
        )


def _like_codes(values: pd.Series) -> bool:
    if values.dtype.kind not in "iuf" or values.head(1000).nunique() > FEW_CODES[-1]:
        return False
    return values.nunique() in FEW_CODES and bool((values.dropna() % 1 == 0).all())
