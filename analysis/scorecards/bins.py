"""The bins of one predictor: which bin a value falls in, and what each bin is called.

The ranges or groups of levels come first, then any special codes, then any bin for gaps. A value
with no bin of its own, a stray, is placed one past the last.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.outcome import value_label
from analysis.models.by_column.variables import Labels, Numbers, Variable
from analysis.models.range_labels import Grain, range_labels

MISSING, OTHER_LEVELS = "missing", "any other level"


@dataclass(frozen=True)
class NumberBins:
    """Ranges of a number. An edge belongs to the range above it.

    Attributes
    ----------
    codes, rare_codes
        Special values with a bin each, and those that count as gaps.
    has_gaps
        Whether gaps have a bin of their own.
    is_date
        Whether the edges are days since 1970.
    grain
        The kind of numbers that training had. It only words the ranges.
    """

    name: str
    edges: tuple[float, ...]
    codes: tuple[float, ...] = ()
    rare_codes: tuple[float, ...] = ()
    has_gaps: bool = False
    is_date: bool = False
    grain: Grain = "any"

    def __len__(self) -> int:
        return self.n_ordinary + len(self.codes) + self.has_gaps

    @property
    def n_ordinary(self) -> int:
        """The number of ranges."""
        return len(self.edges) + 1

    @property
    def gap_place(self) -> int:
        """Where a gap is placed."""
        return self.n_ordinary + len(self.codes)

    def places(self, column: Variable) -> Ints:
        """Give each row's bin."""
        assert isinstance(column, Numbers)
        values = column.values
        places = np.searchsorted(self.edges, values, side="right")
        places[np.isnan(values)] = self.gap_place
        if self.codes or self.rare_codes:
            written = as_written(values)
            places[np.isin(written, self.rare_codes)] = self.gap_place
            for place, code in enumerate(self.codes, self.n_ordinary):
                places[written == code] = place
        return places

    def merged(self, starts: Ints) -> Self:
        """Join each range to the one before it, but for those at ``starts``."""
        return replace(self, edges=tuple(self.edges[start - 1] for start in starts[1:]))

    @property
    def labels(self) -> list[str]:
        """What each bin is called."""
        ranges = range_labels(self.edges, self.grain, is_date=self.is_date)
        labels = [*ranges, *(f"code {value_label(code)}" for code in self.codes)]
        return [*labels, self._gap_label] if self.has_gaps else labels

    @property
    def names_every_number(self) -> bool:
        """Whether the ranges' names leave no number out, as those of whole numbers do."""
        return self.is_date or range_labels(self.edges, self.grain) == range_labels(self.edges)

    @property
    def strays(self) -> list[str]:
        """The kinds of value that have no bin of their own."""
        return [] if self.has_gaps else [self._gap_label]

    @property
    def _gap_label(self) -> str:
        return ", ".join([MISSING, *(f"code {value_label(code)}" for code in self.rare_codes)])


@dataclass(frozen=True)
class LevelBins:
    """Groups of a category's levels.

    Attributes
    ----------
    pool
        The group that also takes every level that is not named, if training had enough of those.
    has_gaps
        Whether gaps have a bin of their own.
    """

    name: str
    groups: tuple[tuple[str, ...], ...]
    pool: int | None = None
    has_gaps: bool = False

    def __len__(self) -> int:
        return self.n_ordinary + self.has_gaps

    @property
    def n_ordinary(self) -> int:
        """The number of groups."""
        return len(self.groups)

    @property
    def gap_place(self) -> int:
        """Where a gap is placed."""
        return self.n_ordinary

    @property
    def other_place(self) -> int:
        """Where a level that is not named is placed."""
        return len(self) if self.pool is None else self.pool

    @property
    def level_places(self) -> dict[str, int]:
        """The bin of each named level."""
        return {level: place for place, group in enumerate(self.groups) for level in group}

    def places(self, column: Variable) -> Ints:
        """Give each row's bin."""
        assert isinstance(column, Labels)
        known, other = self.level_places, self.other_place
        places = [known.get(level, other) for level in column.levels]
        return np.array([*places, self.gap_place])[column.values]

    def merged(self, starts: Ints) -> Self:
        """Join each group to the one before it, but for those at ``starts``."""
        groups = tuple(
            tuple(level for group in self.groups[start:end] for level in group)
            for start, end in pairwise([*starts, self.n_ordinary])
        )
        pool = None if self.pool is None else int(np.searchsorted(starts, self.pool, "right")) - 1
        return replace(self, groups=groups, pool=pool)

    def sorted_like(self, levels: Sequence[str]) -> Self:
        """List each group's levels in their own order, so that a reader can find one."""
        rank = {level: place for place, level in enumerate(levels)}
        groups = tuple(tuple(sorted(group, key=rank.__getitem__)) for group in self.groups)
        return replace(self, groups=groups)

    @property
    def labels(self) -> list[str]:
        """What each bin is called."""
        labels = [
            ", ".join([*group, OTHER_LEVELS] if place == self.pool else group)
            for place, group in enumerate(self.groups)
        ]
        return [*labels, MISSING] if self.has_gaps else labels

    @property
    def strays(self) -> list[str]:
        """The kinds of value that have no bin of their own."""
        has_bin = {MISSING: self.has_gaps, OTHER_LEVELS: self.pool is not None}
        return [kind for kind in has_bin if not has_bin[kind]]


Bins = NumberBins | LevelBins


def as_written(values: Floats) -> Floats:
    """Give back the code of each gap that was written as a number."""
    return np.where(np.isnan(values), gap_codes(values), values)
