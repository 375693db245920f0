"""Annealing on the exact objective, over just the pairs that are near a swap."""

import numpy as np

from analysis.core.arrays import Floats
from analysis.kernels.annealing import anneal
from analysis.ranking.pairs import Pairs, combine
from analysis.ranking.region import TOUCHING, Region, null_space

# The working set has at most this many cells (pairs times predictors).
MOST_CELLS = 500_000
# The walk's radius, against the distance that swaps most of the working set.
REACH = 1.3
# The first temperature is a share of the chance variation in the mass won; the last is in pairs.
HOT, COLD = 0.3, 0.15


def walk(
    pairs: Pairs, region: Region, point: Floats, size: int, steps: int, random: np.random.Generator
) -> Floats:
    """Give the best point of a walk that watches ``size`` pairs and keeps to the walls it touches.

    Pairs outside the working set can swap unseen, so the caller must count the result afresh.
    """
    length, coefficients = region.length(point), region.coefficients(point)
    slack = region.room - region.walls @ point
    loose = slack > TOUCHING * length
    held = region.walls[~loose]
    if not region.offset and not region.room.any():
        held = np.vstack([held, point / length])  # stretching would change nothing
    face = null_space(held)
    n = face.shape[1]
    size = min(size, MOST_CELLS // len(coefficients))

    differences, mass = pairs.closest(coefficients, 4 * size)
    margins = combine(coefficients, differences)
    rates = np.einsum("jk,ji->ki", region.basis @ face, differences)
    speeds = np.sqrt(np.einsum("ki,ki->i", rates, rates))
    near = np.flatnonzero(np.abs(margins) < 1e3 * length * speeds)
    if not len(near):
        return point
    distances = np.abs(margins[near]) / speeds[near]
    order = distances.argsort()[:size]
    radius = min(REACH * n**0.5 * distances[order[int(0.9 * len(order))]], 2 * length)
    near = near[order]

    # Single coefficients matter where predictors are sparse; random directions do elsewhere.
    axes = region.locate(np.eye(len(coefficients))).T @ face
    directions = np.vstack([random.normal(size=(min(3 * n + 8, 64), n)), axes[axes.any(axis=1)]])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    mass = mass[near] / np.median(mass[near])
    best = np.zeros(n)
    anneal(
        (margins[near] / radius).astype(np.float32),
        np.einsum("dk,ki->di", directions, rates.take(near, axis=1)).astype(np.float32),
        mass,
        slack[loose] / radius,
        directions @ (region.walls[loose] @ face).T,
        directions,
        np.geomspace(COLD + HOT * np.sqrt((mass**2).sum() / n), COLD, steps),
        random.random((steps, 3)),
        best,
    )
    return region.rescale(point + radius * face @ best, length)
