"""Finding the column names among the first rows of a sheet or a text file.

The header is the fullest row above the first row of data. Where it does not name every column
once, the row next to it may complete it.
"""

from collections import Counter
from dataclasses import dataclass, field

from analysis.core.errors import DataError
from analysis.inputs.codebook.gaps import NUMBER_GAPS
from analysis.inputs.codebook.numbers import is_number
from analysis.inputs.read_options import ReadOptions

TOP_ROWS = 100


@dataclass(frozen=True)
class Header:
    """The names, and their rows from 1. Without a header, ``rows`` is empty.

    ``titles`` gives the names in a header of two rows with their group, by position.
    """

    rows: tuple[int, ...]
    names: list[str]
    titles: dict[int, str] = field(default_factory=dict)

    @property
    def last_row(self) -> int:
        """The row below which the data starts."""
        return max(self.rows, default=0)


class _Top:
    """The first rows that hold something: the filled cells of each, by position."""

    def __init__(self, top: list[list[str]], skip_rows: list[int]) -> None:
        self.cells = {
            number: filled
            for number, row in enumerate(top, 1)
            if (filled := {place: cell.strip() for place, cell in enumerate(row) if cell.strip()})
            and number not in skip_rows
        }
        if not self.cells:
            raise DataError("The file is empty.")
        sizes = sorted(map(len, self.cells.values()))
        # One row with a surplus of cells does not set the width.
        width = sizes[-2] if len(sizes) > 2 and sizes[-2] > 1 else sizes[-1]
        self.wide = [row for row, cells in self.cells.items() if 2 * len(cells) >= width]
        full = [cells for cells in self.cells.values() if 2 * len(cells) > width]
        uses = Counter(place for cells in full for place in cells)
        self.in_use = {place for place, count in uses.items() if 2 * count > len(full)}
        # R and pandas leave the column of row names without a name.
        self.in_use -= {0} if len(self.in_use) > 2 else set()
        self.has_numbers = any(map(self.numbers, self.wide))

    def numbers(self, row: int) -> set[int]:
        return {place for place, cell in self.cells.get(row, {}).items() if is_number(cell)}

    def is_data(self, row: int) -> bool:
        """Data holds numbers, or gaps and words that come again below. Names do neither."""
        if self.numbers(row):
            return True
        cells = self.cells[row]
        below = [other for number, other in self.cells.items() if number > row and other != cells]
        n_shared = sum(
            cell in NUMBER_GAPS or any(other.get(place) == cell for other in below)
            for place, cell in cells.items()
        )
        return 2 * n_shared > len(cells) if self.has_numbers else n_shared > 0

    def is_complete(self, names: dict[int, str]) -> bool:
        return len({names[place] for place in self.in_use if place in names}) == len(self.in_use)


def find_header(rows: list[list[str]], options: ReadOptions) -> Header:
    """Find the header among a file's first rows, unless the options say where it is."""
    top = _Top(rows, options.skip_rows)
    if options.header_row == 0:
        return Header((), [""] * max(map(len, rows)))
    if options.header_row is not None:
        if options.header_row not in top.cells:
            raise DataError(f"header_row is {options.header_row}, but that row is empty.")
        return Header((options.header_row,), rows[options.header_row - 1])
    row = _header_row(top, rows)
    return (
        _two_rows(top, rows, row - 1) or _two_rows(top, rows, row) or Header((row,), rows[row - 1])
    )


def _header_row(top: _Top, rows: list[list[str]]) -> int:
    spanning = [row for row in top.wide if top.cells[row].keys() >= top.in_use] or top.wide
    first_data = next(filter(top.is_data, spanning), None)
    if first_data is None:
        return next(row for row in top.wide if 2 * len(top.cells[row]) > len(top.in_use))

    def merit(row: int) -> tuple[int, bool, bool]:
        # A title with commas in it may span the table too, but overhangs it or stands apart.
        fits = max(top.cells[row]) < len(rows[first_data - 1])
        return len(top.in_use & top.cells[row].keys()), fits, row + 1 in top.cells

    named = [row for row in top.wide if row < first_data and not top.is_data(row)]
    if not top.numbers(first_data):
        # A name such as "male" may come again below. It does not make a header of a short title.
        named = [row for row in named if len(rows[row - 1]) >= len(top.cells[first_data])]
    if named:
        return max(named, key=merit)
    # Names such as 2019 and 2020 are taken only beside a word that stands over numbers.
    numbers, below = top.numbers(first_data), [row for row in top.wide if row > first_data]
    if numbers and below and not (top.numbers(below[0]) & top.cells[first_data].keys()) - numbers:
        raise DataError(
            f"Row {first_data} looks like data, not column names. If the file has no names, give "
            "header_row=0 (--header-row 0); otherwise give the row that holds them."
        )
    return first_data


def _two_rows(top: _Top, rows: list[list[str]], first: int) -> Header | None:
    """Join a row of groups and the row of names under it, if only both name every column."""
    upper, lower = top.cells.get(first), top.cells.get(first + 1)
    if not (upper and lower and top.numbers(first + 2)) or top.is_data(first + 1):
        return None
    is_title = list(upper) == [min(*upper, *lower)]
    if is_title or top.is_complete(upper) or top.is_complete(lower):
        return None
    names, titles, group = upper | lower, {}, ""
    uses = Counter(names.values())
    for place in sorted(names):
        group = upper.get(place, group)
        if group and group != names[place]:
            titles[place] = f"{group} {names[place]}"
            if uses[names[place]] > 1:
                names[place] = titles[place]
    if not top.is_complete(names):
        return None
    width = max(len(rows[first - 1]), len(rows[first]))
    return Header((first, first + 1), [names.get(place, "") for place in range(width)], titles)
