"""Counting pairs among sorted scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.jit import kernel

# 1 - 0.9 is not 0.1 in floating point, yet a specificity of 9 in 10 must count as reaching 0.9.
ROUNDING = 1e-13


def frozen(values: NDArray[Any], dtype: type) -> NDArray[Any]:
    """View an input as contiguous and read-only, so that a kernel is compiled for one type."""
    view = np.ascontiguousarray(values, dtype).view()
    view.setflags(write=False)
    return view


@kernel
def part_classes(events: Bools, scores: Floats, parted: Floats) -> int:
    """Put the events' scores first and the rest last. Give the events' count, or -1 on a NaN."""
    front, back, gaps = 0, len(scores) - 1, False
    for row in range(len(scores)):
        # Writing to both ends avoids a branch that no processor can predict.
        score = scores[row]
        parted[np.uint64(front)] = score
        parted[np.uint64(back)] = score
        front += events[row]
        back -= 1 - events[row]
        gaps |= score != score
    return -1 if gaps else front


@kernel
def repeat_classes(events: Bools, scores: Floats, weights: Floats, parted: Floats) -> Any:
    """Part the classes with each score repeated by its weight.

    Gives where the events end and the rest begin, or -1 if the weights are not whole numbers
    that fit in ``parted``.
    """
    front, back = 0, len(parted)
    for row in range(len(scores)):
        weight, score = weights[row], scores[row]
        if not (0 <= weight <= back - front - 8) or weight != int(weight):
            return -1, -1
        copies = int(weight)
        start = front if events[row] else back - max(copies, 4)
        # Four copies at least, as a loop of unforeseeable length costs more than spare writes.
        for offset in range(4):
            parted[np.uint64(start + offset)] = score
        for offset in range(4, copies):
            parted[np.uint64(start + offset)] = score
        front += copies * events[row]
        back -= copies * (1 - events[row])
    return front, back


@kernel
def doubled_wins(higher: Floats, lower: Floats) -> int:
    """Count 2 for each pair that ``higher`` wins and 1 for each tie. Both are sorted."""
    size_higher, size_lower = np.uint64(len(higher)), np.uint64(len(lower))
    # Two merges run in step, one passing ties and one not, so each hides the other's latency.
    i = below = j = not_above = total = np.uint64(0)
    while max(i, j) < size_higher and max(below, not_above) < size_lower:
        step = np.uint64(lower[below] < higher[i])
        total += below * (np.uint64(1) - step)
        below += step
        i += np.uint64(1) - step
        step = np.uint64(lower[not_above] <= higher[j])
        total += not_above * (np.uint64(1) - step)
        not_above += step
        j += np.uint64(1) - step
    for rest in range(i, size_higher):
        while below < size_lower and lower[below] < higher[rest]:
            below += np.uint64(1)
        total += below
    for rest in range(j, size_higher):
        while not_above < size_lower and lower[not_above] <= higher[rest]:
            not_above += np.uint64(1)
        total += not_above
    return np.int64(total)  # type: ignore[return-value]


@kernel
def number_cells(events: Bools, scores: Floats, order: Ints, cells: Ints, levels: Floats) -> int:
    """Give each row its cell, ``2 * level + is_event``, with level 0 the highest distinct score.

    ``order`` sorts the scores upwards. Fills ``levels`` with the distinct scores and counts them.
    """
    level, previous = -1, np.nan
    for position in range(len(order) - 1, -1, -1):
        row = np.uint64(order[position])
        score = scores[row]
        level += score != previous
        previous = levels[level] = score
        cells[row] = 2 * level + events[row]
    return level + 1


@kernel
def tally_areas(tallies: Floats, areas: Floats) -> None:
    """Give the AUC of each row of cell totals, or NaN where a class has no weight."""
    for number in range(len(tallies)):
        tally = tallies[number]
        events = non_events = won = 0.0
        for level in range(len(tally) // 2):
            negative, positive = tally[np.uint64(2 * level)], tally[np.uint64(2 * level + 1)]
            won += negative * (events + 0.5 * positive)
            events += positive
            non_events += negative
        area = won / (events * non_events)
        areas[number] = 1.0 if area > 1 else area


@kernel
def walk_curves(tallies: Floats, stops: Floats, heights: Floats, areas: Floats) -> None:
    """Give each curve's height at rising false positive rates, and its area up to them.

    At a vertical step the height is the top of the step, even if rounding falls just short of it.
    """
    for number in range(len(tallies)):
        tally, n_levels = tallies[number], tallies.shape[1] // 2
        events = non_events = 0.0
        for level in range(n_levels):
            non_events += tally[np.uint64(2 * level)]
            events += tally[np.uint64(2 * level + 1)]
        level, tp, fp, won = 0, 0.0, 0.0, 0.0
        for stop in range(len(stops)):
            target, rise, run = stops[stop] * non_events, 0.0, 0.0
            while level < n_levels:
                negative, positive = tally[np.uint64(2 * level)], tally[np.uint64(2 * level + 1)]
                if fp + negative > target + ROUNDING * non_events:
                    run = max(target - fp, 0.0)
                    rise = positive * run / negative
                    break
                won += negative * (tp + 0.5 * positive)
                tp, fp, level = tp + positive, fp + negative, level + 1
            heights[number, stop] = (tp + rise) / events if non_events > 0 else np.nan
            areas[number, stop] = (won + run * (tp + 0.5 * rise)) / (events * non_events)
