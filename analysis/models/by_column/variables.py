"""A frame's columns as plain arrays. Nothing is learnt here, so resamples can share them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.inputs.columns import as_numbers
from analysis.inputs.outcome import value_label


@dataclass(frozen=True, eq=False)
class Numbers:
    """A numeric column. Gaps are NaN, and one that was written as 999 remembers its code."""

    name: str
    values: Floats

    def take(self, rows: Ints) -> Self:
        """Keep some rows."""
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Labels:
    """A category: each row's place among ``levels``, with -1 for gaps."""

    name: str
    values: Ints
    levels: tuple[str, ...]

    def take(self, rows: Ints) -> Self:
        """Keep some rows."""
        return replace(self, values=self.values[rows])


Variable = Numbers | Labels


def as_variable(name: str, column: pd.Series, *, is_category: bool) -> Variable:
    """Read a column as amounts, or as levels in its own order or else sorted."""
    if not is_category:
        return Numbers(name, np.array(as_numbers(column)))
    has_order = isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "iuf"
    places, found = pd.factorize(column, sort=has_order)
    words = [value_label(value) for value in found]
    levels = tuple(dict.fromkeys(words if has_order else sorted(words)))
    place_of = {level: place for place, level in enumerate(levels)}
    return Labels(name, np.array([*(place_of[word] for word in words), -1])[places], levels)
