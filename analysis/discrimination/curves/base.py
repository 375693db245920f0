"""What an empirical and a smoothed ROC curve have in common."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_fraction
from analysis.core.display import Result
from analysis.core.errors import AnalysisWarning
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_interval, format_level, format_number
from analysis.discrimination.arguments import as_shares
from analysis.discrimination.intervals.bootstrap import Measurement, Statistic, bootstrap
from analysis.discrimination.intervals.closed_form import NO_SPREAD
from analysis.discrimination.intervals.few_clusters import df_words
from analysis.discrimination.quantities import Height, PartialArea, Quantity
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import rates, tally_area
from analysis.kernels.ranks import ROUNDING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BELOW_CHANCE = (
    "Over this range the curve lies below the diagonal: the score does worse than chance."
)


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Result):
    """A line from (0, 0) to (1, 1), and the rows that it was drawn from.

    Attributes
    ----------
    sample : Sample
        The rows that were used.
    name : str
    kind : {"apparent", "held-out"} or None
    fitted_terms : frozenset of str or None
        The terms of the model that was fitted to these very rows, if the score is one's.
    """

    sample: Sample
    name: str
    kind: str | None = None
    fitted_terms: frozenset[str] | None = None

    @property
    def tally(self) -> Floats:
        """The steps of the line, as a tally."""
        raise NotImplementedError

    def measurement(self, statistic: Statistic) -> Measurement:
        """Say how to take a statistic of the line in a bootstrap replicate."""
        raise NotImplementedError

    @property
    def n(self) -> int:
        """The number of people."""
        return sum(self.sample.people)

    @property
    def n_events(self) -> int:
        """The number of people with the event."""
        return self.sample.people[0]

    def labelled(self, measure: str = "AUC") -> str:
        """Put the curve's kind before the name of a measure: ``Held-out AUC``."""
        words = f"{self.kind} {measure}" if self.kind else measure
        return words[0].upper() + words[1:]

    def partial_auc(
        self, specificity: Any = None, standardize: bool = False, *, sensitivity: Any = None
    ) -> float:
        """Give the area over a range of specificity or of sensitivity.

        Parameters
        ----------
        specificity, sensitivity : (float, float)
            One of the two, with its ends in either order.
        standardize : bool
            Rescale as McClish does, so that chance is 0.5 and a perfect test 1. A value under
            0.5 comes with a warning, since the scale has no fixed floor.

        Returns
        -------
        float
        """
        quantity = PartialArea.read(specificity, sensitivity, standardize)
        value = float(quantity(self.tally))
        if standardize and value < quantity.chance - ROUNDING:
            warnings.warn(BELOW_CHANCE, AnalysisWarning, stacklevel=2)
        return value

    def partial_auc_ci(
        self,
        specificity: Any = None,
        standardize: bool = False,
        *,
        sensitivity: Any = None,
        level: float = 0.95,
        n_boot: int = 2000,
        seed: int = 0,
        stratified: bool = True,
    ) -> Estimate:
        """Give a partial area with its bootstrap percentile interval.

        Parameters
        ----------
        specificity, standardize, sensitivity
            As in ``partial_auc``.
        level, n_boot, seed, stratified
            As in ``auc_ci``.

        Returns
        -------
        Estimate
        """
        quantity = PartialArea.read(specificity, sensitivity, standardize)
        found = self._bootstrap_interval(quantity, level, n_boot, seed, stratified)
        if found.estimate < quantity.chance - ROUNDING:
            return replace(found, notes=(*found.notes, BELOW_CHANCE))
        return found

    def sensitivity_ci(
        self,
        specificity: Any,
        level: float = 0.95,
        *,
        n_boot: int = 2000,
        seed: int = 0,
        stratified: bool = True,
    ) -> pd.DataFrame:
        """Read the sensitivity off the curve at fixed specificities, with bootstrap intervals.

        Parameters
        ----------
        specificity : float or list
        level, n_boot, seed, stratified
            As in ``auc_ci``.

        Returns
        -------
        DataFrame
            ``estimate, std_error, ci_low, ci_high``, indexed by specificity.
        """
        return self._heights("specificity", specificity, level, n_boot, seed, stratified)

    def specificity_ci(
        self,
        sensitivity: Any,
        level: float = 0.95,
        *,
        n_boot: int = 2000,
        seed: int = 0,
        stratified: bool = True,
    ) -> pd.DataFrame:
        """Read the specificity off the curve at fixed sensitivities, with bootstrap intervals.

        Parameters
        ----------
        sensitivity : float or list
        level, n_boot, seed, stratified
            As in ``auc_ci``.

        Returns
        -------
        DataFrame
            ``estimate, std_error, ci_low, ci_high``, indexed by sensitivity.
        """
        return self._heights("sensitivity", sensitivity, level, n_boot, seed, stratified)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve, with its AUC in the legend."""
        return draw_curves([self], 0.95, ax)

    def legend_interval(self, level: float) -> Estimate | None:
        """Give the AUC's interval, unless it needs a bootstrap, which drawing never starts."""
        return None

    def _heights(
        self, axis: str, given: Any, level: float, n_boot: int, seed: int, stratified: bool
    ) -> pd.DataFrame:
        check_fraction("level", level)
        heights = Height(axis, as_shares(axis, given))
        replicates = bootstrap(self.sample, [self.measurement(heights)], n_boot, seed, stratified)
        for note in replicates.notes:
            warnings.warn(note, AnalysisWarning, stacklevel=3)
        low, high = replicates.limits(level)
        figures = {"estimate": heights(self.tally), "std_error": replicates.std_error()}
        index = pd.Index(heights.values, name=axis)
        return pd.DataFrame(figures | {"ci_low": low, "ci_high": high}, index)

    def _bootstrap_interval(
        self, quantity: Quantity, level: float, n_boot: int, seed: int, stratified: bool
    ) -> Estimate:
        check_fraction("level", level)
        replicates = bootstrap(self.sample, [self.measurement(quantity)], n_boot, seed, stratified)
        (low,), (high,) = replicates.limits(level)
        return Estimate(
            label=f"{self.labelled(quantity.name)} of {self.name}",
            method=f"Percentiles of a {replicates.method}{df_words(replicates.df)}",
            estimate=quantity(self.tally).item(),
            std_error=replicates.std_error().item(),
            ci_low=float(low),
            ci_high=float(high),
            level=level,
            facts=self.sample.facts(),
            notes=(*replicates.notes, NO_SPREAD) if high - low < ROUNDING else replicates.notes,
            replicates=replicates.values[:, 0],
        )


def draw_curves(curves: Sequence[Curve], level: float, ax: Axes | None) -> Axes:
    """Overlay curves, with their AUCs in the legend."""
    from analysis.plots.roc import draw_roc

    alike = len({curve.kind for curve in curves}) == 1
    intervals, lines = [curve.legend_interval(level) for curve in curves], []
    for curve, interval in zip(curves, intervals, strict=True):
        named = alike or not curve.kind or curve.kind in curve.name
        name = curve.name if named else f"{curve.name} ({curve.kind})"
        label = f"{name}: {format_number(float(tally_area(curve.tally)))}"
        if interval is not None:
            label += f" ({format_interval(interval.ci_low, interval.ci_high)})"
        tpr, fpr = rates(curve.tally)
        lines.append((label, pd.DataFrame({"sensitivity": tpr, "specificity": 1 - fpr})))
    measure = curves[0].labelled() if alike else "AUC"
    if any(interval is not None for interval in intervals):
        measure += f" ({format_level(level)} CI)"
    return draw_roc(lines, ax, measure)
