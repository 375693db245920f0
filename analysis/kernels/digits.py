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
        is_negative = text[first] == MINUS
        first += is_negative
        digits, point = 0, -1
        for place in range(first, end):
            digit = int(text[np.uint32(place)]) - ZERO
            if 0 <= digit <= 9:
                digits = 10 * digits + digit
            elif digit + ZERO == mark and point < 0:
                point = place
            else:
                return -1
        if not 0 < end - first - (point >= 0) <= MOST_DIGITS:
            return -1
        n_marked += point >= 0
        size = digits / _TENS[end - point - 1] if point >= 0 else float(digits)
        numbers[row] = size * (1 - 2 * is_negative)
    return n_marked
