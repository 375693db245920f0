"""The roles that a column can have."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    """What a column is for. The first three are never found, only given."""

    OUTCOME = "outcome"
    FREQUENCY = "frequency"
    WEIGHTS = "weights"
    PREDICTOR = "predictor"
    # The key whose rows are kept together. A table has one at most.
    SUBJECT = "subject"
    # Another key that repeats, such as that of the subjects' clinic.
    GROUP = "group"
    IDENTIFIER = "identifier"
    DATE = "date"
    TEXT = "text"
    UNUSED = "unused"
    # A key or a measurement: the values do not tell which, and it matters.
    UNSURE = "unsure"


KEYS = (Role.SUBJECT, Role.GROUP, Role.IDENTIFIER)


@dataclass(frozen=True)
class Verdict:
    """A column's role and the reason for it, which quotes no cell."""

    role: Role
    reason: str = ""


PREDICTOR = Verdict(Role.PREDICTOR)
SUBJECT = Verdict(Role.SUBJECT, "a subject's key")
GROUP = Verdict(Role.GROUP, "a key that repeats")
IDENTIFIER = Verdict(Role.IDENTIFIER, "an identifier")
DATES = Verdict(Role.DATE, "dates")
FREE_TEXT = Verdict(Role.TEXT, "free text")
STRAY_WORDS = Verdict(Role.UNUSED, "numbers mixed with text")
INFINITE = Verdict(Role.UNUSED, "infinite values")
SUBJECT_OR_PREDICTOR = Verdict(Role.UNSURE, "a subject's key, or a predictor")
IDENTIFIER_OR_PREDICTOR = Verdict(Role.UNSURE, "an identifier, or a predictor")
