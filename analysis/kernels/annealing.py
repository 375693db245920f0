"""A walk through a working set of pairs, by line searches on the exact count of pairs won."""

import math

import numpy as np

from analysis.core.arrays import Floats
from analysis.kernels.jit import kernel

STOPS = 64
# A line is searched over its whole length, or over a part as short as exp(-ZOOM) of it.
ZOOM = 3.5
# A stop whose log-odds are this far below the best is never taken.
HOPELESS = 12


@kernel
def anneal(
    margins: Floats,
    rates: Floats,
    mass: Floats,
    slack: Floats,
    wall_rates: Floats,
    directions: Floats,
    temperatures: Floats,
    draws: Floats,
    best: Floats,
) -> None:
    """Walk inside the unit ball from its centre, and leave the best point met in ``best``.

    A unit step along ``directions[d]`` adds ``rates[d]`` to the pairs' ``margins`` and takes
    ``wall_rates[d]`` from the constraints' ``slack``. Each step counts the mass won at evenly
    spaced stops on one line, by binning the places where pairs swap, and moves to a stop with
    odds ``exp(mass won / temperature)``. ``draws`` holds three uniform numbers a step.
    """
    here = np.zeros(len(best))
    bins = np.zeros(len(mass), np.uint32)
    gains = np.zeros(2 * STOPS)
    signed = np.zeros(len(mass))
    odds = np.zeros(STOPS + 1)
    gained = record = 0.0
    for step in range(len(temperatures)):
        d = int(draws[step, 0] * len(directions))
        along = square = 0.0
        for j in range(len(here)):
            along += here[j] * directions[d, j]
            square += here[j] * here[j]
        chord = math.sqrt(abs(along * along + 1 - square))
        low, high = -along - chord, -along + chord
        for j in range(len(slack)):
            wall = slack[j] / wall_rates[d, j]
            if wall_rates[d, j] > 0 and wall < high:
                high = wall
            elif wall_rates[d, j] < 0 and wall > low:
                low = wall
        if not low <= 0 <= high or low == high:
            continue
        gap = (high - low) / STOPS * math.exp(-ZOOM * draws[step, 1])
        home = int(-low / (high - low) * (STOPS - 1e-9))

        rate, first, step_size = rates[d], np.float32(home + 1), np.float32(gap)
        for k in range(len(mass)):
            # Swaps beyond the stops go to spare bins, which is faster than a branch.
            place = first - margins[k] / (rate[k] * step_size)
            inside = (place >= np.float32(1)) & (place < np.float32(STOPS))
            bins[k] = np.int32(place) if inside else np.int32(STOPS + (k & (STOPS - 1)))
            signed[k] = mass[k] if rate[k] > 0 else -mass[k]
        for stop in range(STOPS):
            gains[stop] = 0.0
        for k in range(len(mass)):
            gains[bins[k]] += signed[k]
        top = 0
        for stop in range(1, STOPS):
            gains[stop] += gains[stop - 1]
            if gains[stop] > gains[top]:
                top = stop
        if gained + gains[top] - gains[home] > record:
            record = gained + gains[top] - gains[home]
            for j in range(len(here)):
                best[j] = here[j] + (top - home) * gap * directions[d, j]

        for stop in range(STOPS):
            deficit = (gains[top] - gains[stop]) / temperatures[step]
            odds[stop + 1] = odds[stop] + (math.exp(-deficit) if deficit < HOPELESS else 0.0)
        stop = 0
        while odds[stop + 1] <= draws[step, 2] * odds[STOPS]:
            stop += 1
        gained += gains[stop] - gains[home]
        move = (stop - home) * gap
        for k in range(len(mass)):
            margins[k] += np.float32(move) * rate[k]
        for j in range(len(slack)):
            slack[j] -= move * wall_rates[d, j]
        for j in range(len(here)):
            here[j] += move * directions[d, j]
