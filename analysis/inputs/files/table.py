"""A file's table before its columns are given types."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Bools, Ints
from analysis.core.errors import LimitError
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
        The variable label of the column at each position, from SAS, Stata and SPSS.
    delimiter : str
        Empty unless the file is text.
    empty_rows : tuple of int
        The rows between the header and the last one that hold nothing, and were left out.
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

    def to_frame(self) -> pd.DataFrame:
        """Give each cell as the file has it, for copying."""
        stored = pa.table(self.columns, names=self.names)
        return stored.to_pandas(integer_object_nulls=True).set_axis(self.rows)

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


def check_size(n_bytes: int = 0, n_cells: int = 0) -> None:
    """Refuse a file that is too large once unpacked."""
    if n_bytes > MAX_FILE_BYTES or n_cells > MAX_DESIGN_CELLS:
        raise LimitError(
            f"A file may hold {MAX_FILE_BYTES / 2**30:g} GB and {MAX_DESIGN_CELLS:,} cells at "
            "most, once unpacked. Save only the rows and columns that the analysis needs."
        )
