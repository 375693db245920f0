"""Writing a column's entry from its cells. Nothing else looks at a column as a whole."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Floats
from analysis.core.errors import DataError, listing
from analysis.core.limits import MAX_LEVELS
from analysis.inputs.codebook.amounts import (
    EXACT_WHOLE,
    LARGEST_FRACTION,
    all_whole,
    blank_codes,
    resolve_numerals,
)
from analysis.inputs.codebook.cells import finish_numerals, read_column, read_distinct
from analysis.inputs.codebook.codes import find_codes
from analysis.inputs.codebook.dates import (
    CLOCK,
    MONTH,
    MONTH_FORMAT,
    YEAR,
    find_date_format,
    read_seconds,
)
from analysis.inputs.codebook.entry import STORED_TYPES, Entry
from analysis.inputs.codebook.gaps import GAPS
from analysis.inputs.codebook.levels import ANSWERS, in_code_order, is_numeric, merge_spellings
from analysis.inputs.codebook.numbers import (
    FIRST_CELLS,
    MOST_CODES,
    OTHER_MARK,
    Numerals,
    plain_numbers,
    split_numerals,
)
from analysis.inputs.codebook.reading import (
    Problems,
    Reading,
    distinct_cells,
    is_text,
    text_cells,
    tidy_words,
)
from analysis.inputs.columns import as_numbers
from analysis.inputs.outcome import value_label

SAMPLE = 1_000
# More values than this, mostly distinct, are identifiers or free text rather than levels.
FEWEST_KEYS = 20
# A few cells, or this share of a column, are exceptions rather than a level of their own.
FEW, RARE = 2, 0.02
# The least whole number that has 0, 1, 2 and more digits.
POWERS_OF_TEN = 10.0 ** np.arange(-1, 17)
ABBREVIATION = re.compile(r"[A-Z]{2,5}")


@dataclass
class Column:
    """A column on its way to an entry.

    Attributes
    ----------
    stated
        What the user's codebook and options say of it.
    labels
        The file's own value labels.
    as_numbers
        Whether the user said that every number in it is an amount.
    decimal
        The file's decimal mark, if the user gave it.
    plain, numerals
        Its text as numbers, read quickly or else taken apart, if it is a column of numbers.
    marks
        The decimal marks that fit all those numbers.
    is_verbatim
        Whether it is text that was read just as it is written.
    """

    name: str
    cells: pd.Series
    stated: Entry = field(default_factory=Entry)
    labels: Mapping[str, str] = field(default_factory=dict)
    as_numbers: bool = False
    decimal: str | None = None
    plain: Floats | None = None
    numerals: Numerals | None = None
    marks: str = ""
    is_verbatim: bool = False
    remarks: list[str] = field(default_factory=list)

    @property
    def is_settled(self) -> bool:
        """Whether the stated entry is enough to read it by."""
        if self.stated.type == "number":
            return self.stated.typical is not None or self.stated.decimal is not None
        if self.stated.type == "category":
            return bool(self.stated.levels)
        return self.stated.type is not None

    @property
    def is_coded(self) -> bool:
        """Whether its cells are known to be codes, however much they look like numbers."""
        stated = self.stated
        return stated.as_written or stated.type == "category" or bool(stated.levels)

    @property
    def is_number(self) -> bool:
        """Whether it is text that was found to hold numbers."""
        return self.plain is not None or self.numerals is not None


def find_numbers(column: Column) -> None:
    """See whether a column of text holds numbers, and under which decimal marks."""
    forced = column.as_numbers or column.stated.type == "number"
    is_coded = column.is_coded or column.labels
    if not is_text(column.cells) or column.is_settled or (is_coded and not forced):
        return
    cells, missing = text_cells(column.cells), column.stated.missing
    first = cells.slice(0, FIRST_CELLS)
    if not forced and _are_months(first):
        return
    plain = plain_numbers(cells, missing)
    if plain is not None and (not plain[1] or pc.any(_cannot_group(first)).as_py()):
        numbers, mark = plain
        if mark or (not np.isnan(numbers).all() and (forced or not _is_key(cells, numbers))):
            column.plain, column.marks = plain
        return
    if not forced and split_numerals(first, missing).words.any():
        return
    numerals = split_numerals(cells, missing)
    marks = "".join(mark for mark in OTHER_MARK if not numerals.only_with(OTHER_MARK[mark]).any())
    if forced or (marks and _are_amounts(numerals, column.stated)):
        is_marked = numerals.holding(".").any() or numerals.holding(",").any()
        column.numerals, column.marks = numerals, marks if is_marked else ""


def _are_months(first: pa.ChunkedArray) -> bool:
    if not pc.any(pc.match_substring_regex(first, f"^0[1-9][.]{YEAR}$")).as_py():
        return False
    return all(cell in GAPS or re.match(MONTH, cell) for cell in first.drop_null().to_pylist())


def _cannot_group(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Mark the cells whose mark is a decimal one, as it cannot be parting thousands."""
    return pc.match_substring_regex(cells, r"[.,][0-9]{1,2}$|[.,][0-9]{4}|^-?(0|[0-9]{4,})[.,]")


def _is_key(cells: pa.ChunkedArray, numbers: Floats) -> bool:
    """Tell whole numbers, such as 007 or one of 20 digits, that would not survive as numbers."""
    size = max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers))
    if (
        size >= EXACT_WHOLE
        and pc.all(pc.ascii_is_decimal(cells.filter(~np.isnan(numbers)))).as_py()
    ):
        return True
    # Leading zeros make a cell longer than its number needs, and most columns have no such cell.
    lengths = pc.binary_length(cells).fill_null(0).to_numpy()
    least = POWERS_OF_TEN.take(lengths, mode="clip")
    longer = (lengths > 1) & (numbers >= 0) & (numbers < least)
    if not longer.any():
        return False
    padded = cells.filter(longer)
    return bool(pc.any(pc.ascii_is_decimal(padded)).as_py())


def _are_amounts(numerals: Numerals, stated: Entry) -> bool:
    """Tell numbers from codes and bands that are written much like them."""
    known = ~numerals.gaps
    if not known.any() or numerals.words.any():
        return False
    if not all(where[known].all() for where in numerals.units.values()):
        return False
    numbers = np.fmin(*numerals.by_mark.values())

    def are_measured(where: np.ndarray) -> bool:
        return len(pd.unique(numbers[known & where])) > MOST_CODES

    # (1) may be a code, 45- an age band, and >2 the last level of a count.
    if numerals.ledger.any() and not all(map(are_measured, (numerals.ledger, ~numerals.ledger))):
        return False
    beyond = numerals.below | numerals.above
    if beyond.any() and stated.limits is None:
        are_few = beyond.sum() <= max(FEW, RARE * known.sum())
        if beyond[known].all() or not (are_measured(~beyond) or are_few or not all_whole(numbers)):
            return False
    is_marked = numerals.holding(".").any() or numerals.holding(",").any()
    return bool(is_marked or not _is_key(numerals.digits, numbers))


def settle_column(column: Column, na_is_a_gap: bool = True) -> tuple[Entry, Reading]:
    """Complete a column's entry, and read the column through it.

    ``na_is_a_gap`` says that the file is known to write its gaps as NA.
    """
    cells, stated = column.cells, column.stated
    if column.is_settled:
        return stated, read_column(stated, cells, column.labels, from_file=True)
    if column.is_number or cells.dtype.kind in "iuf":
        is_forced = column.as_numbers or stated.type == "number"
        if is_forced or not (column.is_coded or _is_labelled(column)):
            return _settle_numbers(column)
    if cells.dtype.kind in STORED_TYPES and not column.is_coded:
        entry = Entry(type=STORED_TYPES[cells.dtype.kind]).overlaid(stated)
        return entry, read_column(entry, cells)
    if stated.type == "number":
        return stated, read_column(stated, cells)
    return _settle_words(column, na_is_a_gap)


def _is_labelled(column: Column) -> bool:
    """A column is a category if most of its codes have labels."""
    labels = column.stated.labels or column.labels
    codes = [value_label(code) for code in column.cells.dropna().unique()] if labels else []
    return 2 * sum(code in labels for code in codes) > len(codes)


def _settle_numbers(column: Column) -> tuple[Entry, Reading]:
    entry = Entry(type="number", labels=dict(column.labels))
    numerals, problems = column.numerals, Problems()
    if numerals is None:
        numbers = as_numbers(column.cells) if column.plain is None else column.plain
        entry = entry.but(decimal=column.marks or None).overlaid(column.stated)
    else:
        if column.as_numbers and numerals.words.any():
            word = column.cells[numerals.words].iloc[0].strip()
            raise DataError(f"{column.name!r} cannot be read as numbers, as it holds {word!r}.")
        entry = entry.overlaid(_writing_of(column, numerals)).overlaid(column.stated)
        numbers, problems = resolve_numerals(entry, numerals)
        for where in problems.values():
            numbers[where] = np.nan

    numbers = blank_codes(entry, numbers)
    if not column.as_numbers and not entry.suspected_codes and entry.limits != "ask":
        labelled = [float(code) for code in entry.labels if is_numeric(code)]
        entry = entry.but(suspected_codes=tuple(find_codes(numbers, labelled)))
        numbers = blank_codes(entry.but(missing=()), numbers)
    entry = with_sizes(entry, numbers, is_stored=not column.is_number)
    if numerals is None:
        return entry, Reading(pd.Series(numbers, copy=False))
    return entry, finish_numerals(entry, numerals, numbers, problems, from_file=False)


def _writing_of(column: Column, numerals: Numerals) -> Entry:
    """Record the marks and signs that a column's numbers are written with."""
    found: dict[str, str] = {}
    if len(column.marks) == 1:
        mark, other = column.marks, OTHER_MARK[column.marks]
        if numerals.holding(mark).any():
            found["decimal"] = mark
        if numerals.holding(other).any():
            found["thousands"] = other
            column.remarks.append(f"Read 1{other}234 as 1234.")
    if numerals.ledger.any():
        column.remarks.append("Read (12) or 12- as -12.")
    if numerals.units:
        unit = max(numerals.units, key=lambda unit: numerals.units[unit].sum())
        found |= {"scale": "percent"} if unit == "%" else {"currency": unit}
        if column.stated.scale != "fraction":
            found["unit"] = unit
            column.remarks.append(f"Read without its {unit} sign.")
    if (numerals.below | numerals.above).any():
        found["limits"] = "ask"
    return Entry.model_validate(found)


def with_sizes(entry: Entry, numbers: Floats, *, is_stored: bool) -> Entry:
    """Record how large a column's numbers are, by which a later cell can be judged alone."""
    low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    sample = numbers[:: len(numbers) // SAMPLE + 1]
    sizes = np.abs(sample[np.isfinite(sample) & (sample != 0)])
    found: dict[str, object] = {}
    if len(sizes):
        found["typical"] = min(float(f"{np.sort(sizes)[len(sizes) // 2]:.0e}"), 1e308)
    if np.abs([low, high]).max() < 1e300:
        found["range"] = (_rounded(low, ROUND_FLOOR), _rounded(high, ROUND_CEILING))
    if max(-low, high) <= LARGEST_FRACTION and not all_whole(sizes) and not entry.currency:
        found["scale"] = "fraction"
    # Written out, such numbers look like 1.234, and their point is then a decimal one.
    small = sizes[sizes < 1000]
    if is_stored and not entry.thousands and (small != small.round(2)).any():
        found["decimal"] = "."
    return entry.but(**{name: v for name, v in found.items() if getattr(entry, name) is None})


def _rounded(number: float, way: str) -> float:
    return float(Context(prec=2, rounding=way).create_decimal(repr(float(number))))


def _settle_words(column: Column, na_is_a_gap: bool) -> tuple[Entry, Reading]:
    places, found = distinct_cells(column.cells)
    words, stated = tidy_words(found), column.stated
    is_labelled = bool(column.labels or stated.labels)
    is_coded = column.is_coded or is_labelled or column.cells.dtype == "category"
    keeps_words = stated.as_written or column.labels or column.cells.dtype == "category"
    gaps = {"", *stated.missing} if keeps_words else {*GAPS, *stated.missing}
    if not is_coded and _na_is_a_level(words, na_is_a_gap) and "NA" not in stated.missing:
        gaps.remove("NA")
        column.remarks.append("Read 'NA' as a level. If it means a gap, give it as missing.")
    known = ~words.isin(gaps).to_numpy()
    if not known.any():
        return stated, Reading(pd.Series(np.full(len(places), np.nan)))
    present, absent = (words, []) if known.all() else (words[known], words[~known].unique())
    if spelt := [word for word in absent if word[:1].isalpha()]:
        column.remarks.append(f"Read as gaps: {listing(map(repr, spelt), 3)}.")

    if not is_coded and (dated := _as_dates(present, stated.date_format)):
        entry = Entry(type="date", date_format=dated[1]).overlaid(stated)
        return entry, Reading(dated[0].reindex(words.index)).take(places)
    if not is_coded and _are_times(present):
        seconds = read_seconds(words.where(known))[places]
        entry = Entry(type="number", scale="seconds", unit="s").overlaid(stated)
        return with_sizes(entry, seconds, is_stored=False), Reading(pd.Series(seconds))
    if known.sum() > 4 * MAX_LEVELS and not column.labels:
        entry = Entry(type="text", as_written=is_coded)
    elif is_coded:
        entry = _coded_entry(column, present.unique())
    else:
        counts = Counter[str]()
        for word, count in zip(
            present, np.bincount(places, minlength=len(words))[known], strict=True
        ):
            counts[word] += int(count)
        entry = _worded_entry(column, counts)
    entry = entry.overlaid(stated)
    # These cells are the file's own codes, whatever type they are stored as.
    origin = np.dtype(np.float64) if entry.labels and not stated.labels else column.cells.dtype
    reading = read_distinct(entry, found, origin if entry.labels else None)
    column.is_verbatim = reading.values.astype("str").fillna("").equals(found)
    return entry, reading.take(places)


def _na_is_a_level(words: pd.Series, na_is_a_gap: bool) -> bool:
    """Beside EMEA and APAC, NA is a region, unless it is how this file writes a gap."""
    if len(words) > MAX_LEVELS or "NA" not in set(words):
        return False
    others = set(words) - set(GAPS)
    are_alike = all(ABBREVIATION.fullmatch(word) and word.lower() not in ANSWERS for word in others)
    return len(others) > 1 and are_alike and (not na_is_a_gap or "" in set(words))


def _are_times(words: pd.Series) -> bool:
    """A few values such as 1:20 and 1:40 may be titres."""
    if not re.fullmatch(CLOCK, words.iloc[0]) or not words.str.fullmatch(CLOCK).all():
        return False
    return len(words) > MOST_CODES or bool((words.str.count(":") == 2).all())


def _as_dates(words: pd.Series, date_format: str | None) -> tuple[pd.Series, str | None] | None:
    if date_format is None and re.match(MONTH, words.iloc[0]):
        date_format = MONTH_FORMAT
    if date_format is None:
        return find_date_format(words)
    dates = read_distinct(Entry(type="date", date_format=date_format), words).values
    return (dates.set_axis(words.index), date_format) if dates.notna().all() else None


def _coded_entry(column: Column, present: pd.Series) -> Entry:
    """List codes in their own order, so that the lowest is the reference level."""
    labels = dict(column.stated.labels or column.labels)
    if isinstance(column.cells.dtype, pd.CategoricalDtype):
        codes = tidy_words(pd.Series(map(value_label, column.cells.cat.categories), dtype="str"))
    else:
        codes = in_code_order(present)
    levels = dict.fromkeys(labels.get(code, code) for code in codes if code in set(present))
    kept = tuple(level for level in levels if level not in column.stated.missing)
    return Entry(type="category", levels=kept, labels=labels, as_written=not labels)


def _worded_entry(column: Column, counts: Counter[str]) -> Entry:
    if len(counts) > max(FEWEST_KEYS, counts.total() / 2):
        return Entry(type="text")
    levels, remark = merge_spellings(counts)
    column.remarks.append(remark)
    if {level.casefold() for level in levels} <= {"true", "false"}:
        return Entry(type="boolean")
    return Entry(type="category", levels=tuple(levels))
