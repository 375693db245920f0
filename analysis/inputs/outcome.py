"""Deciding which value of an outcome is the event."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.errors import DataError, listing
from analysis.inputs.codebook.source import entry_of

PLAIN_PAIRS = {"1": "0", "true": "false", "yes": "no", "y": "n", "case": "control"}
# What a word processor makes of quotation marks and hyphens.
TYPED = str.maketrans("\u2018’“”–—\u2010", "''\"\"---")


def value_label(value: object) -> str:
    """Write a value as text, so that 1 and 1.0 are the same outcome or level."""
    if isinstance(value, Real) and not isinstance(value, bool | int | np.integer):
        number = float(value)
        return str(int(number)) if number.is_integer() else str(value)
    return str(value)


def plain_spelling(level: str) -> str:
    """Drop the differences of case, spacing and punctuation that typing makes."""
    words = " ".join(unicodedata.normalize("NFKC", level).casefold().split()).translate(TYPED)
    return re.sub(r"(?<=[^\W\d])\.$", "", words)


def meaning_of(label: str) -> str:
    """Let True, "TRUE", "1.0" and 1 name the same value, as a command line gives only text."""
    word = plain_spelling(label)
    try:
        return value_label(float(word))
    except ValueError:
        return {"true": "1", "false": "0"}.get(word, word)


@dataclass(frozen=True)
class Outcome:
    """An outcome column's name and its two values, as text."""

    name: str
    event: str
    non_event: str

    def __str__(self) -> str:
        return f"{self.name} = {self.event} (against {self.non_event})"

    def code(self, values: pd.Series) -> tuple[Bools, Bools]:
        """Mark the events, and the rows whose outcome is known. Any third value is an error."""
        if values.dtype.kind in "biu" and isinstance(values.dtype, np.dtype) and len(values):
            flags = values.to_numpy()
            if {self.event, self.non_event} == {str(flags.min()), str(flags.max())} and (
                int(flags.max()) - int(flags.min()) == 1
            ):
                event = flags.max() if self.event == str(flags.max()) else flags.min()
                return flags == event, np.ones(len(flags), dtype=bool)
        codes, found = pd.factorize(values)
        meanings = [meaning_of(value_label(value)) for value in found]
        event, non_event = meaning_of(self.event), meaning_of(self.non_event)
        if not set(meanings) <= {event, non_event}:
            raise DataError(
                f"The outcome {self.name!r} should be {self.event} or {self.non_event}, "
                f"but has {_census(values)}."
            )
        is_event = np.array([meaning == event for meaning in meanings] + [False])
        return is_event[codes], codes >= 0


def find_outcome(values: pd.Series, event: object = None) -> Outcome:
    """Settle the event: the one given, or the plain one. Anything else is an error that asks."""
    name = str(values.name)
    labels = [value_label(value) for value in pd.unique(values) if not pd.isna(value)]
    meanings = [meaning_of(label) for label in labels[:3]]
    if not labels:
        raise DataError(f"The outcome {name!r} has no values.")
    if len(labels) != 2 or meanings[0] == meanings[1]:
        raise DataError(
            f"The outcome {name!r} must have exactly two values, an event and a non-event, "
            f"but has {_census(values)}."
        )
    if event is not None:
        chosen = meaning_of(level_named(event, values, labels))
        if chosen not in meanings:
            raise DataError(f"The event {event!r} is not in {name!r}, which has {_census(values)}.")
        position = meanings.index(chosen)
    elif (plain := _plain_event(meanings)) is not None:
        position = plain
    else:
        codes = {label: code for code, label in _value_labels(values).items()}
        if (plain := _plain_event([meaning_of(codes.get(label, "")) for label in labels])) is None:
            raise DataError(
                f"Which value of {name!r} is the event? It has {_census(values)}. "
                "Say which with event (--event on the command line)."
            )
        position = plain
    return Outcome(name, labels[position], labels[1 - position])


def level_named(given: object, values: pd.Series, levels: Sequence[str]) -> str:
    """Give the level that a user means by its name, by another spelling, or by its code."""
    word = value_label(given)
    if word in levels:
        return word
    coded = {meaning_of(code): label for code, label in _value_labels(values).items()}
    alike = [level for level in levels if meaning_of(level) == meaning_of(word)]
    return alike[0] if len(alike) == 1 else coded.get(meaning_of(word), word)


def _value_labels(values: pd.Series) -> dict[str, str]:
    entry = entry_of(values)
    return entry.labels if entry is not None and entry.type == "category" else {}


def _plain_event(meanings: list[str]) -> int | None:
    return next((i for i in (0, 1) if PLAIN_PAIRS.get(meanings[i]) == meanings[1 - i]), None)


def _census(values: pd.Series) -> str:
    counts = values.value_counts()
    counts = counts[counts > 0]
    shown = [f"{value_label(value)!r} ({count:,})" for value, count in counts.head(8).items()]
    if len(counts) > len(shown):
        shown.append(f"{len(counts) - len(shown):,} more values")
    return listing(shown, len(shown))
