"""Sorting scores by distribution: deal them into buckets by value, then mend the near misses.

This is stable, and gives the order of the rows several times as fast as NumPy's argsort. On
bare scores it is as fast as NumPy's sort, which is four times slower on some processors.
"""

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel

# A run this short stays in cache, and gets two buckets a score. A longer one gets COARSE buckets.
SHORT, COARSE = 32_000, 512
# Each score is compared with this many on either side, which orders a bucket of up to one more.
NEIGHBOURS = 6
_MAGNITUDE = 2**63 - 1


def argsort(scores: Floats) -> tuple[Ints, Floats]:
    """Give the order of scores that have no gaps, and the scores in that order."""
    rows, ordered = np.arange(len(scores), dtype=np.int64), np.array(scores, np.float64)
    sort_rows(ordered, rows, np.empty(2 * len(scores) + 2 * NEIGHBOURS))
    return rows, ordered


@kernel
def sort_rows(scores: Floats, rows: Ints, spare: Floats) -> None:
    """Sort scores that have no gaps in place, moving ``rows`` along unless it is empty.

    ``spare`` has room for both, and ``2 * NEIGHBOURS`` more.
    """
    dealt, dealt_rows = spare[NEIGHBOURS:], spare[len(scores) + 2 * NEIGHBOURS :].view(np.int64)
    buckets = np.empty(len(scores), np.uint16)
    places = np.empty(2 * min(len(scores), SHORT), np.uint32)
    moves = np.empty(min(len(scores), SHORT), np.int64)
    runs = [(0, len(scores), False)]
    while runs:
        first, last, by_bits = runs.pop()
        run, own_rows, size = scores[first:last], rows[first:last], last - first
        count, few = (2 * size, NEIGHBOURS + 1) if size <= SHORT else (COARSE, 1)
        if not _choose_buckets(run, buckets, count, by_bits):
            continue
        for bucket in range(count):
            places[bucket] = 0
        for i in range(size):
            places[buckets[i]] += 1
        total, waiting = 0, len(runs)
        for bucket in range(count):
            held, places[bucket] = int(places[bucket]), total
            if held > few:
                # Where a far value crowds the rest into one bucket, their exponents part them.
                runs.append((first + total, first + total + held, 2 * held > size and not by_bits))
            total += held
        for i in range(size):
            place = places[buckets[i]]
            places[buckets[i]] = place + 1
            dealt[place] = run[i]
            if len(rows):
                dealt_rows[place] = own_rows[i]
        if size > SHORT:
            for i in range(size):
                run[i] = dealt[i]
            for i in range(len(own_rows)):
                own_rows[i] = dealt_rows[i]
            continue
        for i in range(NEIGHBOURS):
            spare[i], dealt[size + i] = -np.inf, np.inf
        for i in range(size):
            move = i
            for step in range(NEIGHBOURS):
                move += spare[np.uint64(i + NEIGHBOURS + 1 + step)] < dealt[i]
                move -= spare[np.uint64(i + step)] > dealt[i]
            moves[i] = move
        for crowded in range(waiting, len(runs)):
            for i in range(runs[crowded][0] - first, runs[crowded][1] - first):
                moves[np.uint64(i)] = i
        for i in range(size):
            run[np.uint64(moves[i])] = dealt[i]
        for i in range(len(own_rows)):
            own_rows[np.uint64(moves[i])] = dealt_rows[i]


@kernel
def _choose_buckets(run: Floats, buckets: NDArray[np.uint16], count: int, by_bits: bool) -> bool:
    """Give each score a bucket that rises with it. Give False if no score is above another."""
    # With a negative number's magnitude reversed, doubles are in the order of their bits.
    bits, least, most = run.view(np.int64), _MAGNITUDE, -_MAGNITUDE - 1
    for i in range(len(run)):
        key = bits[i] ^ (bits[i] >> 63 & _MAGNITUDE)
        least, most = min(least, key), max(most, key)
    if len(run) == 0:
        return False
    low = np.int64(least ^ (least >> 63 & _MAGNITUDE)).view(np.float64)
    high = np.int64(most ^ (most >> 63 & _MAGNITUDE)).view(np.float64)
    if not low < high:
        return False
    scale = (count - 0.5) / (high - low)
    if 0 < scale < np.inf and not by_bits:
        for i in range(len(run)):
            buckets[i] = np.int32((run[i] - low) * scale)
        return True
    width = (np.uint64(most) - np.uint64(least)) // np.uint64(count) + np.uint64(1)
    for i in range(len(run)):
        key = bits[i] ^ (bits[i] >> 63 & _MAGNITUDE)
        buckets[i] = (np.uint64(key) - np.uint64(least)) // width
    return True
