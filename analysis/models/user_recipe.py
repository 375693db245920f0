"""A model from a recipe that the user wrote."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from analysis.core.errors import SettingError, listing
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.survey import Survey
from analysis.models.model import Model
from analysis.models.no_imputation import without_imputation
from analysis.models.recipe import Recipe, Training

if TYPE_CHECKING:
    pass


@without_imputation("A recipe that sets takes_gaps can fill them in its fit.")
def from_recipe(
    recipe: Recipe[Dataset],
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
    name: str | None = None,
) -> Model:
    """Fit your own kind of model, so that it predicts, validates and compares like any other.

    Parameters
    ----------
    recipe : Recipe
    formula : str
        The outcome and the columns that the recipe is given, as in ``"died ~ age + sex"``.
    data, event, reference, frequency, weights, cluster, strata, survey, name
        As for ``logistic``.

    Returns
    -------
    Model

    Examples
    --------
    >>> import analysis as an
    >>> import numpy as np
    >>> class Rate(an.Predictor):
    ...     def __init__(self, odds): self.odds = odds
    ...     def log_odds(self, columns): return np.full(len(columns), np.log(self.odds))
    >>> class Overall(an.Recipe):
    ...     def fit(self, dataset, counts):
    ...         _, events, weights = dataset.counted(counts)
    ...         return Rate(weights[events].sum() / weights[~events].sum())
    >>> model = an.from_recipe(Overall(), "admit ~ gpa", an.load_example("admissions"))
    >>> round(float(model.predict()["estimate"].iloc[0]), 4)
    0.3175
    """
    if not isinstance(recipe, Recipe):
        raise SettingError(f"from_recipe needs an instance of a Recipe, not {recipe!r}.")
    dataset = read_dataset(
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
        keep_gaps=recipe.takes_gaps,
    )
    check_plain_columns(dataset, recipe.method)
    training = Training(dataset, recipe, recipe.fit(dataset, dataset.counts))
    return Model.from_training(training, name=name)


def check_plain_columns(dataset: Dataset, method: str) -> None:
    """Refuse a spline, transform or interaction that a recipe of raw columns would pass over."""
    plain = {(quote(name),) for name in dataset.headers}
    if derived := [":".join(term) for term in dataset.formula.terms if term not in plain]:
        raise SettingError(
            f"{method} is given the columns as they are, so its formula cannot hold "
            f"{listing(derived)}. List the columns alone, or add the derived one to the data."
        )
