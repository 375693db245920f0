"""Comparing two tests' sensitivities, or specificities, in the same people."""

import math

import numpy as np

from analysis.core.arrays import Bools
from analysis.core.estimate import critical_z
from analysis.discrimination.comparison.wald import difference_test
from analysis.inputs.sampling import Sampling

# A variance from fewer people or clusters on whom the tests disagree is too rough for a test.
FEWEST_DISCORDANT = 10


def paired_shares(
    first: Bools, second: Bools, sampling: Sampling, level: float
) -> dict[str, float]:
    """Compare the shares of the same rows that two tests get right.

    Independent people get McNemar's exact test and Bonett and Price's (2012) interval. Weights or
    clusters get Wald's test of the mean difference, with the design's variance.
    """
    people, mass = sampling.people(len(first)), sampling.mass(len(first))
    only_first, only_second = people[first & ~second].sum(), people[second & ~first].sum()
    right = np.array([first, second], dtype=np.float64)
    shares = right @ mass / mass.sum()
    if sampling.independent:
        test = _mcnemar(only_first, only_second, people.sum(), level)
    elif sampling.units(first != second) < FEWEST_DISCORDANT:
        test = dict.fromkeys(("ci_low", "ci_high", "p_value"), math.nan)
    else:
        df = sampling.df([np.ones(len(first), dtype=bool)])
        covariance = sampling.covariance_of_means(right)
        test = difference_test(shares, covariance, (0, 1), df, "two-sided", level)
    return {
        "first": shares[0],
        "second": shares[1],
        "only_first": int(only_first),
        "only_second": int(only_second),
        "difference": shares[0] - shares[1],
        "ci_low": np.clip(test["ci_low"], -1, 1),
        "ci_high": np.clip(test["ci_high"], -1, 1),
        "p_value": test["p_value"],
    }


def _mcnemar(only_first: float, only_second: float, n: float, level: float) -> dict[str, float]:
    from statsmodels.stats.contingency_tables import mcnemar

    # The people on whom the tests agree play no part in the test.
    p_value = mcnemar([[0, only_first], [only_second, 0]], exact=True).pvalue
    gain, loss = (only_first + 1) / (n + 2), (only_second + 1) / (n + 2)
    margin = critical_z(level) * math.sqrt((gain + loss - (gain - loss) ** 2) / (n + 2))
    return {"ci_low": gain - loss - margin, "ci_high": gain - loss + margin, "p_value": p_value}
