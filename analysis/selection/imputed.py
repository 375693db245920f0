"""Stepwise selection across imputations: one set of terms, chosen by pooled Wald tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import FitError, SeparationError
from analysis.imputation.incomplete import IncompleteDesign
from analysis.inputs.design import Design
from analysis.models.recipe import Cite
from analysis.pooled.fits import Fits, fit_each
from analysis.pooled.imputations import kept_if_small
from analysis.pooled.recipe import PoolingRecipe
from analysis.regression.fit import Firth, LinearFit
from analysis.regression.hypotheses import pooled_columns_test
from analysis.regression.solver.curvature import Curvature
from analysis.regression.solver.newton import CLOSE, Status
from analysis.selection.criteria import LEAST_P, UNTESTABLE, Move, log_p_value
from analysis.selection.search import REASONS, Search, Trial
from analysis.selection.walk import METHODS, StepwiseRecipe, Walk


@dataclass(frozen=True, eq=False, kw_only=True)
class PooledTrial(Trial):
    """A model that was tried on every completed data set."""

    fits: Fits


class PooledSearch(Search):
    """A search in which each trial is fitted to all the completed data sets."""

    def __init__(self, designs: Sequence[Design], forced: tuple[int, ...], firth: Firth) -> None:
        super().__init__(designs[0], designs[0].counts, forced, firth)
        self.designs = designs

    def fit(
        self,
        terms: tuple[int, ...],
        start: Floats | None = None,
        tolerance: float = CLOSE,
        around: Curvature | None = None,
    ) -> Trial | str:
        """Fit these terms and pool the fits, or say why they have no estimate."""
        try:
            fits = fit_each(self.designs, terms, self.firth, start=start, tolerance=tolerance)
        except SeparationError:
            return REASONS[Status.SEPARATED]
        except FitError:
            return REASONS[Status.FAILED]
        trial = PooledTrial(terms, fits.mean.coefficients, fits.mean.free, fits=fits)
        if fits.mean.firth and ((self.patterns.y - 0.5) * self.log_odds(trial) > 0).all():
            return REASONS[Status.SEPARATED]
        return trial

    def deviance(self, model: Trial) -> float:
        """Give NaN, since there is no single likelihood."""
        return math.nan


@dataclass(frozen=True, eq=False)
class ByPooledTests:
    """The pooled Wald test, for entry and removal alike (Wood, White and Royston 2008)."""

    search: PooledSearch
    enter: float
    stay: float

    def entries(self, model: Trial, step: int) -> list[Move]:
        """Test each term that may enter, in the model that it would make."""
        starts = dict.fromkeys(self.search.entrants(model.terms), model.coefficients)
        moves = []
        for term, larger in self.search.extend_each(model, starts, step).items():
            if move := self._move(larger, term, enters=True):
                moves.append(move)
            else:
                self.search.pass_over(term, step, UNTESTABLE)
        return moves

    def removals(self, model: Trial) -> list[Move]:
        """Test each term that may leave."""
        moves = (self._move(model, term, enters=False) for term in self.search.leavers(model.terms))
        return [move for move in moves if move]

    def _move(self, model: Trial, term: int, *, enters: bool) -> Move | None:
        assert isinstance(model, PooledTrial)
        fit = model.fits.mean
        own = np.isin(fit.columns, fit.encoding.term_columns[term])
        statistic, df, p, name = pooled_columns_test(fit, model.fits.inference, own)
        if math.isnan(p):
            return None
        log_p = math.log(p) if p > LEAST_P else log_p_value(statistic * df, df)
        if enters:
            return Move(term, True, name, statistic, df, p, log_p, p <= self.enter)
        return Move(term, False, name, statistic, df, p, -log_p, p > self.stay)


@dataclass(frozen=True)
class SelectedTerms:
    """Search the completed data sets of a sample or resample together."""

    rules: StepwiseRecipe

    @property
    def firth(self) -> Firth:
        """Whether a term that separates some rows may enter."""
        return self.rules.firth

    def walk(self, designs: Sequence[Design]) -> Walk:
        """Make the search."""
        rules = self.rules
        search = PooledSearch(kept_if_small(designs), rules.forced, rules.firth)
        return Walk(rules, search, ByPooledTests(search, rules.enter, rules.stay))

    def __call__(self, designs: Sequence[Design]) -> LinearFit:
        """Give the pooled coefficients of the terms that the search ends with."""
        chosen = self.walk(designs).model
        assert isinstance(chosen, PooledTrial)
        return chosen.fits.mean

    def fits(self, designs: Sequence[Design]) -> Fits:
        """Give each data set's fit of those terms."""
        return fit_each(designs, self.walk(designs).model.terms, self.firth)


@dataclass(frozen=True, eq=False)
class ImputedStepwiseRecipe(PoolingRecipe):
    """Impute, search across the imputations, and pool the fits of what was chosen."""

    inner: SelectedTerms

    @property
    def forced(self) -> tuple[int, ...]:
        """The terms that are in every model."""
        return self.inner.rules.forced

    @property
    def method(self) -> str:  # type: ignore[override]
        """Its name in words."""
        return f"{PoolingRecipe.method}, after {METHODS[self.inner.rules.direction]} by p-value"

    @property
    def prespecified(self) -> bool:
        """The data chose the terms."""
        return False

    def cost(self, dataset: IncompleteDesign, fitted: LinearFit) -> float:
        """Count one search's multiplications: about an imputed fit for each candidate."""
        return super().cost(dataset, fitted) * len(dataset.candidates)

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        rules = self.inner.rules
        entry, removal = f"entry at p ≤ {rules.enter:g}", f"removal at p > {rules.stay:g}"
        limits = {"forward": entry, "backward": removal, "stepwise": f"{entry}, {removal}"}
        return (
            f"The terms of {title} were chosen by {rules.direction} selection on Wald tests pooled "
            f"over the imputations {cite('wood')} ({limits[rules.direction]}), and fitted by "
            "logistic regression."
        )
