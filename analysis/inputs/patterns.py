"""The rows that a solver sees: repeats collapsed, where that saves work."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.kernels.logistic import add_columns
from analysis.kernels.sparse_logistic import Places, list_departures

# Collapsing is tried where a sample of this many rows repeats itself enough.
SAMPLE_ROWS = 4096
WORTHWHILE_SHARE = 0.7
# A product of two listed cells costs about this many of those that the vector units make.
LISTED_COST = 20
# A smaller fit is over too soon to repay listing its cells.
FEWEST_LISTED_COLUMNS, FEWEST_LISTED_ROWS = 24, 1_000
USUAL_ROWS = 255


def linear_score(xt: Floats, coefficients: Floats) -> Floats:
    """Give ``x @ coefficients`` such that rows with equal predictors get bit-equal scores."""
    score = np.zeros(xt.shape[1])
    add_columns(xt, np.array(coefficients, dtype=np.float64), score)
    return score


class SparseRows(NamedTuple):
    """A matrix as each column's usual value and each row's departures from those."""

    usual: Floats
    starts: Places
    columns: Places
    departures: Floats


@dataclass(frozen=True, eq=False)
class Patterns:
    """Rows of predictors and outcome.

    Attributes
    ----------
    xt
        The matrix, C-contiguous, with a row for each design column.
    y
        1.0 for an event and 0.0 otherwise.
    of_row
        Each design row's pattern, or None where the patterns are the rows themselves.
    offsets
        The columns that are in every model, with a coefficient of 1.
    """

    xt: Floats
    y: Floats
    of_row: Ints | None = None
    offsets: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    def with_outcomes(self, y: Floats, offsets: Ints | None = None) -> Self:
        """Give the same predictors with other outcomes, and perhaps other offsets."""
        other = replace(self, y=y, offsets=self.offsets if offsets is None else offsets)
        vars(other)["_sparse"] = self._sparse
        return other

    def sparse_rows(self, n_columns: int) -> SparseRows | None:
        """Give the matrix in sparse form, if that is the quicker way to fit so many columns."""
        if n_columns < FEWEST_LISTED_COLUMNS or self._sparse is None:
            return None
        per_row = len(self._sparse.departures) / len(self.y)
        return self._sparse if _repays_listing(per_row, n_columns) else None

    @cached_property
    def _sparse(self) -> SparseRows | None:
        if len(self.xt) < FEWEST_LISTED_COLUMNS or len(self.y) < FEWEST_LISTED_ROWS:
            return None
        sample = np.sort(self.xt[:, :: len(self.y) // USUAL_ROWS])
        middle = sample[:, sample.shape[1] // 2]
        shares = (sample == middle[:, None]).mean(axis=1)
        usual = np.where(shares > 0.5, middle, 0.0)
        if not _repays_listing(np.where(shares > 0.5, 1 - shares, 1).sum(), len(self.xt)):
            return None
        return SparseRows(usual, *list_departures(self.xt, usual))

    def without_offsets(self, columns: Ints) -> Ints:
        """Keep the columns that have a coefficient to estimate."""
        return columns[~np.isin(columns, self.offsets)] if len(self.offsets) else columns

    def with_offsets(self, coefficients: Floats) -> Floats:
        """Give a copy of the coefficients in which those of the offsets are 1."""
        whole = coefficients.copy()
        whole[self.offsets] = 1
        return whole

    @cached_property
    def column_sizes(self) -> Floats:
        """Each column's largest absolute value, or 1 where it is all zero."""
        sizes = np.maximum(self.xt.max(axis=1), -self.xt.min(axis=1))
        return np.where(sizes > 0, sizes, 1.0)

    def gather(self, row_weights: Floats) -> Floats:
        """Add up the rows' weights by pattern."""
        if self.of_row is None:
            return np.require(row_weights, np.float64, ["C", "W"])
        return np.bincount(self.of_row, row_weights, len(self.y)).astype(np.float64, copy=False)

    def spread(self, values: Floats) -> Floats:
        """Hand each row its pattern's value."""
        return values if self.of_row is None else values[self.of_row]


def _repays_listing(per_row: float, n_columns: int) -> bool:
    return LISTED_COST * (per_row + 2) ** 2 < n_columns**2


def find_patterns(xt: Floats, events: Bools) -> Patterns:
    """Collapse repeated rows if there are many."""
    rows = Patterns(xt, events.astype(np.float64))
    stride = len(events) // SAMPLE_ROWS + 1
    sample = Patterns(np.ascontiguousarray(xt[:, ::stride]), rows.y[::stride])
    mixture = np.sqrt(np.arange(2, len(xt) + 2) + np.pi) / sample.column_sizes

    def fingerprints(part: Patterns) -> Floats:
        return linear_score(part.xt, mixture) + part.y * np.e

    if len(pd.unique(fingerprints(sample))) > WORTHWHILE_SHARE * len(sample.y):
        return rows
    of_row, distinct = pd.factorize(fingerprints(rows))
    example = np.empty(len(distinct), np.int64)
    example[of_row] = np.arange(len(of_row))
    patterns = Patterns(xt.take(example, axis=1), rows.y[example], of_row)
    # Different rows can share a fingerprint, so the collapse is checked.
    pairs = zip([patterns.y, *patterns.xt[1:]], [rows.y, *xt[1:]], strict=True)
    return patterns if all(np.array_equal(few[of_row], many) for few, many in pairs) else rows
