"""Sums over every event/non-event pair, in one pass over rows that are sorted by score."""

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel


@kernel
def smoothed_wins(
    scores: Floats, events: Floats, others: Floats, width: float, slopes: Floats
) -> tuple[float, float, float]:
    """Weigh the pairs of distinct rows, given each one's mass as an event and as a non-event.

    The smoothed step rises from 0 at a margin of ``-width`` to 1 at ``width``, along two
    parabolas. Returns the mass won by more than ``width``, the mass within ``width`` of a tie,
    and the sum of the smoothed step, whose derivative by each score is added to ``slopes``.
    """
    n = len(scores)
    won = close = smoothed = 0.0
    # The first pass meets each row's neighbours from below, and the second those from above.
    for upward in (True, False):
        sign = 1.0 if upward else -1.0
        unit = sign / width
        origin, ahead, first = -sign * np.inf, 0.0, 0
        e0 = e1 = e2 = o0 = o1 = o2 = 0.0
        for k in range(n):
            i = k if upward else n - 1 - k
            while True:
                j = first if upward else n - 1 - first
                if not sign * (scores[i] - scores[j]) > width:
                    break
                x = (scores[j] - origin) * unit
                e0, e1, e2 = e0 - events[j], e1 - events[j] * x, e2 - events[j] * x * x
                o0, o1, o2 = o0 - others[j], o1 - others[j] * x, o2 - others[j] * x * x
                ahead += others[j]
                first += 1
            if sign * (scores[i] - origin) > width:
                # Moments about a far origin would cancel. Each row is summed afresh once at most.
                origin = scores[i]
                e0 = e1 = e2 = o0 = o1 = o2 = 0.0
                for m in range(first, k):
                    j = m if upward else n - 1 - m
                    x = (scores[j] - origin) * unit
                    e0, e1, e2 = e0 + events[j], e1 + events[j] * x, e2 + events[j] * x * x
                    o0, o1, o2 = o0 + others[j], o1 + others[j] * x, o2 + others[j] * x * x
            x = (scores[i] - origin) * unit
            e, o, c = events[i], others[i], 1 - x
            net0, net1, net2 = e * o0 - o * e0, e * o1 - o * e1, e * o2 - o * e2
            slopes[i] += (c * net0 + net1) * abs(unit)
            if upward:
                won += e * ahead
                close += e * o0 + o * e0
                smoothed += e * (ahead + o0) - (c * c * net0 + 2 * c * net1 + net2) / 2
            e0, e1, e2 = e0 + e, e1 + e * x, e2 + e * x * x
            o0, o1, o2 = o0 + o, o1 + o * x, o2 + o * x * x
    return won, close, smoothed


@kernel
def lost_twice(order: Ints, ranks: Ints, events: Floats, others: Floats) -> float:
    """Weigh the pairs whose event is below its non-event both in ``order`` and by ``ranks``."""
    tree = np.zeros(len(order) + 1)  # a Fenwick tree of the events passed, by rank
    lost = 0.0
    for i in order:
        node = ranks[i]
        while node > 0:
            lost += others[i] * tree[node]
            node -= node & -node
        node = ranks[i] + 1
        while node < len(tree):
            tree[node] += events[i]
            node += node & -node
    return lost
