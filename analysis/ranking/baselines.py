"""Two stand-ins for the AUC: the smooth sigmoid and the convex buffered AUC."""

import numpy as np
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.core.checks import check_fraction
from analysis.core.errors import FitError, LimitError
from analysis.inputs.patterns import linear_score
from analysis.kernels.blas import one_thread
from analysis.kernels.sorting import argsort
from analysis.ranking.ascent import ascend, maximize
from analysis.ranking.constraints import Vector, read_constraints, read_vector
from analysis.ranking.limits import MAX_SIGMOID_PAIRS
from analysis.ranking.matrices import Matrices, Matrix
from analysis.ranking.pairs import TwoSamples, combine
from analysis.ranking.region import Region
from analysis.ranking.solution import Solution

BLOCK_PAIRS = 100_000


@one_thread()
def solve_sigmoid(events: Matrix, non_events: Matrix, *, width: float = 0.01) -> Solution:
    """Maximize the mean of ``sigmoid(margin / width)`` over all pairs.

    Parameters
    ----------
    events, non_events : DataFrame or 2-D array
    width : float
        As a share of the root mean square margin. Narrower is nearer the AUC, and rougher.

    Returns
    -------
    Solution
    """
    check_fraction("width", width)
    given = Matrices.read(events, non_events)
    pairs, region, start = _unconstrained(given)
    if pairs.count > MAX_SIGMOID_PAIRS:
        raise LimitError(
            f"The sigmoid visits all {pairs.count:,} pairs at every step, "
            f"and its limit is {MAX_SIGMOID_PAIRS:,}."
        )
    others = np.flatnonzero(pairs.others)
    blocks = np.array_split(np.flatnonzero(pairs.events), pairs.count // BLOCK_PAIRS + 1)

    def smooth(coefficients: Floats, width: float) -> tuple[float, Floats]:
        scores = combine(coefficients / width, pairs.columns)
        value, slopes = 0.0, np.zeros(len(scores))
        for block in blocks:
            steps = expit(scores[block, None] - scores[others])
            counted = steps * pairs.events[block, None] * pairs.others[others]
            value += counted.sum()
            counted *= 1 - steps
            slopes[block] += counted.sum(axis=1)
            slopes[others] -= counted.sum(axis=0)
        return value, np.einsum("ji,i", pairs.columns, slopes) / width

    point = ascend(smooth, region, start, width, 1e-8, steps=200)
    return given.judge(region.coefficients(point), "Sigmoid surrogate")


@one_thread()
def solve_buffered(events: Matrix, non_events: Matrix) -> Solution:
    """Maximize the buffered AUC, which is to minimize the mean of ``max(0, 1 - margin)``.

    Parameters
    ----------
    events, non_events : DataFrame or 2-D array

    Returns
    -------
    Solution
        Its ``auc`` is the usual one; ``buffered_auc`` gives the value that was maximized.
    """
    given = Matrices.read(events, non_events)
    pairs, region, start = _unconstrained(given)

    def objective(point: Floats) -> tuple[float, Floats]:
        scores = combine(region.basis @ point, pairs.columns)
        value, slopes = _hinge(scores, pairs.events, pairs.others)
        return -value, -np.einsum("ji,i", pairs.columns, slopes) @ region.basis

    point = maximize(objective, region, start, 1.0, 1e-14, steps=1_000)
    return given.judge(region.coefficients(point), "Maximum buffered AUC")


def buffered_auc(coefficients: Vector, events: Matrix, non_events: Matrix) -> float:
    """Give Norton and Uryasev's buffered AUC of a linear score.

    It is one less the share of the worst pairs whose margins average zero, so it is never above
    the AUC.

    Parameters
    ----------
    coefficients : array, Series or dict
    events, non_events : DataFrame or 2-D array

    Returns
    -------
    float
    """
    given = Matrices.read(events, non_events)
    scores = linear_score(given.columns, read_vector(given.names, coefficients, "The score"))
    scores = (scores - np.median(scores)) / (np.ptp(scores) or 1)
    shares = [side / side.sum() for side in (given.events, ~given.events)]
    # The hinge is convex in the score's scale, so bisect on the sign of its slope.
    low, high = 1.0, 1e12
    for _ in range(50):
        scale = (low * high) ** 0.5
        value, slopes = _hinge(scale * scores, *shares)
        low, high = (scale, high) if value > 0 > (slopes * scores).sum() else (low, scale)
    return max(0.0, 1 - _hinge(high * scores, *shares)[0])


def _unconstrained(given: Matrices) -> tuple[TwoSamples, Region, Floats]:
    pairs = given.pairs()
    region = Region(read_constraints(given.names), pairs.square)
    if not pairs.mean.any():
        raise FitError("The two classes have the same means, so there is no slope to follow.")
    return pairs, region, region.locate(region.least_squares(pairs.mean))


def _hinge(scores: Floats, events: Floats, others: Floats) -> tuple[float, Floats]:
    """Give the mean of ``max(0, 1 - margin)`` over the pairs, and its slope in each score."""
    order, ladder = argsort(scores)
    events, others = events[order], others[order]
    lowered = ladder - 1
    rivals = np.append(others[::-1].cumsum()[::-1], 0)[ladder.searchsorted(lowered, "right")]
    pressed = np.append(0, events.cumsum())[lowered.searchsorted(ladder)]
    slopes = np.empty(len(scores))
    slopes[order] = others * pressed - events * rivals
    return float((events * rivals).sum() + (slopes * scores).sum()), slopes
