"""Finding many values' places in a sorted array, several times as fast as NumPy's search."""

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel

# Searches that take their steps together, so that none waits for memory or a missed branch.
TOGETHER = 256


def count_below(ordered: Floats, values: Floats) -> Ints:
    """Give ``ordered.searchsorted(values)``, for values of any shape that have no gaps."""
    places = np.zeros(values.size, np.int64)
    search(ordered, values.ravel(), places)
    return places.reshape(values.shape)


@kernel
def search(ordered: Floats, values: Floats, places: Ints) -> None:
    """Add to ``places``, which start at 0, how many of ``ordered`` are below each value."""
    for first in range(0, len(values), TOGETHER):
        own, found = values[first : first + TOGETHER], places[first : first + TOGETHER]
        left = len(ordered) + 1
        while left > 1:
            half = left // 2
            for i in range(len(own)):
                found[i] += half * (ordered[np.uint64(found[i] + half - 1)] < own[i])
            left -= half
