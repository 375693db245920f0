"""A band that holds the whole true curve at once: a fixed-width band, after Campbell (1994)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError
from analysis.core.formatting import format_level, format_number
from analysis.discrimination.arguments import as_shares
from analysis.discrimination.curves.base import Curve
from analysis.discrimination.intervals.bootstrap import Measurement, bootstrap
from analysis.discrimination.intervals.closed_form import is_separated
from analysis.discrimination.tally import rates, tally_area, walk

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Where the distance between two curves is measured, from one corner to the other.
GRID = np.linspace(0, 1, 1001)
# Scales the stretch of curve over which a slope is taken.
WINDOW = 0.25


@dataclass(frozen=True, repr=False, eq=False)
class Band(Result):
    """The curve moved up and left, and down and right, by a distance found by bootstrap.

    Attributes
    ----------
    curve : RocCurve
    level : float
    sensitivity_margin, specificity_margin : float
        How far the curve is moved along each axis.
    """

    curve: Curve
    level: float
    sensitivity_margin: float
    specificity_margin: float
    method: str
    notes: tuple[str, ...]

    def at(self, specificity: Any) -> pd.DataFrame:
        """Give the sensitivity and the band's limits at one specificity or several."""
        values = as_shares("specificity", specificity)

        def moved(side: int) -> Floats:
            stops = 1 - values + side * self.specificity_margin
            heights = np.where(stops < 0, 0, walk(self.curve.tally, np.clip(stops, 0, 1))[0])
            return np.clip(heights + side * self.sensitivity_margin, 0, 1)

        # Every curve ends at a sensitivity of 1.
        low = np.where(values == 0, 1, moved(-1))
        columns = {"estimate": moved(0), "ci_low": low, "ci_high": moved(1)}
        return pd.DataFrame(columns, pd.Index(values, name="specificity"))

    def to_frame(self) -> pd.DataFrame:
        """Give ``at`` for specificities from 1 to 0 in steps of 0.001."""
        return self.at(np.round(1 - GRID, 3))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve inside its band."""
        from analysis.plots.roc import shade_band

        label = f"{format_level(self.level)} band for the whole curve"
        return shade_band(self.to_frame(), label, self.curve.plot(ax))

    def summary(self) -> Summary:
        """Gather what printing shows."""
        margins = (
            f"{format_number(self.sensitivity_margin)} in sensitivity and "
            f"{format_number(self.specificity_margin)} in specificity"
        )
        facts = self.curve.sample.facts() | {"Margin": margins, "Method": self.method}
        title = f"Simultaneous {format_level(self.level)} band for the curve of {self.curve.name}"
        table = self.at([0.95, 0.9, 0.8, 0.7, 0.5]).rename(columns={"estimate": "sensitivity"})
        return Summary(title, facts, table, self.notes)


@dataclass(frozen=True, eq=False)
class _Distance:
    """How far a replicate's points stray from the sample's curve, at most, along the slant.

    A point that slides along the curve has not strayed, so each move is measured against the
    curve's slope on either side of the point. The raw distance between two staircases makes the
    band too wide for continuous scores and too narrow for grades.
    """

    tpr_share: float
    tpr: Floats
    fpr: Floats
    slopes: tuple[Floats, Floats]

    def __call__(self, tallies: Floats) -> Floats:
        tpr, fpr = rates(tallies)
        rise = tpr - self.tpr
        slide = self.tpr_share * rise + (1 - self.tpr_share) * (fpr - self.fpr)
        return np.maximum(*(np.abs(rise - slope * slide).max(axis=-1) for slope in self.slopes))


def band(curve: Curve, level: float, n_boot: int, seed: int, stratified: bool) -> Band:
    """Find the distance within which ``level`` of the bootstrapped curves stay throughout."""
    check_fraction("level", level)
    sample = curve.sample
    if len(sample.ranking.levels) == 1 or is_separated(float(tally_area(sample.tally))):
        raise DataError(
            f"{curve.name!r} is constant or separates the outcomes completely, so its curve is "
            "the same in every replicate and a bootstrap can give it no band."
        )
    events, non_events = sample.effective_sizes
    # The slant gives each axis a margin in proportion to its own sampling error.
    tpr_share = 1 / (1 + math.sqrt(non_events / events))
    tpr, fpr = rates(sample.tally)
    progress = tpr_share * tpr + (1 - tpr_share) * fpr
    beyond = np.searchsorted(progress, GRID[1:-1])
    points = np.unique([0, *(beyond - 1), *beyond, len(progress) - 1])
    window = WINDOW * (1 / events + 1 / non_events) ** (1 / 3)

    def slope(step: float) -> Floats:
        ends = np.clip(progress[points] + step, 0, 1)
        run = ends - progress[points]
        return (np.interp(ends, progress, tpr) - tpr[points]) / np.where(run == 0, 1, run)

    distance = _Distance(tpr_share, tpr[points], fpr[points], (slope(-window), slope(window)))
    measurement = Measurement.between(sample, distance, points)
    replicates = bootstrap(sample, [measurement], n_boot, seed, stratified)
    margin = float(np.quantile(replicates.values, level))
    method = f"Fixed width, from a {replicates.method}"
    return Band(
        curve, level, margin, margin * tpr_share / (1 - tpr_share), method, replicates.notes
    )
