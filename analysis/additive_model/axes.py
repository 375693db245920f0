"""The nodes at which a column's effect is stored, and where a row lies among them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.kernels.hats import place
from analysis.models.by_column.sample import Sample
from analysis.models.by_column.variables import Labels, Numbers, Variable

# In placing knots, one value counts for at most this share, so a spike at 0 leaves knots over.
LARGEST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class NumberAxis:
    """A node for each knot, then one for each special code, then one for gaps.

    An effect is a straight line between knots, and flat beyond the first and the last.
    ``extremes`` are the lowest and highest training values, where those are not the outer knots.
    """

    name: str
    knots: Floats
    codes: tuple[float, ...] = ()
    extremes: tuple[float, float] | None = None

    @property
    def span(self) -> tuple[float, float]:
        """The range of the training values."""
        return self.extremes or (float(self.knots[0]), float(self.knots[-1]))

    def __len__(self) -> int:
        return len(self.knots) + len(self.codes) + 1

    def positions(self, column: Variable) -> Floats:
        """Give each row's node, plus how far it lies towards the next."""
        assert isinstance(column, Numbers)
        out = np.full(len(column.values), len(self) - 1.0)
        if len(self.knots):
            place(column.values, self.knots, out)
        if self.codes:
            codes = gap_codes(column.values)
            for node, code in enumerate(self.codes, len(self.knots)):
                out[codes == code] = node
        return out


@dataclass(frozen=True, eq=False)
class LevelAxis:
    """A node for each level, then one for all rare or unseen levels, then one for gaps."""

    name: str
    levels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.levels) + 2

    def positions(self, column: Variable) -> Floats:
        """Give each row's node."""
        assert isinstance(column, Labels)
        known = {level: node for node, level in enumerate(self.levels)}
        nodes = [known.get(level, len(known)) for level in column.levels]
        return np.array([*nodes, len(self) - 1], dtype=np.float64)[column.values]


Axis = NumberAxis | LevelAxis


def learn_knots(column: Numbers, sample: Sample, most: int) -> NumberAxis:
    """Put knots at every value, or else at quantiles, with extra ones in the tails."""
    amounts = np.isfinite(column.values)
    knots, mass = _distinct(
        column.values[amounts], None if sample.is_even else sample.mass[amounts]
    )
    extremes = None
    if len(knots) > most:
        extremes = (float(knots[0]), float(knots[-1]))
        knots, mass = _without_lone_ends(knots, mass * sample.mass[0] if sample.is_even else mass)
        below = np.minimum(mass, LARGEST_SHARE * mass.sum()).cumsum()
        chosen = np.zeros(len(knots), dtype=bool)
        chosen[below.searchsorted(_knot_shares(most) * below[-1])] = chosen[-1] = True
        knots = knots[chosen]
    codes = () if amounts.all() else _common_codes(column, sample)
    return NumberAxis(column.name, knots, codes, extremes)


def _without_lone_ends(values: Floats, people: Floats) -> tuple[Floats, Floats]:
    """Move the few most extreme people inwards, since a page's calculator holds the knots."""
    enough = FEWEST_SUBJECTS * (1 - 1e-9)
    first = int(people.cumsum().searchsorted(enough))
    last = len(values) - 1 - int(people[::-1].cumsum().searchsorted(enough))
    if last - first < 2:
        return values, people
    kept = people[first : last + 1].copy()
    kept[0] += people[:first].sum()
    kept[-1] += people[last + 1 :].sum()
    return values[first : last + 1], kept


def _distinct(values: Floats, mass: Floats | None) -> tuple[Floats, Floats]:
    """Give the distinct values, and the mass or else the number of rows at each."""
    if mass is None:
        distinct, n_rows = np.unique(values, return_counts=True)
        return distinct, n_rows.astype(np.float64)
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, np.bincount(places, mass).astype(np.float64)


@cache
def _knot_shares(n_knots: int) -> Floats:
    even = np.linspace(0, 1, n_knots)
    # The nudge keeps rounding error from choosing between two values.
    return (even + np.sin(even * np.pi / 2) ** 2) / 2 * (1 - 1e-9)


def _common_codes(column: Numbers, sample: Sample) -> tuple[float, ...]:
    """Give the codes that enough subjects hold. The others count as plain gaps."""
    places, codes = pd.factorize(gap_codes(column.values), sort=True)
    subjects = sample.subjects_by(places + 1, len(codes) + 1)[1:]
    return tuple(codes[subjects >= FEWEST_SUBJECTS].tolist())


def learn_levels(column: Labels, sample: Sample, most: int) -> LevelAxis:
    """Keep the commonest levels that enough subjects hold."""
    subjects = sample.subjects_by(column.values + 1, len(column.levels) + 1)[1:]
    commonest = np.argsort(-subjects, kind="stable")[:most]
    kept = np.sort(commonest[subjects[commonest] >= FEWEST_SUBJECTS])
    return LevelAxis(column.name, tuple(column.levels[place] for place in kept))
