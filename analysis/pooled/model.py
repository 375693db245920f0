"""A logistic model whose figures are pooled over several completed data sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_count
from analysis.core.errors import SettingError
from analysis.core.notes import Note, Severity
from analysis.inputs.columns import Column
from analysis.inputs.design import Design
from analysis.inputs.patterns import linear_score
from analysis.kernels.blas import one_thread
from analysis.models.contrasts import AverageEffect, AverageEffects
from analysis.models.model import Model, facts_of
from analysis.models.recipe import Recipe, Training
from analysis.pooled.effects import pool_effect, pool_subgroups
from analysis.pooled.fits import Fits, fit_each, without_columns
from analysis.regression.coefficients import standardizing, without_offsets
from analysis.regression.diagnostics import collinearity
from analysis.regression.fit import LinearFit
from analysis.regression.hypotheses import ChiSquare, pooled_columns_test
from analysis.regression.model import LinearModel
from analysis.regression.solver.newton import deviance, offset_deviance

ROUGH_FIRTH = Note(
    "The pooled intervals are Wald's, which are only rough for Firth's estimates of a term that "
    "separates the outcomes.",
    "rough_intervals",
)
# White, Royston and Wood (2011) ask that the Monte Carlo error be under a tenth of the error.
MOST_NOISE = 0.1
# Past this fraction of missing information, an estimate owes more to the imputations than the data.
MOST_MISSING = 0.5


class OneCompletion(Recipe[Design]):
    """The fit to a single completed data set, which is for diagnostics alone."""

    method = "Logistic regression on one completed data set"
    prespecified = True

    def fit(self, dataset: Design, counts: Floats) -> NoReturn:
        """Refuse, since the imputed values have seen every row and its outcome."""
        raise SettingError("One completed data set cannot be validated. Validate the pooled model.")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PooledModel(LinearModel):
    """A ``LinearModel`` that was fitted to each of several completed data sets, and pooled.

    It has no single likelihood, so its ``deviance`` is NaN, and it refuses what needs one.

    Attributes
    ----------
    completions : sequence of Design
        The completed data sets, with the same levels and knots. Each may be built on demand.
    fits : Fits
        The fit to each.
    """

    completions: Sequence[Design]
    fits: Fits

    @classmethod
    def from_fits(
        cls,
        training: Training[Any, LinearFit],
        completions: Sequence[Design],
        fits: Fits,
        *,
        name: str | None = None,
        notes: tuple[str, ...] = (),
        **given: Any,
    ) -> Self:
        """Build the model. The predictor of its ``training`` has the fits' mean coefficients."""
        # Separation and redundancy are named from a completed data set that shows them.
        example = without_columns(completions[fits.separated], fits.dropped)
        plain = LinearModel.from_training(
            replace(training, dataset=example), name=name, with_inference=False
        )
        own = {field.name: getattr(plain, field.name) for field in fields(LinearModel)}
        own |= facts_of(training.dataset) | {
            "training": training,
            "inference": fits.inference,
            "deviance": math.nan,
            "null_deviance": math.nan,
        }
        model = cls(**own | given, completions=completions, fits=fits)
        return replace(model, notes=(*plain.notes, *notes, *model._notes_on_pooling()))

    def _notes_on_pooling(self) -> list[Note]:
        notes = [ROUGH_FIRTH] if self.separating else []
        slopes = self.coefficients().iloc[1:].dropna()
        if slopes.empty:
            return notes
        missing = slopes["missing_information"]
        # A note is saved with the model, so it names a term and never a level, which may be rare.
        column = self.encoding.names.index(missing.idxmax())
        pairs = zip(self.encoding.labels, self.encoding.term_columns, strict=True)
        term = next(label for label, columns in pairs if column in columns)
        if missing.max() > MOST_MISSING:
            words = (
                f"The gaps take away {missing.max():.0%} of the information on {term}, so its "
                "estimate leans heavily on the imputations and on what they assume."
            )
            notes.append(Note(words, "much_missing", Severity.CAUTION))
        noise = (slopes["monte_carlo_error"] / slopes["std_error"]).max()
        if noise > MOST_NOISE:
            words = (
                f"With {self.imputations:,} imputations, the Monte Carlo error is up to "
                f"{noise:.0%} of the standard error. More imputations would steady the figures."
            )
            notes.append(Note(words, "few_imputations"))
        return notes

    @property
    def imputations(self) -> int:
        """The number of completed data sets."""
        return len(self.fits.each)

    def _refuse(self, purpose: str, advice: str) -> NoReturn:
        raise SettingError(
            f"{purpose}: a model that is pooled over imputations has no single likelihood or set "
            f"of rows. {advice}"
        )

    @property
    def aic(self) -> float:
        """Refused: a pooled model has no single likelihood."""
        self._refuse("AIC", "Use compare_models for nested models, or cross-validation.")

    @property
    def bic(self) -> float:
        """Refused: a pooled model has no single likelihood."""
        self._refuse("BIC", "Use compare_models for nested models, or cross-validation.")

    @property
    def likelihood_ratio(self) -> float:
        """The chi-square of the pooled coefficients against none, averaged over the data sets."""
        ratios = []
        for design in self.completions:
            patterns, weights = design.patterns, design.pattern_weights()
            log_odds = linear_score(patterns.xt, self.fits.mean.coefficients)
            ratios.append(
                offset_deviance(patterns, weights) - deviance(log_odds, patterns.y, weights)
            )
        return float(np.mean(ratios))

    def collinearity(self) -> pd.DataFrame:
        """Measure how far the other terms inflate each term's variance, apart from the gaps.

        Returns
        -------
        DataFrame
            As for ``LinearModel.collinearity``, from the mean of the fits' own covariances.
        """
        pooled = self.fits.inference
        return collinearity(self.predictor, replace(pooled, covariance=pooled.within))

    def influence(self) -> pd.DataFrame:
        """Refuse, since a row's influence differs from one completed data set to the next."""
        self._refuse("Influence", "Use completed_model(i).influence() for a few values of i.")

    def to_statsmodels(self) -> Any:
        """Refuse, since a statsmodels result is one fit."""
        self._refuse("to_statsmodels", "Use completed_model(i).to_statsmodels() for each i.")

    def completed_model(self, number: int) -> LinearModel:
        """Give the ordinary fit to one completed data set, for diagnostics.

        Its standard errors take the imputed values for observed ones, so they are too small.

        Parameters
        ----------
        number : int
            From 0 to one less than ``imputations``.

        Returns
        -------
        LinearModel

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> copies = [data, data.assign(gre=data["gre"].where(data.index > 9, 600))]
        >>> an.logistic("admit ~ gre", copies).completed_model(1).influence().shape
        (400, 4)
        """
        check_count("number", number, 0, self.imputations - 1)
        design = without_columns(self.completions[number], self.fits.dropped)
        fit = self.fits.each[number]
        words = "This is the fit to one completed data set, so its standard errors are too small."
        model = LinearModel.from_training(
            Training(design, OneCompletion(), fit),
            name=f"{self.name}, imputation {number}",
            notes=(Note(words, "one_imputation", Severity.CAUTION),),
        )
        return model.with_prevalence(self.prevalence)

    def _standardizing(self) -> Floats:
        training = self.require_training("Standardized coefficients")
        return np.mean(
            [standardizing(replace(training, dataset=design)) for design in self.completions], 0
        )

    @one_thread()
    def term_tests(self) -> pd.DataFrame:
        """Test each term as a whole, given all the others but its own interactions.

        Returns
        -------
        DataFrame
            ``statistic, df, p_value, method`` of the pooled Wald test D1, whose statistic is F.
        """
        fit, tests = self.fits.mean, []
        terms = fit.encoding.terms
        for term in fit.terms:
            kept = [other for other in fit.terms if not terms[other].contains(terms[term])]
            fits = self.fits
            if len(kept) < len(fit.terms):
                fits = fit_each(self.completions, kept, fit.firth)
            own = np.isin(fits.mean.columns, fit.encoding.term_columns[term])
            tests.append(pooled_columns_test(fits.mean, fits.inference, own))
        table = pd.DataFrame(tests, pd.Index(fit.chosen, name="term"), ChiSquare._fields)
        return without_offsets(table, self.encoding)

    @one_thread()
    def average_effect(
        self,
        column: str,
        first: object,
        second: object,
        scale: str = "difference",
        **options: Any,
    ) -> AverageEffect | AverageEffects:
        """Standardize within each completed data set, by its own fit, and pool the results.

        Parameters
        ----------
        column, first, second, scale, **options
            As for ``Model.average_effect``. Rows of a given ``data`` with a gap are left out.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> copies = [data, data.assign(gre=data["gre"].where(data.index > 9, 600))]
        >>> an.logistic("admit ~ gre + gpa", copies).average_effect("gpa", 3, 4).ci_low > 0
        True
        """
        if options.get("data") is None:
            options["by"] = self._subgroups(options.get("by"))
        found: list[Any] = []
        for number in range(self.imputations):
            model = self._for_standardizing(number)
            found.append(model.average_effect(column, first, second, scale, **options))
        pool = pool_effect if options.get("by") is None else pool_subgroups
        return pool(found, scale, self.fits.inferences[0])

    def _subgroups(self, by: Column) -> Column:
        """Give subgroups of the training rows as they apply to a completed data set."""
        return by

    def _for_standardizing(self, number: int) -> Model:
        """Give one fit with its completed rows, moved to the model's prevalence."""
        training, fit = self.require_training("An average effect"), self.fits.each[number].reduced()
        coefficients = fit.coefficients.copy()
        coefficients[0] += self.predictor.coefficients[0] - self.fits.mean.coefficients[0]
        dataset = replace(self.completions[number], prevalence=self.prevalence)
        shared = {field.name: getattr(self, field.name) for field in fields(Model)}
        return replace(
            Model(**shared),
            predictor=replace(fit, coefficients=coefficients),
            inference=self.fits.inferences[number],
            training=replace(training, dataset=dataset),
            saved_codebook=self.codebook,
        )
