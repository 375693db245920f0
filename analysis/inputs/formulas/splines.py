"""Natural cubic splines and orthogonal polynomials, with the same columns as R's ns and poly."""

from collections.abc import Sequence

import numpy as np

from analysis.core.arrays import Floats


def natural_spline(x: Floats, knots: Sequence[float]) -> Floats:
    """Give the basis for sorted knots, the outer two included. It is straight beyond those."""
    from scipy.interpolate import BSpline

    low, width = knots[0], knots[-1] - knots[0]
    inner = (np.asarray(knots[1:-1]) - low) / width
    breaks = np.concatenate([np.zeros(4), inner, np.ones(4)])
    without_intercept = np.eye(len(inner) + 4)[:, 1:]
    curvature = BSpline(breaks, without_intercept, 3)([0.0, 1.0], nu=2)
    uncurved = np.linalg.qr(curvature.T, mode="complete").Q[:, 2:]
    spline = BSpline(breaks, without_intercept @ uncurved, 3)

    position = (x - low) / width
    inside = np.clip(position, 0, 1)
    basis = spline(inside)
    beyond = np.flatnonzero(position != inside)
    basis[beyond] += spline(inside[beyond], nu=1) * (position - inside)[beyond, None]
    return basis


def learn_polynomial(x: Floats, people: Floats, degree: int) -> tuple[list[float], list[float]]:
    """Find the centres and squared lengths of the three-term recurrence (Kennedy and Gentle)."""
    centres, norms = [], [1.0, float(people.sum())]
    before, current = np.zeros_like(x), np.ones_like(x)
    for _ in range(degree):
        centres.append(float((people * x * current**2).sum() / norms[-1]))
        before, current = current, (x - centres[-1]) * current - norms[-1] / norms[-2] * before
        norms.append(float((people * current**2).sum()))
    return centres, norms


def polynomial(x: Floats, centres: Sequence[float], norms: Sequence[float]) -> Floats:
    """Give the orthogonal polynomial basis that ``learn_polynomial`` found."""
    columns = [np.zeros_like(x), np.ones_like(x)]
    for k, centre in enumerate(centres):
        columns.append((x - centre) * columns[-1] - norms[k + 1] / norms[k] * columns[-2])
    return np.column_stack(columns[2:]) / np.sqrt(norms[2:])
