"""Finding donors for predictive mean matching, among means that are in order."""

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel
from analysis.kernels.searching import search


@kernel
def lay_in_line(weights: Floats, order: Ints, ends: Floats) -> None:
    """Lay the donors end to end, each as long as its weight. ``ends`` has one more place."""
    ends[0] = total = 0.0
    for i in range(len(order)):
        total += weights[np.uint64(order[i])]
        ends[i + 1] = total


@kernel
def spread_around(
    ordered: Floats, ends: Floats, wanted: Floats, width: float, chances: Floats
) -> None:
    """Turn each row of uniform ``chances`` into points on the line, around a wanted mean."""
    below = np.zeros(len(wanted), np.int64)
    search(ordered, wanted, below)
    for i in range(len(wanted)):
        low = high = below[i]
        if low < len(ordered) and ordered[low] == wanted[i]:
            # The end of a run of ties, by bisection.
            beyond = len(ordered)
            while high < beyond:
                middle = (high + beyond) // 2
                if ordered[middle] == wanted[i]:
                    high = middle + 1
                else:
                    beyond = middle
        start = min(max((ends[low] + ends[high] - width) / 2, 0.0), ends[-1] - width)
        for j in range(chances.shape[1]):
            chances[i, j] = start + width * chances[i, j]
