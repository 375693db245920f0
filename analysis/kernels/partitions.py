"""The best way to merge a row of classes into a few bins, by dynamic programming."""

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel

# Differences under this share are rounding error, which must not choose between two partitions.
TIE = 1e-10


@kernel
def best_partition(
    events: Floats,
    totals: Floats,
    least: float,
    most_bins: int,
    bin_cost: float,
    direction: int,
    most_turns: int,
    turn_cost: float,
) -> tuple[Ints, float]:
    """Give the first class of each bin, and the binomial log-likelihood less the costs.

    Each bin holds ``least`` or more, unless there is only one. The rates rise (``direction`` 1)
    or fall (-1) from bin to bin, and may turn round ``most_turns`` times.
    """
    n = len(totals)
    rates, fits = _spans(events, totals, least)
    # By the number of cuts and of turns so far, and the span of the last bin.
    best = np.full((most_bins, most_turns + 1, n, n + 1), -np.inf)
    earlier = np.zeros((most_bins, most_turns + 1, n, n + 1, 2), np.int16)
    best[0, 0, 0] = fits[0]
    slack = TIE * totals.sum()
    top, last = fits[0, n], (0, 0, 0)
    for cuts in range(1, most_bins):
        for turns in range(min(most_turns + 1, cuts)):
            sign = direction if turns % 2 == 0 else -direction
            for start in range(cuts, n):
                for turned in range(min(turns, 1) + 1):
                    for before in range(start):
                        so_far = best[cuts - 1, turns - turned, before, start]
                        if so_far == -np.inf:
                            continue
                        so_far -= bin_cost + turned * turn_cost
                        for end in range(start + 1, n + 1):
                            value = so_far + fits[start, end]
                            step = sign * (rates[start, end] - rates[before, start])
                            if step > TIE and value > best[cuts, turns, start, end] + slack:
                                best[cuts, turns, start, end] = value
                                earlier[cuts, turns, start, end, 0] = before
                                earlier[cuts, turns, start, end, 1] = turned
                if best[cuts, turns, start, n] > top + slack:
                    top, last = best[cuts, turns, start, n], (cuts, turns, start)

    n_cuts, turns, start = last
    starts, end = np.zeros(n_cuts + 1, np.int64), n
    for cuts in range(n_cuts, 0, -1):
        starts[cuts] = start
        way_back = earlier[cuts, turns, start, end]
        start, end, turns = int(way_back[0]), start, turns - int(way_back[1])
    return starts, top


@kernel
def _spans(events: Floats, totals: Floats, least: float) -> tuple[Floats, Floats]:
    """Give the rate and log-likelihood of each run of classes. One too small has minus infinity."""
    n = len(totals)
    rates, fits = np.zeros((n, n + 1)), np.full((n, n + 1), -np.inf)
    for start in range(n):
        n_events, total = 0.0, 0.0
        for end in range(start + 1, n + 1):
            n_events += events[end - 1]
            total += totals[end - 1]
            if total >= least * (1 - TIE) or end - start == n:
                rate = rates[start, end] = n_events / total
                fits[start, end] = 0.0
                if 0 < rate < 1:
                    fits[start, end] = total * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))
    return rates, fits
