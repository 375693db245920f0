"""Round numbers at which a column may be cut. The outcome plays no part in them."""

import numpy as np

from analysis.core.arrays import Floats

# The shares of the people below each candidate edge, with extra ones in the tails.
SHARES = np.array([0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99])
# How far an edge may move from its share to be rounder. The nudge settles ties.
LEEWAY = 0.4001 * np.minimum(np.diff(SHARES, prepend=0), np.diff(SHARES, append=1))
# One value counts for at most this share, so that a spike at 0 leaves edges for the rest.
LARGEST_SHARE = 0.1
# Steps of 10, 5, 1, 0.5, 0.1 and so on, in units of a window's own power of ten.
STEPS = np.array([100, 50, 10, 5, 1, 0.5, 0.1])


def candidate_edges(values: Floats, mass: Floats) -> Floats:
    """Give an edge between each two distinct values, or else near each of some quantiles."""
    if len(values) <= len(SHARES) + 1:
        return roundest(values[:-1], values[1:])
    held = np.minimum(mass, LARGEST_SHARE * mass.sum()).cumsum()
    below = held[:-1] / held[-1]
    halfway = (below[1:] + below[:-1]) / 2
    first, last = halfway.searchsorted(SHARES - LEEWAY), halfway.searchsorted(SHARES + LEEWAY)
    edges = np.unique(roundest(values[first], values[last + 1]))
    # Two edges with no value between them would make an empty class.
    return edges[np.unique(values.searchsorted(edges), return_index=True)[1]]


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def roundest(low: Floats, high: Floats) -> Floats:
    """Give the number with the fewest digits above each ``low``, and no higher than ``high``."""
    steps = np.outer(10.0 ** np.floor(np.log10(high - low)), STEPS)
    # Just above the middle, so that a tie goes to the end that the window includes.
    middle = low + 0.5001 * (high - low)
    rounded = np.round(middle[:, None] / steps) * steps
    margin = 1e-9 * steps
    fits = (rounded > low[:, None] + margin) & (rounded <= high[:, None] + margin)
    chosen = rounded[np.arange(len(low)), fits.argmax(axis=1)]
    edges = np.array([float(f"{edge:.14g}") + 0.0 for edge in chosen])
    return np.where((edges > low) & (edges <= high), edges, high)
