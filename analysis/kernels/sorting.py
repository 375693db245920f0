"""Sorting scores by distribution: deal them into buckets by value, then mend the near misses.

This is stable, and gives the order of the rows several times as fast as NumPy's argsort.
"""

import numpy as np
from llvmlite.binding import get_host_cpu_name
from numpy.typing import NDArray

from analysis.core.arrays import Floats, Ints
from analysis.kernels.jit import kernel

# A run this short stays in cache, and gets two buckets a score. A longer one gets COARSE buckets.
SHORT, COARSE = 32_000, 512
# Scores in a bucket no larger than REACH + 1 are ordered by comparing each with its neighbours.
REACH = 6
# NumPy is quicker at sorting bare scores, except on AMD's Zen 4, where one AVX-512 instruction that
# it relies on is very slow.
MOST_FOR_NUMPY = 200 if get_host_cpu_name() == "znver4" else np.inf
_NO_ROWS = np.zeros(0, np.int64)
_MAGNITUDE = 2**63 - 1


def argsort(scores: Floats) -> tuple[Ints, Floats]:
    """Give the order of scores that have no gaps, and the scores in that order."""
    rows, ordered = np.arange(len(scores), dtype=np.int64), np.array(scores, np.float64)
    _sort(ordered, rows, np.empty(2 * len(scores) + 2 * REACH))
    return rows, ordered


def sort(scores: Floats) -> None:
    """Sort contiguous scores in place, with any NaN last."""
    size = len(scores)
    if size <= MOST_FOR_NUMPY or not _sort(scores, _NO_ROWS, np.empty(size + 2 * REACH)):
        scores.sort()


@kernel
def _sort(scores: Floats, rows: Ints, spare: Floats) -> bool:
    """Sort in place, moving ``rows`` along unless it is empty. A NaN stops it, and gives False.

    ``spare`` has room for both, and ``2 * REACH`` more.
    """
    dealt, dealt_rows = spare[REACH:], spare[len(scores) + 2 * REACH :].view(np.int64)
    buckets = np.empty(len(scores), np.uint16)
    places = np.empty(2 * min(len(scores), SHORT), np.uint32)
    moves = np.empty(min(len(scores), SHORT), np.int64)
    runs = [(0, len(scores), False)]
    while runs:
        first, last, by_bits = runs.pop()
        run, own_rows, size = scores[first:last], rows[first:last], last - first
        count, few = (2 * size, REACH + 1) if size <= SHORT else (COARSE, 1)
        differ = _choose_buckets(run, buckets, count, by_bits)
        if differ < 0:
            return False
        if not differ:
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
        for i in range(REACH):
            spare[i], dealt[size + i] = -np.inf, np.inf
        for i in range(size):
            move = i
            for step in range(REACH):
                move += spare[np.uint64(i + REACH + 1 + step)] < dealt[i]
                move -= spare[np.uint64(i + step)] > dealt[i]
            moves[i] = move
        for crowded in range(waiting, len(runs)):
            for i in range(runs[crowded][0] - first, runs[crowded][1] - first):
                moves[np.uint64(i)] = i
        for i in range(size):
            run[np.uint64(moves[i])] = dealt[i]
        for i in range(len(own_rows)):
            own_rows[np.uint64(moves[i])] = dealt_rows[i]
    return True


@kernel
def _choose_buckets(run: Floats, buckets: NDArray[np.uint16], count: int, by_bits: bool) -> int:
    """Give each score a bucket that rises with it. Give 0 if all are equal, -1 for a NaN, or 1."""
    # With a negative number's magnitude reversed, doubles are in the order of their bits.
    bits, least, most = run.view(np.int64), _MAGNITUDE, -_MAGNITUDE - 1
    for i in range(len(run)):
        key = bits[i] ^ (bits[i] >> 63 & _MAGNITUDE)
        least, most = min(least, key), max(most, key)
    if len(run) == 0:
        return 0
    low = np.int64(least ^ (least >> 63 & _MAGNITUDE)).view(np.float64)
    high = np.int64(most ^ (most >> 63 & _MAGNITUDE)).view(np.float64)
    if not low < high:
        return 0 if low == high else -1
    scale = (count - 0.5) / (high - low)
    if 0 < scale < np.inf and not by_bits:
        for i in range(len(run)):
            buckets[i] = np.int32((run[i] - low) * scale)
        return 1
    width = (np.uint64(most) - np.uint64(least)) // np.uint64(count) + np.uint64(1)
    for i in range(len(run)):
        key = bits[i] ^ (bits[i] >> 63 & _MAGNITUDE)
        buckets[i] = (np.uint64(key) - np.uint64(least)) // width
    return 1
