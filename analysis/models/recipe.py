"""All that validation knows of a model: a recipe that is rerun, and the predictor that it gives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.dataset import Dataset
from analysis.inputs.design import Design

# Takes a reference, or its key in reporting/citations.py, and gives its mark in the text.
Cite = Callable[[str], str]


@dataclass(frozen=True, eq=False)
class Scores:
    """The log-odds of some rows.

    Attributes
    ----------
    log_odds
        NaN marks a row that has none.
    unscored, flagged
        By reason, the rows that have no score, and those whose score calls for care.
    std_error
        Of the log-odds, where it was asked for and the model has one.
    """

    log_odds: Floats
    unscored: dict[str, Bools] = field(default_factory=dict)
    flagged: dict[str, Bools] = field(default_factory=dict)
    std_error: Floats | None = None


class Predictor(ABC):
    """Anything that gives risks. A row's risk depends on that row alone."""

    @abstractmethod
    def log_odds(self, columns: pd.DataFrame) -> Floats:
        """Give each row's log-odds of the event, or NaN, from the predictors' raw columns."""

    def score(self, columns: pd.DataFrame) -> Scores:
        """Give the log-odds with the reasons for any that are absent or doubtful."""
        log_odds = np.asarray(self.log_odds(columns), np.float64)
        return Scores(log_odds, {"the model gives no risk": np.isnan(log_odds)})

    def log_odds_of(self, dataset: Dataset) -> Floats:
        """Score every row of the data set that it was fitted to, counted in its resample or not."""
        return np.array(self.log_odds(dataset.predictors), np.float64)

    def log_odds_among(self, dataset: Dataset, rows: Ints) -> Floats:
        """Score some of those rows. A kind that is slow to score can spare itself the others."""
        return self.log_odds_of(dataset)[rows]

    @property
    def chosen(self) -> list[str] | None:
        """The candidates that it uses, or None if it always uses them all."""
        return None

    @property
    def remarks(self) -> tuple[str, ...]:
        """What was unusual in the fit, as clauses that can follow "In 3 of 50 folds"."""
        return ()


Rows = TypeVar("Rows", bound=Dataset)
Fitted = TypeVar("Fitted", bound=Predictor)


class Recipe(ABC, Generic[Rows]):
    """A way of fitting, with all its preparation. It must pickle and be safe on threads.

    Whatever looks at the outcome, fills a gap or tunes a setting belongs in ``fit``, which
    validation reruns in each resample.
    """

    @abstractmethod
    def fit(self, dataset: Rows, counts: Floats) -> Predictor:
        """Learn from the rows whose count is above 0, or raise FitError."""

    @property
    def method(self) -> str:
        """Its name in words."""
        return type(self).__name__

    @property
    def takes_gaps(self) -> bool:
        """Whether it learns from and scores rows with gaps. Otherwise it never sees one."""
        return False

    @property
    def prespecified(self) -> bool:
        """Whether the fit maximizes a likelihood of fixed terms, so that the usual tests hold."""
        return False

    @property
    def shrinks(self) -> bool:
        """Whether a penalty sets how closely it fits, so that its training rows test nothing."""
        return False

    def bootstrap_obstacle(self, dataset: Rows) -> str:
        """Say in a sentence why the bootstrap cannot be trusted here, or give an empty string."""
        return ""

    def cost(self, dataset: Rows, fitted: Any) -> float:
        """Count one refit's multiplications, roughly. A report resamples less where it is high."""
        return math.inf

    def refit_cells(self, dataset: Rows) -> float:
        """Give the size of a refit's matrix. Small refits take turns, as threads would queue."""
        return dataset.xt.size if isinstance(dataset, Design) else math.inf

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods. ``title`` reads like "model A"."""
        return f"The risks of {title} came from {self.method}."


@dataclass(frozen=True, eq=False)
class Training(Generic[Rows, Fitted]):
    """What a model keeps of its fitting, for validation and diagnostics. It is never saved."""

    dataset: Rows
    recipe: Recipe[Rows]
    predictor: Fitted

    @property
    def log_odds(self) -> Floats:
        """The scores of the training rows, at the prevalence if there is one."""
        dataset = self.dataset
        return dataset.population_log_odds(self.predictor.log_odds_of(dataset), dataset.counts)
