"""CSV, TSV and other delimited text, compressed or not."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import clevercsv

from analysis.core.errors import DataError
from analysis.inputs.files.header import TOP_ROWS, Header, find_header
from analysis.inputs.files.layout import trim_table
from analysis.inputs.files.rows import BLOCK_BYTES, ParsedRows, lines, parse_rows, ragged
from analysis.inputs.files.table import Table
from analysis.inputs.files.text import read_text
from analysis.inputs.read_options import ReadOptions

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
DIALECT_LINES, DIALECT_CHARACTERS = 50, 2**16
NOT_UNICODE = (
    "The file is not Unicode, and was read as Western European text. If letters look "
    "wrong, give its encoding (--encoding), such as cp1250 or cp1251."
)


@dataclass(frozen=True)
class Dialect:
    """How a text file is written. ``names`` has an entry for each cell of a row."""

    encoding: str
    delimiter: str
    header: Header
    names: list[str]
    notes: list[str]

    @classmethod
    def find(cls, content: bytes, encoding: str, options: ReadOptions) -> Self:
        """Judge by the first rows of the text, which is UTF-8 by now."""
        delimiter = options.delimiter or _find_delimiter(content)
        records = csv.reader(lines(content), delimiter=delimiter, skipinitialspace=True)
        top = list(islice(records, TOP_ROWS + (options.header_row or 0)))
        header = find_header(top, options)
        names = header.names
        body = [row for row in top[header.last_row :] if "".join(row).strip()]
        # A surplus cell between bare commas is more likely half of a number.
        if (delimiter != "," or content.startswith(b'"')) and _has_row_names(names, body):
            names = ["", *names]
        elif body and not "".join(names[len(body[0]) :] + body[0][len(names) :]).strip():
            # Take on the rows' own trailing separators, or each row would be mended one by one.
            names = (names + [""] * len(body[0]))[: len(body[0])]
        is_assumed = not options.encoding and encoding == "Windows-1252"
        return cls(encoding, delimiter, header, names, [NOT_UNICODE] if is_assumed else [])

    def table(self, parsed: ParsedRows) -> Table:
        """Make a table of some of the file's rows."""
        separated = f"Text separated by {DELIMITERS.get(self.delimiter, repr(self.delimiter))}"
        facts = {"Format": separated, "Encoding": self.encoding}
        return Table(self.names, parsed.columns, parsed.rows, facts, delimiter=self.delimiter)


def read_delimited(path: Path, options: ReadOptions, every_row: bool) -> Table:
    """Read every cell as text."""
    content, encoding = read_text(path, options.encoding)
    dialect = Dialect.find(content, encoding, options)
    header_row = dialect.header.last_row
    parsed = parse_rows(content, dialect.delimiter, dialect.names, header_row, options.skip_rows)
    table = dialect.table(parsed)
    table.notes += dialect.notes
    footnotes = trim_table(table, dialect.header, options, every_row, parsed.short)
    check_short_rows(parsed.short, len(dialect.names), footnotes)
    return table


def check_short_rows(short: dict[int, int], width: int, footnotes: Collection[int] = ()) -> None:
    """Refuse a row with too few cells, unless it is a footnote."""
    if misplaced := sorted(short.keys() - footnotes):
        raise DataError(ragged(misplaced[0], short[misplaced[0]], width))


def _find_delimiter(content: bytes) -> str:
    sample = "".join(lines(content[:BLOCK_BYTES]).readlines(DIALECT_CHARACTERS)[:DIALECT_LINES])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(DELIMITERS))
    if dialect is None:
        raise DataError("It is not clear what separates the cells. Give delimiter (--delimiter).")
    return dialect.delimiter or ","


def _has_row_names(names: list[str], body: list[list[str]]) -> bool:
    """R's write.table starts each row with a unique name, for which the header has no cell."""
    firsts = [row[0] for row in body]
    counted = [int(first) for first in firsts if first.isdecimal()]
    return (
        all(len(row) == len(names) + 1 for row in body)
        and len(set(firsts)) == len(body) > 2
        and counted == sorted(counted)
        and any(row[-1].strip() for row in body)
    )
