"""The weight of each outcome at each distinct score: the one table behind every curve.

A tally holds, from the highest score down, the non-events' weight and then the events'. Functions
take one tally or a stack of them, so that an estimate and its replicates share their code.
"""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.ranks import add_by_cell, frozen, number_cells, tally_areas, walk_curves
from analysis.kernels.sorting import argsort


@dataclass(frozen=True, eq=False)
class Ranking:
    """Where each row falls in a tally.

    Attributes
    ----------
    cells : ndarray of int
        ``2 * level + is_event`` for each row.
    levels : ndarray
        The score at each level, highest first.
    rows_by_cell : ndarray
        The tally in which each row counts once.
    """

    cells: Ints
    levels: Floats
    rows_by_cell: Floats

    @classmethod
    def of(cls, events: Bools, scores: Floats) -> "Ranking":
        """Rank scores that have no gaps."""
        cells, levels = np.empty(len(scores), dtype=np.int64), np.empty(len(scores))
        rows = np.zeros(2 * len(scores))
        count = number_cells(frozen(events, np.bool_), *argsort(scores), cells, levels, rows)
        return cls(cells, levels[:count], rows[: 2 * count])

    def tally(self, mass: Floats | None) -> Floats:
        """Add up the rows' weights by cell."""
        if mass is None:
            return self.rows_by_cell
        tally = np.zeros((1, 2 * len(self.levels)))
        add_by_cell(frozen(self.cells, np.int64), frozen(mass[None], np.float64), tally)
        return tally[0]


def tally_area(tallies: Floats) -> Floats:
    """Give the AUC of each tally."""
    areas = np.empty(tallies.shape[:-1])
    tally_areas(tallies.reshape(areas.size, -1), areas.reshape(-1))
    return areas


def positives(tallies: Floats) -> tuple[Floats, Floats]:
    """Give the true and false positives as the threshold falls, starting from none."""
    counts = np.zeros((2, *tallies.shape[:-1], tallies.shape[-1] // 2 + 1))
    np.cumsum(tallies[..., 1::2], axis=-1, out=counts[0, ..., 1:])
    np.cumsum(tallies[..., 0::2], axis=-1, out=counts[1, ..., 1:])
    return counts[0], counts[1]


def rates(tallies: Floats) -> tuple[Floats, Floats]:
    """Give the true and false positive rates as the threshold falls, from 0 to 1."""
    tp, fp = positives(tallies)
    return tp / tp[..., -1:], fp / fp[..., -1:]


def walk(tallies: Floats, stops: Floats) -> tuple[Floats, Floats]:
    """Give each curve's sensitivity at these false positive rates, and its area up to them."""
    stack = np.ascontiguousarray(tallies).reshape(-1, tallies.shape[-1])
    order = np.argsort(stops)
    found = np.empty((2, len(stack), len(stops)))
    walk_curves(stack, stops[order], found[0], found[1])
    heights, areas = found[..., np.argsort(order)].reshape(2, *tallies.shape[:-1], -1)
    return heights, areas


def straight_runs(tally: Floats) -> Ints:
    """Number the levels so that neighbours which hold only one and the same class share a number.

    Merging those leaves the drawn curve as it is, in the sample and in every replicate.
    """
    kinds = (tally[0::2] > 0).view(np.int8) - (tally[1::2] > 0).view(np.int8)
    return np.concatenate([[0], np.cumsum((kinds[1:] != kinds[:-1]) | (kinds[1:] == 0))])
