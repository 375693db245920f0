"""Profile-likelihood intervals and likelihood-ratio tests, penalized where the fit is Firth's."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from analysis.core.arrays import Floats, Ints
from analysis.inputs.patterns import Patterns, linear_score
from analysis.regression.solver.curvature import Curvature
from analysis.regression.solver.firth import highest_top, penalize
from analysis.regression.solver.newton import Likelihood, Status, deviance, solve

MAX_TRIALS = 80
# A refit ends with the first step that gains less deviance than this, and leaves far less to gain.
LAST_GAIN = 1e-8


class _Point(NamedTuple):
    """Some coefficients with their deviance, and each row's share of the score."""

    coefficients: Floats
    deviance: float
    residuals: Floats


@dataclass(frozen=True, eq=False)
class Profile:
    """The deviance around a fit, as some coefficients are held and the others refitted."""

    patterns: Patterns
    weights: Floats
    free: Ints
    coefficients: Floats
    firth: bool

    @cached_property
    def least(self) -> float:
        """The deviance of the fit itself."""
        return self._at(self.coefficients).deviance

    @cached_property
    def _curvature(self) -> Curvature:
        return Curvature(Likelihood(self.patterns, self.weights, self.free), self.coefficients)

    def _at(self, coefficients: Floats) -> _Point:
        log_odds = linear_score(self.patterns.xt, coefficients)
        if self.firth:
            rows = penalize(self.patterns, self.weights, self.free, coefficients)
            total, y, weights = rows.deviance, rows.patterns.y, rows.weights
        else:
            y, weights = self.patterns.y, self.weights
            total = deviance(log_odds, y, weights)
        return _Point(coefficients, total, weights * (y - expit(log_odds)))

    def _hold(self, held: Ints, start: Floats) -> _Point | None:
        """Refit with ``held`` at their values in ``start``, if that converges."""
        others = self.free[(self.free[:, None] != held).all(axis=1)]
        problem, enough = (
            (self.patterns, self.weights, others, start),
            LAST_GAIN / self.weights.sum(),
        )
        if self.firth:
            top = highest_top(*problem, enough, held)
            return None if top is None else self._at(top)
        solution = solve(*problem, held=held, tolerance=enough, nearby=self._curvature.of(others))
        if solution.status is not Status.CONVERGED or len(solution.free) < len(others):
            return None
        return self._at(solution.coefficients)

    def _rise(self, point: _Point | None) -> float:
        return np.nan if point is None else max(point.deviance - self.least, 0.0)

    def _without(self, tested: Ints) -> _Point | None:
        if self.firth:
            return self._hold(tested, np.zeros(len(self.coefficients)))
        return self._hold(tested, self._curvature.without(tested))

    def ratio_statistic(self, tested: Ints) -> float:
        """Give the likelihood-ratio chi-square for the tested coefficients being zero."""
        return self._rise(self._without(tested))

    def limits_and_test(self, column: int, z: float, tangent: Floats) -> list[float]:
        """Give a coefficient's two limits, and the chi-square for its being zero.

        ``tangent`` is that coefficient's row of the covariance, along which the others follow it.
        """
        null = self._without(np.array([column]))
        low, high = (self._limit(column, side, tangent, self.coefficients) for side in (-z, z))
        # With a second penalized top, the test can accept a zero that lies past the first limit.
        if null is not None and self._rise(null) < z**2:
            low = self._limit(column, -z, tangent, null.coefficients) if low > 0 else low
            high = self._limit(column, z, tangent, null.coefficients) if high < 0 else high
        return [low, high, self._rise(null)]

    def _limit(self, column: int, z: float, tangent: Floats, fitted: Floats) -> float:
        """Go outwards from ``fitted`` until the signed root of the rise in deviance is z."""
        # Distances count standard errors from the estimate, so the Wald limit is at |z|.
        per_error = np.sign(z) * tangent / np.sqrt(tangent[column])
        reached = (fitted[column] - self.coefficients[column]) / per_error[column]
        inside, outside, distance, held = reached, np.inf, reached + abs(z), np.array([column])
        for _ in range(MAX_TRIALS):
            point = self._hold(held, fitted + (distance - reached) * per_error)
            if point is None:
                distance = (reached + distance) / 2
                continue
            moved = abs(distance - reached)
            reached, fitted, root = distance, point.coefficients, np.sqrt(self._rise(point))
            inside, outside = (distance, outside) if root < abs(z) else (inside, distance)
            slope = -np.einsum("i,i", self.patterns.xt[column], point.residuals) * per_error[column]
            step = (abs(z) - root) * root / slope if slope > 0 else np.inf
            # Newton's method squares the error, so a step this small leaves none that matters.
            if abs(step) < 1e-5 or outside - inside < 1e-9:
                return float(fitted[column] + (step if abs(step) < 1e-5 else 0) * per_error[column])
            distance += step
            if not (inside < distance < min(outside, 4 * reached) and abs(step) < moved / 2):
                distance = min((inside + outside) / 2, 4 * reached)
        return np.nan
