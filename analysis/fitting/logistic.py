"""Logistic regression from a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.core.checks import check_choice
from analysis.core.errors import SettingError
from analysis.inputs.columns import Column
from analysis.inputs.survey import Survey
from analysis.pooled.brought import pool_brought, split_long_table
from analysis.pooled.keywords import imputations_asked, long_table_notes, lost_rows_notes
from analysis.regression.fit import Firth
from analysis.regression.logistic import fit_complete_rows
from analysis.regression.model import LinearModel


def logistic(
    formula: str,
    data: pd.DataFrame | list[pd.DataFrame] | tuple[pd.DataFrame, ...],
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
    impute: int | bool | str | None = None,
    auxiliary: str | Sequence[str] | None = None,
    seed: int = 0,
    name: str | None = None,
) -> LinearModel:
    """Fit a logistic regression on the rows that have every column it needs, or impute the rest.

    Parameters
    ----------
    formula : str
        Such as ``"died ~ smoker + ns(age, 3) + factor(stage)"``. It may have an ``offset()``, and
        its outcome may be ``cbind(events, non_events)``.
    data : DataFrame, or list of DataFrames
        A list holds data sets that were completed by imputation elsewhere, to be pooled.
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
    impute : int, True or str, optional
        Keep the rows with gaps, by this many imputations. True chooses the number. For a long table
        that was completed elsewhere, name the column that numbers them, such as ``".imp"``.
    auxiliary : list of str, optional
        Columns that help to fill the gaps, and are no part of the model.
    seed : int
        Of the imputations.
    name : str, optional
        The model's label in tables and legends.

    Returns
    -------
    LinearModel
        Under imputation, an ``ImputedModel``.

    Examples
    --------
    >>> import analysis as an
    >>> an.logistic("admit ~ gre + gpa + factor(rank)", an.load_example("admissions")).n
    400
    """
    check_choice("firth setting", firth, ("auto", True, False))
    options: dict[str, Any] = {
        "event": event,
        "reference": reference,
        "frequency": frequency,
        "weights": weights,
        "cluster": cluster,
        "strata": strata,
        "survey": survey,
    }
    number = imputations_asked(impute, auxiliary, seed)
    if isinstance(data, list | tuple):
        if impute:
            raise SettingError(
                "A list holds data sets that are complete already: leave out impute."
            )
        return pool_brought(formula, data, firth, name, **options).with_prevalence(prevalence)
    if isinstance(impute, str):
        frames = split_long_table(data, impute)
        return pool_brought(formula, frames, firth, name, **options).with_prevalence(prevalence)
    if number:
        from analysis.pooled.imputed import fit_imputed

        model = fit_imputed(formula, data, number, seed, firth, name, auxiliary, **options)
    else:
        model = fit_complete_rows(formula, data, firth, name, **options)
    dataset = model.require_training("").dataset
    notes = long_table_notes(dataset.data) or (() if number else lost_rows_notes(dataset))
    return replace(model, notes=(*model.notes, *notes)).with_prevalence(prevalence)
