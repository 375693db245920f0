"""The area under the ROC curve as one number, as fast as it can be had."""

import math

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.limits import EXACT_WHOLE
from analysis.discrimination.sample import read_sample
from analysis.discrimination.tally import Ranking, tally_area
from analysis.inputs.columns import Column
from analysis.kernels.ranks import count_wins, frozen, part_classes, repeat_classes
from analysis.kernels.sorting import sort
from analysis.kernels.threads import map_parts

# Sorting a score is about as much work as this many cells of arithmetic.
SORT_COST = 5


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
    """
    defaults = data is None and event is None and frequency is None and weights is None
    if defaults and direction == "higher":
        value = _area_of_clean_arrays(outcome, score)
        if not math.isnan(value):
            return value
    sample = read_sample(outcome, score, data, event, direction, frequency, weights)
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
    events, scores = frozen(events, np.bool_), frozen(scores, np.float64)
    if weights is None:
        parted = np.empty(len(scores))
        front = back = part_classes(events, scores, parted)
        if front < 0:
            return math.nan
    else:
        parted = np.empty(2 * len(scores) + 16)
        front, back = repeat_classes(events, scores, frozen(weights, np.float64), parted)
        if front < 0:
            return _weighted_area(events, scores, weights)
    higher, lower = parted[:front], parted[back:]
    pairs = len(higher) * len(lower)
    if not pairs:
        return math.nan
    map_parts(sort, (higher, lower), min(front, len(lower)) * SORT_COST)
    if math.isnan(higher[-1]) or math.isnan(lower[-1]):
        return math.nan
    won, tied = count_wins(higher, lower)
    lost = count_wins(lower, higher)[0] if tied else pairs - won
    return (pairs + won - lost) / (2 * pairs)


def _weighted_area(events: Bools, scores: Floats, weights: Floats) -> float:
    if not weights.all():
        rows = np.flatnonzero(weights)
        events, scores, weights = events[rows], scores[rows], weights[rows]
    if np.isnan(scores).any():
        return math.nan
    return float(tally_area(Ranking.of(events, scores).tally(weights)))
