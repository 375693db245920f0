"""Smoothed ROC curves."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice
from analysis.core.display import Summary
from analysis.core.errors import DataError, FitError, SettingError
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_number
from analysis.discrimination.curves import densities
from analysis.discrimination.curves.base import Curve
from analysis.discrimination.intervals.bootstrap import Measurement, Statistic
from analysis.discrimination.quantities import WholeArea
from analysis.discrimination.tally import tally_area, walk

METHODS = ("binormal", "density", *densities.FAMILIES)
# The fineness of the steps. A replicate needs less, as its error is far below the bootstrap's.
POINTS, REPLICATE_POINTS = 2**14, 2**8

# Takes a tally and a number of points, and gives the smooth tally and what was fitted.
Smoother = Callable[..., tuple[Floats, dict[str, float]]]


def _after_smoothing(smoother: Smoother, statistic: Statistic, tallies: Floats) -> Floats:
    """Smooth each replicate afresh and measure it. One that cannot be smoothed gives NaN."""

    def smoothed(tally: Floats) -> Floats:
        with suppress(FitError):
            if tally[0::2].any() and tally[1::2].any():
                return smoother(tally, points=REPLICATE_POINTS)[0]
        return np.zeros(2)

    return np.concatenate([statistic(smoothed(tally)[None]) for tally in tallies])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SmoothCurve(Curve):
    """A smoothed ROC curve. Make one with ``RocCurve.smooth``.

    Attributes
    ----------
    method : str
    bandwidth : float or None
        The kernel's standard deviation, if one was given.
    """

    method: str
    bandwidth: float | None

    @property
    def _smoother(self) -> Smoother:
        levels, sign = self.sample.ranking.levels, self.sample.sign
        if self.method == "binormal":
            return densities.binormal
        if self.method == "density":
            return partial(
                densities.kernel_density, levels=levels, people=self.n, bandwidth=self.bandwidth
            )
        return partial(densities.fitted_distribution, levels=levels, sign=sign, name=self.method)

    @cached_property
    def _fit(self) -> tuple[Floats, dict[str, float]]:
        try:
            return self._smoother(self.sample.tally, points=POINTS)
        except FitError as error:
            raise FitError(f"There is no curve for {self.name}: {error}.") from None

    @property
    def tally(self) -> Floats:
        """The smooth line, as a tally of fine steps."""
        return self._fit[0]

    @property
    def parameters(self) -> Mapping[str, float]:
        """What was fitted: ``a`` and ``b``, the bandwidth, or each class's distribution."""
        return self._fit[1]

    @property
    def auc(self) -> float:
        """The area under the smooth curve."""
        return float(tally_area(self.tally))

    def measurement(self, statistic: Statistic) -> Measurement:
        """Say how to take a statistic of the line in a bootstrap replicate."""
        return Measurement.of(self.sample, partial(_after_smoothing, self._smoother, statistic))

    def auc_ci(
        self,
        method: str = "bootstrap",
        level: float = 0.95,
        *,
        n_boot: int = 2000,
        seed: int = 0,
        stratified: bool = True,
    ) -> Estimate:
        """Give the area with a percentile interval, smoothing each replicate afresh.

        Parameters
        ----------
        method : {"bootstrap"}
        level, n_boot, seed, stratified
            As in ``RocCurve.auc_ci``.

        Returns
        -------
        Estimate
        """
        check_choice("method for a smoothed curve", method, ("bootstrap",))
        return self._bootstrap_interval(WholeArea(), level, n_boot, seed, stratified)

    def to_frame(self) -> pd.DataFrame:
        """Give ``sensitivity`` for each ``specificity`` from 1 to 0 in steps of 0.001."""
        alarms = np.arange(1001) / 1000
        heights = np.where(alarms > 0, walk(self.tally, alarms)[0], 0)
        return pd.DataFrame({"sensitivity": heights, "specificity": alarms[::-1]})

    def summary(self) -> Summary:
        """Gather what printing shows."""
        fitted = ", ".join(f"{name} {format_number(v)}" for name, v in self.parameters.items())
        facts = {"Fitted": fitted, self.labelled(): format_number(self.auc)}
        return Summary(f"ROC curve of {self.name}", self.sample.facts() | facts)


def smooth(curve: Curve, method: str, bandwidth: float | None) -> SmoothCurve:
    """Check that the method suits the scores, and fit it."""
    check_choice("method", method, METHODS)
    sample = curve.sample
    if bandwidth is not None and method != "density":
        raise SettingError('bandwidth applies only to method="density".')
    if bandwidth is not None and not (isinstance(bandwidth, Real) and 0 < bandwidth < math.inf):
        raise SettingError(f"bandwidth must be a number above 0, not {bandwidth!r}.")
    if method != "binormal":
        positive = method != "density" and densities.FAMILIES[method].positive
        scores = sample.sign * sample.scores
        if sample.grades is not None or np.isinf(scores).any() or (positive and scores.min() <= 0):
            needed = "finite numbers above 0" if positive else "finite numbers"
            raise DataError(
                f"{method} smoothing needs {needed}, which "
                f'{sample.score_name!r} is not. method="binormal" needs only their order.'
            )
    smoothed = SmoothCurve(
        sample,
        f"{curve.name}, {method} smoothing",
        curve.kind,
        curve.fitted_terms,
        method=method,
        bandwidth=bandwidth,
    )
    # Fitting now reports a curve that cannot be smoothed here, not when it is first printed.
    _ = smoothed.tally
    return smoothed
