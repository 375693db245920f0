"""Choosing the best cut-off again in each replicate: its intervals, and how much it flatters."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_fraction
from analysis.core.formatting import format_level
from analysis.core.provenance import with_arguments
from analysis.discrimination.cutoffs.best import Criterion, CutoffOptimism
from analysis.discrimination.cutoffs.intervals import closed_form, percentiles
from analysis.discrimination.cutoffs.measures import (
    CELLS,
    cell_counts,
    format_threshold,
    measures,
    thresholds_of,
)
from analysis.discrimination.intervals.bootstrap import Measurement, Replicates, bootstrap
from analysis.discrimination.intervals.few_clusters import percentile_tail
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import positives, rates


@dataclass(frozen=True, eq=False)
class _Choices:
    """Each replicate's best point and its 2x2 table there, as two halves.

    Where several points tie, the halves are the first and the last. Otherwise they are the same.
    """

    points: Ints
    counts: dict[str, Floats]
    replicates: Replicates

    @classmethod
    def draw(
        cls, sample: Sample, criterion: Criterion, n_boot: int, seed: int, stratified: bool
    ) -> "_Choices":
        contenders = criterion.contenders(sample)
        measurement = Measurement.between(sample, partial(_choose, criterion), contenders)
        replicates = bootstrap(sample, [measurement], n_boot, seed, stratified)
        places, *cells = replicates.values.reshape(-1, 5).T
        counts = dict(zip(CELLS, cells, strict=True))
        return cls(contenders[places.astype(np.int64)], counts, replicates)

    def threshold_limits(self, sample: Sample, level: float) -> Any:
        tail = percentile_tail(level, sample.df)
        ends = np.quantile(self.points, [tail, 1 - tail], method="inverted_cdf").astype(np.int64)
        return thresholds_of(sample, ends[::-1] if sample.sign > 0 else ends)


def _choose(criterion: Criterion, tallies: Floats) -> Floats:
    """Give the place and four cells of each tally's first best point, and then of its last."""
    tp, fp = positives(tallies)
    events, non_events = tp[:, -1:], fp[:, -1:]
    chosen = criterion.nearly_best(tp / events, fp / non_events)
    # A score that the replicate lacks is no cut-off that it could have chosen.
    chosen[:, 1:] &= tallies[:, 1::2] > 0
    places = np.column_stack([chosen.argmax(1), chosen.shape[1] - 1 - chosen[:, ::-1].argmax(1)])
    true, false = (np.take_along_axis(side, places, axis=1) for side in (tp, fp))
    found = np.stack([places, true, false, events - true, non_events - false], axis=-1)
    return np.where(events * non_events > 0, found.reshape(len(tallies), -1), np.nan)


def _optimism(sample: Sample, criterion: Criterion, choices: _Choices) -> tuple[Floats, Floats]:
    """Give the apparent sensitivity and specificity, and how far they lie above the true ones.

    The usual estimate is the gap between a replicate's choice in the replicate and in the sample.
    That is about two thirds of the truth, as the sample's curve is jagged where the population's
    is smooth. Adding what the replicates' choices lose against the sample's best gives the
    out-of-bag estimate, to first order. The two rates share that loss as they share the gap.
    """
    tpr, fpr = rates(sample.tally)
    drawn = measures(choices.counts)
    apparent, in_sample = (
        np.array([tpr[points].mean(), 1 - fpr[points].mean()])
        for points in (criterion.best(sample), choices.points)
    )
    gap = np.array([drawn["sensitivity"].mean(), drawn["specificity"].mean()]) - in_sample
    worth = criterion.slopes(*apparent)
    # The loss lies between 0 and the gap, but for Monte Carlo error.
    share = np.clip(worth @ (apparent - in_sample) / (worth @ gap), 0, 1) if worth @ gap > 0 else 0
    return apparent, np.clip(gap * (1 + share), apparent - 1, apparent)


def cutoff_optimism(
    sample: Sample, criterion: Criterion, level: float, n_boot: int, seed: int, stratified: bool
) -> CutoffOptimism:
    """Correct the best cut-off's measures by repeating the choice in bootstrap replicates."""
    check_fraction("level", level)
    points = criterion.best(sample)
    choices = _Choices.draw(sample, criterion, n_boot, seed, stratified)
    apparent, optimism = _optimism(sample, criterion, choices)
    table = pd.DataFrame(
        {"apparent": [*apparent, apparent.sum() - 1], "optimism": [*optimism, optimism.sum()]},
        pd.Index(["sensitivity", "specificity", "youden"], name="measure"),
    )
    table["estimate"] = table["apparent"] - table["optimism"]
    low, high = choices.threshold_limits(sample, level)
    thresholds = np.asarray(thresholds_of(sample, points))

    span = f"{format_threshold(sample, low)} to {format_threshold(sample, high)}"
    tied = f" and {len(points) - 1:,} more, averaged" if len(points) > 1 else ""
    facts = sample.facts() | {
        "Chosen by": criterion.name,
        "Cut-off": format_threshold(sample, thresholds[0]) + tied,
        f"{format_level(level)} of replicates chose": span,
        "Method": choices.replicates.method,
    }
    table = with_arguments(table, level=level, n_boot=n_boot, seed=seed, stratified=stratified)
    return CutoffOptimism(thresholds, low, high, table, facts, choices.replicates.notes)


def best_cutoff_intervals(
    sample: Sample,
    criterion: Criterion,
    prevalence: float | None,
    corrected: bool,
    level: float,
    n_boot: int,
    seed: int,
    stratified: bool,
) -> pd.DataFrame:
    """Give the best threshold and each measure there, with the percentiles of the replicates'."""
    tail = percentile_tail(level, sample.df)
    points = criterion.best(sample)
    choices = _Choices.draw(sample, criterion, n_boot, seed, stratified)
    counts = [cell_counts(sample.tally, points[:1]), choices.counts]
    if corrected:
        optimism = _optimism(sample, criterion, choices)[1]
        counts = [_lowered(cells, optimism) for cells in counts]
    estimates, drawn = (measures(cells, prevalence) for cells in counts)
    limits = choices.threshold_limits(sample, level)
    rows = {"threshold": [*thresholds_of(sample, points[:1]), *limits]}
    least = {}
    if corrected and sample.sampling.independent:
        # Replicates of a table with few errors hardly vary, and would claim too much.
        with np.errstate(invalid="ignore", divide="ignore"):
            least = closed_form(counts[0], prevalence, level, "wilson")
    for name, values in drawn.items():
        low, high = percentiles(values[:, None], tail)[:, 0]
        fixed_low, fixed_high = least[name][:, 0] if least else (low, high)
        rows[name] = [*estimates[name], np.fmin(low, fixed_low), np.fmax(high, fixed_high)]
    index = pd.Index(list(rows), name="measure")
    return pd.DataFrame(list(rows.values()), index, ["estimate", "ci_low", "ci_high"])


def _lowered(counts: dict[str, Floats], optimism: Floats) -> dict[str, Floats]:
    """Move people from the right cells to the wrong ones, to lower the two rates by this much."""
    tp, fp, fn, tn = counts.values()
    missed = np.clip(optimism[0] * (tp + fn), -fn, tp)
    alarmed = np.clip(optimism[1] * (tn + fp), -fp, tn)
    return {"tp": tp - missed, "fp": fp + alarmed, "fn": fn + missed, "tn": tn - alarmed}
