"""SAS, Stata and SPSS files, with their labels and dates."""

import io
import re
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from analysis.core.errors import DataError
from analysis.core.formatting import format_count
from analysis.inputs.files.stored_dates import Program, as_dates, as_seconds, format_name
from analysis.inputs.files.table import Table, choose_table
from analysis.inputs.read_options import ReadOptions

# Each ending's program, the format's name, and pyreadstat's function for it.
STATISTICAL_FORMATS: dict[str, tuple[Program, str, str]] = {
    ".sas7bdat": ("SAS", "SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "SAS transport", "read_xport"),
    ".dta": ("Stata", "Stata", "read_dta"),
    ".sav": ("SPSS", "SPSS", "read_sav"),
    ".zsav": ("SPSS", "SPSS", "read_sav"),
    ".por": ("SPSS", "SPSS portable", "read_por"),
}
# A transport file is made of records of 80 bytes. This one starts each of its tables.
RECORD = 80
MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD!{7}")


def read_statistical(path: Path, options: ReadOptions) -> Table:
    """Read a SAS, Stata or SPSS file. Its missing codes become gaps."""
    program, kind, reader = STATISTICAL_FORMATS[path.suffix.lower()]
    source = _transport_table(path, options.sheet) if reader == "read_xport" else path
    # A portable file brings its own alphabet.
    encoding = {} if reader == "read_por" else {"encoding": options.encoding}
    fault = f"The file cannot be read as {kind} data"
    frame, about = _readstat(reader, source, fault, disable_datetime_conversion=True, **encoding)
    columns = pa.Table.from_pandas(frame, preserve_index=False).columns
    table = Table.numbered(list(frame), columns, kind, options.skip_rows)
    if options.sheet is not None:
        table.facts["Table"] = about.table_name

    label_sets, uses = about.value_labels, about.variable_to_label
    if program == "SAS" and (catalog := _find_catalog(path)):
        fault = f"Move {catalog.name} out of its folder, as that cannot be read as a format catalog"
        formats = _readstat("read_sas7bcat", catalog, fault, **encoding)[1].value_labels
        label_sets = {format_name(form): labels for form, labels in formats.items()}
        uses = {name: format_name(form) for name, form in uses.items()}
        table.facts["Value labels"] = catalog.name

    def as_first_read(name: str) -> pd.Series:
        """The library by itself knows fewer formats, and leaves the others as stored numbers."""
        again = io.BytesIO(source.getvalue()) if isinstance(source, io.BytesIO) else source
        own = _readstat(reader, again, f"{name!r} cannot be read", usecols=[name], **encoding)[0]
        return own[name].iloc[table.rows - 1]

    times = []
    for position, name in enumerate(table.names):
        if labels := label_sets.get(uses.get(name)):
            table.labels[position] = labels
        if title := (about.column_names_to_labels.get(name) or "").strip():
            table.titles[position] = title
        if about.readstat_variable_types[name] == "string":
            continue
        values = table.columns[position].cast(pa.float64()).to_numpy()
        form = "" if name in options.numbers else about.original_variable_types[name] or ""
        if (seconds := as_seconds(values, form, program)) is not None:
            table.columns[position] = pa.chunked_array([pa.array(seconds, from_pandas=True)])
            times.append(name)
            table.first_reading[position] = partial(as_first_read, name)
        elif (dates := as_dates(values, form, program)) is not None:
            _put_dates(table, position, dates)
            table.first_reading[position] = partial(as_first_read, name)
        elif about.readstat_variable_types[name] == "float":
            # Stata's single-precision 27.3 should not become 27.299999237060547.
            single = table.columns[position].cast(pa.float32())
            table.columns[position] = single.cast(pa.string()).cast(pa.float64())
        if form.startswith(("%tb", "%-tb")):
            table.notes.append(f"{name!r} is read as the day numbers of its business calendar.")
    table.note_seconds(times)
    return table


def _put_dates(table: Table, position: int, dates: pa.Array) -> None:
    stored = table.columns[position].is_null(nan_is_null=True).to_numpy()
    impossible = table.rows[dates.is_null().to_numpy(zero_copy_only=False) & ~stored]
    if len(impossible):
        table.notes.append(
            f"{table.names[position]!r} has {format_count(len(impossible), 'date')} outside the "
            f"years 1 to 9999, read as missing, from row {impossible[0]:,}."
        )
    table.columns[position] = pa.chunked_array([dates])
    table.labels.pop(position, None)


def _transport_table(path: Path, wanted: str | None) -> io.BytesIO:
    """Cut one table out of a transport file, as the reader would run on into the next."""
    content = path.read_bytes()
    if content.startswith(b"**COMPRESSED**"):
        raise DataError(
            "PROC CPORT wrote it, in a format that only SAS reads. Save it with the XPORT engine, "
            "or as .sas7bdat."
        )
    members = [found for found in MEMBER.finditer(content) if found.start() % RECORD == 0]
    if not members:
        raise DataError("The file cannot be read as SAS transport data: it holds no table.")
    names = []
    for member in members:
        start, length = member.start() + 2 * RECORD + 8, 8 if member[1] == b"ER" else 32
        names.append(content[start : start + length].decode("latin-1").strip(" \0"))
    place = choose_table(names, wanted, "table")
    starts = [*(member.start() for member in members), len(content)]
    return io.BytesIO(content[: starts[0]] + content[starts[place] : starts[place + 1]])


def _readstat(reader: str, source: Path | io.BytesIO, fault: str, **options: Any) -> Any:
    import pyreadstat

    try:
        return getattr(pyreadstat, reader)(source, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        raise DataError(
            f"{fault} ({error}). If its text is the cause, give its encoding (--encoding)."
        ) from None


def _find_catalog(path: Path) -> Path | None:
    catalogs = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
    return next(filter(Path.is_file, catalogs), None)
