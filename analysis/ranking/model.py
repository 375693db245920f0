"""A model whose score maximizes the AUC, with probabilities from a logistic fit on that score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.display import Summary
from analysis.core.errors import FitError, FormulaError, SettingError
from analysis.core.formatting import format_number
from analysis.discrimination.area import area
from analysis.inputs.columns import Column
from analysis.inputs.design import Design, build_design
from analysis.inputs.patterns import linear_score
from analysis.inputs.survey import Survey
from analysis.kernels.blas import one_thread
from analysis.models.no_imputation import without_imputation
from analysis.models.recipe import Cite, Recipe, Training
from analysis.ranking.constraints import Bounds, Constraints, LinearConstraints, Vector
from analysis.ranking.exact_sums import summing_exactly
from analysis.ranking.likelihood import fit_columns
from analysis.ranking.pairs import TwoSamples
from analysis.ranking.plan import Plan
from analysis.ranking.solution import TIE_WORDS
from analysis.regression.degeneracy import NO_PART
from analysis.regression.fit import LinearFit, fit_terms
from analysis.regression.model import LinearModel

# The spread of the log-odds where risk does not rise with the score: flat, but still in order.
NEARLY_FLAT = 1e-3


@dataclass(frozen=True, eq=False)
class RankingRecipe(Recipe[Design]):
    """Maximize the AUC from the logistic fit, then turn the score into log-odds."""

    plan: Plan

    @property
    def method(self) -> str:
        """Its name in words."""
        return f"Direct AUC maximization ({TIE_WORDS[self.plan.ties]})"

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        return (
            f"The coefficients of {title} were found by a search for the highest AUC, and turned "
            "into risks by a logistic regression on the score."
        )

    def fit(self, dataset: Design, counts: Floats) -> LinearFit:
        """Fit to a resample, or raise FitError."""
        try:
            return self.solve(dataset, counts)[0]
        except SettingError as error:
            # A resample can lack all the variation that the constraints leave.
            raise FitError(str(error)) from None

    @one_thread()
    def solve(self, design: Design, counts: Floats) -> tuple[LinearFit, Floats, tuple[str, ...]]:
        """Give the fit, the score's own coefficients, and what the reader should know."""
        logistic = fit_terms(design, counts, range(len(design.encoding.terms)))
        patterns = design.patterns
        mass = patterns.gather(design.mass(counts))
        redundant = np.setdiff1d(np.arange(len(design.xt)), logistic.free)
        plan = replace(
            self.plan, constraints=self._holding(redundant, logistic, patterns.column_sizes)
        )
        pairs = TwoSamples(patterns.xt[1:], mass * patterns.y, mass * (1 - patterns.y))
        pairs.column_sizes += np.abs(design.encoding.centres[1:])
        score = plan.search(pairs, logistic.coefficients[1:])

        values = linear_score(patterns.xt[1:], score)
        (intercept, slope), separated = fit_columns(values[None], patterns.y, mass)
        notes = []
        if separated:
            notes.append("The score separates the outcomes, so its probabilities are Firth's.")
        flat = NEARLY_FLAT / values[mass > 0].std()
        if slope < flat:
            # A negative slope would reverse the ranking, and with it every forced sign.
            share = np.average(patterns.y, weights=mass)
            slope = flat
            intercept = np.log(share / (1 - share)) - flat * np.average(values, weights=mass)
            notes.append("Risk does not rise with the score, so the probabilities are nearly flat.")
        coefficients = np.array([intercept, *(slope * score)])
        won, tied = pairs.tally(score, pairs.blur(score))
        if tied:
            coefficients = summing_exactly(coefficients, patterns.column_sizes)
        if plan.constraints.hold(coefficients[1:]):
            score = coefficients[1:].copy()
        else:
            notes.append(
                "The bounds and constraints hold for the score's coefficients. The estimates are "
                f"log-odds: those coefficients times {format_number(slope)}."
            )
        if coefficients[redundant].any():
            repeats = logistic.unidentified
            coefficients -= coefficients[redundant] / repeats[:, redundant].diagonal() @ repeats
            coefficients[redundant] = 0
            notes.append("The estimates of the other terms take up the redundant ones' part.")
        exact = won + (tied + pairs.identical) / 2
        if abs(area(patterns.y > 0, linear_score(patterns.xt, coefficients), mass) - exact) > 1e-9:
            notes.append(
                "Terms cancel exactly in some pairs, so rounding decides their order. "
                f"With those pairs counted as ties, the apparent AUC is {format_number(exact, 4)}."
            )
        return replace(logistic, coefficients=coefficients, firth=False), score, tuple(notes)

    def _holding(self, redundant: Ints, logistic: LinearFit, column_sizes: Floats) -> Constraints:
        """Hold at zero each redundant column, unless a limit stops others from replacing it."""
        given = self.plan.constraints
        limited = given.matrix[np.isfinite(given.lower) | np.isfinite(given.upper)].any(axis=0)
        related = (np.abs(logistic.unidentified) * column_sizes)[:, 1:] > NO_PART
        idle = redundant[~(related & limited).any(axis=1)] - 1
        lower, upper = given.lower.copy(), given.upper.copy()
        lower[idle] = upper[idle] = 0
        return replace(given, lower=lower, upper=upper)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RankingModel(LinearModel):
    """A ``Model`` whose coefficients maximize the AUC. It has no standard errors.

    Attributes
    ----------
    score_coefficients : Series
        The coefficients that satisfy the bounds and constraints. They are the log-odds
        coefficients too, unless the constraints forbid that scale.
    """

    score_coefficients: pd.Series

    def coefficients(
        self, ci: str | None = None, level: float = 0.95, *, standardized: bool = False
    ) -> pd.DataFrame:
        """Give the coefficients on the log-odds scale, and on the scale of the constraints.

        Parameters
        ----------
        ci, level, standardized
            As for ``LinearModel.coefficients``. The intervals and tests are NaN.

        Returns
        -------
        DataFrame
            With the further column ``score_coefficient``.
        """
        table = super().coefficients(ci, level, standardized=standardized)
        table.insert(1, "score_coefficient", [np.nan, *self.score_coefficients])
        return table

    def summary(self) -> Summary:
        """Gather what printing shows."""
        shown = super().summary()
        auc = f"{format_number(self.roc().auc, 4)}, which the search flatters: cross-validate it"
        return replace(shown, facts={**shown.facts, "Apparent AUC": auc})


@without_imputation("It uses the complete rows.")
def maximize_auc(
    formula: str,
    data: pd.DataFrame,
    *,
    event: object = None,
    reference: Mapping[str, object] | None = None,
    bounds: Bounds = None,
    constraints: LinearConstraints = None,
    start: Vector = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    ties: str = "half",
    effort: int = 1,
    seed: int = 0,
    name: str | None = None,
) -> RankingModel:
    """Find the linear score with the highest AUC, and give it probabilities by a logistic fit.

    The result is feasible, is not constant, and ranks the training rows at least as well as a
    feasible start and as the logistic regression, where some multiple of that is feasible.

    Parameters
    ----------
    formula, data, event, reference, frequency, weights, cluster, strata, survey, name
        As for ``logistic``.
    bounds : pair, list of pairs or dict, optional
        ``(low, high)`` for every coefficient but the intercept, for each in order, or for some by
        name, or a ``scipy.optimize.Bounds``. None is no limit: ``{"age": (0, None)}`` is a sign.
    constraints : list, optional
        Each is ``(multipliers, low, high)``, as in ``({"a": 1, "b": -1}, 0, None)`` for
        ``a >= b``, or a ``scipy.optimize.LinearConstraint``.
    start : array, Series or dict, optional
        Coefficients to start from, besides the logistic regression's. Names left out are 0.
    ties : {"half", "loss"}
        What a tied pair counts for in the search. ``roc()`` always counts it one half.
    effort : int
        Multiplies the budget for restarts. 0 makes none.
    seed : int

    Returns
    -------
    RankingModel

    Examples
    --------
    >>> import analysis as an
    >>> model = an.maximize_auc("admit ~ gre + gpa + C(rank)", an.load_example("admissions"))
    >>> round(model.roc().auc, 4)
    0.694
    """
    design = build_design(
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
    )
    names = list(design.encoding.names[1:])
    if not names:
        raise FormulaError("There is no predictor, so every score is constant and ranks nothing.")
    if isinstance(start, Mapping | pd.Series):
        start = {key: value for key, value in start.items() if key != design.encoding.names[0]}
    recipe = RankingRecipe(Plan.read(names, bounds, constraints, start, ties, effort, seed))
    fit, score, notes = recipe.solve(design, design.counts)
    return RankingModel.from_training(
        Training(design, recipe, fit),
        name=name or "Maximum AUC: " + " + ".join(design.encoding.labels),
        notes=notes,
        with_inference=False,
        score_coefficients=pd.Series(score, names),
    )
