"""The dynamic programme against every partition there is."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import xlogy

from analysis.kernels.partitions import best_partition


def worth(starts, events, totals, least, direction, most_turns, bin_cost, turn_cost):
    e, n = np.add.reduceat(events, starts), np.add.reduceat(totals, starts)
    steps = np.sign(np.diff(e / n))
    turns = (np.diff(steps) != 0).sum()
    if len(starts) > 1 and (n.min() < least or steps[0] != direction or not steps.all()):
        return -np.inf
    fit = (xlogy(e, e / n) + xlogy(n - e, 1 - e / n)).sum()
    return fit - bin_cost * len(steps) - turn_cost * turns if turns <= most_turns else -np.inf


@pytest.mark.parametrize("seed", range(30))
def test_no_partition_is_better(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 9))
    totals = rng.integers(1, 60, n).astype(float)
    events = rng.binomial(totals.astype(int), rng.random(n)).astype(float)
    least, most_bins = float(rng.integers(1, 40)), int(rng.integers(1, 7))
    direction, most_turns = int(rng.choice([-1, 1])), int(rng.integers(0, 3))
    rules = (events, totals, least, direction, most_turns, 0.5, 2.0)
    every = [[0, *cuts] for k in range(most_bins) for cuts in combinations(range(1, n), k)]
    best = max(worth(starts, *rules) for starts in every)

    starts, value = best_partition(
        events, totals, least, most_bins, 0.5, direction, most_turns, 2.0
    )
    assert len(starts) <= most_bins
    assert value == pytest.approx(best)
    assert worth(starts, *rules) == pytest.approx(best)
