"""A column's distribution in bins, each of which holds too many people to show any one."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from analysis.core.arrays import Bools, Floats, Ints
from analysis.discrimination.explorer.thresholds import roundest
from analysis.inputs.columns import as_numbers
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.rare import Holders, in_level_order
from analysis.inputs.sampling import Sampling
from analysis.inputs.summaries import quantiles

N_BINS = 10
QUARTILES = (0.25, 0.5, 0.75)
Kind = Literal["number", "date", "duration", "category"]
# By NumPy's letter for each.
TIMES: dict[str, Kind] = {"M": "date", "m": "duration"}


class Aggregates(BaseModel):
    """The base of figures that are saved with a model."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Distribution(Aggregates):
    """How one column's values were spread. Shares allow for frequencies and weights.

    Attributes
    ----------
    kind
        Dates count days since 1970, and durations count days.
    gaps
        The share of all the rows that have no value, or None if that is not known.
    shares
        Of the values, in each bin or level. A category may have one more, for its rare levels.
        It is empty where there were too few values to tell.
    levels
        The levels that enough subjects have.
    cuts, means
        Where each of a number's bins but the first starts, and the mean in each.
    quartiles, span
        The latter is the lowest and the highest value.
    commonest
        The share of the values that are the commonest one.
    """

    kind: Kind
    gaps: float | None = Field(default=None, ge=0, le=1)
    shares: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    means: tuple[float, ...] = ()
    quartiles: tuple[float, float, float] | None = None
    span: tuple[float, float] | None = None
    commonest: float = Field(default=1.0, ge=0, le=1)

    @model_validator(mode="after")
    def _check_bins(self) -> Self:
        n_bins = len(self.shares)
        if self.kind == "category":
            agree = n_bins - len(self.levels) in (0, 1)
        else:
            agree = n_bins == len(self.means) == len(self.cuts) + 1
        if n_bins and not (agree and min(self.shares) > 0 and (np.diff(self.cuts) > 0).all()):
            raise ValueError("its bins do not agree")
        return self

    def bins_of(self, numbers: Floats) -> Ints:
        """Give each number's bin."""
        return np.searchsorted(self.cuts, numbers, side="right")


@dataclass(frozen=True, eq=False)
class Population:
    """Who some rows stand for.

    Attributes
    ----------
    mass
        What each row weighs in a share. The mean person weighs 1.
    holders
        By which the subjects in a bin are counted.
    fewest
        The subjects that a bin must hold.
    effective_n
        How many independent people of equal weight they are worth.
    """

    mass: Floats
    holders: Holders
    fewest: int
    effective_n: float

    @classmethod
    def of(
        cls, data: pd.DataFrame, sampling: Sampling, outcome: str, cluster: object, fewest: int
    ) -> Self:
        """Take rows that all count. A subject's rows are one unit, but a site's are many."""
        header = cluster if isinstance(cluster, str) else None
        holders = Holders(data, outcome if outcome in data else None, header, sampling.frequency)
        subjects = holders.subjects if sampling.frequency is None else None
        people, mass = sampling.people(len(data)), sampling.mass(len(data))
        return cls(
            people if sampling.weights is None else mass * (people.sum() / mass.sum()),
            holders,
            fewest,
            sampling.grouped(subjects).effective_size(np.ones(len(data), bool)),
        )

    def people_in(self, rows: Bools) -> float:
        """Count the people in some rows."""
        frequency = self.holders.frequency
        return float(np.count_nonzero(rows) if frequency is None else frequency[rows].sum())

    def fills_quarters(self, rows: Bools) -> bool:
        """Tell whether some rows are enough for quartiles, which among few are people's values."""
        return self.people_in(rows) >= 4 * self.fewest

    def is_few(self, rows: Bools) -> bool:
        """Tell whether some rows have too few subjects for a bin."""
        together = np.zeros(np.count_nonzero(rows), np.int64)
        return bool(self.subjects_in(together, 1, rows)[0] < self.fewest)

    def subjects_in(self, bins: Ints, n_bins: int, rows: Bools) -> Floats:
        """Count the subjects in each bin, given the bins of some rows."""
        frequency = self.holders.frequency
        if frequency is not None:
            return np.bincount(bins, frequency[rows], n_bins).astype(np.float64)
        if self.holders.subjects is not None:
            bins = pd.unique(self.holders.subjects[rows] * n_bins + bins) % n_bins
        return np.bincount(bins, minlength=n_bins).astype(np.float64)

    def share(self, rows: Bools) -> float:
        """Give the share of the population that some rows stand for."""
        return min(float(self.mass[rows].sum() / self.mass.sum()), 1.0)


def distribution_of(
    values: pd.Series, population: Population, *, is_category: bool
) -> Distribution:
    """Sum up a column."""
    if is_category:
        return _of_levels(values, population)
    return _of_numbers(as_numbers(values), population, TIMES.get(values.dtype.kind, "number"))


def tally(numbers: Floats, mass: Floats) -> tuple[Floats, Floats]:
    """Give the distinct numbers in order, and the mass at each."""
    if (mass == 1).all():
        distinct, counts = np.unique(numbers, return_counts=True)
        return distinct, counts.astype(np.float64)
    distinct, places = np.unique(numbers, return_inverse=True)
    return distinct, np.bincount(places, mass).astype(np.float64)


def quartiles_of(distinct: Floats, mass: Floats) -> tuple[float, float, float]:
    """Give the quartiles of a tally whose unit of mass is about one person."""
    if (mass == mass.round()).all():
        lower, median, upper = quantiles(distinct, mass, QUARTILES)
    else:
        lower, median, upper = distinct[
            mass.cumsum().searchsorted(np.array(QUARTILES) * mass.sum())
        ]
    return float(lower), float(median), float(upper)


def _of_numbers(numbers: Floats, population: Population, kind: Kind) -> Distribution:
    known = np.isfinite(numbers)
    gaps, numbers, mass = population.share(~known), numbers[known], population.mass[known]
    if population.is_few(known):
        return Distribution(kind=kind, gaps=gaps)
    distinct, held = tally(numbers, mass)
    starts = _starts_of_tenths(held)
    is_plain = population.holders.subjects is None and (mass == 1).all()
    # Where rows are people, the tally has already counted them.
    while not (is_plain and np.add.reduceat(held, [0, *starts]).min() >= population.fewest):
        bins = np.searchsorted(distinct[starts], numbers, side="right")
        subjects = population.subjects_in(bins, len(starts) + 1, known)
        if subjects.min() >= population.fewest:
            break
        # The smallest bin joins the one below it, or if it is the lowest, the one above.
        starts = np.delete(starts, max(int(subjects.argmin()) - 1, 0))
    parts = [slice(*ends) for ends in pairwise([0, *starts, len(distinct)])]
    return Distribution(
        kind=kind,
        gaps=gaps,
        shares=tuple(held[part].sum() / held.sum() for part in parts),
        cuts=tuple(_cut_below(distinct, start) for start in starts),
        means=tuple((held[part] / held[part].sum() * distinct[part]).sum() for part in parts),
        quartiles=quartiles_of(distinct, held) if population.fills_quarters(known) else None,
        span=(distinct[0], distinct[-1]),
        commonest=held.max() / held.sum(),
    )


def _starts_of_tenths(held: Floats) -> Ints:
    """Part a tally as near its deciles as ties allow. With few values, each is a bin."""
    if len(held) <= N_BINS:
        return np.arange(1, len(held))
    below = held.cumsum()[:-1] / held.sum()
    nearest = np.interp(np.arange(1, N_BINS) / N_BINS, below, np.arange(1, len(held)))
    return np.unique(nearest.round(6).round().astype(np.int64))


def _cut_below(distinct: Floats, start: int) -> float:
    """Cut at a round number clear of both neighbours, which is nobody's value."""
    low, high = distinct[start - 1], distinct[start]
    margin = high / 4 - low / 4
    return roundest(low + margin, high - margin) if low + margin < high - margin else float(high)


def _of_levels(values: pd.Series, population: Population) -> Distribution:
    codes, found = pd.factorize(values)
    known = codes >= 0
    subjects = population.subjects_in(codes[known], len(found), known)
    is_common = subjects >= population.fewest
    if not is_common.any():
        return Distribution(kind="category", gaps=population.share(~known))
    held = np.bincount(codes[known], population.mass[known], len(found))
    levels = in_level_order(found[is_common])
    shares = held[found.get_indexer(levels)] / held.sum()
    commonest, rare = shares.max(), held[~is_common].sum() / held.sum()
    if population.is_few(known & ~is_common[codes]):
        # Too few for a bin of their own, so they are counted with the commonest level.
        shares[shares.argmax()] += rare
    else:
        shares = np.append(shares, rare)
    return Distribution(
        kind="category",
        gaps=population.share(~known),
        shares=tuple(shares),
        levels=tuple(map(value_label, levels)),
        commonest=min(commonest, 1.0),
    )
