"""Reading a column of numbers through its entry, a cell at a time."""

from decimal import Decimal

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.inputs.codebook.codes import stray_codes
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.gaps import coded_gap, gap_codes
from analysis.inputs.codebook.numbers import (
    ANY_NUMBER,
    OTHER_MARK,
    Numerals,
    split_numerals,
)
from analysis.inputs.codebook.reading import Problems, Reading, text_cells
from analysis.inputs.outcome import value_label

EXACT_WHOLE = 2**53
# The two readings of 1,234 differ a thousandfold, so only one can be this near a column's usual.
NEAR = 10
# Numbers of this usual size can be percentages, and among the larger of them few are under 1.
PERCENTAGES, WELL_ABOVE_ONE = (2, 100), 10
# No number in a column of fractions is larger than this.
LARGEST_FRACTION = 2
SHARE_OF_LIMIT = {"half": 0.5, "sqrt2": 0.5**0.5, "limit": 1.0}


def resolve_numerals(entry: Entry, numerals: Numerals) -> tuple[Floats, Problems]:
    """Give each written number the one value that the entry allows, or a reason why it has none."""
    numbers, unsure = _choose_marks(entry, numerals)
    problems = {"is not a number": numerals.words, "could have either decimal mark": unsure}
    if entry.range and entry.range[0] >= 0:
        # Among amounts that are never negative, (1) is a footnote and 45- a band.
        problems["is not a number"] = numerals.words | numerals.ledger
    for unit, where in numerals.units.items():
        if unit != "%":
            if entry.scale == "percent" or entry.currency not in (None, unit):
                problems[f"has an unexpected {unit} sign"] = where & ~numerals.words
        elif entry.scale == "fraction" or _is_small_amount(entry):
            as_written, unsure = _small_percentages(entry, numbers)
            problems["could be a fraction or a percentage"] = where & unsure
            numbers[where & ~as_written] = _hundredths(numbers[where & ~as_written])
        elif not _takes_percentages(entry):
            problems["has an unexpected % sign"] = where & ~numerals.words

    beyond = (numerals.below | numerals.above) & ~numerals.words
    if entry.limits is None:
        problems["is beyond a detection limit"] = beyond
    elif entry.limits == "gap":
        numbers[beyond] = np.nan
    elif entry.limits != "ask":
        numbers[numerals.below & (numbers > 0)] *= SHARE_OF_LIMIT[entry.limits]
    return numbers, problems


def _choose_marks(entry: Entry, numerals: Numerals) -> tuple[Floats, Bools]:
    """Settle 1,234 by what the mark has meant in this column, or else by the column's size."""
    point, comma = numerals.by_mark["."], numerals.by_mark[","]
    numbers, ambiguous = np.where(np.isnan(point), comma, point), numerals.ambiguous
    unsure = np.zeros(len(numbers), dtype=bool)
    if not ambiguous.any():
        return numbers, unsure
    for mark, other in OTHER_MARK.items():
        cells = ambiguous & numerals.holding(mark)
        small, large = numerals.by_mark[mark][cells], numerals.by_mark[other][cells]
        if mark == entry.decimal:
            numbers[cells] = small
        elif mark == entry.thousands:
            numbers[cells] = large
        else:
            is_small, is_large = (_is_usual(entry, reading) for reading in (small, large))
            if entry.range:
                (low, high), is_open = entry.range, ~(is_small | is_large)
                fits_small, fits_large = ((low <= x) & (x <= high) for x in (small, large))
                is_small |= is_open & fits_small & ~fits_large
                is_large |= is_open & fits_large & ~fits_small
            numbers[cells] = np.where(is_large, large, small)
            unsure[cells] = ~(is_small | is_large)
    return numbers, unsure


def _is_usual(entry: Entry, numbers: Floats) -> Bools:
    if entry.typical is None:
        return np.zeros(len(numbers), dtype=bool)
    return np.abs(np.log(np.abs(numbers) / entry.typical)) <= np.log(NEAR)


def _is_small_amount(entry: Entry) -> bool:
    return (
        entry.type == "amount"
        and entry.range is not None
        and max(-entry.range[0], entry.range[1]) <= LARGEST_FRACTION
    )


def _small_percentages(entry: Entry, numbers: Floats) -> tuple[Bools, Bools]:
    """Mark the percentages to be taken as written, and those in doubt. The rest are fractions.

    A column of 0.1 to 1.9 may have held fractions, or rates that had lost their % signs.
    """
    nowhere = np.zeros(len(numbers), dtype=bool)
    if entry.range is None:
        return nowhere, nowhere
    low, high = entry.range
    fits_as_written = (low <= numbers) & (numbers <= high)
    fits_as_fraction = numbers / 100 >= low
    if entry.type != "amount":
        return nowhere, fits_as_written & ~fits_as_fraction
    as_written = fits_as_written & ~fits_as_fraction
    is_small = (numbers != 0) & (np.abs(numbers) <= LARGEST_FRACTION)
    return as_written, ~as_written & (is_small | ~fits_as_fraction & (numbers <= NEAR * high))


def _hundredths(numbers: Floats) -> list[float]:
    """Move the point in the digits, since 0.7 / 100 is not quite the number written 0.007."""
    return [float(Decimal(repr(number)).scaleb(-2)) for number in numbers.tolist()]


def _takes_percentages(entry: Entry) -> bool:
    if entry.scale == "percent" or entry.typical is None or entry.type == "amount":
        return True
    return entry.currency is None and PERCENTAGES[0] <= entry.typical <= PERCENTAGES[1]


def could_be_fractions(entry: Entry, numbers: Floats) -> Bools:
    """Mark the numbers such as 0.9 that, written without a sign, could be 0.9% or 90%."""
    if entry.scale != "percent" or (entry.typical or 0) < WELL_ABOVE_ONE:
        return np.zeros(len(numbers), dtype=bool)
    return (numbers != 0) & (np.abs(numbers) < 1)


def finish_numbers(entry: Entry, numbers: Floats, problems: Problems) -> Reading:
    """Blank the codes and the unreadable cells."""
    # Another reading's suspicion does not count here: the entry decides what is a code.
    if np.isnan(numbers.min(initial=0)):
        suspected = gap_codes(numbers, only_suspected=True)
        numbers = np.where(np.isnan(suspected), numbers, suspected)
    numbers = blank_codes(entry, numbers)
    if entry.range and entry.type == "number":
        problems = problems | {"looks like a code for a gap": stray_codes(numbers, *entry.range)}
    return Reading.of(pd.Series(numbers, copy=False), problems)


def blank_codes(entry: Entry, numbers: Floats) -> Floats:
    """Turn the entry's codes into gaps that remember them."""
    for code in declared_codes(entry):
        numbers = np.where(numbers == code, coded_gap(code), numbers)
    for code in entry.suspected_codes:
        numbers = np.where(numbers == code, coded_gap(code, suspected=True), numbers)
    return numbers


def declared_codes(entry: Entry) -> list[float]:
    """Give the numbers that an entry lists as gaps, or labels as such."""
    labelled = [code for code, label in entry.labels.items() if label in entry.missing]
    words = [word for word in (*entry.missing, *labelled) if ANY_NUMBER.match(word)]
    if not words:
        return []
    by_mark = split_numerals(text_cells(pd.Series(words))).by_mark
    return np.where(np.isnan(by_mark["."]), by_mark[","], by_mark["."]).tolist()


def with_limits(numbers: Floats, numerals: Numerals) -> pd.Series:
    """Write a column that has values such as ``<0.01`` in one plain way."""
    codes, found = pd.factorize(numbers)
    digits = pd.Series(pd.array([*map(value_label, found), None], dtype="str").take(codes))
    return pd.Series(np.select([numerals.below, numerals.above], ["<", ">"], "")) + digits


def narrowed(values: pd.Series) -> pd.Series:
    """Store whole numbers alike, however they were written."""
    if values.dtype != np.float64:
        return values
    numbers = values.to_numpy()
    if not all_whole(numbers[:100]) or not max(numbers.max(), -numbers.min()) < EXACT_WHOLE:
        return values
    whole = numbers.astype(np.int64)
    return pd.Series(whole, copy=False) if (whole == numbers).all() else values


def all_whole(numbers: Floats) -> bool:
    """Tell whether no number has a fraction. Gaps do not count."""
    return not any((part > np.floor(part)).any() for part in (numbers[:100], numbers))
