"""The exact conditional likelihood of matched sets (Gail, Lubin and Rubinstein 1981).

Given how many cases a set has, any choice of that many members has a chance in proportion to the
product of their odds. The choices are built up a member at a time. Each size of choice keeps the
logarithm of its total, and the mean and covariance of its summed columns, so nothing overflows.
"""

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.jit import kernel


@kernel
def conditional_sums(
    x: Floats, log_odds: Floats, is_case: Bools, starts: Ints, score: Floats, information: Floats
) -> float:
    """Give the log-likelihood, and add to its ``score`` and ``information``.

    The rows of ``x`` are in order of set, and ``starts`` ends with their number.
    """
    log_likelihood, width = 0.0, x.shape[1]
    apart = np.empty(width)
    for number in range(len(starts) - 1):
        first, end = starts[number], starts[number + 1]
        n_cases = is_case[first:end].sum()
        log_totals = np.full(n_cases + 1, -np.inf)
        log_totals[0] = 0.0
        means, covariances = np.zeros((n_cases + 1, width)), np.zeros((n_cases + 1, width, width))
        for row in range(first, end):
            if is_case[row]:
                log_likelihood += log_odds[row]
                for a in range(width):
                    score[a] += x[row, a]
            # The choices of each size are a mixture of those without this member and those with.
            for size in range(min(n_cases, row - first + 1), 0, -1):
                with_member = log_totals[size - 1] + log_odds[row]
                log_totals[size] = np.logaddexp(log_totals[size], with_member)
                share = np.exp(with_member - log_totals[size])
                for a in range(width):
                    apart[a] = means[size - 1, a] + x[row, a] - means[size, a]
                    means[size, a] += share * apart[a]
                for a in range(width):
                    for b in range(width):
                        included = covariances[size - 1, a, b] + (1 - share) * apart[a] * apart[b]
                        covariances[size, a, b] += share * (included - covariances[size, a, b])
        log_likelihood -= log_totals[n_cases]
        for a in range(width):
            score[a] -= means[n_cases, a]
            for b in range(width):
                information[a, b] += covariances[n_cases, a, b]
    return log_likelihood
