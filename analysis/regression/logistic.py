"""Logistic regression from a formula."""

from collections.abc import Mapping

import pandas as pd

from analysis.core.checks import check_choice
from analysis.core.errors import SeparationError, listing
from analysis.inputs.columns import Column
from analysis.inputs.design import Design, build_design
from analysis.inputs.survey import Survey
from analysis.models.recipe import Training
from analysis.regression.degeneracy import separating_terms
from analysis.regression.fit import Firth, LinearFit, LogisticRecipe, fit_terms
from analysis.regression.matched_sets import refuse_small_sets
from analysis.regression.model import LinearModel
from analysis.regression.solver.newton import EXACT


def logistic(
    formula: str,
    data: pd.DataFrame,
    *,
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    prevalence: float | None = None,
    firth: Firth = "auto",
    name: str | None = None,
) -> LinearModel:
    """Fit a logistic regression on the rows that have every column it needs.

    Parameters
    ----------
    formula : str
        Such as ``"died ~ smoker + ns(age, 3) + factor(stage)"``. It may have an ``offset()``, and
        its outcome may be ``cbind(events, non_events)``.
    data : DataFrame
    event : optional
        The outcome's value that is the event. Needed unless it is plain, as with 0/1 or yes/no.
    reference : dict, optional
        A reference level for any category, as in ``{"rank": 4}``. The default is the first level.
    frequency : str or array, optional
        How many people each row stands for. The fit equals that of the expanded rows.
    weights : str or array, optional
        Sampling weights. The standard errors are then robust.
    cluster : str or array, optional
        Rows with the same value are not independent. The standard errors are then robust.
    strata : str or array, optional
        A survey's strata. Clusters may be numbered afresh in each.
    survey : Survey, optional
        A subpopulation, replicate weights, or the rule for a stratum with one cluster.
    prevalence : float, optional
        The population's rate of events, for case-control or oversampled rows. The intercept is
        corrected, so that risks, predictive values and net benefit are the population's.
    firth : {"auto", True, False}
        Use Firth's estimate: where no finite maximum-likelihood estimate exists, always, or never.
    name : str, optional
        The model's label in tables and legends.

    Returns
    -------
    LinearModel

    Examples
    --------
    >>> import analysis as an
    >>> an.logistic("admit ~ gre + gpa + factor(rank)", an.load_example("admissions")).n
    400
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
        takes_offsets=True,
    )
    if firth is not True:
        refuse_small_sets(design)
    terms = tuple(range(len(design.encoding.terms)))
    fit = fit_whole(design, terms, firth)
    recipe = LogisticRecipe(terms, firth, None if fit.firth else fit.coefficients)
    model = LinearModel.from_training(Training(design, recipe, fit), name=name)
    return model.with_prevalence(prevalence)


def fit_whole(design: Design, terms: tuple[int, ...], firth: Firth) -> LinearFit:
    """Fit terms to the sample itself, to full precision, naming any that forbid it."""
    check_choice("firth setting", firth, ("auto", True, False))
    try:
        return fit_terms(design, design.counts, terms, firth=firth, tolerance=EXACT)
    except SeparationError:
        raise SeparationError(
            f"The outcomes are separated by {listing(separating_terms(design, terms))}, so no "
            'finite maximum-likelihood estimate exists. Use firth="auto", or change the terms.'
        ) from None
