"""The ways in which programs and people write a missing value.

A gap that was written as a number, such as 999, keeps that code in the spare bits of its NaN, as
Stata's and haven's tagged missing values do. The code then stays with its cell through any
filtering or renaming, and goes when the cell is overwritten.
"""

import string

import numpy as np

from analysis.core.arrays import Floats

GAPS = (
    *("", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N"),
    *("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)
# Among words, each of these could be a level.
NUMBER_GAPS = (
    *(*GAPS, "?", "na", "Na", "NAN", "N/a", "n.a.", "N.A.", "..", "._"),
    *(f".{letter}" for letter in string.ascii_letters),
)

# From the top: a quiet NaN with a tag, a bit for "suspected", the code's sign, its number of
# decimals, and its digits.
TAG, TAG_BITS = 0x7FFD << 48, 0x7FFF << 48
SUSPECTED, NEGATIVE = 1 << 47, 1 << 46
N_DIGIT_BITS, MOST_DECIMALS = 44, 3


def coded_gap(code: float, *, suspected: bool = False) -> np.float64:
    """Give a NaN that remembers its code, or a plain one if the code is too long to keep."""
    for decimals in range(MOST_DECIMALS + 1):
        digits = np.rint(abs(code) * 10**decimals)
        if digits < 2**N_DIGIT_BITS and digits / 10**decimals == abs(code):
            flags = (SUSPECTED if suspected else 0) | (NEGATIVE if code < 0 else 0)
            bits = TAG | flags | decimals << N_DIGIT_BITS | int(digits)
            return np.uint64(bits).view(np.float64)
    return np.float64(np.nan)


def gap_codes(numbers: Floats, *, only_suspected: bool = False) -> Floats:
    """Give the code of each gap that was written as one, and NaN for every other cell.

    With ``only_suspected``, leave out the codes that the user declared to be gaps.
    """
    bits = np.asarray(numbers, dtype=np.float64).view(np.int64)
    wanted = SUSPECTED if only_suspected else 0
    tagged = bits & (TAG_BITS | wanted) == TAG | wanted
    kept = bits[tagged]
    sizes = (kept & (2**N_DIGIT_BITS - 1)) / 10.0 ** (kept >> N_DIGIT_BITS & MOST_DECIMALS)
    codes = np.full(len(bits), np.nan)
    codes[tagged] = np.where(kept & NEGATIVE, -sizes, sizes)
    return codes
