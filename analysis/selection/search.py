"""What every search shares: the counted rows, trial fits, hierarchy and candidates passed over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_choice
from analysis.core.errors import FitError, SeparationError, SettingError, listing, unknown
from analysis.inputs.design import Design
from analysis.inputs.formulas.parsing import parse_formula, write_formula
from analysis.inputs.patterns import Patterns, linear_score
from analysis.regression.fit import Firth, LinearFit, fit_terms
from analysis.regression.solver.curvature import Curvature
from analysis.regression.solver.newton import CLOSE, Likelihood, Status, deviance, solve
from analysis.resampling.batches import run_locally

REDUNDANT = "redundant"
REASONS = {Status.SEPARATED: "would separate the outcomes", Status.FAILED: "did not converge"}
# A copy of each row with the other outcome, at this share of its weight, keeps a fit finite.
FAINT = 1e-7


@dataclass(frozen=True, eq=False)
class Trial:
    """A model that was tried. ``free`` holds the columns that were estimated.

    If it is ``separated``, some rows' risks run off to 0 or 1, and its coefficients stand just
    short of that limit, where the deviance and the other rows' risks have settled.
    """

    terms: tuple[int, ...]
    coefficients: Floats
    free: Ints
    separated: bool = False

    @property
    def start(self) -> Floats | None:
        """Where a fit by maximum likelihood may start. Next to a limit, it would not move."""
        return None if self.separated else self.coefficients


class Search:
    """One resample of a design, on which models are tried.

    Attributes
    ----------
    patterns, weights
        The rows that count in the resample.
    passed_over
        For each term that could not enter: the step at which that was first found, and why.
    firth
        "auto" admits a model that separates some of the rows, and False does not.
    """

    def __init__(
        self, design: Design, counts: Floats, forced: tuple[int, ...], firth: Firth
    ) -> None:
        self.encoding, self.forced, self.firth = design.encoding, forced, firth
        self.patterns, self.weights = design.patterns, design.pattern_weights(counts)
        if not self.weights.all():
            counted = self.weights > 0
            xt, y = self.patterns.xt.compress(counted, axis=1), self.patterns.y[counted]
            self.patterns, self.weights = Patterns(xt, y), self.weights[counted]
        if self.patterns.y.all() or not self.patterns.y.any():
            raise FitError("The rows hold only one of the two outcomes.")
        self.margins = margins(design)
        self.passed_over: dict[int, tuple[int, str]] = {}

    def fit(
        self,
        terms: tuple[int, ...],
        start: Floats | None = None,
        tolerance: float = CLOSE,
        around: Curvature | None = None,
    ) -> Trial | str:
        """Fit these terms, or say why they have no estimate."""
        columns = self.encoding.columns_of(terms)
        nearby = None if around is None else around.of(columns)
        solution = solve(
            self.patterns, self.weights, columns, start, tolerance=tolerance, nearby=nearby
        )
        if solution.status is Status.SEPARATED and self.firth:
            return self._fit_separated(terms, start, tolerance)
        if solution.status is not Status.CONVERGED:
            return REASONS[solution.status]
        return Trial(terms, solution.coefficients, solution.free)

    def _fit_separated(
        self, terms: tuple[int, ...], start: Floats | None, tolerance: float
    ) -> Trial | str:
        """Fit a model that separates some rows. One that separates all leaves nothing to judge."""
        columns = self.encoding.columns_of(terms)
        solution = solve(
            *self._with_faint_copies, columns, start, tolerance=min(tolerance, FAINT**2)
        )
        if solution.status is not Status.CONVERGED:
            return REASONS[solution.status]
        trial = Trial(terms, solution.coefficients, solution.free, separated=True)
        if ((self.patterns.y - 0.5) * self.log_odds(trial) > 1).all():
            return REASONS[Status.SEPARATED]
        return trial

    @cached_property
    def _with_faint_copies(self) -> tuple[Patterns, Floats]:
        xt, y = self.patterns.xt, self.patterns.y
        both = Patterns(np.tile(xt, 2), np.concatenate([y, 1 - y]))
        return both, np.concatenate([self.weights, FAINT * self.weights])

    def require(self, terms: tuple[int, ...], start: Floats | None = None) -> Trial:
        """Fit terms that the search cannot go on without."""
        trial = self.fit(terms, start)
        if isinstance(trial, Trial):
            return trial
        names = listing(self.encoding.labels[term] for term in terms)
        if trial == REASONS[Status.SEPARATED]:
            raise SeparationError(
                f"With {names} forced in, the outcomes are separated, so no model has a finite "
                "estimate. Merge rare levels, force less, or fit the model with logistic()."
            )
        raise FitError(f"The model with {names} did not converge. Look for extreme values.")

    def _try_each(
        self, model: Trial, fit: Callable[[int], Trial | str], count: int
    ) -> list[Trial | str]:
        cells = len(self.weights) * (len(model.free) + 1)
        return run_locally(fit, count, "Candidates", cells)

    def reduce_each(self, model: Trial, tolerance: float) -> dict[int, Trial]:
        """Refit a model without each term that may leave it."""
        terms, columns = self.leavers(model.terms), self.encoding.columns_of(model.terms)
        if model.separated:
            return {term: self.reduce(model, term) for term in terms}
        around = Curvature(Likelihood(self.patterns, self.weights, columns), model.coefficients)

        def fit(number: int) -> Trial | str:
            start = around.without(self.encoding.term_columns[terms[number]])
            return self.fit(without(model.terms, terms[number]), start, tolerance, around)

        trials = zip(terms, self._try_each(model, fit, len(terms)), strict=True)
        return {term: trial for term, trial in trials if isinstance(trial, Trial)}

    def extend_each(
        self, model: Trial, starts: Mapping[int, Floats], step: int, tolerance: float = CLOSE
    ) -> dict[int, Trial]:
        """Add each of some terms alone, from its own start, or record why it is passed over."""
        tries = [((*model.terms, term), start) for term, start in starts.items()]
        fit = self._fit_separated if model.separated else self.fit
        trials = self._try_each(model, lambda i: fit(*tries[i], tolerance), len(tries))
        larger = {}
        for term, trial in zip(starts, trials, strict=True):
            if isinstance(trial, Trial) and len(trial.free) > len(model.free):
                larger[term] = trial
            else:
                self.pass_over(term, step, trial if isinstance(trial, str) else REDUNDANT)
        return larger

    def extend(self, model: Trial, term: int, step: int) -> Trial | None:
        """Add one term, or record why it is passed over."""
        return self.extend_each(model, {term: model.coefficients}, step).get(term)

    def reduce(self, model: Trial, term: int) -> Trial:
        """Refit a model without one of its terms."""
        return self.require(without(model.terms, term), model.start)

    def pass_over(self, term: int, step: int, reason: str) -> None:
        """Record that a term could not enter."""
        self.passed_over.setdefault(term, (step, reason))

    def entrants(self, terms: Sequence[int]) -> list[int]:
        """Give the terms outside a model whose margins are all in it."""
        inside = set(terms)
        return [t for t, below in enumerate(self.margins) if t not in inside and below <= inside]

    def leavers(self, terms: Sequence[int]) -> list[int]:
        """Give a model's terms that are neither forced nor part of one of its interactions."""
        held = set(self.forced).union(*(self.margins[term] for term in terms))
        return [term for term in terms if term not in held]

    def log_odds(self, model: Trial) -> Floats:
        """Score the patterns."""
        return linear_score(self.patterns.xt, model.coefficients)

    def deviance(self, model: Trial) -> float:
        """Give minus twice the log-likelihood."""
        return deviance(self.log_odds(model), self.patterns.y, self.weights)


def final_fit(design: Design, counts: Floats, model: Trial) -> LinearFit:
    """Fit what a search chose, by Firth's method if it separates some rows."""
    firth: Firth = "auto" if model.separated else False
    return fit_terms(design, counts, model.terms, firth=firth, start=model.start)


def check_firth(firth: Firth) -> None:
    """Refuse Firth's method throughout, since a search compares ordinary likelihoods."""
    check_choice("firth setting", firth, ("auto", False))


def without(terms: tuple[int, ...], term: int) -> tuple[int, ...]:
    """Give the other terms, in their order."""
    return tuple(other for other in terms if other != term)


def margins(design: Design) -> list[set[int]]:
    """Give, for each term, the terms of which it is an interaction."""
    terms = design.encoding.terms
    return [
        {i for i, other in enumerate(terms) if term.contains(other)}
        if len(term.factors) > 1
        else set()
        for term in terms
    ]


def forced_terms(design: Design, force: str | Sequence[str]) -> tuple[int, ...]:
    """Find the terms that are named, by label or as a formula writes them, and their margins."""
    encoding = design.encoding
    if not encoding.terms:
        raise SettingError('The formula has no candidates. List them, or write "y ~ ." for all.')
    names = [force] if isinstance(force, str) else force
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise SettingError(f'force is a list of terms, as in ["age", "sex"], not {force!r}.')
    by_source = {frozenset(term.source): i for i, term in enumerate(encoding.terms)}
    found = set()
    for name in names:
        if name in encoding.labels:
            found.add(encoding.labels.index(name))
            continue
        formula = write_formula(design.outcome.name, [(name,)])
        for term in parse_formula(formula, list(design.data.columns)).terms:
            if frozenset(term) not in by_source:
                raise SettingError(
                    "In force: " + unknown("candidate", ":".join(term), encoding.labels)
                )
            found.add(by_source[frozenset(term)])
    below = margins(design)
    return tuple(sorted(found.union(*(below[term] for term in found))))
