"""Finding the table among a sheet's titles, empty rows, totals and footnotes."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Bools
from analysis.core.errors import DataError, listing
from analysis.core.formatting import format_count
from analysis.inputs.codebook.gaps import NUMBER_GAPS
from analysis.inputs.codebook.numbers import is_number
from analysis.inputs.files.table import Table
from analysis.inputs.read_options import ReadOptions

TOP_ROWS = 100
MOST_FOOT_ROWS = 20
TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totale|totaal|somme):?", re.IGNORECASE)
FOOTNOTE = re.compile(r"[*#`†]|.*[^\W\d_]{2}.*[ :]\S|\(?\d+ rows?")


def find_header(top: list[list[str]], options: ReadOptions) -> int:
    """Number the row of column names, from 1: the first that spans the columns in use."""
    filled = {
        number: places
        for number, row in enumerate(top, 1)
        if (places := {place for place, cell in enumerate(row) if cell.strip()})
        and number not in options.skip_rows
    }
    if not filled:
        raise DataError("The file is empty.")
    if options.header_row is not None:
        if options.header_row and options.header_row not in filled:
            raise DataError(f"header_row is {options.header_row}, but that row is empty.")
        return options.header_row

    def numbers(row: int) -> set[int]:
        return {place for place in filled[row] if is_number(top[row - 1][place])}

    sizes = sorted(map(len, filled.values()))
    # One row with a surplus of cells does not set the width.
    widest = sizes[-2] if len(sizes) > 2 and sizes[-2] > 1 else sizes[-1]
    wide = [row for row in filled if 2 * len(filled[row]) > widest]
    uses = Counter(place for row in wide for place in filled[row])
    in_use = {place for place, count in uses.items() if 2 * count > len(wide)}
    # R and pandas leave the column of row names without a name.
    in_use -= {0} if len(in_use) > 2 else set()
    spanning = [row for row in wide if filled[row] >= in_use] or wide
    header = spanning[0]
    if not numbers(header):
        # A title with commas in it spans the table too, but stands apart or has another width.
        if len(spanning) > 2 and not numbers(second := spanning[1]) and numbers(spanning[2]):
            names = [cell.strip() for cell in top[second - 1] if cell.strip()]
            apart = second - 1 not in filled or len(top[header - 1]) > len(top[second - 1])
            if apart and len(set(names)) == len(names) and not set(names) & set(NUMBER_GAPS):
                return second
        return header
    above = [row for row in filled if row < header and 2 * len(filled[row]) >= widest]
    if named := [row for row in above if not numbers(row)]:
        return named[-1]
    below = [row for row in wide if row > header]
    if below and not (numbers(below[0]) & filled[header]) - numbers(header):
        raise DataError(
            f"Row {header} looks like data, not column names. If the file has no names, give "
            "header_row=0 (--header-row 0); otherwise give the row that holds them."
        )
    return header


def is_footnote(cells: list[str], names: list[str]) -> bool:
    """Tell whether a row is a remark: words no further in than the first name, and no numbers."""
    first = _first_filled(cells)
    return (
        first <= _first_filled(names)
        and FOOTNOTE.match(cells[first].strip()) is not None
        and not any(map(is_number, cells[first + 1 :]))
    )


def _first_filled(cells: list[str]) -> int:
    return next((place for place, cell in enumerate(cells) if cell.strip()), 0)


def trim_margins(table: Table, header_row: int, options: ReadOptions, every_row: bool) -> None:
    """Leave out all that is not data from a table of text."""
    table.facts["Header"] = f"Row {header_row}" if header_row else "None"
    unwanted = (table.rows <= header_row) | np.isin(table.rows, options.skip_rows)
    unwanted |= _rows_reading(table, [""] * len(table.names), ~unwanted)
    filled = table.rows[~unwanted]
    repeats = _rows_reading(table, table.names, ~unwanted)
    if repeats.any():
        count = format_count(repeats.sum(), "repeat")
        table.notes.append(f"Left out {count} of the header, from row {table.rows[repeats][0]:,}.")
    unwanted |= repeats
    for place in np.flatnonzero(~unwanted)[:0:-1][: 0 if every_row else MOST_FOOT_ROWS]:
        kind = _foot_kind(table, place)
        if kind is None:
            break
        unwanted[place] = True
        table.notes.append(f"Left out row {table.rows[place]:,}, which is {kind}.")
    table.drop_rows(unwanted)
    if len(table.rows):
        spanned = np.arange(header_row + 1, table.rows[-1] + 1)
        absent = spanned[~np.isin(spanned, filled) & ~np.isin(spanned, options.skip_rows)]
        table.empty_rows = tuple(absent.tolist())

    kept = [
        place
        for place, (name, cells) in enumerate(zip(table.names, table.columns, strict=True))
        if name.strip() or pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py()
    ]
    table.names = [table.names[place] for place in kept]
    table.columns = [table.columns[place] for place in kept]


def _rows_reading(table: Table, words: list[str], among: Bools) -> Bools:
    """Mark the rows that hold just these words. Each column narrows the search of the next."""
    found = among.copy()
    for cells, word in zip(table.columns, words, strict=True):
        if not found.any():
            break
        trimmed = pc.utf8_trim_whitespace(cells.filter(pa.array(found)))
        found[found] = pc.equal(trimmed, word.strip()).to_numpy()
    return found


def _foot_kind(table: Table, place: int) -> str | None:
    cells = [column[place].as_py().strip() for column in table.columns]
    first = _first_filled(cells)
    others = [cell for cell in cells[first + 1 :] if cell]
    if TOTAL.fullmatch(cells[first]) and all(map(is_number, others)):
        kind = "a row of totals"
    elif len(cells) > 1 and not others and is_footnote(cells, table.names):
        kind = "a footnote"
    elif others or table.names[first].strip():
        return None
    else:
        n_filled = pc.sum(pc.not_equal(table.columns[first], "")).as_py()
        return "empty but for a cell outside the table" if n_filled == 1 else None
    return None if _is_level(table, first, place) else kind


def _is_level(table: Table, position: int, place: int) -> bool:
    """Tell whether a cell's words also stand in another row that has more in it."""
    same = pc.equal(table.columns[position], table.columns[position][place]).to_numpy()
    same[place] = False
    alone = [""] * len(table.names)
    alone[position] = table.columns[position][place].as_py()
    return bool((same & ~_rows_reading(table, alone, same)).any())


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
