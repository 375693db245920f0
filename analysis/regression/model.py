"""A fitted model: what it is, and the way in to everything that can be asked of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError, listing
from analysis.core.formatting import format_count, format_number
from analysis.inputs.columns import Column
from analysis.inputs.design import Design, LeftOut
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.outcome import Outcome
from analysis.inputs.patterns import linear_score
from analysis.kernels.blas import one_thread
from analysis.regression.coefficients import can_profile, coefficient_table, uncentring
from analysis.regression.covariance import covariance_of, describe_errors
from analysis.regression.degeneracy import redundancy_notes, separating_terms
from analysis.regression.firth import BY_FIRTH
from analysis.regression.newton import deviance
from analysis.regression.prediction import prediction_table
from analysis.regression.recipe import Fit, Recipe, Training

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from analysis.discrimination.curves.empirical import RocCurve


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Model(Result):
    """A model for the probability of an event.

    Attributes
    ----------
    name : str
        Its label in tables and legends; by default, the right side of its formula.
    method : str
        How it was fitted, in words.
    outcome : Outcome
        The outcome's ``name``, ``event`` and ``non_event``.
    n, events : int
        The people that it was fitted on (rows, unless there are frequencies), and their events.
    left_out : LeftOut
        The ``rows`` that were not used, and the ``reasons``.
    deviance, null_deviance : float
        Minus twice the log-likelihood of the model, and of the intercept alone.
    firth : bool
        Whether the coefficients are Firth's.
    separating : tuple of str
        The terms that have no finite maximum-likelihood estimate.
    errors : str
        Where the standard errors come from, in words.
    notes : tuple of str
        What the reader should know.
    """

    name: str
    method: str
    outcome: Outcome
    n: int
    events: int
    left_out: LeftOut
    deviance: float
    null_deviance: float
    firth: bool
    separating: tuple[str, ...]
    errors: str
    notes: tuple[str, ...]
    sampling_columns: dict[str, str]
    encoding: Encoding
    centred_coefficients: Floats
    centred_covariance: Floats | None
    estimated: Bools
    unidentified: Floats
    training: Training | None = field(default=None)
    # Test rows that chose the size. Kept only to say so if they are scored again.
    tuned_on: pd.DataFrame | None = None

    @classmethod
    @one_thread()
    def from_fit(
        cls,
        design: Design,
        recipe: Recipe,
        fit: Fit,
        *,
        method: str = "Logistic regression",
        name: str | None = None,
        notes: tuple[str, ...] = (),
        with_covariance: bool = True,
        **fields: Any,
    ) -> Self:
        """Build a model from what ``recipe`` found on the whole design.

        Coefficients that maximize no likelihood take ``with_covariance=False``. A subclass's own
        attributes go in ``fields``.
        """
        training = Training(design, recipe, fit)
        patterns, weights = design.patterns, training.weights
        encoding, columns = design.encoding.subset(fit.terms), design.encoding.columns_of(fit.terms)
        covariance = None
        if with_covariance:
            full = np.zeros((len(design.xt),) * 2)
            full[np.ix_(fit.free, fit.free)] = covariance_of(
                design, patterns, fit.free, fit.coefficients, fit.firth
            )
            covariance = full[np.ix_(columns, columns)]
        separating = separating_terms(design, fit.terms) if fit.firth else []
        if separating:
            notes += (
                f"The outcomes are separated by {listing(separating)}, so no finite "
                "maximum-likelihood estimate exists. These are Firth's estimates.",
            )
        events = float(np.einsum("i,i", weights, patterns.y))
        totals = np.array([events, weights.sum() - events])
        return cls(
            name=name or " + ".join(encoding.labels) or "Intercept only",
            method=method + BY_FIRTH if fit.firth else method,
            outcome=design.outcome,
            n=int(design.counts.sum()),
            events=int(np.einsum("i,i", design.counts, design.events)),
            left_out=design.left_out,
            deviance=deviance(linear_score(patterns.xt, fit.coefficients), patterns.y, weights),
            null_deviance=float(-2 * totals @ np.log(totals / totals.sum())),
            firth=fit.firth,
            separating=tuple(separating),
            errors=describe_errors(design) if with_covariance else "none",
            notes=(*notes, *redundancy_notes(design, fit)),
            sampling_columns=design.sampling_columns,
            encoding=encoding,
            centred_coefficients=fit.coefficients[columns],
            centred_covariance=covariance,
            estimated=np.isin(columns, fit.free),
            unidentified=fit.unidentified[:, columns],
            training=training,
            **fields,
        )

    @property
    def terms(self) -> list[str]:
        """The terms, in the formula's order or in order of entry."""
        return list(self.encoding.labels)

    @property
    def formula(self) -> str:
        """The formula, written out in full."""
        return write_formula(self.outcome.name, [term.source for term in self.encoding.terms])

    @property
    def reference(self) -> dict[str, str]:
        """Each category's reference level."""
        return {
            factor.variable: factor.reference for factor in self.encoding.factors if factor.levels
        }

    @property
    def n_parameters(self) -> int:
        """The number of estimated coefficients, the intercept included."""
        return int(self.estimated.sum())

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return self.deviance + 2 * self.n_parameters

    @property
    def bic(self) -> float:
        """Schwarz's information criterion."""
        return self.deviance + float(np.log(self.n)) * self.n_parameters

    @property
    @one_thread()
    def covariance(self) -> pd.DataFrame:
        """The covariance of the coefficients; NaN where one has none."""
        names, shift = self.encoding.names, uncentring(self.encoding.centres)
        matrix = np.full(shift.shape, np.nan)
        if self.centred_covariance is not None:
            both = np.outer(self.estimated, self.estimated)
            matrix = np.where(both, shift @ self.centred_covariance @ shift.T, np.nan)
        return pd.DataFrame(matrix, index=names, columns=names)

    def require_training(self, purpose: str) -> Training:
        """Give the design, recipe and fit, or say that a loaded model lacks them."""
        if self.training is None:
            raise SettingError(
                f"{purpose}: this needs the training rows, and a saved model holds none. "
                "Fit the model again, or score new data with it."
            )
        return self.training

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
        """
        default = "profile" if self.firth and can_profile(self) else "wald"
        return coefficient_table(self, ci or default, level, standardized=standardized)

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
        table = self.coefficients(ci or ("profile" if can_profile(self) else "wald"), level)
        with np.errstate(over="ignore"):
            return np.exp(table[["estimate", "ci_low", "ci_high"]]).assign(p_value=table["p_value"])

    def predict(self, data: pd.DataFrame | None = None, level: float = 0.95) -> pd.DataFrame:
        """Give each row's probability, with an interval formed on the log-odds scale.

        Parameters
        ----------
        data : DataFrame, optional
            By default, the frame that the model was given.
        level : float

        Returns
        -------
        DataFrame
            ``estimate, ci_low, ci_high, log_odds, log_odds_std_error, note``, with the index of
            ``data``. The note says why a row has no estimate, or that it is extrapolated.
        """
        if data is None:
            data = self.require_training("Fitted values").design.data
        return prediction_table(self, data, level)

    def roc(
        self,
        data: pd.DataFrame | None = None,
        *,
        frequency: Column = None,
        weights: Column = None,
        cluster: Column = None,
        name: str | None = None,
    ) -> "RocCurve":
        """Give the model's ROC curve, without refitting. Its thresholds are probabilities.

        Parameters
        ----------
        data : DataFrame, optional
            Other rows, for a held-out curve. By default, the training rows: an apparent one.
        frequency, weights, cluster : str or array, optional
            By default the model's own, where ``data`` has columns of those names.
        name : str, optional
            The curve's label.

        Returns
        -------
        RocCurve
        """
        from analysis.regression.curves import model_roc

        return model_roc(
            self, data, name, {"frequency": frequency, "weights": weights, "cluster": cluster}
        )

    def term_tests(self) -> pd.DataFrame:
        """Test each term as a whole, given all the others but its own interactions.

        Returns
        -------
        DataFrame
            ``statistic, df, p_value, method``: likelihood-ratio tests, penalized for Firth's
            estimates, or robust Wald tests under sampling weights or clusters.
        """
        from analysis.regression.hypotheses import term_tests

        return term_tests(self)

    def influence(self) -> pd.DataFrame:
        """Measure how far each training row sways the fit.

        Returns
        -------
        DataFrame
            ``leverage, pearson_residual, deviance_residual, cooks_distance``, as R gives them.
            With frequencies, the figures are those of one person in the row.
        """
        from analysis.regression.diagnostics import influence

        return influence(self)

    def collinearity(self) -> pd.DataFrame:
        """Measure how far each term's variance is inflated by the other terms.

        Returns
        -------
        DataFrame
            ``vif`` (Fox and Monette's generalized one), ``df`` and ``std_error_factor``, which is
            ``vif ** (1 / (2 * df))`` and compares across terms.
        """
        from analysis.regression.diagnostics import collinearity

        return collinearity(self)

    def effect(
        self,
        column: str,
        by: str | None = None,
        *,
        at: dict[str, Any] | None = None,
        level: float = 0.95,
    ) -> pd.DataFrame:
        """Predict across one column's range, with the other columns held still.

        Parameters
        ----------
        column : str
        by : str, optional
            A second column: a curve for each of its levels, or for its quartiles.
        at : dict, optional
            Values for the other columns. The default is the median or the commonest level.
        level : float

        Returns
        -------
        DataFrame
            The values used, then ``estimate, ci_low, ci_high, log_odds``.
        """
        from analysis.regression.effects import effect_table

        return effect_table(self, column, by, at or {}, level)

    def plot_effect(
        self,
        column: str,
        by: str | None = None,
        *,
        at: dict[str, Any] | None = None,
        level: float = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw ``effect`` with its intervals.

        Parameters
        ----------
        column, by, at, level
            As for ``effect``.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.effects import draw_effect

        label = f"Probability that {self.outcome.name} = {self.outcome.event}"
        return draw_effect(self.effect(column, by, at=at, level=level), column, by, label, ax)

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
        from analysis.regression.effects import readable_odds_ratios

        return draw_forest(readable_odds_ratios(self, ci, level), level, ax)

    def equation(self) -> str:
        """Write the model out so that it can be computed by hand, splines included.

        Returns
        -------
        str
        """
        from analysis.regression.equation import write_equation

        return write_equation(self)

    def save(self, path: str | Path) -> None:
        """Write the model as versioned JSON, with no rows of data. ``load_model`` reads it.

        Parameters
        ----------
        path : str or Path
        """
        from analysis.regression.storage import save_model

        save_model(self, Path(path))

    def to_statsmodels(self) -> Any:
        """Give the same fit as a statsmodels GLM result, for what this package lacks.

        Returns
        -------
        statsmodels.genmod.generalized_linear_model.GLMResultsWrapper
        """
        from analysis.regression.export import to_statsmodels

        return to_statsmodels(self)

    def to_frame(self) -> pd.DataFrame:
        """Give ``coefficients()``."""
        return self.coefficients()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {
            "Formula": self.formula,
            "Event": str(self.outcome),
            "Used": f"{self.n:,}, with {format_count(self.events, 'event')}",
            "Left out": str(self.left_out),
        }
        if self.reference:
            facts["Reference"] = ", ".join(
                f"{name} = {level}" for name, level in self.reference.items()
            )
        if self.errors == "model-based":
            facts["Deviance"] = f"{format_number(self.deviance)} (AIC {format_number(self.aic)})"
        if self.centred_covariance is not None:
            profiled = self.firth and can_profile(self)
            facts["95% intervals"] = (
                "penalized profile likelihood" if profiled else f"Wald, {self.errors}"
            )
        return Summary(self.method, facts, self.to_frame().dropna(axis=1, how="all"), self.notes)
