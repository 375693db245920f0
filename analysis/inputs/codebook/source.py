"""What a frame remembers of the file that it was read from.

The memory rides in ``frame.attrs``. A user may filter, rename or overwrite columns afterwards, so
an entry is believed only while its column still holds the values that were read.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.inputs.codebook.headers import match_headers

if TYPE_CHECKING:
    from analysis.inputs.codebook.entry import Entry

ATTRIBUTE = "codebook"
SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class SourceColumn:
    """A column as it was read.

    Attributes
    ----------
    entry, stated
        The entry that it was read through, and the part of that which the user gave.
    values
        What came of it. They share their memory with the frame's, until those are changed.
    cells, labels
        The file's cells and value labels, if another entry could make something else of them.
    as_numbers
        Whether the user said that every number in it is an amount.
    in_workbook
        Whether the file is one that stores 90% as 0.9.
    first_reading
        For stored dates and times, what a model of format version 1 was given for them.
    """

    entry: Entry
    stated: Entry
    values: pd.Series
    cells: pd.Series | None
    labels: Mapping[str, str]
    as_numbers: bool
    in_workbook: bool
    first_reading: Callable[[], pd.Series] | None = None

    def rows_of(self, values: pd.Series) -> Ints | None:
        """Give the position in the file of each of a column's rows, if all of them can be found."""
        guesses = [np.arange(len(values))] if len(values) == len(self.values) else []
        if values.index.dtype.kind == "i":
            guesses.insert(0, self.values.index.get_indexer(values.index))
        for rows in guesses:
            if (rows >= 0).all() and self.values.array.take(rows).equals(values.array):
                return rows
        return None

    def is_source_of(self, values: pd.Series) -> bool:
        """Tell whether a column is still this one, though rows were dropped or a few mended."""
        sample = _sample(values)
        if self.rows_of(sample) is not None:
            return True
        if (values.dtype.kind in "iuf") != (self.values.dtype.kind in "iuf"):
            return False
        found = pd.Series(sample.dropna().unique())
        return bool(2 * found.isin(self.values.dropna().unique()).sum() > len(found))


def _sample(values: pd.Series) -> pd.Series:
    return values if len(values) < SAMPLE else values.iloc[:: len(values) // SAMPLE + 1]


class _Memory(str):
    """Text to whatever saves a frame, and not copied with each of pandas' operations."""

    columns: dict[str, SourceColumn]
    file: object = None

    def __deepcopy__(self, memo: object) -> _Memory:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled frame must not hold the rows and columns that were dropped from it.
        return str, (str(self),)


def remember(data: pd.DataFrame, columns: dict[str, SourceColumn]) -> None:
    """Let a frame, and all that is cut from it, know how its columns were read."""
    memory = _Memory(uuid.uuid4().hex)
    memory.columns = columns
    data.attrs[ATTRIBUTE] = memory


def remember_file(data: pd.DataFrame, account: object) -> None:
    """Add the account of its file to what a frame remembers."""
    data.attrs[ATTRIBUTE].file = account


def remembered_file(data: pd.DataFrame) -> object:
    """Give the account of the file that a frame was cut from, or None."""
    return getattr(data.attrs.get(ATTRIBUTE), "file", None)


def source_of(values: pd.Series) -> SourceColumn | None:
    """Find how a column was read, if it is from a file and its values still are."""
    memory = values.attrs.get(ATTRIBUTE)
    if not isinstance(memory, _Memory):
        return None
    name = str(values.name)
    own = memory.columns.get(match_headers([name], memory.columns).get(name, name))
    if own is not None and own.is_source_of(values):
        return own
    # A renamed column is known by its values, row for row.
    sample = _sample(values)
    same = [column for column in memory.columns.values() if column.rows_of(sample) is not None]
    return same[0] if len(same) == 1 else None


def entry_of(values: pd.Series) -> Entry | None:
    """Give the entry that a column was read through, if that still holds."""
    source = source_of(values)
    return None if source is None else source.entry


def stated_roles(data: pd.DataFrame) -> dict[str, str]:
    """Give the roles that the user's codebook gave to the columns of a frame."""
    memory = data.attrs.get(ATTRIBUTE)
    if not isinstance(memory, _Memory) or not any(c.stated.role for c in memory.columns.values()):
        return {}
    # A role is the user's word about a name, which holds whatever became of the values.
    sources = {name: memory.columns.get(name) or source_of(values) for name, values in data.items()}
    return {name: s.stated.role for name, s in sources.items() if s is not None and s.stated.role}
