"""The population stability index, and how much of it chance would give."""

import math

import numpy as np
from scipy.special import chdtri

from analysis.core.arrays import Floats

# The lenders' rule of thumb.
MODERATE, LARGE = 0.1, 0.25
# Stands in for the size of development data that is not known.
VERY_MANY = 10**7


def stability_index(before: Floats, after: Floats, n_before: float, n_after: float) -> float:
    """Give sum((after - before) * log(after / before)) over the bins' shares.

    A bin that is empty on one side is given half a person there.
    """
    held = (before > 0) | (after > 0)
    before, after = before[held], after[held]
    before, after = (
        np.where(before > 0, before, np.minimum(0.5 / n_before, after)),
        np.where(after > 0, after, np.minimum(0.5 / n_after, before)),
    )
    return float(((after - before) * np.log(after / before)).sum())


def chance_index(n_bins: int, n_before: float, n_after: float, alpha: float) -> float:
    """Give the index that two samples of one population exceed with probability ``alpha``.

    Between such samples it is about chi-square on one df less than the bins, times 1/n + 1/m.
    With few people in a bin its tail is longer, for which the last factor allows.
    """
    scale = 1 / n_before + 1 / n_after
    return float(chdtri(max(n_bins - 1, 1), alpha)) * scale * (1 + n_bins * scale)


def size_of_shift(index: float, by_chance: float) -> str:
    """Put an index in words: small, moderate, large, or unclear where chance could give it."""
    if math.isnan(index):
        return ""
    if index < MODERATE:
        return "small"
    if index <= by_chance:
        return "unclear"
    return "moderate" if index < LARGE else "large"


def chance_of_rise(before: float, after: float, n_before: float, n_after: float) -> float:
    """Give the one-sided p-value of Fisher's test that a share has risen."""
    from scipy.stats import hypergeom

    old, new = (max(round(min(n, VERY_MANY)), 1) for n in (n_before, n_after))
    among_old, among_new = round(before * old), round(after * new)
    return float(hypergeom.sf(among_new - 1, old + new, among_old + among_new, new))
