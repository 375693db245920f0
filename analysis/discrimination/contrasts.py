"""Wald tests of differences between estimates whose covariance is known."""

import math

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.estimate import critical_z
from analysis.core.formatting import format_number, format_p

ALTERNATIVES = ("two-sided", "greater", "less")
# A variance this small beside its parts, or a difference this small, is rounding error.
NEGLIGIBLE = 1e-14


def difference_test(
    estimates: Floats,
    covariance: Floats,
    couple: tuple[int, int],
    sizes: Floats | None,
    alternative: str,
    level: float,
) -> dict[str, float]:
    """Test one estimate minus another by z, or by Welch's t if independent ``sizes`` are given."""
    i, j = couple
    difference = float(estimates[i] - estimates[j])
    parts = covariance[i, i] + covariance[j, j]
    variance = float(parts - 2 * covariance[i, j])
    error = 0.0 if variance <= NEGLIGIBLE * (parts + NEGLIGIBLE) else math.sqrt(variance)
    df, reach = math.nan, critical_z(level) * error
    if error == 0:
        same = abs(difference) < NEGLIGIBLE
        statistic, p_value = (0.0, 1.0) if same else (math.nan, math.nan)
        reach = 0.0 if same else math.nan
    else:
        statistic = difference / error
        tail = {"two-sided": -abs(statistic), "greater": -statistic, "less": statistic}[alternative]
        p_value = math.erfc(-tail / math.sqrt(2)) / 2
        if sizes is not None and error > 0:
            from scipy.special import stdtr, stdtrit

            df = float(variance**2 / sum(covariance[k, k] ** 2 / (sizes[k] - 1) for k in couple))
            p_value, reach = float(stdtr(df, tail)), float(stdtrit(df, (1 + level) / 2)) * error
        p_value *= 2 if alternative == "two-sided" else 1
    return {
        "estimate": difference,
        "std_error": error,
        "ci_low": difference - reach,
        "ci_high": difference + reach,
        "statistic": statistic,
        "df": df,
        "p_value": p_value,
    }


def overall_test(
    estimates: Floats, covariance: Floats, withhold: bool
) -> tuple[dict[str, float], str]:
    """Test that all the estimates are equal. One that repeats another adds no df."""
    from scipy.special import chdtrc

    if withhold or np.isnan(covariance).any():
        return {}, "not available"
    contrast = np.diff(np.eye(len(estimates)), axis=0)
    variances, axes = np.linalg.eigh(contrast @ covariance @ contrast.T)
    differences = axes.T @ contrast @ estimates
    varying = variances > NEGLIGIBLE * (np.trace(covariance) + NEGLIGIBLE)
    if (np.abs(differences[~varying]) > math.sqrt(NEGLIGIBLE)).any():
        return {}, "undefined, as a difference has an estimated variance of 0"
    df = int(varying.sum())
    statistic = float((differences[varying] ** 2 / variances[varying]).sum())
    p_value = float(chdtrc(df, statistic)) if df else 1.0
    words = f"chi-square {format_number(statistic)} on {df} df, {format_p(p_value, named=True)}"
    return {"statistic": statistic, "df": df, "p_value": p_value}, words


def holm(p_values: Floats) -> Floats:
    """Adjust p-values by Holm's step-down method. One that is NaN stays so and does not count."""
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(remaining * p_values[order]), 1)
    return adjusted
