"""Sums over the rows of an additive model, whose matrix is never stored.

A row's *position* on an axis is a node's number plus how far it lies towards the next node. Its
weight is shared between those two nodes, which makes a hat function of each. ``positions`` has a
row for each axis. ``terms`` has a row for each term: its two axes (the second is -1 for a main
effect), the number of nodes on the second, and where its nodes start among those of all terms.
"""

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel, summing_kernel

# Unsigned, so that indexing by one needs no check for a place counted from the end.
Nodes = NDArray[np.uint64]


@kernel
def place(values: Floats, knots: Floats, out: Floats) -> None:
    """Give each value but NaN its position among increasing knots, held at the outer ones."""
    last = len(knots) - 1
    for i in range(len(values)):
        value = values[i]
        if np.isnan(value):
            continue
        if value <= knots[0]:
            out[i] = 0.0
        elif value >= knots[last]:
            out[i] = last
        else:
            node = 0
            for k in range(1, last):
                node += value >= knots[k]
            out[i] = node + (value - knots[node]) / (knots[node + 1] - knots[node])


@kernel
def _between(values: Floats, node: int, share: float, stride: int) -> float:
    # In this form a flat piece is exactly flat.
    if share == 0:
        return values[node]
    return values[node] + share * (values[node + stride] - values[node])


@kernel
def add_terms(positions: Floats, terms: Ints, values: Floats, out: Floats) -> None:
    """Add to each row every term's value there, term by term so that equal rows get equal bits."""
    for t in range(len(terms)):
        first, second, width, start = terms[t]
        along, across = positions[first], positions[second]
        for i in range(len(out)):
            a = int(along[i])
            share = along[i] - a
            if second < 0:
                out[i] += _between(values, start + a, share, 1)
                continue
            b = int(across[i])
            node = start + a * width + b
            value = _between(values, node, across[i] - b, 1)
            if share > 0:
                value += share * (_between(values, node + width, across[i] - b, 1) - value)
            out[i] += value


@kernel
def node_sums(positions: Floats, terms: Ints, amounts: Floats, out: Floats) -> None:
    """Share each row's amount among its nodes in every term."""
    for t in range(len(terms)):
        first, second, width, start = terms[t]
        along, across = positions[first], positions[second]
        for i in range(len(amounts)):
            a = int(along[i])
            upper = amounts[i] * (along[i] - a)
            lower = amounts[i] - upper
            if second < 0:
                out[start + a] += lower
                if upper != 0:
                    out[start + a + 1] += upper
                continue
            b = int(across[i])
            node, share = start + a * width + b, across[i] - b
            out[node] += lower * (1 - share)
            if share > 0:
                out[node + 1] += lower * share
            if upper != 0:
                out[node + width] += upper * (1 - share)
                if share > 0:
                    out[node + width + 1] += upper * share


@kernel
def _row_hats(positions: Floats, terms: Ints, i: int, nodes: Nodes, heights: Floats) -> int:
    """List the hats that are not zero at a row, in increasing order, and count them."""
    size = 0
    for t in range(len(terms)):
        along = positions[terms[t, 0], i]
        across = positions[terms[t, 1], i] if terms[t, 1] >= 0 else 0.0
        a, b, width = int(along), int(across), terms[t, 2]
        node, down, right = terms[t, 3] + a * width + b, along - a, across - b
        nodes[size], heights[size] = node, (1 - down) * (1 - right)
        size += 1
        if right > 0:
            nodes[size], heights[size] = node + 1, (1 - down) * right
            size += 1
        if down > 0:
            nodes[size], heights[size] = node + width, down * (1 - right)
            size += 1
            if right > 0:
                nodes[size], heights[size] = node + width + 1, down * right
                size += 1
    return size


@summing_kernel
def cross_table(positions: Floats, terms: Ints, amounts: Floats, out: Floats) -> None:
    """Sum each row's amount times every product of two hats, into a matrix of zeros.

    A term's hats add up to 1, so the products of its heaviest are what the others leave over.
    """
    sums, ends = np.zeros(len(out)), np.full(len(terms), len(out))
    node_sums(positions, terms, amounts, sums)
    heaviest, is_skipped = terms[:, 3].copy(), np.zeros(len(out), np.bool_)
    for t in range(len(terms)):
        if t + 1 < len(terms):
            ends[t] = terms[t + 1, 3]
        for node in range(terms[t, 3], ends[t]):
            if abs(sums[node]) > abs(sums[heaviest[t]]):
                heaviest[t] = node
        is_skipped[heaviest[t]] = True
    nodes, heights = np.empty(4 * len(terms), np.uint64), np.empty(4 * len(terms))
    for i in range(len(amounts)):
        if amounts[i] == 0:
            continue
        size = 0
        for a in range(_row_hats(positions, terms, i, nodes, heights)):
            nodes[size], heights[size] = nodes[a], heights[a]
            size += not is_skipped[nodes[a]]
        for a in range(size):
            row, amount = out[nodes[a]], amounts[i] * heights[a]
            for b in range(a + 1):
                row[nodes[b]] += amount * heights[b]
    for a in range(len(out)):
        for b in range(a):
            out[b, a] = out[a, b]
    for t in range(len(terms)):
        _fill_in(out, sums, heaviest[t], terms[t, 3], ends[t])
    for a in range(len(out)):
        for t in range(len(terms)):
            left = sums[a]
            out[a, heaviest[t]] = 0.0
            for node in range(terms[t, 3], ends[t]):
                left -= out[a, node]
            out[a, heaviest[t]] = left


@kernel
def _fill_in(table: Floats, sums: Floats, skipped: int, first: int, end: int) -> None:
    """Give a term's skipped row what its other rows leave of the sums."""
    left = table[skipped]
    for b in range(len(sums)):
        left[b] = sums[b]
    for node in range(first, end):
        if node != skipped:
            for b in range(len(sums)):
                left[b] -= table[node, b]


@kernel
def quadratic_forms(positions: Floats, terms: Ints, matrix: Floats, out: Floats) -> None:
    """Give each row h' M h, for its hats h and a symmetric M."""
    nodes, heights = np.empty(4 * len(terms), np.uint64), np.empty(4 * len(terms))
    for i in range(len(out)):
        total = 0.0
        for a in range(_row_hats(positions, terms, i, nodes, heights)):
            row, earlier = nodes[a], 0.0
            for b in range(a):
                earlier += matrix[row, nodes[b]] * heights[b]
            total += heights[a] * (2 * earlier + matrix[row, row] * heights[a])
        out[i] = total


@kernel
def expand_rows(
    positions: Floats,
    terms: Ints,
    rows: Ints,
    starts: Ints,
    columns: Ints,
    basis: Floats,
    out: Floats,
) -> None:
    """Add some rows of the model's matrix to ``out``. The basis is compressed by row (CSR)."""
    nodes, heights = np.empty(4 * len(terms), np.uint64), np.empty(4 * len(terms))
    for r in range(len(rows)):
        for a in range(_row_hats(positions, terms, rows[r], nodes, heights)):
            node = np.int64(nodes[a])
            for k in range(starts[node], starts[node + 1]):
                out[r, columns[k]] += heights[a] * basis[k]
