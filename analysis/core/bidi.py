"""Hebrew, Arabic and other right-to-left words among left-to-right text."""

import re

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
# A number is part of a name only within it or joined to its end. One after a space may be ours.
_WORD = rf"{_LETTER}++(?:_?[0-9]++)?+"
_WORDS = rf"{_WORD}(?:[ _/'\".,0-9\u200c\u200d-]*+{_WORD})*+"
# The quantifiers are possessive: otherwise an unclosed bracket takes exponential time.
# One name: words, with any brackets that hold more of them, such as a unit.
RIGHT_TO_LEFT_RUN = re.compile(rf"{_WORDS}(?: ?\({_WORDS}\)(?: ?{_WORDS})?)*")
START, END = "\u2067", "\u2069"


def isolate_right_to_left(text: str) -> str:
    """Keep each right-to-left name from reordering the numbers and signs beside it."""
    return RIGHT_TO_LEFT_RUN.sub(lambda run: f"{START}{run[0]}{END}", without_isolates(text))


def without_isolates(text: str) -> str:
    """Undo ``isolate_right_to_left``."""
    return text.replace(START, "").replace(END, "")


def without_direction_controls(text: str) -> str:
    """Drop the invisible characters that would turn the rest of a paragraph round."""
    return re.sub("[\u202a-\u202e\u2066-\u2069]", "", text)
