"""Finding a sheet's percentages, zero-padded numbers and merged cells.

Calamine gives the values of every kind of workbook quickly, but not their number formats. Only
those are looked up here, and an .xlsx or .xlsb sheet only if its workbook defines such a format.
"""

import io
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from analysis.inputs.files.number_formats import changes_meaning

# A row and a column, from 0.
Address = tuple[int, int]

# The formats that a workbook refers to by number alone.
BUILT_IN = {9: "0%", 10: "0.00%", 67: "0%", 68: "0.00%"}
# The kinds of record in a binary workbook.
ROW, FORMAT, STYLE, SHEET, CELL_STYLES, NUMBER_CELLS = 0, 44, 47, 156, 617, (2, 5, 9)
XLSX_ADDRESS = re.compile(rb"\sr=[\"']([A-Z]*)(\d+)")
XLSX_CELL = re.compile(rb"<(?:\w+:)?c\b")
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class CellStyles:
    """The code of each cell whose format changes its meaning, and the corners of merged cells."""

    formats: dict[Address, str]
    merged: list[tuple[Address, Address]] = field(default_factory=list)


def read_styles(path: Path, sheet: str) -> CellStyles:
    """Look up a sheet's styles. Merged cells are given only for .ods, as calamine has the rest."""
    if not is_zipfile(path):
        return CellStyles(_xls_formats(path, sheet))
    with ZipFile(path) as archive:
        parts = archive.namelist()
        if "xl/styles.xml" in parts:
            return CellStyles(_xlsx_formats(archive, sheet))
        if "xl/styles.bin" in parts:
            return CellStyles(_xlsb_formats(archive, sheet))
        return _ods_styles(archive, sheet) if "content.xml" in parts else CellStyles({})


def _telling_styles(format_ids: Iterable[int], own: dict[int, str]) -> dict[int, str]:
    """Give the code of each style, by its place in the workbook's list, that changes a meaning."""
    known = BUILT_IN | own
    codes = (known.get(number, "") for number in format_ids)
    return {style: code for style, code in enumerate(codes) if changes_meaning(code)}


def _sheet_part(archive: ZipFile, workbook: str, link_id: str) -> str:
    links = ElementTree.fromstring(archive.read(f"xl/_rels/{workbook}.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    return "xl/" + targets[link_id].removeprefix("/").removeprefix("xl/")


def _xlsx_formats(archive: ZipFile, sheet: str) -> dict[Address, str]:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {
        int(form.attrib["numFmtId"]): form.get("formatCode", "")
        for form in styles.iterfind("{*}numFmts/*")
    }
    format_ids = [int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/*")]
    codes = _telling_styles(format_ids, own)
    if not codes:
        return {}
    entries = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    link_ids = {
        entry.get("name"): value
        for entry in entries
        for key, value in entry.items()
        if key.endswith("}id")
    }
    return _xlsx_cells(archive.read(_sheet_part(archive, "workbook.xml", link_ids[sheet])), codes)


def _xlsx_cells(xml: bytes, codes: dict[int, str]) -> dict[Address, str]:
    """Search for the rows and for the cells in these styles. A parser would visit every cell."""
    styles = "|".join(map(str, codes)).encode()
    tags = re.compile(rb"<(?:\w+:)?(?:row\b|c\s(?=[^>]*?\bs=[\"'](%b)[\"']))[^>]*" % styles)
    found, row, row_start = {}, -1, 0
    for tag in tags.finditer(xml):
        # A row or a cell without an address follows the one before it.
        address = XLSX_ADDRESS.search(tag[0])
        if tag[1] is None:
            row, row_start = int(address[2]) - 1 if address else row + 1, tag.end()
        elif address:
            found[row, _column_number(address[1])] = codes[int(tag[1])]
        else:
            found[row, len(XLSX_CELL.findall(xml, row_start, tag.start()))] = codes[int(tag[1])]
    return found


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _xls_formats(path: Path, sheet: str) -> dict[Address, str]:
    import xlrd

    with xlrd.open_workbook(
        file_contents=path.read_bytes(), formatting_info=True, on_demand=True, logfile=io.StringIO()
    ) as book:
        own = {key: form.format_str for key, form in book.format_map.items() if form.format_str}
        codes = _telling_styles([style.format_key for style in book.xf_list], own)
        cells = book.sheet_by_name(sheet)
        return {
            (row, column): codes[cell.xf_index]
            for row, found in enumerate(cells.get_rows())
            for column, cell in enumerate(found)
            if cell.xf_index in codes
        }


def _xlsb_formats(archive: ZipFile, sheet: str) -> dict[Address, str]:
    own, format_ids = {}, list[int]()
    for kind, body in _records(archive.read("xl/styles.bin")):
        if kind == FORMAT:
            own[struct.unpack_from("<H", body)[0]] = _texts(body[2:])[0]
        elif kind == CELL_STYLES:
            format_ids = []  # Those so far were named styles, which no cell refers to.
        elif kind == STYLE:
            format_ids.append(struct.unpack_from("<H", body, 2)[0])
    codes = _telling_styles(format_ids, own)
    found: dict[Address, str] = {}
    if not codes:
        return found
    workbook = _records(archive.read("xl/workbook.bin"))
    entries = [_texts(body[8:]) for kind, body in workbook if kind == SHEET]
    link_ids = {name: link_id for link_id, name, *_ in entries}
    row = 0
    for kind, body in _records(archive.read(_sheet_part(archive, "workbook.bin", link_ids[sheet]))):
        if kind == ROW:
            row = struct.unpack_from("<I", body)[0]
        elif kind in NUMBER_CELLS:
            column, style = struct.unpack_from("<IH", body)
            if style in codes:
                found[row, column] = codes[style]
    return found


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record starts with its kind and its size, both written seven bits to a byte."""
    stream = io.BytesIO(content)

    def number() -> int:
        byte = ord(stream.read(1) or b"\0")
        return byte if byte < 128 else byte - 128 + 128 * number()

    while stream.tell() < len(content):
        yield number(), stream.read(number())


def _texts(body: bytes) -> list[str]:
    texts = []
    while len(body) >= 4:
        end = 4 + 2 * struct.unpack_from("<I", body)[0]
        texts.append(body[4:end].decode("utf-16-le", "replace"))
        body = body[end:]
    return texts


def _ods_styles(archive: ZipFile, sheet: str) -> CellStyles:
    """An OpenDocument cell states its own type, and the text that it shows."""
    styles, row, name = CellStyles({}), 0, None
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{ODS_TABLE}table":
                row, name = 0, element.get(f"{ODS_TABLE}name")
            elif event == "end" and element.tag == f"{ODS_TABLE}table-row":
                rows = range(row, row + _ods_count(element, "rows-repeated"))
                if name == sheet:
                    _add_ods_row(styles, element, rows)
                row = rows.stop
                element.clear()
    return styles


def _add_ods_row(styles: CellStyles, cells: ElementTree.Element, rows: range) -> None:
    column = 0
    for cell in cells:
        columns = range(column, column + _ods_count(cell, "columns-repeated"))
        column = columns.stop
        if (height := _ods_count(cell, "rows-spanned")) > 1:
            styles.merged.append(((rows[0], columns[0]), (rows[0] + height - 1, columns[0])))
        shown = cell.findtext("{*}p", "")
        if cell.get(ODS_TYPE) == "percentage":
            code = "0%"
        elif cell.get(ODS_TYPE) == "float" and re.fullmatch(r"0\d+", shown):
            code = "0" * len(shown)
        else:
            continue
        styles.formats |= {(row, place): code for row in rows for place in columns}


def _ods_count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{ODS_TABLE}number-{what}", 1))
