"""The inner loops of logistic regression. ``xt`` is the design matrix, transposed."""

import math

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.jit import kernel, summing_kernel

# Rows handled at a time, so that a block of every column stays in cache.
BLOCK = 512
# A column is redundant when what the others leave of it is within rounding error of this size.
REDUNDANT = 1e-14

_LN2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))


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
def weigh_rows(outcome: Floats, weight: Floats, old: Floats, moved: Floats, work: Floats) -> None:
    """From a block's new log-odds in ``work[0]``, put its residuals and variances in the next two.

    Also replace the ``old`` log-odds, and say how far each counted row moved towards its outcome.
    """
    new, residual, variance, scaled, power = work[0], work[1], work[2], work[3], work[4]
    size, power_bits = len(outcome), power.view(np.int64)
    # exp(-|x|) as 2**k times a series: numba's own exp does not use the vector units.
    for i in range(size):
        exponent = max(-abs(new[i]), -700.0)
        k = np.rint(exponent / _LN2)
        scaled[i] = exponent - k * _LN2
        power_bits[i] = (np.int64(np.int32(k)) + 1023) << 52
    for i in range(size):
        series = 0.0
        for term in _EXP_SERIES:
            series = series * scaled[i] + term
        odds = series * power[i]
        large = 1 / (1 + odds)
        small = odds * large
        risk, no_risk = (large, small) if new[i] > 0 else (small, large)
        residual[i] = weight[i] * (no_risk if outcome[i] == 1 else outcome[i] - risk)
        variance[i] = weight[i] * large * small
    for i in range(size):
        step = new[i] - old[i]
        moved[i] = (step if outcome[i] > 0.5 else -step) if weight[i] > 0 else 0.0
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
    rows, work = np.empty((5, BLOCK)), np.empty((4, BLOCK))
    new, residual, variance = rows[0], rows[1], rows[2]
    for low in range(first, last, BLOCK):
        high = min(low + BLOCK, last)
        size = high - low
        for i in range(size):
            new[i] = 0.0
        for j in columns:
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

        # Sixteen sums at once share their loads. Past the last column, that one is repeated.
        top = len(information) - 1
        for a in range(0, top + 1, 4):
            for c in range(4):
                column, weighted = xt[columns[min(a + c, top)], low:high], work[c]
                for i in range(size):
                    weighted[i] = variance[i] * column[i]
            for b in range(0, a + 1, 4):
                x0, x1 = xt[columns[b], low:high], xt[columns[min(b + 1, top)], low:high]
                x2 = xt[columns[min(b + 2, top)], low:high]
                x3 = xt[columns[min(b + 3, top)], low:high]
                s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = 0.0
                u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = 0.0
                for i in range(size):
                    s, t, u, v = work[0, i], work[1, i], work[2, i], work[3, i]
                    s0, t0, u0, v0 = s0 + s * x0[i], t0 + t * x0[i], u0 + u * x0[i], v0 + v * x0[i]
                    s1, t1, u1, v1 = s1 + s * x1[i], t1 + t * x1[i], u1 + u * x1[i], v1 + v * x1[i]
                    s2, t2, u2, v2 = s2 + s * x2[i], t2 + t * x2[i], u2 + u * x2[i], v2 + v * x2[i]
                    s3, t3, u3, v3 = s3 + s * x3[i], t3 + t * x3[i], u3 + u * x3[i], v3 + v * x3[i]
                sums = (s0, s1, s2, s3, t0, t1, t2, t3, u0, u1, u2, u3, v0, v1, v2, v3)
                for row in range(a, min(a + 4, top + 1)):
                    for c in range(b, min(b + 4, row + 1)):
                        information[row, c] += sums[4 * (row - a) + c - b]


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
