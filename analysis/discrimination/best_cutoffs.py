"""Choosing a cut-off from the data, and how much that choice flatters it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_choice, check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.formatting import format_level
from analysis.discrimination.cutoffs import format_threshold, thresholds_of
from analysis.discrimination.replicates import Measurement, bootstrap
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import positives, rates

NAMES = {"youden": "Youden's index", "topleft": "closest to top left", "cost": "least cost"}
# Losses this close are tied as far as floating point can tell.
NEARLY = 1e-12


@dataclass(frozen=True)
class Criterion:
    """The loss ``missed ** power + weight * alarmed ** power`` over the two error rates."""

    name: str
    power: int
    weight: Fraction

    @classmethod
    def read(
        cls, sample: Sample, method: str, cost: float | None, prevalence: float | None
    ) -> "Criterion":
        """Check the settings, taking decimals at their face value so that ties stay exact."""
        check_choice("method", method, NAMES)
        if prevalence is not None:
            check_fraction("prevalence", prevalence)
        if cost is None and method != "cost":
            return cls(NAMES[method], 1 if method == "youden" else 2, Fraction(1))
        if method == "youden":
            raise SettingError('Youden\'s index has no cost. Use method="cost".')
        cost = 1 if cost is None else cost
        if not (isinstance(cost, Real) and 0 < cost < math.inf):
            raise SettingError(f"cost must be a number above 0, not {cost!r}.")
        if prevalence is None:
            share = Fraction(sample.tally[1::2].sum()) / Fraction(sample.tally.sum())
        else:
            share = Fraction(prevalence).limit_denominator(10**12)
        ratio = Fraction(str(float(cost)))
        name = (
            f"{NAMES[method]} (a miss costs {cost:g} false alarms; prevalence {float(share):.3g})"
        )
        return cls(name, 1 if method == "cost" else 2, (1 - share) / (ratio * share))

    def nearly_best(self, tpr: Floats, fpr: Floats) -> Bools:
        """Mark the points whose loss is the least, give or take rounding."""
        loss = (1 - tpr) ** self.power + float(self.weight) * fpr**self.power
        return loss <= loss.min(axis=-1, keepdims=True) + NEARLY

    def best(self, sample: Sample) -> Ints:
        """Find every best point, settling near ties in whole numbers where counts are whole."""
        points = np.flatnonzero(self.nearly_best(*rates(sample.tally)))
        if sample.sampling.weights is not None:
            return points
        events, non_events = sample.people
        tp, fp = (side[points].astype(np.int64).astype(object) for side in positives(sample.tally))
        loss = self.weight.denominator * ((events - tp) * non_events) ** self.power
        loss += self.weight.numerator * (fp * events) ** self.power
        return points[loss == loss.min()]


@dataclass(frozen=True, repr=False, eq=False)
class CutoffOptimism(Result):
    """What to expect from a cut-off that was chosen on the same rows that judge it.

    Attributes
    ----------
    thresholds : ndarray
        The best cut-offs in the sample. If several tie, their measures are averaged.
    threshold_low, threshold_high
        The percentile interval of the cut-offs that the replicates chose.
    table : DataFrame
        ``apparent``, ``optimism`` and the corrected ``estimate`` of each measure.
    """

    thresholds: Any
    threshold_low: Any
    threshold_high: Any
    table: pd.DataFrame
    facts: Mapping[str, str]
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give a row each for sensitivity, specificity and Youden's index."""
        return self.table.copy()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        return Summary(
            "Optimism of a cut-off chosen from the data", self.facts, self.table, self.notes
        )


@dataclass(frozen=True, eq=False)
class _Rechoice:
    """Chooses again in each replicate, and measures that choice there and in the sample."""

    criterion: Criterion
    tpr: Floats
    fpr: Floats

    def __call__(self, tallies: Floats) -> Floats:
        tpr, fpr = rates(tallies)
        chosen = self.criterion.nearly_best(tpr, fpr)
        # A score that the replicate lacks is no cut-off that it could have chosen.
        chosen[:, 1:] &= tallies[:, 0::2] + tallies[:, 1::2] > 0
        rows, points = np.nonzero(chosen)
        gaps = tpr[rows, points] - self.tpr[points], self.fpr[points] - fpr[rows, points], points
        totals = np.column_stack([np.bincount(rows, gap, len(tallies)) for gap in gaps])
        return totals / np.bincount(rows, minlength=len(tallies))[:, None]


def cutoff_optimism(
    sample: Sample, criterion: Criterion, level: float, n_boot: int, seed: int, stratified: bool
) -> CutoffOptimism:
    """Correct the best cut-off's measures by repeating the choice in bootstrap replicates."""
    check_fraction("level", level)
    tpr, fpr = rates(sample.tally)
    points = criterion.best(sample)
    measurement = Measurement.of(sample, _Rechoice(criterion, tpr, fpr))
    replicates = bootstrap(sample, [measurement], n_boot, seed, stratified)
    apparent = np.array([tpr[points].mean(), 1 - fpr[points].mean()])
    optimism = replicates.values[:, :2].mean(axis=0)
    table = pd.DataFrame(
        {"apparent": [*apparent, apparent.sum() - 1], "optimism": [*optimism, optimism.sum()]},
        pd.Index(["sensitivity", "specificity", "youden"], name="measure"),
    )
    table["estimate"] = table["apparent"] - table["optimism"]
    ends = np.rint(replicates.limits(level)[:, 2]).astype(np.int64)
    low, high = thresholds_of(sample, ends[::-1] if sample.sign > 0 else ends)
    thresholds = np.asarray(thresholds_of(sample, points))

    span = f"{format_threshold(sample, low)} to {format_threshold(sample, high)}"
    tied = f" and {len(points) - 1:,} more, averaged" * (len(points) > 1)
    facts = sample.facts() | {
        "Chosen by": criterion.name,
        "Cut-off": format_threshold(sample, thresholds[0]) + tied,
        f"{format_level(level)} of replicates chose": span,
        "Method": replicates.method,
    }
    return CutoffOptimism(thresholds, low, high, table, facts, replicates.notes)
