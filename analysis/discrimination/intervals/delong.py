"""DeLong's variance and covariance of AUCs, with frequencies, sampling weights and clusters."""

from collections.abc import Sequence

import numpy as np

from analysis.core.arrays import Floats
from analysis.discrimination.sample import Sample
from analysis.kernels.ranks import place_cells
from analysis.kernels.threads import map_parts

# Ranking a score is about as much work as this many cells of arithmetic.
RANKING_COST = 20


def cell_placements(tally: Floats) -> Floats:
    """Give the share of its pairs that the event wins, for a person in each cell."""
    by_cell = np.empty(len(tally))
    place_cells(tally, by_cell)
    return by_cell


def placements(sample: Sample) -> Floats:
    """Give each row's placement value."""
    return cell_placements(sample.tally)[sample.ranking.cells]


def delong_covariance(samples: Sequence[Sample]) -> Floats:
    """Give the covariance matrix of the AUCs of scores on the same rows."""
    values = np.array(map_parts(placements, samples, RANKING_COST * len(samples[0])))
    return samples[0].sampling.covariance_of_means(values, samples[0].classes)


def delong_name(sample: Sample) -> str:
    """Name the variance that the sample's design calls for."""
    if sample.sampling.strata is not None or sample.sampling.replicates is not None:
        return "DeLong for a survey's design"
    name = "DeLong" if sample.sampling.cluster is None else "Obuchowski's clustered DeLong"
    return name if sample.sampling.weights is None else f"{name} with sampling weights"
