"""One column's distribution, and its values as scores that are jointly near normal."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.columns import as_numbers
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.factors import Factor


@dataclass(frozen=True)
class NumberMargin:
    """A number, by its quantiles at the middles of equal shares. Its score is its normal score."""

    name: str
    quantiles: tuple[float, ...]

    width = 1

    def read(self, cells: pd.Series) -> tuple[Floats, Bools]:
        """Give the cells' numbers, and mark those that have one."""
        numbers = as_numbers(cells)
        return numbers, np.isfinite(numbers)

    def scores(self, numbers: Floats) -> Floats:
        """Give a row of scores. Tied quantiles share the mean of theirs."""
        return np.interp(numbers, *self._scores_by_value)[None]

    def at(self, standard_normal: Floats) -> Floats:
        """Give the numbers that lie as far up the distribution as some normal deviates."""
        return np.interp(standard_normal, self._grid, self.quantiles)

    def with_draws(self, cells: pd.Series, gaps: Bools, draws: Floats) -> Floats:
        """Repeat each cell once for each draw, with the draws in place of the gaps."""
        return _repeated(as_numbers(cells), gaps, draws)

    @cached_property
    def _grid(self) -> Floats:
        return ndtri((np.arange(len(self.quantiles)) + 0.5) / len(self.quantiles))

    @cached_property
    def _scores_by_value(self) -> tuple[Floats, Floats]:
        values, places, ties = np.unique(self.quantiles, return_inverse=True, return_counts=True)
        return values, np.bincount(places, self._grid) / ties


@dataclass(frozen=True)
class LevelMargin:
    """A category. Its scores are indicators of some of its levels.

    Attributes
    ----------
    levels, shares
    indicated
        The levels that have an indicator. The rest are the commonest and the rare, taken as one.
    numbers
        What the levels are as numbers, if the formula may do arithmetic on them.
    """

    name: str
    levels: tuple[str, ...]
    shares: tuple[float, ...]
    indicated: tuple[int, ...]
    numbers: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        """Its number of scores."""
        return len(self.indicated)

    def read(self, cells: pd.Series) -> tuple[Ints, Bools]:
        """Give the cells' level numbers, and mark those whose level is neither rare nor new."""
        if self.numbers and cells.dtype.kind in "iufmM":
            read = pd.Index(self.numbers).get_indexer(pd.Index(as_numbers(cells)))
        else:
            read = self._factor.read(cells.to_frame(self.name)).astype(np.int64)
        return read, np.isin(read, [int(np.argmax(self.shares)), *self.indicated])

    def scores(self, levels: Ints) -> Floats:
        """Give a row for each indicator."""
        return np.equal.outer(np.array(self.indicated), levels).astype(np.float64)

    def with_draws(self, cells: pd.Series, gaps: Bools, draws: Floats) -> Floats | pd.Categorical:
        """Repeat each cell once for each draw, with the drawn levels in place of the gaps."""
        drawn = draws.astype(np.int64)
        if self.numbers:
            # A number that had two values may have a third in new rows.
            own = as_numbers(cells) if cells.dtype.kind in "biufmM" else self._numbers_of(cells)
            return _repeated(own, gaps, np.array(self.numbers)[drawn])
        levels = _repeated(self.read(cells)[0], gaps, drawn)
        return pd.Categorical.from_codes(levels, pd.Index(self.levels))

    def _numbers_of(self, cells: pd.Series) -> Floats:
        return np.array([*self.numbers, np.nan])[self.read(cells)[0]]

    @cached_property
    def _factor(self) -> Factor:
        return Factor(quote(self.name), levels=self.levels)


Margin = NumberMargin | LevelMargin


def _repeated(values: Any, gaps: Bools, draws: Any) -> Any:
    repeated = np.repeat(values[:, None], draws.shape[1], axis=1)
    repeated[gaps] = draws
    return repeated.ravel()
