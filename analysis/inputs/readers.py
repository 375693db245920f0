"""Reading a data file, as people really save it, into a frame."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.core.errors import AnalysisWarning
from analysis.inputs.codebook.column_types import type_columns
from analysis.inputs.files.formats import read_table
from analysis.inputs.read_options import check_read_options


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
