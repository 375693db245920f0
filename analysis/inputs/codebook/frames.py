"""A frame's columns and the codebook: the entry that each has, and reading it through another."""

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.limits import MAX_LEVELS
from analysis.inputs.codebook.cells import read_column
from analysis.inputs.codebook.codes import stray_codes
from analysis.inputs.codebook.entry import STORED_TYPES, Entry
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.codebook.inference import with_sizes
from analysis.inputs.codebook.levels import in_alphabetical_order
from analysis.inputs.codebook.reading import Reading
from analysis.inputs.codebook.source import SourceColumn, entry_of, source_of
from analysis.inputs.columns import as_numbers
from analysis.inputs.outcome import value_label

NUMBER_OBJECTS = ("decimal", "floating", "integer", "mixed-integer-float")
HOW_WRITTEN = ("type", "scale", "currency", "decimal", "thousands", "limits", "date_format")


def entry_for(values: pd.Series) -> Entry:
    """Give the entry that a column was read through, or else one for its type as it stands."""
    entry = entry_of(values)
    if entry is not None:
        return _with_later_codes(entry, values)
    if values.dtype.kind in STORED_TYPES:
        return Entry(type=STORED_TYPES[values.dtype.kind])
    held = pd.api.types.infer_dtype(values) if values.dtype == object else ""
    if values.dtype.kind in "iuf" or held in NUMBER_OBJECTS:
        numbers = as_numbers(values)
        return with_sizes(_with_codes(numbers), numbers, is_stored=True)
    if held in ("boolean", "datetime"):
        return Entry(type="boolean" if held == "boolean" else "date")
    found = values.dropna().unique()
    if len(found) > MAX_LEVELS:
        return Entry(type="text")
    if isinstance(found, pd.Categorical):
        levels = list(dict.fromkeys(map(value_label, found.sort_values())))
    else:
        levels = in_alphabetical_order(set(map(value_label, found)))
    return Entry(type="category", levels=tuple(levels))


def _with_later_codes(entry: Entry, values: pd.Series) -> Entry:
    """Widen the range to a code that was put in after reading, or a model would refuse its rows."""
    if entry.type != "number" or entry.range is None or values.dtype.kind not in "iuf":
        return entry
    numbers = as_numbers(values)
    ends = [*entry.range, *_known(numbers[stray_codes(numbers, *entry.range)])]
    return entry.but(range=(min(ends), max(ends)))


def _with_codes(numbers: Floats) -> Entry:
    """The gaps still know their codes after a merge, which loses the rest of an entry."""
    gaps = numbers[np.isnan(numbers)]
    codes, suspected = (set(_known(gap_codes(gaps, only_suspected=only))) for only in (False, True))
    declared = map(value_label, sorted(codes - suspected))
    return Entry(type="number", missing=tuple(declared), suspected_codes=tuple(sorted(suspected)))


def _known(numbers: Floats) -> list[float]:
    return np.unique(numbers[~np.isnan(numbers)]).tolist()


def read_values(entry: Entry, values: pd.Series) -> Reading:
    """Read a frame's column through an entry.

    If the frame is from a file, whose own reading guessed otherwise, go back to the file's cells.
    """
    source = source_of(values)
    if entry.type == "amount" and source is not None:
        if (earlier := _as_first_read(values, source)) is not None:
            return read_column(entry, earlier)
        if values.dtype.kind == "M":
            # Nothing records how its dates were written, so the frame's own reading stands.
            source = None
    if source is None:
        return _at_face_value(entry, values, from_file=False)
    entry = _overruled(entry, source)
    is_alike = all(getattr(entry, name) == getattr(source.entry, name) for name in HOW_WRITTEN)
    is_inferred_alike = is_alike and entry.type == "number" and source.stated.type is None
    if source.cells is None or is_inferred_alike:
        return _at_face_value(entry, values, from_file=source.entry.scale != "percent")
    rows = source.rows_of(values)
    if rows is not None:
        return read_column(entry, source.cells.iloc[rows], source.labels, from_file=True)
    return _read_by_value(entry, values, source)


def _as_first_read(values: pd.Series, source: SourceColumn) -> pd.Series | None:
    """Give stored dates or times in the units that a model of format version 1 learnt."""
    if source.first_reading is None:
        return None
    if pd.api.types.infer_dtype(earlier := source.first_reading()) not in NUMBER_OBJECTS:
        return None
    by_value = dict(zip(source.values, earlier, strict=True))
    return values.map(by_value).astype(np.float64).reset_index(drop=True)


def _at_face_value(entry: Entry, values: pd.Series, *, from_file: bool) -> Reading:
    """A column that reads as itself keeps its type, on which a user's own model may depend."""
    if entry.type == "category" and values.dtype.kind == "O":
        is_labelled = values.dtype == "category" or not entry.labels
        found = {value_label(cell) for cell in values.unique().tolist() if not pd.isna(cell)}
        if is_labelled and found <= {*entry.levels} - {*entry.missing}:
            return Reading(values)
    is_plain = entry.type == "number" and entry.scale != "percent"
    if is_plain and isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        numbers, has_codes = values.to_numpy(), entry.missing or entry.suspected_codes
        low, high = entry.range or (-np.inf, np.inf)
        if not has_codes and len(numbers) and low <= numbers.min() and numbers.max() <= high:
            return Reading(values)
    return read_column(entry, values, from_file=from_file)


def _overruled(entry: Entry, source: SourceColumn) -> Entry:
    """Let what the user said of one file overrule a model's record of another."""
    if entry.scale == "stored" and source.in_workbook:
        entry = entry.but(scale="fraction", range=None)
    said = {"missing", "decimal", "thousands", "date_format"}
    if source.stated.labels:
        entry = entry.but(labels=entry.labels | source.stated.labels)
    if source.stated.limits != "ask":
        said.add("limits")
    if source.as_numbers:
        entry = entry.but(range=None, suspected_codes=())
    return entry.overlaid(Entry(**source.stated.model_dump(include=said)))


def _read_by_value(entry: Entry, values: pd.Series, source: SourceColumn) -> Reading:
    """Find each value's cell by the value alone, where rows were renumbered or mended."""
    assert source.cells is not None
    again = read_column(entry, source.cells, source.labels, from_file=True)
    groups, found = pd.factorize(source.values, use_na_sentinel=False)
    first_rows = np.unique(groups, return_index=True)[1]
    places = pd.Index(found).astype(object).get_indexer(values.astype(object))
    # A gap has no value to go by, but may remember its code.
    is_found = (places >= 0) & values.notna().to_numpy()
    recovered, plain = again.take(first_rows[places]), read_column(entry, values)

    n_meanings = again.values.groupby(groups).nunique(dropna=False).to_numpy()
    problems = {"was written in more than one way": is_found & (n_meanings[places] > 1)}
    if entry.scale == "fraction" and entry.range and source.entry.scale == "percent":
        # A 1 may be the file's 1%, or its 100% after the user divided it.
        could_be_either = plain.values.between(*entry.range) & (plain.values != 0)
        problems["could be a fraction or a percentage"] = is_found & could_be_either.to_numpy()
    for reading, where in ((recovered, is_found), (plain, ~is_found)):
        for reason, rows in reading.problems.items():
            problems[reason] = rows & where | problems.get(reason, False)
    parts = [reading.values.reset_index(drop=True) for reading in (recovered, plain)]
    if entry.type in ("category", "text"):
        parts = [part.astype("str") for part in parts]
    return Reading.of(parts[0].where(is_found, parts[1]), problems)
