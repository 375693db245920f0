"""The stepwise search itself: one move at a time, until none qualifies or a model comes round."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from analysis.core.arrays import Floats
from analysis.inputs.design import Design
from analysis.models.recipe import Cite, Recipe
from analysis.regression.fit import Firth, LinearFit, fit_cost
from analysis.selection.criteria import ByCriterion, ByTests, Judge, Move, as_sample
from analysis.selection.search import Search, Trial, final_fit

# Moves whose ranks agree to this many places are tied, and the first in the formula is taken.
RANK_DECIMALS = 6
METHODS = {
    "stepwise": "stepwise selection",
    "forward": "forward selection",
    "backward": "backward elimination",
}
CRITERIA = {"p": "p-value", "aic": "AIC", "bic": "BIC"}


class Step(NamedTuple):
    """A move that was made, and the model after it."""

    move: Move
    model: Trial


@dataclass(frozen=True)
class StepwiseRecipe(Recipe[Design]):
    """The whole search, then the fit of what it chose."""

    direction: str
    criterion: str
    enter: float
    stay: float
    forced: tuple[int, ...]
    firth: Firth = "auto"

    @property
    def method(self) -> str:
        """Its name in words."""
        return f"Logistic regression after {METHODS[self.direction]} by {CRITERIA[self.criterion]}"

    def fit(self, dataset: Design, counts: Floats) -> LinearFit:
        """Search a resample, or raise FitError."""
        return final_fit(dataset, counts, self.walk(dataset, counts).model)

    def walk(self, design: Design, counts: Floats) -> "Walk":
        """Make the search on a resample."""
        if self.criterion == "p":
            sample = as_sample(design, counts)
            search = Search(sample, sample.counts, self.forced, self.firth)
            return Walk(self, search, ByTests(search, sample, self.enter, self.stay))
        search = Search(design, counts, self.forced, self.firth)
        penalty = 2.0 if self.criterion == "aic" else math.log(counts.sum())
        return Walk(self, search, ByCriterion(search, penalty))

    def cost(self, dataset: Design, fitted: LinearFit) -> float:
        """Count one search's multiplications: about a fit for each candidate."""
        return fit_cost(dataset, fitted) * len(dataset.candidates)

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        entry = f"entry by score test at p ≤ {self.enter:g}"
        removal = f"removal by Wald test at p > {self.stay:g}"
        tests = {"forward": entry, "backward": removal, "stepwise": f"{entry}, {removal}"}
        if self.criterion == "p":
            rule = f"({tests[self.direction]})"
        else:
            rule = f"on {CRITERIA[self.criterion]}"
        return (
            f"The terms of {title} were chosen by {self.direction} selection {rule}, and fitted "
            "by logistic regression."
        )


class Walk:
    """A finished search.

    Attributes
    ----------
    model, steps
        Where it ended, and how it got there.
    weighed
        Every move that was judged, with the number of the step that it would have been.
    cycled
        Whether it ended by coming back to an earlier model.
    """

    def __init__(self, recipe: StepwiseRecipe, search: Search, judge: Judge) -> None:
        self.search, self.judge = search, judge
        self.steps: list[Step] = []
        self.weighed: list[tuple[int, Move]] = []
        self.cycled = False
        self.model = self.search.require(recipe.forced)

        if recipe.direction == "backward":
            self.model = self._fullest_model()
            self._repeat(entries=False, removals=True)
        elif recipe.direction == "forward":
            self._repeat(entries=True, removals=False)
        elif recipe.criterion == "p":
            self._alternate()
        else:
            self._repeat(entries=True, removals=True)

    def _alternate(self) -> None:
        """Follow each entry by as many removals as qualify, as SAS does."""
        visited = {frozenset(self.model.terms)}
        while not self.cycled and self._move(entries=True, removals=False):
            self._repeat(entries=False, removals=True)
            self.cycled = frozenset(self.model.terms) in visited
            visited.add(frozenset(self.model.terms))

    def _repeat(self, *, entries: bool, removals: bool) -> None:
        while self._move(entries=entries, removals=removals):
            pass

    def _move(self, *, entries: bool, removals: bool) -> bool:
        """Make the best move that qualifies and can be fitted, if there is one."""
        number = len(self.steps) + 1
        moves = self.judge.removals(self.model) if removals else []
        moves += self.judge.entries(self.model, number) if entries else []
        moves.sort(key=lambda move: round(move.rank, RANK_DECIMALS))
        self.weighed += [(number, move) for move in moves]
        for move in (move for move in moves if move.qualifies):
            after = (
                self.search.extend(self.model, move.term, number)
                if move.enters
                else self.search.reduce(self.model, move.term)
            )
            if after is not None:
                self.model = after
                self.steps.append(Step(move, after))
                return True
        return False

    def _fullest_model(self) -> Trial:
        """Take every candidate, less those that the ones before them in the formula rule out."""
        search, model = self.search, self.model
        others = [term for term in range(len(search.margins)) if term not in model.terms]
        full = search.fit((*model.terms, *others))
        if isinstance(full, Trial) and len(full.free) == len(full.coefficients):
            return full
        for term in others:
            if search.margins[term] <= set(model.terms):
                model = search.extend(model, term, 0) or model
        return model
