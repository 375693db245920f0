"""CSV, TSV and other delimited text, compressed or not."""

import csv
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import pyarrow as pa

from analysis.core.errors import DataError
from analysis.inputs.files.header import TOP_ROWS, find_header
from analysis.inputs.files.layout import trim_body, trim_ends
from analysis.inputs.files.rows import BLOCK_BYTES, lines, parse_rows, ragged
from analysis.inputs.files.table import Table, check_size
from analysis.inputs.read_options import ReadOptions

# A file of numbers has too few letters to tell one code page from another: given a free choice,
# the detector takes many Western European files for Thai or Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
DIALECT_LINES, DIALECT_CHARACTERS = 50, 2**16


def read_delimited(path: Path, options: ReadOptions, every_row: bool) -> Table:
    """Read every cell as text."""
    content, encoding = _as_utf8(_unpack(path), options.encoding)
    delimiter = options.delimiter or _find_delimiter(content)
    records = csv.reader(lines(content), delimiter=delimiter, skipinitialspace=True)
    top = list(islice(records, TOP_ROWS + (options.header_row or 0)))
    header = find_header(top, options)
    names, header_row = header.names, header.last_row
    body = [row for row in top[header_row:] if "".join(row).strip()]
    # A surplus cell between bare commas is more likely half of a number.
    if (delimiter != "," or content.startswith(b'"')) and _has_row_names(names, body):
        names = ["", *names]
    elif body and not "".join(names[len(body[0]) :] + body[0][len(names) :]).strip():
        # Take on the rows' own trailing separators, or each row would be mended one by one.
        names = (names + [""] * len(body[0]))[: len(body[0])]

    columns, rows, short = parse_rows(content, delimiter, names, header_row, options.skip_rows)
    separated = f"Text separated by {DELIMITERS.get(delimiter, repr(delimiter))}"
    facts = {"Format": separated, "Encoding": encoding}
    table = Table(names, columns, rows, facts, delimiter=delimiter)
    if not options.encoding and encoding == "Windows-1252":
        table.notes.append(
            "The file is not Unicode, and was read as Western European text. If letters look "
            "wrong, give its encoding (--encoding), such as cp1250 or cp1251."
        )
    trim_body(table, header, options)
    footnotes = trim_ends(table, options, every_row, short)
    if misplaced := sorted(short.keys() - footnotes):
        raise DataError(ragged(misplaced[0], short[misplaced[0]], len(names)))
    return table


def _unpack(path: Path) -> bytes:
    blocks, size = [], 0
    # Python opens the file, so that any name works whatever the system's locale.
    codec = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(path.suffix.lower())
    if codec is None:
        return path.read_bytes()
    with path.open("rb") as file, pa.input_stream(file, compression=codec) as stream:
        while block := stream.read(BLOCK_BYTES):
            blocks.append(block)
            size += len(block)
            check_size(n_bytes=size)
    return b"".join(blocks)


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if not content:
        raise DataError("The file is empty.")
    if encoding is None:
        found = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)
        encoding = found["encoding"]
    if encoding is None:
        raise DataError(
            "The file does not look like text. Its name should end as its format does (.xlsx, "
            ".parquet, .sas7bdat, .xpt, .dta, .sav, .csv.gz). If it is text, give its encoding "
            "(--encoding)."
        )
    try:
        utf8 = content.decode(encoding).replace("\ufeff", "").encode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(
            f"Line {line:,} is not {encoding} text. Give the file's encoding (--encoding), "
            "or save it as UTF-8."
        ) from None
    # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
    utf8 = utf8.replace(b"\0", b"").removesuffix(b"\x1a")
    return utf8 if utf8.endswith(b"\n") else utf8 + b"\n", encoding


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
