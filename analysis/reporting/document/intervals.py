"""A table as a journal prints it, with each estimate and its interval in one cell."""

import re
from dataclasses import replace

from analysis.core.display import Column, Grid, heading
from analysis.core.formatting import MISSING

# These may stand between an estimate and its interval.
NOT_ESTIMATES = ("std_error", "statistic", "df", "p_value", "n")
_LEVEL = re.compile(r"([\d.]+%)(?: [\w-]+)? (?:interval|CI)")
NO_BREAK = "\u00a0"


def with_joined_intervals(grid: Grid, described_by: str) -> Grid:
    """Join ``x``, ``x_low`` and ``x_high``, or an estimate with ``ci_low`` and ``ci_high``.

    The heading gives the level only if the words that describe the table name just one.
    """
    levels = set(_LEVEL.findall(described_by))
    interval = f"{levels.pop()}{NO_BREAK}CI" if len(levels) == 1 else "CI"
    columns: list[Column] = []
    for column in map(_with_minus_signs, grid.columns):
        stem = re.sub("[_ ]high$", "", column.name)
        lower_ends = (f"{stem}_low", f"{stem} low")
        if not (column.is_numeric and columns and columns[-1].name in lower_ends):
            columns.append(column)
            continue
        ends = [_interval(*pair) for pair in zip(columns.pop().cells, column.cells, strict=True)]
        place = _estimate_place(columns, stem)
        if place is None:
            name = interval if stem.lower() == "ci" else f"{heading(stem)}: low to high"
            columns.append(replace(column, name=name, cells=[end or MISSING for end in ends]))
            continue
        estimate = columns[place]
        pairs = zip(estimate.cells, ends, strict=True)
        columns[place] = replace(
            estimate,
            name=f"{heading(estimate.name)} ({interval})",
            cells=[f"{value} ({end})" if end else value for value, end in pairs],
        )
    return Grid(columns)


def _with_minus_signs(column: Column) -> Column:
    """A line could break after a hyphen, and part a number from its sign."""
    if not column.is_numeric:
        return column
    cells = [cell.replace("-", "−").replace(" ", NO_BREAK) for cell in column.cells]
    return replace(column, cells=cells)


def _interval(low: str, high: str) -> str:
    return "" if {low, high} <= {MISSING, ""} else f"{low}{NO_BREAK}to{NO_BREAK}{high}"


def _estimate_place(columns: list[Column], stem: str) -> int | None:
    names = [column.name for column in columns]
    if stem.lower() != "ci":
        return names.index(stem) if stem in names else None
    for name in ("estimate", "odds_ratio"):
        if name in names:
            return names.index(name)
    before = [place for place, name in enumerate(names) if name not in NOT_ESTIMATES]
    if before and columns[before[-1]].is_numeric and not names[before[-1]].endswith("CI)"):
        return before[-1]
    return None
