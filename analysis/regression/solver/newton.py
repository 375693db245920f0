"""The one Newton solver, behind fits, refits, profiles and Firth's estimate.

Whether a finite estimate exists is read off the steps. By Stiemke's theorem it does if some Newton
step moves no row's log-odds by 1 or more. It does not if a step moves no row away from its outcome.
"""

from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.patterns import Patterns, linear_score
from analysis.kernels.logistic import sweep, whiten
from analysis.kernels.sparse_logistic import sparse_sweep
from analysis.kernels.threads import map_parts

# The squared Newton decrement, per unit of weight, at which a fit stops.
EXACT = 1e-20
# Enough for a refit whose scores are only ranked and averaged: log-odds to about 1e-8.
CLOSE = 1e-15
# Rounding can keep the decrement of a nearly collinear model from falling below this.
ROUNDING_FLOOR = 1e-13
MAX_STEPS = 200
MAX_HALVINGS = 60
# A move away from the outcome this small, beside the largest move, is rounding.
NO_MOVE = 1e-11
# Fixed parts, added in order, keep sums the same on any number of threads.
PART_ROWS = 65_536

NO_COLUMNS = np.zeros(0, np.int64)
_NO_INFORMATION = np.zeros((0, 0))


class Status(Enum):
    """How a fit ended."""

    CONVERGED = "converged"
    SEPARATED = "separated"
    FAILED = "failed"


@dataclass(frozen=True, eq=False)
class Solution:
    """Where the solver stopped. Vectors have an entry for every column of the matrix.

    Attributes
    ----------
    coefficients
        Zero outside the columns in use.
    free
        The columns that were estimated: those asked for, less the held and the redundant.
    unidentified
        A row for each redundant column: a combination of columns that is zero on the counted rows.
    direction
        Under separation, the way in which the coefficients run off.
    """

    status: Status
    coefficients: Floats
    free: Ints
    unidentified: Floats
    direction: Floats | None = None


class Likelihood:
    """The log-likelihood of some columns on weighted patterns, with room to evaluate it."""

    def __init__(self, patterns: Patterns, weights: Floats, columns: Ints) -> None:
        self.xt, self.y, self.weights, self.columns = patterns.xt, patterns.y, weights, columns
        self.offsets, self.sparse = patterns.offsets, patterns.sparse_rows(len(columns))
        self.log_odds, self.change = np.zeros((2, len(weights)))

    def derivatives(self, coefficients: Floats, *, second: bool = True) -> tuple[Floats, Floats]:
        """Give the score and the lower triangle of the information, and update ``log_odds``."""
        if not len(self.offsets):
            return self._sums(self.columns, coefficients, second)
        whole, size = coefficients.copy(), len(self.columns)
        whole[self.offsets] = 1
        score, information = self._sums(np.concatenate([self.columns, self.offsets]), whole, second)
        return score[:size], information[:size, :size]

    def _sums(self, columns: Ints, coefficients: Floats, second: bool) -> tuple[Floats, Floats]:
        n_rows, size = len(self.y), len(columns)
        add_up = partial(sparse_sweep, *self.sparse) if self.sparse else partial(sweep, self.xt)

        def part(first: int) -> tuple[Floats, Floats]:
            sums = np.zeros(size), np.zeros((size, size)) if second else _NO_INFORMATION
            last = min(first + PART_ROWS, n_rows)
            given = columns, self.y, self.weights, coefficients, first, last
            add_up(*given, self.log_odds, self.change, *sums)
            return sums

        if n_rows <= PART_ROWS:
            return part(0)
        scores, informations = zip(
            *map_parts(part, range(0, n_rows, PART_ROWS), n_rows * size), strict=True
        )
        return np.sum(scores, axis=0), np.sum(informations, axis=0)


def deviance(log_odds: Floats, y: Floats, weights: Floats) -> float:
    """Give minus twice the log-likelihood."""

    def part(first: int) -> float:
        rows = slice(first, first + PART_ROWS)
        eta = log_odds[rows]
        loss = np.log1p(np.exp(-np.abs(eta))) + ((eta > 0) - y[rows]) * eta
        return float(np.einsum("i,i", loss, weights[rows]))

    return 2 * sum(map_parts(part, range(0, len(y), PART_ROWS), 2 * len(y)))


def null_deviance(y: Floats | Bools, weights: Floats) -> float:
    """Give the deviance of the intercept alone."""
    events = float(np.einsum("i,i", weights, y))
    totals = np.array([events, weights.sum() - events])
    return float(-2 * totals @ np.log(totals / totals.sum()))


def offset_deviance(patterns: Patterns, weights: Floats) -> float:
    """Give the deviance of the intercept with any offsets, which is R's null deviance."""
    if not len(patterns.offsets):
        return null_deviance(patterns.y, weights)
    coefficients = solve(patterns, weights, np.zeros(1, np.int64)).coefficients
    return deviance(linear_score(patterns.xt, coefficients), patterns.y, weights)


def inverse_root(information: Floats) -> tuple[Floats, Bools]:
    """Give R with ``R.T @ R`` the inverse, and the redundant columns; see the ``whiten`` kernel."""
    root, redundant = np.zeros(information.shape), np.zeros(len(information), dtype=bool)
    whiten(np.ascontiguousarray(information), root, redundant)
    return root, redundant


def independent_columns(patterns: Patterns, weights: Floats, columns: Ints) -> Ints:
    """Keep the columns that the ones before them do not determine."""
    columns = patterns.without_offsets(columns)
    information = Likelihood(patterns, weights, columns).derivatives(np.zeros(len(patterns.xt)))[1]
    return columns[~inverse_root(information)[1]]


def solve(
    patterns: Patterns,
    weights: Floats,
    columns: Ints,
    start: Floats | None = None,
    *,
    held: Ints = NO_COLUMNS,
    tolerance: float = EXACT,
    nearby: Floats | None = None,
) -> Solution:
    """Maximize the likelihood over ``columns``, which begin with the intercept unless it is held.

    ``weights`` has an entry a pattern. ``start`` has one a matrix column; the ``held`` columns stay
    at theirs, which makes them an offset. Of columns that repeat each other, the later are dropped.
    ``nearby`` saves work where the estimate is known to be finite: it is the information
    of ``columns`` at some point near it. A step that is not short shows that it was not near, and
    the fit is then made without it.
    """
    columns = patterns.without_offsets(columns)
    coefficients = patterns.with_offsets(np.zeros(len(patterns.xt)))
    in_use = np.concatenate([columns, held])
    if start is None and len(columns):
        start = _first_guess(patterns, weights, columns)
    if start is not None:
        coefficients[in_use] = start[in_use]
    likelihood = Likelihood(patterns, weights, in_use)
    solution = _iterate(likelihood, len(columns), coefficients, tolerance, nearby)
    if nearby is not None and (solution.status is Status.FAILED or len(solution.unidentified)):
        return solve(patterns, weights, columns, start, held=held, tolerance=tolerance)
    if solution.status is Status.FAILED and start is not None and start[columns].any():
        cold = start.copy()
        cold[columns] = 0
        return solve(patterns, weights, columns, cold, held=held, tolerance=tolerance)
    return solution


def _first_guess(patterns: Patterns, weights: Floats, columns: Ints) -> Floats:
    """Start from the fit to a thinned sample if the rows are many, or from the event rate."""
    if len(weights) > 2 * PART_ROWS:
        some = slice(None, None, len(weights) // (PART_ROWS // 4))
        thinned = replace(patterns, xt=patterns.xt[:, some].copy(), y=patterns.y[some].copy())
        trial = solve(thinned, weights[some].copy(), columns, tolerance=1e-6)
        if trial.status is Status.CONVERGED and len(trial.free) == len(columns):
            return trial.coefficients
    guess, events = np.zeros(len(patterns.xt)), float(np.einsum("i,i", weights, patterns.y))
    guess[columns[0]] = np.log((events + 0.5) / (weights.sum() - events + 0.5))
    return guess


def _iterate(
    likelihood: Likelihood,
    n_free: int,
    coefficients: Floats,
    tolerance: float,
    nearby: Floats | None,
) -> Solution:
    score, information = likelihood.derivatives(coefficients, second=nearby is None)
    root, redundant = inverse_root(information[:n_free, :n_free] if nearby is None else nearby)
    free = likelihood.columns[:n_free]
    unidentified = np.zeros((np.count_nonzero(redundant), len(coefficients)))
    if len(unidentified):
        unidentified[:, free] = root[redundant]
        coefficients = coefficients - coefficients[free[redundant]] @ unidentified
        likelihood.columns = np.concatenate([free[~redundant], likelihood.columns[n_free:]])
        free, score = free[~redundant], score[:n_free][~redundant]
        root, n_free = root[np.ix_(~redundant, ~redundant)], len(free)

    total = float(likelihood.weights.sum())
    finite, fresh, full_rank, previous, largest = nearby is not None, True, True, np.inf, np.inf
    # The more columns, the dearer the information, and the slower the progress that is worth it.
    gain = max(3000 / max(n_free, 10), 25)
    step = np.zeros(len(coefficients))
    for _ in range(MAX_STEPS):
        whitened = root @ score[:n_free]
        decrement = float(whitened @ whitened) / total
        step[free] = whitened @ root
        if finite and (decrement < tolerance or previous / 2 < decrement < ROUNDING_FLOOR):
            return Solution(Status.CONVERGED, coefficients + step, free, unidentified)

        # Near the top the information hardly changes, and the last one serves again.
        reuse = finite and (decrement < previous / gain or (fresh and largest < 0.02))
        score, information = likelihood.derivatives(coefficients + step, second=not reuse)
        towards, away = float(likelihood.change.max()), -float(likelihood.change.min())
        largest = max(towards, away)
        if nearby is not None and not largest < 1:
            break
        finite = finite or (largest < 0.9 and full_rank)
        if not finite and away <= NO_MOVE * towards:
            return Solution(Status.SEPARATED, coefficients, free, unidentified, step)
        if not finite and decrement < 1e-2 and _classifies_all(likelihood):
            return Solution(Status.SEPARATED, coefficients, free, unidentified, coefficients + step)
        if largest > 1 and score[:n_free] @ step[free] < 0:
            if not _line_search(likelihood, coefficients, step):
                break
            score, information = likelihood.derivatives(coefficients + step)
            reuse = False
        coefficients = coefficients + step
        fresh, previous = not reuse, decrement
        if fresh:
            root, redundant = inverse_root(information[:n_free, :n_free])
            full_rank = not redundant.any()
            if not full_rank and nearby is not None:
                break
            if not full_rank:
                # The rows that told some columns apart have run off to certainty.
                if not finite and away <= 1e-6 * towards:
                    return Solution(Status.SEPARATED, coefficients, free, unidentified, step)
                root[redundant] = 0
    if not finite and decrement < ROUNDING_FLOOR:
        # Endless long steps that gain nothing are running off too, by a path that rounding hides.
        return Solution(Status.SEPARATED, coefficients, free, unidentified, coefficients)
    return Solution(Status.FAILED, coefficients, free, unidentified)


def _classifies_all(likelihood: Likelihood) -> bool:
    """Complete separation shows in the coefficients long before it shows in the steps."""
    if len(likelihood.columns) == 0:
        return False
    own = likelihood.log_odds
    if len(likelihood.offsets):
        own = own - likelihood.xt[likelihood.offsets].sum(axis=0)
    margin = (likelihood.y - 0.5) * own
    return not likelihood.weights[margin <= 0].any()


def _line_search(likelihood: Likelihood, coefficients: Floats, step: Floats) -> bool:
    """Halve, in place, a step that went past the top until it is no worse than standing still."""
    after = likelihood.log_odds.copy()
    likelihood.derivatives(coefficients, second=False)
    before = likelihood.log_odds
    worst = deviance(before, likelihood.y, likelihood.weights) * (1 + 1e-13)
    for _ in range(MAX_HALVINGS):
        if deviance(after, likelihood.y, likelihood.weights) <= worst:
            return True
        step /= 2
        after = (before + after) / 2
    return False
