"""A file's table before its columns are given types."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Bools, Ints
from analysis.core.errors import DataError, LimitError, SettingError, listing, unknown
from analysis.core.limits import MAX_DESIGN_CELLS, MAX_FILE_BYTES


@dataclass
class Table:
    """What every format is read into.

    Attributes
    ----------
    names : list of str
    columns : list of pyarrow.ChunkedArray
        Text, or the types that the format stores.
    rows : ndarray
        Each row's number, as the program that made the file shows it.
    facts : dict of str to str
        How the file was read.
    notes : list of str
        What was left out or renamed. They quote no cells, as a report shows them.
    labels : dict of int to mapping
        The value labels of the column at each position.
    titles : dict of int to str
        The variable label of the column at each position, from SAS, Stata and SPSS, or its
        group and name in a header of two rows.
    delimiter : str
        Empty unless the file is text.
    empty_rows : tuple of int
        The rows between the header and the last one that hold nothing, and were left out.
    example : list of pyarrow.ChunkedArray
        In a part of a file, the cell of the whole file that decides how each column is copied.
    first_reading : dict of int to callable
        For a column of dates or times, its values as models of format version 1 were given them.
    """

    names: list[str]
    columns: list[pa.ChunkedArray]
    rows: Ints
    facts: dict[str, str]
    notes: list[str] = field(default_factory=list)
    labels: dict[int, Mapping[Any, str]] = field(default_factory=dict)
    titles: dict[int, str] = field(default_factory=dict)
    delimiter: str = ""
    empty_rows: tuple[int, ...] = ()
    example: list[pa.ChunkedArray] = field(default_factory=list)
    first_reading: dict[int, Callable[[], pd.Series]] = field(default_factory=dict)

    @classmethod
    def numbered(
        cls,
        names: list[str],
        columns: list[pa.ChunkedArray],
        kind: str,
        skip_rows: list[int],
        rows_before: int = 0,
    ) -> Self:
        """Make the table of a format that has no header row, so that its rows count from 1."""
        rows = rows_before + np.arange(1, len(columns[0]) + 1 if columns else 1)
        table = cls(names, columns, rows, {"Format": kind})
        table.drop_rows(np.isin(rows, skip_rows))
        return table

    def note_seconds(self, names: list[str]) -> None:
        """Record which columns hold times of day or durations."""
        if names:
            self.facts["In seconds"] = listing(names)

    def to_frame(self) -> pd.DataFrame:
        """Give each cell as the file has it, for copying."""
        stored = pa.table(self.columns, names=self.names)
        if not self.example:
            return stored.to_pandas(integer_object_nulls=True).set_axis(self.rows)
        stored = pa.concat_tables([pa.table(self.example, names=self.names), stored])
        frame = stored.to_pandas(integer_object_nulls=True)
        times = dict.fromkeys(frame.select_dtypes("datetime"), "str")
        return frame.astype(times).iloc[1:].set_axis(self.rows)

    def drop_rows(self, unwanted: Bools) -> None:
        """Leave out the marked rows. Cutting off the two ends copies nothing."""
        kept = np.flatnonzero(~unwanted)
        self.rows = self.rows[kept]
        if len(kept) and kept[-1] - kept[0] + 1 == len(kept):
            self.columns = [cells.slice(kept[0], len(kept)) for cells in self.columns]
        else:
            wanted = pa.array(~unwanted)
            self.columns = [cells.filter(wanted) for cells in self.columns]


def contains(cells: pa.ChunkedArray, character: str) -> bool:
    """Tell whether any cell has a character. A search of the raw bytes rules most blocks out."""
    return any(
        character.encode() in bytes(block.buffers()[2] or b"")
        and pc.any(pc.match_substring(block, character)).as_py()
        for block in cells.chunks
    )


def choose_table(names: list[str], wanted: str | None, kind: str) -> int:
    """Give the place of the sheet or table that is wanted, by its name or its position from 1."""
    if wanted is None:
        if len(names) > 1:
            raise DataError(
                f"It has several {kind}s: {listing(map(repr, names))}. "
                "Say which with sheet (--sheet)."
            )
        return 0
    choices = {str(place + 1): place for place in range(len(names))}
    choices |= {name.strip().casefold(): place for place, name in enumerate(names)}
    if wanted.strip().casefold() not in choices:
        raise SettingError(unknown(kind, wanted, names))
    return choices[wanted.strip().casefold()]


def check_size(n_bytes: int = 0, n_cells: int = 0) -> None:
    """Refuse a file that is too large once unpacked."""
    if n_bytes > MAX_FILE_BYTES or n_cells > MAX_DESIGN_CELLS:
        raise LimitError(
            f"A file may hold {MAX_FILE_BYTES / 2**30:g} GB and {MAX_DESIGN_CELLS:,} cells at "
            "most, once unpacked. Save only the rows and columns that the analysis needs."
        )
