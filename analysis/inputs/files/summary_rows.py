"""Telling rows of totals, means and the like from real rows, by their values alone.

A summary's numbers are statistics of the columns above it, to the digits shown. A real row can
match by accident, above all in a small table, so the chance of that is weighed too.
"""

import math
import re
from decimal import Decimal, InvalidOperation
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Floats
from analysis.inputs.codebook.gaps import NUMBER_GAPS
from analysis.inputs.codebook.numbers import is_number

MOST_SUMMARY_ROWS = 8
SAMPLE_ROWS = 500
# A row is left out if a real one would match with less than the first chance, and is pointed out
# if with less than the second.
CERTAIN, DOUBTFUL = 1e-3, 0.05
# A word in a column of numbers is this rare in real rows.
STRAY_WORD = 0.02
# One cell, such as a ratio of two totals, may be none of the statistics, at this cost.
ODD_CELL = 100
# A value that this share of a column holds says nothing, whatever it equals.
COMMON = 0.2
MOST_LABELS = 2
FEWEST_ROWS = 3
# Squares and ratios of larger numbers would overflow.
LARGEST_EXPONENT = 100

NO_VALUE = {*NUMBER_GAPS, "-", "–", "—"}
# A mark is surely the decimal one where it cannot be one of thousands.
DECIMAL = re.compile(r"([.,])(?:\d\d?|\d{4,})\D*$|^\D*0([.,])|[.,]\d{3}([.,])\d+\D*$")


class Column:
    """A column of text, with a sample from which to judge it without reading all of it."""

    def __init__(self, cells: pa.ChunkedArray, decimal: str) -> None:
        self.cells, self.decimal = cells, decimal

    def __getitem__(self, row: int) -> str:
        return self.cells[row].as_py().strip()

    @cached_property
    def sample(self) -> list[str]:
        """The first cells, trimmed."""
        return [cell.strip() for cell in self.cells.slice(0, SAMPLE_ROWS).to_pylist()]

    def holds_numbers(self, n_rows: int) -> bool:
        """Tell whether most values in the first rows are numbers."""
        values = [cell for cell in self.sample[:n_rows] if cell not in NO_VALUE][:25]
        return 2 * sum(map(is_number, values)) > len(values)

    @cached_property
    def mark(self) -> str:
        """The decimal mark that the cells show, or else the file's."""
        cells = dict.fromkeys(self.sample + self.cells[-MOST_SUMMARY_ROWS:].to_pylist())
        found = filter(None, map(DECIMAL.search, cells))
        shown = next((match for match in found if is_number(match.string)), None)
        return "".join(shown.groups("")) if shown else self.decimal

    @cached_property
    def numbers(self) -> Floats:
        """Every cell as a number, or NaN."""
        cells = pc.if_else(pc.is_in(self.cells, pa.array(NO_VALUE)), None, self.cells)
        if self.mark == ".":
            try:
                return np.asarray(cells.cast(pa.float64()))
            except pa.ArrowInvalid:
                pass
        coded = cells.fill_null("").dictionary_encode().combine_chunks()
        found = [_read(cell, self.mark)[0] for cell in coded.dictionary.to_pylist()]
        return np.array(found)[coded.indices.to_numpy()]


def find_summaries(columns: list[Column], n_rows: int) -> tuple[int, float]:
    """Give how many of the last of ``n_rows`` rows are summaries, and the chance of an accident."""
    best = (0, 1.0)
    for first in range(n_rows - 1, max(n_rows - MOST_SUMMARY_ROWS, 2) - 1, -1):
        if not _is_set_off(columns, first, first):
            break
        chance = _block_chance(columns, range(first, n_rows))
        if chance < max(best[1], CERTAIN):
            best = (n_rows - first, chance)
    return best


def _is_set_off(columns: list[Column], row: int, n_above: int) -> bool:
    """A summary has few words, all new, and a word, a gap or a number far above the rest."""
    cells = [column[row] for column in columns]
    labels = [place for place, cell in enumerate(cells) if _is_word(cell)]
    if len(labels) > MOST_LABELS or any(cells[i] in columns[i].sample[:n_above] for i in labels):
        return False
    if not all(map(is_number, cells)):
        return True
    return any(_is_far_out(column, row, n_above) for column in columns)


def _is_far_out(column: Column, row: int, n_above: int) -> bool:
    if column[row] in column.sample[:n_above]:
        return False
    size = abs(_read(column[row], column.mark)[0])
    return not any(size <= abs(_read(cell, column.mark)[0]) for cell in column.sample[:n_above])


def _block_chance(columns: list[Column], rows: range) -> float:
    """Every row must match the rows above the block. The surest match speaks for them all."""
    chances = []
    for row in rows:
        chance = _row_chance(columns, row, rows.start)
        if chance is None and not (len(rows) > 1 and _holds_extremes(columns, row, rows.start)):
            return 1.0
        # The first row must not be a real one that happens to stand above a summary.
        is_telling = chance is not None and chance < DOUBTFUL
        if row == rows.start and not is_telling and not _has_label(columns, row):
            return 1.0
        chances.append(1.0 if chance is None else chance)
    # Two rows fit too many patterns, such as 1, 2, 3.
    return max(min(chances), CERTAIN if rows.start < FEWEST_ROWS else 0)


def _row_chance(columns: list[Column], row: int, n_above: int) -> float | None:
    """Give the chance that a real row matches as this one does, or None if it does not match."""
    chance, n_odd = 1.0, 0
    if any(_is_word(column[row]) and column.holds_numbers(n_above) for column in columns):
        chance = STRAY_WORD
    for share, column in _rarest_first(columns, row, n_above):
        if share >= COMMON and chance >= DOUBTFUL and n_above > SAMPLE_ROWS:
            break  # The other cells can prove nothing, so their columns are not read.
        cell_chance = _cell_chance(column, row, n_above)
        n_odd += cell_chance is None
        if n_odd > 1:
            return None
        chance *= ODD_CELL if cell_chance is None else cell_chance
    return chance if chance <= 1 and any(is_number(column[row]) for column in columns) else None


def _rarest_first(columns: list[Column], row: int, n_above: int) -> list[tuple[float, Column]]:
    """Give the columns in which a row has a number, with the share of cells that equal it."""
    samples = [(c.sample[:n_above], c) for c in columns if is_number(c[row])]
    shares = [(sample.count(column[row]) / len(sample), column) for sample, column in samples]
    return sorted(shares, key=lambda pair: pair[0])


def _cell_chance(column: Column, row: int, n_above: int) -> float | None:
    """Give the chance that a real value is its column's count, sum, mean, SD or median."""
    number, step = _read(column[row], column.mark)
    if np.isnan(number):
        return None
    if not column.holds_numbers(n_above):
        gaps = pc.is_in(column.cells.slice(0, n_above), pa.array(NO_VALUE))
        return STRAY_WORD if number == n_above - pc.sum(gaps).as_py() else None
    values = _values(column, n_above)
    grid = _grid(column, n_above)
    n = len(values)
    if n < 2 or not _is_statistic(number, step, values, grid, n_above):
        return None
    share = float(np.mean(abs(values - number) < step / 2))
    if share >= COMMON:
        return 1.0

    # The chance of landing on one value of the grid, among those that the column ranges over.
    low, lower, upper, high = np.quantile(values, [0, 0.25, 0.75, 1]).tolist()
    is_outside = not low <= number <= high
    if number > high and number in (n, n_above):
        # Rows that are numbered from 0 end with the count of those above.
        return min(grid / (number - high), 1.0)
    spread = max(high, number) - min(low, number) if is_outside else (upper - lower) / 3
    is_finer = abs(number / grid - round(number / grid)) > 1e-6
    width = step if is_finer else max(step, grid)
    chance = max(width / (spread + width), share)
    return chance / n**2 if is_outside or is_finer else chance


def _is_statistic(number: float, step: float, values: Floats, grid: float, n_rows: int) -> bool:
    # Decimals may have been rounded after the statistic was worked out.
    n, rounding = len(values), grid if grid < 1 else 0.0
    slack = step / 2 + 1e-9 * abs(number)
    return bool(
        number in (n, n_rows)
        or abs(values.sum() - number) <= slack + rounding * np.sqrt(n) / 2
        or abs(values.mean() - number) <= slack + rounding / np.sqrt(n) / 2
        or any(abs(values.std(ddof=ddof) - number) <= slack for ddof in (1, 0))
        or (
            2 * min((values <= number + slack).sum(), (values >= number - slack).sum()) >= n
            and abs(np.median(values) - number) <= slack
        )
    )


def _holds_extremes(columns: list[Column], row: int, n_above: int) -> bool:
    """Tell whether a row gives each column's least value, or each one's greatest."""
    ends = {"least", "greatest"}
    for _, column in _rarest_first(columns, row, n_above):
        (number, step), values = _read(column[row], column.mark), _values(column, n_above)
        if not (values >= number - step / 2).all() or not (values <= number + step / 2).any():
            ends.discard("least")
        if not (values <= number + step / 2).all() or not (values >= number - step / 2).any():
            ends.discard("greatest")
        if not ends:
            return False
    return any(is_number(column[row]) for column in columns)


def _has_label(columns: list[Column], row: int) -> bool:
    """Tell whether a row has a word in a column of numbers, or nothing in a full one of words."""
    for column in columns:
        if column.holds_numbers(row):
            if _is_word(column[row]):
                return True
        elif not column[row] and all(column.sample[:row]):
            return True
    return False


def _values(column: Column, n_above: int) -> Floats:
    values = column.numbers[:n_above]
    return values[abs(values) < 10.0**LARGEST_EXPONENT]


def _grid(column: Column, n_above: int) -> float:
    """Give the step of which a column's numbers are multiples, such as 0.5 or 100."""
    read = [_read(cell, column.mark) for cell in column.sample[:n_above]]
    known = [(number, step) for number, step in read if math.isfinite(number)]
    finest = min((step for _, step in known), default=1.0)
    return finest * (math.gcd(*(round(number / finest) for number, _ in known)) or 1)


def _is_word(cell: str) -> bool:
    return cell not in NO_VALUE and not is_number(cell)


def _read(cell: str, mark: str) -> tuple[float, float]:
    """Give a cell's number and the worth of its last digit, or NaN for a word."""
    digits = re.sub(rf"[^\d{mark}eE-]", "", cell.replace("−", "-")).replace(mark, ".")
    try:
        number = Decimal(digits if is_number(cell) else "")
        exponent = int(number.as_tuple().exponent)
    except InvalidOperation:
        return np.nan, np.nan
    if max(abs(exponent), abs(number.adjusted())) > LARGEST_EXPONENT:
        return np.nan, np.nan
    return float(number), 10.0**exponent
