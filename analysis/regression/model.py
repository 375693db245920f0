"""A model whose log-odds are a sum of columns times coefficients."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice
from analysis.core.display import Summary
from analysis.core.errors import FitError, SettingError, listing
from analysis.core.formatting import format_number
from analysis.core.notes import Note, Severity
from analysis.inputs.dataset import Dataset, with_text_headers
from analysis.inputs.design import Design
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.patterns import linear_score
from analysis.inputs.privacy.for_models import disguise_of
from analysis.kernels.blas import one_thread
from analysis.models.closed_test import Fullest
from analysis.models.inference import student_arms
from analysis.models.model import Model
from analysis.models.plain_terms import PlainTerms
from analysis.models.recalibration import Recalibration
from analysis.models.recipe import Cite, Scores, Training
from analysis.models.rubin import PooledInference
from analysis.regression import coefficients
from analysis.regression.covariance import inference_of
from analysis.regression.degeneracy import redundancy_notes, renamed_notes, separating_terms
from analysis.regression.fit import Firth, LinearFit, LogisticRecipe, fit_cost, fit_terms
from analysis.regression.lowering import plain_terms_of
from analysis.regression.solver.firth import BY_FIRTH
from analysis.regression.solver.newton import (
    EXACT,
    deviance,
    independent_columns,
    null_deviance,
    offset_deviance,
)
from analysis.regression.updating import design_with, recalibrated_fit, recalibrated_inference

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from analysis.regression.saved import SavedLinearModel

# Past this many rows, Wald's interval is the profile one.
MANY_ROWS = 100_000
# Profiles that take more multiplications than this take minutes.
SLOW_PROFILE = 1e10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LinearModel(Model):
    """A ``Model`` with coefficients. Its name is by default the right side of its formula.

    Attributes
    ----------
    deviance, null_deviance : float
        Minus twice the log-likelihood of the model, and of the intercept alone.
    separating : tuple of str
        The terms that have no finite maximum-likelihood estimate.
    """

    predictor: LinearFit
    deviance: float
    null_deviance: float
    separating: tuple[str, ...]

    @classmethod
    @one_thread()
    def from_training(
        cls,
        training: Training[Design, LinearFit],
        *,
        name: str | None = None,
        notes: tuple[str, ...] = (),
        with_inference: bool = True,
        **given: Any,
    ) -> Self:
        """Build a model from a fit to the whole design.

        Coefficients that maximize no likelihood take ``with_inference=False``, or bring their own.
        """
        design, fit = training.dataset, training.predictor
        patterns, weights, predictor = design.patterns, design.pattern_weights(), fit.reduced()
        separating = separating_terms(design, fit.terms) if fit.firth else []
        if separating:
            words = (
                f"The outcomes are separated by {listing(separating)}, so no finite "
                "maximum-likelihood estimate exists. These are Firth's estimates"
            )
            if fit.intercept_shift:
                words += ", with the intercept refitted so that the risks average to the event rate"
            words += "."
            notes += (Note(words, "separation", Severity.CAUTION),)
        if with_inference:
            given["inference"] = inference_of(design, fit)
        method = training.recipe.method
        return super().from_training(
            training,
            name=name or " + ".join(predictor.encoding.labels) or "Intercept only",
            method=method + BY_FIRTH if fit.firth else method,
            headers=predictor.encoding.headers,
            predictor=predictor,
            deviance=deviance(linear_score(patterns.xt, fit.coefficients), patterns.y, weights),
            null_deviance=offset_deviance(patterns, weights),
            separating=tuple(separating),
            notes=(*notes, *redundancy_notes(design, fit)),
            **given,
        )

    def refitted(self, dataset: Any) -> "LinearModel":
        """Rerun the recipe on some of its rows. The record of any search is not kept."""
        recipe = self.require_training("Refitting").recipe
        training: Training[Any, Any] = Training(
            dataset, recipe, recipe.fit(dataset, dataset.counts)
        )
        with_inference = self.inference is not None
        return LinearModel.from_training(training, name=self.name, with_inference=with_inference)

    @property
    def encoding(self) -> Encoding:
        """Its terms, with their levels and knots."""
        return self.predictor.encoding

    @property
    def formula(self) -> str:
        """The formula, written out in full."""
        return write_formula(self.outcome.name, [term.source for term in self.encoding.terms])

    @property
    def firth(self) -> bool:
        """Whether the coefficients are Firth's."""
        return self.predictor.firth

    @property
    def errors(self) -> str:
        """Where the standard errors come from, in words."""
        return self.inference.errors if self.inference else "none"

    @property
    def can_profile(self) -> bool:
        """Whether it has its rows and a true likelihood."""
        return bool(self.training and self.inference and self.inference.from_likelihood)

    @property
    def practical_ci(self) -> str:
        """Choose profile intervals, unless Wald's are the same or they would take minutes."""
        if not self.can_profile:
            return "wald"
        design = self.require_training("Profile intervals").dataset
        differs = self.firth or len(design) <= MANY_ROWS
        affordable = fit_cost(design, self.predictor) * self.n_parameters <= SLOW_PROFILE
        return "profile" if differs and affordable else "wald"

    @property
    def reference(self) -> dict[str, str]:
        """Each category's reference level."""
        return {
            factor.variable: factor.reference for factor in self.encoding.factors if factor.levels
        }

    @property
    def n_parameters(self) -> int:
        """The number of estimated coefficients, the intercept included."""
        return len(self.predictor.free)

    @property
    def n_candidate_parameters(self) -> int:
        """The number of slopes that could have been estimated, chosen or not."""
        design = self.require_training("Counting candidates").dataset
        columns = np.arange(len(design.xt))
        return len(independent_columns(design.patterns, design.pattern_weights(), columns)) - 1

    @property
    def likelihood_ratio(self) -> float:
        """The chi-square of the model against the intercept alone."""
        return self.null_deviance - self.deviance

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return self.deviance + 2 * self._effective_df

    @property
    def bic(self) -> float:
        """Schwarz's information criterion."""
        return self.deviance + float(np.log(self.n)) * self._effective_df

    @property
    def _effective_df(self) -> float:
        return self.inference.effective_df if self.inference else self.n_parameters

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance of the coefficients; NaN where one has none."""
        return coefficients.covariance_table(self.predictor, self.inference)

    def describe(self, title: str, cite: Cite) -> list[str]:
        """Write how it was fitted, for a report's methods."""
        sentences = super().describe(title, cite)
        if self.firth:
            sentences.append(f"Firth's penalized likelihood {cite('firth')} was used for {title}.")
        if self.predictor.intercept_shift:
            sentences.append(
                "Its intercept was then refitted, so that the risks average to the event rate "
                f"{cite('puhr')}."
            )
        return sentences

    def score_columns(self, columns: pd.DataFrame, with_errors: bool = False) -> Scores:
        return self.predictor.score(columns, self.inference if with_errors else None)

    def _critical_values(self, data: pd.DataFrame, level: float) -> Floats | float:
        """Under imputation, each risk has its own degrees of freedom."""
        if not isinstance(self.inference, PooledInference):
            return super()._critical_values(data, level)
        rows = self.encoding.encode(self.read_columns(data))
        df = self.inference.df_of(rows.xt)
        # A row with a gap is no one combination of coefficients, so it takes the fewest of any.
        fewest = self.inference.df_of(np.eye(len(rows.xt))).min()
        for where in rows.unusable.values():
            df[where] = fewest
        return student_arms(level, df)

    def _fitted_terms(self) -> frozenset[str]:
        # A curve of a column holds the straight line of that column.
        return super()._fitted_terms() | {factor.variable for factor in self.encoding.factors}

    def design_matrix(self, data: pd.DataFrame | None = None) -> pd.DataFrame:
        """Give the columns that the coefficients multiply, with the model's own levels and knots.

        Parameters
        ----------
        data : DataFrame, optional
            By default, the frame that the model was given.

        Returns
        -------
        DataFrame
            A column for each coefficient, the intercept first. A row that has a gap or no risk is
            NaN.
        """
        if data is None:
            data = self._own_rows("The design matrix")
        data = with_text_headers(data)
        rows = self.encoding.encode(self.read_columns(data))
        matrix = rows.xt.T + self.encoding.centres
        unscored = np.isnan(self.score_rows(data).log_odds)
        matrix[np.any([unscored, *rows.unusable.values()], axis=0)] = np.nan
        return pd.DataFrame(matrix, data.index, self.encoding.names)

    def coefficients(
        self, ci: str | None = None, level: float = 0.95, *, standardized: bool = False
    ) -> pd.DataFrame:
        """Give the coefficients on the log-odds scale.

        Parameters
        ----------
        ci : {"wald", "profile"}, optional
            The interval, and with it the test: Wald's, or the signed root of the likelihood ratio.
            The default is Wald's, except for Firth's estimates, for which it is unreliable.
        level : float
        standardized : bool
            Add SAS's standardized estimate, ``b * sd / (pi / sqrt(3))``.

        Returns
        -------
        DataFrame
            A row for each column of the design, the intercept first. A redundant one is NaN.
            Under imputation, each has its own ``df``, fraction of ``missing_information`` and
            ``monte_carlo_error``.
        """
        ci = ci or ("profile" if self.firth and self.can_profile else "wald")
        check_choice("ci", ci, ("wald", "profile"))
        table = coefficients.wald_table(self.predictor, self.inference, level)
        if ci == "profile":
            training = self.require_training("Profile intervals")
            if self.inference is None or not self.can_profile:
                raise SettingError(
                    "Profile intervals need a true likelihood, which a model with sampling "
                    'weights, clusters, imputations or another objective lacks. Use ci="wald".'
                )
            table = coefficients.with_profiles(table, training, self.inference, level)
        if standardized:
            table["standardized"] = table["estimate"] * self._standardizing()
        return table

    def _standardizing(self) -> Floats:
        return coefficients.standardizing(self.require_training("Standardized coefficients"))

    def odds_ratios(self, ci: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """Give the odds ratios: per unit of a number, or against a category's reference level.

        Parameters
        ----------
        ci : {"profile", "wald"}, optional
            The default is the profile likelihood, or Wald's interval for a model that has sampling
            weights or clusters or was loaded from a file.
        level : float

        Returns
        -------
        DataFrame
            ``estimate, ci_low, ci_high, p_value``. The intercept's row, the first, is an odds.
        """
        table = self.coefficients(ci or ("profile" if self.can_profile else "wald"), level)
        return coefficients.as_odds_ratios(table, self.encoding)

    def term_tests(self) -> pd.DataFrame:
        """Test each term as a whole, given all the others but its own interactions.

        Returns
        -------
        DataFrame
            ``statistic, df, p_value, method``: likelihood-ratio tests, penalized for Firth's
            estimates, or robust Wald tests under sampling weights or clusters. With clusters the
            statistic is F, and a term with more df than they give is NaN. ``method`` says which.
        """
        from analysis.regression.hypotheses import term_tests

        self.require_inference("Tests of terms")
        tests = term_tests(self.require_training("Tests of terms"))
        return coefficients.without_offsets(tests, self.encoding)

    def nonlinearity_tests(self) -> pd.DataFrame:
        """Test whether each spline or polynomial, with its interactions, is more than a line.

        Returns
        -------
        DataFrame
            ``statistic, df, p_value`` of Wald's test, as in the "Nonlinear" row of rms's ``anova``.
        """
        from analysis.regression.nonlinearity import nonlinearity_tests

        return nonlinearity_tests(self.predictor, self.require_inference("Tests of non-linearity"))

    def influence(self) -> pd.DataFrame:
        """Measure how far each training row moves the fit.

        Returns
        -------
        DataFrame
            ``leverage, pearson_residual, deviance_residual, cooks_distance``, as R gives them.
            With frequencies, the figures are those of one person in the row.
        """
        from analysis.regression.diagnostics import influence

        self.require_inference("Influence")
        return influence(self.require_training("Influence"))

    def collinearity(self) -> pd.DataFrame:
        """Measure how far each term's variance is inflated by the other terms.

        Returns
        -------
        DataFrame
            ``vif`` (Fox and Monette's generalized one), ``df`` and ``std_error_factor``, which is
            ``vif ** (1 / (2 * df))`` and compares across terms.
        """
        from analysis.regression.diagnostics import collinearity

        return collinearity(self.predictor, self.require_inference("Variance inflation"))

    def plot(
        self, ax: "Axes | None" = None, *, ci: str | None = None, level: float = 0.95
    ) -> "Axes":
        """Draw the odds ratios as a forest plot. Curves are left to ``plot_effect``.

        Parameters
        ----------
        ax : Axes, optional
        ci, level
            As for ``odds_ratios``.

        Returns
        -------
        Axes
        """
        from analysis.plots.forest import draw_forest

        table = coefficients.readable_odds_ratios(self.encoding, self.odds_ratios(ci, level))
        return draw_forest(table, level, ax)

    def _shifted(self, shift: float, dataset: Dataset) -> LinearFit:
        moved = self.predictor.coefficients.copy()
        moved[0] += shift
        return replace(self.predictor, coefficients=moved)

    def _recalibrated(self, line: Recalibration, dataset: Dataset) -> "LinearModel":
        shared = {field.name: getattr(self, field.name) for field in fields(Model)}
        shared["predictor"] = recalibrated_fit(self.predictor, line)
        if self.inference is not None:
            shared["inference"] = recalibrated_inference(self.predictor, self.inference, line)
        null = null_deviance(dataset.events, dataset.mass(dataset.counts))
        return LinearModel(**shared, deviance=line.deviance, null_deviance=null, separating=())

    def _refit_to(self, dataset: Dataset, firth: Firth = "auto") -> "LinearModel":
        """Fit the same columns, with the same levels and knots, by maximum likelihood."""
        design, terms = design_with(self.encoding, dataset), self.predictor.terms
        fit = fit_terms(design, design.counts, terms, firth=firth, tolerance=EXACT)
        return LinearModel.from_training(Training(design, LogisticRecipe(terms, firth), fit))

    def _refit_for_test(self, dataset: Dataset) -> Fullest | None:
        if len(self.encoding.offsets):
            # A new slope scales the offset too, so it is no special case of a refit.
            return None
        try:
            refit = self._refit_to(dataset, firth=False)
        except FitError:
            return None
        fit, inference = refit.predictor, refit.require_inference("The closed test")
        # A column that is redundant in these rows hands its part to those that it follows from.
        original, redundant = self.predictor.coefficients, np.flatnonzero(~fit.estimated)
        shares = original[redundant] / fit.unidentified[:, redundant].diagonal()
        original = original - shares @ fit.unidentified
        covariance = inference.covariance[np.ix_(fit.free, fit.free)]
        return Fullest(
            "refit",
            fit.coefficients[fit.free],
            original[fit.free],
            replace(inference, covariance=covariance),
            refit.deviance,
        )

    def plain_terms(self) -> PlainTerms:
        """Give the model as levels, polynomial pieces and their products."""
        return plain_terms_of(self.predictor, self.inference)

    def to_statsmodels(self) -> Any:
        """Give the same fit as a statsmodels GLM result, for what this package lacks.

        Returns
        -------
        statsmodels.genmod.generalized_linear_model.GLMResultsWrapper
        """
        from analysis.regression.export import to_statsmodels

        training = self.require_training("to_statsmodels")
        if self.firth or self.inference is None:
            raise SettingError(f"statsmodels has no counterpart of: {self.method}.")
        return to_statsmodels(training, self.inference)

    def _is_category(self, header: str, dataset: Dataset) -> bool:
        """A number that a term cuts into bands is still a number."""
        coded = any(factor.levels and factor.variable == header for factor in self.encoding.factors)
        return coded or dataset.data[header].dtype.kind not in "iufmM"

    def disguised(self) -> Self:
        """Give the same model with placeholders for the levels that few subjects have."""
        disguise = disguise_of(self.require_training("Hiding rare levels").dataset)
        disguise = disguise.of_columns(self.headers)
        if not disguise.columns:
            return self
        encoding = self.encoding.relabelled(disguise.label)
        return replace(
            self,
            predictor=replace(self.predictor, encoding=encoding),
            notes=renamed_notes(self.notes, self.encoding.names, encoding.names),
            saved_codebook=self.codebook,
            disguise=disguise,
        )

    def to_saved(self) -> "SavedLinearModel":
        """Give the model as the plain data that its file holds."""
        from analysis.regression.saved import SavedLinearModel

        return SavedLinearModel.of(
            self.predictor,
            self.inference,
            deviance=self.deviance,
            null_deviance=self.null_deviance,
            separating=self.separating,
            **SavedLinearModel.shared_fields(self),
        )

    def to_frame(self) -> pd.DataFrame:
        """Give ``coefficients()``."""
        return self.coefficients()

    def facts(self) -> dict[str, str]:
        """Give what is printed above the coefficients."""
        facts = super().facts()
        if self.reference:
            facts["Reference"] = ", ".join(
                f"{name} = {level}" for name, level in self.reference.items()
            )
        if self.inference is None:
            return facts
        if self.inference.from_likelihood:
            facts["Deviance"] = f"{format_number(self.deviance)} (AIC {format_number(self.aic)})"
        if self.firth and self.can_profile:
            return facts | {"95% intervals": "penalized profile likelihood"}
        return facts | {"95% intervals": f"Wald, {self.errors}"}

    def summary(self) -> Summary:
        """Gather what printing shows."""
        return replace(super().summary(), table=self.to_frame().dropna(axis=1, how="all"))
