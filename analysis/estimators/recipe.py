"""A scikit-learn classifier as a recipe: cloned, and fitted on just the rows of a resample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from sklearn.base import clone

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import AnalysisError, FitError, LimitError
from analysis.estimators.calls import calling
from analysis.estimators.features import Features
from analysis.estimators.inner_folds import beyond_reach, keep_units_whole
from analysis.estimators.memory import memory_obstacle
from analysis.estimators.parts import class_names, name_of, parts_of, settings_of
from analysis.estimators.predictor import FittedEstimator
from analysis.estimators.weights import fit_weighted
from analysis.inputs.dataset import Dataset
from analysis.models.recipe import Cite, Recipe
from analysis.resampling.folds import list_people

# Frequencies are written out, a row a person, up to this many cells.
MOST_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class EstimatorRecipe(Recipe[Dataset]):
    """An unfitted, seeded classifier.

    Attributes
    ----------
    estimator
    encoded
        Whether it gets the formula's terms as numbers, and not the raw columns.
    with_gaps
        Whether it gets rows with gaps.
    """

    estimator: Any
    encoded: bool
    with_gaps: bool

    @property
    def method(self) -> str:
        """Its name in words."""
        return name_of(self.estimator)

    @property
    def takes_gaps(self) -> bool:
        """Whether it learns from and scores rows with gaps."""
        return self.with_gaps

    def fit(self, dataset: Dataset, counts: Floats) -> FittedEstimator:
        """Fit a clone to a row for each person counted.

        Counts are not passed as weights, which a minimum leaf size or a median would ignore.
        """
        rows, units = _people(dataset, counts)
        events, columns = dataset.events[rows], dataset.predictors.iloc[rows]
        if events.all() or not events.any():
            raise FitError("Their training rows had only one of the two outcomes.")
        features = self._learn_features(dataset, counts) if self.encoded else None
        given = features.encode(columns)[0] if features else columns.reset_index(drop=True)
        estimator, outcomes = clone(self.estimator), events.astype(np.int64)
        with calling(estimator, "could not be fitted"):
            if dataset.groups is not None or len(np.unique(units)) < len(units):
                keep_units_whole(estimator, events, units)
            if dataset.sampling.weights is None:
                estimator.fit(given, outcomes)
            else:
                fit_weighted(estimator, given, outcomes, dataset.mass(np.ones(len(dataset)))[rows])
        return FittedEstimator(estimator, features, self.with_gaps, columns)

    def bootstrap_obstacle(self, dataset: Dataset) -> str:
        """Refuse inner splits that would cut copies of a row, and a learner that remembers rows."""
        if parts := beyond_reach(self.estimator, dataset.counts.sum()):
            return (
                f"The bootstrap repeats rows, and {class_names(parts)} would test itself on "
                "copies of its own training rows."
            )
        return memory_obstacle(self, dataset)

    def describe(self, title: str, cite: Cite) -> str:
        """Name the estimator, with every setting that is not scikit-learn's default."""
        with sklearn.config_context(print_changed_only=True):
            written = " ".join(self.estimator.__repr__(N_CHAR_MAX=10_000).split())
        tunes = any("cv" in settings_of(part) for part in parts_of(self.estimator))
        steps = "preparation, inner cross-validation" if tunes else "preparation"
        return (
            f"The risks of {title} came from {written}, with scikit-learn {sklearn.__version__}. "
            f"Its {steps} and fitting were repeated on the training rows of each resample."
        )

    def _learn_features(self, dataset: Dataset, counts: Floats) -> Features:
        held = counts > 0
        columns = dataset.predictors[held]
        try:
            return Features.learn(dataset.formula.terms, columns, counts[held], dataset.reference)
        except AnalysisError as error:
            if held.all():
                raise
            raise FitError(str(error)) from error


def _people(dataset: Dataset, counts: Floats) -> tuple[Ints, Ints]:
    """Give each counted person's row, and the unit that inner folds must keep whole."""
    frequency = dataset.sampling.frequency
    if frequency is not None and counts.sum() * len(dataset.headers) > MOST_CELLS:
        raise LimitError(
            f"An estimator gets a row for each person, and {counts.sum():,.0f} people by "
            f"{len(dataset.headers):,} columns is past the limit of {MOST_CELLS:,} cells."
        )
    rows = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
    if dataset.groups is not None:
        return rows, dataset.groups[rows]
    if frequency is None or not dataset.predictors.duplicated().any():
        return rows, rows
    # In a table of counts, to hold out a cell's events and train on its non-events would teach
    # the opposite of the truth. So its people are dealt one by one, each with their own copies.
    people, copies = list_people(counts, frequency, seed=0)
    order = np.random.default_rng(0).permutation(len(people))
    units = np.repeat(order, copies[order].astype(np.int64))
    return people[units], units
