"""How each column's training values were spread, too coarsely to show any one person."""

from dataclasses import dataclass

import numpy as np

from analysis.additive_model.axes import Axis, NumberAxis
from analysis.core.arrays import Floats, Ints
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.models.by_column.sample import Sample
from analysis.models.by_column.variables import Variable

N_BINS = 20
# A tail is left off where this share of people would stretch the axis by more than a half.
TAIL, LONGEST_TAIL = 0.01, 0.5


@dataclass(frozen=True, eq=False)
class Spread:
    """Shares of the training rows, with 0 wherever fewer than five subjects lie.

    Attributes
    ----------
    edges, bins
        A number's histogram. Both are empty for a category.
    others
        The share at each node that is no knot: the levels, or the codes, and then the gaps.
    is_date
        Whether the numbers are days since 1970.
    """

    edges: Floats
    bins: Floats
    others: Floats
    is_date: bool = False


def spread_of(axis: Axis, column: Variable, sample: Sample, *, is_date: bool) -> Spread:
    """Count the rows in bins of equal width, and at each level, code or gap."""
    n_knots = len(axis.knots) if isinstance(axis, NumberAxis) else 0
    nodes = axis.positions(column).astype(np.int64) - n_knots
    others = _shares(nodes, len(axis) - n_knots, sample)
    if not n_knots:
        return Spread(np.empty(0), np.empty(0), others)
    finite = np.isfinite(column.values)
    edges = _edges(np.asarray(column.values[finite], np.float64), sample.mass[finite])
    bins = np.searchsorted(edges, column.values, side="right") - 1
    bins[column.values == edges[-1]] -= 1
    return Spread(edges, _shares(bins, len(edges) - 1, sample), others, is_date)


def _edges(values: Floats, mass: Floats) -> Floats:
    least, most = values.min(), values.max()
    low, high = np.quantile(values, [TAIL, 1 - TAIL], weights=mass, method="inverted_cdf")
    allowed = LONGEST_TAIL * (high - low) if high > low else np.inf
    low = least if low - least <= allowed else low
    high = most if most - high <= allowed else high
    if low < high and (values != values.round()).any():
        return np.linspace(low, high, N_BINS + 1)
    # Each bin holds equally many whole numbers.
    width = np.ceil((high - low + 1) / N_BINS)
    return low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1)


def _shares(groups: Ints, n_groups: int, sample: Sample) -> Floats:
    """Give the share in each group. Rows numbered outside the groups are in none."""
    groups = np.where((groups < 0) | (groups >= n_groups), n_groups, groups)
    shares = np.bincount(groups, sample.mass, n_groups + 1) / sample.total
    return np.where(sample.subjects_by(groups, n_groups + 1) < FEWEST_SUBJECTS, 0, shares)[:-1]
