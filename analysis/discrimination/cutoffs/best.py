"""Choosing a cut-off from the data."""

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
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import positives, rates

NAMES = {"youden": "Youden's index", "topleft": "closest to top left", "cost": "least cost"}
# Losses this close are tied as far as floating point can tell.
TIED_LOSS = 1e-12
# A replicate's rates stray by this over the root of the size once in 10**9 times, by the
# Dvoretzky-Kiefer-Wolfowitz bound.
MOST_DEVIATION = 3.3
# Past this many, neighbouring cut-offs differ by far less than the noise in a replicate.
MOST_CONTENDERS = 10_000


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

    def loss(self, tpr: Floats, fpr: Floats) -> Floats:
        """Give each point's loss."""
        return (1 - tpr) ** self.power + float(self.weight) * fpr**self.power

    def slopes(self, sensitivity: float, specificity: float) -> Floats:
        """Give what a little sensitivity and a little specificity are worth at one point."""
        errors = 1 - np.array([sensitivity, specificity]) + TIED_LOSS
        return errors ** (self.power - 1) * np.array([1, float(self.weight)])

    def contenders(self, sample: Sample) -> Ints:
        """Find the points that could be best in a bootstrap replicate, and the curve's two ends."""
        tpr, fpr = rates(sample.tally)
        up, left = MOST_DEVIATION / np.sqrt(sample.effective_sizes)
        at_best = self.loss(np.minimum(tpr + up, 1), np.maximum(fpr - left, 0))
        possible = at_best <= self.loss(tpr - up, fpr + left).min()
        # A step that finds no event only adds false alarms.
        possible[1:] &= sample.tally[1::2] > 0
        points = np.flatnonzero(possible)
        thinned = points[:: len(points) // MOST_CONTENDERS + 1]
        return np.unique(np.r_[0, thinned, self.best(sample), len(tpr) - 1])

    def nearly_best(self, tpr: Floats, fpr: Floats) -> Bools:
        """Mark the points whose loss is the least, give or take rounding."""
        loss = self.loss(tpr, fpr)
        return loss <= loss.min(axis=-1, keepdims=True) + TIED_LOSS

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
