"""How much less clustered or unequally weighted rows tell than independent ones."""

import numpy as np

from analysis.additive_model.matrix import ModelMatrix
from analysis.core.arrays import Floats
from analysis.models.by_column.sample import Sample


def design_effects(matrix: ModelMatrix, sample: Sample, risks: Floats) -> Floats:
    """Give each column's score variance under the design, over that for independent people.

    A column that is constant within clusters gets a large one, and one that varies freely gets
    about 1. None is below 1.
    """
    if sample.independent:
        return np.full(matrix.n_columns, sample.redrawing)
    errors = sample.events - risks
    residuals = sample.mass * errors
    mean_score = matrix.score(residuals) / sample.total
    independent, actual, unfinished = np.zeros((3, matrix.n_columns))
    clusters = sample.clusters
    order = np.arange(len(matrix)) if clusters is None else np.argsort(clusters, kind="stable")
    last_cluster = -1
    for rows, scores in matrix.chunks(order):
        scores *= errors[rows, None]
        scores -= mean_score
        mass = sample.mass[rows]
        independent += mass @ scores**2
        if clusters is None:
            actual += (mass**2 / sample.counts[rows]) @ scores**2
            continue
        own = clusters[rows]
        firsts = np.flatnonzero(np.append(True, own[1:] != own[:-1]))
        totals = np.add.reduceat(scores * mass[:, None], firsts)
        if own[0] == last_cluster:
            totals[0] += unfinished
        else:
            actual += unfinished**2
        actual += (totals[:-1] ** 2).sum(axis=0)
        unfinished, last_cluster = totals[-1], own[-1]
    actual += unfinished**2
    if clusters is None:
        actual *= sample.redrawing
    else:
        # The copies of a cluster share its number, so they are allowed for already.
        n_clusters = clusters.max() + 1
        actual *= n_clusters / max(n_clusters - 1, 1)
    return np.maximum(sample.redrawing, actual / np.maximum(independent, np.finfo(float).tiny))
