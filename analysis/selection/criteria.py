"""Judging which term should enter or leave: by score and Wald tests, or by AIC or BIC."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import chdtrc

from analysis.core.arrays import Floats, Ints
from analysis.core.wald_reference import WaldReference
from analysis.inputs.design import Design
from analysis.regression.covariance import covariance_of
from analysis.regression.hypotheses import wald_statistic
from analysis.regression.solver.newton import Likelihood, inverse_root
from analysis.selection.search import REDUNDANT, Search, Trial

# Candidates share one pass over the rows in groups of this many.
TERMS_A_PASS = 24
# The solver's tolerance that gives a deviance to about eight places.
FOR_DEVIANCE = 1e-10
LEAST_P = 1e-300
UNTESTABLE = "cannot be tested with so few clusters"


class Move(NamedTuple):
    """A term's entry or removal. The lowest ``rank`` is the best move of its kind."""

    term: int
    enters: bool
    test: str
    statistic: float
    df: int
    p_value: float
    rank: float
    qualifies: bool


class Judge(Protocol):
    """Weighs the moves that are open to a model."""

    def entries(self, model: Trial, step: int) -> list[Move]:
        """Weigh each term that may enter."""
        ...

    def removals(self, model: Trial) -> list[Move]:
        """Weigh each term that may leave."""
        ...


@dataclass(frozen=True, eq=False)
class ByTests:
    """Score tests for entry and Wald tests for removal; robust under weights or clusters."""

    search: Search
    design: Design
    enter: float
    stay: float

    def entries(self, model: Trial, step: int) -> list[Move]:
        """Give the score test of each term that may enter."""
        search, n_free = self.search, len(model.free)
        entrants, moves = search.entrants(model.terms), []
        for first in range(0, len(entrants), TERMS_A_PASS):
            group = entrants[first : first + TERMS_A_PASS]
            added = [search.encoding.term_columns[term] for term in group]
            columns = np.concatenate([model.free, *added])
            likelihood = Likelihood(search.patterns, search.weights, columns)
            score, information = likelihood.derivatives(model.coefficients)
            ends = np.cumsum([n_free, *map(len, added)])
            for term, low, high in zip(group, ends[:-1], ends[1:], strict=True):
                own = np.concatenate([np.arange(n_free), np.arange(low, high)])
                statistic, df = self._score_test(
                    model, columns[own], score[own], information[own][:, own]
                )
                reference = self.design.sampling.wald_reference(n_free + df)
                if df == 0 or math.isnan(statistic) or not reference.allows(df):
                    search.pass_over(term, step, UNTESTABLE if df else REDUNDANT)
                    continue
                moves.append(self._move(term, True, "score", statistic, df, reference))
        return moves

    def _score_test(
        self, model: Trial, columns: Ints, score: Floats, information: Floats
    ) -> tuple[float, int]:
        root, redundant = inverse_root(information)
        root[redundant] = 0
        new = (np.arange(len(columns)) >= len(model.free)) & ~redundant
        whitened, df = root @ score, int(new.sum())
        if self.design.independent or not df:
            return float(np.sum(whitened[new] ** 2)), df
        # The generalized score test is the Wald test of one Newton step from the smaller model.
        kept = new[~redundant]
        covariance = self._covariance(model, columns[~redundant], fitted=False)[kept][:, kept]
        return wald_statistic((whitened @ root)[new], covariance), df

    def removals(self, model: Trial) -> list[Move]:
        """Give the Wald test of each term that may leave."""
        if model.separated:
            return self._removals_by_score(model)
        covariance, moves = self._covariance(model, model.free, fitted=True), []
        reference = self.design.sampling.wald_reference(len(model.free))
        for term in self.search.leavers(model.terms):
            own = np.isin(model.free, self.search.encoding.term_columns[term])
            statistic = wald_statistic(model.coefficients[model.free[own]], covariance[own][:, own])
            df = int(own.sum())
            if df and not math.isnan(statistic) and reference.allows(df):
                moves.append(self._move(term, False, "Wald", statistic, df, reference))
        return moves

    def _removals_by_score(self, model: Trial) -> list[Move]:
        """Test each term as if it were to enter again. Wald's test of an infinite estimate is 0."""
        search, moves = self.search, []
        reference = self.design.sampling.wald_reference(len(model.free))
        for term, smaller in search.reduce_each(model, FOR_DEVIANCE).items():
            columns = np.concatenate([smaller.free, search.encoding.term_columns[term]])
            likelihood = Likelihood(search.patterns, search.weights, columns)
            derivatives = likelihood.derivatives(smaller.coefficients)
            statistic, df = self._score_test(smaller, columns, *derivatives)
            if df and not math.isnan(statistic) and reference.allows(df):
                moves.append(self._move(term, False, "score", statistic, df, reference))
        return moves

    def _covariance(self, model: Trial, columns: Ints, *, fitted: bool) -> Floats:
        patterns, coefficients = self.search.patterns, model.coefficients
        return covariance_of(self.design, patterns, columns, coefficients, False, fitted=fitted)

    def _move(
        self,
        term: int,
        enters: bool,
        test: str,
        chi_square: float,
        df: int,
        reference: WaldReference,
    ) -> Move:
        name = reference.name(test if self.design.independent else f"robust {test}", df)
        statistic = float(reference.statistic(chi_square, df))
        p = float(reference.p_value(chi_square, df))
        log_p = math.log(p) if p > LEAST_P else log_p_value(chi_square, df)
        if enters:
            return Move(term, True, name, statistic, df, p, log_p, p <= self.enter)
        return Move(term, False, name, statistic, df, p, -log_p, p > self.stay)


@dataclass(frozen=True, eq=False)
class ByCriterion:
    """The change in deviance plus ``penalty`` for each coefficient."""

    search: Search
    penalty: float

    def entries(self, model: Trial, step: int) -> list[Move]:
        """Fit the model with each term that may enter."""
        starts = dict.fromkeys(self.search.entrants(model.terms), model.coefficients)
        return self._moves(model, self.search.extend_each(model, starts, step, FOR_DEVIANCE), True)

    def removals(self, model: Trial) -> list[Move]:
        """Fit the model without each term that may leave."""
        return self._moves(model, self.search.reduce_each(model, FOR_DEVIANCE), False)

    def _moves(self, model: Trial, trials: dict[int, Trial], enters: bool) -> list[Move]:
        before, sign, moves = self.search.deviance(model), 1 if enters else -1, []
        for term, trial in trials.items():
            df = abs(len(trial.free) - len(model.free))
            statistic = max(sign * (before - self.search.deviance(trial)), 0.0) if df else 0.0
            change = sign * (self.penalty * df - statistic)
            p = float(chdtrc(df, statistic)) if df else 1.0
            qualifies = change < 0 or not df
            moves.append(
                Move(term, enters, "likelihood ratio", statistic, df, p, change, qualifies)
            )
        return moves


def log_p_value(statistic: float, df: int) -> float:
    """Give the logarithm of a chi-square tail, which still ranks terms where the tail is 0."""
    p = float(chdtrc(df, statistic))
    if p > LEAST_P:
        return math.log(p)
    half, shape = statistic / 2, df / 2
    return (shape - 1) * math.log(half) - half - math.lgamma(shape) - math.log1p((1 - shape) / half)


def as_sample(design: Design, counts: Floats) -> Design:
    """Write a resample out as a sample, in which a cluster drawn twice is two clusters."""
    if np.array_equal(counts, design.counts):
        return design
    rows, sampling = design.sampling.written_out(counts)
    xt, events = design.xt.take(rows, axis=1), design.events[rows]
    return replace(
        design, xt=xt, events=events, sampling=sampling, rows=design.rows[rows], groups=None
    )
