"""Writing a table that is safe to open in a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from analysis.core.files import replacing

# A spreadsheet runs a cell that starts like this, unless all of it is a number or a lone dash.
FORMULA = r"^(\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r])"
HARMLESS = r"^ *(-|[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?%?|-[iI]nf) *$"


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """Write a frame whole or not at all, as UTF-8 with the mark by which Excel knows it.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers keep every
    digit. Row labels are written unless they are unnamed row numbers.
    """
    write_csv_parts([frame], path)


def write_csv_parts(frames: Iterable[pd.DataFrame], path: str | Path) -> None:
    """Write frames with the same columns one below another, holding one at a time."""
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        file.write("\ufeff".encode())
        for place, frame in enumerate(frames):
            csv.write_csv(_as_table(frame), file, csv.WriteOptions(include_header=place == 0))


def _as_table(frame: pd.DataFrame) -> pa.Table:
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    headers = _as_text(pa.array([_header(name) for name in frame.columns], pa.string()))
    return pa.table([_cells(values) for _, values in frame.items()], names=headers.to_pylist())


def _header(name: object) -> str:
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def _cells(values: pd.Series) -> pa.Array:
    if values.dtype.kind in "biuf":
        return pa.array(values)
    return _as_text(pa.array(values.astype("str")))


def _as_text(cells: pa.Array) -> pa.Array:
    suspects = pc.match_substring_regex(cells, FORMULA)
    if pc.all(pc.match_substring_regex(cells.filter(suspects), HARMLESS), min_count=0).as_py():
        return cells
    runs = pc.and_not(suspects, pc.match_substring_regex(cells, HARMLESS))
    return pc.if_else(runs, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
