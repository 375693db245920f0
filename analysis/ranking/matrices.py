"""The two matrices of a ranking problem, checked, and the AUC of a score on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.errors import DataError, LimitError, listing
from analysis.discrimination.area import area
from analysis.inputs.columns import Column, as_numbers, as_weights, get_column, name_rows
from analysis.inputs.patterns import linear_score
from analysis.inputs.sampling import Sampling
from analysis.ranking.limits import MAX_DIFFERENCE_CELLS
from analysis.ranking.pairs import TwoSamples
from analysis.ranking.solution import Solution

# A frame or a two-dimensional array, with a column for each predictor.
Matrix = Any


def read_matrix(given: Matrix, role: str) -> tuple[list[str], Floats]:
    """Give the column names, and the finite numbers with a row for each column."""
    if np.ndim(given) != 2 or not np.shape(given)[1]:
        raise DataError(f"The {role} must be a matrix with a column for each predictor.")
    if not len(given):
        raise DataError(f"There are no {role}, so there is nothing to compare.")
    if not isinstance(given, pd.DataFrame):
        given = pd.DataFrame(given, copy=False).rename(columns=lambda j: f"x{j + 1}")
    columns = np.empty(given.shape[::-1])
    for column, (name, values) in zip(columns, given.items(), strict=True):
        column[:] = as_numbers(values)
        if not np.isfinite(column).all():
            rows = name_rows(values, ~np.isfinite(column))
            raise DataError(f"In the {role}, {name!r} is missing or infinite ({rows}).")
    return [str(name) for name in given.columns], columns


def read_mass(weights: Column, n_rows: int, role: str) -> Floats:
    """Check the weights of a matrix's rows. The default is ones."""
    if weights is None:
        return np.ones(n_rows)
    mass = as_weights(get_column(weights, None, "weights"), whole=False)
    if len(mass) != n_rows or not mass.max() > 0:
        raise DataError(f"The {role} need {n_rows:,} weights, with no gaps and not all 0.")
    return Sampling(weights=mass).mass(n_rows)


def check_difference_size(n_pairs: int, n_predictors: int) -> None:
    """Refuse a matrix of differences that is past the limit."""
    if n_pairs * n_predictors > MAX_DIFFERENCE_CELLS:
        raise LimitError(
            f"A matrix of differences for {n_pairs:,} pairs and {n_predictors:,} predictors is "
            f"past the limit of {MAX_DIFFERENCE_CELLS:,} cells. The two-matrix form solves the "
            "same problem without it."
        )


@dataclass(frozen=True, eq=False)
class Matrices:
    """The events' rows and then the non-events', stored a predictor at a time."""

    names: list[str]
    columns: Floats
    events: Bools
    mass: Floats

    @classmethod
    def read(
        cls,
        events: Matrix,
        non_events: Matrix,
        event_weights: Column = None,
        non_event_weights: Column = None,
    ) -> "Matrices":
        """Check the two matrices and their weights."""
        names, first = read_matrix(events, "events")
        other_names, second = read_matrix(non_events, "non-events")
        if names != other_names:
            raise DataError(
                f"The events have the columns {listing(names)}, "
                f"but the non-events have {listing(other_names)}."
            )
        sizes = first.shape[1], second.shape[1]
        mass = [
            read_mass(event_weights, sizes[0], "events"),
            read_mass(non_event_weights, sizes[1], "non-events"),
        ]
        return cls(
            names, np.hstack([first, second]), np.repeat([True, False], sizes), np.hstack(mass)
        )

    def pairs(self) -> TwoSamples:
        """Give the pairs, for a search."""
        return TwoSamples(self.columns, self.mass * self.events, self.mass * ~self.events)

    def judge(self, coefficients: Floats, method: str, ties: str = "half") -> Solution:
        """Score the rows in the ordinary way, and count the pairs."""
        scores = linear_score(self.columns, coefficients)
        level = pd.factorize(scores)[0]
        first, second = (
            np.bincount(level, self.mass * side) for side in (self.events, ~self.events)
        )
        return Solution(
            method=method,
            coefficients=pd.Series(coefficients, self.names, name="estimate"),
            auc=area(self.events, scores, self.mass),
            tied=float((first * second).sum() / first.sum() / second.sum()),
            ties=ties,
            n_pairs=int(self.events.sum()) * int((~self.events).sum()),
        )
