"""Numbers as they are written around the world, read without losing a digit."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Floats
from analysis.core.errors import DataError
from analysis.inputs.files.table import contains

SPACERS = " \u00a0\u202f\u2009'’"
UNITS = "%$€£¥"
FIRST_CELLS = 200
# More distinct numbers than this are measurements rather than codes.
MOST_CODES = 12
# (12.50) and 12.50-, as accounts write a negative amount.
LEDGER_NEGATIVE = rf"^([{UNITS}]?) *(?:\((.*[0-9].*)\)|([0-9].*)-)$"


def _pattern(mark: str, other: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other}{SPACERS}][0-9]{{3}})+"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return rf"^[+\-−]?(?:{digits}(?:[eE][+\-]?[0-9]+)?|(?i:inf|infinity))$"


OTHER_MARK = {".": ",", ",": "."}
NUMBER = {mark: _pattern(mark, other) for mark, other in OTHER_MARK.items()}
ANY_NUMBER = re.compile("|".join(NUMBER.values()))

# What a column's cells mean under each decimal mark that fits them all. Gaps are NaN.
Readings = Mapping[str, Floats]


def is_number(cell: str) -> bool:
    """Tell whether one cell is a number under either decimal mark."""
    return ANY_NUMBER.match(cell.strip().strip(UNITS).strip()) is not None


def plain_numbers(cells: pa.ChunkedArray) -> Floats | None:
    """Read cells such as ``-1.5e3``, or give up at the first block that holds anything else."""
    try:
        cells.slice(0, FIRST_CELLS).cast(pa.float64())
        return as_floats(cells)
    except pa.ArrowInvalid:
        return None


def as_floats(cells: pa.ChunkedArray) -> Floats:
    """Convert a block at a time, straight into an array that can be written to."""
    numbers, first = np.empty(len(cells)), 0
    for block in cells.chunks:
        numbers[first : first + len(block)] = block.cast(pa.float64()).to_numpy(False)
        first += len(block)
    return numbers


def sign_negatives(cells: pa.ChunkedArray, is_amount: bool) -> pa.ChunkedArray | None:
    """Write ``(12)`` and ``12-`` as ``-12``, or give None if they may be codes, bands or slips."""
    if not is_number(_first_cells(cells)[0].as_py().strip(f"()-{UNITS} ")):
        return None
    negative = pc.or_(pc.ends_with(cells, ")"), pc.ends_with(cells, "-"))
    sides = (cells.filter(side) for side in (negative, pc.invert(negative)))
    if not (is_amount or all(len(side.unique()) > MOST_CODES for side in sides)):
        return None
    return pc.replace_substring_regex(cells, LEDGER_NEGATIVE, r"-\1\2\3")


def strip_unit(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """Take off a currency or percent sign, if every cell has the same one."""
    first = _first_cells(cells)[0].as_py()
    for unit in UNITS:
        if unit in first and pc.all(pc.match_substring(cells, unit)).as_py():
            at_an_end = rf"^([+\-−]?)[{unit}]\s?|[{SPACERS[:3]}]?[{unit}]$"
            return pc.replace_substring_regex(cells, at_an_end, r"\1"), unit
    return cells, ""


def read_numbers(cells: pa.ChunkedArray, plain: Floats | None = None) -> Readings:
    """Read trimmed cells under each decimal mark. ``plain`` is their plain reading, if known."""
    with_point = plain if plain is not None else _read_with(cells, ".")
    if with_point is not None and not (contains(cells, ".") or contains(cells, ",")):
        return dict.fromkeys(OTHER_MARK, with_point)
    readings = {".": with_point, ",": _read_with(cells, ",")}
    return {mark: numbers for mark, numbers in readings.items() if numbers is not None}


def _first_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    first = cells.slice(0, FIRST_CELLS).drop_null()
    return first if len(first) else cells.drop_null().slice(0, FIRST_CELLS)


def _read_with(cells: pa.ChunkedArray, mark: str) -> Floats | None:
    def fit(some: pa.ChunkedArray) -> bool:
        return bool(pc.all(pc.match_substring_regex(some, NUMBER[mark])).as_py())

    if not fit(_first_cells(cells)):
        return None
    other = OTHER_MARK[mark]
    if (
        not contains(cells, other)
        and (plain := plain_numbers(_with_point(cells, mark))) is not None
    ):
        return plain
    if not fit(cells):
        return None
    for sign, plain_sign in [*((spacer, "") for spacer in other + SPACERS), ("−", "-")]:
        if contains(cells, sign):
            cells = pc.replace_substring(cells, sign, plain_sign)
    return plain_numbers(_with_point(cells, mark))


def _with_point(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """Swap the mark in each block's raw bytes, which is several times as fast as cell by cell."""
    if mark == ".":
        return cells
    blocks = []
    for block in cells.chunks:
        *layout, text = block.buffers()
        buffers = [*layout, pa.py_buffer(bytes(text or b"").replace(b",", b"."))]
        blocks.append(pa.Array.from_buffers(block.type, len(block), buffers, offset=block.offset))
    return pa.chunked_array(blocks, cells.type)


def is_ambiguous(readings: Readings) -> bool:
    """Tell whether the mark matters: every number is whole or written like 1,234 or 1.234."""
    return (
        len(readings) == 2
        and readings["."] is not readings[","]
        and not np.array_equal(readings["."], readings[","], equal_nan=True)
    )


def settle_mark(
    name: str, cells: pa.ChunkedArray, rows: np.ndarray, shown: set[str], delimiter: str
) -> str:
    """Give an ambiguous column the one decimal mark that the rest of a text file has ``shown``."""
    place = pc.index(pc.match_substring_regex(cells, "[.,]"), True).as_py()
    cell = cells[place].as_py().strip()
    # Where commas part the cells, a bare 1.234 is a decimal unless something says otherwise.
    marks = shown | {"."} if delimiter == "," and "." in cell else shown
    if delimiter and len(marks) == 1:
        return next(iter(marks))
    raise DataError(
        f"In {name!r}, {cell!r} (row {rows[place]:,}) could be {re.sub('[.,]', '', cell)} or a "
        "number with three decimals. Give the file's decimal mark with decimal "
        "(--decimal . or --decimal ,)."
    )
