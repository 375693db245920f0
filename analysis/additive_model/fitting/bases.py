"""The shapes that an effect is built from, each given by its values at the nodes.

Shapes come in blocks. The coefficients of a block share one prior variance, and the blocks of a
kind share what is learnt about such variances.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from analysis.additive_model.axes import Axis, LevelAxis, NumberAxis
from analysis.core.arrays import Floats, Ints
from analysis.kernels.hats import node_sums

# The straight line in a number's value is flat over this share of people at each end.
CLIPPED_SHARE = 0.01
MOST_PAIR_SHAPES = 32
# In an interaction, the prior size of one level beside that of the slowest wave.
LEVEL_SIZE = 1.5
# A flag that fewer people than this hold is scaled as though this many did.
RAREST_FLAG = 1e-3


class Kind(IntEnum):
    """What a block of shapes describes."""

    INTERCEPT = 0
    LINE = 1
    WAVES = 2
    LEVELS = 3
    GAP = 4
    PAIR = 5


@dataclass(frozen=True, eq=False)
class Term:
    """One effect before it is fitted: of no column (the intercept), of one, or of a pair.

    Attributes
    ----------
    axes, positions
        Its columns' nodes, and where the training rows lie among them.
    shares
        The share of the training rows at each node. A pair's second axis runs fastest.
    basis
        A row for each node and a column for each shape. Each shape averages 0 over the rows.
    blocks
        The kind and the number of shapes of each block, in order.
    """

    axes: tuple[Axis, ...]
    positions: tuple[Floats, ...]
    shares: Floats
    basis: Floats
    blocks: tuple[tuple[Kind, int], ...]

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of its columns."""
        return tuple(axis.name for axis in self.axes)


def intercept_term(n_rows: int) -> Term:
    """Give the term that is 1 in every row."""
    return Term((), (np.zeros(n_rows),), np.ones(1), np.ones((1, 1)), ((Kind.INTERCEPT, 1),))


def main_term(axis: Axis, positions: Floats, mass: Floats, n_waves: int) -> Term:
    """Give a number its lines, waves and flags, or a category a shape for each level."""
    shares = node_shares((axis,), (positions,), mass)
    if isinstance(axis, NumberAxis):
        blocks = _number_blocks(axis, shares, n_waves)
    else:
        blocks = _level_blocks(shares)
    basis = np.concatenate([np.empty((len(axis), 0)), *(shapes for _, shapes in blocks)], axis=1)
    sizes = tuple((kind, shapes.shape[1]) for kind, shapes in blocks)
    return Term((axis,), (positions,), shares, basis, sizes)


def node_shares(axes: tuple[Axis, ...], positions: tuple[Floats, ...], mass: Floats) -> Floats:
    """Give the share of the rows at each node of one axis, or of the grid of two."""
    layout = [0, 1, len(axes[1]), 0] if len(axes) == 2 else [0, -1, 1, 0]
    sums = np.zeros(len(axes[0]) * layout[2])
    node_sums(np.array(positions), np.array([layout]), mass, sums)
    return sums / sums.sum()


def _number_blocks(axis: NumberAxis, shares: Floats, n_waves: int) -> list[tuple[Kind, Floats]]:
    n_knots = len(axis.knots)
    blocks = []
    if n_knots == 2:
        blocks.append((Kind.LINE, _contrast(shares, np.arange(2))))
    elif n_knots > 2:
        among = shares[:n_knots] / shares[:n_knots].sum()
        blocks.append((Kind.LINE, _on_knots(axis, _lines(axis.knots, among))))
        frequencies = np.arange(2, 2 + min(n_waves, n_knots - 2))
        if len(frequencies):
            waves = _waves(among, frequencies) * (2 / frequencies)
            blocks.append((Kind.WAVES, _on_knots(axis, waves)))
    if shares[n_knots:].any():
        blocks += [(Kind.GAP, flag[:, None]) for flag in _gap_flags(n_knots, shares).T]
    return blocks


def _on_knots(axis: NumberAxis, shapes: Floats) -> Floats:
    """Extend shapes with zeros, the average effect, at the nodes of codes and gaps."""
    extended = np.zeros((len(axis), shapes.shape[1]))
    extended[: len(shapes)] = shapes
    return extended


def _lines(knots: Floats, shares: Floats) -> Floats:
    """Give two shapes that span the straight lines in the clipped value and in the rank."""
    below = shares.cumsum()
    # The nudge keeps rounding error from choosing between two knots.
    tail = CLIPPED_SHARE * (1 + 1e-9)
    low, high = below.searchsorted((tail, 1 - tail))
    clipped = knots.clip(knots[low], knots[high]) if low < high else knots
    scaled = (clipped - clipped[0]) / (clipped[-1] - clipped[0])
    lines = np.array([scaled, below - shares / 2]).T
    lines -= shares @ lines
    lines /= np.sqrt(shares @ lines**2)
    # Where nearly everyone has one value, a standard deviation's effect is a huge one.
    lines *= min(1.0, 4 * float(1 - shares @ shares)) ** 0.25
    # Their sum and difference have the same prior as they do, and are uncorrelated.
    return lines @ np.array([[0.5, 0.5], [0.5, -0.5]])


def _gap_flags(n_knots: int, shares: Floats) -> Floats:
    """Give an indicator for each code, and for plain gaps, that some rows but not all have."""
    own = shares[n_knots:]
    flags = _indicators(shares, n_knots + np.flatnonzero((own > 0) & (own < 1)))
    if own[-1] == 0 and own.any():
        # Where every gap had a code, a plain one is like the average of those.
        flags[-1] = own @ flags[n_knots:] / own.sum()
    return flags


def _level_blocks(shares: Floats) -> list[tuple[Kind, Floats]]:
    gap = len(shares) - 1
    seen = np.flatnonzero(shares[:gap] > 0)
    blocks = []
    if len(seen) == 2:
        blocks.append((Kind.LINE, _contrast(shares, seen)))
    elif len(seen) > 2:
        blocks.append((Kind.LEVELS, _indicators(shares, seen)))
    if len(seen) and shares[gap] > 0:
        blocks.append((Kind.GAP, _indicators(shares, np.array([gap]))))
    return blocks


def _contrast(shares: Floats, nodes: Ints) -> Floats:
    """Give the difference between two nodes, scaled part of the way to unit variance."""
    first, second = shares[nodes] / shares[nodes].sum()
    shape = np.zeros((len(shares), 1))
    shape[nodes, 0] = -second, first
    return 2 * shape * max(4 * first * second, RAREST_FLAG) ** -0.25


def _indicators(shares: Floats, nodes: Ints) -> Floats:
    """Give centred indicators. A node with no rows stays at 0, the average effect."""
    shapes = np.zeros((len(shares), len(nodes)))
    shapes[shares > 0] = -shares[nodes]
    shapes[nodes, np.arange(len(nodes))] += 1
    return shapes


def _waves(shares: Floats, frequencies: Ints) -> Floats:
    """Give centred cosines of a scale halfway between the knots' ranks and their numbers."""
    widths = (shares + 1 / len(shares)) / 2
    waves = np.sqrt(2) * np.cos(np.pi * np.outer(np.cumsum(widths) - widths / 2, frequencies))
    return waves - shares @ waves


@dataclass(frozen=True, eq=False)
class Margin:
    """A column as it enters interactions: few nodes, and shapes with a prior size each."""

    axis: Axis
    positions: Floats
    shapes: Floats
    sizes: Floats


def margin(axis: Axis, positions: Floats, mass: Floats) -> Margin:
    """Give a number waves from the slowest up, and a category its levels."""
    shares = node_shares((axis,), (positions,), mass)
    if isinstance(axis, LevelAxis):
        seen = np.flatnonzero(shares > 0)
        if len(seen) == 2:
            return Margin(axis, positions, _contrast(shares, seen), np.ones(1))
        return Margin(axis, positions, _indicators(shares, seen), np.full(len(seen), LEVEL_SIZE))
    n_knots = len(axis.knots)
    frequencies = np.arange(1, n_knots)
    shapes = np.zeros((len(axis), len(frequencies)))
    if n_knots == 2:
        shapes = _contrast(shares, np.arange(2))
    elif n_knots > 2:
        shapes[:n_knots] = _waves(shares[:n_knots] / shares[:n_knots].sum(), frequencies)
    flags = _gap_flags(n_knots, shares)
    sizes = np.append(1 / frequencies, np.ones(flags.shape[1]))
    return Margin(axis, positions, np.hstack([shapes, flags]), sizes)


def pair_term(first: Margin, second: Margin, mass: Floats) -> Term:
    """Give a pair of columns the smoothest products of their shapes."""
    axes, positions = (first.axis, second.axis), (first.positions, second.positions)
    sizes = np.outer(first.sizes, second.sizes).ravel()
    # Products of equal size are kept or dropped together.
    kept = np.flatnonzero(sizes >= np.sort(sizes)[-MOST_PAIR_SHAPES:][0] * (1 - 1e-9))
    a, b = np.divmod(kept, len(second.sizes))
    basis = (first.shapes[:, None, a] * second.shapes[None, :, b]).reshape(-1, len(kept))
    basis *= sizes[kept]
    shares = node_shares(axes, positions, mass)
    return Term(axes, positions, shares, basis - shares @ basis, ((Kind.PAIR, len(kept)),))
