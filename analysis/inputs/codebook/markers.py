"""Columns that have an order but no plain amounts: labelled grades, and values such as <0.01."""

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import listing
from analysis.inputs.codebook.amounts import resolve_numerals
from analysis.inputs.codebook.entry import Entry, Mark
from analysis.inputs.codebook.inference import Column, find_numbers
from analysis.inputs.codebook.numbers import ABOVE, BELOW, Numerals, is_number, split_numerals
from analysis.inputs.codebook.reading import text_cells
from analysis.inputs.codebook.source import entry_of
from analysis.inputs.columns import name_rows

# A value beyond a limit is put this share of the limit's size past every other value.
STEP_BELOW, STEP_ABOVE = 0.5, 0.01


def as_marker(values: pd.Series) -> pd.Series:
    """Give a column in a form that can be ranked, if it has one, and otherwise as it is.

    Labelled codes are grades in the order of their codes. Values below a detection limit tie for
    the lowest place, and those above one for the highest.
    """
    if values.dtype.kind != "O":
        return values
    if isinstance(values.dtype, pd.CategoricalDtype):
        entry = None if values.cat.ordered else entry_of(values)
        if entry is None or not entry.labels or not all(map(is_number, entry.labels)):
            return values
        order = [level for level in entry.levels if level in values.cat.categories]
        if len(order) < len(values.cat.categories):
            return values
        return values.cat.reorder_categories(order, ordered=True)
    numerals = split_numerals(text_cells(values)) if _has_limits(values) else None
    if numerals is None or numerals.words.any() or numerals.ledger.any():
        return values
    mark: Mark = "," if numerals.only_with(",").any() else "."
    numbers, problems = resolve_numerals(Entry(decimal=mark, limits="limit"), numerals)
    if any(where.any() for where in problems.values()):
        return values
    return pd.Series(_past_the_ends(numbers, numerals), index=values.index, name=values.name)


def _past_the_ends(numbers: Floats, numerals: Numerals) -> Floats:
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    numbers[numerals.below] = low - STEP_BELOW * (abs(low) or 1)
    numbers[numerals.above] = high + STEP_ABOVE * (abs(high) or 1)
    return numbers


def limits_question(values: pd.Series) -> str | None:
    """Ask what a model should make of values such as ``<0.01``, if a column of numbers has them."""
    if not _has_limits(values):
        return None
    column = Column(str(values.name), pd.Series(text_cells(values), dtype="str"))
    find_numbers(column)
    if column.numerals is None:
        return None
    beyond = column.numerals.below | column.numerals.above
    shown = listing(map(repr, values[beyond].unique()), 3)
    return (
        f"{values.name!r} holds numbers, but also {shown} ({name_rows(values, beyond)}), beyond a "
        "detection limit. Say what a model should use for them, with limits (--limits) when the "
        "file is read: half (the limit halved), sqrt2 (the limit over the root of 2), limit, or "
        "gap. If the column is a category, name it under text (--text)."
    )


def _has_limits(values: pd.Series) -> bool:
    found = pd.Series(values.dropna().unique()).astype("str").str.strip()
    return bool(found.str.contains(f"{BELOW}|{ABOVE}").any())
