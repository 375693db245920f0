"""How many iterations a chain needs to forget its start."""

import math
from collections.abc import Mapping

import numpy as np

from analysis.imputation.chained.by_cluster import ByCluster
from analysis.imputation.chained.chain import Chain
from analysis.imputation.chained.layout import Layout

FEWEST_ITERATIONS, MOST_ITERATIONS = 5, 30
# A chain forgets its start by about the missing share in each iteration. This much may be left.
LEFT_OF_START = 0.002
# Before the formula guides the draws, these iterations give it a start that knows the outcome.
STARTING_ITERATIONS = 3
# This share of people may keep that start, in which curves are flat, unless it takes too long.
STILL_TIED, MOST_TO_UNTIE = 0.02, 100
# As a share of a variance. It lets columns that repeat each other be inverted.
JITTER = 1e-6


def enough_iterations(layout: Layout, by_cluster: Mapping[str, ByCluster]) -> int:
    """Give more iterations where more is missing, or where curves must form among tied columns."""
    shares = [1 - variable.people / layout.people.total for variable in layout.incomplete]
    needed = math.log(LEFT_OF_START, max(shares)) if shares else 0
    needed = min(max(needed, FEWEST_ITERATIONS), MOST_ITERATIONS)
    if not layout.people.dataset.has_curved_gaps:
        return math.ceil(needed)
    return STARTING_ITERATIONS + math.ceil(max(needed, _to_untie(layout, by_cluster)))


def _to_untie(layout: Layout, by_cluster: Mapping[str, ByCluster]) -> float:
    """Columns that are missing together and nearly repeat each other hold each other in place.

    A column takes as many times longer to move as the others inflate its variance.
    """
    people = layout.people
    incomplete = [own for own in layout.incomplete if len(own.present) > 1]
    gaps = np.reshape([own.codes < 0 for own in incomplete], (-1, len(people)))
    shared = (gaps * people.counts) @ gaps.T / people.total
    np.fill_diagonal(shared, 0)
    if not (shared > STILL_TIED).any():
        return 0
    pilot = Chain(layout, by_cluster, np.random.default_rng(0))
    pilot.iterate()
    xt = pilot.regressors.xt
    precision = np.linalg.inv((xt * people.mass) @ xt.T / people.total + JITTER * np.eye(len(xt)))
    needed = 0.0
    for variable, shares in zip(incomplete, shared, strict=True):
        partners = [incomplete[number].place for number in np.flatnonzero(shares > STILL_TIED)]
        if partners:
            own, places = variable.place, np.concatenate([variable.place, *partners])
            unknown = np.linalg.inv(precision[np.ix_(places, places)])[: len(own), : len(own)]
            inflation = np.linalg.eigvals(precision[np.ix_(own, own)] @ unknown).real.max()
            needed = max(needed, inflation * math.log(shares.max() / STILL_TIED))
    return min(needed, MOST_TO_UNTIE)
