"""The one loop of validation: rerun a recipe on each resample, score the rows, and measure."""

import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import FitError, SettingError, listing
from analysis.inputs.design import Design
from analysis.regression.model import Model
from analysis.regression.recipe import Fit, Recipe, Training
from analysis.resampling.batches import run_resamples

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Scheme(Protocol[T_co]):
    """A way of resampling. It pickles, for other machines."""

    def training_counts(self, number: int) -> Floats:
        """Give the people that one resample is fitted on."""
        ...

    def measure(self, number: int, design: Design, counts: Floats, fit: Fit) -> T_co:
        """Measure the model that was fitted on ``counts``, or raise FitError."""
        ...


@dataclass(frozen=True)
class Refit(Generic[T]):
    """One resample's model, and what was measured of it."""

    number: int
    terms: tuple[int, ...]
    firth: bool
    measured: T


@dataclass(frozen=True, eq=False)
class Refits(Generic[T]):
    """The resamples that could be fitted and measured, and why the others could not."""

    done: list[Refit[T]]
    failures: Counter[str]

    def __iter__(self) -> Iterator[T]:
        return (refit.measured for refit in self.done)

    def selection(self, design: Design) -> pd.DataFrame:
        """Count how often each candidate term was in the model, the commonest first."""
        chosen = Counter(term for refit in self.done for term in refit.terms)
        labels = pd.Index(design.encoding.labels, name="term")
        times = np.array([chosen[term] for term in range(len(labels))], dtype=np.int64)
        frame = pd.DataFrame({"times_chosen": times, "share": times / len(self.done)}, labels)
        return frame.sort_values("times_chosen", ascending=False, kind="stable")

    def sizes(self) -> list[int]:
        """Give each model's number of terms."""
        return [len(refit.terms) for refit in self.done]

    def notes(self, resamples: str, model: Model) -> tuple[str, ...]:
        """Say what failed, and what needed Firth's method."""
        total = len(self.done) + self.failures.total()
        notes = [
            f"{count:,} of {total:,} {resamples} were left out. {reason}"
            for reason, count in self.failures.most_common()
        ]
        if not model.firth and (separated := sum(refit.firth for refit in self.done)):
            notes.append(
                f"In {separated:,} of {total:,} {resamples} the predictors separated the outcomes, "
                "and Firth's estimates were used."
            )
        return tuple(notes)


@dataclass(frozen=True, eq=False)
class _Task(Generic[T]):
    design: Design
    recipe: Recipe
    scheme: Scheme[T]

    def __call__(self, number: int) -> Refit[T] | str:
        counts = self.scheme.training_counts(number)
        try:
            fit = self.recipe(self.design, counts)
            measured = self.scheme.measure(number, self.design, counts, fit)
        except FitError as error:
            return str(error)
        return Refit(number, fit.terms, fit.firth, measured)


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


def training_of(model: object, purpose: str) -> Training:
    """Give a fitted model's design, recipe and fit, refusing anything else."""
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
    design: Design, recipe: Recipe, scheme: Scheme[T], count: int, label: str
) -> Refits[T]:
    """Run ``count`` resamples. It is an error if fewer than two can be fitted and measured."""
    # The user's frame, which can be far wider than the model, need not travel to other machines.
    lean = copy.copy(design)
    vars(lean).update(data=design.data.iloc[:0, :0], patterns=design.patterns)
    results = run_resamples(_Task(lean, recipe, scheme), count, label)
    done = [result for result in results if isinstance(result, Refit)]
    failures = Counter(result for result in results if isinstance(result, str))
    if len(done) < 2:
        raise FitError(
            f"{label} failed in {failures.total():,} of {count:,} resamples. {listing(failures)}"
        )
    return Refits(done, failures)
