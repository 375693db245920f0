"""Delimited text of any size, as tables of some thousands of rows each."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from analysis.inputs.files.delimited import Dialect, check_short_rows
from analysis.inputs.files.layout import (
    drop_columns,
    empty_columns,
    repeats_note,
    trim_body,
    trim_ends,
)
from analysis.inputs.files.rows import Place, check_quotes, lines, parse_rows
from analysis.inputs.files.table import Table
from analysis.inputs.files.text import as_utf8, byte_blocks, ended, find_encoding
from analysis.inputs.read_options import ReadOptions

PART_BYTES = 2**24
# A shorter part joins the one before it, so that footnotes are judged beside real rows.
FEWEST_ROWS = 100


def read_delimited_parts(path: Path, options: ReadOptions) -> Iterator[Table]:
    """Give every row as text. Each part has the notes and empty rows that are its own."""
    encoding = options.encoding or find_encoding(byte_blocks(path, PART_BYTES))
    unused = None
    for part in _Reader(path, options, encoding).parts():
        if unused is None:
            unused = empty_columns(part)
            if unused:
                # The first part's columns must be those of the last.
                for other in _Reader(path, options, encoding).parts():
                    unused &= empty_columns(other)
        drop_columns(part, unused)
        yield part


class _Reader:
    """One pass through a file."""

    dialect: Dialect

    def __init__(self, path: Path, options: ReadOptions, encoding: str) -> None:
        self.blocks = as_utf8(byte_blocks(path, PART_BYTES), encoding)
        self.options, self.encoding = options, encoding
        self.place, self.last_filled = Place(), 0
        self.short: dict[int, int] = {}
        self.n_repeats, self.first_repeat = 0, 0

    def parts(self) -> Iterator[Table]:
        tables = map(self._parse, self._whole_rows(self.blocks))
        held, is_first = next(tables), True
        held.notes += self.dialect.notes
        for table in tables:
            if min(len(held.rows), len(table.rows)) < FEWEST_ROWS:
                held = _joined(held, table)
                continue
            short = {row: size for row, size in self.short.items() if row < table.rows[0]}
            check_short_rows(short, len(held.names))
            if is_first:
                trim_ends(held, self.options, every_row=True, has_bottom=False)
            yield held
            held, is_first = table, False
        if self.n_repeats:
            held.notes.append(repeats_note(self.n_repeats, self.first_repeat))
        footnotes = trim_ends(held, self.options, True, self.short, has_top=is_first)
        check_short_rows(self.short, len(held.names), footnotes)
        yield held

    def _whole_rows(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """Cut the text between rows. A block's last row may be unfinished, so it waits."""
        waiting = b""
        for block in blocks:
            if len(waiting) > PART_BYTES // 2:
                delimiter = self._dialect_of(waiting).delimiter
                if cut := _last_row_start(waiting, delimiter, self.place):
                    yield waiting[:cut]
                    waiting = waiting[cut:]
            waiting += block
        yield ended(waiting)

    def _dialect_of(self, content: bytes) -> Dialect:
        if not hasattr(self, "dialect"):
            self.dialect = Dialect.find(content, self.encoding, self.options)
            self.last_filled = self.dialect.header.last_row
        return self.dialect

    def _parse(self, content: bytes) -> Table:
        dialect, skipped = self._dialect_of(content), self.options.skip_rows
        header_row = 0 if self.place.rows else dialect.header.last_row
        parsed = parse_rows(
            content, dialect.delimiter, dialect.names, header_row, skipped, self.place
        )
        self.short |= parsed.short
        self.place = Place(parsed.last_row, self.place.lines + content.count(b"\n"))
        table = dialect.table(parsed)
        repeats = trim_body(table, dialect.header, self.options, after=self.last_filled)
        self.last_filled = max([self.last_filled, *table.rows[-1:], *repeats[-1:]])
        if len(repeats):
            self.n_repeats += len(repeats)
            self.first_repeat = self.first_repeat or repeats[0]
        return table


def _last_row_start(content: bytes, delimiter: str, place: Place) -> int:
    if b'"' not in content:
        return max(content.rfind(b"\n", 0, -1), content.rfind(b"\r", 0, -2)) + 1
    # A quoted cell may hold line ends, and a quotation mark within a cell quotes nothing.
    records, start, end = csv.reader(lines(content), delimiter=delimiter), 0, 0
    try:
        for _ in records:
            start, end = end, records.line_num
    except csv.Error:
        # A cell too long for this parser, or else a quotation that never ends.
        check_quotes(content, delimiter, place)
        return content.rfind(b"\n", 0, -1) + 1
    return len("".join(islice(lines(content), start)).encode())


def _joined(first: Table, second: Table) -> Table:
    pairs = zip(first.columns, second.columns, strict=True)
    return replace(
        first,
        columns=[pa.chunked_array(a.chunks + b.chunks, a.type) for a, b in pairs],
        rows=np.append(first.rows, second.rows),
        empty_rows=first.empty_rows + second.empty_rows,
    )
