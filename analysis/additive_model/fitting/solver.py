"""The penalized fit of a set of terms, with the shrinkage tuned between Newton steps."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from analysis.additive_model.fitting.bases import Term
from analysis.additive_model.fitting.curvature import Curvature
from analysis.additive_model.fitting.dependence import design_effects
from analysis.additive_model.fitting.monotone import constrain, rises
from analysis.additive_model.fitting.shrinkage import Shrinkage
from analysis.additive_model.matrix import Hats, ModelMatrix
from analysis.core.arrays import Floats
from analysis.models.by_column.sample import Sample

MOST_TUNING_STEPS = 12
# Tuning ends when no coefficient's effective degrees of freedom move by more than this.
DF_TOLERANCE = 0.03
MOST_NEWTON_STEPS, MOST_ROUGH_STEPS = 50, 10
MOST_HALVINGS = 20
# The fit ends when no row's log odds move by more than this.
LOG_ODDS_TOLERANCE = 1e-4
# X'WX is the costly part, so it is kept until some row's log odds have moved this far.
STALE_LOG_ODDS = 0.7


def matrix_of(terms: Sequence[Term]) -> ModelMatrix:
    """Give the matrix of some terms on their training rows."""
    hats = Hats([term.axes for term in terms], [term.positions for term in terms])
    return ModelMatrix(hats, [term.basis for term in terms])


class Solver:
    """A fit in progress. The log odds are those of the base rate plus X b.

    ``start`` is a fit of the first of these terms, to carry on from.
    """

    def __init__(
        self,
        terms: Sequence[Term],
        sample: Sample,
        signs: Mapping[str, int],
        start: "Solver | None" = None,
    ) -> None:
        self.terms, self.sample, self.matrix = terms, sample, matrix_of(terms)
        self.offset = float(logit(sample.base_rate))
        self.constraints = rises(terms, self.matrix, signs)
        # From the residuals of no model: a fitted one could hide the clusters' own effects.
        base_rates = np.full(len(self.matrix), sample.base_rate)
        self.shrinkage = Shrinkage(
            [block for term in terms for block in term.blocks],
            sum(len(term.axes) == 1 for term in terms),
            design_effects(self.matrix, sample, base_rates),
            sample.redrawing,
        )
        self.coefficients = np.zeros(self.matrix.n_columns)
        self.log_odds: Floats = np.full(len(self.matrix), self.offset)
        if start is not None:
            self.coefficients[: len(start.coefficients)] = start.coefficients
            variances = start.shrinkage.block_variances
            self.shrinkage.block_variances[: len(variances)] = variances
            self.log_odds = start.log_odds
        self._deviance = self._deviance_at(self.log_odds)
        self._exact = False
        self._refresh()

    def tune(self) -> None:
        """Alternate Newton steps with updates of the variances, until those settle."""
        for _ in range(MOST_TUNING_STEPS):
            self._refresh_if_stale()
            self.curvature.penalize(self.shrinkage.variances)
            aim, _ = self._newton_step()
            if self.shrinkage.update(aim, self.curvature.kept) < DF_TOLERANCE:
                break

    def converge(self) -> None:
        """Maximize the penalized likelihood at the present variances."""
        for step in range(MOST_NEWTON_STEPS):
            if step == MOST_ROUGH_STEPS:
                self.make_exact()
            if self._refresh_if_stale() or step in (0, MOST_ROUGH_STEPS):
                self.curvature.penalize(self.shrinkage.variances)
            if self._newton_step()[1] < LOG_ODDS_TOLERANCE:
                break

    def node_values(self) -> list[Floats]:
        """Give each term's effect at its nodes."""
        values, starts = self.matrix.basis @ self.coefficients, self.matrix.hats.terms[:, 3]
        return [values[start:end] for start, end in pairwise([*starts, len(values)])]

    def make_exact(self) -> None:
        """Compute X'WX at the present log odds, and from now on from every row."""
        self._exact = True
        self._refresh()

    def _refresh(self) -> None:
        risks = expit(self.log_odds)
        weights = self.sample.mass * risks * (1 - risks)
        # The gradient is always exact, so a rough curvature leads to the same maximum.
        self.curvature = Curvature(
            self.matrix, weights if self._exact else self.matrix.hats.thinned(weights)
        )
        self._refreshed_at = self.log_odds

    def _refresh_if_stale(self) -> bool:
        stale = bool(np.abs(self.log_odds - self._refreshed_at).max() > STALE_LOG_ODDS)
        if stale:
            self._refresh()
        return stale

    def _newton_step(self) -> tuple[Floats, float]:
        """Take a step with a line search. Give its aim, and the most that a row moved."""
        variances, old = self.shrinkage.variances, self.coefficients
        residuals = self.sample.mass * (self.sample.events - expit(self.log_odds))
        aim = old + self.curvature.solve(self.matrix.score(residuals) - old / variances)
        aim = constrain(aim, self.constraints, self.curvature)
        step = aim - old
        change = self.matrix.times(step)
        loss = self._deviance + old @ (old / variances)
        for _ in range(MOST_HALVINGS):
            new, log_odds = old + step, self.log_odds + change
            deviance = self._deviance_at(log_odds)
            if deviance + new @ (new / variances) <= loss * (1 + 1e-12):
                self.coefficients, self.log_odds, self._deviance = new, log_odds, deviance
                return aim, float(np.abs(change).max())
            step, change = step / 2, change / 2
        return aim, 0.0

    def _deviance_at(self, log_odds: Floats) -> float:
        against = (1 - 2 * self.sample.events) * log_odds
        losses = np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))
        return 2 * float(self.sample.mass @ losses)
