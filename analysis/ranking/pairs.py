"""The event/non-event pairs that a linear score is judged on, held in one of two forms."""

from abc import ABC, abstractmethod

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.pair_counts import lost_twice, smoothed_wins
from analysis.kernels.sorting import argsort

# Scores closer than this share of their largest terms may owe their order to rounding.
ROUNDING = 1e-14
# When the predictors are whitened, values this many times further out than most are pulled in.
FAR = 10.0


def combine(coefficients: Floats, columns: Floats) -> Floats:
    """Score rows that are stored a predictor at a time."""
    return np.einsum("j,ji->i", coefficients, columns)


class Pairs(ABC):
    """What the search needs to know of the pairs. Every share is of their total mass.

    Attributes
    ----------
    count : int
        The number of pairs of distinct rows, at most.
    cost : float
        The work of one evaluation, in rows sorted.
    mean, square : ndarray
        The mean of the pairs' differences and of their outer products, with far values pulled in.
    column_sizes : ndarray
        The largest size of each predictor, which sets how much a score can be rounded.
    identical : float
        The share of pairs whose two rows are equal, and so tied under any score.
    """

    count: int
    cost: float
    mean: Floats
    square: Floats
    column_sizes: Floats
    identical: float

    @abstractmethod
    def tally(self, coefficients: Floats, width: float) -> tuple[float, float]:
        """Give the shares of unequal rows won by more than ``width``, and within it of a tie."""

    @abstractmethod
    def smooth(self, coefficients: Floats, width: float) -> tuple[float, Floats]:
        """Give the mean of a step smoothed over ``-width`` to ``width``, and its gradient."""

    @abstractmethod
    def closest(self, coefficients: Floats, most: int) -> tuple[Floats, Floats]:
        """Give the differences (a column each) and shares of the untied pairs nearest a swap."""

    @abstractmethod
    def ceiling(self, first: Floats, second: Floats) -> float:
        """Bound the share of unequal rows won on a segment: a pair lost at both ends stays lost."""

    def blur(self, coefficients: Floats) -> float:
        """Give the margin under which a pair is taken as tied, so that rounding never wins one."""
        return ROUNDING * float(np.abs(coefficients * self.column_sizes).sum())


class TwoSamples(Pairs):
    """All pairs of an event row and a non-event row, never listed. Equal rows are merged."""

    def __init__(self, columns: Floats, event_mass: Floats, other_mass: Floats) -> None:
        used = np.flatnonzero(event_mass + other_mass)
        merged = np.zeros(len(used), np.int64)
        for column in columns:
            # Rows keep one number while they agree. Sorted numbers make their order irrelevant.
            if merged.max() < len(used) - 1:
                levels = np.unique(column[used], return_inverse=True)[1]
                merged = np.unique(merged * len(used) + levels, return_inverse=True)[1]
        first = np.empty(merged.max() + 1, np.int64)
        first[merged] = used
        self.events = np.bincount(merged, event_mass[used]) / event_mass.sum()
        self.others = np.bincount(merged, other_mass[used]) / other_mass.sum()
        self.columns = columns.take(first, axis=1)
        self.column_sizes = _largest(self.columns)
        self.columns -= np.array([[np.median(column)] for column in self.columns])
        self.cost = len(first) * (1 + len(self.columns) / 50)
        self.count = int(np.count_nonzero(self.events)) * int(np.count_nonzero(self.others))
        self.identical = float((self.events * self.others).sum())
        tamed = _pull_in(self.columns)
        of_events, of_others = (np.einsum("ji,i", tamed, m) for m in (self.events, self.others))
        cross = np.outer(of_events, of_others)
        self.mean = of_events - of_others
        self.square = _square(tamed, self.events + self.others) - cross - cross.T

    def _sweep(self, coefficients: Floats, width: float) -> tuple[float, float, float, Floats]:
        scores, slopes = combine(coefficients, self.columns), np.zeros(len(self.events))
        order, ordered = argsort(scores)
        sums = smoothed_wins(ordered, self.events[order], self.others[order], width, slopes)
        scores[order] = slopes
        return *sums, scores

    def tally(self, coefficients: Floats, width: float) -> tuple[float, float]:
        """Count by one sort."""
        return self._sweep(coefficients, width)[:2]

    def smooth(self, coefficients: Floats, width: float) -> tuple[float, Floats]:
        """Sum by one sort and a sliding window."""
        _, _, value, slopes = self._sweep(coefficients, width)
        return value, np.einsum("ji,i", self.columns, slopes)

    def closest(self, coefficients: Floats, most: int) -> tuple[Floats, Floats]:
        """List the non-events on each side of each event, as far out as ``most`` allows."""
        scores = combine(coefficients, self.columns)
        order = argsort(scores)[0]
        events, others = order[self.events[order] > 0], order[self.others[order] > 0]
        centres, ladder = scores[events], scores[others]

        def window(width: float) -> tuple[Ints, Ints]:
            return ladder.searchsorted(centres - width), ladder.searchsorted(
                centres + width, "right"
            )

        fits, too_wide = self.blur(coefficients), 4 * float(np.ptp(scores))
        below, above = low, high = window(fits)
        while too_wide > 1.2 * fits > 0:
            width = (fits * too_wide) ** 0.5
            ends = window(width)
            if (below - ends[0] + ends[1] - above).sum() <= most:
                fits, (low, high) = width, ends
            else:
                too_wide = width
        starts, sizes = np.concatenate([low, above]), np.concatenate([below - low, high - above])
        event = np.tile(events, 2).repeat(sizes)
        other = others[np.arange(len(event)) + (starts + sizes - sizes.cumsum()).repeat(sizes)]
        differences = self.columns.take(event, axis=1) - self.columns.take(other, axis=1)
        return differences, self.events[event] * self.others[other]

    def ceiling(self, first: Floats, second: Floats) -> float:
        """Count the pairs that both ends put in the wrong order."""
        ranks = combine(second, self.columns).argsort().argsort()
        order = np.lexsort((-ranks, combine(first, self.columns)))
        return 1 - self.identical - lost_twice(order, ranks, self.events, self.others)


class Differences(Pairs):
    """An explicit matrix with a row for each pair: the event's predictors less the non-event's."""

    def __init__(self, columns: Floats, mass: Floats) -> None:
        unequal = columns.any(axis=0)
        used = unequal & (mass > 0)
        self.identical = float(mass[~unequal].sum() / mass.sum())
        self.mass = mass[used] / mass.sum()
        self.columns = columns.compress(used, axis=1)
        # The subtraction has already rounded, on the scale of values that are no longer known.
        self.column_sizes = 100 * _largest(self.columns)
        self.count = len(self.mass)
        self.cost = self.columns.size / 400
        tamed = _pull_in(self.columns)
        self.mean, self.square = np.einsum("ji,i", tamed, self.mass), _square(tamed, self.mass)

    def tally(self, coefficients: Floats, width: float) -> tuple[float, float]:
        """Count pair by pair."""
        margins = combine(coefficients, self.columns)
        won, close = margins > width, np.abs(margins) <= width
        return float(np.einsum("i,i", self.mass, won)), float(self.mass[close].sum())

    def smooth(self, coefficients: Floats, width: float) -> tuple[float, Floats]:
        """Sum pair by pair."""
        margins = combine(coefficients / width, self.columns).clip(-1, 1)
        slopes = (1 - np.abs(margins)) * self.mass
        value = (self.mass.sum() + np.einsum("i,i", margins, self.mass + slopes)) / 2
        return float(value), np.einsum("ji,i", self.columns, slopes) / width

    def closest(self, coefficients: Floats, most: int) -> tuple[Floats, Floats]:
        """Pick the smallest margins."""
        margins = np.abs(combine(coefficients, self.columns))
        chosen = np.flatnonzero(margins > self.blur(coefficients))
        if len(chosen) > most:
            chosen = chosen[margins[chosen].argpartition(most)[:most]]
        return self.columns.take(chosen, axis=1), self.mass[chosen]

    def ceiling(self, first: Floats, second: Floats) -> float:
        """Count the pairs that either end wins or ties."""
        won = (combine(first, self.columns) >= 0) | (combine(second, self.columns) >= 0)
        return float(np.einsum("i,i", self.mass, won))


def _largest(columns: Floats) -> Floats:
    return np.array([np.abs(column).max(initial=0) for column in columns])


def _square(columns: Floats, mass: Floats) -> Floats:
    return np.stack([np.einsum("ji,i", columns, column * mass) for column in columns])


def _pull_in(columns: Floats) -> Floats:
    """Clip centred columns, so that one wild value does not set a predictor's scale."""
    limits = [FAR * np.quantile(np.abs(c[c != 0]), 0.8) if c.any() else 0.0 for c in columns]
    return columns.clip(-np.c_[limits], np.c_[limits])
