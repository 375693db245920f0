"""The inner loops of logistic regression. ``xt`` is the design matrix, transposed."""

import math

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.jit import kernel, summing_kernel

# Rows handled at a time, so that a block of every column stays in cache.
BLOCK = 512
# Rows of scratch that lay a whole page apart would compete for the same lines of cache.
PADDED = BLOCK + 24
# A column is redundant when what the others leave of it is within rounding error of this size.
REDUNDANT = 1e-14

_LN2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(14))


@kernel
def add_columns(xt: Floats, coefficients: Floats, out: Floats) -> None:
    """Add ``x @ coefficients`` to ``out``, column by column so that equal rows get equal bits."""
    for low in range(0, len(out), BLOCK):
        total = out[low : low + BLOCK]
        for j in range(len(coefficients)):
            coefficient = coefficients[j]
            if coefficient != 0:
                column = xt[j, low : low + BLOCK]
                for i in range(len(total)):
                    total[i] += coefficient * column[i]


@summing_kernel
def _odds_against(log_odds: float) -> float:
    """Give exp(-|x|) as 2**k times a series: numba's own exp does not use the vector units."""
    exponent = max(-abs(log_odds), -700.0)
    k = np.rint(exponent * (1 / _LN2))
    rest = exponent - k * _LN2
    # The even and odd terms are summed apart, so that neither waits for the other.
    x, terms = rest * rest, _EXP_SERIES
    even = terms[8] + x * (terms[10] + x * terms[12])
    even = terms[0] + x * (terms[2] + x * (terms[4] + x * (terms[6] + x * even)))
    odd = terms[9] + x * (terms[11] + x * terms[13])
    odd = terms[1] + x * (terms[3] + x * (terms[5] + x * (terms[7] + x * odd)))
    power = np.int64((np.int64(np.int32(k)) + 1023) << 52).view(np.float64)
    return (even + rest * odd) * power


@summing_kernel
def weigh_rows(outcome: Floats, weight: Floats, old: Floats, moved: Floats, work: Floats) -> None:
    """From a block's new log-odds in ``work[0]``, put its residuals and variances in the next two.

    Also replace the ``old`` log-odds, and say how far each counted row moved towards its outcome.
    """
    new, residual, variance = work[0], work[1], work[2]
    for i in range(len(outcome)):
        variance[i] = _odds_against(new[i])
    # Every value is loaded before it is chosen, as vector units are slow to load on a condition.
    for i in range(len(outcome)):
        y, mass, step = outcome[i], weight[i], new[i] - old[i]
        large = 1 / (1 + variance[i])
        small = variance[i] * large
        risk, no_risk = (large, small) if new[i] > 0 else (small, large)
        residual[i] = mass * (no_risk if y == 1 else y - risk)
        variance[i] = mass * large * small
        moved[i] = (step if y > 0.5 else -step) if mass > 0 else 0.0
    for i in range(len(outcome)):
        old[i] = new[i]


@summing_kernel
def sweep(
    xt: Floats,
    columns: Ints,
    y: Floats,
    weights: Floats,
    coefficients: Floats,
    first: int,
    last: int,
    log_odds: Floats,
    change: Floats,
    score: Floats,
    information: Floats,
) -> None:
    """Pass once over rows ``first`` to ``last`` at the given coefficients.

    Overwrites ``log_odds``, and ``change`` with how far each counted row moved towards its outcome.
    Adds to ``score``, and to the lower triangle of ``information`` unless that is empty.
    """
    rows, work = np.empty((3, PADDED)), np.empty((3, PADDED))
    new, residual, variance = rows[0], rows[1], rows[2]
    for low in range(first, last, BLOCK):
        high = min(low + BLOCK, last)
        size = high - low
        for i in range(size):
            new[i] = 0.0
        # Two columns at a time halve the stores.
        paired = len(columns) // 2 * 2
        for a in range(0, paired, 2):
            x0, x1 = xt[columns[a], low:high], xt[columns[a + 1], low:high]
            c0, c1 = coefficients[columns[a]], coefficients[columns[a + 1]]
            for i in range(size):
                new[i] += c0 * x0[i] + c1 * x1[i]
        for j in columns[paired:]:
            column, coefficient = xt[j, low:high], coefficients[j]
            for i in range(size):
                new[i] += coefficient * column[i]

        weigh_rows(y[low:high], weights[low:high], log_odds[low:high], change[low:high], rows)

        for a in range(len(columns)):
            column = xt[columns[a], low:high]
            total = 0.0
            for i in range(size):
                total += residual[i] * column[i]
            score[a] += total

        # Nine sums at once share their loads, and more would not fit in sixteen registers.
        # Past the last column, that one is repeated.
        top = len(information) - 1
        for a in range(0, top + 1, 3):
            for c in range(3):
                column, weighted = xt[columns[min(a + c, top)], low:high], work[c]
                for i in range(size):
                    weighted[i] = variance[i] * column[i]
            for b in range(0, a + 1, 3):
                x0, x1 = xt[columns[b], low:high], xt[columns[min(b + 1, top)], low:high]
                x2 = xt[columns[min(b + 2, top)], low:high]
                s0 = s1 = s2 = t0 = t1 = t2 = u0 = u1 = u2 = 0.0
                for i in range(size):
                    s, t, u = work[0, i], work[1, i], work[2, i]
                    s0, t0, u0 = s0 + s * x0[i], t0 + t * x0[i], u0 + u * x0[i]
                    s1, t1, u1 = s1 + s * x1[i], t1 + t * x1[i], u1 + u * x1[i]
                    s2, t2, u2 = s2 + s * x2[i], t2 + t * x2[i], u2 + u * x2[i]
                sums = (s0, s1, s2, t0, t1, t2, u0, u1, u2)
                for row in range(a, min(a + 3, top + 1)):
                    for c in range(b, min(b + 3, row + 1)):
                        information[row, c] += sums[3 * (row - a) + c - b]


@summing_kernel
def whiten(information: Floats, root: Floats, redundant: Bools) -> None:
    """Factor the inverse of a lower triangle as ``root.T @ root``, skipping redundant columns.

    ``root`` comes in as zeros. A redundant column's row of it is the combination of that column
    and the earlier ones that vanishes. No column's units affect the verdict.
    """
    for j in range(len(information)):
        row, products = root[j], information[j]
        row[j] = 1.0
        left = products[j]
        for k in range(j):
            if not redundant[k]:
                earlier = root[k]
                overlap = 0.0
                for i in range(k + 1):
                    overlap += earlier[i] * products[i]
                left -= overlap * overlap
                for i in range(k + 1):
                    row[i] -= overlap * earlier[i]
        size = 0.0
        for i in range(j + 1):
            size += abs(row[i]) * math.sqrt(information[i, i])
        redundant[j] = not left > REDUNDANT * size * size
        if not redundant[j]:
            for i in range(j + 1):
                row[i] /= math.sqrt(left)
