"""How another program is to read each of a model's columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.core.errors import SettingError
from analysis.handover.code.expressions import (
    Among,
    Both,
    Check,
    Compare,
    Expression,
    If,
    IsUnreadable,
    Keys,
    Number,
    Text,
    call,
)
from analysis.inputs.codebook.amounts import declared_codes
from analysis.inputs.codebook.cells import TRUTHS, read_column
from analysis.inputs.codebook.codes import common_fillers, stray_codes
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.gaps import GAPS
from analysis.inputs.codebook.levels import is_numeric
from analysis.inputs.outcome import meaning_of
from analysis.inputs.privacy.disguise import Disguise

TRUTH_WORDS = (*TRUTHS, "true", "false")


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """A column of numbers or dates."""

    header: str
    entry: Entry

    @property
    def subject(self) -> Number:
        """The cell."""
        return Number(self.header, self.entry.type == "date")

    @property
    def amount(self) -> Expression:
        """The cell as a number."""
        return self.subject

    @property
    def gaps(self) -> Keys:
        """What stands for a gap, besides an empty cell."""
        if self.subject.is_date:
            return ()
        return tuple(dict.fromkeys([*declared_codes(self.entry), *self.entry.suspected_codes]))

    def keys(self, level: str) -> Keys:
        """Give the number that a level is."""
        if self.subject.is_date:
            raise SettingError(f"{self.header!r} cannot be exported: its levels are dates.")
        return number_keys(level)

    def unreadable(self) -> Iterator[Check]:
        """Yield the checks for cells that are neither a value nor a gap."""
        kind = "date" if self.subject.is_date else "number"
        yield Check(IsUnreadable(self.subject), f"{self.header} is not a {kind}")
        if self.entry.type != "number" or not self.entry.range:
            return
        fillers = np.setdiff1d(common_fillers(), self.gaps)
        stray = fillers[stray_codes(fillers, *self.entry.range)]
        either_sign = np.intersect1d(stray, -stray)
        reason = f"{self.header} looks like a code for a gap"
        # The first test spares nearly every row the long list.
        size, sizes = call(np.abs, self.subject), either_sign[either_sign > 0].tolist()
        if sizes:
            is_large = Compare(np.greater_equal, size, sizes[0])
            yield Check(Both(is_large, Among(size, tuple(sizes))), reason)
        if rest := np.setdiff1d(stray, either_sign).tolist():
            yield Check(Among(self.subject, tuple(rest)), reason)


@dataclass(frozen=True, eq=False)
class TextColumn:
    """A column of levels, whether a table stores them as words, codes or true and false.

    ``texts`` are the levels that the model names, and any rare ones that were made known.
    """

    header: str
    entry: Entry
    texts: tuple[str, ...]
    disguise: Disguise

    @cached_property
    def subject(self) -> Text:
        """The cell. Its case counts where that is all that tells two levels apart."""
        levels = {*self.entry.levels, *self.texts}
        lowered = {level.lower() for level in levels}
        gaps = {word.lower() for word in (*GAPS, *self.entry.missing) if word not in levels}
        clash = len(lowered) < len(levels) or not lowered.isdisjoint(gaps)
        return Text(self.header, clash or self.entry.case_matters)

    @property
    def amount(self) -> Expression:
        """The cell as 1 for true and 0 for false, or as the number that a level is."""
        if self.entry.type != "boolean":
            raise SettingError(
                f"{self.header!r} cannot be exported: it is a category that the model uses as an "
                "amount. Read it as numbers (--numbers) and fit again."
            )
        return If(Among(self.subject, self.keys("True")), 1.0, 0.0)

    @property
    def gaps(self) -> Keys:
        """What stands for a gap, besides an empty cell."""
        return self._keys.get(None, ())

    def keys(self, level: str) -> Keys:
        """Give the cells that mean a level."""
        return self._keys.get(level) or self._keys.get(self._alike.get(meaning_of(level), ""), ())

    def unreadable(self) -> Iterator[Check]:
        """Yield the checks for cells that are neither a value nor a gap."""
        if self.entry.type == "boolean":
            known = ("", *(str(key) for keys in self._keys.values() for key in keys))
            reason = f"{self.header} is neither true nor false"
            yield Check(Among(self.subject, known, negated=True), reason)
        elif ambiguous := self._keys.get("", ()):
            reason = f"{self.header} could be more than one level"
            yield Check(Among(self.subject, ambiguous), reason)

    @cached_property
    def _alike(self) -> dict[str, str]:
        return {meaning_of(level): level for level in self._keys if level}

    @cached_property
    def _keys(self) -> dict[str | None, tuple[str, ...]]:
        """Read the likely spellings as ``predict`` would. None is a gap, and "" is unreadable."""
        entry = self.entry
        if entry.type is None:
            entry = entry.but(type="category", levels=self.texts)
        words = [*self.texts, *entry.labels, *entry.missing]
        if entry.type == "boolean":
            words += TRUTH_WORDS
        cells = list(dict.fromkeys([*_as_stored(words), *GAPS[1:]]))
        reading = read_column(entry, pd.Series(cells, dtype="str"))
        unread = np.any([np.zeros(len(cells), bool), *reading.problems.values()], axis=0)
        meant: dict[str, str | None] = {}
        for cell, value, is_unread in zip(cells, reading.values, unread, strict=True):
            level = None if pd.isna(value) else self.disguise.label(self.header, str(value))
            for key in [cell.strip()] if self.subject.case_matters else _lower_cases(cell.strip()):
                meant.setdefault(key, "" if is_unread else level)
        keys: dict[str | None, tuple[str, ...]] = {}
        for key, level in meant.items():
            keys[level] = (*keys.get(level, ()), key)
        return keys


def number_keys(level: str) -> tuple[float, ...]:
    """Give the number that a level stands for, if it is one."""
    try:
        return (float(meaning_of(level)),)
    except ValueError:
        return ()


def _as_stored(words: Iterable[str]) -> Iterator[str]:
    """Yield each word, and what a database prints if it has stored it as a number."""
    words = list(words)
    yield from words
    for word in words:
        meaning = meaning_of(word)
        if is_numeric(meaning):
            yield from (meaning, repr(float(meaning)))
        if meaning in ("0", "1"):
            yield "true" if meaning == "1" else "false"


def _lower_cases(text: str) -> list[str]:
    """SQLite and SAS lower the letters A to Z alone, and others lower them all."""
    partly = [own.encode().lower().decode() for own in (text, text.upper(), text.capitalize())]
    return list(dict.fromkeys([text.lower(), *partly]))
