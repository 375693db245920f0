"""A report's account of the gaps that were imputed, and of what difference that made."""

import numpy as np
import pandas as pd

from analysis.core.errors import AnalysisError
from analysis.core.formatting import format_count, format_number, format_percent
from analysis.core.labels import named, named_list
from analysis.inputs.privacy.cells import is_small
from analysis.pooled.imputed import FEWEST_TO_DRAW, MOST_DRAWN, ImputedModel
from analysis.pooled.summaries import gap_patterns
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.wording import sentences
from analysis.reporting.report import Report
from analysis.reporting.small_cells import blanked

MOST_PATTERNS = 8


def show_imputation(report: Report, model: ImputedModel) -> LinearModel | None:
    """Show the gaps, what was put in them, and the complete cases' estimates beside the pooled.

    Give the model of the complete cases, if they can be fitted.
    """
    least = report.settings.min_cell or 0
    patterns = gap_patterns(model.drawn.imputer.dataset)
    _state_extent(report, model, patterns)
    with report.detail():
        _show_patterns(report, patterns, least)
        _show_columns(report, model, least)
        _draw_imputations(report, model, max(FEWEST_TO_DRAW, least))
    try:
        complete = model.complete_cases()
    except AnalysisError:
        complete = None
        report.say("The complete cases are too few, or too alike, to be fitted alone.")
    _show_coefficients(report, model, complete)
    return complete


def _can_count_complete(model: ImputedModel, least: int | None) -> bool:
    """Tell whether the complete records may be counted without giving away a small count."""
    dataset = model.drawn.imputer.dataset
    gaps = dataset.gaps[dataset.headers].to_numpy()
    # After selection, the complete cases may have gaps in the candidates that were left out.
    in_any, in_own = (dataset.gaps[own.headers].any(axis=1).to_numpy() for own in (dataset, model))
    # Less a column's own count of gaps, each gives those who have that column and lack another.
    others = [lacking[:, None] & ~gaps for lacking in (in_any, in_own)]
    groups = np.column_stack([~in_any, in_any, in_own, in_any & ~in_own, *others])
    counts = [(dataset.counts * side) @ groups for side in (dataset.events, ~dataset.events)]
    return not is_small(counts, least or 0).any()


def _state_extent(report: Report, model: ImputedModel, patterns: pd.DataFrame) -> None:
    incomplete = patterns[patterns["missing"].map(bool)]
    columns = dict.fromkeys(name for names in incomplete["missing"] for name in names)
    who = "Some records"
    if _can_count_complete(model, report.settings.min_cell):
        count = int(incomplete["n"].sum())
        who = f"{format_count(count, 'record')} ({format_percent(count / model.n)})"
        report.record(incomplete=count)
    where = named_list(columns) if len(columns) == 1 else "some predictor"
    report.finding(
        f"{who} had a gap in {where}. "
        f"The gaps were imputed {model.imputations:,} times, and the intervals allow for that. "
        "This assumes that the outcome and the other columns account for who has a gap, which the "
        "data cannot check."
    )
    report.record(imputations=model.imputations)


def _show_patterns(report: Report, patterns: pd.DataFrame, least: int) -> None:
    if is_small([patterns["events"], patterns["n"] - patterns["events"]], least).any():
        # With each column's own count of gaps, the large patterns would give the small ones.
        report.say(f"The patterns of gaps are not shown, since some have a count under {least}.")
        return
    labels = [named_list(names, len(names)) or "Nothing" for names in patterns["missing"]]
    table = patterns[["n", "events"]].set_axis(pd.Index(labels, name="what_is_missing"))
    if len(table) > MOST_PATTERNS + 1:
        rest = table.iloc[MOST_PATTERNS:]
        table = table.iloc[:MOST_PATTERNS].copy()
        table.loc[f"({len(rest):,} rarer patterns)"] = rest.sum()
    report.table(
        table.rename(columns={"n": "records"}).assign(
            percent_with_event=100 * table["events"] / table["n"]
        ),
        "Patterns of gaps in the predictors.",
        note="Where the rate of events differs between the patterns, the complete cases are "
        "not typical of the rest.",
        name="missing_patterns",
        decimals=1,
    )


def _show_columns(report: Report, model: ImputedModel, least: int) -> None:
    table = model.gaps().drop(columns="share")
    small = is_small(table["missing"], least) | is_small(model.n - table["missing"], least)
    # The table of missing values may hide a count that is not small itself.
    table = table.drop(columns="missing") if least else table
    auxiliary = model.drawn.imputer.dataset.auxiliary
    with report.detail():
        report.table(
            blanked(table, small, ["r_hat"]).rename(columns={"r_hat": "R-hat"}),
            "How each column was imputed.",
            note=sentences(
                "R-hat is near 1 where the chains agree. With chains this short, up to about 1.2 "
                "is usual.",
                f"Auxiliary columns: {named_list(auxiliary, len(auxiliary))}." if auxiliary else "",
            ),
            name="imputation_methods",
            decimals=2,
        )


def _draw_imputations(report: Report, model: ImputedModel, fewest: int) -> None:
    drawn = model.drawable(fewest)
    if not drawn:
        report.say(f"No predictor has {fewest} gaps, so the imputed values are not drawn.")
        return
    others = ""
    if len(drawn) < len(model.gaps()):
        others = f"At most {MOST_DRAWN} predictors are drawn, and none with under {fewest} gaps."
    report.figure(
        model.plot_imputed(fewest),
        sentences(
            "Observed and imputed values. They may rightly differ, where the records with a gap "
            "differ in other ways. Ask whether the difference is plausible.",
            others,
        ),
        alt="Bars of the shares of observed and of imputed values, by level or band.",
        name="imputed_values",
    )
    with report.detail():
        report.figure(
            model.plot_convergence(fewest),
            "Convergence: the mean imputed value in each chain (thin lines) and in all (thick "
            "line). The lines should cross, and stop drifting before the end. For a category, the "
            "mean is the share at its commonest level.",
            alt="The mean of the imputed values against the iteration, for each chain.",
            name="imputation_chains",
        )


def _show_coefficients(report: Report, model: ImputedModel, complete: LinearModel | None) -> None:
    pooled = model.coefficients().iloc[1:]
    if pooled.empty:
        return
    table = pooled[["estimate", "std_error"]].rename(columns={"estimate": "pooled"})
    beside = whose = ""
    if complete is not None:
        beside = ", and those of the complete cases"
        own = complete.coefficients("wald").iloc[1:]
        table["complete_cases"] = own["estimate"].to_numpy()
        table["complete_cases_std_error"] = own["std_error"].to_numpy()
        if _can_count_complete(model, report.settings.min_cell):
            whose = (
                f"The complete cases are the {format_count(complete.n, 'record')} with no gap in "
                f"these terms, and have {format_count(complete.events, 'event')}."
            )
    report.table(
        table.join(pooled[["missing_information", "monte_carlo_error"]]),
        f"The pooled coefficients{beside}.",
        note=sentences(
            "On the log-odds scale.",
            whose,
            "Missing information is the share that the gaps take away. The Monte Carlo error is "
            "how much a pooled estimate varies from one seed to another.",
        ),
        name="imputation_coefficients",
    )
    if complete is not None:
        _state_difference(report, table.dropna())


def _state_difference(report: Report, table: pd.DataFrame) -> None:
    if table.empty:
        return
    moves = (table["complete_cases"] - table["pooled"]).abs() / table["std_error"]
    term = moves.idxmax()
    pooled, complete = map(format_number, table[["pooled", "complete_cases"]].iloc[moves.argmax()])
    report.say(
        f"Against its standard error, the coefficient that differs most is that of {named(term)}: "
        f"{pooled} when pooled, and {complete} in the complete cases. A difference can come from "
        "chance, or from a bias in either analysis."
    )
