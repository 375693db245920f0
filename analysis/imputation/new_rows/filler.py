"""The values that a row's gaps could have, given its other columns and nothing else.

Chained equations need donors and chance. A new row must have neither, so the columns are taken to
have one joint distribution: normal in their scores, with a linear discriminant for each category.
Any pattern of gaps then has a law in closed form, which is sampled at fixed, evenly spread points.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, islice
from math import isqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.core.arrays import Bools, Floats, Ints
from analysis.imputation.new_rows.margins import LevelMargin, Margin, NumberMargin
from analysis.inputs.patterns import linear_score

DRAWS = 128
# Added to each score's variance, so that columns which repeat each other can be inverted.
JITTER = 1e-6


@dataclass(frozen=True, eq=False)
class GapFiller:
    """The joint distribution of a model's predictors.

    Attributes
    ----------
    margins
        Each column's own distribution.
    means, covariance
        Of the columns' scores, in the order of the margins.
    """

    margins: tuple[Margin, ...]
    means: Floats
    covariance: Floats

    @property
    def headers(self) -> list[str]:
        """The columns that it can use."""
        return [margin.name for margin in self.margins]

    def draw(self, rows: pd.DataFrame, wanted: Mapping[str, Bools]) -> dict[str, Floats]:
        """Give, by column, ``DRAWS`` numbers or level numbers for each row that ``wanted`` marks.

        A column that ``rows`` lacks, or a level that is new, tells nothing.
        """
        known = np.zeros((len(rows), len(self.margins)), dtype=bool)
        is_wanted, deviations = np.zeros_like(known), np.zeros((len(self.means), len(rows)))
        for number, margin in enumerate(self.margins):
            is_wanted[:, number] = wanted.get(margin.name, False)
            if margin.name in rows:
                read: Any
                read, known[:, number] = margin.read(rows[margin.name])
                place = self._places[number]
                deviations[place] = margin.scores(read) - self.means[place, None]
        draws = {name: np.empty((np.count_nonzero(gaps), DRAWS)) for name, gaps in wanted.items()}
        positions = np.cumsum(is_wanted, axis=0) - 1
        for alike in _rows_by_pattern(np.hstack([known, is_wanted])):
            given, unknown = np.flatnonzero(known[alike[0]]), np.flatnonzero(is_wanted[alike[0]])
            for number, drawn in self._draw_pattern(deviations[:, alike], given, unknown).items():
                draws[self.margins[number].name][positions[alike, number]] = drawn
        return draws

    def _draw_pattern(self, deviations: Floats, given: Ints, unknown: Ints) -> dict[int, Floats]:
        """Draw the unknown columns in turn, each given the known ones and those before it."""
        # A number is normal given the categories, so those come first.
        order = sorted(unknown, key=lambda number: isinstance(self.margins[number], NumberMargin))
        before, after = self._places_of(given), self._places_of(order)
        across = self._jittered[np.ix_(before, after)]
        slopes = np.linalg.solve(self._jittered[np.ix_(before, before)], across)
        root: Any = np.linalg.cholesky(self._jittered[np.ix_(after, after)] - across.T @ slopes)
        # Matrix products would make a row's last digits depend on the rows beside it.
        known = np.ascontiguousarray(deviations[before])
        expected = np.empty((len(after), known.shape[1], DRAWS))
        for row, own in zip(expected, slopes.T, strict=True):
            row[:] = linear_score(known, own)[:, None]

        draws, first = {}, 0
        for turn, number in enumerate(order):
            margin, place = self.margins[number], self._places[number]
            block, first = slice(first, first + margin.width), first + margin.width
            if isinstance(margin, NumberMargin):
                surprises = _normal_points(turn)[None]
                scores = expected[block][0] + root[block, block].item() * surprises
                draws[number] = margin.at(scores / np.sqrt(self._jittered[place, place]))
            else:
                draws[number], surprises = self._draw_levels(
                    margin, place, expected[block], root[block, block], _points(turn)
                )
            for loadings, surprise in zip(root[first:, block].T, surprises, strict=True):
                expected[first:] += loadings[:, None, None] * surprise
        return draws

    def _draw_levels(
        self, margin: LevelMargin, place: Ints, expected: Floats, root: Floats, points: Floats
    ) -> tuple[Any, Floats]:
        """Draw levels by the discriminant that the indicators' regression implies.

        Also give how far the drawn indicators are from their expectation, in whitened units.
        """
        centred = margin.scores(np.arange(len(margin.levels))) - self.means[place, None]
        whiten = np.linalg.inv(root)
        overall = np.linalg.solve(self._jittered[np.ix_(place, place)], centred)
        targets = whiten @ centred
        with np.errstate(divide="ignore"):
            base = np.log(margin.shares) + ((centred * overall - targets**2).sum(axis=0)) / 2
        flat = expected.reshape(margin.width, expected.shape[1] * DRAWS)
        log_odds = np.array([linear_score(flat, own) for own in targets.T @ whiten]) + base[:, None]
        reached = np.cumsum(np.exp(log_odds - log_odds.max(axis=0)), axis=0)
        reached = reached.reshape(len(margin.levels), -1, DRAWS)
        levels = np.count_nonzero(reached[:-1] < points * reached[-1], axis=0)
        whitened = np.reshape([linear_score(flat, own) for own in whiten], expected.shape)
        return levels, targets[:, levels] - whitened

    @cached_property
    def _jittered(self) -> Floats:
        return self.covariance + JITTER * np.eye(len(self.means))

    @cached_property
    def _places(self) -> list[Ints]:
        ends = np.cumsum([0, *(margin.width for margin in self.margins)])
        return [np.arange(ends[i], ends[i + 1]) for i in range(len(self.margins))]

    def _places_of(self, numbers: Any) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(self._places[own] for own in numbers)])


def _rows_by_pattern(marks: Bools) -> list[Ints]:
    packed = np.packbits(marks, axis=1)
    order = np.lexsort(packed.T)
    changes = (packed[order[1:]] != packed[order[:-1]]).any(axis=1)
    return np.split(order, np.flatnonzero(changes) + 1)


@cache
def _points(turn: int) -> Floats:
    """Give the middles of ``DRAWS`` equal shares, in an order that is unlike any other turn's."""
    ranks = np.arange(DRAWS)
    if turn > 0:
        # Richtmyer's sequence: the multiples of the square roots of the primes.
        primes = (n for n in count(2) if all(n % factor for factor in range(2, isqrt(n) + 1)))
        ranks = (ranks * np.sqrt(next(islice(primes, turn - 1, None))) % 1).argsort().argsort()
    return (ranks + 0.5) / DRAWS


@cache
def _normal_points(turn: int) -> Floats:
    deviates = ndtri(_points(turn))
    return deviates / deviates.std()
