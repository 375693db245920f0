"""Formats that store each column's type: Parquet, SAS, Stata and SPSS."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.core.errors import DataError
from analysis.inputs.files.table import Table, check_size
from analysis.inputs.read_options import ReadOptions

STATISTICAL_FORMATS = {
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS transport", "read_xport"),
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
}


def read_parquet(path: Path, options: ReadOptions) -> Table:
    """Read a Parquet file, without the row numbers that pandas may have saved in it."""
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as stream, ParquetFile(stream) as file:
        check_size(n_cells=file.metadata.num_rows * file.metadata.num_columns)
        stored = file.read()
    kept = [i for i, name in enumerate(stored.column_names) if not name.startswith("__index_level")]
    return _as_table(stored.select(kept), "Parquet", options)


def read_statistical(path: Path, options: ReadOptions) -> Table:
    """Read a SAS, Stata or SPSS file with its value labels. Its missing codes become gaps."""
    kind, reader = STATISTICAL_FORMATS[path.suffix.lower()]
    frame, about = _readstat(reader, path, options, f"The file cannot be read as {kind} data")
    for name, storage in about.readstat_variable_types.items():
        if storage == "float" and frame[name].dtype.kind == "f":
            # Stata's single-precision 27.3 should not become 27.299999237060547.
            single = pa.array(frame[name].to_numpy(np.float32))
            frame[name] = single.cast(pa.string()).cast(pa.float64()).to_numpy()
    table = _as_table(pa.Table.from_pandas(frame, preserve_index=False), kind, options)
    label_sets, uses = about.value_labels, about.variable_to_label
    if kind.startswith("SAS") and (catalog := _find_catalog(path)):
        fault = f"Move {catalog.name} out of its folder, as that cannot be read as a format catalog"
        formats = _readstat("read_sas7bcat", catalog, options, fault)[1].value_labels
        label_sets = {_format_name(form): labels for form, labels in formats.items()}
        uses = {name: _format_name(form) for name, form in uses.items()}
        table.facts["Value labels"] = catalog.name
    for position, name in enumerate(table.names):
        if labels := label_sets.get(uses.get(name)):
            table.labels[position] = labels
        if title := (about.column_names_to_labels.get(name) or "").strip():
            table.titles[position] = title
    return table


def _readstat(reader: str, path: Path, options: ReadOptions, fault: str) -> tuple[Any, Any]:
    import pyreadstat

    try:
        return getattr(pyreadstat, reader)(path, encoding=options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        raise DataError(
            f"{fault} ({error}). If its text is the cause, give its encoding (--encoding)."
        ) from None


def _find_catalog(path: Path) -> Path | None:
    catalogs = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
    return next(filter(Path.is_file, catalogs), None)


def _format_name(form: str) -> str:
    """``yesno3.`` is the format YESNO at a width of 3. No name ends in a digit."""
    return form.upper().rstrip("0123456789.")


def _as_table(stored: pa.Table, kind: str, options: ReadOptions) -> Table:
    rows = np.arange(1, len(stored) + 1)
    table = Table(stored.column_names, stored.columns, rows, {"Format": kind})
    table.drop_rows(np.isin(rows, options.skip_rows))
    return table
