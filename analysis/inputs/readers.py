"""Reading a data file, as people really save it, into a frame."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.core.errors import AnalysisWarning, DataError
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.source import remember_file, remembered_file
from analysis.inputs.codebook.tables import type_table
from analysis.inputs.files.formats import read_table
from analysis.inputs.read_options import check_read_options


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file's data, and how it was read.

    Attributes
    ----------
    data : DataFrame
    codebook : Codebook
        What each column was taken to mean.
    facts : mapping of str to str
        Its format, and where they apply its encoding, sheet and header row.
    notes : tuple of str
        Rows left out, columns renamed and cells not read. They quote no text,
        so a report may show them.
    remarks : mapping of str to str
        What was done to each column, or an empty string. They may quote cells.
    path, options, shape
        Where it is, how it was asked to be read, and the rows and columns that it gave.
    stamp
        Its size and time of change when it was read.
    """

    data: pd.DataFrame
    codebook: Codebook
    facts: Mapping[str, str]
    notes: tuple[str, ...]
    remarks: Mapping[str, str]
    path: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    shape: tuple[int, int] | None = None
    stamp: tuple[int, int] | None = None

    @classmethod
    def behind(cls, data: pd.DataFrame) -> "DataFile":
        """Give a frame as it is now, with the account of the file that it came from, if any."""
        account = remembered_file(data)
        if isinstance(account, DataFile):
            return replace(account, data=data)
        return cls(data, Codebook(), {}, (), {})

    @property
    def dropped(self) -> int:
        """How many fewer rows the frame has than the file gave."""
        return max(self.shape[0] - len(self.data), 0) if self.shape else 0

    def check_unchanged(self) -> None:
        """Refuse if the file has been saved again since, for its checksum is then of other data."""
        if self.path and self.stamp and self.path.is_file() and _stamp(self.path) != self.stamp:
            raise DataError(
                f"{self.path.name} has changed since it was read. Run the cell that reads it, and "
                "all those below it."
            )


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def read_data(path: str | Path, **options: object) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, SAS, Stata or SPSS file.

    Separators, decimal commas, encodings, titles, empty rows, stray spaces and the usual ways
    of writing a gap need no options. What is ambiguous raises an error that names its option.

    Parameters
    ----------
    path : str or Path
    **options
        ``sheet``, ``encoding``, ``delimiter``, ``decimal``, ``header_row``, ``skip_rows``,
        ``missing``, ``text``, ``numbers`` and ``limits``, as `ReadOptions` describes them, and
        ``codebook``: a `Codebook`, its file, or a mapping of columns to entries.

    Returns
    -------
    DataFrame
        Rows are labelled as a spreadsheet numbers them, so the first is usually 2. In Parquet,
        SAS, Stata and SPSS files they count from 1. A model that is fitted on the frame keeps its
        codebook, and reads new rows through that.

    Warns
    -----
    AnalysisWarning
        If totals or footnotes were left out, columns were renamed, a code page was assumed, or
        a code such as 999 was taken for a gap.

    Examples
    --------
    >>> import analysis as an
    >>> from pathlib import Path
    >>> _ = Path("cohort.csv").write_text("age;bmi\\n54;27,4\\n-99;31,0\\n")
    >>> an.read_data("cohort.csv", missing=-99).to_dict("list")
    {'age': [54.0, nan], 'bmi': [27.4, 31.0]}
    """
    file = read_file(path, **options)
    if file.notes:
        warnings.warn(f"{Path(path).name}: {' '.join(file.notes)}", AnalysisWarning, stacklevel=2)
    return file.data


def read_file(path: str | Path, **options: Any) -> DataFile:
    """Read a file as `read_data` does, and keep the account of how it was read."""
    stated = Codebook.load(options.get("codebook") or {})
    given = check_read_options({name: options[name] for name in options if name != "codebook"})
    table = read_table(path, given)
    typed = type_table(table, given, stated.columns)
    notes = (*table.notes, *typed.notes)
    account = DataFile(
        pd.DataFrame(),
        Codebook(columns=typed.entries),
        table.facts,
        notes,
        typed.remarks,
        Path(path).expanduser(),
        options,
        typed.data.shape,
        _stamp(Path(path).expanduser()),
    )
    remember_file(typed.data, account)
    return DataFile.behind(typed.data)
