"""The sums of logistic regression where most columns mostly hold one value, as levels do.

A cell is its column's *usual* value plus a *departure*. The departures that are not zero are
listed row by row (CSR), in increasing order of column.
"""

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel, summing_kernel
from analysis.kernels.logistic import BLOCK, PADDED, weigh_rows

# Unsigned, so that indexing by one needs no check for a place counted from the end.
Places = NDArray[np.uint32]


@kernel
def list_departures(xt: Floats, usual: Floats) -> tuple[Places, Places, Floats]:
    """Give where each row's departures start, their columns and their sizes."""
    n_rows = xt.shape[1]
    ends = np.zeros(n_rows + 1, np.uint32)
    for j in range(len(xt)):
        for i in range(n_rows):
            ends[i + 1] += xt[j, i] != usual[j]
    starts = np.cumsum(ends).astype(np.uint32)
    columns, departures = np.empty(starts[-1], np.uint32), np.empty(starts[-1])
    ends[:] = starts
    for j in range(len(xt)):
        for i in range(n_rows):
            if xt[j, i] != usual[j]:
                columns[ends[i]], departures[ends[i]] = j, xt[j, i] - usual[j]
                ends[i] += 1
    return starts, columns, departures


@summing_kernel
def sparse_sweep(
    usual: Floats,
    starts: Places,
    places: Places,
    departures: Floats,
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
    """Do what ``logistic.sweep`` does, in a time that grows with the departures alone."""
    size = len(usual)
    used, scores, usual_log_odds = np.zeros(size), np.zeros(size), 0.0
    for j in columns:
        used[j] = coefficients[j]
        usual_log_odds += usual[j] * used[j]
    # The last row holds the products with a column of ones.
    shape = (size + 1, size + 1) if len(information) else (0, 0)
    products, recent = np.zeros(shape), np.zeros(shape)
    work, total = np.empty((3, PADDED)), 0.0
    new, residual, variance = work[0], work[1], work[2]
    for low in range(first, last, BLOCK):
        high = min(low + BLOCK, last)
        own = starts[low : high + 1]
        for i in range(high - low):
            value = usual_log_odds
            for k in range(own[i], own[i + 1]):
                value += used[places[k]] * departures[k]
            new[i] = value
        weigh_rows(y[low:high], weights[low:high], log_odds[low:high], change[low:high], work)
        for i in range(high - low):
            if residual[i] != 0:
                total += residual[i]
                for k in range(own[i], own[i + 1]):
                    scores[places[k]] += residual[i] * departures[k]
        if len(information):
            _add_products(own, places, departures, variance, recent, products)
    for a, j in enumerate(columns):
        score[a] += scores[j] + usual[j] * total
    for a in range(len(information)):
        j = columns[a]
        with_ones = products[size, j] + usual[j] * products[size, size]
        for b in range(a + 1):
            m = columns[b]
            among = products[max(j, m), min(j, m)]
            information[a, b] += among + usual[j] * products[size, m] + usual[m] * with_ones
        information[a, a] = max(information[a, a], 0.0)


@kernel
def _add_products(
    starts: Places,
    places: Places,
    departures: Floats,
    variance: Floats,
    recent: Floats,
    products: Floats,
) -> None:
    """Add up a block by itself first, or rounding would build up and hide a redundant column."""
    ones, total = len(products) - 1, 0.0
    for i in range(len(starts) - 1):
        if variance[i] != 0:
            total += variance[i]
            for k in range(starts[i], starts[i + 1]):
                j, weighted = places[k], variance[i] * departures[k]
                recent[ones, j] += weighted
                for other in range(starts[i], k + np.uint32(1)):
                    recent[j, places[other]] += weighted * departures[other]
    products[ones, ones] += total
    # Only the rows of the columns that occurred have anything in them.
    for j in range(ones + 1):
        if j == ones or recent[j, j] != 0:
            for m in range(j + 1):
                products[j, m] += recent[j, m]
                recent[j, m] = 0.0


@summing_kernel
def sparse_quadratic_forms(
    usual: Floats, starts: Places, places: Places, departures: Floats, matrix: Floats
) -> Floats:
    """Give x' M x for each row x, and a symmetric M."""
    with_usual, out = np.zeros(len(usual)), np.empty(len(starts) - 1)
    of_usual = 0.0
    for j in range(len(usual)):
        for m in range(len(usual)):
            with_usual[j] += matrix[j, m] * usual[m]
        of_usual += usual[j] * with_usual[j]
    for i in range(len(out)):
        total = of_usual
        for k in range(starts[i], starts[i + 1]):
            j = places[k]
            product = 2 * with_usual[j]
            for other in range(starts[i], starts[i + 1]):
                product += matrix[j, places[other]] * departures[other]
            total += product * departures[k]
        out[i] = total
    return out
