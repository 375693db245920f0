"""A recipe turns a design and a resample's counts into coefficients. Validation reruns it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import FitError, SeparationError
from analysis.inputs.design import Design
from analysis.inputs.patterns import linear_score
from analysis.kernels.blas import one_thread
from analysis.regression.firth import solve_firth
from analysis.regression.newton import CLOSE, Status, solve

Firth = bool | Literal["auto"]

# Above rounding, and above what a column that counts as redundant can differ by.
OFF_THE_DATA = 1e-5


@dataclass(frozen=True, eq=False)
class Fit:
    """What a recipe found.

    Attributes
    ----------
    terms
        The numbers of the design's terms that are in the model, in order of entry.
    coefficients
        Log-odds for each column of the design's centred matrix; 0 where a column is not used.
    free
        The columns that were estimated.
    unidentified
        Combinations of columns, scaled to a reach of 1, that were zero on all the counted rows. A
        row on which one is not, such as a row with a level that the resample lacks, has no score.
    firth
        Whether this is Firth's estimate.
    """

    terms: tuple[int, ...]
    coefficients: Floats
    free: Ints
    unidentified: Floats
    firth: bool = False

    def log_odds(self, design: Design) -> Floats:
        """Score every row of the design, counted or not. NaN marks a row that has no score."""
        xt = design.patterns.xt
        score = linear_score(xt, self.coefficients)
        if len(self.unidentified):
            score[unidentified_rows(xt, self.unidentified)] = np.nan
        return design.patterns.spread(score)


class Recipe(Protocol):
    """Everything that was decided from the outcomes, as a picklable, thread-safe callable."""

    def __call__(self, design: Design, counts: Floats, /) -> Fit:
        """Fit to a resample, or raise FitError."""
        ...


def unidentified_rows(xt: Floats, unidentified: Floats) -> Bools:
    """Mark the rows that depend on a coefficient which the training rows left undetermined."""
    marked = np.zeros(xt.shape[1], dtype=bool)
    for combination in unidentified:
        marked |= np.abs(linear_score(xt, combination)) > OFF_THE_DATA
    return marked


@one_thread()
def fit_terms(
    design: Design,
    counts: Floats,
    terms: Sequence[int],
    *,
    firth: Firth = "auto",
    start: Floats | None = None,
    tolerance: float = CLOSE,
) -> Fit:
    """Fit the logistic model with these terms of the design."""
    patterns, columns = design.patterns, design.encoding.columns_of(terms)
    weights = patterns.gather(design.mass(counts))
    if not 0 < np.einsum("i,i", weights, patterns.y) < weights.sum() * (1 - 1e-14):
        raise FitError("The rows hold only one of the two outcomes.")
    penalized = firth != "auto" and bool(firth)
    if not penalized:
        solution = solve(patterns, weights, columns, start, tolerance=tolerance)
        penalized = solution.status is Status.SEPARATED
        if penalized and not firth:
            raise SeparationError("The predictors separate the outcomes.")
    if penalized:
        # Never started warm: the penalized likelihood can have more than one top.
        solution = solve_firth(patterns, weights, columns, tolerance=tolerance)
    if solution.status is not Status.CONVERGED:
        raise FitError(
            "The fit did not converge. Look for extreme values or near-copies of a column."
        )
    unidentified = solution.unidentified
    if len(unidentified):
        unidentified = unidentified / (np.abs(unidentified) @ patterns.reach)[:, None]
    return Fit(tuple(terms), solution.coefficients, solution.free, unidentified, penalized)


@dataclass(frozen=True, eq=False)
class LogisticRecipe:
    """Fit fixed terms. ``start`` only saves steps: it does not change where they end."""

    terms: tuple[int, ...]
    firth: Firth = "auto"
    start: Floats | None = None

    def __call__(self, design: Design, counts: Floats, /) -> Fit:
        """Fit to a resample, or raise FitError."""
        return fit_terms(design, counts, self.terms, firth=self.firth, start=self.start)


@dataclass(frozen=True, eq=False)
class Training:
    """What a model keeps of its fitting, for validation and diagnostics. It is never saved."""

    design: Design
    recipe: Recipe
    fit: Fit

    @property
    def weights(self) -> Floats:
        """The weight of each of the design's patterns."""
        return self.design.patterns.gather(self.design.mass(self.design.counts))
