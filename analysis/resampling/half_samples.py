"""The bootstrap of a stratified survey."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_seed
from analysis.resampling.bootstrap import Bootstrap

# How often a stratum of odd size counts one unit three times, which makes its variance exact.
TRIPLE_CHANCE = 0.25


@dataclass(frozen=True, eq=False)
class HalfSamples(Bootstrap):
    """Count a random half of each stratum's units twice (Saigo, Shao and Sitter 2001).

    Drawing n units of n gives (n - 1) / n of the variance, which is half of it with two clusters
    a stratum. These replicates give all of it, in whole counts.

    ``bounds`` divides the places of all the units of the whole sample into strata, and ``units``
    holds the place of each row's unit.
    """

    single_is_certain: bool

    @classmethod
    def of(
        cls,
        strata: Ints,
        sizes: Floats,
        *,
        frequency: Floats | None,
        cluster: Ints | None,
        single_is_certain: bool,
        seed: int,
    ) -> "HalfSamples":
        """Plan from the stratum of each cluster (or row), and the strata's sizes in all."""
        check_seed(seed)
        bounds = np.r_[0, sizes.cumsum()].astype(np.int64)
        order, places = np.argsort(strata, kind="stable"), np.empty(len(strata), np.int64)
        ordered = strata[order]
        places[order] = bounds[ordered] + np.arange(len(order)) - np.searchsorted(ordered, ordered)
        units = places if cluster is None else places[cluster]
        return cls(
            int(seed), True, units, bounds, len(units), frequency, cluster, False, single_is_certain
        )

    def __str__(self) -> str:
        return "half-sample bootstrap within strata"

    def block(self, first: int, size: int) -> Floats:
        """Give ``counts`` for ``size`` replicates from ``first`` on, a row each."""
        counts = np.array([self._halves(first + number)[self.units] for number in range(size)])
        return counts if self.frequency is None else counts * self.frequency

    def by_cell(
        self, cells: Ints, n_cells: int, weights: Floats | None = None
    ) -> Callable[[int, int], Floats]:
        """Give a picklable ``block`` that adds the rows' counts, times weights, into cells."""
        return partial(self._add_up, cells, n_cells, weights)

    def _halves(self, replicate: int) -> Floats:
        generator = np.random.default_rng([self.seed, replicate])
        starts, sizes = self.bounds[:-1], np.diff(self.bounds)
        strata = np.repeat(np.arange(len(sizes)), sizes)
        middles = starts + sizes // 2
        counts = np.where(np.arange(len(strata)) < middles[strata], 2.0, 0.0)
        chances, odd = generator.random(len(sizes)), (sizes % 2 == 1) & (sizes > 1)
        counts[np.where(chances < TRIPLE_CHANCE, starts, middles)[odd]] += 1
        single = sizes == 1
        counts[starts[single]] = 1 if self.single_is_certain else 2 * (chances[single] < 0.5)
        return counts[np.argsort(strata + generator.random(len(strata)))]
