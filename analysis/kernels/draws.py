"""Drawing with replacement.

The generator is SplitMix64 (Steele, Lea and Flood 2014). Each half of an output becomes an
unbiased index by Lemire's (2019) multiplication with rejection.
"""

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel

GAMMA = np.uint64(0x9E3779B97F4A7C15)
HALF = np.uint64(32)
LOW_HALF = np.uint64(0xFFFFFFFF)


@kernel
def split_mix(state: np.uint64) -> np.uint64:
    """Give SplitMix64's output for a state."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def draw_totals(seed: int, first: int, bounds: Ints, slots: Ints, totals: Floats) -> None:
    """Fill a row of ``totals`` for each replicate from ``first`` on.

    The units from one bound to the next are a stratum, from which as many are drawn as it holds.
    Drawing a unit adds 1 at its slot.
    """
    for number in range(len(totals)):
        total = totals[number]
        for slot in range(len(total)):
            total[slot] = 0.0
        state = split_mix((np.uint64(seed) << HALF) + np.uint64(first + number) + GAMMA)
        for stratum in range(len(bounds) - 1):
            units = slots[bounds[stratum] : bounds[stratum + 1]]
            size, left = np.uint64(len(units)), len(units)
            biased = (LOW_HALF + np.uint64(1)) % size
            while left > 0:
                state += GAMMA
                bits = split_mix(state)
                product = (bits >> HALF) * size
                if product & LOW_HALF >= biased:
                    total[np.uint64(units[product >> HALF])] += 1.0
                    left -= 1
                product = (bits & LOW_HALF) * size
                if left > 0 and product & LOW_HALF >= biased:
                    total[np.uint64(units[product >> HALF])] += 1.0
                    left -= 1
