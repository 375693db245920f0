"""Student's t in place of the normal, since a variance from a few clusters is itself uncertain."""

import math
from statistics import NormalDist

from analysis.core.estimate import critical_z


def critical_t(level: float, df: float) -> float:
    """Give the quantile of a two-sided interval, which is the normal one at infinite df."""
    z = critical_z(level)
    if math.isinf(df):
        return z
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + level) / 2))


def percentile_tail(level: float, df: float) -> float:
    """Give the share of replicates to cut from each end: Hesterberg's (2015) expanded interval."""
    expanded = critical_t(level, df) * math.sqrt(1 + 1 / df)
    return (1 - level) / 2 if math.isinf(df) else NormalDist().cdf(-expanded)


def df_words(df: float) -> str:
    """Give what a method's name adds for finite df."""
    return "" if math.isinf(df) else f", t on {df:.1f} df"
