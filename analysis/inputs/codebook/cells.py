"""Reading a column through its entry. No cell's value depends on another cell."""

from collections.abc import Mapping
from numbers import Number

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.inputs.codebook.amounts import (
    could_be_fractions,
    finish_numbers,
    resolve_numerals,
    with_limits,
)
from analysis.inputs.codebook.dates import DATE, read_dates, read_seconds
from analysis.inputs.codebook.entry import STORED_TYPES, Entry
from analysis.inputs.codebook.gaps import GAPS, NUMBER_GAPS, gap_codes
from analysis.inputs.codebook.levels import as_category, read_levels
from analysis.inputs.codebook.numbers import Numerals, plain_numbers, split_numerals
from analysis.inputs.codebook.reading import (
    Problems,
    Reading,
    distinct_cells,
    is_text,
    text_cells,
    tidy_words,
)
from analysis.inputs.columns import as_numbers
from analysis.inputs.outcome import meaning_of

TRUTHS = {"1": True, "yes": True, "y": True, "t": True}
TRUTHS |= {"0": False, "no": False, "n": False, "f": False}
DURATION = r"-?(?:\d+ days?,? ?)?(?:\+?\d+:\d\d:\d\d(?:\.\d+)?)?"
NO_PERCENT_SIGN = "has no % sign, so could be a fraction"


def read_column(
    entry: Entry,
    cells: pd.Series,
    labels: Mapping[str, str] | None = None,
    *,
    from_file: bool = False,
) -> Reading:
    """Read cells of any type as the entry's type.

    A stored number is taken to be in the entry's scale already, so reading twice changes nothing.
    ``labels`` are the value labels of the file that the cells are from.
    """
    if entry.type in ("number", "amount"):
        return _read_numbers(entry, cells, from_file)
    if entry.type is None or STORED_TYPES.get(cells.dtype.kind) == entry.type:
        return Reading(cells)
    if cells.dtype == np.float64:
        # To a category, 99 is a level like any other.
        suspected = gap_codes(cells.to_numpy(), only_suspected=True)
        cells = cells.mask(~np.isnan(suspected), suspected)
    places, found = distinct_cells(cells)
    origin: object = cells.dtype
    if labels and entry.type in ("category", "text"):
        found, origin = _with_own_labels(entry, found, labels), pd.CategoricalDtype()
    return read_distinct(entry, found, origin).take(places)


def read_distinct(entry: Entry, found: pd.Series, origin: object = None) -> Reading:
    """Read the distinct cells of a column that is not one of numbers."""
    if entry.type == "category":
        reading = read_levels(entry, found, origin)
        return Reading(as_category(entry, reading.values), reading.problems)
    words = tidy_words(found)
    if entry.type == "text":
        gaps = ("",) if entry.as_written else GAPS
        return Reading(as_category(entry, words.mask(words.isin([*gaps, *entry.missing]))))
    words = words.mask(words.isin([*NUMBER_GAPS, *entry.missing]))
    if entry.type == "boolean":
        values = words.map(lambda word: TRUTHS.get(meaning_of(word)), na_action="ignore")
        values, fault = values.astype("boolean"), "is neither true nor false"
    elif entry.type == "duration":
        values = pd.to_timedelta(words.where(words.str.fullmatch(DURATION)), errors="coerce")
        fault = "is not a duration"
    else:
        values, fault = read_dates(words, entry.date_format), "is not a date"
    failed = (values.isna() & words.notna()).to_numpy()
    unsure = failed & (entry.type == "date") & words.str.fullmatch(DATE.pattern).to_numpy()
    return Reading.of(values, {"has no certain day, month and year": unsure, fault: failed})


def _with_own_labels(entry: Entry, found: pd.Series, labels: Mapping[str, str]) -> pd.Series:
    """Two files may code alike and label differently, or the reverse. A known label decides."""
    known = {meaning_of(level) for level in entry.levels}

    def level(code: str) -> str:
        label = labels.get(code, code)
        if code in labels and (meaning_of(label) in known or label in entry.missing):
            return code if code in entry.missing else label
        if code in entry.labels and code not in entry.missing:
            return entry.labels[code]
        return code if meaning_of(code) in known or code in entry.missing else label

    return tidy_words(found).map(level).astype("str")


def _read_numbers(entry: Entry, cells: pd.Series, from_file: bool) -> Reading:
    if cells.dtype.kind in "mM" and entry.type != "amount":
        empty = pd.Series(np.full(len(cells), np.nan))
        return Reading.of(empty, {"is not a number": cells.notna().to_numpy()})
    if cells.dtype.kind in "biufmM":
        return _finish(entry, as_numbers(cells), {}, unsigned=from_file)
    if is_text(cells):
        plain = plain_numbers(text_cells(cells), entry.missing)
        if plain is not None and plain[1] in ("", entry.decimal):
            return _finish(entry, plain[0], {}, unsigned=from_file)
        stored = np.zeros(len(cells), dtype=bool)
    else:
        cells = cells.astype(object)
        stored = np.array([isinstance(cell, Number | np.bool_) for cell in cells], dtype=bool)
    written = cells.mask(stored) if stored.any() else cells
    numerals = split_numerals(text_cells(written), entry.missing)
    numbers, problems = resolve_numerals(entry, numerals)
    numbers[stored] = cells[stored].astype(np.float64)
    if numerals.words.any():
        meant = _words_as_numbers(entry, written[numerals.words])
        numbers[numerals.words] = meant
        problems["is not a number"] = problems["is not a number"] & np.isnan(numbers)
        if entry.range and entry.range[0] >= 0:
            problems["is not a number"] |= numerals.ledger
    return finish_numerals(entry, numerals, numbers, problems, from_file=from_file)


def finish_numerals(
    entry: Entry, numerals: Numerals, numbers: Floats, problems: Problems, *, from_file: bool
) -> Reading:
    """Give written numbers their last form, which is text while a limit awaits an answer."""
    unsigned = from_file & ~numerals.units.get("%", np.False_)
    reading = _finish(entry, numbers, problems, unsigned=unsigned)
    if entry.limits == "ask" and (numerals.below | numerals.above).any():
        return Reading(with_limits(reading.values.to_numpy(), numerals), reading.problems)
    return reading


def _finish(
    entry: Entry, numbers: Floats, problems: Problems, unsigned: Bools | np.bool_ | bool
) -> Reading:
    if entry.scale == "percent":
        problems = problems | {NO_PERCENT_SIGN: could_be_fractions(entry, numbers) & unsigned}
    return finish_numbers(entry, numbers, problems)


def _words_as_numbers(entry: Entry, cells: pd.Series) -> Floats:
    """Read a value label as its code, and TRUE, a time or a date where the entry allows it."""
    places, found = distinct_cells(cells)
    words = tidy_words(found)
    meanings = {meaning_of(label): code for code, label in entry.labels.items()}
    if entry.range == (0, 1) or entry.type == "amount":
        meanings |= {"1": "1", "0": "0"}
    codes = words.map(lambda word: meanings.get(meaning_of(word)))
    numbers = pd.to_numeric(codes, errors="coerce").to_numpy(np.float64)
    if entry.scale == "seconds":
        numbers = np.where(np.isnan(numbers), read_seconds(words), numbers)
    if entry.type == "amount":
        numbers = np.where(
            np.isnan(numbers), as_numbers(read_dates(words, entry.date_format)), numbers
        )
    return numbers[places]
