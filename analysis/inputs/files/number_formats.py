"""The number formats that change what a workbook's cell means: 0.9 as 90%, and 7 as 007."""

import re
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

# The format code of each cell that has such a format, by row and column from 0.
CellFormats = dict[tuple[int, int], str]

# The codes that a workbook refers to by number alone.
BUILT_IN = {9: "0%", 10: "0.00%", 67: "0%", 68: "0.00%"}
# Quoted text, escaped signs, padding and colours, none of which changes the number.
DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
ZERO_PADDED = re.compile(r"(00+)(?:\.0+)?")
THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
EXCEL_DIGITS = 15


def plain_number(number: float) -> str:
    """Write a stored number so that it reads back the same under either decimal mark."""
    return _unambiguous(repr(number).removesuffix(".0"))


def formatted_number(number: float, code: str) -> str:
    """Write a number as its format means it, with every digit that the format rounds away."""
    digits = _digits(code)
    if "%" in digits:
        percent = Decimal(f"{number:.{EXCEL_DIGITS}g}").scaleb(2)
        return _unambiguous(f"{percent:f}") + "%"
    padding = ZERO_PADDED.fullmatch(digits)
    if padding is None or number < 0:
        return plain_number(number)
    whole, point, decimals = plain_number(number).partition(".")
    return whole.zfill(len(padding[1])) + point + decimals


def changes_meaning(code: str) -> bool:
    """Tell whether a format shows a percentage or leading zeros."""
    digits = _digits(code)
    return "%" in digits or ZERO_PADDED.fullmatch(digits) is not None


def _digits(code: str) -> str:
    return DECORATION.sub("", code).partition(";")[0].strip()


def _unambiguous(text: str) -> str:
    """A fourth decimal keeps a stored 1.234 from ever being taken for 1234."""
    return f"{text}0" if text[-4:-3] == "." and THREE_DECIMALS.fullmatch(text) else text


def xlsx_formats(path: Path, sheet: str) -> CellFormats:
    """Find the cells with such a format. A workbook that defines none is not read again."""
    found: CellFormats = {}
    with ZipFile(path) as archive:
        codes = _xlsx_styles(archive)
        if not codes:
            return found
        row = column = -1

        def visit(tag: str, attributes: dict[str, str]) -> None:
            nonlocal row, column
            # A row or a cell without an address follows the one before it.
            if tag.endswith(" c"):
                column += 1
                if attributes.get("s") in codes:
                    if "r" in attributes:
                        column = _column_number(attributes["r"])
                    found[row, column] = codes[attributes["s"]]
            elif tag.endswith(" row"):
                row, column = int(attributes.get("r", row + 2)) - 1, -1

        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = visit
        with archive.open(_xlsx_part(archive, sheet)) as cells:
            parser.ParseFile(cells)
    return found


def _xlsx_styles(archive: ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    known = BUILT_IN | {
        int(form.attrib["numFmtId"]): form.attrib["formatCode"]
        for form in styles.iterfind("{*}numFmts/*")
    }
    codes = [known.get(int(xf.get("numFmtId", 0)), "") for xf in styles.iterfind("{*}cellXfs/*")]
    return {str(style): code for style, code in enumerate(codes) if changes_meaning(code)}


def _xlsx_part(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    entry = next(entry for entry in sheets if entry.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _column_number(address: str) -> int:
    number = 0
    for letter in address.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
