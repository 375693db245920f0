"""Closed-form confidence intervals for an AUC."""

import math

from analysis.core.estimate import Estimate, critical_z
from analysis.discrimination.intervals.delong import delong_covariance, delong_name
from analysis.discrimination.intervals.few_clusters import critical_t, df_words
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import tally_area

SCORE_INTERVAL = "Newcombe's score interval"
NO_VARIANCE = "No variance can be estimated from a single event, non-event or cluster of them."
NO_SPREAD = "The estimated variance is 0, so this interval says nothing about the uncertainty."
# A standard error under this is rounding.
NO_ERROR = 1e-15


def is_separated(area: float) -> bool:
    """Tell whether an AUC is 0 or 1, give or take the rounding of weights."""
    return math.isclose(abs(area - 0.5), 0.5, rel_tol=1e-12)


def logit_limits(area: float, margin: float) -> tuple[float, float]:
    """Turn ``area ± margin`` into an interval that is symmetric on the logit scale."""
    if margin == 0 or not 0 < area < 1:
        return area, area
    shrink = math.exp(-margin / (area * (1 - area)))
    return area * shrink / (area * shrink + 1 - area), area / (area + (1 - area) * shrink)


def delong_interval(sample: Sample, label: str, level: float, *, logit: bool) -> Estimate:
    """Give the AUC with DeLong's interval, on the logit scale or the plain one.

    The plain one is as published, with z. The other takes t if there are clusters.
    """
    z, area = critical_z(level), float(tally_area(sample.tally))
    variance = float(delong_covariance([sample])[0, 0])
    error = math.sqrt(max(variance, 0))
    name = delong_name(sample)
    notes: tuple[str, ...] = ()
    if math.isnan(variance):
        low, high, notes = math.nan, math.nan, (NO_VARIANCE,)
    elif logit and error == 0 and is_separated(area):
        limit = _limit_below_one(*sample.effective_sizes, z)
        low, high = (limit, 1.0) if area > 0.5 else (0.0, 1 - limit)
        name = SCORE_INTERVAL
        notes = ("The scores separate the outcomes completely, so DeLong's variance is 0.",)
    elif error < NO_ERROR:
        low, high, notes = area, area, (NO_SPREAD,)
    elif logit:
        low, high = logit_limits(area, critical_t(level, sample.df) * error)
        name += f", logit scale{df_words(sample.df)}"
    else:
        low, high = max(area - z * error, 0.0), min(area + z * error, 1.0)
    return Estimate(
        label=label,
        method=name,
        estimate=area,
        std_error=error,
        ci_low=low,
        ci_high=high,
        level=level,
        facts=sample.facts(),
        notes=notes,
    )


def _limit_below_one(events: float, non_events: float, z: float) -> float:
    """Find the true AUC from which an observed 1 lies ``z`` standard errors away.

    The variance is Hanley and McNeil's, made symmetric as in Newcombe (2006).
    """
    from scipy.optimize import brentq

    def excess(area: float) -> float:
        shape = (1 - area) / (2 - area) + area / (1 + area)
        spread = area * (1 + ((events + non_events) / 2 - 1) * shape) / (events * non_events)
        return 1 - area - z**2 * spread

    return float(brentq(excess, 0, 1, xtol=1e-14))
