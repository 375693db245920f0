"""What all the chains of one sample share: its columns as regressors, and where their gaps are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import LimitError
from analysis.core.limits import MAX_DESIGN_CELLS, MAX_DESIGN_COLUMNS
from analysis.imputation.chained.cluster_mates import means_of_mates
from analysis.imputation.chained.people import People
from analysis.imputation.coded import CodedColumn
from analysis.kernels.searching import count_below

# The outcome's row in the matrix. The intercept's is 0.
OUTCOME = 1
# A value that this share of people has, such as the 0 of non-smokers, is a class of its own.
HEAPED_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Variable:
    """A column in the counted rows.

    Attributes
    ----------
    codes, gaps, observed
        Each row's code, and the rows without and with a value.
    held
        The observed weight on each of the column's values.
    table
        Each value as regressors: a standardized number, or a centred indicator for each level but
        the commonest.
    place
        The rows of the matrix that those are.
    people
        How many people have a value.
    """

    column: CodedColumn
    codes: Ints
    gaps: Ints
    observed: Ints
    held: Floats
    table: Floats
    place: Ints
    people: float

    @classmethod
    def of(cls, column: CodedColumn, people: People, first_place: int) -> "Variable":
        """Lay out a column from the counted rows alone."""
        codes = people.codes_of(column)
        observed = np.flatnonzero(codes >= 0)
        held = np.bincount(codes[observed], people.mass[observed], len(column.values)).astype(float)
        if column.scale is None:
            levels = np.setdiff1d(np.flatnonzero(held), held.argmax())
            table = (np.eye(len(held)) - held[:, None] / held.sum())[levels]
        else:
            table = standardized(column.scale[None], held)
        place = first_place + np.arange(len(table))
        count = float(people.counts[observed].sum())
        return cls(column, codes, np.flatnonzero(codes < 0), observed, held, table, place, count)

    @property
    def name(self) -> str:
        """The column's header."""
        return self.column.name

    @cached_property
    def present(self) -> Ints:
        """The codes that some counted row has."""
        return np.flatnonzero(self.held)

    @cached_property
    def traced(self) -> Floats:
        """What each value adds to a trace: a number itself, or 1 for the commonest level."""
        if self.column.scale is None:
            return (np.arange(len(self.held)) == self.held.argmax()).astype(np.float64)
        return self.column.numbers

    def moved(self, codes: Ints, distance: Floats) -> Ints:
        """Move numbers along their standardized scale, to the nearest values that were observed."""
        nearest = count_below(self._midpoints, self.table[0, codes] + distance)
        is_heaped = self.held[codes] > HEAPED_SHARE * self.held.sum()
        return np.where(is_heaped, codes, self.present[nearest])

    @cached_property
    def _midpoints(self) -> Floats:
        values = self.table[0, self.present]
        return (values[1:] + values[:-1]) / 2


class Layout:
    """The regressors of the imputation models.

    They are the intercept, the outcome, the formula's curves and interactions of complete columns,
    every column, and what a row's cluster has of those with gaps.

    Attributes
    ----------
    xt
        Their matrix, whose gaps are still to be filled.
    mates
        By column with gaps, the rows of the matrix that hold its values in the rest of a cluster.
    """

    def __init__(self, people: People) -> None:
        self.people, dataset = people, people.dataset
        curves = dataset.xt[dataset.complete_curves].take(people.source, axis=1)
        fixed = standardized(np.vstack([people.events, curves]), people.mass)
        self.variables: dict[str, Variable] = {}
        size = 1 + len(fixed)
        for name, column in dataset.coded.items():
            self.variables[name] = Variable.of(column, people, size)
            size += len(self.variables[name].place)
        self.incomplete = [own for own in self.variables.values() if len(own.gaps)]
        self.mates: dict[str, Ints] = {}
        cluster = people.sampling.cluster
        if cluster is not None:
            for variable in self.incomplete:
                self.mates[variable.name] = size + np.arange(len(variable.place))
                size += len(variable.place)
        if size > 2 * MAX_DESIGN_COLUMNS or size * len(people) > MAX_DESIGN_CELLS:
            raise LimitError(
                f"Imputing would take {size:,} columns for {len(people):,} rows. Use fewer "
                "auxiliary columns, or merge their rare levels."
            )
        self.xt = np.ones((size, len(people)))
        self.xt[OUTCOME : OUTCOME + len(fixed)] = fixed
        for variable in self.variables.values():
            self.xt[variable.place] = variable.table.take(variable.codes, axis=1)
            if cluster is not None and variable.name in self.mates:
                own = means_of_mates(self.xt[variable.place], variable.observed, cluster)
                self.xt[self.mates[variable.name]] = own


def standardized(rows: Floats, weights: Floats) -> Floats:
    """Give each row a weighted mean of 0 and, unless it is constant, a variance of 1."""
    shares = weights / weights.sum()
    # Measured from one of its values, a constant row is exactly 0.
    centred = rows - rows[:, [weights.argmax()]].astype(np.float64)
    centred -= (centred @ shares)[:, None]
    spread = np.sqrt(centred**2 @ shares)
    return centred / np.where(spread > 0, spread, 1)[:, None]
