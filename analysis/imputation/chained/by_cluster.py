"""A column with one value to a cluster, such as a patient's sex in a table of visits.

Drawn row by row, its values would differ within a cluster, and its interval would be too narrow.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from analysis.core.arrays import Floats, Ints
from analysis.imputation.chained.layout import Variable
from analysis.imputation.chained.people import People

# Pairs of rows that must agree, and with none that differs, before it is taken for a rule.
FEWEST_AGREEMENTS = 10


class ByCluster:
    """Such a column, with the clusters as its rows.

    Attributes
    ----------
    variable
        A cluster has a gap only if all its rows have.
    """

    def __init__(self, rows: Variable, codes: Ints, cluster: Ints) -> None:
        observed = np.flatnonzero(codes >= 0)
        self.variable = replace(
            rows,
            codes=codes,
            gaps=np.flatnonzero(codes < 0),
            observed=observed,
            people=float(len(observed)),
        )
        self._cluster_of_gap = cluster[rows.gaps]
        shares = 1 / np.bincount(cluster)[cluster]
        self._averaging = csr_array((shares, (np.arange(len(cluster)), cluster)))

    @classmethod
    def find(cls, rows: Variable, people: People) -> "ByCluster | None":
        """Give the column by cluster, if its observed values never differ within one."""
        cluster = people.sampling.cluster
        if cluster is None:
            return None
        codes = np.full(people.sampling.n_clusters, -1)
        codes[cluster[rows.observed]] = rows.codes[rows.observed]
        agreements = len(rows.observed) - np.count_nonzero(codes >= 0)
        is_constant = np.array_equal(codes[cluster[rows.observed]], rows.codes[rows.observed])
        if not is_constant or agreements < FEWEST_AGREEMENTS or len(rows.present) == 1:
            return None
        return cls(rows, codes, cluster)

    def means(self, values: Floats) -> Floats:
        """Average values, or each row of a matrix, within the clusters."""
        return values @ self._averaging

    def for_gaps(self, drawn: Ints) -> Ints:
        """Give each row that has a gap its cluster's value, observed or drawn."""
        codes = self.variable.codes.copy()
        codes[self.variable.gaps] = drawn
        return codes[self._cluster_of_gap]
