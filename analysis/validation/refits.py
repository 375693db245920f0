"""The one loop of validation: rerun a recipe on each resample, score the rows, and measure."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import FitError, SettingError, listing
from analysis.inputs.dataset import Dataset
from analysis.models.model import Model
from analysis.models.recipe import Predictor, Recipe, Training
from analysis.resampling.batches import run_resamples

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Scheme(Protocol[T_co]):
    """A way of resampling. It pickles, for other machines."""

    def training_counts(self, number: int) -> Floats:
        """Give the people that one resample is fitted on."""
        ...

    def measure(self, number: int, dataset: Dataset, counts: Floats, predictor: Predictor) -> T_co:
        """Measure the model that was fitted on ``counts``, or raise FitError."""
        ...


@dataclass(frozen=True)
class Refit(Generic[T]):
    """One resample's model, and what was measured of it."""

    number: int
    terms: list[str]
    remarks: tuple[str, ...]
    measured: T


@dataclass(frozen=True, eq=False)
class Refits(Generic[T]):
    """The resamples that could be fitted and measured, and why the others could not."""

    done: list[Refit[T]]
    failures: Counter[str]

    def __iter__(self) -> Iterator[T]:
        return (refit.measured for refit in self.done)

    def selection(self, dataset: Dataset) -> pd.DataFrame:
        """Count how often each candidate term was in the model, the commonest first."""
        chosen = Counter(term for refit in self.done for term in refit.terms)
        labels = pd.Index(dataset.candidates, name="term")
        times = np.array([chosen[term] for term in labels], dtype=np.int64)
        frame = pd.DataFrame({"times_chosen": times, "share": times / len(self.done)}, labels)
        return frame.sort_values("times_chosen", ascending=False, kind="stable")

    def sizes(self) -> list[int]:
        """Give each model's number of terms."""
        return [len(refit.terms) for refit in self.done]

    def notes(self, resamples: str, model: Model) -> tuple[str, ...]:
        """Say what failed, and what was unusual in the resamples but not in the model itself."""
        total = len(self.done) + self.failures.total()
        notes = [
            f"{count:,} of {total:,} {resamples} were left out. {reason}"
            for reason, count in self.failures.most_common()
        ]
        remarks = Counter(remark for refit in self.done for remark in refit.remarks)
        notes += [
            f"In {count:,} of {total:,} {resamples} {remark}."
            for remark, count in remarks.items()
            if remark not in model.predictor.remarks
        ]
        return tuple(notes)


@dataclass(frozen=True, eq=False)
class _Task(Generic[T]):
    dataset: Dataset
    recipe: Recipe[Any]
    scheme: Scheme[T]

    def __call__(self, number: int) -> Refit[T] | str:
        counts = self.scheme.training_counts(number)
        try:
            predictor = self.recipe.fit(self.dataset, counts)
            measured = self.scheme.measure(number, self.dataset, counts, predictor)
        except FitError as error:
            return str(error)
        chosen = predictor.chosen
        terms = self.dataset.candidates if chosen is None else chosen
        return Refit(number, terms, predictor.remarks, measured)


def describe_sizes(sizes: pd.Series, selection: pd.DataFrame) -> dict[str, str]:
    """Say what was chosen in the resamples, if the recipe chooses."""
    if (selection["share"] == 1).all():
        return {}
    often = selection["share"][selection["share"] > 0]
    span = f"{sizes.min()} to {sizes.max()}, median {sizes.median():g}"
    return {
        "Terms chosen": span if sizes.min() < sizes.max() else str(sizes.min()),
        "Most often": listing(f"{term} ({share:.0%})" for term, share in often.items()) or "none",
    }


def training_of(model: object, purpose: str) -> Training[Any, Any]:
    """Give a fitted model's rows, recipe and predictor, refusing anything else."""
    return check_model(model, purpose).require_training(purpose)


def check_model(model: object, purpose: str) -> Model:
    """Refuse anything but a model."""
    if not isinstance(model, Model):
        raise SettingError(
            f"{purpose} needs a fitted model, such as logistic(formula, data) gives, "
            f"not {type(model).__name__}."
        )
    return model


def run_refits(
    dataset: Dataset, recipe: Recipe[Any], scheme: Scheme[T], count: int, label: str
) -> Refits[T]:
    """Run ``count`` resamples. It is an error if fewer than two can be fitted and measured."""
    cells = recipe.refit_cells(dataset)
    results = run_resamples(_Task(dataset.for_refits(), recipe, scheme), count, label, cells)
    done = [result for result in results if isinstance(result, Refit)]
    failures = Counter(result for result in results if isinstance(result, str))
    if len(done) < 2:
        raise FitError(
            f"{label} failed in {failures.total():,} of {count:,} resamples. {listing(failures)}"
        )
    return Refits(done, failures)
