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
