"""The ways in which programs and people write a missing value."""

import string

GAPS = (
    *("", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N"),
    *("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)
# Among words, each of these could be a level.
NUMBER_GAPS = (
    *(*GAPS, "?", "na", "Na", "NAN", "N/a", "n.a.", "N.A.", "..", "._"),
    *(f".{letter}" for letter in string.ascii_letters),
)
