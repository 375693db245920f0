"""The area under the ROC curve as one number, as fast as it can be had."""

import math
from functools import partial

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.limits import EXACT_WHOLE
from analysis.discrimination.sample import read_sample
from analysis.discrimination.tally import Ranking, tally_area
from analysis.inputs.columns import Column
from analysis.kernels.ranks import (
    count_half_wins,
    count_small,
    frozen,
    part_classes,
    repeat_classes,
)
from analysis.kernels.sorting import NEIGHBOURS
from analysis.kernels.threads import map_threads

# With fewer scores than this, a second thread costs more than it saves.
THREADED_SCORES = 200_000
# This many scores are enough to place the median.
GLANCED_SCORES = 2_000

# The events, the non-events and the half-pairs won, or None if they could not be counted.
Counted = tuple[int, int, int] | None


def auc(
    outcome: Column,
    score: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    direction: str = "higher",
    *,
    frequency: Column = None,
    weights: Column = None,
) -> float:
    """Give the area under the ROC curve: the chance that an event outscores a non-event.

    Ties count one half. Rows with a gap are left out; ``roc`` says how many.

    Parameters
    ----------
    outcome, score : array or str
        Values, or the names of columns in ``data``. A score is a number or an ordered category.
    data : DataFrame, optional
    event : optional
        The outcome's value that is the event. Needed unless it is plain, as in 0/1 or yes/no.
    direction : {"higher", "lower"}
        Which scores point to the event. It is never taken from the data.
    frequency, weights : array or str, optional
        How many people each row is, and sampling weights.

    Returns
    -------
    float

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> round(an.auc("admit", "gpa", data), 3)
    0.619
    """
    defaults = data is None and event is None and frequency is None and weights is None
    if defaults and direction == "higher":
        value = _area_of_clean_arrays(outcome, score)
        if not math.isnan(value):
            return value
    sample = read_sample(
        outcome, score, data, event, direction, frequency=frequency, weights=weights
    )
    return area(sample.events, sample.scores, sample.mass)


def _area_of_clean_arrays(outcome: Column, score: Column) -> float:
    """Skip pandas for plain 0/1 outcomes and numbers. NaN means "check them in full"."""
    if isinstance(outcome, pd.Series):
        if isinstance(score, pd.Series) and not outcome.index.equals(score.index):
            return math.nan
        outcome = outcome.values
    if isinstance(score, pd.Series):
        score = score.values
    if type(outcome) is not np.ndarray or type(score) is not np.ndarray:
        return math.nan
    if outcome.ndim != 1 or outcome.shape != score.shape:
        return math.nan
    if outcome.dtype.kind not in "biuf" or score.dtype.kind not in "biuf":
        return math.nan
    if score.dtype.kind in "iu" and np.abs(score, dtype=float).max(initial=0) >= EXACT_WHOLE:
        return math.nan
    if outcome.dtype.kind == "b":
        return area(outcome, score)
    events = outcome == 1
    coded = np.count_nonzero(events) == np.count_nonzero(outcome)
    return area(events, score) if coded else math.nan


def area(events: Bools, scores: Floats, weights: Floats | None = None) -> float:
    """Give the AUC of checked arrays, for inner loops.

    Parameters
    ----------
    events : ndarray of bool
    scores : ndarray
        Higher scores point to the event.
    weights : ndarray, optional
        Zero or more. Small whole numbers, as in folds and bootstraps, are the fastest.

    Returns
    -------
    float
        NaN if a class has no weight, or a row that has weight has no score.
    """
    events, scores = np.ascontiguousarray(events, bool), np.ascontiguousarray(scores, np.float64)
    if weights is not None:
        parted = np.empty(2 * len(scores) + 16)
        inputs = frozen(events, np.bool_), frozen(scores, np.float64), frozen(weights, np.float64)
        counted = _count_pairs(parted, *repeat_classes(*inputs, parted))
        if counted is None:
            return _weighted_area(events, scores, weights)
    elif len(scores) < THREADED_SCORES:
        n_events, half_wins = count_small(events, scores)
        counted = None if n_events < 0 else (n_events, len(scores) - n_events, half_wins)
    else:
        counted = _count_both_sides(events, scores)
    if counted is None:
        return math.nan
    n_events, n_non_events, half_wins = counted
    pairs = n_events * n_non_events
    return half_wins / (2 * pairs) if pairs else math.nan


def _count_pairs(parted: Floats, front: int, back: int) -> Counted:
    if front < 0:
        return None
    n_non_events = len(parted) - back
    spare = np.empty(max(front, n_non_events) + 2 * NEIGHBOURS)
    return front, n_non_events, count_half_wins(parted, front, back, spare)


def _count_side(events: Bools, scores: Floats, pivot: float, upper: bool) -> Counted:
    parted = np.empty(len(scores))
    front, back = part_classes(events, scores, pivot, upper, parted)
    return _count_pairs(parted, front, back)


def _count_both_sides(events: Bools, scores: Floats) -> Counted:
    """Give a thread to each side of the median. Every score above it beats every one below."""
    glance = np.sort(scores[:: len(scores) // GLANCED_SCORES])
    count = partial(_count_side, events, scores, float(glance[len(glance) // 2]))
    below, above = map_threads(count, (False, True))
    if below is None or above is None:
        return None
    return below[0] + above[0], below[1] + above[1], below[2] + above[2] + 2 * above[0] * below[1]


def _weighted_area(events: Bools, scores: Floats, weights: Floats) -> float:
    if not weights.all():
        rows = np.flatnonzero(weights)
        events, scores, weights = events[rows], scores[rows], weights[rows]
    if np.isnan(scores).any():
        return math.nan
    return float(tally_area(Ranking.of(events, scores).tally(weights)))
