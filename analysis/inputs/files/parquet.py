"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.inputs.files.stored_dates import DAY
from analysis.inputs.files.table import Table, check_size
from analysis.inputs.read_options import ReadOptions

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
PART_CELLS = 2**21
BUFFER_BYTES = 2**18
# From the finest: a time that is no whole number of one of these is written with more digits.
TIME_UNITS = ("microsecond", "millisecond", "second", "day")


def read_parquet(path: Path, options: ReadOptions) -> Table:
    """Read a Parquet file, without the row numbers that pandas may have saved in it."""
    with _opened(path) as file:
        check_size(n_cells=file.metadata.num_rows * file.metadata.num_columns)
        return _as_table(file.read(), options)


def read_parquet_parts(path: Path, options: ReadOptions) -> Iterator[Table]:
    """Read a Parquet file of any size, some rows at a time."""
    with _opened(path, buffer_size=BUFFER_BYTES, pre_buffer=False) as file:
        size = PART_CELLS // max(file.metadata.num_columns, 1) + 1
        if file.metadata.num_rows <= size:
            yield _as_table(file.read(), options)
            return
        example, n_rows = _example_row(file, size, options), 0
        for batch in file.iter_batches(size):
            part = _as_table(pa.table(batch), options, n_rows)
            part.example, n_rows = example, n_rows + len(batch)
            if len(part.rows):
                yield part


@contextmanager
def _opened(path: Path, **settings: Any) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    # Spark's timestamps would wrap around after the year 2262 if read in nanoseconds.
    with (
        path.open("rb") as stream,
        ParquetFile(stream, coerce_int96_timestamp_unit="us", **settings) as file,
    ):
        yield file


def _as_table(stored: pa.Table, options: ReadOptions, rows_before: int = 0) -> Table:
    kept = [i for i, name in enumerate(stored.column_names) if not name.startswith("__index_level")]
    stored = stored.select(kept)
    columns = [_plain(cells, options.encoding or "utf-8") for cells in stored.columns]
    table = Table.numbered(stored.column_names, columns, "Parquet", options.skip_rows, rows_before)
    table.note_seconds([field.name for field in stored.schema if _is_time(field.type)])
    for position, field in enumerate(stored.schema):
        if pa.types.is_duration(field.type):
            table.first_reading[position] = partial(_in_days, table.columns[position])
    return table


def _in_days(seconds: pa.ChunkedArray) -> pd.Series:
    return seconds.to_pandas() / DAY


def _example_row(file: Any, size: int, options: ReadOptions) -> list[pa.ChunkedArray]:
    """Find the cell that decides how each column is written: its finest time, or else a gap."""
    example: list[pa.ChunkedArray] = []
    for batch in file.iter_batches(size):
        columns = _as_table(pa.table(batch), options).columns
        for place, earlier in enumerate(example):
            columns[place] = pa.chunked_array(earlier.chunks + columns[place].chunks)
        example = [cells.take([_telling_row(cells)]) for cells in columns]
    return example


def _telling_row(cells: pa.ChunkedArray) -> int:
    if not pa.types.is_timestamp(cells.type):
        return max(pc.index(cells.is_null(), True).as_py(), 0)
    times = cells.cast(pa.timestamp(cells.type.unit))
    for unit in TIME_UNITS:
        row = pc.index(pc.not_equal(pc.floor_temporal(times, unit=unit), times), True).as_py()
        if row >= 0:
            return row
    return 0


def _plain(cells: pa.ChunkedArray, encoding: str) -> pa.ChunkedArray:
    """Give text as text, however it is stored, and times and durations as seconds."""
    kind = cells.type
    if _is_time(kind):
        ticks = cells.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
        return pa.chunked_array([ticks.to_numpy() / PER_SECOND[kind.unit]])
    if kind == pa.string_view():
        return cells.cast(pa.large_string())
    if pa.types.is_dictionary(kind) and _is_bytes(kind.value_type):
        return _decoded(cells.cast(kind.value_type), encoding)
    return _decoded(cells, encoding) if _is_bytes(kind) else cells


def _is_time(kind: pa.DataType) -> bool:
    return bool(pa.types.is_time(kind) or pa.types.is_duration(kind))


def _is_bytes(kind: pa.DataType) -> bool:
    any_length = (pa.binary(), pa.large_binary(), pa.binary_view())
    return kind in any_length or pa.types.is_fixed_size_binary(kind)


def _decoded(cells: pa.ChunkedArray, encoding: str) -> pa.ChunkedArray:
    """Older writers do not mark text as such. Bytes that are not text are shown in hexadecimal."""
    coded = cells.cast(pa.large_binary()).dictionary_encode().combine_chunks()
    found = coded.dictionary.to_pylist()
    try:
        words = [cell.decode(encoding) for cell in found]
    except UnicodeDecodeError:
        words = [f"0x{cell.hex()}" for cell in found]
    return pa.chunked_array([pa.array(words, pa.large_string()).take(coded.indices)])
