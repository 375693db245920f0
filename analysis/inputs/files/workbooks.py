"""Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.inputs.files.layout import TOP_ROWS, find_header, trim_margins
from analysis.inputs.files.number_formats import formatted_number, plain_number, xlsx_formats
from analysis.inputs.files.table import Table, check_size
from analysis.inputs.read_options import ReadOptions


def read_workbook(path: Path, options: ReadOptions, every_row: bool) -> Table:
    """Read one sheet as text, so that it is laid out and typed by the same rules as a CSV file."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(n_bytes=sum(part.file_size for part in archive.infolist()))
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            name = _choose_sheet(workbook, options.sheet)
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            # One stray cell far out brings a great many empty rows with it.
            rows = enumerate(sheet.iter_rows(), 1)
            grid = {number: row for number, row in rows if row.count("") < len(row)}
    except CalamineError as error:
        if "limit" in str(error):
            raise DataError(
                "A sheet spans too many cells. If a stray one lies far from the table, delete it: "
                "in Excel, Ctrl+End goes there."
            ) from None
        raise DataError(
            f"The file cannot be read as a workbook ({error}). If it has a password, save a copy "
            "without one; if it is really text, end its name in .csv."
        ) from None
    if grid and path.suffix.lower() in (".xlsx", ".xlsm") and zipfile.is_zipfile(path):
        first = (sheet.start or (0, 0))[1]
        for (row, column), code in xlsx_formats(path, name).items():
            cells = grid.get(row + 1, [])
            cell = cells[column - first] if 0 <= column - first < len(cells) else ""
            if isinstance(cell, float):
                cells[column - first] = formatted_number(cell, code)
    last_top = min(max(grid, default=0), TOP_ROWS + (options.header_row or 0))
    top = [list(map(_as_text, grid.get(number, ()))) for number in range(1, last_top + 1)]
    header_row = find_header(top, options)
    columns = list(zip(*grid.values(), strict=True))
    table = Table(
        top[header_row - 1] if header_row else [""] * len(columns),
        [pa.chunked_array([list(map(_as_text, cells))]) for cells in columns],
        np.array(list(grid)),
        {"Format": "Workbook", "Sheet": name},
    )
    trim_margins(table, header_row, options, every_row)
    return table


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> str:
    names = workbook.sheet_names
    if wanted is not None:
        by_position = {str(position): name for position, name in enumerate(names, 1)}
        choices = by_position | {name.strip().casefold(): name for name in names}
        if wanted.strip().casefold() not in choices:
            raise SettingError(unknown("sheet", wanted, names))
        return choices[wanted.strip().casefold()]
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(shown) > 1:
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
        extents = {sheet.name: min(sheet.height, sheet.width, 2) for sheet in sheets}
        # A table outranks a single column of notes, and that an empty sheet.
        shown = [name for name in shown if extents[name] == max(extents.values()) > 0]
    if len(shown) > 1:
        raise DataError(
            f"The workbook has several sheets: {listing(map(repr, shown))}. "
            "Say which with sheet (--sheet)."
        )
    return (shown or names)[0]


def _as_text(cell: object) -> str:
    return plain_number(cell) if isinstance(cell, float) else str(cell)
