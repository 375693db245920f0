"""One chain: each column's gaps are drawn again in turn, given all the other columns.

Where every column with gaps enters the formula in a straight line, a column is regressed on the
others and on the outcome, as in R's mice. That would wash out a curve or an interaction. For
those, candidates are drawn without the outcome, and one is chosen by the formula's own likelihood
(Bartlett and others 2015).
"""

import math

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.imputation.chained.draws import draw_donors, draw_places
from analysis.imputation.chained.layout import OUTCOME, Layout, Variable
from analysis.imputation.chained.outcome_model import OutcomeModel
from analysis.imputation.chained.regressors import Regressors

DONORS = 5
CANDIDATES = 10


class Chain:
    """The state of one imputation. ``codes`` has every row's current value in every column."""

    def __init__(self, layout: Layout, generator: np.random.Generator) -> None:
        self.layout, self.people, self.generator = layout, layout.people, generator
        self.regressors = Regressors(layout.xt, favoured=OUTCOME)
        self.codes = {name: variable.codes for name, variable in layout.variables.items()}
        self.outcome_model: OutcomeModel | None = None
        self._level_coefficients = {
            variable.name: np.zeros((len(variable.present), self.regressors.size))
            for variable in layout.incomplete
            if variable.column.scale is None
        }
        for variable in layout.incomplete:
            self.codes[variable.name] = variable.codes.copy()
            shares = variable.held / variable.held.sum()
            self._fill(variable, generator.choice(len(shares), len(variable.gaps), p=shares))

    def follow_formula(self) -> None:
        """From now on, let the outcome act through the formula."""
        self.outcome_model = OutcomeModel(self.layout, self.codes)
        for coefficients in self._level_coefficients.values():
            coefficients[:] = 0

    def iterate(self) -> None:
        """Draw every gap once more."""
        if self.outcome_model is not None:
            self.outcome_model.refit(self.people.draw_weights(self.generator))
        for variable in self.layout.incomplete:
            if len(variable.present) == 1:
                continue
            weights = self.people.draw_weights(self.generator)
            if self.outcome_model is None:
                self._fill(variable, self._draw_given_outcome(variable, weights))
            else:
                self._fill(variable, self._draw_by_formula(variable, weights, self.outcome_model))
                self.outcome_model.update(variable)

    def _draw_given_outcome(self, variable: Variable, weights: Floats) -> Ints:
        """Learn from the rows in which the column was observed."""
        weights[variable.gaps] = 0
        columns, observed = self._columns_without(variable.place), variable.observed
        if variable.column.scale is None:
            odds = self._level_odds(variable, weights, columns, variable.people)
            return variable.present[draw_places(odds, self.generator)]
        means = self._means(variable, weights, columns, variable.people)
        donors = draw_donors(
            means[observed], weights[observed], means[variable.gaps], DONORS, 1, self.generator
        )
        return variable.codes[observed[donors[:, 0]]]

    def _draw_by_formula(self, variable: Variable, weights: Floats, model: OutcomeModel) -> Ints:
        """Learn from all the rows, since the observed ones may have been picked by outcome."""
        columns = self._columns_without(np.append(variable.place, OUTCOME))
        everyone, gaps = float(self.people.counts.sum()), variable.gaps
        if variable.column.scale is None:
            odds = self._level_odds(variable, weights, columns, everyone)
            odds *= model.likelihood(variable, variable.present[None])
            return variable.present[draw_places(odds, self.generator)]
        means, codes = self._means(variable, weights, columns, everyone), self.codes[variable.name]
        # Choosing needs variety, so the donors come from farther off and bring only their residual.
        neighbours = 2 * math.sqrt(everyone)
        donors = draw_donors(means, weights, means[gaps], neighbours, CANDIDATES, self.generator)
        offered = variable.moved(codes[donors], means[gaps, None] - means[donors])
        # With the current value among them, a few candidates lead to the same law as endless ones.
        candidates = np.column_stack([codes[gaps], offered])
        chosen = draw_places(model.likelihood(variable, candidates), self.generator)
        return candidates[np.arange(len(gaps)), chosen]

    def _columns_without(self, places: Ints) -> Ints:
        return np.delete(np.arange(self.regressors.size), places)

    def _means(self, variable: Variable, weights: Floats, columns: Ints, people: float) -> Floats:
        fitted = self.regressors.least_squares(int(variable.place[0]), weights, columns, people)
        return self.regressors.predict(fitted)

    def _level_odds(
        self, variable: Variable, weights: Floats, columns: Ints, people: float
    ) -> Floats:
        levels = variable.present.searchsorted(self.codes[variable.name])
        coefficients = self._level_coefficients[variable.name]
        odds = self.regressors.multinomial(levels, weights, columns, people, coefficients)
        return odds[:, variable.gaps].T

    def _fill(self, variable: Variable, codes: Ints) -> None:
        self.codes[variable.name][variable.gaps] = codes
        self.regressors.xt[np.ix_(variable.place, variable.gaps)] = variable.table[:, codes]
