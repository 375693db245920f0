"""Reading a file's table into a frame: what the user stated first, and inference for the rest."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.inputs.codebook.amounts import EXACT_WHOLE, narrowed
from analysis.inputs.codebook.codes import suspected_codes
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.headers import match_headers
from analysis.inputs.codebook.inference import Column, find_numbers, settle_column
from analysis.inputs.codebook.levels import name_codes
from analysis.inputs.codebook.numbers import MOST_CODES, OTHER_MARK, matching
from analysis.inputs.codebook.reading import Reading, is_text, text_cells
from analysis.inputs.codebook.source import SourceColumn, remember
from analysis.inputs.columns import name_rows
from analysis.inputs.files.layout import tidy_name
from analysis.inputs.files.table import Table
from analysis.inputs.read_options import ReadOptions
from analysis.kernels.threads import map_parts

FIRST_ROWS = 5_000
# Numbers with no more values than this in their first rows may be some model's codes.
MOST_CODED = 1_000
# No code or month is written 0.5, -1.5 or 1,234.5.
SURE_DECIMAL = r"^\s*(0\.|-[0-9]*\.|[0-9]+,[0-9]{3}.*\.)[0-9]"

# Where these signs come first, a comma parts the thousands.
POUNDS_OR_DOLLARS = r"[-(]?[$£¥₹] ?[0-9]+,"


@dataclass(frozen=True, eq=False)
class TypedTable:
    """A table's values, the entries that gave them, and what a user should know of that."""

    data: pd.DataFrame
    entries: dict[str, Entry]
    notes: list[str]
    remarks: dict[str, str]


def type_table(table: Table, options: ReadOptions, given: Mapping[str, Entry]) -> TypedTable:
    """Read every column. One that the codebook knows takes the name that it has there."""
    columns = _stated_columns(table, options, given)
    n_cells = len(columns) * len(table.rows)
    map_parts(find_numbers, columns, n_cells)
    _settle_marks(columns, table)
    writes_na = any(_has_na(column) for column in columns)

    def settle(column: Column) -> tuple[Entry, Reading]:
        entry, reading = settle_column(column, writes_na)
        column.plain = None
        return entry, Reading(_narrowed(reading.values), reading.problems)

    settled = map_parts(settle, columns, n_cells)
    values = {c.name: reading.values for c, (_, reading) in zip(columns, settled, strict=True)}
    data = pd.DataFrame(values, copy=False).set_axis(table.rows)
    sources, notes = {}, _absent_notes(given, data)
    for position, (column, (entry, reading)) in enumerate(zip(columns, settled, strict=True)):
        entry = entry.but(label=entry.label or table.titles.get(position) or None)
        cells = column.cells if _could_read_otherwise(column, entry, reading) else None
        read = data[column.name]
        sources[column.name] = _source(table, position, column, entry, read, cells)
        notes += _column_notes(read, entry, reading)
    remember(data, sources)
    remarks = {column.name: " ".join(filter(None, column.remarks)) for column in columns}
    return TypedTable(data, {name: s.entry for name, s in sources.items()}, notes, remarks)


def untyped_frame(table: Table, options: ReadOptions, given: Mapping[str, Entry]) -> pd.DataFrame:
    """Give the cells as the file has them, for a model to read through its own codebook."""
    columns = _stated_columns(table, options, given)
    data = pd.DataFrame({column.name: column.cells for column in columns}, copy=False)
    data = data.set_axis(table.rows)
    sources = {
        column.name: _source(table, position, column, Entry(), data[column.name], column.cells)
        for position, column in enumerate(columns)
    }
    remember(data, sources)
    return data


def _source(
    table: Table,
    position: int,
    column: Column,
    entry: Entry,
    read: pd.Series,
    cells: pd.Series | None,
) -> SourceColumn:
    stated = column.stated
    if column.decimal:
        stated = stated.but(decimal=column.decimal, thousands=OTHER_MARK[column.decimal])
    in_workbook = "Sheet" in table.facts
    first = table.first_reading.get(position)
    return SourceColumn(
        entry, stated, read, cells, column.labels, column.as_numbers, in_workbook, first
    )


def _stated_columns(table: Table, options: ReadOptions, given: Mapping[str, Entry]) -> list[Column]:
    """Give each column with what the codebook says of it, overruled by the options."""
    known_as = {header: name for name, header in match_headers(given, table.names).items()}
    names = [known_as.get(header, header) for header in table.names]

    def find(name: str, context: str = "") -> str:
        found = match_headers([tidy_name(name)], names)
        if not found:
            raise SettingError(context + unknown("column", name, names))
        return found[tidy_name(name)]

    text, numbers = ({find(name) for name in listed} for listed in (options.text, options.numbers))
    if text & numbers:
        raise SettingError(f"{listing(map(repr, text & numbers))} cannot be both text and numbers.")
    missing, limits = {name: list[str]() for name in names}, dict[str, Any]()
    for item in options.missing:
        name, equals, code = item.partition("=")
        if equals and (name.strip()[-1:].isalnum() or tidy_name(name) in names):
            missing[find(name, f"In missing {item!r}: ")].append(code.strip())
        else:
            for codes in missing.values():
                codes.append(item.strip())
    for item in sorted(options.limits, key=lambda item: "=" in item):
        name, equals, rule = item.rpartition("=")
        limits |= dict.fromkeys([find(name, f"In limits {item!r}: ")] if equals else names, rule)

    columns = []
    for position, name in enumerate(names):
        entry = given.get(name, Entry())
        if name in text and entry.type != "category":
            entry = entry.but(type=None, as_written=True)
        elif name in numbers and entry.type == "number":
            entry = entry.but(suspected_codes=(), range=None)
        elif name in numbers:
            entry = entry.but(type=None, levels=(), as_written=False)
        entry = entry.overlaid(Entry(missing=tuple(missing[name]), limits=limits.get(name)))
        if options.decimal and entry.type in ("number", "amount"):
            entry = entry.but(decimal=options.decimal, thousands=OTHER_MARK[options.decimal])
        cells, labels = _as_series(table.columns[position]), table.labels.get(position, {})
        column = Column(name, cells, entry, name_codes(labels), name in numbers, options.decimal)
        columns.append(column)
    return columns


def _as_series(cells: pa.ChunkedArray) -> pd.Series:
    """Keep the type that the format stores, where a frame can hold it without loss."""
    kind = cells.type
    if pa.types.is_integer(kind):
        ends = pc.min_max(cells).as_py().values()
        if any(abs(end or 0) >= EXACT_WHOLE for end in ends):
            cells = cells.cast(pa.string())
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.string()).cast(pa.float64())
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        return pd.Series(pd.arrays.ArrowExtensionArray(cells))
    if pa.types.is_boolean(kind) and cells.null_count:
        return cells.to_pandas().astype("boolean")
    return cells.to_pandas(date_as_object=False)


def _narrowed(values: pd.Series) -> pd.Series:
    if values.dtype == "boolean" and not values.hasnans:
        return values.astype(bool)
    return narrowed(values)


def _has_na(column: Column) -> bool:
    """Tell whether a column of numbers writes a gap as NA."""
    if not column.is_number or (column.plain is not None and not np.isnan(column.plain).any()):
        return False
    return bool(pc.any(pc.equal(text_cells(column.cells), "NA")).as_py())


def _settle_marks(columns: list[Column], table: Table) -> None:
    """Give a column such as ``950``, ``1,234`` the decimal mark that its file has shown, or ask."""
    shown: set[str] | None = None
    for column in [column for column in columns if len(column.marks) > 1]:
        assert column.numerals is not None
        stated = column.stated.decimal or OTHER_MARK.get(column.stated.thousands or "")
        if stated or column.decimal:
            column.marks = stated or column.decimal or ""
            continue
        if shown is None:
            shown = {c.marks for c in columns if _shows_its_mark(c, table.delimiter)}
        place = int(column.numerals.ambiguous.argmax())
        cell = column.cells.iloc[place].strip()
        # Where commas part the cells, a bare 1.234 is a decimal unless something says otherwise.
        marks = shown | {"."} if table.delimiter == "," and "." in cell else shown
        if re.match(POUNDS_OR_DOLLARS, cell):
            marks = {"."}
        elif not table.delimiter or len(marks) != 1:
            raise DataError(
                f"In {column.name!r}, {cell!r} (row {table.rows[place]:,}) could be "
                f"{re.sub('[.,]', '', cell)} or a number with three decimals. Give the file's "
                "decimal mark with decimal (--decimal . or --decimal ,)."
            )
        column.marks = next(iter(marks))


def _shows_its_mark(column: Column, delimiter: str) -> bool:
    """Codes and months are written with a point in any country, so a point must prove itself."""
    if len(column.marks) != 1:
        return False
    cells = text_cells(column.cells).slice(0, FIRST_ROWS)
    if matching(cells, r"^[0-9][0-9]?[.,](19|20)[0-9][0-9]$|^$", ".,").all():
        return False
    if column.marks == "," or matching(cells, SURE_DECIMAL, ".").any():
        return True
    # A semicolon is itself a sign that the comma is needed for decimals.
    return delimiter != ";" and len(cells.unique()) > MOST_CODES


def _could_read_otherwise(column: Column, entry: Entry, reading: Reading) -> bool:
    """Tell whether the values have lost something of the cells that a model's entry may need."""
    if column.labels or reading.problems or column.numerals is not None:
        return True
    if not is_text(column.cells):
        return False
    if entry.type == "number" and not column.is_settled:
        first = column.cells.iloc[:FIRST_ROWS]
        return reading.values.dtype.kind == "f" and first.nunique() <= MOST_CODED
    return not column.is_verbatim


def _absent_notes(given: Mapping[str, Entry], data: pd.DataFrame) -> list[str]:
    absent = [name for name, entry in given.items() if name not in data and entry.role != "outcome"]
    if not absent:
        return []
    return [f"The codebook lists {listing(map(repr, absent))}, which the file does not have."]


def _column_notes(values: pd.Series, entry: Entry, reading: Reading) -> list[str]:
    notes = [
        f"{values.name!r} {reason} in {name_rows(values, where)}, which is read as a gap."
        for reason, where in reading.problems.items()
    ]
    if entry.suspected_codes and (codes := suspected_codes(values)):
        notes.append(
            f"In {values.name!r}, {codes} lies far from the other values, and is read as a code "
            "for a gap. Confirm that with missing (--missing), or keep it with numbers (--numbers)."
        )
    return notes
