"""Firth's penalized likelihood, whose maximum is finite even under separation.

Its score is the ordinary score after each row gains half its leverage as an event and half as a
non-event (Heinze and Schemper 2002), so the ordinary solver does the work.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.patterns import Patterns
from analysis.kernels.sparse_logistic import sparse_quadratic_forms
from analysis.regression.solver.newton import (
    EXACT,
    NO_COLUMNS,
    PART_ROWS,
    Likelihood,
    Solution,
    Status,
    deviance,
    inverse_root,
    solve,
)

# Ends the name of any method that used the penalty.
BY_FIRTH = ", by Firth's method"
MAX_ROUNDS = 500
# Rounds that Anderson's acceleration remembers; the plain iteration crawls on separated data.
MEMORY = 5
# The leverage above which a row counts as far out.
FAR_OUT = 0.2
# The weight, per coefficient, that a hardly shrunk fit gives to outcomes that did not happen.
WEAK_PULL = 0.02
# Two tops whose deviances are closer than this count as one.
SAME_TOP = 1e-4


def leverage(likelihood: Likelihood, root: Floats) -> Floats:
    """Give the diagonal of the hat matrix, where ``root.T @ root`` is the inverse information."""
    xt, columns = likelihood.xt, likelihood.columns
    odds = np.exp(-np.abs(likelihood.log_odds))
    hat = likelihood.weights * odds / (1 + odds) ** 2
    if likelihood.sparse:
        covariance = np.zeros((len(xt), len(xt)))
        covariance[np.ix_(columns, columns)] = root.T @ root
        return hat * sparse_quadratic_forms(*likelihood.sparse, covariance).clip(min=0)
    for first in range(0, len(hat), PART_ROWS // 8):
        rows = slice(first, first + PART_ROWS // 8)
        whitened = root @ xt[columns, rows]
        hat[rows] *= np.einsum("ji,ji->i", whitened, whitened)
    return hat


@dataclass(frozen=True, eq=False)
class Penalized:
    """The penalized deviance at some coefficients, and the augmented rows that have its score."""

    deviance: float
    patterns: Patterns
    weights: Floats


def penalize(patterns: Patterns, weights: Floats, columns: Ints, coefficients: Floats) -> Penalized:
    """Apply the penalty of the model with these columns, none of them redundant."""
    likelihood = Likelihood(patterns, weights, columns)
    root, redundant = inverse_root(likelihood.derivatives(coefficients)[1])
    if redundant.any():
        return Penalized(np.inf, patterns, weights)
    hat = leverage(likelihood, root)
    total = weights + hat
    y = patterns.y + (0.5 - patterns.y) * np.divide(hat, total, out=hat.copy(), where=total > 0)
    penalty = 2 * float(np.log(np.diag(root)).sum())
    plain = deviance(likelihood.log_odds, patterns.y, weights)
    return Penalized(plain + penalty, patterns.with_outcomes(y), total)


class _Top(NamedTuple):
    """Where a climb ended. The deviance is infinite if that is not a top."""

    coefficients: Floats
    deviance: float = np.inf
    largest_leverage: float = 1.0


def solve_firth(
    patterns: Patterns, weights: Floats, columns: Ints, *, tolerance: float = EXACT
) -> Solution:
    """As ``solve``, for the penalized likelihood."""
    # Every row as half an event has a finite fit at zero, which finds the redundant columns.
    columns = patterns.without_offsets(columns)
    halves = patterns.with_outcomes(np.full(len(weights), 0.5), offsets=NO_COLUMNS)
    shape = solve(halves, weights, columns)
    top = highest_top(patterns, weights, shape.free, np.zeros(len(patterns.xt)), tolerance)
    return replace(shape, status=Status.FAILED) if top is None else replace(shape, coefficients=top)


def highest_top(
    patterns: Patterns,
    weights: Floats,
    free: Ints,
    start: Floats,
    tolerance: float,
    held: Ints = NO_COLUMNS,
) -> Floats | None:
    """Maximize over ``free``, none of them redundant. The held columns count in the penalty.

    A few far-out rows can hold the climb from ``start`` at a lower top. Where such rows exist,
    climbs also come from both extremes: from a fit that is hardly shrunk at all, and from zero.
    """
    ascend = partial(_ascend, patterns, weights, free, held)
    best = ascend(start, tolerance)
    if best.largest_leverage > FAR_OUT:
        rough = SAME_TOP / weights.sum()
        # A faint copy of each row with the other outcome keeps the ordinary estimate finite.
        both = Patterns(
            np.tile(patterns.xt, 2),
            np.concatenate([patterns.y, 1 - patterns.y]),
            offsets=patterns.offsets,
        )
        faint = weights * WEAK_PULL * (len(free) + len(held)) / weights.sum()
        beyond = solve(both, np.append(weights, faint), free, start, held=held, tolerance=rough)
        origins = [beyond.coefficients]
        if start[free].any():
            origins.append(start * np.isin(np.arange(len(start)), held))
        for origin in origins:
            other = ascend(origin, rough)
            if other.deviance < best.deviance - SAME_TOP:
                best = min(
                    best, ascend(other.coefficients, tolerance), key=lambda top: top.deviance
                )
    return patterns.with_offsets(best.coefficients) if np.isfinite(best.deviance) else None


def _ascend(
    patterns: Patterns, weights: Floats, free: Ints, held: Ints, start: Floats, tolerance: float
) -> _Top:
    columns, size, coefficients = np.concatenate([free, held]), len(free), start
    state = penalize(patterns, weights, columns, coefficients)
    enough = np.sqrt(tolerance * weights.sum())
    targets: list[Floats] = []
    gaps: list[Floats] = []
    for _ in range(MAX_ROUNDS):
        if np.isinf(state.deviance):
            break
        largest_leverage = float((state.weights - weights).max())
        # Close to the top the information hardly changes, and the last one serves again.
        fresh = not gaps or float(np.linalg.norm(gaps[-1])) > 0.1
        likelihood = Likelihood(state.patterns, state.weights, columns)
        score, information = likelihood.derivatives(coefficients, second=fresh)
        if fresh:
            root = inverse_root(information[:size, :size])[0]
        gap = root @ score[:size]
        target = coefficients.copy()
        target[free] += gap @ root
        if np.linalg.norm(gap) < enough:
            return _Top(target, state.deviance, largest_leverage)
        targets, gaps = [*targets[-MEMORY:], target], [*gaps[-MEMORY:], gap]
        halved = (coefficients + (target - coefficients) / 2**k for k in range(30))
        for trial in chain(_accelerated(targets, gaps), halved):
            tried = penalize(patterns, weights, columns, trial)
            if tried.deviance <= state.deviance + 1e-12 * (1 + abs(state.deviance)):
                coefficients, state = trial, tried
                break
        else:
            # Nothing is better within rounding: this is the top if the slope is nearly flat.
            if np.linalg.norm(gap) < 1e-4:
                return _Top(coefficients, state.deviance, largest_leverage)
            break
    return _Top(coefficients)


def _accelerated(targets: list[Floats], gaps: list[Floats]) -> list[Floats]:
    if len(targets) < 2:
        return []
    mixture = np.linalg.lstsq(np.diff(gaps, axis=0).T, gaps[-1], rcond=1e-8)[0]
    return [targets[-1] - mixture @ np.diff(targets, axis=0)]
