"""Choosing the counts to hide: the small ones, and those that would give them away."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Bools, Floats


def is_small(counts: ArrayLike, least: int) -> Bools:
    """Mark the counts that are above 0 and under ``least``."""
    numbers = np.asarray(counts, dtype=float)
    return (numbers > 0) & (numbers < least)


def has_small_cell(table: ArrayLike, least: int) -> Bools:
    """Mark the rows of a table that have a small count."""
    return np.asarray(is_small(table, least).any(axis=1))


def hidden_parts(parts: ArrayLike, least: int) -> Bools:
    """Mark what to hide of counts whose total is known."""
    numbers = np.asarray(parts, dtype=float)
    return _with_cover(is_small(numbers, least), numbers[:, None], least)


def hidden_rows(cells: ArrayLike, least: int) -> tuple[Bools, Bools]:
    """Mark the rows whose totals are to be hidden, and those whose cells are.

    The column totals are taken to be known. A row's cells go together, since its total less the
    others would give any one of them.
    """
    numbers = np.asarray(cells, dtype=float)
    totals = hidden_parts(numbers.sum(axis=1), least)
    return totals, _with_cover(totals | has_small_cell(numbers, least), numbers, least)


def _with_cover(hidden: Bools, cells: Floats, least: int) -> Bools:
    """Hide more rows, smallest first, until subtraction leaves no one row and no small count."""
    hidden = hidden.copy()
    sizes = cells.sum(axis=1)
    for row in np.argsort(sizes, kind="stable"):
        exposed = hidden.sum() == 1 or is_small(cells[hidden].sum(axis=0), least).any()
        if exposed and sizes[row] > 0:
            hidden[row] = True
    return hidden


def suppression_note(least: int) -> str:
    """Explain the gaps in a table."""
    return f"Counts under {least} are hidden, as are the figures from which they would follow."
