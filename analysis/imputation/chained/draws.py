"""Drawing donors by their predicted means, and one of several candidates by its weight."""

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.kernels.donors import lay_in_line, spread_around
from analysis.kernels.searching import count_below
from analysis.kernels.sorting import argsort


def draw_donors(
    predicted: Floats,
    weights: Floats,
    wanted: Floats,
    neighbours: float,
    size: int,
    generator: np.random.Generator,
) -> Ints:
    """Draw ``size`` donors for each wanted mean, from its nearest ``neighbours`` in rank.

    The donors are laid along a line in order, each as long as its weight, and a point is drawn
    near the place of the wanted mean. That follows the weights if ``neighbours`` dwarfs them.
    """
    order, ordered = argsort(predicted)
    ends, points = np.empty(len(order) + 1), generator.random((len(wanted), size))
    lay_in_line(weights, order, ends)
    spread_around(ordered, ends, wanted, float(min(neighbours, ends[-1])), points)
    drawn = count_below(ends[1:-1], points)
    rises = ordered[1:] > ordered[:-1]
    if not rises.all():
        # Donors with one predicted mean are equally near, however many they are.
        edges = ends[np.concatenate([[True], rises, [True]])]
        tie = np.concatenate([[0], np.cumsum(rises)])[drawn]
        points = edges[tie] + np.diff(edges)[tie] * generator.random(drawn.shape)
        drawn = count_below(ends[1:-1], points)
    return order[drawn]


def draw_places(weights: Floats, generator: np.random.Generator) -> Ints:
    """Draw a place in each row, in proportion to the row's weights."""
    reached = np.cumsum(weights, axis=1)
    points = generator.random(len(weights)) * reached[:, -1]
    return np.count_nonzero(reached[:, :-1] < points[:, None], axis=1)
