"""The regression of outcomes on log-odds, which every resample makes three times."""

import numpy as np

from analysis.core.arrays import Floats
from analysis.kernels.jit import kernel
from analysis.kernels.logistic import sweep

MOST_STEPS = 8
# The share of the slope's information that the intercept must leave, for rounding to be harmless.
LEAST_SPREAD = 1e-6
# A step that moves no row's log-odds by 1 proves that the estimate is finite (Stiemke's theorem).
SHORT_STEP = 0.1


@kernel
def easy_slope(log_odds: Floats, y: Floats, mass: Floats, tolerance: float) -> float:
    """Give the slope where full Newton steps from the perfect line soon end, and else NaN."""
    counted = np.empty((4, len(y) + 1))
    size, total, farthest = 0, 0.0, 0.0
    for i in range(len(y)):
        counted[1, size], counted[2, size], counted[3, size] = log_odds[i], y[i], mass[i]
        size += mass[i] > 0
    for i in range(size):
        counted[0, i] = 1.0
        total, farthest = total + counted[3, i], max(farthest, abs(counted[1, i]))
    line, columns, scratch = np.array([0.0, 1.0]), np.arange(2), np.zeros((2, size))
    for _ in range(MOST_STEPS):
        score, information = np.zeros(2), np.zeros((2, 2))
        sweep(
            counted, columns, counted[2], counted[3], line, 0, size,
            scratch[0], scratch[1], score, information,
        )  # fmt: skip
        centre = information[1, 0] / information[0, 0]
        spread = information[1, 1] - centre * information[1, 0]
        if not spread > LEAST_SPREAD * information[1, 1]:
            break
        tilt = (score[1] - centre * score[0]) / spread
        lift = score[0] / information[0, 0] - centre * tilt
        line[0], line[1] = line[0] + lift, line[1] + tilt
        is_short = abs(lift) + abs(tilt) * farthest < SHORT_STEP
        if is_short and lift * score[0] + tilt * score[1] < tolerance * total:
            return line[1]
    return np.nan
