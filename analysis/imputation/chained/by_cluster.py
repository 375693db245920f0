"""A column with one value to a cluster, such as a patient's sex in a table of visits.

Drawn row by row, its values would differ within a cluster, and its interval would be too narrow.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import DataError
from analysis.imputation.chained.layout import Layout, Variable
from analysis.imputation.chained.people import People

# Pairs of rows that must agree, and with none that differs, before it is taken for a rule.
FEWEST_AGREEMENTS = 10
# Where whole clusters lack a column, rows that should be alike are drawn apart. That matters once
# those clusters hold this share of the rows, and a row and its mates have this correlation.
MOST_UNSEEN, MOST_ALIKE = 0.1, 0.3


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


def check_clusters(layout: Layout, by_cluster: Mapping[str, ByCluster]) -> None:
    """Refuse the gaps in whole clusters that would give a wrong estimate or a narrow interval."""
    dataset, cluster = layout.people.dataset, layout.people.sampling.cluster
    if cluster is None:
        return
    for variable in layout.incomplete:
        name, is_unseen = variable.name, ~np.isin(cluster, cluster[variable.observed])
        if name not in dataset.headers or not is_unseen.any():
            continue
        if name in by_cluster:
            terms = [own.term for own in dataset.terms_with_gaps if name in own.columns]
            if curved := [term.label for term in terms if not dataset.is_straight(term)]:
                raise DataError(
                    f"{name} has one value for each cluster, and whole clusters lack it. Imputing "
                    f"it would wash out {curved[0]}. Drop that term, or leave out those clusters."
                )
            continue
        # A cluster's first row is no worse off than a row without a cluster.
        later_rows = np.count_nonzero(is_unseen) - len(np.unique(cluster[is_unseen]))
        if later_rows > MOST_UNSEEN * len(cluster) and _likeness(layout, variable) > MOST_ALIKE:
            raise DataError(
                f"Whole clusters lack {name}, and within a cluster its values are alike. Imputing "
                "it row by row would make its interval too narrow. Leave out those clusters, or "
                "use each cluster's mean or first value of it."
            )


def _likeness(layout: Layout, variable: Variable) -> float:
    """Give the correlation of a column's observed values with those of their mates."""
    own, mates = (
        layout.xt[np.ix_(place, variable.observed)]
        for place in (variable.place, layout.mates[variable.name])
    )
    size = np.linalg.norm(own) * np.linalg.norm(mates)
    return float((own * mates).sum() / size) if size else 0.0
