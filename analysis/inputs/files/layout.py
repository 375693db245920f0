"""Cutting a table of text out of its margins, and naming its columns."""

import unicodedata
from collections import Counter
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Bools, Ints
from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.inputs.files.header import Header
from analysis.inputs.files.note_rows import count_footnotes, starts_with_units
from analysis.inputs.files.summary_rows import CERTAIN, Column, find_summaries
from analysis.inputs.files.table import Table
from analysis.inputs.read_options import ReadOptions


def trim_table(
    table: Table,
    header: Header,
    options: ReadOptions,
    every_row: bool,
    short_rows: Collection[int] = (),
) -> list[int]:
    """Cut away all of a whole table's margins, and give the footnotes' rows."""
    repeats = trim_body(table, header, options, after=header.last_row)
    if len(repeats):
        table.notes.append(repeats_note(len(repeats), repeats[0]))
    footnotes = trim_ends(table, options, every_row, short_rows)
    drop_columns(table, empty_columns(table))
    return footnotes


def repeats_note(count: int, first: int) -> str:
    """Say that the header came again."""
    return f"Left out {format_count(count, 'repeat')} of the header, from row {first:,}."


def trim_body(table: Table, header: Header, options: ReadOptions, after: int) -> Ints:
    """Leave out the header and what is above it, its repeats, and empty or unwanted rows.

    Empty rows are listed from row ``after`` on. Give the rows of the repeats.
    """
    label = "Rows" if len(header.rows) > 1 else "Row"
    table.facts["Header"] = f"{label} {listing(map(str, header.rows))}" if header.rows else "None"
    table.titles = dict(header.titles)
    unwanted = (table.rows <= header.last_row) | np.isin(table.rows, options.skip_rows)
    unwanted |= _rows_reading(table, [""] * len(table.names), ~unwanted)
    filled = table.rows[~unwanted]
    if len(filled) and filled[-1] - after > len(filled):
        spanned = np.arange(after + 1, filled[-1])
        absent = spanned[~np.isin(spanned, filled) & ~np.isin(spanned, options.skip_rows)]
        table.empty_rows = tuple(absent.tolist())
    repeats = _rows_reading(table, table.names, ~unwanted)
    repeated = table.rows[repeats]
    table.drop_rows(unwanted | repeats)
    return repeated


def trim_ends(
    table: Table,
    options: ReadOptions,
    every_row: bool,
    short_rows: Collection[int] = (),
    *,
    has_top: bool = True,
    has_bottom: bool = True,
) -> list[int]:
    """Leave out units, summaries and footnotes, and give the footnotes' rows.

    With ``every_row``, such rows stay and are only pointed out. ``short_rows`` are the lines of a
    text file that end early. A part of a file may lack its top or its bottom.
    """
    decimal = options.decimal or ("," if table.delimiter == ";" else ".")
    columns = [Column(cells, decimal) for cells in table.columns]
    end, n_summaries, chance = len(table.rows), 0, 1.0
    if has_bottom:
        end -= count_footnotes(table, columns, short_rows)
        n_summaries, chance = find_summaries(columns, end)
    footnotes, summaries = table.rows[end:].tolist(), table.rows[end - n_summaries : end].tolist()
    units = table.rows[:1].tolist() if has_top and starts_with_units(columns) else []

    unwanted: list[int] = []
    for rows, kind, is_sure in [
        (units, "units or labels under the header", True),
        (summaries, "a summary of the rows above", chance < CERTAIN),
        (footnotes, "a note below the table", True),
    ]:
        if not rows:
            continue
        named = f"row {rows[0]:,}" if len(rows) == 1 else f"rows {rows[0]:,} to {rows[-1]:,}"
        if is_sure and not every_row:
            table.notes.append(f"Left out {named}: {kind}.")
            unwanted += rows
        else:
            table.notes.append(
                f"Kept {named}, which may be {kind}. If so, use skip_rows (--skip-rows)."
            )
    if unwanted:
        table.drop_rows(np.isin(table.rows, unwanted))
        table.empty_rows = tuple(row for row in table.empty_rows if row < table.rows[-1])
    return footnotes


def empty_columns(table: Table) -> set[int]:
    """Give the places of the columns that have no name and hold nothing."""
    return {
        place
        for place, (name, cells) in enumerate(zip(table.names, table.columns, strict=True))
        if not name.strip() and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py()
    }


def drop_columns(table: Table, places: Collection[int]) -> None:
    """Leave out some columns."""
    kept = [place for place in range(len(table.names)) if place not in places]
    table.names = [table.names[place] for place in kept]
    table.columns = [table.columns[place] for place in kept]
    table.titles = {new: table.titles[old] for new, old in enumerate(kept) if old in table.titles}


def _rows_reading(table: Table, words: list[str], among: Bools) -> Bools:
    """Mark the rows that hold just these words. Each column narrows the search of the next."""
    found = among.copy()
    for cells, word in zip(table.columns, words, strict=True):
        if not found.any():
            break
        trimmed = pc.utf8_trim_whitespace(cells.filter(pa.array(found)))
        found[found] = pc.equal(trimmed, word.strip()).to_numpy()
    return found


def tidy_name(name: str) -> str:
    """Write a header as a person would type it."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def name_columns(table: Table) -> None:
    """Give every column a name of its own. No twin keeps its name, so none is used by mistake."""
    names = [tidy_name(name) or f"column {place}" for place, name in enumerate(table.names, 1)]
    twins = {name: count for name, count in Counter(names).items() if count > 1}
    table.names = [
        f"{name} (column {place})" if name in twins else name for place, name in enumerate(names, 1)
    ]
    if twins:
        table.notes.append(
            f"Several columns share a name ({listing(map(repr, twins))}), so each has its "
            "position added."
        )
