"""Numbers as they are written around the world, taken apart without losing a digit."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Bools, Floats
from analysis.inputs.codebook.gaps import NUMBER_GAPS
from analysis.inputs.files.table import contains

BLANKS = string.whitespace + "\0\u00a0\u202f\u3000\u200b\ufeff"
SPACERS = " \u00a0\u202f\u2009'’"
UNITS = "%$€£¥₹"
FIRST_CELLS = 200
# From this many cells, a column repays loading the compiled reader.
LONG = 100_000
# More distinct numbers than this are measurements rather than codes.
MOST_CODES = 12
# (12.50) and 12.50-, as accounts write a negative amount.
LEDGER_NEGATIVE = rf"^([{UNITS}]?) *(?:\((.*[0-9].*)\)|([0-9].*)-)$"
BELOW, ABOVE = r"^(?:<=?|≤) *", r"^(?:>=?|≥) *"
FULL_WIDTH_DIGIT = "[\uff10-\uff19]"
OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str, other: str) -> str:
    in_threes = rf"[1-9][0-9]{{0,2}}(?:[{other}{SPACERS}][0-9]{{3}})+"
    in_lakhs = rf"[1-9][0-9]?(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}}"
    whole = f"{in_threes}|{in_lakhs}|[0-9]+" if mark == "." else f"{in_threes}|[0-9]+"
    digits = rf"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return rf"^[+\-−]?(?:{digits}(?:[eE][+\-]?[0-9]+)?|(?i:inf|infinity))$"


NUMBER = {mark: _pattern(mark, other) for mark, other in OTHER_MARK.items()}
ANY_NUMBER = re.compile("|".join(NUMBER.values()))


@dataclass(frozen=True, eq=False)
class Numerals:
    """What each cell of a column could mean as a number.

    Attributes
    ----------
    digits
        The cells without their signs, and null for a gap.
    by_mark
        Their values under each decimal mark, and NaN where that mark does not fit.
    units
        The cells that carry each percent or currency sign that occurs.
    below, above, ledger
        The cells written like ``<5``, like ``>5``, and like ``(5)`` for -5.
    """

    digits: pa.ChunkedArray
    by_mark: dict[str, Floats]
    gaps: Bools
    units: dict[str, Bools]
    below: Bools
    above: Bools
    ledger: Bools

    @property
    def words(self) -> Bools:
        """The cells that are neither numbers nor gaps."""
        return np.isnan(self.by_mark["."]) & np.isnan(self.by_mark[","]) & ~self.gaps

    @property
    def ambiguous(self) -> Bools:
        """The cells such as 1,234 or 1.234, in which the mark could be either."""
        with np.errstate(invalid="ignore"):
            return np.abs(self.by_mark["."] - self.by_mark[","]) > 0

    def only_with(self, mark: str) -> Bools:
        """Mark the cells that are numbers under this decimal mark alone."""
        return ~np.isnan(self.by_mark[mark]) & np.isnan(self.by_mark[OTHER_MARK[mark]])

    def holding(self, mark: str) -> Bools:
        """Mark the cells that have this character."""
        return matching(self.digits, f"[{mark}]", mark)


def is_number(cell: str) -> bool:
    """Tell whether one cell is a number under either decimal mark."""
    return ANY_NUMBER.match(cell.strip().strip(UNITS).strip()) is not None


def split_numerals(cells: pa.ChunkedArray, missing: Sequence[str] = ()) -> Numerals:
    """Take each cell apart into its limit, its unit and its digits."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        is_wide = pc.match_substring_regex(cells, FULL_WIDTH_DIGIT)
        cells = pc.if_else(is_wide, pc.utf8_normalize(cells, "NFKC"), cells)
    cells = _without_gaps(pc.utf8_trim(cells, BLANKS), missing)
    gaps = cells.is_null().to_numpy()
    below, above = matching(cells, BELOW, "<≤"), matching(cells, ABOVE, ">≥")
    if below.any() or above.any():
        cells = pc.replace_substring_regex(cells, f"{BELOW}|{ABOVE}", "", max_replacements=1)
    ledger = matching(cells, LEDGER_NEGATIVE, "(-")
    if ledger.any():
        cells = pc.replace_substring_regex(cells, LEDGER_NEGATIVE, r"-\1\2\3")
    units = {unit: matching(cells, f"[{unit}]", unit) for unit in UNITS}
    units = {unit: where for unit, where in units.items() if where.any()}
    if units:
        at_an_end = rf"^([+\-−]?)[{UNITS}]\s?|[{SPACERS[:3]}]?[{UNITS}]$"
        cells = pc.replace_substring_regex(cells, at_an_end, r"\1")
    by_mark = {mark: _read_with(cells, mark) for mark in OTHER_MARK}
    return Numerals(cells, by_mark, gaps, units, below, above, ledger)


def plain_numbers(cells: pa.ChunkedArray, missing: Sequence[str] = ()) -> tuple[Floats, str] | None:
    """Read a column of gaps and cells such as ``-1.5e3`` or ``2,5`` quickly, or give None.

    Also give the one mark that occurs, if any. It was taken for the decimal mark.
    """
    first = _without_gaps(cells.slice(0, FIRST_CELLS), missing)
    mark = "," if pc.any(pc.match_substring(first, ",")).as_py() else "."
    if _cast(first, mark) is None:
        return None
    if len(cells) >= LONG and (short := _short_numbers(cells, mark)) is not None:
        return short
    numbers = None if first.null_count else _cast(cells, mark)
    if numbers is None:
        cells = _without_gaps(cells, missing)
        numbers = _cast(cells, mark)
    return None if numbers is None else (numbers, mark if contains(cells, mark) else "")


def _cast(cells: pa.ChunkedArray, mark: str) -> Floats | None:
    if mark == "," and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    try:
        return as_floats(_with_point(cells, mark))
    except pa.ArrowInvalid:
        return None


def _short_numbers(cells: pa.ChunkedArray, mark: str) -> tuple[Floats, str] | None:
    from analysis.kernels.digits import read_short_numbers

    numbers, row, is_marked = np.empty(len(cells)), 0, False
    for block in cells.chunks:
        _, starts, text = block.buffers()
        if block.type != pa.string() or block.null_count or not text:
            return None
        n_marked = read_short_numbers(
            np.frombuffer(text, np.uint8),
            np.frombuffer(starts, np.int32)[block.offset :],
            ord(mark),
            numbers[row : row + len(block)],
        )
        if n_marked < 0:
            return None
        row, is_marked = row + len(block), is_marked or n_marked > 0
    return numbers, mark if is_marked else ""


def matching(cells: pa.ChunkedArray, pattern: str, needs_one_of: str) -> Bools:
    """Mark the cells that match. A search for the characters first rules most columns out."""
    if not any(contains(cells, character) for character in needs_one_of):
        return np.zeros(len(cells), dtype=bool)
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()


def as_floats(cells: pa.ChunkedArray) -> Floats:
    """Convert a block at a time, straight into an array that can be written to."""
    numbers, first = np.empty(len(cells)), 0
    for block in cells.chunks:
        numbers[first : first + len(block)] = block.cast(pa.float64()).to_numpy(False)
        first += len(block)
    return numbers


def _without_gaps(cells: pa.ChunkedArray, missing: Sequence[str]) -> pa.ChunkedArray:
    # A code that is a number is blanked later, by value, so that its gap remembers it.
    words = [word for word in missing if not ANY_NUMBER.match(word)]
    return pc.if_else(pc.is_in(cells, pa.array([*NUMBER_GAPS, *words], cells.type)), None, cells)


def _read_with(cells: pa.ChunkedArray, mark: str) -> Floats:
    cells = pc.if_else(pc.match_substring_regex(cells, NUMBER[mark]), cells, None)
    for sign, plain_sign in [*((spacer, "") for spacer in OTHER_MARK[mark] + SPACERS), ("−", "-")]:
        if contains(cells, sign):
            cells = pc.replace_substring(cells, sign, plain_sign)
    return as_floats(_with_point(cells, mark))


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
