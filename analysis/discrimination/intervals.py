"""Confidence intervals for an area."""

import math

from scipy.special import expit, logit

from analysis.core.checks import check_choice
from analysis.core.estimate import Estimate, critical_z
from analysis.discrimination.replicates import Statistic, bootstrap
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import tally_area
from analysis.discrimination.variance import delong_covariance, effective_sizes

NO_VARIANCE = "No variance can be estimated from a single event, non-event or cluster of them."
NO_SPREAD = "The estimated variance is 0, so this interval says nothing about the uncertainty."


def auc_interval(
    sample: Sample, label: str, method: str, level: float, n_boot: int, seed: int, stratified: bool
) -> Estimate:
    """Give the AUC with its interval by any method."""
    check_choice("method", method, ("logit", "delong", "bootstrap"))
    if method == "bootstrap":
        return bootstrap_interval(sample, tally_area, label, level, n_boot, seed, stratified)
    z, area = critical_z(level), float(tally_area(sample.tally))
    variance = float(delong_covariance([sample])[0, 0])
    error = math.sqrt(max(variance, 0))
    name = "DeLong" if sample.sampling.cluster is None else "Obuchowski's clustered DeLong"
    notes: tuple[str, ...] = ()
    if math.isnan(variance):
        low, high, notes = math.nan, math.nan, (NO_VARIANCE,)
    elif method == "logit" and min(area, 1 - area) < 1e-12:
        limit = _limit_below_one(*effective_sizes(sample), z)
        low, high = (limit, 1.0) if area > 0.5 else (0.0, 1 - limit)
        name = "Newcombe's score interval"
        notes = ("The scores separate the outcomes completely, so DeLong's variance is 0.",)
    elif error == 0:
        low, high, notes = area, area, (NO_SPREAD,)
    elif method == "logit":
        reach = z * error / (area * (1 - area))
        low, high = float(expit(logit(area) - reach)), float(expit(logit(area) + reach))
        name += ", logit scale"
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

    The variance is Hanley and McNeil's, made symmetric as in Newcombe (2006, method 5).
    """
    from scipy.optimize import brentq

    def excess(area: float) -> float:
        shape = (1 - area) / (2 - area) + area / (1 + area)
        spread = area * (1 + ((events + non_events) / 2 - 1) * shape) / (events * non_events)
        return 1 - area - z**2 * spread

    return float(brentq(excess, 0, 1, xtol=1e-14))


def bootstrap_interval(
    sample: Sample,
    statistic: Statistic,
    label: str,
    level: float,
    n_boot: int,
    seed: int,
    stratified: bool,
) -> Estimate:
    """Give one statistic of a curve with its percentile interval."""
    critical_z(level)
    replicates = bootstrap([sample], [statistic], n_boot, seed, stratified)
    (low,), (high,) = replicates.limits(level)
    return Estimate(
        label=label,
        method=f"Percentiles of a {replicates.method}",
        estimate=float(statistic(sample.tally[None]).item()),
        std_error=float(replicates.std_error()[0]),
        ci_low=float(low),
        ci_high=float(high),
        level=level,
        facts=sample.facts(),
        notes=replicates.notes + (NO_SPREAD,) * bool(low == high),
        replicates=replicates.values[:, 0],
    )
