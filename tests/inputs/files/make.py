"""Write the files in this folder, in formats that no dependency of the package can write.

    pip install odfpy xlwt pyxlsbwriter
    python tests/inputs/files/make.py

The SAS files come from the ReadStat C library, as compiled into pyreadstat on Linux.
"""

import ctypes as c
import re
from datetime import date, datetime
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import xlwt
from odf import opendocument, table, text
from pyreadstat import _readstat_writer
from pyxlsbwriter import XlsbWriter

HERE = Path(__file__).parent
EMPTY = [None] * 6
SHEET = [
    EMPTY,
    ["Cohort", *EMPTY[1:]],
    [None, "id", "âge", "dose", "seen", "died"],
    [None, "007", 54, 1.234, date(2024, 1, 31), True],
    EMPTY,
    [None, "008", 61, "NA", None, False],
    [None, "009", 47, 3, datetime(2024, 2, 1, 9, 30), True],
]
# Each column's format and cells. 23,406 days from 1960 is 31 January 2024.
COLUMNS = {
    "smoke": ("SMOKE", [3, 1, 2, None]),
    "died": ("YESNO3.", [0, 1, 1, 0]),
    "sex": ("$SEX", ["M", "F", "F", ""]),
    "age": ("AGE", [40, 51, 62, 999]),
    "seen": ("DATE9.", [23406, 23407, None, 23408]),
}
FORMATS = {
    "SMOKE": {1: "Never", 2: "Former", 3: "Current"},
    "YESNO": {0: "No", 1: "Yes"},
    "$SEX": {"F": "Féminin", "M": "Masculin"},
    "AGE": {999: "Unknown"},
}
STRING, DOUBLE = 0, 5
READSTAT = c.CDLL(_readstat_writer.__file__)


def write_workbooks():
    pd.DataFrame(SHEET, dtype=object).to_excel(HERE / "cohort.ods", header=False, index=False)
    with XlsbWriter(str(HERE / "cohort.xlsb")) as book:
        book.add_sheet("Sheet1")
        book.write_sheet(SHEET)
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for row, cells in enumerate(SHEET):
        for place, cell in enumerate(cells):
            shown = "yyyy-mm-dd" if isinstance(cell, date) else "General"
            sheet.write(row, place, cell, xlwt.easyxf(num_format_str=shown))
    book.save(HERE / "cohort.xls")


def restyle_xlsb(path):
    """The writer has only two date styles. Turn them into 0% and 00000, for columns B and C."""
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    day, zeros = (code.encode("utf-16-le") for code in (r"yyyy\-mm\-dd", "00000;-00000"))
    styles = parts["xl/styles.bin"].replace(b"\x0c\0\0\0" + day, b"\x0c\0\0\0" + zeros)
    parts["xl/styles.bin"] = styles.replace(b"\x2f\x10\0\0\xa4", b"\x2f\x10\0\0\x09")
    number_cell = rb"(\x05\x10|\x02\x0c)([\x01\x02])\0\0\0\0"
    sheet = "xl/worksheets/sheet1.bin"
    parts[sheet] = re.sub(number_cell, rb"\1\2\0\0\0\2", parts[sheet])
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def write_formats():
    """The same percentages and zero-padded numbers in each format, beside a merged cell."""
    names, rows = ["site", "used", "zip"], [(0.9, 501), (0.125, 12345)]
    with XlsbWriter(str(HERE / "formats.xlsb")) as book:
        book.add_sheet("Sheet1")
        book.write_sheet([names, *(["A", *row] for row in rows)])
    restyle_xlsb(HERE / "formats.xlsb")

    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for place, name in enumerate(names):
        sheet.write(0, place, name)
    sheet.write_merge(1, 2, 0, 0, "A")
    for row, (used, code) in enumerate(rows, 1):
        sheet.write(row, 1, used, xlwt.easyxf(num_format_str="0%"))
        sheet.write(row, 2, code, xlwt.easyxf(num_format_str="00000"))
    book.save(HERE / "formats.xls")

    def cell(shown, valuetype="string", **attributes):
        made = table.TableCell(valuetype=valuetype, **attributes)
        made.addElement(text.P(text=shown))
        return made

    sites = [cell("A", numberrowsspanned=2), table.CoveredTableCell()]
    body = [
        [site, cell(f"{x:.0%}", "percentage", value=x), cell(f"{code:05}", "float", value=code)]
        for site, (x, code) in zip(sites, rows, strict=True)
    ]
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet1")
    for cells in [map(cell, names), *body]:
        sheet.addElement(row := table.TableRow())
        for made in cells:
            row.addElement(made)
    book.spreadsheet.addElement(sheet)
    book.save(HERE / "formats.ods")


def readstat(name, *arguments):
    function = getattr(READSTAT, f"readstat_{name}")
    function.restype = c.c_void_p
    return c.c_void_p(function(*(a.encode() if isinstance(a, str) else a for a in arguments)))


def write_sas(name, fill):
    with (HERE / name).open("wb") as file:
        sink = c.CFUNCTYPE(c.c_ssize_t, c.c_void_p, c.c_size_t, c.c_void_p)(
            lambda start, size, _: file.write(c.string_at(start, size))
        )
        writer = readstat("writer_init")
        readstat("set_data_writer", writer, sink)
        fill(writer)
        readstat("end_writing", writer)


def fill_data(writer):
    variables = []
    for name, (form, _) in COLUMNS.items():
        kind = STRING if form.startswith("$") else DOUBLE
        variables.append(readstat("add_variable", writer, name, kind, c.c_size_t(8)))
        readstat("variable_set_format", variables[-1], form)
    readstat("begin_writing_sas7bdat", writer, None, c.c_long(4))
    for row in zip(*(cells for _, cells in COLUMNS.values()), strict=True):
        readstat("begin_row", writer)
        for variable, cell in zip(variables, row, strict=True):
            if cell is None:
                readstat("insert_missing_value", writer, variable)
            elif isinstance(cell, str):
                readstat("insert_string_value", writer, variable, cell)
            else:
                readstat("insert_double_value", writer, variable, c.c_double(cell))
        readstat("end_row", writer)


def fill_catalog(writer):
    for name, labels in FORMATS.items():
        is_text = name.startswith("$")
        form = readstat("add_label_set", writer, STRING if is_text else DOUBLE, name)
        for code, label in labels.items():
            if is_text:
                readstat("label_string_value", form, code, label)
            else:
                readstat("label_double_value", form, c.c_double(code), label)
    readstat("begin_writing_sas7bcat", writer, None)


write_workbooks()
write_formats()
write_sas("cohort.sas7bdat", fill_data)
write_sas("cohort.sas7bcat", fill_catalog)
