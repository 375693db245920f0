"""Deciding whether each column holds numbers, dates or text, and where its gaps are."""

import string
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Floats
from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.core.limits import MAX_LEVELS
from analysis.inputs.codebook.dates import read_dates
from analysis.inputs.codebook.gaps import GAPS, NUMBER_GAPS
from analysis.inputs.codebook.levels import apply_labels, as_category, merge_spellings
from analysis.inputs.codebook.numbers import (
    OTHER_MARK,
    Readings,
    as_floats,
    is_ambiguous,
    is_number,
    plain_numbers,
    read_numbers,
    settle_mark,
    sign_negatives,
    strip_unit,
)
from analysis.inputs.files.layout import tidy_name
from analysis.inputs.files.table import Table, contains
from analysis.inputs.read_options import ReadOptions
from analysis.kernels.threads import map_parts

BLANKS = string.whitespace + "\0\u00a0\u202f\u3000\u200b\ufeff"
EXACT_WHOLE = 2**53


@dataclass
class _Column:
    """A column on its way to a type. ``readings`` is empty unless it is text that holds numbers."""

    name: str
    cells: pa.ChunkedArray
    missing: list[str]
    as_text: bool
    as_numbers: bool
    readings: Readings = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def type_columns(table: Table, options: ReadOptions) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give the frame, and a remark on each column that was not read just as it was written."""
    columns = _with_options(table, options)
    n_cells = len(columns) * len(table.rows)
    map_parts(_find_numbers, [c for c in columns if _is_text(c.cells) and not c.as_text], n_cells)
    shown = {mark for column in columns if len(column.readings) == 1 for mark in column.readings}

    def typed(position: int) -> pd.Series:
        column = columns[position]
        if column.readings:
            values = _numbers(column, _decimal_mark(column, table, shown, options))
        else:
            values = _text(column) if _is_text(column.cells) else _stored(column)
        labels = {} if column.as_numbers else table.labels.get(position, {})
        if labels:
            gaps = [code for code, label in labels.items() if label in column.missing]
            values, note = apply_labels(values.mask(values.isin(gaps)), labels)
            column.notes.append(note)
        if column.as_text and values.dtype != "category":
            values = as_category(values)
        column.readings = {}
        return values

    named = zip(table.names, map_parts(typed, range(len(columns)), n_cells), strict=True)
    frame = pd.DataFrame(dict(named), copy=False).set_axis(table.rows)
    return frame, {column.name: " ".join(filter(None, column.notes)) for column in columns}


def _with_options(table: Table, options: ReadOptions) -> list[_Column]:
    text, numbers = (set(map(tidy_name, names)) for names in (options.text, options.numbers))
    for name in sorted((text | numbers) - set(table.names)):
        raise SettingError(unknown("column", name, table.names))
    if text & numbers:
        raise SettingError(f"{listing(map(repr, text & numbers))} cannot be both text and numbers.")
    everywhere, own = [], {name: list[str]() for name in table.names}
    for entry in options.missing:
        name, equals, code = entry.partition("=")
        if equals and tidy_name(name) in own:
            own[tidy_name(name)].append(code.strip())
        elif equals and name.strip()[-1:].isalnum():
            raise SettingError(f"In missing {entry!r}: " + unknown("column", name, table.names))
        else:
            everywhere.append(entry.strip())
    # A labelled code such as "1" or "NA" finds its label only as it was written.
    text |= {table.names[i] for i in table.labels if _is_text(table.columns[i])} - numbers
    return [
        _Column(name, cells, everywhere + own[name], name in text, name in numbers)
        for name, cells in zip(table.names, table.columns, strict=True)
    ]


def _is_text(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def _find_numbers(column: _Column) -> None:
    cells, unit, note = column.cells, "", ""
    if (plain := plain_numbers(cells)) is not None:
        readings = read_numbers(cells, plain)
    else:
        cells = pc.utf8_trim(cells, BLANKS)
        gaps = pc.is_in(cells, pa.array([*NUMBER_GAPS, *column.missing], cells.type))
        written = pc.if_else(gaps, None, cells)
        if written.null_count == len(written):
            return
        cells, unit = strip_unit(written)
        readings = read_numbers(cells)
        if not readings and (signed := sign_negatives(written, column.as_numbers)) is not None:
            cells, unit = strip_unit(signed)
            readings, note = read_numbers(cells), "Read (12) or 12- as -12."
    if readings and (column.as_numbers or not _is_code(cells, next(iter(readings.values())))):
        column.cells, column.readings = cells, readings
        column.notes += [note, unit and f"Read without its {unit} sign."]


def _is_code(cells: pa.ChunkedArray, numbers: Floats) -> bool:
    """Tell an identifier, such as 007 or one of 20 digits, that would not survive as a number."""
    if not _all_whole(numbers[:100]) or any(contains(cells, mark) for mark in ".,"):
        return False
    if (np.abs(numbers) >= EXACT_WHOLE).any() and pc.all(pc.ascii_is_decimal(cells)).as_py():
        return True
    longer = pc.greater(pc.binary_length(cells), 1)
    if not pc.any(longer).as_py():
        return False
    padded = cells.filter(pc.and_(longer, pc.starts_with(cells, "0")))
    return bool(pc.any(pc.ascii_is_decimal(padded)).as_py())


def _all_whole(numbers: Floats) -> bool:
    return not any((part > np.floor(part)).any() for part in (numbers[:100], numbers))


def _decimal_mark(column: _Column, table: Table, shown: set[str], options: ReadOptions) -> str:
    if not is_ambiguous(column.readings):
        return next(iter(column.readings))
    return options.decimal or settle_mark(
        column.name, column.cells, table.rows, shown, table.delimiter
    )


def _numbers(column: _Column, mark: str) -> pd.Series:
    other = OTHER_MARK[mark]
    if contains(column.cells, other):
        column.notes.append(f"Read 1{other}234 as 1234.")
    return _finish_numbers(column.readings[mark], column)


def _finish_numbers(numbers: Floats, column: _Column) -> pd.Series:
    """Blank the user's missing codes, and store whole numbers alike however they were written."""
    for code in filter(is_number, column.missing):
        readings = read_numbers(pa.chunked_array([[code]]))
        if readings:
            numbers = np.where(numbers == next(iter(readings.values())), np.nan, numbers)
    if _all_whole(numbers) and max(numbers.max(), -numbers.min()) < EXACT_WHOLE:
        return pd.Series(numbers.astype(np.int64), copy=False)
    return pd.Series(numbers, copy=False)


def _text(column: _Column) -> pd.Series:
    """Tidy each distinct cell once."""
    coded = column.cells.cast(pa.large_string()).fill_null("").dictionary_encode().combine_chunks()
    found = pc.utf8_trim(coded.dictionary, BLANKS)
    gaps = ["", *column.missing] if column.as_text else [*GAPS, *column.missing]
    blank = pc.is_in(found, pa.array(gaps, found.type))
    if pc.all(blank).as_py():
        return pd.Series(np.full(len(coded), np.nan))
    words = pd.Series(pc.if_else(blank, None, found), dtype="str")
    if not pc.all(pc.string_is_ascii(found)).as_py():
        words = words.str.normalize("NFC").str.replace("\u00a0", " ")
    codes, known = coded.indices.to_numpy(), words.notna()
    if column.as_numbers:
        word = next((word for word in words[known] if not is_number(word)), words[known].iloc[0])
        raise DataError(f"{column.name!r} cannot be read as numbers, as it holds {word!r}.")
    if column.as_text:
        return pd.Series(words.array.take(codes))

    if spelt := [word for word in found.filter(blank).to_pylist() if word[:1].isalpha()]:
        column.notes.append(f"Read as gaps: {listing(map(repr, dict.fromkeys(spelt)), 3)}.")
    if (dates := read_dates(pd.Index(words[known]))) is not None:
        words = pd.Series(dates, index=words.index[known]).reindex(words.index)
    elif len(words) <= 4 * MAX_LEVELS:
        counts = pd.Series(np.bincount(codes)).groupby(words, sort=False).sum()
        levels, note = merge_spellings(list(counts.index), counts.to_numpy())
        column.notes.append(note)
        words = words.map(dict(zip(counts.index, levels, strict=True))).astype("str")
        if {level.casefold() for level in levels} <= {"true", "false"}:
            flags = (words.str.casefold() == "true").astype("boolean").mask(~known)
            words = flags.astype(bool) if known.all() else flags
    return pd.Series(words.array.take(codes), dtype=words.dtype)


def _stored(column: _Column) -> pd.Series:
    """Keep the type that the format stores."""
    cells, kind = column.cells, column.cells.type
    if pa.types.is_integer(kind):
        ends = pc.min_max(cells).as_py().values()
        if any(abs(end or 0) >= EXACT_WHOLE for end in ends):
            return pd.Series(cells.cast(pa.string()), dtype="str")
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.string())
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return _finish_numbers(as_floats(cells), column)
    if pa.types.is_boolean(kind) and cells.null_count:
        return cells.to_pandas().astype("boolean")
    values = cells.to_pandas(date_as_object=False)
    if values.dtype == "category":
        gaps = values.cat.categories.astype("str").isin(column.missing)
        return values.cat.remove_categories(values.cat.categories[gaps])
    if values.isna().all():
        return pd.Series(np.full(len(values), np.nan))
    return values.map(str, na_action="ignore").astype("str") if values.dtype == object else values
