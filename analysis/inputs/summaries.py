"""Summaries of a column in which a row with frequency k counts exactly as k rows."""

from collections.abc import Sequence

import numpy as np

from analysis.core.arrays import Floats


def quantiles(values: Floats, people: Floats, shares: Sequence[float] | Floats) -> Floats:
    """Give quantiles by linear interpolation (R's default, type 7)."""
    if (people == 1).all():
        return np.quantile(values, shares)
    order = np.argsort(values)
    ordered, reached = values[order], np.cumsum(people[order])
    place = np.asarray(shares) * (reached[-1] - 1)
    below, above = (
        ordered[np.searchsorted(reached, rank, side="right")]
        for rank in (np.floor(place), np.ceil(place))
    )
    return below + (place - np.floor(place)) * (above - below)


def standard_deviation(values: Floats, people: Floats) -> float:
    """Give the sample standard deviation."""
    deviations = values - np.average(values, weights=people)
    return float(np.sqrt((people * deviations**2).sum() / (people.sum() - 1)))
