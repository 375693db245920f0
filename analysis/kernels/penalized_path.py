"""Penalized logistic regression along a falling sequence of strengths, by proximal Newton steps.

The rows are dear and the coefficients cheap. So the information matrix is formed only for a working
set of groups, and is carried from step to step and from strength to strength by BFGS updates.
Groups and their penalties are as in ``elastic_net``, and the weights add up to 1.
"""

import math

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.elastic_net import add_row, inner, minimize_quadratic, penalty
from analysis.kernels.jit import summing_kernel
from analysis.kernels.logistic import add_columns, sweep

FAILED = -1
MAX_STEPS = 500
MAX_HALVINGS = 40
# The information is formed anew once a row's log-odds may have moved this far from where it was
# formed, or a step's squared length is more than this share of the one before.
STALE_LOG_ODDS = 2.0
SLOW_PROGRESS = 0.2
# Each step is solved this much more closely than the fit.
STEP_PRECISION = 1e-3
# A rise of the objective by this share is rounding.
ROUNDING = 1e-11
# Tolerances are shares of the loss, or of this where separation takes the loss to zero.
SMALL_LOSS = 1e-4
LEAST_ADMITTED = 16

# Past these log-odds, the smaller risk is under 1e-17.
CERTAIN = 40.0
SQUARINGS = 6
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(14, -1, -1))
_ATANH_SERIES = tuple(1 / power for power in range(29, 0, -2))


@summing_kernel
def log_loss(log_odds: Floats, y: Floats, weights: Floats) -> float:
    """Give minus the weighted log-likelihood, by series that can use the vector units."""
    total = 0.0
    for i in range(len(y)):
        against = -log_odds[i] if y[i] > 0 else log_odds[i]
        exponent, odds = -min(abs(against), CERTAIN) / 2**SQUARINGS, 0.0
        for term in _EXP_SERIES:
            odds = odds * exponent + term
        for _ in range(SQUARINGS):
            odds *= odds
        # log(1 + odds) is 2 atanh(ratio).
        ratio, series = odds / (2 + odds), 0.0
        for term in _ATANH_SERIES:
            series = series * ratio * ratio + term
        total += weights[i] * (2 * ratio * series + max(against, 0.0))
    return total


@summing_kernel
def path_losses(xt: Floats, y: Floats, weights: Floats, path: Floats) -> Floats:
    """Give the ``log_loss`` of each row of coefficients."""
    losses = np.empty(len(path))
    for k in range(len(path)):
        log_odds = np.zeros(len(y))
        add_columns(xt, path[k], log_odds)
        losses[k] = log_loss(log_odds, y, weights)
    return losses


@summing_kernel
def follow_path(
    xt: Floats,
    y: Floats,
    weights: Floats,
    edges: Ints,
    lasso: Floats,
    ridge: Floats,
    strengths: Floats,
    start: Floats,
    tolerance: float,
    least_loss: float,
    path: Floats,
) -> int:
    """Write the coefficients at each strength into a row of ``path``, which comes in as zeros.

    Gives the number of strengths that were fitted, which is fewer than all once the loss is under
    ``least_loss``, or FAILED.
    """
    n_rows, n_groups = len(y), len(lasso)
    here, trial = start.copy(), start.copy()
    log_odds, moved, no_information = np.zeros(n_rows), np.zeros(n_rows), np.zeros((0, 0))
    working = np.zeros(n_groups, np.bool_)
    for g in range(n_groups):
        working[g] = lasso[g] == 0 or inner(here, here, edges[g], edges[g + 1]) > 0
    # The score and the information have the columns in this order, the working ones first.
    groups, places, columns, n_working = _arrange(edges, working)
    score, information = np.zeros(len(xt)), no_information
    loss, drift = 0.0, np.inf

    for k, strength in enumerate(strengths):
        converged, last_length = False, np.inf
        for _ in range(MAX_STEPS):
            if _admit(score, groups, places, lasso, strength, working):
                groups, places, columns, n_working = _arrange(edges, working)
                drift = np.inf
            size = places[n_working]
            if drift > STALE_LOG_ODDS:
                score, information = np.zeros(len(xt)), np.zeros((size, size))
                sweep(xt, columns, y, weights, here, 0, n_rows, log_odds, moved, score, information)
                for i in range(size):
                    for j in range(i):
                        information[j, i] = information[i, j]
                loss, drift = log_loss(log_odds, y, weights), 0.0
                continue

            own_lasso, own_ridge = np.empty(n_working), np.empty(n_working)
            for g in range(n_working):
                own_lasso[g] = strength * lasso[groups[g]]
                own_ridge[g] = strength * ridge[groups[g]]
            target, slope, step = np.empty(size), np.empty(size), np.empty(size)
            for j in range(size):
                target[j], slope[j] = here[columns[j]], score[j]
            objective = loss + penalty(target, places, own_lasso, own_ridge)
            enough = tolerance * max(loss, SMALL_LOSS)
            minimize_quadratic(
                information, slope, target, places, own_lasso, own_ridge, STEP_PRECISION * enough
            )
            length = 0.0
            for j in range(size):
                step[j] = target[j] - here[columns[j]]
                length += step[j] * (score[j] - slope[j])
                path[k, columns[j]] = target[j]
            if length <= enough:
                converged = True
                break
            if drift > 0 and length > SLOW_PROGRESS * last_length:
                drift, last_length = np.inf, np.inf
                continue
            last_length, old_score = length, score

            for _ in range(MAX_HALVINGS):
                for j in range(size):
                    trial[columns[j]] = target[j]
                score = np.zeros(len(xt))
                sweep(
                    xt,
                    columns,
                    y,
                    weights,
                    trial,
                    0,
                    n_rows,
                    log_odds,
                    moved,
                    score,
                    no_information,
                )
                loss = log_loss(log_odds, y, weights)
                if loss + penalty(target, places, own_lasso, own_ridge) <= objective * (
                    1 + ROUNDING
                ):
                    break
                drift = np.inf
                for j in range(size):
                    target[j] = (target[j] + here[columns[j]]) / 2
            for j in range(size):
                here[columns[j]] = target[j]
            drift += _largest(moved)
            if drift <= STALE_LOG_ODDS:
                _update_information(information, step, old_score, score)
        if not converged:
            return FAILED
        if loss < least_loss:
            return k + 1
    return len(strengths)


@summing_kernel
def _largest(values: Floats) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, abs(value))
    return largest


@summing_kernel
def _arrange(edges: Ints, working: Bools) -> tuple[Ints, Ints, Ints, int]:
    """Put the working groups first. Give the groups, their edges, their columns, and how many."""
    groups, places = np.empty(len(working), np.int64), np.zeros(len(edges), np.int64)
    columns, count, n_working = np.empty(edges[-1], np.int64), 0, 0
    for wanted in (True, False):
        n_working = count
        for g in range(len(working)):
            if working[g] == wanted:
                for j in range(edges[g + 1] - edges[g]):
                    columns[places[count] + j] = edges[g] + j
                groups[count], places[count + 1] = g, places[count] + edges[g + 1] - edges[g]
                count += 1
    return groups, places, columns, n_working


@summing_kernel
def _admit(
    score: Floats, groups: Ints, places: Ints, lasso: Floats, strength: float, working: Bools
) -> bool:
    """If a group outside the working set would leave zero, admit it and those that come next.

    Each admission costs a new information matrix, so the set grows by half at a time.
    """
    entry, n_working = np.zeros(len(groups)), 0
    for place, g in enumerate(groups):
        if working[g]:
            n_working += 1
        else:
            entry[g] = math.sqrt(inner(score, score, places[place], places[place + 1])) / lasso[g]
    if _largest(entry) <= strength:
        return False
    for _ in range(max(LEAST_ADMITTED, n_working // 2)):
        best = 0
        for g in range(len(entry)):
            if entry[g] > entry[best]:
                best = g
        working[best], entry[best] = True, 0.0
    return True


@summing_kernel
def _update_information(information: Floats, step: Floats, before: Floats, after: Floats) -> None:
    """Make the matrix agree with how the score changed over a step (the BFGS update)."""
    size = len(step)
    seen, expected = np.empty(size), np.zeros(size)
    for j in range(size):
        seen[j] = before[j] - after[j]
        add_row(information, j, step[j], expected)
    seen_size, expected_size = inner(seen, step, 0, size), inner(expected, step, 0, size)
    if not (seen_size > 0 and expected_size > 0):
        return
    for i in range(size):
        more, less = seen[i] / seen_size, expected[i] / expected_size
        for j in range(size):
            information[i, j] += more * seen[j] - less * expected[j]
