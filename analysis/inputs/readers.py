"""Reading a data file, as people really save it, into a frame."""

import csv
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from analysis.core.errors import AnalysisWarning, DataError, SettingError
from analysis.inputs.codebook.column_types import type_columns
from analysis.inputs.files.delimited import read_delimited
from analysis.inputs.files.layout import name_columns
from analysis.inputs.files.stored import STATISTICAL_FORMATS, read_parquet, read_statistical
from analysis.inputs.files.table import Table, check_size
from analysis.inputs.files.workbooks import read_workbook
from analysis.inputs.read_options import ReadOptions, check_read_options

READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys(STATISTICAL_FORMATS, read_statistical),
}
UNSUPPORTED = (".json", ".jsonl", ".xml", ".html", ".rds", ".rda", ".rdata", ".pkl", ".zip", ".pdf")


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file's data, and how it was read.

    Attributes
    ----------
    data : DataFrame
    facts : mapping of str to str
        Its format, and where they apply its encoding, sheet and header row.
    notes : tuple of str
        Rows left out and columns renamed. They quote no cells, so a report may show them.
    remarks : mapping of str to str
        What was done to each column, or an empty string. They may quote cells.
    """

    data: pd.DataFrame
    facts: Mapping[str, str]
    notes: tuple[str, ...]
    remarks: Mapping[str, str]


def read_data(path: str | Path, **options: object) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, SAS, Stata or SPSS file.

    Separators, decimal commas, encodings, titles, empty rows, stray spaces and the usual ways
    of writing a gap need no options. What is ambiguous raises an error that names its option.

    Parameters
    ----------
    path : str or Path
    **options
        ``sheet``, ``encoding``, ``delimiter``, ``decimal``, ``header_row``, ``skip_rows``,
        ``missing``, ``text`` and ``numbers``, as `ReadOptions` describes them.

    Returns
    -------
    DataFrame
        Rows are labelled as a spreadsheet numbers them, so the first is usually 2. In Parquet,
        SAS, Stata and SPSS files they count from 1.

    Warns
    -----
    AnalysisWarning
        If totals or footnotes were left out, columns were renamed or a code page was assumed.
    """
    file = read_file(path, **options)
    if file.notes:
        warnings.warn(f"{Path(path).name}: {' '.join(file.notes)}", AnalysisWarning, stacklevel=2)
    return file.data


def read_file(path: str | Path, **options: object) -> DataFile:
    """Read a file as `read_data` does, and keep the account of how it was read."""
    given = check_read_options(options)
    table = read_table(path, given)
    data, remarks = type_columns(table, given)
    return DataFile(data, table.facts, tuple(table.notes), remarks)


def read_table(path: str | Path, options: ReadOptions) -> Table:
    """Give the rows and columns of `read_data` with each cell as the file has it."""
    if not isinstance(path, str | Path):
        raise SettingError(f"Give the path of a data file, not a {type(path).__name__}.")
    path = Path(path).expanduser()
    reader = READERS.get(path.suffix.lower(), read_delimited)
    if options.sheet is not None and reader is not read_workbook:
        raise SettingError(f"{path.name} is not a workbook, so it has no sheet {options.sheet!r}.")
    try:
        _check_path(path)
        table = reader(path, options)
    except (OSError, pa.ArrowException, csv.Error) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise DataError(f"Cannot read {path.name}: {reason}.") from error
    except DataError as error:
        raise DataError(f"Cannot read {path.name}. {error}") from None
    if not len(table.rows) or not table.names:
        raise DataError(f"{path.name} has no rows of data.")
    name_columns(table)
    return table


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
    check_size(n_bytes=path.stat().st_size)
