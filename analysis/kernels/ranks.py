"""Counting pairs among sorted scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.jit import kernel
from analysis.kernels.sorting import NEIGHBOURS, sort_rows

# 1 - 0.9 is not 0.1 in floating point, yet a specificity of 9 in 10 must count as reaching 0.9.
ROUNDING = 1e-13


def frozen(values: NDArray[Any], dtype: type) -> NDArray[Any]:
    """View an input as contiguous and read-only, so that a kernel is compiled for one type."""
    view: NDArray[Any] = np.ascontiguousarray(values, dtype).view()
    view.setflags(write=False)
    return view


@kernel
def part_classes(events: Bools, scores: Floats, pivot: float, upper: bool, parted: Floats) -> Any:
    """Part the classes, taking the ``upper`` scores from the pivot on, or else those below it.

    The events' scores go first and the rest last. Gives where the events end and the rest begin,
    or -1 on a NaN.
    """
    front, back, flags, has_gap = 0, len(scores) - 1, events.view(np.uint8), False
    for row in range(len(scores)):
        score = scores[row]
        has_gap |= score != score
        taken = np.int64(score >= pivot) ^ np.int64(not upper)
        event = taken & np.int64(flags[row])
        # Writing to both ends avoids a branch that no processor can predict.
        parted[np.uint64(front)] = score
        parted[np.uint64(back)] = score
        front += int(event)
        back += int(event - taken)
    return (-1, -1) if has_gap else (front, back + 1)


@kernel
def repeat_classes(events: Bools, scores: Floats, weights: Floats, parted: Floats) -> Any:
    """Part the classes with each score repeated by its weight.

    Gives where the events end and the rest begin, or -1 on a NaN, or if the weights are not whole
    numbers that fit in ``parted``.
    """
    front, back = 0, len(parted)
    for row in range(len(scores)):
        weight, score = weights[row], scores[row]
        if not (0 <= weight <= back - front - 8) or weight != int(weight) or score != score:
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
def count_small(events: Bools, scores: Floats) -> tuple[int, int]:
    """Give the number of events, or -1 on a NaN, and the half-pairs won, all in one call."""
    parted = np.empty(len(scores))
    front, back = part_classes(events, scores, -np.inf, True, parted)
    if front < 0:
        return -1, 0
    return front, count_half_wins(parted, front, back, np.empty(len(scores) + 2 * NEIGHBOURS))


@kernel
def count_half_wins(parted: Floats, front: int, back: int, spare: Floats) -> int:
    """Sort parted classes. Count 2 for each pair that the event wins, and 1 for each tie."""
    higher, lower, no_rows = parted[:front], parted[back:], np.empty(0, np.int64)
    pairs = len(higher) * len(lower)
    if pairs == 0:
        return 0
    sort_rows(higher, no_rows, spare)
    sort_rows(lower, no_rows, spare)
    won, tied = _count_wins(higher, lower)
    return won + pairs - _count_wins(lower, higher)[0] if tied else 2 * won


@kernel
def _count_wins(higher: Floats, lower: Floats) -> tuple[int, bool]:
    """Count the pairs that ``higher`` wins outright, and tell whether any tie. Both are sorted."""
    one, size = np.uint64(1), np.uint64(len(lower))
    half, end = np.uint64(len(higher) // 2), np.uint64(len(higher))
    i = i_beats = j_beats = total = np.uint64(0)
    j, tied = half, False
    while j_beats < size and lower[j_beats] < higher[j]:
        j_beats += one
    # The two halves merge in step and without branches, so each hides the other's latency.
    while i < half and j < end and j_beats < size:
        tied |= (lower[i_beats] == higher[i]) | (lower[j_beats] == higher[j])
        i_step, j_step = (
            np.uint64(lower[i_beats] < higher[i]),
            np.uint64(lower[j_beats] < higher[j]),
        )
        total += i_beats * (one - i_step) + j_beats * (one - j_step)
        i, i_beats = i + one - i_step, i_beats + i_step
        j, j_beats = j + one - j_step, j_beats + j_step
    for start, stop, beats in ((i, half, i_beats), (j, end, j_beats)):
        for rest in range(start, stop):
            while beats < size and lower[beats] < higher[rest]:
                beats += one
            total += beats
            tied |= bool(beats < size and lower[beats] == higher[rest])
    return int(np.int64(total)), tied


@kernel
def number_cells(
    events: Bools, order: Ints, ordered: Floats, cells: Ints, levels: Floats, tally: Floats
) -> int:
    """Give each row its cell, ``2 * level + is_event``, with level 0 the highest distinct score.

    Takes the rows and their scores upwards. Fills ``levels`` with the distinct scores, and gives
    their number. Adds each row to its cell of ``tally``.
    """
    level, previous = -1, np.nan
    for position in range(len(order) - 1, -1, -1):
        row, score = np.uint64(order[position]), ordered[position]
        level += score != previous
        previous = levels[level] = score
        cells[row] = cell = 2 * level + events[row]
        tally[np.uint64(cell)] += 1
    return level + 1


@kernel
def add_by_cell(cells: Ints, masses: Floats, tallies: Floats) -> None:
    """Add each row of masses into its row of cell totals."""
    for number in range(len(masses)):
        for row in range(len(cells)):
            tallies[number, np.uint64(cells[row])] += masses[number, row]


@kernel
def place_cells(tally: Floats, placements: Floats) -> None:
    """Give the share of its pairs that the event wins, for a person in each cell."""
    events = non_events = tp = fp = 0.0
    for cell in range(0, len(tally), 2):
        non_events += tally[cell]
        events += tally[cell + 1]
    for cell in range(0, len(tally), 2):
        placements[cell] = (tp + 0.5 * tally[cell + 1]) / events
        placements[cell + 1] = 1 - (fp + 0.5 * tally[cell]) / non_events
        fp += tally[cell]
        tp += tally[cell + 1]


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
