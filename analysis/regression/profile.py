"""Profile-likelihood intervals and likelihood-ratio tests, penalized where the fit is Firth's."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.patterns import Patterns, linear_score
from analysis.regression.curvature import Curvature
from analysis.regression.firth import penalize, solve_firth
from analysis.regression.newton import CLOSE, Likelihood, Status, deviance, solve

MAX_TRIALS = 80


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
        return self._deviance(self.coefficients)

    @cached_property
    def _curvature(self) -> Curvature:
        return Curvature(Likelihood(self.patterns, self.weights, self.free), self.coefficients)

    def _deviance(self, coefficients: Floats) -> float:
        if self.firth:
            return penalize(self.patterns, self.weights, self.free, coefficients).deviance
        return deviance(linear_score(self.patterns.xt, coefficients), self.patterns.y, self.weights)

    def hold(self, held: Ints, start: Floats) -> tuple[float, Floats]:
        """Refit with ``held`` at their values in ``start``. Give the rise in deviance, or NaN."""
        others = self.free[(self.free[:, None] != held).all(axis=1)]
        solver = solve_firth if self.firth else partial(solve, nearby=self._curvature.of(others))
        solution = solver(self.patterns, self.weights, others, start, held=held, tolerance=CLOSE)
        if solution.status is not Status.CONVERGED or len(solution.free) < len(others):
            return np.nan, start
        return max(self._deviance(solution.coefficients) - self.least, 0.0), solution.coefficients

    def ratio_statistic(self, tested: Ints) -> float:
        """Give the likelihood-ratio chi-square for the tested coefficients being zero."""
        start = np.zeros(len(self.coefficients))
        if not self.firth:
            start = self._curvature.without(tested)
        return self.hold(tested, start)[0]

    def limit(self, column: int, z: float, tangent: Floats) -> float:
        """Find the value of a coefficient at which the signed root of the rise in deviance is z.

        ``tangent`` is that coefficient's row of the covariance, along which the others follow it.
        """
        # Distances count standard errors from the estimate, so the Wald limit is at |z|.
        per_error = np.sign(z) * tangent / np.sqrt(tangent[column])
        inside, outside, distance = 0.0, np.inf, abs(z)
        reached, fitted, held = 0.0, self.coefficients, np.array([column])
        for _ in range(MAX_TRIALS):
            rise, refitted = self.hold(held, fitted + (distance - reached) * per_error)
            if np.isnan(rise):
                distance = (reached + distance) / 2
                continue
            moved = abs(distance - reached)
            reached, fitted, root = distance, refitted, np.sqrt(rise)
            inside, outside = (distance, outside) if root < abs(z) else (inside, distance)
            slope = -self._score(column, fitted) * per_error[column]
            step = (abs(z) - root) * root / slope if slope > 0 else np.inf
            # Newton's method squares the error, so a step this small leaves none that matters.
            if abs(step) < 1e-5 or outside - inside < 1e-9:
                return float(fitted[column] + (step if abs(step) < 1e-5 else 0) * per_error[column])
            distance += step
            if not (inside < distance < min(outside, 4 * reached) and abs(step) < moved / 2):
                distance = min((inside + outside) / 2, 4 * reached)
        return np.nan

    def _score(self, column: int, coefficients: Floats) -> float:
        patterns, weights = self.patterns, self.weights
        if self.firth:
            augmented = penalize(patterns, weights, self.free, coefficients)
            patterns, weights = augmented.patterns, augmented.weights
        score = Likelihood(patterns, weights, self.free).derivatives(coefficients, second=False)[0]
        return float(score[self.free == column][0])
