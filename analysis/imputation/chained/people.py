"""A sample or resample as the chain sees it: a row for each person who has a gap."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import FitError, LimitError
from analysis.core.limits import MAX_DESIGN_CELLS
from analysis.imputation.coded import CodedColumn
from analysis.imputation.incomplete import IncompleteDesign
from analysis.inputs.sampling import Sampling

MAX_WRITTEN_OUT = 10_000_000


@dataclass(frozen=True, eq=False)
class People:
    """The counted rows. A complete row keeps its count, and one with a gap is written out.

    Attributes
    ----------
    source
        Each row's position in the data set.
    """

    dataset: IncompleteDesign
    source: Ints
    sampling: Sampling

    @classmethod
    def of(cls, dataset: IncompleteDesign, counts: Floats | None) -> "People":
        """Write out a resample, or by default the sample itself."""
        rows, sampling = np.arange(len(dataset)), dataset.sampling
        if counts is not None and not np.array_equal(counts, dataset.counts):
            rows, sampling = sampling.written_out(counts)
        if sampling.frequency is None:
            return cls(dataset, rows, sampling)
        has_gap = np.zeros(len(rows), dtype=bool)
        for column in dataset.coded.values():
            has_gap |= column.gaps[rows]
        copies = np.where(has_gap, np.ceil(sampling.frequency), 1).astype(np.int64)
        limit = min(MAX_WRITTEN_OUT, MAX_DESIGN_CELLS // len(dataset.xt))
        if copies.sum() > max(limit, len(rows)):
            raise LimitError(
                f"The frequencies give {copies[has_gap].sum():,} people with a gap. Each is "
                f"imputed separately, and the limit is {limit:,}."
            )
        each = np.repeat(np.arange(len(rows)), copies)
        shared_out = replace(sampling, frequency=sampling.frequency / copies)
        return cls(dataset, rows[each], shared_out.take(each))

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def counts(self) -> Floats:
        """How many people each row is."""
        return self.sampling.people(len(self))

    @cached_property
    def total(self) -> float:
        """How many people there are."""
        return float(self.counts.sum())

    @cached_property
    def mass(self) -> Floats:
        """Each row's people times their sampling weight, whose mean is 1."""
        mass = self.sampling.mass(len(self))
        return mass * (self.total / mass.sum())

    @cached_property
    def lost_to_weights(self) -> float:
        """The share of the sample's size that unequal weights cost, by Kish's formula."""
        return max(1 - self.total / float((self.mass**2 / self.counts).sum()), 0.0)

    @cached_property
    def events(self) -> Bools:
        """Which rows have the event."""
        return self.dataset.events[self.source]

    def codes_of(self, column: CodedColumn) -> Ints:
        """Give a column's codes in these rows, of which some must be observed."""
        codes = column.codes[self.source]
        if codes.max() < 0:
            raise FitError(f"No row has a value of {column.name}, so it cannot be imputed.")
        return codes

    @cached_property
    def _are_single(self) -> bool:
        return bool((self.counts == 1).all())

    def draw_weights(self, generator: np.random.Generator) -> Floats:
        """Reweight the units by the Bayesian bootstrap.

        A fit to such weights is a draw from the posterior of its parameters. Unlike a normal draw,
        it holds under separation, unequal variances, sampling weights and clusters.
        """
        if self.sampling.cluster is not None:
            units = generator.standard_exponential(self.sampling.n_clusters)
            return self.mass * (units / units.mean())[self.sampling.cluster]
        if self._are_single:
            return self.mass * generator.standard_exponential(len(self))
        return self.mass * generator.standard_gamma(self.counts) / self.counts
