"""How closely the rows that share a value of one column resemble each other in the others.

Two rows of one subject are alike, while subjects 17 and 18 are no more alike than any two. Two
people aged 17 are alike as well, but no more so than one of 17 and one of 18. So a column's *tie*
to another is the mean squared difference between rows with neighbouring values, less that between
rows with the same value, as a share of that between any two rows. It is near 0 for a measurement,
and for a key it estimates the other column's intraclass correlation.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints

# A sample of this many times the root of the rows holds 300 pairs if each subject has two rows.
SAMPLE_FACTOR, SMALLEST_SAMPLE = 25, 4000
MOST_WITNESSES = 40
# Standard errors by which a tie or a trend must exceed 0.
BEYOND_CHANCE = 4.0
# The same for a trend in the outcome, which is one test and not many.
CLEAR_TREND = 3.0
SLIGHT_CORRELATION = 0.1
# The standard deviation of one value's tie, times its rows, where there is no tie.
NULL_SPREAD = 1.5
# The fourth moment of standardized ranks that have no ties.
RANK_KURTOSIS = 1.8
# A value counts for its rows up to this many, so that a heap of zeros does not decide.
LARGEST_WEIGHT = 5


@dataclass(frozen=True)
class Ties:
    """One column's hold on the others.

    Attributes
    ----------
    strongest, mean
        Its largest and its mean tie, counting as 0 those that chance explains.
    fixed
        How many other columns never vary among the rows that share a value.
    fixes_outcome
        Whether the outcome is one of those.
    """

    strongest: float = 0.0
    mean: float = 0.0
    fixed: int = 0
    fixes_outcome: bool = False


class Witnesses:
    """A table's columns as standardized ranks, on a sample of its rows if it is long."""

    def __init__(self, table: pd.DataFrame, outcome: Hashable | None) -> None:
        size = max(SMALLEST_SAMPLE, int(SAMPLE_FACTOR * len(table) ** 0.5))
        self._whole, self._size, self._outcome = table, size, outcome

    @cached_property
    def _sample(self) -> pd.DataFrame:
        if len(self._whole) <= self._size:
            return self._whole
        rows = np.random.default_rng(0).choice(len(self._whole), self._size, replace=False)
        return self._whole.iloc[np.sort(rows)]

    @cached_property
    def _ranks(self) -> tuple[pd.Index, Floats]:
        """The witnesses' names, and a column of ranks for each."""
        names = list(self._sample.columns)
        if len(names) > MOST_WITNESSES:
            # What is fixed for a subject tends to stand first.
            half = MOST_WITNESSES // 2
            spread = np.linspace(half, len(names) - 1, half).astype(int)
            outcome = [self._outcome] if self._outcome in names else []
            names = list(dict.fromkeys([*names[:half], *(names[i] for i in spread), *outcome]))
        ranks = {name: _standard_ranks(self._sample[name]) for name in names}
        varying = [name for name in names if ranks[name].any()]
        columns = np.array([ranks[name] for name in varying])
        return pd.Index(varying, dtype=object), columns.reshape(-1, len(self._sample)).T.copy()

    @cached_property
    def _tails(self) -> Floats:
        """How much noisier a tie to each witness is than one to a column without ties."""
        return np.sqrt(np.maximum((self._ranks[1] ** 4).mean(axis=0) / RANK_KURTOSIS, 1))

    def ties(self, name: Hashable) -> Ties:
        """Measure a column's ties to the others."""
        names, ranks = self._ranks
        others = np.asarray(names != name)
        codes = ordered_codes(self._sample[name])
        sizes = np.bincount(codes[codes >= 0])
        if not others.any() or len(sizes) < 2 or sizes.max() < 2:
            return Ties()
        same, near = _squared_differences(ranks, codes, sizes)
        repeats = sizes[sizes > 1]
        weights = np.minimum(repeats, LARGEST_WEIGHT) / np.minimum(repeats, LARGEST_WEIGHT).sum()
        same, near = weights @ same / 2, weights @ near / 2
        error = NULL_SPREAD * np.linalg.norm(weights / repeats) * self._tails * np.maximum(near, 1)
        tie = np.where(near - same > BEYOND_CHANCE * error, np.minimum(near - same, 1), 0)[others]
        fixed: Bools = others & (same < 1e-9) & (BEYOND_CHANCE * error < 1)
        fixes_outcome = bool(fixed[names == self._outcome].any())
        return Ties(float(tie.max()), float(tie.mean()), int(fixed.sum()), fixes_outcome)

    def has_trend(self, name: Hashable) -> bool:
        """Tell whether any other column rises or falls with this one."""
        return bool((self._trends(name)[self._ranks[0] != name] > BEYOND_CHANCE).any())

    def predicts(self, name: Hashable) -> bool:
        """Tell whether the outcome rises or falls with a column."""
        least = max(CLEAR_TREND, SLIGHT_CORRELATION * len(self._sample) ** 0.5)
        return bool((self._trends(name)[self._ranks[0] == self._outcome] > least).any())

    def in_order_of_outcome(self) -> bool:
        """Tell whether the file lists all rows of one outcome before those of the other."""
        if self._outcome not in self._whole:
            return False
        codes = ordered_codes(self._sample[self._outcome])
        return np.count_nonzero(np.diff(codes[codes >= 0])) == 1

    def _trends(self, name: Hashable) -> Floats:
        """Give the z of the rank correlation with each witness."""
        ranks = self._ranks[1]
        return np.abs(_standard_ranks(self._sample[name]) @ ranks) / len(ranks) ** 0.5


def ordered_codes(values: pd.Series) -> Ints:
    """Number a column's distinct values in order, with -1 for a gap. Any cell will do."""
    if values.dtype == object:
        values = values.astype("str")
    return pd.factorize(values, sort=True)[0]


def _standard_ranks(values: pd.Series) -> Floats:
    """Give mid-ranks with mean 0 and variance 1, and 0 for a gap or a constant."""
    codes = ordered_codes(values)
    sizes = np.bincount(codes[codes >= 0])
    ranks = np.append(np.cumsum(sizes) - (sizes + sizes.sum()) / 2, 0)[codes]
    return ranks / ranks.std() if len(sizes) > 1 else np.zeros(len(values))


def _squared_differences(ranks: Floats, codes: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """For each repeated value, average over pairs of its rows, and pairs with its neighbours'."""
    rows = ranks[np.argsort(codes, kind="stable")[len(codes) - sizes.sum() :]]
    starts, n = np.cumsum(sizes) - sizes, sizes[:, None]
    means = np.add.reduceat(rows, starts) / n
    variances = np.add.reduceat(rows**2, starts) / n - means**2
    steps = variances[1:] + variances[:-1] + np.diff(means, axis=0) ** 2
    near = (np.vstack([steps[:1], steps]) + np.vstack([steps, steps[-1:]])) / 2
    repeated = sizes > 1
    return 2 * variances[repeated] * n[repeated] / (n[repeated] - 1), near[repeated]
