"""Conditional logistic regression, for matched sets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis.core.display import Summary
from analysis.core.errors import DataError, SettingError
from analysis.core.formatting import format_count, format_number
from analysis.core.notes import Note
from analysis.inputs.columns import Column, as_groups, get_column
from analysis.inputs.dataset import with_text_headers
from analysis.inputs.design import build_design
from analysis.inputs.formulas.counted import CountedOutcome
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.survey import Survey
from analysis.kernels.blas import one_thread
from analysis.models.inference import Inference
from analysis.models.model import Model, facts_of
from analysis.models.no_imputation import without_imputation
from analysis.models.recipe import Training
from analysis.regression import coefficients
from analysis.regression.conditional_fit import MatchedSets
from analysis.regression.fit import LinearFit, LogisticRecipe
from analysis.regression.hypotheses import ChiSquare
from analysis.regression.nonlinearity import nonlinearity_tests

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ConditionalModel(Model):
    """Odds ratios within matched sets. It has no intercept, so it gives no risks.

    Attributes
    ----------
    n_sets : int
        The sets that hold both outcomes. The others say nothing, and are left out.
    deviance, null_deviance : float
        Minus twice the conditional log-likelihood of the model, and of no terms.
    """

    predictor: LinearFit
    inference: Inference
    matched: MatchedSets
    n_sets: int
    deviance: float
    null_deviance: float

    @property
    def formula(self) -> str:
        """The formula, written out in full."""
        return write_formula(self.outcome.name, [t.source for t in self.predictor.encoding.terms])

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return self.deviance + 2 * self.inference.effective_df

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance of the coefficients; NaN where one has none."""
        return coefficients.covariance_table(self.predictor, self.inference).iloc[1:, 1:]

    def coefficients(self, *, level: float = 0.95) -> pd.DataFrame:
        """Give the coefficients on the log-odds scale, with Wald's intervals and tests."""
        return coefficients.wald_table(self.predictor, self.inference, level).iloc[1:]

    def odds_ratios(self, *, level: float = 0.95) -> pd.DataFrame:
        """Give ``estimate, ci_low, ci_high, p_value``, per unit or against a reference level."""
        return coefficients.as_odds_ratios(self.coefficients(level=level), self.predictor.encoding)

    @one_thread()
    def term_tests(self) -> pd.DataFrame:
        """Test each term by the likelihood ratio, given all the others but its own interactions."""
        terms, tests = self.predictor.encoding.terms, []
        for tested, term in enumerate(terms):
            kept = tuple(t for t, other in enumerate(terms) if not other.contains(term))
            deviance, size = self.deviance, len(self.predictor.free)
            if len(kept) < len(terms):
                larger = self.matched.maximize(kept)
                deviance, size = larger.deviance, len(larger.fit.free)
            smaller = self.matched.maximize(tuple(t for t in kept if t != tested))
            df = size - len(smaller.fit.free)
            statistic = max(smaller.deviance - deviance, 0.0) if df else np.nan
            tests.append(ChiSquare(statistic, df, chdtrc(df, statistic), "likelihood ratio"))
        return pd.DataFrame(tests, index=pd.Index(self.terms, name="term"))

    def nonlinearity_tests(self) -> pd.DataFrame:
        """Test whether each spline or polynomial, with its interactions, is more than a line."""
        return nonlinearity_tests(self.predictor, self.inference)

    def plot(self, ax: "Axes | None" = None, *, level: float = 0.95) -> "Axes":
        """Draw the odds ratios as a forest plot. Curves are left to ``contrast``."""
        from analysis.plots.forest import draw_forest

        encoding = self.predictor.encoding
        table = self.odds_ratios(level=level).reindex(encoding.names)
        return draw_forest(coefficients.readable_odds_ratios(encoding, table), level, ax)

    def require_training(self, purpose: str) -> NoReturn:
        """Refuse whatever reruns or scores the model, since all of that needs risks."""
        raise SettingError(
            f"{purpose}: this needs absolute risks, and conditional logistic regression gives "
            "none, since each set's own intercept is never estimated. It has odds_ratios, "
            "term_tests and contrast."
        )

    def score_rows(self, *arguments: Any, **options: Any) -> NoReturn:
        """Refuse, since it gives no risks."""
        self.require_training("Scoring rows")

    def average_effect(self, *arguments: Any, **options: Any) -> NoReturn:
        """Refuse, since it gives no risks."""
        self.require_training("An average effect")

    def plain_terms(self) -> NoReturn:
        """Refuse, since it gives no risks."""
        self.require_training("Writing the model out")

    def save(self, *arguments: Any, **options: Any) -> NoReturn:
        """Refuse, since a saved model is one that scores rows."""
        self.require_training("Saving")

    def to_frame(self) -> pd.DataFrame:
        """Give ``coefficients()``."""
        return self.coefficients()

    def facts(self) -> dict[str, str]:
        """Give what is printed above the coefficients."""
        facts = super().facts() | {"Sets": format_count(self.n_sets)}
        categories = [factor for factor in self.predictor.encoding.factors if factor.levels]
        if categories:
            facts["Reference"] = ", ".join(f"{f.variable} = {f.reference}" for f in categories)
        return facts | {
            "Deviance": f"{format_number(self.deviance)} (AIC {format_number(self.aic)})",
            "95% intervals": "Wald",
        }

    def summary(self) -> Summary:
        """Gather what printing shows."""
        return replace(super().summary(), table=self.to_frame())


@one_thread()
@without_imputation("An imputation that ignored the matched sets would bias it.")
def conditional_logistic(
    formula: str,
    data: pd.DataFrame,
    *,
    sets: Column,
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    name: str | None = None,
) -> ConditionalModel:
    """Fit a logistic regression within matched sets, by the exact conditional likelihood.

    Parameters
    ----------
    formula : str
        Without the sets' column, as in ``"case ~ exposed + ns(age, 3)"``.
    data : DataFrame
    sets : str or array
        Rows with the same value were matched. A set may have any number of cases.
    event, reference, frequency, name
        As for ``logistic``.
    weights, cluster, strata, survey
        Refused, as by the exact method of R's ``clogit``.

    Returns
    -------
    ConditionalModel

    Examples
    --------
    >>> import analysis as an
    >>> import pandas as pd
    >>> pairs = pd.DataFrame({"case": [1, 0] * 4, "exposed": [1, 0, 1, 0, 1, 0, 0, 1]})
    >>> model = an.conditional_logistic("case ~ exposed", pairs, sets=[1, 1, 2, 2, 3, 3, 4, 4])
    >>> round(model.contrast("exposed", 0, 1).estimate, 6)
    3.0
    """
    if weights is not None or cluster is not None:
        raise SettingError("Conditional logistic regression takes no weights and no cluster.")
    if strata is not None or survey is not None:
        raise SettingError(
            "Conditional logistic regression takes no survey and no strata. Name the sets in sets."
        )
    if CountedOutcome.starting(formula):
        raise SettingError("Conditional logistic regression takes no cbind(). Use frequency.")
    data = with_text_headers(data)
    numbers = as_groups(get_column(sets, data, "sets"))
    design = build_design(
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        reserved=[sets] if isinstance(sets, str) else [],
    )
    design = design.take(numbers[design.rows] >= 0, "the set is missing")
    own = numbers[design.rows]
    mixed = np.isin(own, own[design.events]) & np.isin(own, own[~design.events])
    if not mixed.any():
        raise DataError("No set holds both outcomes, so there is nothing to compare within sets.")
    design = design.take(mixed, "the set has one outcome only")
    matched = MatchedSets.of(design, as_groups(pd.Series(own[mixed])))
    encoding = design.encoding
    terms = tuple(range(len(encoding.terms)))
    fit, covariance, deviance = matched.maximize(terms)
    if not len(fit.free):
        raise DataError("No predictor varies within the sets, so nothing can be estimated.")
    no_estimate = [
        Note(
            f"{column} has no estimate: within the sets it is constant, or follows from others.",
            "constant_within_sets",
        )
        for column in np.array(encoding.names)[~fit.estimated][1:]
    ]
    return ConditionalModel(
        name=name or " + ".join(encoding.labels),
        method="Conditional logistic regression",
        outcome=design.outcome,
        headers=encoding.headers,
        predictor=fit,
        inference=Inference(covariance, len(fit.free), "model-based", True),
        # Its rows give a contrast the typical values of other columns. The recipe is never rerun.
        training=Training(design, LogisticRecipe(terms), fit),
        notes=(*design.notes, *no_estimate),
        matched=matched,
        n_sets=int(matched.sets.max()) + 1,
        deviance=deviance,
        null_deviance=matched.null_deviance,
        **facts_of(design),
    )
