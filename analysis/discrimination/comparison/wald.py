"""Wald tests of differences between estimates whose covariance is known."""

import math

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr

from analysis.core.arrays import Floats
from analysis.core.formatting import format_number, format_p
from analysis.discrimination.intervals.few_clusters import critical_t

ALTERNATIVES = ("two-sided", "greater", "less")
# A variance this small beside its parts, or a difference this small, is rounding error.
NEGLIGIBLE = 1e-14


def welch_df(variances: Floats, dfs: Floats) -> float:
    """Give Satterthwaite's degrees of freedom for a sum of independent variances."""
    noise = float((variances**2 / dfs).sum())
    return float(variances.sum()) ** 2 / noise if noise > 0 else math.inf


def difference_test(
    estimates: Floats,
    covariance: Floats,
    couple: tuple[int, int],
    df: float,
    alternative: str,
    level: float,
) -> dict[str, float]:
    """Test one estimate minus another by t, which is z at infinite ``df``."""
    i, j = couple
    difference = float(estimates[i] - estimates[j])
    parts = covariance[i, i] + covariance[j, j]
    variance = float(parts - 2 * covariance[i, j])
    error = 0.0 if variance <= NEGLIGIBLE * (parts + NEGLIGIBLE) else math.sqrt(variance)
    margin = critical_t(level, df) * error
    if error == 0:
        same = abs(difference) < NEGLIGIBLE
        statistic, p_value = (0.0, 1.0) if same else (math.nan, math.nan)
        margin = 0.0 if same else math.nan
    else:
        statistic = difference / error
        tail = {"two-sided": -abs(statistic), "greater": -statistic, "less": statistic}[alternative]
        p_value = float(stdtr(df, tail)) * (2 if alternative == "two-sided" else 1)
    return {
        "estimate": difference,
        "std_error": error,
        "ci_low": difference - margin,
        "ci_high": difference + margin,
        "statistic": statistic,
        "df": df if math.isfinite(df) and error > 0 else math.nan,
        "p_value": p_value,
    }


def overall_test(
    estimates: Floats, covariance: Floats, withhold: bool, variance_df: float = math.inf
) -> tuple[dict[str, float], str]:
    """Test that all the estimates are equal. One that repeats another adds no df.

    With finite ``variance_df``, the statistic is referred to Hotelling's distribution.
    """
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
    words = f"chi-square {format_number(statistic)} on {df} df"
    if df and math.isfinite(variance_df):
        spare = variance_df - df + 1
        if spare <= 0:
            return {}, "not available, as there are too few clusters for so many curves"
        p_value = float(fdtrc(df, spare, statistic * spare / (df * variance_df)))
        words = f"Hotelling's T² {format_number(statistic)}, as F on {df} and {spare:.1f} df"
    words += f", {format_p(p_value, named=True)}"
    return {"statistic": statistic, "df": df, "p_value": p_value}, words


def holm(p_values: Floats) -> Floats:
    """Adjust p-values by Holm's step-down method. One that is NaN stays so and does not count."""
    adjusted, tested = np.array(p_values, dtype=np.float64), ~np.isnan(p_values)
    if tested.sum() > 1:
        from statsmodels.stats.multitest import multipletests

        adjusted[tested] = multipletests(p_values[tested], method="holm")[1]
    return adjusted
