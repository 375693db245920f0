"""The variances of a survey, from its strata or its replicate weights, as R's survey package."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints

# The square of the tolerance with which R finds the rank of replicate weights.
RANK_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Replicates:
    """Replicate weights.

    Attributes
    ----------
    ratios
        Each row's weight in each replicate (a column), over its weight in the full sample.
    scales, mse
        As in ``Survey``, with a scale for each replicate.
    """

    ratios: Floats
    scales: Floats
    mse: bool

    @cached_property
    def df(self) -> int:
        """The rank of the weights, less one."""
        sizes = np.linalg.eigvalsh(self.ratios.T @ self.ratios)
        return int(np.count_nonzero(sizes > RANK_TOLERANCE * sizes[-1])) - 1

    def deviations(self, influence: Floats) -> Floats:
        """Give how far each replicate (a column) moves each estimate, to first order."""
        return influence @ self.ratios - influence.sum(axis=1, keepdims=True)

    def covariance(self, deviations: Floats) -> Floats:
        """Give the covariance of estimates from how far each replicate moves them."""
        if not self.mse:
            deviations = deviations - deviations.mean(axis=1, keepdims=True)
        return deviations * self.scales @ deviations.T


@dataclass(frozen=True, eq=False)
class SurveyDesign:
    """Some rows of a survey, with what their variance needs to know of all the others.

    Attributes
    ----------
    strata
        Each row's stratum, by its number in the whole sample, or -1 if it is missing.
    sizes
        How many units each stratum has in the whole sample.
    stratified
        Whether strata were given. If not, all rows are in one.
    single_cluster
        As in ``Survey``.
    inside
        Which rows are in the subpopulation, if there is one.
    replicates
    """

    strata: Ints
    sizes: Floats
    stratified: bool
    single_cluster: str
    inside: Bools | None
    replicates: Replicates | None

    def take(self, rows: Bools | Ints) -> "SurveyDesign":
        """Keep some rows. They are a subpopulation, so the strata keep their sizes."""
        own = self.replicates
        return replace(
            self,
            strata=self.strata[rows],
            inside=None if self.inside is None else self.inside[rows],
            replicates=None if own is None else replace(own, ratios=own.ratios[rows]),
        )

    @property
    def n_strata(self) -> int:
        """The number of strata that these rows reach."""
        return int(np.count_nonzero(np.bincount(self.strata)))

    def strata_of_units(self, cluster: Ints | None) -> Ints:
        """Give each cluster's stratum or, where there are none, each row's."""
        if cluster is None:
            return self.strata
        of_cluster = np.empty(cluster.max() + 1, np.int64)
        of_cluster[cluster] = self.strata
        return of_cluster

    def covariance(self, totals: Floats, strata: Ints, copies: Floats) -> Floats:
        """Give the covariance of estimates from how their units' totals vary within strata.

        Parameters
        ----------
        totals
            A row for each estimate, and a column for each cluster or row of data.
        strata, copies
            Each column's stratum, and how many identical units share its total.
        """
        n_strata, single = len(self.sizes), self.sizes < 2
        sums = np.reshape([np.bincount(strata, own, n_strata) for own in totals], (-1, n_strata))
        # Influence adds up to 0, so that is the mean from which "adjust" measures a lone unit.
        means = np.where(single, 0, sums / self.sizes.clip(min=1))
        factors = self.sizes / (self.sizes - 1).clip(min=1)
        if self.single_cluster != "adjust":
            factors[single] = 0
        present = np.bincount(strata, copies, n_strata)
        centred = totals / copies - means[:, strata]
        covariance = centred * (copies * factors[strata]) @ centred.T
        # A unit with none of these rows has a total of 0.
        covariance += means * ((self.sizes - present).clip(min=0) * factors) @ means.T
        with_variance = np.count_nonzero((present > 0) & ~single)
        if not with_variance and self.single_cluster != "adjust":
            return np.full_like(covariance, np.nan)
        if self.single_cluster == "average":
            covariance *= np.count_nonzero(present) / with_variance
        return covariance


@dataclass(frozen=True, eq=False)
class WholeSample:
    """The design of a whole file, for fitting on frames that hold only some of its rows."""

    design: SurveyDesign
    labels: pd.Index

    def of(self, rows: pd.DataFrame) -> SurveyDesign:
        """Give the design of some of the rows, which still have their labels."""
        places = pd.Series(np.arange(len(self.labels)), self.labels)
        return self.design.take(places.loc[rows.index].to_numpy())
