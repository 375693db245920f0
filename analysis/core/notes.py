"""Something that a result's reader should know, in a form that code can act on."""

from enum import IntEnum
from typing import Self


class Severity(IntEnum):
    """How much a note matters."""

    REMARK = 0
    # It makes a finding untrustworthy, so a report puts it on the first screen.
    CAUTION = 1


class Note(str):
    """A sentence with a code and a severity. Code tests those, and never the words."""

    code: str
    severity: Severity

    def __new__(cls, words: str, code: str, severity: Severity = Severity.REMARK) -> Self:
        note = super().__new__(cls, words)
        note.code, note.severity = code, severity
        return note

    def __getnewargs__(self) -> tuple[str, str, Severity]:  # type: ignore[override]
        return str(self), self.code, self.severity


def code_of(note: object) -> str:
    """Give a note's code. A plain sentence has none."""
    return note.code if isinstance(note, Note) else ""


def is_caution(note: object) -> bool:
    """Tell whether a note belongs on the first screen."""
    return isinstance(note, Note) and note.severity >= Severity.CAUTION


def prefixed(opening: str, note: str) -> str:
    """Say whose note it is, keeping its code and severity."""
    words = opening + note
    return Note(words, note.code, note.severity) if isinstance(note, Note) else words
