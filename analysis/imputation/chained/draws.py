"""Drawing donors by their predicted means, and one of several candidates by its weight."""

import numpy as np

from analysis.core.arrays import Floats, Ints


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
    near the place of the wanted mean. So a row of 50 people gives 50 times as often as a row of 1.
    """
    order = np.argsort(predicted)
    ordered = predicted[order]
    has_ties = bool((ordered[1:] == ordered[:-1]).any())
    if has_ties:
        # The quick sort leaves ties in an order that depends on the processor.
        order = np.argsort(predicted, kind="stable")
    ends = np.concatenate([[0], np.cumsum(weights[order])])

    def stretch_of(means: Floats) -> tuple[Floats, Floats]:
        return ends[ordered.searchsorted(means, "left")], ends[ordered.searchsorted(means, "right")]

    def donors_at(points: Floats) -> Ints:
        return np.minimum(ends.searchsorted(points, "right") - 1, len(order) - 1)

    width = min(neighbours, ends[-1])
    low, high = stretch_of(wanted)
    starts = ((low + high - width) / 2).clip(0, ends[-1] - width)
    drawn = donors_at(starts[:, None] + width * generator.random((len(wanted), size)))
    if has_ties:
        # Donors with one predicted mean are equally near, however many they are.
        low, high = stretch_of(ordered[drawn])
        drawn = donors_at(low + (high - low) * generator.random(drawn.shape))
    return order[drawn]


def draw_places(weights: Floats, generator: np.random.Generator) -> Ints:
    """Draw a place in each row, in proportion to the row's weights."""
    reached = np.cumsum(weights, axis=1)
    points = generator.random(len(weights)) * reached[:, -1]
    return np.count_nonzero(reached[:, :-1] < points[:, None], axis=1)
