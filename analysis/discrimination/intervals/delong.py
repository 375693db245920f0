"""DeLong's variance and covariance of AUCs, with frequencies, sampling weights and clusters."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from analysis.core.arrays import Bools, Floats
from analysis.discrimination.sample import Sample
from analysis.inputs.columns import Sampling
from analysis.kernels.ranks import place_cells


def cell_placements(tally: Floats) -> Floats:
    """Give the share of its pairs that the event wins, for a person in each cell."""
    by_cell = np.empty(len(tally))
    place_cells(tally, by_cell)
    return by_cell


def placements(sample: Sample) -> Floats:
    """Give each row's placement value."""
    return cell_placements(sample.tally)[sample.ranking.cells]


def mean_covariance(values: Floats, classes: Sequence[Bools], sampling: Sampling) -> Floats:
    """Give the covariance, between rows of values, of the sum of their means in each class.

    With placements as values this is DeLong's (1988) matrix. Sampling weights enter by
    linearization, and clusters as in Obuchowski (1997). It is NaN if a class has one unit.
    """
    covariance = np.zeros((len(values), len(values)))
    cluster_totals = []
    for members in classes:
        rows = np.flatnonzero(members)
        part = Sampling(sampling.frequency, sampling.weights).take(rows)
        people, mass = part.people(len(rows)), part.mass(len(rows))
        own = values.take(rows, axis=1)
        # Measured from the first, equal values have a variance of exactly 0.
        own -= own[:, :1].copy()
        own -= (own * mass).sum(axis=1, keepdims=True) / mass.sum()
        own *= mass / mass.sum()
        if sampling.cluster is None:
            units, products = people.sum(), (own / people) @ own.T
        else:
            cluster, n_clusters = sampling.cluster[rows], int(sampling.cluster.max()) + 1
            totals = np.array([np.bincount(cluster, row, n_clusters) for row in own])
            units, products = np.count_nonzero(np.bincount(cluster)), totals @ totals.T
            cluster_totals.append(totals)
        if units < 2:
            return np.full_like(covariance, np.nan)
        covariance += products * units / (units - 1)
    for first, second in combinations(cluster_totals, 2):
        between = first @ second.T
        covariance += (between + between.T) * n_clusters / (n_clusters - 1)
    return covariance


def delong_covariance(samples: Sequence[Sample]) -> Floats:
    """Give the covariance matrix of the AUCs of scores on the same rows."""
    values = np.array([placements(sample) for sample in samples])
    events = samples[0].events
    return mean_covariance(values, (events, ~events), samples[0].sampling)


def effective_sizes(sample: Sample) -> tuple[float, float]:
    """Give how many independent, equally weighted events and non-events the sample is worth.

    This is Kish's size, with a whole cluster as one unit.
    """
    sampling, sizes = sample.sampling, []
    for members in (sample.events, ~sample.events):
        mass = sampling.mass(len(sample))[members]
        if sampling.cluster is None:
            squares = (mass**2 / sampling.people(len(sample))[members]).sum()
        else:
            squares = (np.bincount(sampling.cluster[members], mass) ** 2).sum()
        sizes.append(float(mass.sum() ** 2 / squares))
    return sizes[0], sizes[1]


def delong_name(sample: Sample) -> str:
    """Name the variance that the sample's design calls for."""
    name = "DeLong" if sample.sampling.cluster is None else "Obuchowski's clustered DeLong"
    return name if sample.sampling.weights is None else f"{name} with sampling weights"
