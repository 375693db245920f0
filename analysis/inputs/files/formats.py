"""Opening a file of any format as a table of cells."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from analysis.core.errors import DataError, SettingError
from analysis.inputs.files.delimited import read_delimited
from analysis.inputs.files.delimited_parts import read_delimited_parts
from analysis.inputs.files.layout import name_columns
from analysis.inputs.files.parquet import read_parquet, read_parquet_parts
from analysis.inputs.files.statistical import STATISTICAL_FORMATS, read_statistical
from analysis.inputs.files.table import Table, check_size
from analysis.inputs.files.workbooks import read_workbook
from analysis.inputs.read_options import ReadOptions

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
UNSUPPORTED = (".json", ".jsonl", ".xml", ".html", ".rds", ".rda", ".rdata", ".pkl", ".zip", ".pdf")


def read_table(path: str | Path, options: ReadOptions, *, every_row: bool = False) -> Table:
    """Give the rows and columns of `read_data` with each cell as the file has it.

    With ``every_row``, a last row that looks like a summary or a footnote is kept. A file that
    is scored is read that way, so that no row's fate depends on the others.
    """
    path = _checked_path(path, options)
    with _blaming(path):
        check_size(n_bytes=path.stat().st_size)
        table = _read_format(path, options, every_row)
    return _named(table, path)


def read_parts(path: str | Path, options: ReadOptions) -> Iterator[Table]:
    """Give every row of a file, as ``read_table`` does, in tables small enough to hold.

    Text and Parquet files may be of any size. Other formats come as one table.
    """
    path = _checked_path(path, options)
    if path.suffix.lower() in (*STATISTICAL_FORMATS, *WORKBOOKS):
        yield read_table(path, options, every_row=True)
        return
    read = read_parquet_parts if path.suffix.lower() in PARQUET else read_delimited_parts
    parts = read(path, options)
    with _blaming(path):
        first = next(parts)
    yield _named(first, path)
    with _blaming(path):
        for part in parts:
            part.names = first.names
            yield part


def _checked_path(path: str | Path, options: ReadOptions) -> Path:
    if not isinstance(path, str | Path):
        raise SettingError(f"Give the path of a data file, not a {type(path).__name__}.")
    path = Path(path).expanduser()
    if options.sheet is not None and path.suffix.lower() not in (*WORKBOOKS, ".xpt"):
        raise SettingError(f"{path.name} is not a workbook, so it has no sheet {options.sheet!r}.")
    with _blaming(path):
        _check_path(path)
    return path


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException, csv.Error) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise DataError(f"Cannot read {path.name}: {reason}.") from error
    except DataError as error:
        raise DataError(f"Cannot read {path.name}. {error}") from None


def _named(table: Table, path: Path) -> Table:
    if not len(table.rows) or not table.names:
        raise DataError(f"{path.name} has no rows of data.")
    name_columns(table)
    return table


def _read_format(path: Path, options: ReadOptions, every_row: bool) -> Table:
    suffix = path.suffix.lower()
    if suffix in PARQUET:
        return read_parquet(path, options)
    if suffix in STATISTICAL_FORMATS:
        return read_statistical(path, options)
    if suffix in WORKBOOKS:
        return read_workbook(path, options, every_row)
    return read_delimited(path, options, every_row)


def _check_path(path: Path) -> None:
    if path.is_dir():
        raise DataError("It is a folder, not a file.")
    if not path.exists():
        raise DataError(f"There is no such file as {path}.")
    if path.suffix.lower() in UNSUPPORTED:
        raise DataError(
            f"{path.suffix} files are not supported. Save the data as CSV, Excel, Parquet, SAS, "
            "Stata or SPSS."
        )
