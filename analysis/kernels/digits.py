"""Short decimal numbers from their text, several times as fast as a general parser."""

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Floats
from analysis.kernels.jit import kernel

# So many digits, and the power of ten that scales them, are exact doubles. One division then
# gives the nearest double (Clinger 1990).
MOST_DIGITS = 15
_TENS = np.array([float(10**power) for power in range(MOST_DIGITS + 1)])
ZERO, MINUS, N, A = b"0-NA"
# The bytes in a word, and the words whose bytes are all 1, and 1 to 8.
WORD = 8
ONES, COUNTING = np.uint64(0x0101010101010101), np.uint64(0x0807060504030201)


@kernel
def read_short_numbers(
    text: NDArray[np.uint8], starts: NDArray[np.int32], mark: int, numbers: Floats
) -> int:
    """Read cells such as ``-12.5``, and empty ones or ``NA`` as NaN.

    Give how many hold the decimal mark, or -1 at the first cell that is anything else.
    """
    n_marked = 0
    for row in range(len(numbers)):
        first, end = starts[row], starts[row + 1]
        if first == end or (end - first == 2 and text[first] == N and text[first + 1] == A):
            numbers[row] = np.nan
            continue
        is_negative = text[np.uint32(first)] == MINUS
        first += is_negative
        if 0 < end - first <= WORD and end >= WORD:
            digits, tail = _read_at_once(text, first, end, mark)
        else:
            digits, tail = _read_in_turn(text, first, end, mark)
        if digits < 0 or not 0 < end - first - (tail > 0) <= MOST_DIGITS:
            return -1
        n_marked += tail > 0
        numbers[row] = digits / _TENS[np.uint64(max(tail - 1, 0))] * (1 - 2 * is_negative)
    return n_marked


@kernel
def _read_in_turn(text: NDArray[np.uint8], first: int, end: int, mark: int) -> tuple[int, int]:
    """Give a cell's digits as a whole number, or -1, and its length from the mark on, or 0."""
    digits, tail = 0, 0
    for place in range(first, end):
        digit = int(text[np.uint32(place)]) - ZERO
        if 0 <= digit <= 9:
            digits = 10 * digits + digit
        elif digit + ZERO == mark and tail == 0:
            tail = end - place
        else:
            return -1, 0
    return digits, tail


@kernel
def _read_at_once(text: NDArray[np.uint8], first: int, end: int, mark: int) -> tuple[int, int]:
    """Do the same, twice as fast, on the eight bytes that end with the cell."""
    u = np.uint64
    word = u(0)
    for place in range(WORD):
        word |= u(text[u(end - WORD + place)]) << u(8 * place)
    # Each digit becomes its value, and the bytes before the cell become leading zeros.
    outside = u(8 * (WORD - (end - first)))
    word = (word ^ ONES * u(ZERO)) >> outside << outside
    # A 1 in each byte that is above 9. There may be one such, the mark.
    other = ((word + ONES * u(128 - 10)) | word) >> u(7) & ONES
    at_mark = other * u(255)
    if other & (other - u(1)) or word & at_mark != other * u(mark ^ ZERO):
        return -1, 0
    # The digits before the mark move up into its place.
    before = other - u(other > 0)
    word = (word & before) << u(8) | word & ~(before | at_mark)
    # Neighbours join into numbers of two digits, then four, then eight.
    word = (word * u(10) + (word >> u(8))) & u(0x00FF00FF00FF00FF)
    word = (word * u(100) + (word >> u(16))) & u(0x0000FFFF0000FFFF)
    word = (word * u(10_000) + (word >> u(32))) & u(0xFFFFFFFF)
    return int(np.int64(word)), int(np.int64(other * COUNTING >> u(56)))
