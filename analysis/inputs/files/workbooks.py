"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from analysis.core.errors import DataError
from analysis.inputs.files.cell_styles import Address, CellStyles, read_styles
from analysis.inputs.files.header import TOP_ROWS, find_header
from analysis.inputs.files.layout import trim_table
from analysis.inputs.files.number_formats import formatted_number, plain_number
from analysis.inputs.files.table import Table, check_size, choose_table
from analysis.inputs.read_options import ReadOptions


class _Grid:
    """A sheet's rows that hold something, by their numbers from 1."""

    def __init__(self, sheet: Any) -> None:
        # One stray cell far out brings a great many empty rows with it.
        rows = enumerate(sheet.iter_rows(), 1)
        self.rows = {number: row for number, row in rows if row.count("") < len(row)}
        self.first_column = sheet.start[1] if self.rows else 0

    def __getitem__(self, address: Address) -> object:
        cells, place = self.rows.get(address[0] + 1, []), address[1] - self.first_column
        return cells[place] if 0 <= place < len(cells) else ""

    def __setitem__(self, address: Address, cell: object) -> None:
        self.rows[address[0] + 1][address[1] - self.first_column] = cell

    def apply_formats(self, formats: dict[Address, str]) -> None:
        for address, code in formats.items():
            cell = self[address]
            if isinstance(cell, int | float) and not isinstance(cell, bool):
                self[address] = formatted_number(float(cell), code)

    def fill_down(self, merged: list[tuple[Address, Address]], header_row: int) -> None:
        """A cell that is merged over several rows of data belongs to each of them."""
        for (top, column), (bottom, _) in merged:
            if top >= header_row and self[top, column] != "":
                for row in range(top + 1, bottom + 1):
                    if row + 1 in self.rows:
                        self[row, column] = self[top, column]


def read_workbook(path: Path, options: ReadOptions, every_row: bool) -> Table:
    """Read one sheet as text, so that it is laid out and typed by the same rules as a CSV file."""
    name, grid, styles = _open_sheet(path, options.sheet)
    grid.apply_formats(styles.formats)
    last_top = min(max(grid.rows, default=0), TOP_ROWS + (options.header_row or 0))
    top = [list(map(_as_text, grid.rows.get(number, ()))) for number in range(1, last_top + 1)]
    header = find_header(top, options)
    grid.fill_down(styles.merged, header.last_row)

    columns = zip(*grid.rows.values(), strict=True)
    texts = [pa.chunked_array([list(map(_as_text, cells))]) for cells in columns]
    facts = {"Format": "Workbook", "Sheet": name}
    table = Table(header.names, texts, np.array(list(grid.rows)), facts)
    trim_table(table, header, options, every_row)
    return table


def _open_sheet(path: Path, wanted: str | None) -> tuple[str, _Grid, CellStyles]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(n_bytes=sum(part.file_size for part in archive.infolist()))
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            name = _choose_sheet(workbook, wanted)
            try:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            except MergedCellsNotSupported:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            grid = _Grid(sheet)
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit" in str(error):
            raise DataError(
                "A sheet spans too many cells. If a stray one lies far from the table, delete it: "
                "in Excel, Ctrl+End goes there."
            ) from None
        raise DataError(
            f"The file cannot be read as a workbook ({error}). If it has a password, save a copy "
            "without one; if it is really text, end its name in .csv."
        ) from None
    try:
        styles = read_styles(path, name)
    except Exception as error:
        # Each parser has errors of its own, and without the formats 90% would be read as 0.9.
        raise DataError(
            f"The workbook's number formats cannot be read ({error}). Save it again as .xlsx."
        ) from error
    with suppress(MergedCellsNotSupported):
        styles.merged += sheet.merged_cell_ranges
    return name, grid, styles


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> str:
    names = workbook.sheet_names
    if wanted is None:
        shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(shown) > 1:
            sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
            extents = {sheet.name: min(sheet.height, sheet.width, 2) for sheet in sheets}
            # A table outranks a single column of notes, and that an empty sheet.
            shown = [name for name in shown if extents[name] == max(extents.values()) > 0]
        names = shown or names[:1]
    if not names:
        raise DataError("The workbook has no sheets.")
    return names[choose_table(names, wanted, "sheet")]


def _as_text(cell: object) -> str:
    """Write a cell as text. A time of day or a duration is a number of seconds."""
    if isinstance(cell, float):
        return plain_number(cell)
    if isinstance(cell, str):
        return cell
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    return plain_number(cell.total_seconds()) if isinstance(cell, datetime.timedelta) else str(cell)
