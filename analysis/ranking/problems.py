"""Maximizing the AUC of a linear score on plain matrices, in both forms."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.inputs.columns import Column
from analysis.inputs.patterns import linear_score
from analysis.ranking.constraints import Bounds, LinearConstraints, Vector, read_vector
from analysis.ranking.likelihood import fit_columns
from analysis.ranking.matrices import (
    Matrices,
    Matrix,
    check_difference_size,
    read_mass,
    read_matrix,
)
from analysis.ranking.pairs import Differences, Pairs
from analysis.ranking.plan import Plan
from analysis.ranking.solution import Solution
from analysis.regression.solver.firth import BY_FIRTH


def solve_two_matrices(
    events: Matrix,
    non_events: Matrix,
    *,
    bounds: Bounds = None,
    constraints: LinearConstraints = None,
    start: Vector = None,
    event_weights: Column = None,
    non_event_weights: Column = None,
    ties: str = "half",
    effort: int = 1,
    seed: int = 0,
) -> Solution:
    """Find the linear score that ranks the most events above non-events, without listing pairs.

    Parameters
    ----------
    events, non_events : DataFrame or 2-D array
        The same predictors. An array's are called ``x1``, ``x2``, ...
    bounds, constraints, start, ties, effort, seed
        As for ``maximize_auc``. The default start is the least-squares direction.
    event_weights, non_event_weights : array, optional
        A pair counts as the product of its rows' weights.

    Returns
    -------
    Solution
    """
    given = Matrices.read(events, non_events, event_weights, non_event_weights)
    plan = Plan.read(given.names, bounds, constraints, start, ties, effort, seed)
    return _solve(plan, given.pairs(), lambda w: given.judge(w, "Maximum AUC, two matrices", ties))


def difference_matrix(events: Matrix, non_events: Matrix) -> pd.DataFrame:
    """Subtract every non-event from every event.

    Parameters
    ----------
    events, non_events : DataFrame or 2-D array

    Returns
    -------
    DataFrame
        A row for each pair: those of the first event, then those of the second, and so on.
    """
    given = Matrices.read(events, non_events)
    first, second = given.columns[:, given.events], given.columns[:, ~given.events]
    check_difference_size(first.shape[1] * second.shape[1], len(first))
    differences = (first[:, :, None] - second[:, None, :]).reshape(len(first), -1)
    return pd.DataFrame(differences.T, columns=given.names, copy=False)


def solve_differences(
    differences: Matrix,
    *,
    bounds: Bounds = None,
    constraints: LinearConstraints = None,
    start: Vector = None,
    weights: Column = None,
    ties: str = "half",
    effort: int = 1,
    seed: int = 0,
) -> Solution:
    """Find the linear score that is positive on the most rows of a matrix of differences.

    Parameters
    ----------
    differences : DataFrame or 2-D array
        An event's predictors less a non-event's, for all pairs or for any chosen ones.
    bounds, constraints, start, ties, effort, seed
        As for ``maximize_auc``. The default start is the least-squares direction.
    weights : array, optional
        How much each pair counts.

    Returns
    -------
    Solution
    """
    names, columns, mass = _read_differences(differences, weights)
    plan = Plan.read(names, bounds, constraints, start, ties, effort, seed)
    method = "Maximum AUC, matrix of differences"
    return _solve(
        plan, Differences(columns, mass), lambda w: _judge(names, columns, mass, w, method, ties)
    )


def solve_logistic(events: Matrix, non_events: Matrix, *, ties: str = "half") -> Solution:
    """Fit a logistic regression to two matrices, and judge its slopes as a score.

    Parameters
    ----------
    events, non_events : DataFrame or 2-D array
    ties : {"half", "loss"}
        The rule by which ``objective`` is reported.

    Returns
    -------
    Solution
        Firth's estimates under separation. The intercept, which cancels in a pair, is left out.
    """
    given = Matrices.read(events, non_events)
    fitted, separated = fit_columns(given.columns, given.events.astype(np.float64), given.mass)
    method = "Logistic regression" + BY_FIRTH * separated
    return given.judge(fitted[1:], method, ties)


def evaluate_two_matrices(
    coefficients: Vector, events: Matrix, non_events: Matrix, *, ties: str = "half"
) -> Solution:
    """Judge given coefficients on two matrices, such as held-out rows.

    Parameters
    ----------
    coefficients : array, Series or dict
    events, non_events : DataFrame or 2-D array
    ties : {"half", "loss"}

    Returns
    -------
    Solution
    """
    given = Matrices.read(events, non_events)
    return given.judge(read_vector(given.names, coefficients, "The score"), "A given score", ties)


def evaluate_differences(
    coefficients: Vector, differences: Matrix, *, ties: str = "half"
) -> Solution:
    """Judge given coefficients on a matrix of differences.

    Parameters
    ----------
    coefficients : array, Series or dict
    differences : DataFrame or 2-D array
    ties : {"half", "loss"}

    Returns
    -------
    Solution
    """
    names, columns, mass = _read_differences(differences, None)
    vector = read_vector(names, coefficients, "The score")
    return _judge(names, columns, mass, vector, "A given score", ties)


def _solve(plan: Plan, pairs: Pairs, judge: Callable[[Floats], Solution]) -> Solution:
    found = judge(plan.search(pairs))
    if plan.start is not None and plan.constraints.hold(plan.start):
        # The search ignores orders that rounding decides, but a start may have been lucky in them.
        start = judge(plan.start)
        if start.objective < found.objective and start.tied < 1 - 1e-12:
            return start
    return found


def _read_differences(differences: Matrix, weights: Column) -> tuple[list[str], Floats, Floats]:
    if np.ndim(differences) == 2:
        check_difference_size(*np.shape(differences))
    names, columns = read_matrix(differences, "differences")
    return names, columns, read_mass(weights, columns.shape[1], "differences")


def _judge(
    names: list[str], columns: Floats, mass: Floats, coefficients: Floats, method: str, ties: str
) -> Solution:
    margins = linear_score(columns, coefficients)
    won, tied = (float(mass[where].sum() / mass.sum()) for where in (margins > 0, margins == 0))
    return Solution(
        method=method,
        coefficients=pd.Series(coefficients, names, name="estimate"),
        auc=won + tied / 2,
        tied=tied,
        ties=ties,
        n_pairs=len(margins),
    )
