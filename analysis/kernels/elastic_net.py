"""The minimum of a quadratic plus a group elastic-net penalty.

Group ``g`` is the coefficients from ``edges[g]`` up to ``edges[g + 1]``. With ``b`` for those, its
penalty is ``lasso[g] * |b| + ridge[g] * |b|**2 / 2``, where ``|b|`` is the Euclidean length.
"""

import math

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import summing_kernel
from analysis.kernels.logistic import whiten

MAX_ROUNDS = 100
MAX_HALVINGS = 20
# A Newton step on m coefficients costs as much as about m / 3 passes of coordinate descent.
COEFFICIENTS_PER_PASS = 3
LEAST_PASSES = 3


@summing_kernel
def inner(a: Floats, b: Floats, first: int, last: int) -> float:
    """Give the inner product of a stretch of two vectors."""
    total = 0.0
    for j in range(first, last):
        total += a[j] * b[j]
    return total


@summing_kernel
def add_row(matrix: Floats, row: int, amount: float, total: Floats) -> None:
    """Add a multiple of a matrix's row to ``total``."""
    if amount != 0:
        for j in range(len(total)):
            total[j] += amount * matrix[row, j]


@summing_kernel
def penalty(coefficients: Floats, edges: Ints, lasso: Floats, ridge: Floats) -> float:
    """Add up the groups' penalties."""
    total = 0.0
    for g in range(len(lasso)):
        square = inner(coefficients, coefficients, edges[g], edges[g + 1])
        total += lasso[g] * math.sqrt(square) + ridge[g] * square / 2
    return total


@summing_kernel
def minimize_quadratic(
    curvature: Floats,
    slope: Floats,
    coefficients: Floats,
    edges: Ints,
    lasso: Floats,
    ridge: Floats,
    tolerance: float,
) -> None:
    """Move ``coefficients`` to the minimum, and keep ``slope`` the quadratic's descent there.

    Coordinate descent finds which groups are zero. It crawls along correlated columns, so Newton
    steps on the other groups come in between.
    """
    # Gershgorin's bound on each group's largest curvature, which is exact for one coefficient.
    bounds = np.zeros(len(lasso))
    for g in range(len(lasso)):
        for i in range(edges[g], edges[g + 1]):
            total = 0.0
            for j in range(edges[g], edges[g + 1]):
                total += abs(curvature[i, j])
            bounds[g] = max(bounds[g], total)
    target = np.empty(len(slope))
    for _ in range(MAX_ROUNDS):
        for _ in range(LEAST_PASSES + len(slope) // COEFFICIENTS_PER_PASS):
            moved = 0.0
            for g in range(len(lasso)):
                if not bounds[g] > 0:
                    continue
                for j in range(edges[g], edges[g + 1]):
                    target[j] = bounds[g] * coefficients[j] + slope[j]
                length = math.sqrt(inner(target, target, edges[g], edges[g + 1]))
                kept = 1 - lasso[g] / length if length > lasso[g] else 0.0
                for j in range(edges[g], edges[g + 1]):
                    new = kept * target[j] / (bounds[g] + ridge[g])
                    change, coefficients[j] = new - coefficients[j], new
                    add_row(curvature, j, -change, slope)
                    moved += (bounds[g] + ridge[g]) * change * change
            if moved <= tolerance:
                return
        _newton_step(curvature, slope, coefficients, edges, lasso, ridge)


@summing_kernel
def add_penalty_curvature(
    curvature: Floats, coefficients: Floats, edges: Ints, lasso: Floats, ridge: Floats
) -> Floats:
    """Add the penalty's second derivatives to ``curvature``, and give its first.

    A group that the lasso holds at zero cannot move, so its rows and columns are emptied.
    """
    gradient = np.zeros(len(coefficients))
    for g in range(len(lasso)):
        first, last = edges[g], edges[g + 1]
        square = inner(coefficients, coefficients, first, last)
        pull = lasso[g] / math.sqrt(square) if square > 0 else 0.0
        for i in range(first, last):
            gradient[i] = (pull + ridge[g]) * coefficients[i]
            curvature[i, i] += ridge[g]
            if square == 0 and lasso[g] > 0:
                for j in range(len(coefficients)):
                    curvature[i, j] = curvature[j, i] = 0.0
            elif square > 0 and last - first > 1:
                curvature[i, i] += pull
                for j in range(first, last):
                    curvature[i, j] -= pull * coefficients[i] * coefficients[j] / square
    return gradient


@summing_kernel
def _newton_step(
    curvature: Floats,
    slope: Floats,
    coefficients: Floats,
    edges: Ints,
    lasso: Floats,
    ridge: Floats,
) -> None:
    """Step in the groups that are not zero, where the objective is smooth, if that lowers it."""
    size = len(slope)
    whole, root, held = curvature.copy(), np.zeros((size, size)), np.zeros(size, np.bool_)
    descent = add_penalty_curvature(whole, coefficients, edges, lasso, ridge)
    for j in range(size):
        descent[j] = slope[j] - descent[j]
    whiten(whole, root, held)
    step = np.zeros(size)
    for j in range(size):
        if not held[j]:
            add_row(root, j, inner(root[j], descent, 0, j + 1), step)

    # The share of the step at which each group would pass through zero, and stops there.
    stops, first_stop = np.empty(len(lasso)), 1.0
    for g in range(len(lasso)):
        along = inner(coefficients, step, edges[g], edges[g + 1])
        square = inner(coefficients, coefficients, edges[g], edges[g + 1])
        stops[g] = -square / along if along < 0 and lasso[g] > 0 else np.inf
        first_stop = min(first_stop, stops[g])

    before, share = penalty(coefficients, edges, lasso, ridge), 1.0
    for _ in range(MAX_HALVINGS):
        trial, trial_slope = np.empty(size), slope.copy()
        for g in range(len(lasso)):
            for j in range(edges[g], edges[g + 1]):
                trial[j] = coefficients[j] + share * step[j] if share < stops[g] else 0.0
                add_row(curvature, j, coefficients[j] - trial[j], trial_slope)
        gain = before - penalty(trial, edges, lasso, ridge)
        for j in range(size):
            gain += (trial[j] - coefficients[j]) * (slope[j] + trial_slope[j]) / 2
        if gain > 0:
            for j in range(size):
                coefficients[j], slope[j] = trial[j], trial_slope[j]
            return
        share = first_stop if share > first_stop else share / 2
