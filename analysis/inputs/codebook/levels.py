"""The levels of a category: one spelling for each, and the labels of coded ones."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.gaps import GAPS
from analysis.inputs.codebook.reading import Reading, tidy_words
from analysis.inputs.outcome import PLAIN_PAIRS, meaning_of, plain_spelling, value_label

ANSWERS = {*PLAIN_PAIRS, *PLAIN_PAIRS.values(), "pos", "neg"}
# One spelling's variants may hold this share of a column before they are its real levels.
NEARLY_ALL = 0.9


def read_levels(entry: Entry, found: pd.Series, origin: np.dtype | object) -> Reading:
    """Give the level of each distinct cell. One that the entry does not know stays as written.

    ``origin`` is the type that the cells were stored as: a number is first of all a code, and a
    category's value is a label.
    """
    is_number = getattr(origin, "kind", "O") in "iuf"
    is_label = isinstance(origin, pd.CategoricalDtype)
    levels = set(entry.levels)
    by_meaning: dict[str, set[str]] = {}
    for word, level in [*((level, level) for level in levels), *entry.labels.items()]:
        by_meaning.setdefault(meaning_of(word), set()).add(level)
    gaps = {meaning_of(word) if is_numeric(word) else word for word in entry.missing}

    def candidates(cell: str, word: str) -> set[str]:
        """Give the levels that a cell could be: none for a gap."""
        if word in gaps or (is_numeric(word) and meaning_of(word) in gaps):
            return set()
        label = entry.labels.get(word)
        if is_number and label is not None:
            return {label}
        for spelling in (cell, word):
            if spelling in levels and not (is_number and entry.as_written):
                return {spelling} if label is None or is_label else {spelling, label}
        if label is not None:
            return {label}
        if word in GAPS:
            return set()
        if entry.case_matters and not is_number:
            return {word}
        return by_meaning.get(meaning_of(word), {word})

    words = tidy_words(found)
    choices = [candidates(cell, word) for cell, word in zip(found, words, strict=True)]
    read = [min(choice, default=None) for choice in choices]
    # As codes, 250.1 and 250.10 are two diagnoses, although they are one number.
    is_other_code = [
        entry.as_written and not is_number and "." in word and "." in (level or "")
        and level != word and is_numeric(word) and word not in entry.labels
        for word, level in zip(words, read, strict=True)
    ]  # fmt: skip
    problems = {
        "has a level that the model has not seen": np.array(is_other_code, dtype=bool),
        "could be more than one level": np.array([len(choice) > 1 for choice in choices]),
    }
    values = pd.Series([None if level in gaps else level for level in read], dtype="str")
    return Reading.of(values, problems)


def as_category(entry: Entry, values: pd.Series) -> pd.Series:
    """Store levels as a category if they are codes, or have an order of their own."""
    listed = [level for level in entry.levels if level not in entry.missing]
    if not (entry.as_written or entry.labels or listed != in_alphabetical_order(listed)):
        return values
    present = set(values.dropna())
    order = [level for level in listed if level in present]
    return values.astype(pd.CategoricalDtype(order + in_code_order(present - set(order))))


def in_alphabetical_order(levels: Iterable[str]) -> list[str]:
    """Sort as a model does, whatever the case."""
    return sorted(levels, key=lambda level: (level.casefold(), level))


def in_code_order(codes: Iterable[str]) -> list[str]:
    """Sort with the numbers first, in order of size."""
    names = pd.Series(list(codes), dtype="str")
    order = pd.DataFrame({"size": pd.to_numeric(names, errors="coerce"), "name": names})
    return order.sort_values(["size", "name"])["name"].tolist()


def merge_spellings(counts: Mapping[str, int]) -> tuple[list[str], str]:
    """Keep the commonest of the spellings that differ in case, spacing or punctuation; say so."""
    groups: dict[str, list[str]] = {}
    for level, _ in Counter(counts).most_common():
        groups.setdefault(plain_spelling(level), []).append(level)
    levels, merged = [], []
    for key, spellings in groups.items():
        if len(spellings) > 1 and not _case_matters(key, spellings, counts):
            merged.append(" = ".join(map(repr, spellings)))
            spellings = spellings[:1]
        levels += spellings
    remark = f"Read as the same level: {listing(merged, 3)}." if merged else ""
    return in_alphabetical_order(levels), remark


def _case_matters(key: str, spellings: list[str], counts: Mapping[str, int]) -> bool:
    """Case is no slip where it is all that could tell the values apart.

    That is so if they repeat one letter and so spell no word, or fill the column between them.
    """
    letters = [character for character in key if character.isalpha()]
    if len(letters) > 1 and len(set(letters)) == 1:
        return True
    n_spelt, n_all = sum(counts[spelling] for spelling in spellings), sum(counts.values())
    is_common = counts[spellings[1]] >= (1 - NEARLY_ALL) * n_all
    return key not in ANSWERS and n_spelt >= NEARLY_ALL * n_all and is_common


def with_only(entry: Entry, texts: Container[str]) -> Entry:
    """Forget the levels and labels that are not among these texts."""
    kept = tuple(level for level in entry.levels if level in texts)
    forgotten = {meaning_of(level) for level in entry.levels if level not in texts}
    gap_codes = [code for code, label in entry.labels.items() if label in entry.missing]
    return entry.but(
        levels=kept,
        labels={code: label for code, label in entry.labels.items() if label in kept},
        missing=tuple(dict.fromkeys([*entry.missing, *gap_codes])),
        # A forgotten level must not pass for another spelling of one that is kept.
        case_matters=entry.case_matters or any(meaning_of(level) in forgotten for level in kept),
    )


def name_codes(labels: Mapping[object, str]) -> dict[str, str]:
    """Give each code's label as text. Codes that share a label are told apart."""
    words = {
        value_label(code): label.strip() or value_label(code) for code, label in labels.items()
    }
    uses = Counter(words.values())
    return {code: word if uses[word] == 1 else f"{word} ({code})" for code, word in words.items()}


def is_numeric(word: str) -> bool:
    """Tell a code such as 2 or -9.5 from a word."""
    return word.removeprefix("-").replace(".", "", 1).isdecimal()
