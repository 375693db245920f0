"""Running a recipe over folds, and what is kept of each fold."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Number
from typing import Any, cast

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import DataError, FitError, listing
from analysis.core.formatting import format_count
from analysis.core.notes import Note
from analysis.discrimination.area import area
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset
from analysis.inputs.outcome import value_label
from analysis.models.recipe import Predictor, Recipe
from analysis.resampling.folds import Folds
from analysis.resampling.splitters import is_splitter
from analysis.validation.cross_validation.splitters import folds_of_splitter
from analysis.validation.measures import brier_score, placements_of
from analysis.validation.refits import Refits, run_refits
from analysis.validation.split import read_groups

# Rows are kept from this many repeats: enough for the interval, and memory does not grow past it.
DETAILED_REPEATS = 5
# The noise in the fitted model is measured over the first repeats that make up this many folds.
JACKKNIFE_FOLDS = 20


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """The rows of one fold that have a score.

    Attributes
    ----------
    rows, counts, log_odds
        Positions in the dataset, how many of each row's people were held out, and their scores.
    overall_placement
        Each row's placement in the whole sample under this fold's model, in the first repeats.
    """

    rows: Ints
    counts: Floats
    log_odds: Floats
    overall_placement: Floats | None


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One fold's figures. ``auc`` is NaN if it holds one outcome only."""

    n: int
    events: int
    auc: float
    brier: float
    unscored: Ints
    detail: HeldOutRows | None


@dataclass(frozen=True, eq=False)
class FoldScheme:
    """Folds, their names, the words that describe them, and rows not to score in some."""

    folds: Folds
    names: list[object]
    description: str
    notes: tuple[str, ...]
    withheld: Mapping[int, Ints] = field(default_factory=dict)
    seed: int | None = None

    def training_counts(self, number: int) -> Floats:
        """Give everybody outside the fold."""
        return self.folds.counts - self.folds.held_out(number)

    def measure(
        self, number: int, dataset: Dataset, counts: Floats, predictor: Predictor
    ) -> HeldOut:
        """Score the fold with the model that has not seen it."""
        held_out, repeat = self.folds.counts - counts, number // self.folds.n_folds
        rows = np.flatnonzero(held_out > 0)
        in_jackknife = repeat * self.folds.n_folds < JACKKNIFE_FOLDS
        if in_jackknife:
            everyone = predictor.log_odds_of(dataset)
        else:
            everyone = np.full(len(dataset), np.nan)
            everyone[rows] = predictor.log_odds_among(dataset, rows)
        gaps = np.isnan(everyone[rows])
        rows, unscored = rows[~gaps], rows[gaps]
        if number in self.withheld:
            rows = np.setdiff1d(rows, self.withheld[number])
        if not len(rows):
            raise FitError(
                "None of their rows could be scored, as when the groups are also a predictor."
            )
        events, log_odds, people = dataset.events[rows], everyone[rows], held_out[rows]
        log_odds = dataset.population_log_odds(log_odds, counts)
        mass = dataset.population_mass(held_out)[rows]
        detail = None
        if repeat < DETAILED_REPEATS:
            overall_placement = (
                overall_placements(dataset, everyone)[rows] if in_jackknife else None
            )
            detail = HeldOutRows(rows, people, log_odds, overall_placement)
        return HeldOut(
            int(people.sum()),
            int(people[events].sum()),
            area(events, log_odds, mass),
            brier_score(events, log_odds, mass),
            unscored,
            detail,
        )

    def run(self, dataset: Dataset, recipe: Recipe[Any]) -> Refits[HeldOut]:
        """Fit and score every fold."""
        refits = run_refits(dataset, recipe, self, len(self.folds), "Cross-validation")
        if sum(not np.isnan(fold.auc) for fold in refits) < 2:
            raise DataError(
                "Fewer than two folds hold both outcomes, and an AUC is measured within folds. "
                "Use fewer, larger folds: leaving out one row at a time gives no AUC."
            )
        return refits

    def unscored_notes(self, dataset: Dataset, refits: Refits[HeldOut]) -> tuple[str, ...]:
        """Name the folds that have no AUC, and the rows that their fold's model cannot score."""
        notes = []
        if lopsided := [r.number for r in refits.done if np.isnan(r.measured.auc)]:
            notes.append(
                f"The AUC leaves out {self._name(lopsided)}, with only one of the two outcomes."
            )
        if gaps := {r.number: r.measured.unscored for r in refits.done if len(r.measured.unscored)}:
            rows = np.unique(np.concatenate(list(gaps.values())))
            words = (
                f"{format_count(len(rows), 'row')} could not be scored in {self._name(list(gaps))}"
                f", because the other folds have no {self._unseen(dataset, gaps)}."
            )
            notes.append(Note(words, "unscored_rows"))
        return tuple(notes)

    def _name(self, numbers: list[int]) -> str:
        if self.folds.repeats > 1:
            return f"{len(numbers):,} of {len(self.folds):,} folds"
        names = [value_label(self.names[number]) for number in numbers]
        return f"{'folds' if len(names) > 1 else 'fold'} {listing(names)}"

    def _unseen(self, dataset: Dataset, gaps: dict[int, Ints]) -> str:
        categories, found = dataset.categories(), Counter[str]()
        for number, rows in list(gaps.items())[:JACKKNIFE_FOLDS]:
            trained = self.training_counts(number) > 0
            for name, levels in categories.items():
                unseen = set(levels.iloc[rows].dropna()) - set(levels[trained].unique())
                found.update(f"{name} = {level}" for level in sorted(map(value_label, unseen)))
        return f"row with {listing(found)}" if found else "such combination of values"


def overall_placements(dataset: Dataset, log_odds: Floats) -> Floats:
    """Give each row's placement in the whole sample. A row with no score counts as middling."""
    gaps = np.isnan(log_odds)
    if gaps.any():
        log_odds = np.where(gaps, np.median(log_odds[~gaps]), log_odds)
    return placements_of(dataset.events, log_odds, dataset.mass(dataset.counts))


def with_groups(dataset: Dataset, groups: Column, folds: object = 0) -> Dataset:
    """Set the groups that resamples keep whole. They must not cut through the model's clusters."""
    if dataset.has_copies and not isinstance(folds, Number):
        # The user's own folds are used as they are.
        dataset = dataset.grouped(None)
    if groups is None and (isinstance(folds, Number) or is_splitter(folds)):
        return dataset.with_subjects()
    if groups is False and dataset.subject:
        return dataset.grouped(None)
    if groups is None or groups is False:
        return dataset
    values = dataset.column(groups, "groups")
    numbers = read_groups(values)
    if dataset.sampling.cluster is not None and _cuts(numbers, dataset.sampling.cluster):
        raise DataError(
            f"{values.name!r} divides some of the model's clusters, which must stay whole. "
            "Leave out groups to use the clusters themselves."
        )
    return dataset.grouped(numbers)


def plan_folds(
    dataset: Dataset, folds: Any, repeats: int, seed: int, groups: Column = None
) -> FoldScheme:
    """Draw stratified folds, have a splitter draw them, or read them from a column."""
    if hasattr(folds, "test_fold"):
        return _read_folds(dataset, _predefined(dataset, folds.test_fold))
    if is_splitter(folds):
        return _split_folds(dataset, folds, groups, seed)
    if not (isinstance(folds, Number) or folds is None):
        return _read_folds(dataset, dataset.column(folds, "folds"))
    plan = dataset.grouped_sampling.folds(
        dataset.events, dataset.counts, cast(int, folds), repeats, seed
    )
    words = f"{plan.n_folds:,} stratified folds, {format_count(repeats, 'repeat')}, seed {seed}"
    units = "people"
    if dataset.groups is not None:
        words, units = f"{words}; {dataset.groups.max() + 1:,} groups kept whole", "groups"
    fewer = (
        f"Only {plan.n_folds:,} {units} have the rarer outcome, so there are {plan.n_folds:,} "
        f"folds in place of {folds:,}."
    )
    names: list[object] = list(range(1, plan.n_folds + 1))
    return FoldScheme(plan, names, words, () if plan.n_folds == folds else (fewer,), seed=seed)


def _split_folds(dataset: Dataset, splitter: Any, groups: Column, seed: int) -> FoldScheme:
    plan = folds_of_splitter(dataset, splitter, groups, seed)
    repeats = format_count(plan.repeats, "repeat")
    words = f"{plan.n_folds:,} folds by {type(splitter).__name__}, {repeats}"
    if dataset.groups is not None:
        words += f"; {dataset.groups.max() + 1:,} groups kept whole"
    return FoldScheme(plan, list(range(1, plan.n_folds + 1)), words, ())


def _predefined(dataset: Dataset, test_fold: Ints) -> pd.Series:
    values = dataset.column(test_fold, "folds").rename("PredefinedSplit")
    if (values < 0).any():
        raise DataError(
            "PredefinedSplit marks rows with -1, which are never held out. Give every row a fold, "
            "or fit on those rows and use validate on the others."
        )
    return values


def _read_folds(dataset: Dataset, values: pd.Series) -> FoldScheme:
    labels = read_groups(values)
    names = list(values.groupby(labels).first())
    if len(names) < 2:
        raise DataError(f"{values.name!r} has one value, and cross-validation needs two folds.")
    if dataset.groups is not None and _cuts(labels, dataset.groups):
        raise DataError(
            f"The folds in {values.name!r} divide some groups or clusters, so a model would be "
            "tested on what it was trained on. Give a number of folds, which keeps them whole."
        )
    words = f"{len(names):,} folds, given by {values.name}"
    return FoldScheme(Folds.given(labels, dataset.counts), names, words, ())


def _cuts(parts: Ints, groups: Ints) -> bool:
    part_of_group = np.empty(groups.max() + 1, np.int64)
    part_of_group[groups] = parts
    return bool((part_of_group[groups] != parts).any())
