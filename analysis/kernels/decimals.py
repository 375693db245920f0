"""Single-precision numbers as the decimals that they show."""

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Floats
from analysis.kernels.jit import kernel

# Within this range, every power of ten that rounding to nine digits needs is an exact double.
SMALLEST, LARGEST = 1e-13, 1e22
# For each binary exponent, the places after the point that give nine or ten digits, and down to
# five or six. Rounding to those multiplies by one power of ten and divides by another.
_PLACES = np.arange(8, 3, -1) - np.floor(np.log10(2.0 ** np.arange(-127, 129)))[:, None]
_TENS = np.array([float(10**power) for power in range(50)])
_UP, _DOWN = _TENS[_PLACES.clip(min=0).astype(int)], _TENS[(-_PLACES).clip(min=0).astype(int)]


@kernel
def shortest_decimals(singles: NDArray[np.float32], doubles: Floats) -> None:
    """Give the shortest decimal that rounds to each number, or NaN for one outside the range."""
    bits = singles.view(np.uint32)
    for row in range(len(singles)):
        single, exponent, shortest = singles[row], bits[row] >> 23 & 0xFF, np.nan
        for length in range(_UP.shape[1]):
            up, down = _UP[exponent, length], _DOWN[exponent, length]
            decimal = np.rint(single * up / down) * down / up
            shortest = decimal if np.float32(decimal) == single else shortest
        within = SMALLEST <= abs(single) < LARGEST or single == 0
        doubles[row] = shortest if within else np.nan
