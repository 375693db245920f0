"""The recipe of a penalized model: standardize, tune the strength and fit, in each resample."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import FitError, SeparationError, listing
from analysis.inputs.design import Design
from analysis.kernels.blas import one_thread
from analysis.models.recipe import Cite, Recipe
from analysis.regression.degeneracy import separating_terms
from analysis.regression.fit import LinearFit, fit_terms
from analysis.regularization.problem import Problem
from analysis.regularization.tuning import TuningCurve, tune
from analysis.resampling.folds import Folds

# On the way to a given strength, every so many strengths of the grid give the next its start.
WARM_START_STRIDE = 5
NOTHING_KEPT = "the penalty kept no term, so that everyone had the same risk"


@dataclass(frozen=True, eq=False, kw_only=True)
class PenalizedFit(LinearFit):
    """The terms that the penalty kept, and how it came to them.

    Attributes
    ----------
    strength
        The one that was given or chosen.
    standardized
        The coefficients of the problem's own columns.
    strengths, curve
        If the strength was tuned, those that were tried, and how well each predicted.
    """

    strength: float
    standardized: Floats
    strengths: Floats
    curve: TuningCurve | None

    @property
    def remarks(self) -> tuple[str, ...]:
        """Say if the model is empty."""
        return () if self.terms else (NOTHING_KEPT,)


@dataclass(frozen=True, eq=False, kw_only=True)
class PenalizedRecipe(Recipe[Design]):
    """The settings of ``penalized``. ``forced`` holds the numbers of terms, named in ``labels``."""

    l1_ratio: float
    strength: float | None
    forced: tuple[int, ...]
    labels: tuple[str, ...]
    has_groups: bool
    rule: str
    folds: int
    seed: int

    shrinks = True

    @property
    def penalty(self) -> str:
        """The penalty's usual name."""
        return {0.0: "ridge", 1.0: "lasso"}.get(self.l1_ratio, "elastic-net")

    @property
    def method(self) -> str:
        """Its name in words."""
        return f"{self.penalty.capitalize()} logistic regression"

    def pose(self, design: Design, counts: Floats) -> Problem:
        """Set up the penalized likelihood of a resample."""
        return Problem(design, counts, self.l1_ratio, self.forced)

    @one_thread()
    def fit(self, dataset: Design, counts: Floats) -> PenalizedFit:
        """Fit to a resample, or raise FitError."""
        problem, curve = self.pose(dataset, counts), None
        self._check_unpenalized_terms(dataset, counts)
        strengths = problem.grid()
        if self.strength is None:
            path = problem.path(strengths, until_saturated=True)
            folds, pose = self._plan_folds(dataset, counts), partial(self.pose, dataset)
            curve = tune(dataset, folds, strengths[: len(path)], problem.aics(path), pose)
            strengths, place = strengths[: len(curve.deviances)], curve.choose(self.rule)
            strength, start = float(strengths[place]), path[place]
        else:
            strength = self.strength
            stages = strengths[strengths > strength][::WARM_START_STRIDE]
            start = problem.path(np.append(stages, strength))[-1]

        standardized = problem.refined(strength, start)
        return PenalizedFit(
            **vars(problem.columns.linear_fit(dataset, standardized)),
            strength=strength,
            standardized=standardized,
            strengths=strengths,
            curve=curve,
        )

    def _plan_folds(self, design: Design, counts: Floats) -> Folds:
        try:
            return design.grouped_sampling.folds(design.events, counts, self.folds, 1, self.seed)
        except FitError as error:
            raise FitError(f"The strength cannot be tuned, so give one. {error}") from None

    def _check_unpenalized_terms(self, design: Design, counts: Floats) -> None:
        """Refuse separation by terms that no penalty holds back."""
        terms = tuple(range(len(self.labels))) if self.strength == 0 else self.forced
        if not terms:
            return
        try:
            fit_terms(design, counts, terms, firth=False)
        except SeparationError:
            names = listing(separating_terms(design, terms)) or "the forced terms"
            remedy = "Give a strength above 0" if self.strength == 0 else "Force fewer terms"
            raise SeparationError(
                f"With no penalty on them, the outcomes are separated by {names}, so no finite "
                f"estimate exists. {remedy}, or merge rare levels."
            ) from None

    def cost(self, dataset: Design, fitted: PenalizedFit) -> float:
        """Count the multiplications roughly, as for a plain fit to every column."""
        n_paths = 1 if fitted.curve is None else 1 + fitted.curve.n_folds
        n_columns, n_rows = dataset.patterns.xt.shape
        return float(n_paths * n_rows * n_columns * (n_columns + len(fitted.strengths)))

    def bootstrap_obstacle(self, dataset: Design) -> str:
        """Refuse a design so wide that a weak penalty can rank its own rows almost perfectly."""
        n_events = dataset.counts[dataset.events].sum()
        n_rarer = min(n_events, dataset.counts.sum() - n_events)
        if len(dataset.xt) - 1 <= n_rarer:
            return ""
        return (
            f"With {len(dataset.xt) - 1:,} candidate columns and only {n_rarer:,.0f} people who "
            "have the rarer outcome, the bootstrap would miss much of a penalized model's optimism."
        )

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentences for a report's methods."""
        mixture = f", with an L1 ratio of {self.l1_ratio:g}" if 0 < self.l1_ratio < 1 else ""
        sentences = [
            f"The coefficients of {title} were estimated by {self.penalty} logistic regression on "
            f"standardized predictors{mixture} {cite('friedman')}."
        ]
        if self.has_groups:
            sentences.append(f"Each category or curve was penalized as a whole {cite('simon')}.")
        if self.forced:
            names = listing((self.labels[term] for term in self.forced), len(self.forced))
            sentences.append(f"No penalty was put on {names}.")
        if self.strength is not None:
            return " ".join([*sentences, f"The penalty's strength was set at {self.strength:g}."])
        chosen = (
            "the greatest within one standard error of" if self.rule == "one_se" else "that with"
        )
        sentences.append(
            f"The penalty's strength was {chosen} the lowest deviance in {self.folds}-fold "
            "cross-validation, and was chosen afresh in each resample."
        )
        return " ".join(sentences)
