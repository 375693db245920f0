"""Intervals for a cross-validated AUC, and the test of a difference between two."""

import math
from typing import Any

from scipy.special import stdtr

from analysis.core.estimate import critical_z
from analysis.discrimination.intervals.closed_form import NO_SPREAD, delong_interval, logit_limits
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.inputs.dataset import Dataset
from analysis.validation.cross_validation.variance import Spread
from analysis.validation.risks import sample_of

METHODS = {
    "adjusted": "DeLong within folds, widened for the noise in the fitted model; logit scale",
    "ledell": "LeDell's influence curve",
}
# An AUC this many of DeLong's standard errors above 0.5 has its variance doubled for that alone.
NEAR_CHANCE = 2.5

Figures = dict[str, Any]


def shortfall(area: float, apparent: float, n_folds: int) -> float:
    """Estimate the AUC that the folds' models lose by having fewer rows than the final one."""
    # This share of the gap follows from an error that falls as 1 / n.
    return max(apparent - area, 0) / (2 * n_folds - 1)


def adjusted_interval(
    dataset: Dataset, area: float, apparent: float, spread: Spread, n_folds: int, level: float
) -> Figures:
    """Give an interval for the AUC that the model fitted to all the rows has on new ones."""
    if area > 1 - 1e-12:
        return {"std_error": 0.0, "ci_low": limit_of_perfection(dataset, level), "ci_high": 1.0}
    # Near chance even the model's direction is noise, which ranks under similar models miss.
    nearness = NEAR_CHANCE**2 * spread.fixed / max(area - 0.5, 1e-9) ** 2
    error = spread.std_error(nearness**2)
    low, high = logit_limits(area, critical_t(level, spread.df) * error)
    high += shortfall(area, apparent, n_folds)
    # A fold is unlike the rest just where they are noise, so under 0.5 is no evidence of harm.
    return {"std_error": error, "ci_low": low, "ci_high": min(max(high, 0.5), 1.0)}


def limit_of_perfection(dataset: Dataset, level: float) -> float:
    """Give the lower limit that even a faultless score has on these rows."""
    perfect = sample_of(dataset, dataset.events.astype(float))
    return delong_interval(perfect, "", level, logit=True).ci_low


def plain_interval(area: float, error: float, level: float) -> Figures:
    """Give the symmetric normal interval, cut off at 0 and 1."""
    arm = critical_z(level) * error
    return {"std_error": error, "ci_low": max(area - arm, 0.0), "ci_high": min(area + arm, 1.0)}


def interval_notes(figures: Figures) -> tuple[str, ...]:
    """Say if an interval has no width."""
    return (NO_SPREAD,) if figures["ci_high"] - figures["ci_low"] < 1e-12 else ()


def difference_figures(difference: float, bias: float, spread: Spread, level: float) -> Figures:
    """Test a paired difference by Student's t, counting its likely bias as error."""
    error = math.hypot(spread.std_error(), bias)
    arm = critical_t(level, spread.df) * error
    if error > 1e-12:
        statistic = difference / error
    else:
        statistic = 0.0 if abs(difference) < 1e-12 else math.nan
    return {
        "estimate": difference,
        "std_error": error,
        "ci_low": difference - arm,
        "ci_high": difference + arm,
        "statistic": statistic,
        "df": spread.df,
        "p_value": 2 * float(stdtr(spread.df, -abs(statistic))),
    }
