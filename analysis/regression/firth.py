"""Firth's penalized likelihood, whose maximum is finite even under separation.

Its score is the ordinary score after each row gains half its leverage as an event and half as a
non-event (Heinze and Schemper 2002), so the ordinary solver does the work.
"""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.patterns import Patterns
from analysis.regression.newton import (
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


def leverage(xt: Floats, columns: Ints, root: Floats, log_odds: Floats, weights: Floats) -> Floats:
    """Give the diagonal of the hat matrix, where ``root.T @ root`` is the inverse information."""
    odds = np.exp(-np.abs(log_odds))
    hat = weights * odds / (1 + odds) ** 2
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
    hat = leverage(patterns.xt, columns, root, likelihood.log_odds, weights)
    total = weights + hat
    y = patterns.y + (0.5 - patterns.y) * np.divide(hat, total, out=hat.copy(), where=total > 0)
    penalty = 2 * float(np.log(np.diag(root)).sum())
    plain = deviance(likelihood.log_odds, patterns.y, weights)
    return Penalized(plain + penalty, Patterns(patterns.xt, y), total)


def solve_firth(
    patterns: Patterns,
    weights: Floats,
    columns: Ints,
    start: Floats | None = None,
    *,
    held: Ints = NO_COLUMNS,
    tolerance: float = EXACT,
) -> Solution:
    """As ``solve``, for the penalized likelihood. The held columns count in the penalty."""
    # Every row as half an event has a finite fit at zero, which finds the redundant columns.
    shape = solve(Patterns(patterns.xt, np.full(len(weights), 0.5)), weights, columns)
    penalized_columns = np.concatenate([shape.free, held])
    coefficients = np.zeros(len(patterns.xt))
    if start is not None:
        coefficients[penalized_columns] = start[penalized_columns]

    state = penalize(patterns, weights, penalized_columns, coefficients)
    enough = np.sqrt(tolerance * weights.sum())
    targets: list[Floats] = []
    gaps: list[Floats] = []
    for _ in range(MAX_ROUNDS):
        if np.isinf(state.deviance):
            break
        likelihood = Likelihood(state.patterns, state.weights, penalized_columns)
        score, information = likelihood.derivatives(coefficients)
        size = len(shape.free)
        root = inverse_root(information[:size, :size])[0]
        gap = root @ score[:size]
        target = coefficients.copy()
        target[shape.free] += gap @ root
        if np.linalg.norm(gap) < enough:
            return replace(shape, coefficients=target)
        targets, gaps = [*targets[-MEMORY:], target], [*gaps[-MEMORY:], gap]
        halved = (coefficients + (target - coefficients) / 2**k for k in range(30))
        for trial in (*_accelerated(targets, gaps), *halved):
            tried = penalize(patterns, weights, penalized_columns, trial)
            if tried.deviance <= state.deviance + 1e-12 * (1 + abs(state.deviance)):
                coefficients, state = trial, tried
                break
        else:
            # Nothing is better within rounding: this is the top if the slope is nearly flat.
            flat = np.linalg.norm(gap) < 1e-4
            return replace(
                shape, coefficients=coefficients, status=shape.status if flat else Status.FAILED
            )
    return replace(shape, status=Status.FAILED)


def _accelerated(targets: list[Floats], gaps: list[Floats]) -> list[Floats]:
    if len(targets) < 2:
        return []
    mixture = np.linalg.lstsq(np.diff(gaps, axis=0).T, gaps[-1], rcond=1e-8)[0]
    return [targets[-1] - mixture @ np.diff(targets, axis=0)]
