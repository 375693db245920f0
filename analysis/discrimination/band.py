"""A band that holds the whole true curve at once: Campbell's (1994) fixed-width band."""

from __future__ import annotations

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
from analysis.discrimination.replicates import bootstrap
from analysis.discrimination.shape import Curve
from analysis.discrimination.tally import walk
from analysis.discrimination.variance import effective_sizes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Where the distance between two curves is measured, from one corner to the other.
STATIONS = np.linspace(0, 1, 1001)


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
        return self.at(np.round(1 - STATIONS, 3))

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


def _slanted_heights(tallies: Floats, lean: float) -> Floats:
    """Give the sensitivity where ``lean * tpr + (1 - lean) * fpr`` reaches each station."""
    non_events, events = tallies[..., 0::2], tallies[..., 1::2]
    slanted = tallies.copy()
    slanted[..., 0::2] *= (1 - lean) / non_events.sum(axis=-1, keepdims=True)
    slanted[..., 0::2] += events * (lean / events.sum(axis=-1, keepdims=True))
    return walk(slanted, STATIONS)[0]


@dataclass(frozen=True, eq=False)
class _Distance:
    """How far a replicate strays from the sample's curve, at most, along the slant."""

    lean: float
    heights: Floats

    def __call__(self, tallies: Floats) -> Floats:
        return np.abs(_slanted_heights(tallies, self.lean) - self.heights).max(axis=-1)


def band(curve: Curve, level: float, n_boot: int, seed: int, stratified: bool) -> Band:
    """Find the distance within which ``level`` of the bootstrapped curves stay throughout."""
    check_fraction("level", level)
    # Each axis gets a margin in proportion to its own sampling error.
    events, non_events = np.sqrt(effective_sizes(curve.sample))
    lean = float(events / (events + non_events))
    measurement = curve.measurement(_Distance(lean, _slanted_heights(curve.tally, lean)))
    replicates = bootstrap(curve.sample, [measurement], n_boot, seed, stratified)
    margin = float(np.quantile(replicates.values, level))
    if margin < 1e-9:
        raise DataError(
            f"The curve of {curve.name!r} is the same in nearly every replicate, as with a perfect "
            "or a constant score, so a bootstrap can give it no band."
        )
    method = f"Fixed width, from a {replicates.method}"
    return Band(curve, level, margin, margin * lean / (1 - lean), method, replicates.notes)
