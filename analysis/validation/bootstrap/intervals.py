"""Intervals for the fitted model's AUC, calibration slope and Brier score on new people.

Each takes a measure's row of corrections, its resamples' figures, and how many standard errors to
reach. benchmarks/coverage_optimism.py measures how well they cover.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from analysis.core.arrays import Floats
from analysis.discrimination.intervals.closed_form import logit_limits
from analysis.validation.bootstrap.corrections import complete_pairs

METHODS = {
    "auc": "Spread of the resamples, around the corrected and out-of-bag figures",
    "slope": "Percentiles of the resamples, lowered to agree with the AUC's interval",
    "brier": "Spread of the resamples, around the corrected figure; logit scale",
}

Row = Mapping[str, float]


class Interval(NamedTuple):
    """A standard error and two limits, or NaN where too few resamples have the measure."""

    std_error: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan


def auc_interval(row: Row, figures: Floats, errors: float) -> Interval:
    """Reach beyond the correction, which falls short, and the undrawn rows, which go too far."""
    error = _std_error(figures)
    if math.isnan(error):
        return Interval()
    centres = [row[name] for name in ("corrected", "plus_632", "out_of_bag")]
    # A correction that ends below chance has overshot: it is no evidence of harm.
    low, high = np.fmin.reduce(centres), np.fmax.reduce([*centres, 0.5])
    # A real signal that this sample hides is corrected as if it were noise, so the upper arm counts
    # the model's noise twice. The logit scale would shorten it too much for strong models.
    above = errors * math.hypot(error, complete_pairs(figures)[1].std(ddof=1))
    return Interval(error, logit_limits(low, errors * error)[0], min(high + above, 1))


def slope_interval(
    row: Row, figures: Floats, errors: float, apparent_auc: float, auc: Interval
) -> Interval:
    """Take percentiles, since a slope is a ratio, with long tails where the model is weak."""
    training, test = complete_pairs(figures)
    if len(test) < 2 or math.isnan(row["apparent"]):
        return Interval()
    slopes, tail = row["apparent"] - (training - test), ndtr(-errors)
    low, high = np.quantile(slopes, [tail, 1 - tail], method="weibull")
    # Resamples take the sample's noise for signal, so alone they seldom reach a slope of 0.
    low = min(low, row["apparent"] * _least_share(apparent_auc, auc, errors))
    return _holding_estimates(row, slopes.std(ddof=1), low, high)


def brier_interval(row: Row, figures: Floats, errors: float) -> Interval:
    """Centre on the correction, which for this measure has little bias."""
    error = _std_error(figures)
    if math.isnan(error):
        return Interval()
    return _holding_estimates(row, error, *logit_limits(row["corrected"], errors * error))


def _least_share(apparent_auc: float, auc: Interval, errors: float) -> float:
    """Give the least share of its apparent slope that the AUC's interval lets a model keep."""
    if not 0.5 < apparent_auc < 1:
        return 0
    # A normal score's slope is in proportion to the probit of its AUC.
    share = ndtri(auc.ci_low) / ndtri(apparent_auc)
    # A true signal b, seen with noise e, leaves (b² + b e) / z², which is at least -(e / 2z)².
    z = (apparent_auc - 0.5) / auc.std_error if auc.std_error else math.inf
    return float(max(share, -((errors / (2 * z)) ** 2)))


def _std_error(figures: Floats) -> float:
    training, test = complete_pairs(figures)
    if len(test) < 2:
        return math.nan
    # The second part is the noise in the fitted model, which the gains mostly cancel.
    return math.sqrt((training - test).var(ddof=1) + test.var(ddof=1))


def _holding_estimates(row: Row, error: float, low: float, high: float) -> Interval:
    ends = [low, high, row["corrected"], row["plus_632"]]
    return Interval(error, np.fmin.reduce(ends), np.fmax.reduce(ends))
