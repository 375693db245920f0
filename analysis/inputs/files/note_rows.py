"""Telling the notes below a table, and a row of units above it, from real rows.

A note holds no number, fills at most half of the table's width, and is out of place. A row that
merely has many gaps is not out of place.
"""

import re
from collections.abc import Collection

import pyarrow.compute as pc

from analysis.inputs.codebook.gaps import NUMBER_GAPS
from analysis.inputs.codebook.numbers import is_number
from analysis.inputs.files.summary_rows import NO_VALUE, Column
from analysis.inputs.files.table import Table

MOST_FOOTNOTES = 20
# A table this long shows how full its real rows are.
TELLING_ROWS = 10
# A reference mark or a bracket to start with, a heading such as "Source:", or five words.
SENTENCE = re.compile(r"[*#`†‡(¹²³]|.*(?::\s|\uff1a)\S|(?:\S+\s+){4}\S")


def count_footnotes(table: Table, columns: list[Column], short_rows: Collection[int]) -> int:
    """Count the last rows that are notes."""
    end = len(table.rows)
    first = end
    while first > max(end - MOST_FOOTNOTES, 1) and _is_sparse(table, columns, first - 1):
        first -= 1
    for row in range(first, end):
        if _stands_apart(table, columns, row):
            return end - row
        filled = _filled(columns, row)
        is_phrase = table.rows[row] in short_rows and " " in columns[filled[0]][row]
        if is_phrase or any(_is_out_of_place(columns[place], row, first) for place in filled):
            # Notes that are strewn over the columns start where the full rows end.
            is_strewn = filled[0] > _filled(columns, 0)[0] and first >= TELLING_ROWS
            return end - (first if is_strewn else row)
    return 0


def starts_with_units(columns: list[Column]) -> bool:
    """Tell a first row of units, questions or dashes: new words over numbers, and no number."""
    if not columns or len(columns[0].cells) <= TELLING_ROWS:
        return False
    filled = [column for column in columns if column[0] and column[0] not in NUMBER_GAPS]
    if any(is_number(c[0].lstrip("<>=≤≥")) or c[0] in c.sample[1:] for c in filled):
        return False
    units = {column[0] for column in filled if column.holds_numbers(TELLING_ROWS)}
    is_rule = bool(filled) and not "".join(column[0] for column in filled).strip("-=:")
    return is_rule or len(units) > 1


def _filled(columns: list[Column], row: int) -> list[int]:
    return [place for place, column in enumerate(columns) if column[row]] or [0]


def _is_sparse(table: Table, columns: list[Column], row: int) -> bool:
    filled = _filled(columns, row)
    if all(_is_outside(table, place) for place in filled):
        return True
    width = max(len(_filled(columns, 0)), sum(bool(name.strip()) for name in table.names))
    return 2 * len(filled) <= width and not any(is_number(columns[place][row]) for place in filled)


def _is_outside(table: Table, place: int) -> bool:
    """Tell whether a column has no name and a single cell."""
    if table.names[place].strip():
        return False
    return bool(pc.sum(pc.not_equal(table.columns[place], "")).as_py() == 1)


def _stands_apart(table: Table, columns: list[Column], row: int) -> bool:
    """The first empty row below the data ends the table, unless the same values go on."""
    filled = _filled(columns, row)
    if all(_is_outside(table, place) for place in filled):
        return True
    gaps = [empty for empty in table.empty_rows if table.rows[0] < empty < table.rows[row]]
    goes_on = any(columns[i][row] in {*NO_VALUE, *columns[i].sample[:row]} for i in filled)
    return bool(gaps) and gaps[0] > table.rows[row - 1] and not goes_on


def _is_out_of_place(column: Column, row: int, n_above: int) -> bool:
    """Words under numbers are out of place, and so is a sentence under anything but sentences."""
    cell, above = column[row], column.sample[:n_above]
    if cell in NO_VALUE or cell in above:
        return False
    if column.holds_numbers(n_above):
        return any(map(str.isalpha, cell)) or SENTENCE.match(cell) is not None
    return SENTENCE.match(cell) is not None and not any(map(SENTENCE.match, above))
