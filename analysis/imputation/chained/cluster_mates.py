"""What the other rows of a cluster say of a row's gap."""

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints


def means_of_mates(values: Floats, observed: Ints, cluster: Ints) -> Floats:
    """Give each row the mean of centred columns in the other half of its cluster, shrunk to 0.

    A mean of all the other rows would give a row's own value away wherever the clusters are also
    a predictor.
    """
    half = 2 * cluster + pd.Series(cluster).groupby(cluster).cumcount().to_numpy() % 2
    size = 2 * (cluster.max() + 1)
    totals = [np.bincount(half[observed], own[observed], size) for own in values]
    means = np.reshape(totals, (-1, size)) / (np.bincount(half[observed], minlength=size) + 1)
    other_half = half + 1 - 2 * (half % 2)
    return means[:, other_half]
