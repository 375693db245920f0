"""The small regressions inside the chain, each with a weak prior that keeps it finite."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.patterns import Patterns, linear_score
from analysis.regression.solver.newton import solve

# Made-up rows' worth of prior on a logistic slope: Greenland and Mansournia's (2015) log-F(1, 1).
SLOPE_PRIOR = 1.0
# A level that few have gets as little as this, or the many levels of a confounder would lose much.
RARE_LEVEL_PRIOR = 0.25
INTERCEPT_PRIOR = 0.02
# As a share of the rows. It settles columns that repeat each other, and moves nothing else.
LEAST_RIDGE = 1e-8
# The ridge follows this power of the columns for each person, so it is slight until they are many.
RIDGE_ONSET = 6
# A fit stops this close to its top, in chi-square. Its own sampling error is far larger.
CLOSE_ENOUGH = 0.25
# Passes over the levels of a category, from the last fit and from nothing.
WARM_PASSES, COLD_PASSES = 2, 4
LARGEST_LOG_ODDS = 30


class Problem(NamedTuple):
    """The rows' weights in a regression, its columns, and how many people it rests on."""

    weights: Floats
    columns: Ints
    people: float


class Regressors:
    """A matrix of standardized columns, a row for each and the intercept first.

    ``xt`` may be written to. Behind it stand two made-up people for each column, one with each
    outcome, and a spare row for an offset. So the package's one solver fits under a prior.
    """

    def __init__(self, xt: Floats, favoured: int | None = None) -> None:
        self.size, self.n = xt.shape
        self._padded = np.zeros((self.size + 1, self.n + 2 * self.size))
        self._padded[:-1, self.n :] = np.tile(np.eye(self.size), 2)
        self.xt = self._padded[:-1, : self.n]
        self.xt[:] = xt
        self._y = np.concatenate([np.zeros(self.n + self.size), np.ones(self.size)])
        # The outcome is never shrunk, since that would weaken every effect that is estimated.
        self._unshrunk = [0] if favoured is None else [0, favoured]

    def predict(self, coefficients: Floats) -> Floats:
        """Give each row's fitted value, equal to the bit where the rows are equal."""
        return linear_score(self._padded, coefficients[: self.size])[: self.n]

    def fitted_means(self, target: int, problem: Problem) -> Floats:
        """Regress one of the columns on others, and predict it in every row."""
        columns, scaled = problem.columns, self.xt * np.sqrt(problem.weights)
        products = scaled @ scaled.T
        ridge = self._ridge(problem) + LEAST_RIDGE * problem.people
        system = products.take(columns, axis=0).take(columns, axis=1) + np.diag(ridge)
        coefficients = np.zeros(self.size)
        coefficients[columns] = np.linalg.solve(system, products[columns, target])
        return self.predict(coefficients)

    def logistic(
        self, events: Bools, problem: Problem, start: Floats, offset: Floats | None = None
    ) -> Floats:
        """Fit a logistic regression, from the coefficients ``start``."""
        prior, columns = np.zeros(self.size), problem.columns
        prior[columns] = self._slope_prior[columns] + self._ridge(problem)
        prior[0] = INTERCEPT_PRIOR
        self._y[: self.n] = events
        self._padded[-1, : self.n] = 0 if offset is None else offset
        patterns = Patterns(self._padded, self._y, offsets=np.array([self.size]))
        all_weights = np.concatenate([problem.weights, prior / 2, prior / 2])
        tolerance = CLOSE_ENOUGH / all_weights.sum()
        solution = solve(patterns, all_weights, columns, np.append(start, 1), tolerance=tolerance)
        return solution.coefficients[:-1]

    def multinomial(self, levels: Ints, problem: Problem, coefficients: Floats) -> Floats:
        """Refit a row of ``coefficients`` for each level, in place, and give every row's odds.

        Given the others, one level is a logistic regression with an offset. Fitting them in turn
        costs in proportion to their number, where a joint step would cost its square.
        """
        odds = np.array([self._odds(own) for own in coefficients])
        if len(coefficients) <= 2:
            turns = list(range(1, len(coefficients)))
        else:
            passes = WARM_PASSES if coefficients.any() else COLD_PASSES
            turns = list(range(len(coefficients))) * passes
        for level in turns:
            odds[level] = 0
            offset = -np.log(odds.sum(axis=0))
            coefficients[level] = self.logistic(
                levels == level, problem, coefficients[level], offset
            )
            odds[level] = self._odds(coefficients[level])
        return odds

    @cached_property
    def _slope_prior(self) -> Floats:
        """Give the whole prior to a column that varies as much as an even indicator."""
        return np.clip(4 * self.xt.var(axis=1), RARE_LEVEL_PRIOR, SLOPE_PRIOR)

    def _odds(self, coefficients: Floats) -> Floats:
        return np.exp(self.predict(coefficients).clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))

    def _ridge(self, problem: Problem) -> Floats:
        """Shrink only where columns rival people.

        What a confounder loses by it, the outcome gains, and so does the estimated effect.
        """
        count = len(problem.columns)
        ridge = np.full(self.size, count * min(count / problem.people, 1) ** RIDGE_ONSET)
        ridge[self._unshrunk] = 0
        return ridge[problem.columns]
