"""How good some log-odds are, on checked arrays, for every kind of validation."""

import math

import numpy as np

from analysis.core.arrays import Bools, Floats
from analysis.discrimination.intervals.delong import cell_placements
from analysis.discrimination.tally import Ranking
from analysis.inputs.patterns import Patterns
from analysis.kernels.calibration_line import easy_slope
from analysis.regression.solver.newton import Status, solve

INTERCEPT_AND_SLOPE = np.arange(2)
PERFECT_LINE = np.array([0.0, 1.0])
# Far closer than the noise of any bootstrap.
LINE_TOLERANCE = 1e-9


def risk_of(log_odds: Floats) -> Floats:
    """Turn log-odds into probabilities, several times faster than scipy's expit."""
    return 1 / (1 + np.exp(np.minimum(-log_odds, 700)))


def weighted_mean(values: Floats, mass: Floats) -> float:
    """Give a weighted mean whose bits do not depend on the number of threads."""
    total = float(mass.sum())
    return float(np.einsum("i,i", values, mass)) / total if total else math.nan


def brier_score(events: Bools, log_odds: Floats, mass: Floats) -> float:
    """Give the mean squared difference between the outcomes and the risks."""
    return weighted_mean((events - risk_of(log_odds)) ** 2, mass)


def class_shares(events: Bools, mass: Floats) -> Floats:
    """Give each row's share of the weight of its own outcome."""
    return mass / np.bincount(events, mass)[events.view(np.int8)]


def placements_of(events: Bools, scores: Floats, mass: Floats) -> Floats:
    """Give each row's share of won pairs, ties scoring one half."""
    ranking = Ranking.of(events, scores)
    return cell_placements(ranking.tally(mass))[ranking.cells]


def line_patterns(y: Floats, log_odds: Floats) -> Patterns:
    """Lay out the regression of the outcomes on their log-odds."""
    return Patterns(np.array([np.ones(len(y)), log_odds]), y)


def line_slope(line: Patterns, mass: Floats) -> float:
    """Give the slope of that regression, or NaN where it has no finite one."""
    if not mass.any():
        return math.nan
    slope = easy_slope(line.xt[1], line.y, np.require(mass, np.float64, ["C", "W"]), LINE_TOLERANCE)
    if not math.isnan(slope):
        return slope
    solution = solve(line, mass, INTERCEPT_AND_SLOPE, PERFECT_LINE, tolerance=LINE_TOLERANCE)
    found = solution.status is Status.CONVERGED and len(solution.free) == 2
    return float(solution.coefficients[1]) if found else math.nan
