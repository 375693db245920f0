"""CSV, TSV and other delimited text, compressed or not."""

import csv
import io
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.core.arrays import Ints
from analysis.core.errors import DataError
from analysis.core.formatting import format_count
from analysis.inputs.read_options import ReadOptions
from analysis.inputs.reading.layout import TOP_ROWS, find_header, is_footnote, trim_margins
from analysis.inputs.reading.table import Table, check_size, contains

# A file of numbers has too few letters to tell one code page from another: given a free choice,
# the detector takes many Western European files for Thai or Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
DIALECT_LINES = 50
BLOCK_BYTES = 2**22


def read_delimited(path: Path, options: ReadOptions) -> Table:
    """Read every cell as text."""
    content, encoding = _as_utf8(_unpack(path), options.encoding)
    delimiter = options.delimiter or _find_delimiter(content)
    records = csv.reader(_lines(content), delimiter=delimiter, skipinitialspace=True)
    top = list(islice(records, TOP_ROWS + (options.header_row or 0)))
    header_row = find_header(top, options)
    names = top[header_row - 1] if header_row else [""] * max(map(len, top))
    body = [row for row in top[header_row:] if "".join(row).strip()]
    # A surplus cell between bare commas is more likely half of a number.
    if (delimiter != "," or content.startswith(b'"')) and _has_row_names(names, body):
        names = ["", *names]
    elif body and not "".join(names[len(body[0]) :] + body[0][len(names) :]).strip():
        # Take on the rows' own trailing separators, or each row would be mended one by one.
        names = (names + [""] * len(body[0]))[: len(body[0])]

    columns, rows, short = _parse(content, delimiter, names, header_row, options)
    if b'"' in content:
        if any(contains(cells, "\n") or contains(cells, "\r") for cells in columns):
            _check_quotes(content, delimiter)
        columns = [_unquote(cells) if contains(cells, '"') else cells for cells in columns]
    separated = f"Text separated by {DELIMITERS.get(delimiter, repr(delimiter))}"
    facts = {"Format": separated, "Encoding": encoding}
    table = Table(names, columns, rows, facts, delimiter=delimiter)
    if not options.encoding and encoding == "Windows-1252":
        table.notes.append(
            "The file is not Unicode, and was read as Western European text. If letters look "
            "wrong, give its encoding (--encoding), such as cp1250 or cp1251."
        )
    trim_margins(table, header_row, options)
    if short and len(misplaced := np.intersect1d(list(short), table.rows)):
        raise DataError(_ragged(misplaced[0], short[misplaced[0]], len(names)))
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
    encoding = (
        encoding
        or chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise DataError(
            "The file does not look like text. Its name should end as its format does (.xlsx, "
            ".parquet, .sas7bdat, .xpt, .dta, .sav, .csv.gz). If it is text, give its encoding "
            "(--encoding)."
        )
    try:
        is_ascii = encoding == "ascii" and content.isascii()
        utf8 = content if is_ascii else content.decode(encoding).replace("\ufeff", "").encode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(
            f"Line {line:,} is not {encoding} text. Give the file's encoding (--encoding), "
            "or save it as UTF-8."
        ) from None
    # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
    utf8 = utf8.replace(b"\0", b"").removesuffix(b"\x1a")
    return utf8 if utf8.endswith(b"\n") else utf8 + b"\n", encoding


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")


def _find_delimiter(content: bytes) -> str:
    sample = "".join(islice(_lines(content[:BLOCK_BYTES]), DIALECT_LINES))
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


def _parse(
    content: bytes, delimiter: str, names: list[str], header_row: int, options: ReadOptions
) -> tuple[list[pa.ChunkedArray], Ints, dict[int, int]]:
    """Give the columns, their row numbers, and the size of each row that must be a footnote."""
    width = len(names)
    n_named = max((place for place, name in enumerate(names, 1) if name.strip()), default=width)
    odd: dict[int, list[str]] = {}
    short: dict[int, int] = {}
    faults = []
    unwanted = set(options.skip_rows)

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        cells = next(csv.reader([row.text], delimiter=delimiter, skipinitialspace=True), [])
        filled = [place for place, cell in enumerate(cells) if cell.strip()]
        if row.number <= header_row or row.number in unwanted or not filled:
            cells = []
        elif filled[-1] >= width or (1 < len(cells) < n_named and not is_footnote(cells, names)):
            faults.append(_ragged(row.number, len(cells), width))
            return "error"
        elif len(cells) < n_named:
            short[row.number] = len(cells)
            cells[filled[0] :] = [delimiter.join(cells[filled[0] :])]
        odd[row.number] = cells
        return "skip"

    keys = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # Only a single thread knows the number of a row that it sets aside.
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=b'"' in content,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        _check_quotes(content, delimiter)
        raise DataError(faults[0] if faults else f"The file cannot be read: {error}") from None

    rows = np.delete(np.arange(1, len(table) + len(odd) + 1), [row - 1 for row in odd])
    mended = {row: (cells + [""] * width)[:width] for row, cells in odd.items() if cells}
    if mended:
        extra = pa.table(list(zip(*mended.values(), strict=True)), schema=table.schema)
        rows = np.append(rows, list(mended))
        order = np.argsort(rows, kind="stable")
        table, rows = pa.concat_tables([table, extra]).take(order), rows[order]
    return table.columns, rows, short


def _ragged(row: int, n_cells: int, width: int) -> str:
    return (
        f"Row {row:,} has {format_count(n_cells, 'cell')} where the header has {width:,}. Mend "
        f"it, or leave it out with skip_rows (--skip-rows {row}). If the separator or the header "
        "was misjudged, give delimiter (--delimiter) or header_row (--header-row)."
    )


def _check_quotes(content: bytes, delimiter: str) -> None:
    """A quotation mark that is never closed would swallow the rows below it."""
    records = csv.reader(_lines(content), delimiter=delimiter, strict=True)
    end = 0
    try:
        for _ in records:
            end = records.line_num
    except csv.Error:
        if records.line_num > end + 1:
            raise DataError(
                f'A quotation mark (") on line {end + 1:,} is not closed. Close or remove it.'
            ) from None


def _unquote(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """After ``, `` the parser takes quotation marks for part of the cell."""
    return pc.replace_substring_regex(cells, r'^ +"([^"]*)" *$', r"\1")
