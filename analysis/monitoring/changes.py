"""One column of later data, beside the same column in development."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.columns import as_numbers
from analysis.inputs.outcome import meaning_of, value_label
from analysis.models.distributions import Distribution, Population, quartiles_of, tally
from analysis.monitoring.development import Development
from analysis.monitoring.stability import chance_index, stability_index


@dataclass(frozen=True, eq=False)
class Change:
    """A column's later values. Every share is of all the rows, unless it says otherwise.

    Attributes
    ----------
    values
        As the model reads them, so a cell that it cannot read is a gap.
    """

    name: str
    development: Development
    values: pd.Series
    population: Population

    @property
    def effective_n(self) -> float:
        """How many independent people the later rows are worth."""
        return self.population.effective_n

    @property
    def before(self) -> Distribution:
        """The distribution in development."""
        return self.development.distribution

    @cached_property
    def known(self) -> Bools:
        """Which rows have a value."""
        return self.values.notna().to_numpy()

    @cached_property
    def gaps(self) -> float:
        """The share that has none."""
        return self.population.share(~self.known)

    @property
    def shares(self) -> Floats:
        """The share of the values in each of the development bins."""
        raise NotImplementedError

    @property
    def shares_before(self) -> Floats:
        """The same in development."""
        return np.array(self.before.shares)

    @property
    def commonest(self) -> tuple[float, float]:
        """The share of the values at the commonest one, and the most that it had in development."""
        raise NotImplementedError

    @cached_property
    def psi(self) -> float:
        """The population stability index, with the gaps as a bin."""
        if not self.before.shares:
            return math.nan
        gaps = self.before.gaps or 0.0
        before = np.append(self.shares_before * (1 - gaps), gaps)
        after = np.append(self.shares * (1 - self.gaps), self.gaps)
        return stability_index(before, after, self.development.effective_n, self.effective_n)

    def psi_by_chance(self, alpha: float) -> float:
        """Give the index that sampling alone exceeds with this probability."""
        if not self.before.shares:
            return math.nan
        n_bins = len(self.before.shares) + bool(self.gaps or self.before.gaps)
        return chance_index(n_bins, self.development.effective_n, self.effective_n, alpha)


@dataclass(frozen=True, eq=False)
class NumberChange(Change):
    """A number, a date or a duration."""

    @cached_property
    def numbers(self) -> Floats:
        """The values."""
        return as_numbers(self.values)

    @cached_property
    def known(self) -> Bools:
        """Which rows have a finite value."""
        return np.isfinite(self.numbers)

    @cached_property
    def tally(self) -> tuple[Floats, Floats]:
        """The distinct values in order, and the mass at each."""
        return tally(self.numbers[self.known], self.population.mass[self.known])

    @cached_property
    def shares(self) -> Floats:
        """The share of the values in each of the development bins."""
        return self.shares_if_divided(1)

    def shares_if_divided(self, factor: float) -> Floats:
        """Give those shares as they would be with every value divided by a positive factor."""
        distinct, held = self.tally
        ends = [0, *np.searchsorted(distinct, np.array(self.before.cuts) * factor), len(held)]
        return np.diff(np.append(0, held.cumsum())[ends]) / (held.sum() or 1)

    @cached_property
    def quartiles(self) -> tuple[float, float, float]:
        """Those of the values."""
        return quartiles_of(*self.tally) if self.known.any() else (math.nan,) * 3

    @property
    def mode(self) -> float:
        """The commonest value."""
        return float(self.tally[0][self.tally[1].argmax()])

    @property
    def commonest(self) -> tuple[float, float]:
        """The share of the values at the commonest one, and the most that it had in development."""
        before, held = self.before, self.tally[1]
        most = before.commonest
        if before.shares:
            most = min(most, before.shares[int(before.bins_of(np.array([self.mode]))[0])])
        if before.span and not before.span[0] <= self.mode <= before.span[1]:
            most = 0.0
        return float(held.max() / held.sum()), most

    def beyond(self, widths: float = 0) -> Bools:
        """Mark the values that lie outside the development range by some times its width."""
        low, high = self.before.span or (-math.inf, math.inf)
        margin = widths * (high - low) if widths else 0
        return self.known & ((self.numbers < low - margin) | (self.numbers > high + margin))


@dataclass(frozen=True, eq=False)
class LevelChange(Change):
    """A category. Its last bin holds every level that was rare or absent in development."""

    @cached_property
    def coded(self) -> tuple[Ints, list[str]]:
        """Each row's place among the levels found, with -1 for a gap, and those levels."""
        codes, found = pd.factorize(self.values)
        return codes, [value_label(level) for level in found]

    @cached_property
    def held(self) -> Floats:
        """The mass at each level found."""
        codes, found = self.coded
        mass = self.population.mass[self.known]
        return np.bincount(codes[self.known], mass, len(found)).astype(np.float64)

    @cached_property
    def bins(self) -> Ints:
        """Each row's bin, or -1 for a gap."""
        levels, (codes, found) = self.before.levels, self.coded
        exact = {level: place for place, level in enumerate(levels)}
        alike = {meaning_of(level): place for level, place in exact.items()}
        places = [exact.get(level, alike.get(meaning_of(level), len(levels))) for level in found]
        bins = np.array([*places, -1])[codes]
        others = bins == len(levels)
        is_pooled = len(self.before.shares) > len(levels)
        if levels and not is_pooled and self.population.is_few(others):
            # As in the baseline.
            bins[others] = np.argmax(self.before.shares)
        return bins

    @property
    def shares_before(self) -> Floats:
        """The share of the values in each bin in development."""
        return np.array([*self.before.shares, 0.0][: len(self.before.levels) + 1])

    @cached_property
    def shares(self) -> Floats:
        """The share of the values in each bin."""
        mass = self.population.mass[self.known]
        totals = np.bincount(self.bins[self.known], mass, len(self.before.levels) + 1)
        return totals / (mass.sum() or 1)

    @property
    def mode(self) -> str:
        """The commonest level."""
        return self.coded[1][int(self.held.argmax())]

    @property
    def commonest(self) -> tuple[float, float]:
        """The share of the values at the commonest one, and the most that it had in development."""
        most = self.before.commonest
        if self.before.shares:
            most = self.shares_before[self.bins[np.argmax(self.coded[0] == self.held.argmax())]]
        return float(self.held.max() / self.held.sum()), float(most)

    @cached_property
    def unseen(self) -> Bools:
        """Which rows have a level that the model has not seen."""
        codes, found = self.coded
        known = self.development.known_levels
        is_new = [bool(known) and meaning_of(level) not in known for level in found]
        return np.array([*is_new, False])[codes]


def change_of(
    name: str, development: Development, values: pd.Series, population: Population
) -> NumberChange | LevelChange:
    """Set a column beside its development data."""
    is_number = development.distribution.kind != "category" and values.dtype.kind != "O"
    kind = NumberChange if is_number else LevelChange
    return kind(name, development, values, population)
