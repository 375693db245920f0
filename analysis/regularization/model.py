"""A logistic model whose coefficients a penalty has shrunk."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from analysis.core.display import Summary
from analysis.core.errors import SettingError, listing
from analysis.core.formatting import format_number
from analysis.core.notes import Note, Severity
from analysis.inputs.dataset import Dataset
from analysis.inputs.design import Design
from analysis.inputs.privacy.for_models import disguise_of
from analysis.kernels.blas import one_thread
from analysis.models.inference import Inference
from analysis.models.recipe import Training
from analysis.regression.fit import Firth
from analysis.regression.model import LinearModel
from analysis.regularization.path import PathTables, trace_path
from analysis.regularization.recipe import PenalizedFit, PenalizedRecipe
from analysis.regularization.saved import PENALTY_FIELDS, SavedPenalizedModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHRINKAGE = Note(
    "The penalty pulls the coefficients towards 0 by an unknown amount, so the usual p-values and "
    "intervals would be false, and none are given. Judge the model by cross-validation.",
    "shrinkage",
)
# A model that leaves less than this share of the null deviance all but separates the outcomes.
NEARLY_SEPARATED = 0.1


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PenalizedModel(LinearModel):
    """A ``LinearModel`` of the terms that a penalty kept. It has no standard errors.

    Attributes
    ----------
    l1_ratio, strength : float
        glmnet's ``alpha`` and ``lambda``.
    tuning : str
        Where the strength came from, in words.
    effective_df : float
        What shrinkage leaves of the number of coefficients, the intercept included.
    candidates, forced : tuple of str
        Every term that it was given, and those that had no penalty.
    candidate_columns : tuple of str
        The intercept and the columns of all those terms.
    """

    l1_ratio: float
    strength: float
    tuning: str
    effective_df: float
    candidates: tuple[str, ...]
    candidate_columns: tuple[str, ...]
    forced: tuple[str, ...]

    @classmethod
    @one_thread()
    def from_training(  # type: ignore[override]
        cls, training: Training[Design, Any], *, name: str | None = None
    ) -> Self:
        """Build a model from a fit to the whole design."""
        design, fit, recipe = training.dataset, training.predictor, _recipe_of(training)
        problem = recipe.pose(design, design.counts)
        model = super().from_training(
            training,
            name=name or recipe.penalty.capitalize().replace("-", " "),
            with_inference=False,
            l1_ratio=recipe.l1_ratio,
            strength=fit.strength,
            tuning=_describe_tuning(recipe, fit),
            effective_df=problem.effective_df(fit.strength, fit.standardized),
            candidates=recipe.labels,
            candidate_columns=tuple(design.encoding.names),
            forced=tuple(recipe.labels[term] for term in recipe.forced),
        )
        constant = [recipe.labels[term] for term in np.flatnonzero(problem.columns.ranks == 0)]
        return replace(model, notes=(*model.notes, *_notes(model, training, constant)))

    def refitted(self, dataset: Any) -> "PenalizedModel":
        """Rerun the recipe, with any tuning, on some of its rows."""
        training = self.require_training("Refitting")
        fit = training.recipe.fit(dataset, dataset.counts)
        return self.from_training(replace(training, dataset=dataset, predictor=fit), name=self.name)

    @property
    def dropped(self) -> list[str]:
        """The terms that the penalty set to 0. New rows do not need their columns."""
        kept = set(self.terms)
        return [term for term in self.candidates if term not in kept]

    @property
    def _effective_df(self) -> float:
        return self.effective_df

    @cached_property
    def _path(self) -> PathTables:
        training = self.require_training("The path")
        return trace_path(training.dataset, _recipe_of(training), training.predictor)

    @property
    def path(self) -> pd.DataFrame:
        """A row for each strength, the greatest first. Its deviances are means per person.

        The columns are ``strength, n_terms, training_deviance``, then, if the strength was tuned,
        ``cross_validated_deviance, std_error``, and ``chosen``.
        """
        return self._path.fits.copy()

    @property
    def path_coefficients(self) -> pd.DataFrame:
        """The coefficients at each strength of ``path``, on the predictors' own scales."""
        return self._path.coefficients.copy()

    def require_inference(self, purpose: str) -> Inference:
        """Say that a penalized model has no standard errors, and why."""
        raise SettingError(
            f"{purpose}: this needs standard errors, which the shrinkage of a penalized model "
            "would make false. To test terms that were fixed beforehand, use logistic()."
        )

    def coefficients(
        self, ci: str | None = None, level: float = 0.95, *, standardized: bool = False
    ) -> pd.DataFrame:
        """Give the coefficients on the log-odds scale. Their intervals and tests are NaN.

        Parameters
        ----------
        ci, level, standardized
            As for ``LinearModel.coefficients``, but ``"profile"`` is refused.

        Returns
        -------
        DataFrame
            A row for each of ``candidate_columns``, with 0 for those of a dropped term.
        """
        if ci == "profile":
            self.require_inference("Profile intervals")
        kept = super().coefficients(ci, level, standardized=standardized)
        table = kept.reindex(pd.Index(self.candidate_columns, name="term"))
        table.loc[
            ~table.index.isin(kept.index), ["estimate", "standardized"][: 1 + standardized]
        ] = 0
        return table

    def odds_ratios(self, ci: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """Give the shrunken odds ratios of the terms that were kept.

        Parameters
        ----------
        ci, level
            As for ``coefficients``.

        Returns
        -------
        DataFrame
            ``estimate``, with NaN for ``ci_low, ci_high, p_value``. The first row is an odds.
        """
        table = self.coefficients(ci, level).loc[self.encoding.names]
        with np.errstate(over="ignore"):
            return np.exp(table[["estimate", "ci_low", "ci_high", "p_value"]])

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each term's size as the penalty weakens, and under it any tuning curve.

        Parameters
        ----------
        ax : Axes, optional
            Given axes get the terms alone; ``plot_tuning`` draws the curve.

        Returns
        -------
        Axes
            Those of the terms.
        """
        from analysis.plots.penalty import draw_penalty_path

        return draw_penalty_path(self._path.sizes, self._path.fits, ax)

    def plot_tuning(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated deviance at each strength.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.penalty import draw_tuning

        if "cross_validated_deviance" not in self._path.fits:
            raise SettingError("There is no tuning curve, since the strength was given.")
        return draw_tuning(self._path.fits, ax)

    def _refit_to(self, dataset: Dataset, firth: Firth = "auto") -> LinearModel:
        raise SettingError(
            "A penalized model is refitted from all its candidates: call penalized() on the new "
            'rows. It can also be given a new "intercept" or "slope".'
        )

    def _refit_for_test(self, dataset: Dataset) -> None:
        return None

    def disguised(self) -> Self:
        """Give placeholders to the rare levels of the dropped terms as well."""
        design = self.require_training("Hiding rare levels").dataset
        names = design.encoding.relabelled(disguise_of(design).label).names
        return replace(super().disguised(), candidate_columns=tuple(names))

    def to_saved(self) -> SavedPenalizedModel:
        """Give the model as the plain data that its file holds."""
        linear = super().to_saved().model_dump(exclude={"kind", "effective_df"})
        own = {name: getattr(self, name) for name in (*PENALTY_FIELDS, "effective_df")}
        return SavedPenalizedModel(**linear, **own)

    def facts(self) -> dict[str, str]:
        """Give what is printed above the coefficients."""
        facts = super().facts()
        if 0 < self.l1_ratio < 1:
            facts["L1 ratio"] = f"{self.l1_ratio:g}"
        facts["Strength"] = f"{self.strength:.4g} ({self.tuning})"
        facts["Terms kept"] = f"{len(self.terms):,} of {len(self.candidates):,}"
        if self.dropped:
            facts["Dropped"] = listing(self.dropped)
        if self.forced:
            facts["Not penalized"] = listing(self.forced)
        return facts | {"Effective df": format_number(self.effective_df, 1)}

    def summary(self) -> Summary:
        """Gather what printing shows."""
        table = self.coefficients().loc[self.encoding.names, ["estimate"]]
        return replace(super().summary(), table=table)


def _recipe_of(training: Training[Design, Any]) -> PenalizedRecipe:
    assert isinstance(training.recipe, PenalizedRecipe)
    return training.recipe


def _describe_tuning(recipe: PenalizedRecipe, fit: PenalizedFit) -> str:
    if fit.curve is None:
        return "as given"
    best = f"the lowest deviance in {fit.curve.n_folds}-fold cross-validation"
    return f"within a standard error of {best}" if recipe.rule == "one_se" else best


def _notes(
    model: PenalizedModel, training: Training[Design, PenalizedFit], constant: list[str]
) -> Iterator[Note]:
    fit, subject = training.predictor, training.dataset.subject
    if not fit.terms:
        yield Note(
            "The penalty kept no term, so everyone has the same risk.", "no_terms", Severity.CAUTION
        )
    if constant:
        yield Note(f"These rows hold no variation in {listing(constant)}.", "constant_terms")
    if fit.curve is not None:
        if subject:
            yield Note(
                f"The tuning kept rows that share a value of {subject} together.", "subjects"
            )
        is_weakest = fit.strength == fit.strengths[-1]
        if is_weakest and model.deviance < NEARLY_SEPARATED * model.null_deviance:
            yield Note(
                "The predictors all but separate the outcomes, and the weakest penalty that was "
                "tried predicted best, so the size of the coefficients is arbitrary. Check that no "
                "predictor gives the outcome away.",
                "near_separation",
                Severity.CAUTION,
            )
    yield SHRINKAGE
