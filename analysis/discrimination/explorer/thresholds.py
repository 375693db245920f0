"""A short list of round thresholds that traces a curve without giving away anybody's score."""

import math
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context, Decimal
from itertools import pairwise

import numpy as np

from analysis.discrimination.cutoffs.measures import format_threshold, point_of
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import rates

MAX_STEPS = 200
LEAST_PEOPLE = 5


def roundest(low: float, high: float) -> float:
    """Give the number with the fewest digits that is above ``low`` and at most ``high``."""
    if low < 0 <= high:
        return 0.0
    if high == math.inf:
        return high if math.isinf(2 * float(low)) else roundest(low, 2 * low + 1)
    exact = Decimal(repr(float(high)))
    floors = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(1, 18))
    return next(value for value in floors if value > low)


def round_threshold(sample: Sample, first: int, last: int) -> float:
    """Give the roundest threshold that leads to an inner point from ``first`` to ``last``."""
    levels = sample.ranking.levels
    return sample.sign * roundest(levels[last], levels[first - 1]) + 0.0


def rule_text(sample: Sample, threshold: float) -> str:
    """Write which scores count as positive: ``≥ 0.25``."""
    two_grades = sample.grades is not None and len(sample.grades) == 2
    alone = two_grades and threshold == (sample.sign > 0)
    shown = threshold if sample.grades is None else sample.grades[int(threshold)]
    return f"{'=' if alone else '≥' if sample.sign > 0 else '≤'} {format_threshold(sample, shown)}"


def inner_stops(sample: Sample, through: Iterable[int] = ()) -> dict[int, float]:
    """Choose points between the curve's ends, with their thresholds.

    At least ``LEAST_PEOPLE`` lie between a chosen point and its neighbours, which include the
    ends and the points ``through``, and there are at most ``MAX_STEPS`` of them.
    """
    end = len(sample.ranking.levels)
    heads = np.bincount(sample.ranking.cells // 2, sample.sampling.frequency, end)
    people = np.concatenate([[0], np.cumsum(heads)])
    # Spacing them along the curve, not by rank, keeps a rare class from passing in a few steps.
    along = np.add(*rates(sample.tally)) / 2 if end > MAX_STEPS else np.arange(end + 1.0)
    stride = 1 / MAX_STEPS if end > MAX_STEPS else 1

    def onward(point: int) -> int:
        by_people = np.searchsorted(people, people[point] + LEAST_PEOPLE)
        return int(max(by_people, np.searchsorted(along, along[point] + stride)))

    stops: dict[int, float] = {}
    for point, goal in pairwise(sorted({0, *through, end})):
        furthest = int(np.searchsorted(people, people[goal] - LEAST_PEOPLE, "right")) - 1
        while (first := onward(point)) <= furthest:
            # Anywhere short of the step after will do, so take the roundest threshold there.
            threshold = round_threshold(sample, first, min(onward(first) - 1, furthest))
            point = int(point_of(sample, threshold))
            stops[point] = threshold
    return stops
