"""Climbing a stand-in for the AUC, inside the constraints."""

from collections.abc import Callable

import numpy as np

from analysis.core.arrays import Floats
from analysis.ranking.region import Region, nearest_inside

Objective = Callable[[Floats], tuple[float, Floats]]
Smooth = Callable[[Floats, float], tuple[float, Floats]]

MOST_TRIALS = 30


def maximize(
    objective: Objective, region: Region, point: Floats, stride: float, precision: float, steps: int
) -> Floats:
    """Take BFGS steps from a feasible point until one gains less than ``precision``.

    ``stride`` squared is the first guess at the inverse curvature. The line search bisects for
    the weak Wolfe conditions, which also copes with kinks (Lewis and Overton 2013).
    """
    root = stride * np.eye(len(point))  # the inverse curvature is root @ root.T
    value, gradient = objective(point)
    for _ in range(steps):
        slack = np.maximum(region.room - region.walls @ point, 0)
        move = nearest_inside(gradient @ root, region.walls @ root, slack)
        if move is None:
            break
        step = root @ move
        promise = gradient @ step
        if not promise > precision:
            break
        rates = region.walls @ step
        wall = max((slack[rates > 0] / rates[rates > 0]).min(initial=np.inf), 1)
        short, long, trial, found = 0.0, np.inf, 1.0, (value, gradient)
        for _ in range(MOST_TRIALS):
            there = objective(point + trial * step)
            if there[0] >= value + 1e-4 * trial * promise:
                short, found = trial, there
                if there[1] @ step <= 0.9 * promise or trial == wall:
                    break
            else:
                long = trial
            if (long - short) * promise < precision:
                break
            trial = min(4 * short, wall) if long == np.inf else short + (long - short) / 3
        change, gained = (gradient - found[1]) @ root, found[0] - value
        point, (value, gradient) = point + short * step, found
        if gained < precision:
            break
        if (bend := move @ change) > 0:
            root += np.outer(step, move * (short / bend / (move @ move)) ** 0.5 - change / bend)
    return point


def ascend(
    smooth: Smooth, region: Region, start: Floats, width: float, precision: float, steps: int = 20
) -> Floats:
    """Maximize ``smooth(w, width)`` over scores whose root mean square margin is held at 1.

    Without that hold, a score could sharpen the step by growing.
    """

    def objective(point: Floats) -> tuple[float, Floats]:
        length = region.length(point)
        if not region.admits(point):
            return -np.inf, point
        coefficients = (region.origin + region.basis @ point) / length
        value, gradient = smooth(coefficients, width)
        return value, (gradient @ region.basis - gradient @ coefficients * point / length) / length

    length = region.length(start)
    return region.rescale(
        maximize(objective, region, start, 1.7 * length, precision, steps), length
    )
