"""Penalized logistic regression from a formula."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real

import pandas as pd

from analysis.core.checks import check_choice, check_count, check_fraction, check_seed
from analysis.core.errors import SettingError
from analysis.core.limits import MAX_RESAMPLES
from analysis.inputs.columns import Column
from analysis.inputs.design import build_design
from analysis.inputs.survey import Survey
from analysis.models.no_imputation import without_imputation
from analysis.models.recipe import Training
from analysis.regularization.model import PenalizedModel
from analysis.regularization.recipe import PenalizedRecipe
from analysis.regularization.tuning import RULES
from analysis.selection.search import forced_terms


@without_imputation("For shrinkage that keeps the rows with gaps, use additive.")
def penalized(
    formula: str,
    data: pd.DataFrame,
    *,
    l1_ratio: float = 1.0,
    strength: float | None = None,
    force: str | Sequence[str] = (),
    rule: str = "best",
    folds: int = 10,
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    groups: Column = None,
    seed: int = 0,
    name: str | None = None,
) -> PenalizedModel:
    """Fit a lasso, ridge or elastic-net logistic regression on the complete rows.

    With ``s`` for the standard deviation of a term's part in the log-odds, and ``r`` for its
    number of columns, the fit minimizes::

        mean log loss + strength * sum of (l1_ratio * sqrt(r) * s + (1 - l1_ratio) * s**2 / 2)

    So a category or a spline is kept or dropped whole, and no unit or reference level matters.

    Parameters
    ----------
    formula, data, event, reference, frequency, weights, cluster, strata, survey, name
        As for ``logistic``.
    l1_ratio : float
        glmnet's ``alpha``: 1 is the lasso, 0 is ridge, and between them lies the elastic net.
    strength : float, optional
        glmnet's ``lambda``. By default it is tuned by cross-validation, in each resample anew.
    force : str or list of str
        Terms that get no penalty, like those with a ``penalty.factor`` of 0 in glmnet.
    rule : {"best", "one_se"}
        Take the strength with the lowest held-out deviance (``lambda.min``), or the greatest
        within a standard error of it (``lambda.1se``).
    folds : int
    groups : str, array or False, optional
        Rows that the tuning keeps together, if there is no cluster. The default is a subject's
        key that repeats, or else exact copies. False treats the rows as independent.
    seed : int
        Fixes the folds.

    Returns
    -------
    PenalizedModel

    See Also
    --------
    logistic : Tests and intervals for terms that were fixed beforehand.

    References
    ----------
    Friedman J, Hastie T, Tibshirani R (2010). Regularization paths for generalized linear models
    via coordinate descent. Journal of Statistical Software 33(1).

    Simon N, Tibshirani R (2012). Standardization and the group lasso penalty. Statistica Sinica
    22, 983-1001.

    Examples
    --------
    >>> import analysis as an
    >>> admissions = an.load_example("admissions")
    >>> an.penalized("admit ~ gre + gpa + factor(rank)", admissions, strength=0.075).terms
    ['gre', 'gpa']
    """
    check_fraction("l1_ratio", l1_ratio, closed=True)
    _check_strength(strength)
    check_choice("rule", rule, RULES)
    check_count("folds", folds, 2, MAX_RESAMPLES)
    check_seed(seed)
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
    ).with_subjects_or_copies(groups)
    encoding, forced = design.encoding, forced_terms(design, force)
    if len(forced) == len(encoding.terms):
        raise SettingError("Every term is forced, so none is left to penalize. Use logistic().")
    recipe = PenalizedRecipe(
        l1_ratio=float(l1_ratio),
        strength=None if strength is None else float(strength),
        forced=forced,
        labels=tuple(encoding.labels),
        has_groups=any(term.width > 1 for term in encoding.terms),
        rule=rule,
        folds=int(folds),
        seed=int(seed),
    )
    fit = recipe.fit(design, design.counts)
    return PenalizedModel.from_training(Training(design, recipe, fit), name=name)


def _check_strength(strength: object) -> None:
    is_number = isinstance(strength, Real) and not isinstance(strength, bool)
    if strength is not None and not (is_number and 0 <= strength < math.inf):  # type: ignore[operator]
        raise SettingError(
            f"strength must be a number of at least 0, or None to tune it, not {strength!r}."
        )
