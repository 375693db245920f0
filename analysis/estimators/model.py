"""Any scikit-learn classifier as a model that predicts, validates and compares."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from analysis.core.checks import check_seed
from analysis.core.errors import FitError, FormulaError, SettingError
from analysis.core.notes import Note
from analysis.estimators.calls import gist
from analysis.estimators.classifiers import ModelClassifier
from analysis.estimators.inner_folds import beyond_reach, check_inner_folds
from analysis.estimators.parts import (
    class_names,
    is_estimator,
    name_of,
    parts_of,
    seeded,
    settings_of,
)
from analysis.estimators.predictor import EXTREME, FittedEstimator
from analysis.estimators.recipe import EstimatorRecipe
from analysis.estimators.weights import check_takes_weights
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.survey import Survey
from analysis.kernels.blas import one_thread
from analysis.models.model import Model
from analysis.models.no_imputation import without_imputation
from analysis.models.recipe import Training
from analysis.models.user_recipe import check_plain_columns

Fitted = Training[Dataset, FittedEstimator]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class EstimatorModel(Model):
    """A ``Model`` whose risks come from a scikit-learn classifier. It is not saved as JSON."""

    predictor: FittedEstimator

    @property
    def estimator(self) -> Any:
        """The fitted clone, with attributes such as ``best_params_``. Its event is class 1."""
        return self.require_training("The estimator").predictor.estimator

    @property
    def formula(self) -> str:
        """The formula, written out in full."""
        return write_formula(self.outcome.name, self.require_training("").dataset.formula.terms)


@without_imputation("Put one of scikit-learn's imputers in a Pipeline.")
def from_estimator(
    estimator: Any,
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
    groups: Column = None,
    seed: int = 0,
    name: str | None = None,
) -> EstimatorModel:
    """Fit a scikit-learn classifier, so that it validates and compares like any other model.

    Validation clones it and fits it again, with all its preparation and tuning, in each resample.

    Parameters
    ----------
    estimator : classifier, Pipeline or search
        It is left as it is. One with only ``decision_function`` gets risks by Platt's scaling.
    formula : str
        A Pipeline gets the listed columns as they are. A bare classifier gets the terms as
        numbers. Rows with gaps are kept if the estimator takes them.
    data, event, reference, frequency, weights, cluster, strata, survey, name
        As for ``logistic``.
    groups : str, array or False, optional
        Rows that its own cv keeps together, if there is no cluster. The default is a subject's
        key that repeats, or else exact copies. False treats the rows as independent.
    seed : int
        Stands in for every ``random_state`` that is None.

    Returns
    -------
    EstimatorModel

    Examples
    --------
    >>> import analysis as an
    >>> from sklearn.naive_bayes import GaussianNB
    >>> an.from_estimator(GaussianNB(), "admit ~ gre + gpa", an.load_example("admissions")).n
    400
    """
    check_seed(seed)
    _check_estimator(estimator)
    if weights is not None:
        check_takes_weights(estimator)
    read = partial(
        read_dataset,
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
    )
    everyone = read(keep_gaps=True)
    if not everyone.headers:
        raise FormulaError("An estimator needs at least one predictor.")
    check_inner_folds(estimator, grouped=everyone.with_subjects(groups).groups is not None)
    has_gaps = bool(everyone.predictors.isna().any(axis=None))
    template, failures = seeded(estimator, seed), []
    # No tag says what a whole pipeline accepts, so it is offered the rows to find out.
    for encoded in _forms(template, everyone):
        for with_gaps in (True, False) if has_gaps else (False,):
            dataset = read() if has_gaps and not with_gaps else everyone
            try:
                training, notes = _fit(
                    EstimatorRecipe(template, encoded, with_gaps), dataset, groups
                )
            except FitError as failure:
                failures.append(failure)
                continue
            if not has_gaps and training.predictor.scores_a_gap():
                training = _taking_gaps(training)
            notes += _notes(training, estimator)
            return EstimatorModel.from_training(training, name=name, notes=tuple(notes))
    raise failures[1 if has_gaps else 0]


def _check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise SettingError(f"Give an estimator and not its class: {estimator.__name__}().")
    if not (is_estimator(estimator) and hasattr(estimator, "__sklearn_tags__")):
        raise SettingError(
            "from_estimator takes a scikit-learn classifier, then the formula and the data. "
            f"Its first argument was {type(estimator).__name__}."
        )
    if not is_classifier(estimator):
        raise SettingError(f"{name_of(estimator)} is not a classifier, so it gives no risks.")
    if any(isinstance(part, FrozenEstimator) for part in parts_of(estimator)):
        raise SettingError(
            "A FrozenEstimator is not fitted again in each resample, so it could be tested on its "
            "own training rows. Give it unfrozen, or pass its risks to roc and calibration."
        )


def _forms(estimator: Any, dataset: Dataset) -> list[bool]:
    """List whether to encode the columns, in the order in which to try."""
    parts = list(parts_of(estimator))
    if any(isinstance(part, ColumnTransformer) or _names_categories(part) for part in parts):
        check_plain_columns(dataset, name_of(estimator))
        if dataset.reference:
            raise SettingError(f"{name_of(estimator)} codes its own categories: drop reference.")
        return [False]
    plain = {(quote(name),) for name in dataset.headers}
    if dataset.reference or not plain.issuperset(dataset.formula.terms):
        return [True]
    if any(isinstance(part, Pipeline | ModelClassifier) for part in parts):
        return [False, True]
    return [True, False]


def _names_categories(part: Any) -> bool:
    return not isinstance(settings_of(part).get("categorical_features"), str | None)


@one_thread()
def _fit(recipe: EstimatorRecipe, dataset: Dataset, groups: Column) -> tuple[Fitted, list[str]]:
    """Fit the sample itself, and keep the estimator's warnings as notes."""
    subjects = dataset.with_subjects_or_copies(groups)
    if subjects.has_copies:
        dataset = subjects
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        predictor = recipe.fit(subjects, dataset.counts)
        if not hasattr(predictor.estimator, "predict_proba"):
            if not hasattr(predictor.estimator, "decision_function"):
                raise SettingError(
                    f"{recipe.method} has neither predict_proba nor decision_function, so it "
                    "gives classes and no risks."
                )
            scaled = CalibratedClassifierCV(recipe.estimator, method="sigmoid", ensemble=False)
            recipe = replace(recipe, estimator=scaled)
            predictor = recipe.fit(subjects, dataset.counts)
        if np.isnan(predictor.log_odds_of(dataset)).any():
            raise FitError(f"{recipe.method} gives no risk to some of its own training rows.")
    said = dict.fromkeys(gist(Exception(warning.message)) for warning in caught)
    notes: list[str] = [Note(f"The estimator warned: {text}", "estimator-warned") for text in said]
    return Training(dataset, recipe, predictor), notes


def _taking_gaps(training: Any) -> Fitted:
    return Training(
        training.dataset,
        replace(training.recipe, with_gaps=True),
        replace(training.predictor, takes_gaps=True),
    )


def _notes(training: Any, given: Any) -> Iterator[Note]:
    dataset, recipe = training.dataset, training.recipe
    if name_of(given) != recipe.method:
        yield Note(
            f"{name_of(given)} gives scores and no risks, so Platt's scaling turns them into "
            "risks, inside each resample too.",
            "platt-scaling",
        )
    if recipe.encoded and any(isinstance(part, Pipeline) for part in parts_of(given)):
        yield Note(
            "The pipeline was given the formula's terms as numbers, with a column for each level "
            "of a category but the reference.",
            "encoded-for-pipeline",
        )
    parts = beyond_reach(recipe.estimator, dataset.counts.sum())
    if parts and dataset.groups is not None:
        yield Note(
            f"The inner splits of {class_names(parts)} cannot keep clusters whole, so it may "
            "over-fit. Cross-validation keeps them whole, and will show the cost.",
            "inner-splits-cut-clusters",
        )
    if any(settings_of(part).get("class_weight") is not None for part in parts_of(given)):
        yield Note(
            "With class_weight, the risks are those of a population with another rate of events. "
            "Check their calibration before you use them.",
            "class-weight",
        )
    if (np.abs(training.log_odds) == EXTREME + 1).any():
        yield Note(
            "Some risks are exactly 0 or 1. They count as about one in three billion from it, so "
            "that they have log-odds, and a few wrong ones will pull the calibration slope down.",
            "certain-risks",
        )
