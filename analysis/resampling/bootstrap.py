"""The one bootstrap plan: which people each replicate holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_count, check_seed
from analysis.core.limits import MAX_RESAMPLES
from analysis.kernels.draws import draw_totals
from analysis.kernels.ranks import add_by_cell, frozen

# With more people to a row than this, one multinomial draw beats drawing them one by one.
PEOPLE_PER_ROW = 32
FEW_PEOPLE = 20_000


def is_crowded(people: float, n_rows: int) -> bool:
    """Tell whether the rows hold so many people that they are quicker to draw in bulk."""
    return bool(people > max(FEW_PEOPLE, PEOPLE_PER_ROW * n_rows))


def check_n_boot(n_boot: object) -> None:
    """Refuse a number of replicates that gives no spread or is past the limit."""
    check_count("n_boot", n_boot, 2, MAX_RESAMPLES)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """A plan whose replicate ``i`` depends on the seed and ``i`` alone. Make one with ``plan``.

    Attributes
    ----------
    seed : int
    stratified : bool
        Whether every replicate keeps the number of people, or of clusters, in each stratum.
    units : ndarray
        The row (or cluster) of each unit that can be drawn, stratum by stratum.
    bounds : ndarray
        Where each stratum starts in ``units``, and where the last ends.
    n_rows : int
    frequency, cluster : ndarray or None
    in_bulk : bool
        Whether ``units`` lists each row once, for a multinomial draw of its many people.
    """

    seed: int
    stratified: bool
    units: Ints
    bounds: Ints
    n_rows: int
    frequency: Floats | None
    cluster: Ints | None
    in_bulk: bool

    @classmethod
    def plan(
        cls,
        n_rows: int,
        *,
        strata: Bools | Ints | None = None,
        frequency: Floats | None = None,
        cluster: Ints | None = None,
        seed: int = 0,
    ) -> "Bootstrap":
        """Plan a bootstrap.

        Parameters
        ----------
        n_rows : int
        strata : ndarray, optional
            Each row's stratum, usually the outcome. Without it the bootstrap is plain.
        frequency : ndarray, optional
            How many people each row is. People are drawn, not rows.
        cluster : ndarray, optional
            Each row's cluster, numbered from 0 without gaps. Clusters are drawn whole, and
            within strata only if no cluster spans two.
        seed : int

        Returns
        -------
        Bootstrap
        """
        check_seed(seed)
        labels = np.zeros(n_rows, dtype=bool) if strata is None else np.asarray(strata)
        stratified = strata is not None
        if cluster is not None:
            of_cluster = np.zeros(cluster.max() + 1, dtype=labels.dtype)
            of_cluster[cluster] = labels
            stratified &= bool((of_cluster[cluster] == labels).all())
            labels = of_cluster if stratified else np.zeros(len(of_cluster), dtype=bool)
        units = np.argsort(labels, kind="stable").astype(np.int64, copy=False)
        in_bulk = False
        if frequency is not None and cluster is None:
            in_bulk = is_crowded(frequency.sum(), n_rows)
            copies = frequency[units] > 0 if in_bulk else frequency[units]
            units = np.repeat(units, copies.astype(np.int64))
        changes = np.flatnonzero(labels[units][1:] != labels[units][:-1]) + 1
        bounds = np.unique([0, *changes, len(units)]).astype(np.int64)
        return cls(int(seed), stratified, units, bounds, n_rows, frequency, cluster, in_bulk)

    def __str__(self) -> str:
        kind = "bootstrap" if self.cluster is None else "cluster bootstrap"
        return f"stratified {kind}" if self.stratified else kind

    def counts(self, replicate: int) -> Floats:
        """Give how many people each row is in one replicate.

        Frequencies are included and sampling weights are not: multiply by those.
        """
        return self.block(replicate, 1)[0]

    def block(self, first: int, size: int) -> Floats:
        """Give ``counts`` for ``size`` replicates from ``first`` on, a row each."""
        if self.in_bulk:
            return np.array([self._multinomial(first + number) for number in range(size)])
        if self.cluster is None:
            return self._draw(self.units, self.n_rows, first, size)
        counts = self._draw(self.units, len(self.units), first, size).take(self.cluster, axis=1)
        return counts if self.frequency is None else counts * self.frequency

    def by_cell(
        self, cells: Ints, n_cells: int, weights: Floats | None = None
    ) -> Callable[[int, int], Floats]:
        """Give a picklable ``block`` that adds the rows' counts, times weights, into cells."""
        if weights is None and self.cluster is None and not self.in_bulk:
            return partial(self._draw, cells[self.units], n_cells)
        return partial(self._add_up, cells, n_cells, weights)

    def _add_up(
        self, cells: Ints, n_cells: int, weights: Floats | None, first: int, size: int
    ) -> Floats:
        counts = self.block(first, size)
        if weights is not None:
            counts *= weights
        tallies = np.zeros((size, n_cells))
        add_by_cell(frozen(cells, np.int64), frozen(counts, np.float64), tallies)
        return tallies

    def _draw(self, slots: Ints, n_slots: int, first: int, size: int) -> Floats:
        totals = np.empty((size, n_slots))
        draw_totals(self.seed, int(first), self.bounds, frozen(slots, np.int64), totals)
        return totals

    def _multinomial(self, replicate: int) -> Floats:
        assert self.frequency is not None
        generator = np.random.default_rng([self.seed, replicate])
        counts = np.zeros(self.n_rows)
        for start, stop in pairwise(self.bounds):
            rows = self.units[start:stop]
            people = self.frequency[rows]
            counts[rows] = generator.multinomial(int(people.sum()), people / people.sum())
        return counts
