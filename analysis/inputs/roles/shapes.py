"""What a column's own values show: whether they were handed out, as keys are, or measured."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.inputs.roles.ties import ordered_codes

# An absence is beyond chance where this many cases were expected.
MANY_EXPECTED = 7
# Ties are expected from the number of pairs that are this close.
CLOSE = 10
# The Kolmogorov distance from an even spread that is allowed, and more for few values.
EVEN, EVEN_BY_CHANCE = 0.04, 1.2
# The share of neighbouring values that have the same number of rows in a planned study.
BALANCED = 0.6
NEARLY_ALL = 0.8
LARGE = 10**6
LOOK_AHEAD = 200


@dataclass(frozen=True, eq=False)
class Shape:
    """A column of whole numbers or of text, without its gaps.

    Attributes
    ----------
    values
        Each row's number, or its text's place in alphabetical order.
    distinct, sizes
        The values in order, and the rows that have each.
    """

    is_text: bool
    values: Ints
    distinct: Ints
    sizes: Ints

    @classmethod
    def of(cls, column: pd.Series) -> "Shape | None":
        """Give a column's shape, or None if it is of a kind that no key is."""
        if column.dtype.kind == "O":
            codes = ordered_codes(column)
            values = codes[codes >= 0]
        elif (numbers := _whole_numbers(column)) is not None:
            values = numbers
        else:
            return None
        if not len(values):
            return None
        return cls(column.dtype.kind == "O", values, *np.unique(values, return_counts=True))

    @property
    def count(self) -> int:
        """The number of distinct values."""
        return len(self.distinct)

    @property
    def rows_each(self) -> float:
        """The mean number of rows that a value has."""
        return len(self.values) / self.count

    @cached_property
    def _steps(self) -> Ints:
        """Each distinct value as a number of steps from the first, so that 10, 20, 30 is a run."""
        offsets = self.distinct - self.distinct[0]
        return offsets // max(np.gcd.reduce(offsets), 1)

    @cached_property
    def avoids_repeats(self) -> bool:
        """Whether values that crowd together repeat far less than measured ones would."""
        before = np.append(0, np.cumsum(self.sizes))
        reach = min(CLOSE, max(self.count // 4, 1))
        within_reach = np.searchsorted(self._steps, self._steps + reach, side="right")
        close_pairs = (self.sizes * (before[within_reach] - before[1:])).sum()
        # Two draws are equal half as often as they are one step apart.
        expected = close_pairs / (2 * reach)
        equal_pairs = (self.sizes * (self.sizes - 1)).sum() / 2
        return bool(expected >= MANY_EXPECTED and equal_pairs <= expected / MANY_EXPECTED)

    @cached_property
    def is_planned(self) -> bool:
        """Whether neighbouring values have more nearly the same number of rows than by chance."""
        here, after = self.sizes[:-1], self.sizes[1:]
        balanced = ((here == after) & (here > 1)).mean() >= BALANCED
        expected_skips = self.count * np.exp(-self.rows_each)
        skips = self._steps[-1] + 1 - self.count
        unbroken = expected_skips >= MANY_EXPECTED and skips <= expected_skips / MANY_EXPECTED
        return bool(balanced or (unbroken and not self.is_text))

    @cached_property
    def is_run(self) -> bool:
        """Whether most values are one more than the last, with rows spread evenly over them."""
        return self.consecutive >= 0.5 and self.has_level_counts

    @cached_property
    def consecutive(self) -> float:
        """The share of the values that are one more than the last."""
        return float((np.diff(self.distinct) == 1).mean())

    @property
    def is_register(self) -> bool:
        """Whether no two subjects of a balanced study share a value, though the values crowd."""
        subjects = np.ceil(self.sizes / np.median(self.sizes)).astype(np.int64)
        return self.is_planned and replace(self, sizes=subjects).avoids_repeats

    @cached_property
    def has_level_counts(self) -> bool:
        """Whether the rows do not pile up on the middle values or at one end."""
        shares = np.cumsum(self.sizes) / len(self.values)
        distance = np.abs(shares - np.arange(1, self.count + 1) / self.count).max()
        return bool(distance < EVEN + 0.4 / self.count**0.5)

    @property
    def has_like_sizes(self) -> bool:
        """Whether no value has many times the usual rows. The more values, the larger the most."""
        return bool(self.sizes.max() <= 0.7 * np.log(self.count) * self.rows_each + 1)

    @cached_property
    def is_even(self) -> bool:
        """Whether the distinct values are spread evenly over their range, with no tails."""
        places = self._steps / max(self._steps[-1], 1)
        distance = np.abs(places - np.linspace(0, 1, self.count)).max()
        return bool(distance < EVEN + EVEN_BY_CHANCE / self.count**0.5 and self.has_level_counts)

    @cached_property
    def digits(self) -> int:
        """The length that nearly all the numbers have, or 0 if they vary or are round amounts."""
        if self._are_amounts:
            return 0
        lengths = np.bincount(np.log10(np.maximum(self.distinct, 1)).astype(int) + 1)
        return int(lengths.argmax()) if lengths.max() >= NEARLY_ALL * self.count else 0

    @property
    def is_large(self) -> bool:
        """Whether most are numbers of seven digits or more, and not round ones."""
        return bool(self.distinct[self.count // 2] >= LARGE and not self._are_amounts)

    @property
    def _are_amounts(self) -> bool:
        return bool(self.distinct[0] < 0 or (self.distinct % 10 == 0).mean() > 0.5)

    @cached_property
    def is_bell(self) -> bool:
        """Whether the rows pile up on some values of a crowded range, as measurements do."""
        crowded = np.median(np.diff(self._steps)) <= 2
        return bool(crowded and not (self.has_level_counts or self.is_planned))

    @cached_property
    def is_sorted(self) -> bool:
        """Whether the file is in the order of this column."""
        return bool((self.values[1:] >= self.values[:-1]).all())


def _whole_numbers(column: pd.Series) -> Ints | None:
    """Give a column's known values as integers, or None if it holds anything else."""
    if column.dtype.kind in "iu":
        return column.dropna().to_numpy().astype(np.int64, copy=False)
    if column.dtype.kind != "f":
        return None
    numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
    # The first rows settle most columns.
    for part in (numbers[:LOOK_AHEAD], numbers):
        if (part > np.floor(part)).any() or (np.abs(part) >= 2.0**62).any():
            return None
    return numbers[~np.isnan(numbers)].astype(np.int64)
