"""Where a spline's knots go when the formula gives only their number: as in R's rms and splines."""

import numpy as np

from analysis.core.arrays import Floats
from analysis.inputs.summaries import quantiles

# Harrell's outer quantiles for restricted cubic splines, by number of knots; the rest are even.
RCS_OUTER_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
FEWEST_RCS_KNOTS = 3
# A value that this share of the people have is a heap.
HEAP = 0.05
# In a smaller sample, the outer knots are this many people in from each end.
SMALL_SAMPLE, PEOPLE_IN = 100, 5
# A knot on a boundary moves this part of the way to the next one.
NUDGE = 1 / 8


def rcs_knots(x: Floats, people: Floats, size: int) -> list[float]:
    """Place Harrell's knots. Ties can make some coincide.

    A heap at one end, such as the zeros of a dose, would swallow several quantiles. The value
    beside it becomes the outer knot, and the other knots are placed among the people beyond that.
    """
    values, position = np.unique(x, return_inverse=True)
    held = np.bincount(position, people).astype(np.float64)
    if len(values) - 2 <= size:
        return list(values[1:-1])
    heaped, outer = held / held.sum() >= HEAP, RCS_OUTER_QUANTILE[size]
    only_at_ends = not heaped[1:-1].any()
    first = [values[1]] if only_at_ends and heaped[0] else []
    last = [values[-2]] if only_at_ends and heaped[-1] else []
    rest = slice(2 * len(first), len(values) - 2 * len(last))
    values, held, wanted = values[rest], held[rest], size - len(first) - len(last)
    if wanted == 1:
        return [*first, *quantiles(values, held, [0.5]), *last]

    knots = quantiles(values, held, np.linspace(0.5 if wanted == 2 else outer, 1 - outer, wanted))
    if len(set(knots)) < min(wanted, FEWEST_RCS_KNOTS):
        knots = quantiles(values, held, np.linspace(outer, 1 - outer, 2 * wanted))
    if PEOPLE_IN <= held.sum() < SMALL_SAMPLE:
        ordered = np.repeat(values, held.astype(np.int64))
        if not first:
            knots[0] = ordered[PEOPLE_IN - 1]
        if not last:
            knots[wanted - 1] = ordered[-PEOPLE_IN]
    return [*first, *knots, *last]


def ns_knots(x: Floats, people: Floats, df: int, low: float, high: float) -> list[float]:
    """Place inner knots at even quantiles, moving inside any that ties put on a boundary.

    There are none if all of them fall on one boundary.
    """
    knots = quantiles(x, people, np.arange(1, df) / df)
    if (knots == low).all() or (knots == high).all():
        return []
    knots[knots == low] += NUDGE * (knots[knots > low].min() - low)
    knots[knots == high] -= NUDGE * (high - knots[knots < high].max())
    return list(knots)
