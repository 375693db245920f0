"""Parquet files."""

from pathlib import Path

import pyarrow as pa

from analysis.inputs.files.table import Table, check_size
from analysis.inputs.read_options import ReadOptions

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def read_parquet(path: Path, options: ReadOptions) -> Table:
    """Read a Parquet file, without the row numbers that pandas may have saved in it."""
    from pyarrow.parquet import ParquetFile

    # Spark's timestamps would wrap around after the year 2262 if read in nanoseconds.
    with path.open("rb") as stream, ParquetFile(stream, coerce_int96_timestamp_unit="us") as file:
        check_size(n_cells=file.metadata.num_rows * file.metadata.num_columns)
        stored = file.read()
    kept = [i for i, name in enumerate(stored.column_names) if not name.startswith("__index_level")]
    stored = stored.select(kept)
    columns = [_plain(cells, options.encoding or "utf-8") for cells in stored.columns]
    table = Table.numbered(stored.column_names, columns, "Parquet", options.skip_rows)
    table.note_seconds([field.name for field in stored.schema if _is_time(field.type)])
    return table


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
