"""Student's t in place of the normal, since a variance from a few clusters is itself uncertain."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from analysis.core.arrays import Bools
from analysis.core.estimate import critical_z
from analysis.inputs.columns import Sampling


def cluster_df(classes: Sequence[Bools], sampling: Sampling) -> float:
    """Give the effective number of clusters less one, or infinity without clusters.

    A cluster counts by the share of the variance that it would hold if its rows were independent
    (Carter, Schnepel and Steigerwald 2017), so one that is large, or holds a rare class, costs df.
    """
    if sampling.cluster is None:
        return math.inf
    n_rows = len(sampling.cluster)
    shares = np.array(sampling.mass(n_rows))
    for members in classes:
        shares[members] /= shares[members].sum()
    parts = np.bincount(sampling.cluster, shares**2 / sampling.people(n_rows))
    return max(float(parts.sum() ** 2 / (parts @ parts)) - 1, 1.0)


def critical_t(level: float, df: float) -> float:
    """Give the quantile of a two-sided interval, which is the normal one at infinite df."""
    z = critical_z(level)
    if math.isinf(df):
        return z
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + level) / 2))


def percentile_tail(level: float, df: float) -> float:
    """Give the share of replicates to cut from each end: Hesterberg's (2015) expanded interval."""
    reach = critical_t(level, df) * math.sqrt(1 + 1 / df)
    return (1 - level) / 2 if math.isinf(df) else NormalDist().cdf(-reach)


def df_words(df: float) -> str:
    """Give what a method's name adds for finite df."""
    return "" if math.isinf(df) else f", t on {df:.1f} df"
