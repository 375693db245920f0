"""Parsing the rows below a text file's header, and keeping their numbers for messages."""

import csv
import io
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.core.arrays import Ints
from analysis.core.errors import DataError
from analysis.core.formatting import format_count
from analysis.inputs.codebook.numbers import is_number
from analysis.inputs.files.table import contains

BLOCK_BYTES = 2**22

OddRowHandler = Callable[[pyarrow.csv.InvalidRow], str]


class Place(NamedTuple):
    """How many of a file's rows and lines come before some of its text."""

    rows: int = 0
    lines: int = 0


START = Place()


class ParsedRows(NamedTuple):
    """Columns of text, their row numbers, and the size of each row that must be a footnote."""

    columns: list[pa.ChunkedArray]
    rows: Ints
    short: dict[int, int]
    last_row: int


def lines(content: bytes) -> io.TextIOWrapper:
    """Give UTF-8 text line by line, with its line ends."""
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")


def parse_rows(
    content: bytes,
    delimiter: str,
    names: list[str],
    header_row: int,
    skip_rows: list[int],
    after: Place = START,
) -> ParsedRows:
    """Parse what follows the header, which is row 0 in text that has none."""
    start = _header_end(content, delimiter, header_row)
    is_quoted = content.find(b'"', start) >= 0
    keys = [str(place) for place in range(len(names))]

    def parse(handler: OddRowHandler | None) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:]),
            # On the parser's own threads, an odd row would come without its number.
            pyarrow.csv.ReadOptions(
                column_names=keys, use_threads=handler is None, block_size=BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=is_quoted,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.string()), check_utf8=False
            ),
        )

    odd = _OddRows(delimiter, names, skip_rows, after.rows + max(header_row, 1))
    try:
        table = parse(None)
    except pa.ArrowInvalid:
        try:
            table = parse(odd.set_aside)
        except pa.ArrowInvalid as error:
            if is_quoted:
                check_quotes(content, delimiter, after)
            raise DataError(odd.fault or f"The file cannot be read: {error}") from None

    last_row = odd.first + len(table) + len(odd.cells) - 1
    table, rows = odd.put_back(table)
    columns = table.columns
    if is_quoted:
        if any(contains(cells, "\n") or contains(cells, "\r") for cells in columns):
            check_quotes(content, delimiter, after)
        columns = [_unquote(cells) if contains(cells, '"') else cells for cells in columns]
    return ParsedRows(columns, rows, odd.short, last_row)


def ragged(row: int, n_cells: int, width: int) -> str:
    """Word the error for a row of the wrong size."""
    return (
        f"Row {row:,} has {format_count(n_cells, 'cell')} where the header has {width:,}. Mend "
        f"it, or leave it out with skip_rows (--skip-rows {row}). If the separator or the header "
        "was misjudged, give delimiter (--delimiter) or header_row (--header-row)."
    )


class _OddRows:
    """The rows whose size is not the header's: empty ones, footnotes and faults."""

    def __init__(self, delimiter: str, names: list[str], skip_rows: list[int], first: int) -> None:
        self.delimiter, self.names, self.unwanted = delimiter, names, set(skip_rows)
        named = (place for place, name in enumerate(names, 1) if name.strip())
        self.n_named = max(named, default=len(names))
        self.first = first
        self.cells: dict[int, list[str]] = {}
        self.short: dict[int, int] = {}
        self.fault = ""

    def set_aside(self, row: pyarrow.csv.InvalidRow) -> str:
        """Keep a row's cells for later, or stop the parser if they cannot be placed."""
        number, width = self.first + row.number - 1, len(self.names)
        cells = next(csv.reader([row.text], delimiter=self.delimiter, skipinitialspace=True), [])
        filled = [place for place, cell in enumerate(cells) if cell.strip()]
        is_short = len(cells) < self.n_named
        if number in self.unwanted or not filled:
            cells = []
        elif filled[-1] >= width or (is_short and any(map(is_number, cells))):
            self.fault = ragged(number, len(cells), width)
            return "error"
        elif is_short:
            self.short[number] = len(cells)
            cells[filled[0] :] = [self.delimiter.join(cells[filled[0] :])]
        self.cells[number] = cells and (cells + [""] * width)[:width]
        return "skip"

    def put_back(self, table: pa.Table) -> tuple[pa.Table, Ints]:
        """Give the table with the rows that hold something in their places, and all row numbers."""
        rows = np.arange(self.first, self.first + len(table) + len(self.cells))
        if self.cells:
            rows = np.delete(rows, [number - self.first for number in self.cells])
        mended = {number: cells for number, cells in self.cells.items() if cells}
        if not mended:
            return table, rows
        extra = pa.table(list(zip(*mended.values(), strict=True)), schema=table.schema)
        rows = np.append(rows, list(mended))
        order = np.argsort(rows, kind="stable")
        return pa.concat_tables([table, extra]).take(order), rows[order]


def _header_end(content: bytes, delimiter: str, header_row: int) -> int:
    """Find the header's line end. From there it parses as an empty row, so there is always one."""
    records = csv.reader(lines(content), delimiter=delimiter, skipinitialspace=True)
    list(islice(records, header_row))
    if records.line_num > header_row:
        check_quotes(content, delimiter, START)
    return max(len("".join(islice(lines(content), records.line_num)).encode()) - 1, 0)


def check_quotes(content: bytes, delimiter: str, after: Place) -> None:
    """A quotation mark that is never closed would swallow the rows below it."""
    records = csv.reader(lines(content), delimiter=delimiter, strict=True)
    end = 0
    try:
        for _ in records:
            end = records.line_num
    except csv.Error:
        if records.line_num > end + 1:
            raise DataError(
                f'A quotation mark (") on line {after.lines + end + 1:,} is not closed. '
                "Close or remove it."
            ) from None


def _unquote(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """After ``, `` the parser takes quotation marks for part of the cell."""
    return pc.replace_substring_regex(cells, r'^ +"([^"]*)" *$', r"\1")
