"""The AUCs of several sites as one, by a random-effects meta-analysis on the logit scale."""

import math

import numpy as np
from scipy.special import expit, logit, stdtrit

from analysis.core.arrays import Floats
from analysis.core.estimate import Estimate, critical_z

LEVEL = 0.95
# With fewer sites, the spread between them is too rough to say anything of a new one.
FEWEST_TO_PREDICT = 5


def pool_areas(areas: Floats, errors: Floats) -> tuple[Estimate, tuple[float, float] | None]:
    """Give the mean AUC of two or more sites, and a prediction interval for that of a new one.

    The variance between sites is Paule and Mandel's. The interval is the wider of the normal one
    and Hartung and Knapp's.
    """
    from statsmodels.stats.meta_analysis import combine_effects

    effects, variances = logit(areas), (errors / (areas * (1 - areas))) ** 2
    between = max(combine_effects(effects, variances, method_re="pm").tau2, 0.0)
    weights, n_sites = 1 / (variances + between), len(areas)
    mean, variance = np.average(effects, weights=weights), 1 / weights.sum()
    observed = np.average((effects - mean) ** 2, weights=weights) / (n_sites - 1)
    upper = (1 + LEVEL) / 2
    arm = max(
        critical_z(LEVEL) * math.sqrt(variance), stdtrit(n_sites - 1, upper) * math.sqrt(observed)
    )
    pooled = Estimate(
        label="Pooled AUC",
        method="Random effects, logit scale",
        estimate=expit(mean),
        ci_low=expit(mean - arm),
        ci_high=expit(mean + arm),
    )
    if n_sites < FEWEST_TO_PREDICT:
        return pooled, None
    reach = max(stdtrit(n_sites - 2, upper) * math.sqrt(between + variance), arm)
    return pooled, (expit(mean - reach), expit(mean + reach))
