"""What follows from flagging the records whose risk reaches a cut-off."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from IPython.display import display

from analysis.core.display import heading
from analysis.core.formatting import format_level, format_share
from analysis.discrimination.cutoffs.measures import CELLS
from analysis.discrimination.explorer.widget import explore_cutoffs
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.wording import opening, sentences
from analysis.reporting.report import Report
from analysis.reporting.small_cells import can_show_cutoffs, withheld_cutoffs

# The default cut-offs flag about these shares of the records.
FLAGGED = (0.9, 0.75, 0.5, 0.25, 0.1, 0.05)
# A stated range of thresholds is crossed in at most this many round steps.
MOST_STEPS = 7
MEASURES = ["threshold", "sensitivity", "specificity", "ppv", "npv", *CELLS]
# Weighted counts read best as whole numbers, unless the weights are on a tiny or a vast scale.
ROUNDED_TOTALS = (1000, 2**53)
NOTE = (
    "A record with a risk at or above the threshold is flagged. "
    "PPV: the share of those flagged that had the event. "
    "NPV: the share of the others that did not. "
    "TP, FP, FN and TN count true and false positives and negatives."
)


def cutoffs_to_show(
    assessed: Assessed, stated: Sequence[float], span: Sequence[float] | None, least: int | None
) -> tuple[list[float], str]:
    """Give the stated or default cut-offs that have no small count, and a note on the rest."""
    cutoffs = sorted(set(stated) or _default_cutoffs(assessed, span))
    shown = can_show_cutoffs(assessed.curve, cutoffs, least)
    kept = [cut for cut, is_shown in zip(cutoffs, shown, strict=True) if is_shown]
    return kept, "" if shown.all() else withheld_cutoffs(least)


def show_cutoffs(
    report: Report,
    assessed: Assessed,
    cutoffs: Sequence[float] = (),
    thresholds: Sequence[float] | None = None,
    *,
    explorer: bool = True,
) -> None:
    """Show the measures at the stated cut-offs, or else at some across the ``thresholds``."""
    least, curve = report.settings.min_cell, assessed.curve
    shown, withheld = cutoffs_to_show(assessed, cutoffs, thresholds, least)
    if not shown:
        report.say(withheld)
        return
    table, weighted = curve.at(shown)[MEASURES], ""
    if assessed.is_weighted:
        table, weighted = _with_round_counts(table), "Counts are weighted."
    report.table(
        table,
        f"Cut-offs of the risks from {assessed.title}, {assessed.place}.",
        note=sentences(NOTE, assessed.remark, withheld, weighted),
        name=f"{assessed.prefix}cutoffs",
    )
    first = next((cut for cut in cutoffs if cut in shown), None)
    if first is not None:
        measures = curve.at_ci(first).drop(columns="threshold")
        report.table(
            measures.rename(index=heading),
            f"Measures at the cut-off {first:g} {assessed.place}, with 95% intervals.",
            name=f"{assessed.prefix}at_cutoff",
        )
        report.finding(_in_words(assessed, first, measures))
    if explorer and least is None:
        display(explore_cutoffs(curve, first, include=shown, label=f"{assessed.kind} risk"))


def _in_words(assessed: Assessed, cutoff: float, measures: pd.DataFrame) -> str:
    start, risk = opening(assessed.place), f"a risk of {format_level(cutoff)} or more"
    flagged = assessed.risks.sample.scores >= cutoff
    if flagged.all() or not flagged.any():
        who = "every" if flagged.all() else "no"
        return f"{start}, {assessed.title} gives {who} record {risk}, so that cut-off parts none."
    found, (cleared, low, high), right = measures.loc[["sensitivity", "specificity", "ppv"]].values
    return (
        f"{start}, flagging the records with {risk} finds {format_share(*found)} of those with "
        f"the event, and wrongly flags {format_share(1 - cleared, 1 - high, 1 - low)} of those "
        f"without. Of those flagged, {format_share(*right)} had the event."
    )


def _with_round_counts(table: pd.DataFrame) -> pd.DataFrame:
    """Round weighted counts, unless that would overflow or show a cell that has records as 0."""
    counts = table[list(CELLS)]
    vanishes = ((counts > 0) & (counts < 1)).any(axis=None)
    if vanishes or not ROUNDED_TOTALS[0] <= counts.iloc[0].sum() < ROUNDED_TOTALS[1]:
        return table
    return table.assign(**counts.round().astype(np.int64))


def _default_cutoffs(assessed: Assessed, span: Sequence[float] | None) -> set[float]:
    if span:
        return _round_steps(*span)
    if assessed.steps:
        return set(assessed.steps)
    sample = assessed.risks.sample
    usual = np.quantile(
        sample.scores, 1 - np.array(FLAGGED), weights=sample.mass, method="inverted_cdf"
    )
    rate = np.average(sample.events, weights=sample.mass)
    return {_two_digits(risk) for risk in [*usual, rate]}


def _two_digits(risk: float) -> float:
    """Round a risk, which also keeps any one record's out of the report."""
    if risk > 0.99:
        return min(round(1 - float(f"{1 - risk:.1g}"), 6), 0.9999)
    return max(float(f"{risk:.2g}"), 1e-6)


def _round_steps(low: float, high: float) -> set[float]:
    """Give both ends, and the multiples of a round step between them."""
    unit = 10.0 ** math.floor(math.log10((high - low) / MOST_STEPS))
    step = next(unit * k for k in (1, 2, 5, 10) if (high - low) / (unit * k) <= MOST_STEPS)
    multiples = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    return {low, high, *(float(f"{cut:.12g}") for cut in multiples)}
