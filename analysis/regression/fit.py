"""Coefficients for some of a design's terms, and the recipe that fits fixed terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import FitError, SeparationError
from analysis.inputs.dataset import Dataset
from analysis.inputs.design import Design
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.patterns import Patterns, linear_score
from analysis.kernels.blas import one_thread
from analysis.models.inference import Inference
from analysis.models.linear_predictor import Gradient, LinearPredictor
from analysis.models.plain_terms import OFF_THE_DATA
from analysis.models.recipe import Cite, Recipe, Scores, Training
from analysis.regression.solver.firth import solve_firth
from analysis.regression.solver.newton import CLOSE, Status, solve

Firth = bool | Literal["auto"]

SEPARATED = "the predictors separated the outcomes, and Firth's estimates were used"
UNSEEN_COMBINATION = "the training rows had no such combination of values"
# A fit by Firth's method takes about this many times as long.
FIRTH_COST = 20
MOST_COPIED_SHARE, MOST_COPIED_CELLS = 0.75, 10_000_000


@dataclass(frozen=True, eq=False)
class LinearFit(LinearPredictor):
    """A coefficient for each column of an encoding.

    Attributes
    ----------
    encoding
        Every term that could have been used.
    terms
        The numbers of those that are in the model, in order of entry.
    coefficients
        Log-odds for each of the encoding's centred columns; 0 where a column is not used.
    free
        The columns that were estimated.
    unidentified
        Combinations of columns, scaled to a size of 1, that were zero on all the counted rows. A
        row on which one is not, such as a row with a level that the resample lacks, has no score.
    firth
        Whether this is Firth's estimate.
    intercept_shift
        What was added to Firth's intercept, so that the risks average to the observed rate.
    """

    encoding: Encoding
    terms: tuple[int, ...]
    coefficients: Floats
    free: Ints
    unidentified: Floats
    firth: bool = False
    intercept_shift: float = 0.0

    @property
    def maximum(self) -> Floats:
        """The coefficients at the top of the likelihood, penalized or not, where tests start."""
        top = self.coefficients.copy()
        top[0] -= self.intercept_shift
        return top

    @property
    def columns(self) -> Ints:
        """The intercept and the columns of the terms in the model."""
        return self.encoding.columns_of(self.terms)

    @property
    def estimated(self) -> Bools:
        """Which of those columns have an estimate."""
        return np.isin(self.columns, self.free)

    @property
    def chosen(self) -> list[str]:
        """The names of the terms in the model."""
        return [self.encoding.labels[term] for term in self.terms]

    @property
    def remarks(self) -> tuple[str, ...]:
        """Say if Firth's method was needed."""
        return (SEPARATED,) if self.firth else ()

    def reduced(self) -> Self:
        """Give the same fit on an encoding of its own terms alone."""
        return replace(
            self,
            encoding=self.encoding.subset(self.terms),
            terms=tuple(range(len(self.terms))),
            coefficients=self.coefficients[self.columns],
            free=np.flatnonzero(self.estimated),
            unidentified=self.unidentified[:, self.columns],
        )

    def log_odds(self, columns: pd.DataFrame) -> Floats:
        """Give each row's log-odds, or NaN."""
        return self.score(columns).log_odds

    def score(self, columns: pd.DataFrame, inference: Inference | None = None) -> Scores:
        """Give the log-odds with their reasons, and with an ``inference`` their standard errors."""
        rows = self.encoding.encode(columns)
        log_odds = linear_score(rows.xt, self.coefficients)
        for where in rows.unusable.values():
            log_odds[where] = np.nan
        unseen = self.inestimable(rows.xt) & ~np.isnan(log_odds)
        log_odds[unseen] = np.nan
        unscored = rows.unusable | {UNSEEN_COMBINATION: unseen}
        errors = inference.std_errors(rows.xt) if inference else None
        return Scores(log_odds, unscored, rows.extrapolated, errors)

    def log_odds_of(self, dataset: Dataset) -> Floats:
        """Score the rows of its design from their cached matrix."""
        if not isinstance(dataset, Design):
            return super().log_odds_of(dataset)
        xt = dataset.patterns.xt
        score = linear_score(xt, self.coefficients)
        if len(self.unidentified):
            score[self.inestimable(xt)] = np.nan
        return dataset.patterns.spread(score)

    def partners(self, header: str) -> list[str]:
        """Name the other columns of the terms that read this one."""
        own = self.encoding.subset(self._terms_with(header))
        return [other for other in own.headers if other != header]

    def gradient(self, columns: pd.DataFrame, involving: str | None = None) -> Gradient:
        """Give the whole log-odds or, from one column and its partners, the terms that have it."""
        if involving is None:
            rows = self.encoding.encode(columns)
            xt = rows.xt
        else:
            terms = self._terms_with(involving)
            rows = self.encoding.subset(terms).encode(columns)
            xt = np.zeros((len(self.coefficients), len(columns)))
            xt[self.encoding.columns_of(terms)] = rows.xt
        return Gradient(linear_score(xt, self.coefficients), xt, rows.unusable, rows.extrapolated)

    def _terms_with(self, header: str) -> list[int]:
        return [term for term in self.terms if header in self.encoding.subset([term]).headers]

    def inestimable(self, xt: Floats) -> Bools:
        """Mark the rows that depend on a coefficient which the training rows left undetermined."""
        xt = np.ascontiguousarray(xt)
        marked = np.zeros(xt.shape[1], dtype=bool)
        for combination in self.unidentified:
            marked |= np.abs(linear_score(xt, combination)) > OFF_THE_DATA
        return marked


LinearTraining = Training[Design, LinearFit]


@one_thread()
def fit_terms(
    design: Design,
    counts: Floats,
    terms: Sequence[int],
    *,
    firth: Firth = "auto",
    start: Floats | None = None,
    tolerance: float = CLOSE,
    as_if_separated: bool = False,
) -> LinearFit:
    """Fit the logistic model with these terms of the design.

    ``as_if_separated`` gives the estimates that separation would call for, without looking for it.
    """
    patterns, columns = design.patterns, design.encoding.columns_of(terms)
    weights = design.pattern_weights(counts)
    if not 0 < np.einsum("i,i", weights, patterns.y) < weights.sum() * (1 - 1e-14):
        raise FitError("The rows hold only one of the two outcomes.")
    patterns, weights = _without_idle_rows(patterns, weights, len(columns))
    penalized = as_if_separated or (firth != "auto" and bool(firth))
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
        sizes = np.abs(unidentified) @ design.patterns.column_sizes
        unidentified = unidentified / sizes[:, None]
    coefficients, shift = solution.coefficients.copy(), 0.0
    if penalized and firth == "auto":
        # The penalty pulls the mean risk towards one half (Puhr and others 2017).
        refit = solve(patterns, weights, columns[:1], coefficients, held=solution.free[1:])
        if refit.status is not Status.CONVERGED:
            raise FitError("The intercept did not converge. Look for extreme values.")
        shift = float(refit.coefficients[0] - coefficients[0])
        coefficients[0] += shift
    return LinearFit(
        design.encoding, tuple(terms), coefficients, solution.free, unidentified, penalized, shift
    )


def _without_idle_rows(
    patterns: Patterns, weights: Floats, n_columns: int
) -> tuple[Patterns, Floats]:
    """Leave out the rows that a bootstrap did not draw, where the copy repays itself."""
    uses_every_cell = n_columns == len(patterns.xt) and not patterns.sparse_rows(n_columns)
    if not uses_every_cell or patterns.xt.size > MOST_COPIED_CELLS:
        return patterns, weights
    is_counted = weights > 0
    if np.count_nonzero(is_counted) > MOST_COPIED_SHARE * len(weights):
        return patterns, weights
    rows = np.flatnonzero(is_counted)
    counted = Patterns(patterns.xt.take(rows, axis=1), patterns.y[rows], offsets=patterns.offsets)
    return counted, weights[rows]


@dataclass(frozen=True, eq=False)
class LogisticRecipe(Recipe[Design]):
    """Fit fixed terms. ``start`` only saves steps: it does not change where they end."""

    terms: tuple[int, ...]
    firth: Firth = "auto"
    start: Floats | None = None

    method = "Logistic regression"
    prespecified = True

    def fit(self, dataset: Design, counts: Floats) -> LinearFit:
        """Fit to a resample, or raise FitError."""
        return fit_terms(dataset, counts, self.terms, firth=self.firth, start=self.start)

    def cost(self, dataset: Design, fitted: LinearFit) -> float:
        """Count one refit's multiplications."""
        return fit_cost(dataset, fitted)

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        return f"The terms of {title} were fixed beforehand and fitted by logistic regression."


def fit_cost(design: Design, fit: LinearFit) -> float:
    """Size up one fit of all the candidates in multiplications, which are the same anywhere."""
    return len(design.patterns.y) * len(design.xt) ** 2 * (FIRTH_COST if fit.firth else 1)
