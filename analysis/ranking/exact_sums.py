"""Coefficients whose sums over whole numbers are free of rounding, so that ties stay ties."""

import math
from fractions import Fraction

import numpy as np

from analysis.core.arrays import Floats

# Of a float's 53 bits, the rest leave room for halves, and for new rows with larger values.
EXACT_BITS = 46


def summing_exactly(coefficients: Floats, column_sizes: Floats) -> Floats:
    """Change the last digits so that whole-number predictors are scored without rounding.

    Coefficients in a simple ratio, such as 3 to 1, keep it exactly, and so do the ties it makes.
    """
    step = 2.0 ** (math.frexp(np.abs(coefficients) @ column_sizes)[1] - EXACT_BITS)
    exact = np.zeros(len(coefficients))
    while len(left := np.flatnonzero((exact == 0) & (coefficients != 0))):
        ratios = coefficients[left] / coefficients[left[0]]
        simple = np.array([Fraction(ratio).limit_denominator(1000) for ratio in ratios])
        alike = np.isclose(simple.astype(float), ratios, rtol=1e-11, atol=0)
        parts = math.lcm(*(ratio.denominator for ratio in simple[alike]))
        unit = step * (round(coefficients[left[0]] / parts / step) or 1)
        exact[left[alike]] = unit * (simple[alike] * parts).astype(float)
    return exact if np.allclose(exact[1:], coefficients[1:], rtol=1e-6, atol=0) else coefficients
