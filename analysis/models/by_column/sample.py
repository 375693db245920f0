"""The rows that one fit learns from, and how much they can tell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.roles.keys import FEWEST_KEYS, ROWS_A_LEVEL


def are_subjects(n_clusters: int, n_rows: float) -> bool:
    """Tell many small clusters from a few sites, whose rows are different people."""
    return bool(n_clusters >= max(FEWEST_KEYS, n_rows / ROWS_A_LEVEL))


@dataclass(frozen=True, eq=False)
class Sample:
    """Outcomes (0 or 1), and who the rows are. Every count is positive.

    Attributes
    ----------
    counts
        How many identical people each row is.
    weights, clusters
        Sampling weights, and numbers from 0 for the groups of rows that are not independent.
    is_bootstrap
        Whether the people were drawn with replacement. A pattern in their copies is no signal.
    """

    events: Floats
    counts: Floats
    weights: Floats | None = None
    clusters: Ints | None = None
    is_bootstrap: bool = False

    @property
    def redrawing(self) -> float:
        """How many times the noise of the original sample this one has."""
        return 2.0 if self.is_bootstrap else 1.0

    @property
    def independent(self) -> bool:
        """Whether the people are a plain sample."""
        return self.weights is None and self.clusters is None

    @cached_property
    def mass(self) -> Floats:
        """Each row's weight in the likelihood. They sum to Kish's effective sample size."""
        if self.weights is None:
            return self.counts
        mass = self.counts * (self.weights / self.weights.max())
        return mass * (mass.sum() / (mass * mass / self.counts).sum())

    @cached_property
    def is_even(self) -> bool:
        """Whether every row has the same mass."""
        return bool(self.mass.min() == self.mass.max())

    @cached_property
    def total(self) -> float:
        """The effective number of people."""
        return float(self.mass.sum())

    @cached_property
    def base_rate(self) -> float:
        """The weighted share of events."""
        return float(self.mass @ self.events) / self.total

    @property
    def rarer_outcomes(self) -> float:
        """The effective number with the rarer outcome, which limits the detail worth fitting."""
        return self.total * min(self.base_rate, 1 - self.base_rate)

    def subjects_by(self, groups: Ints, n_groups: int) -> Floats:
        """Count the subjects in each group of rows: its people, unless each cluster is one."""
        if self.clusters is None or not are_subjects(self.clusters.max() + 1, self.counts.sum()):
            return np.bincount(groups, self.counts, n_groups).astype(np.float64)
        pairs = np.unique(self.clusters * n_groups + groups)
        return np.bincount(pairs % n_groups, minlength=n_groups).astype(np.float64)
