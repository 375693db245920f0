"""One chain: each column's gaps are drawn again in turn, given all the other columns.

Where every column with gaps enters the formula in a straight line, a column is regressed on the
others and on the outcome, as in R's mice. That would wash out a curve or an interaction. For
those, candidates are drawn without the outcome, and one is chosen by the formula's own likelihood
(Bartlett and others 2015).

scikit-learn's IterativeImputer has no donors and no models for levels. statsmodels' MICEData takes
numbers alone. Neither draws by the formula's likelihood or knows of counts and clusters, and both
are slower; see the benchmark ``imputation-python``.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.imputation.chained.by_cluster import ByCluster
from analysis.imputation.chained.draws import draw_donors, draw_places
from analysis.imputation.chained.layout import OUTCOME, Layout, Variable
from analysis.imputation.chained.outcome_model import OutcomeModel
from analysis.imputation.chained.regressors import Problem, Regressors

DONORS = 5
CANDIDATES = 10


class Weights(NamedTuple):
    """The rows' weights in a regression, and as donors.

    They are drawn apart. A fit hugs its heavy rows, which as donors would bring too little noise.
    """

    fit: Floats
    donors: Floats


class Chain:
    """The state of one imputation. ``codes`` has every row's current value in every column."""

    def __init__(
        self, layout: Layout, by_cluster: Mapping[str, ByCluster], generator: np.random.Generator
    ) -> None:
        self.layout, self.people, self.generator = layout, layout.people, generator
        self.by_cluster = by_cluster
        self.regressors = Regressors(layout.xt, favoured=OUTCOME)
        self.codes = {name: variable.codes for name, variable in layout.variables.items()}
        self.outcome_model: OutcomeModel | None = None
        # Until its first draw, a column's gaps hold noise, which would pass to any column like it.
        self._undrawn = {variable.name: variable.place for variable in layout.incomplete}
        self._level_coefficients = {
            variable.name: np.zeros((len(variable.present), self.regressors.size))
            for variable in layout.incomplete
            if variable.column.scale is None
        }
        for variable in layout.incomplete:
            self.codes[variable.name] = variable.codes.copy()
            if (own := by_cluster.get(variable.name)) is None:
                self._fill(variable, self._draw_at_random(variable))
            else:
                self._fill(variable, own.for_gaps(self._draw_at_random(own.variable)))

    def follow_formula(self) -> None:
        """From now on, let the outcome act through the formula."""
        self.outcome_model = OutcomeModel(self.layout, self.codes)
        for coefficients in self._level_coefficients.values():
            coefficients[:] = 0

    def iterate(self) -> None:
        """Draw every gap once more, the fullest columns first."""
        model = self.outcome_model
        if model is not None:
            model.refit(self.people.draw_weights(self.generator))
        as_donors = self.people.draw_weights(self.generator)
        for variable in sorted(self.layout.incomplete, key=lambda own: -own.people):
            self._undrawn.pop(variable.name, None)
            if len(variable.present) == 1:
                continue
            weights = Weights(self.people.draw_weights(self.generator), as_donors)
            if variable.name in self.by_cluster:
                drawn = self._draw_for_clusters(self.by_cluster[variable.name], weights)
            elif model is None:
                drawn = self._draw_given_outcome(variable, self.regressors, weights)
            else:
                drawn = self._draw_by_formula(variable, weights, model)
            self._fill(variable, drawn)
            if model is not None:
                model.update(variable)

    def _draw_at_random(self, variable: Variable) -> Ints:
        return self.generator.choice(variable.codes[variable.observed], len(variable.gaps))

    def _draw_given_outcome(
        self, variable: Variable, regressors: Regressors, weights: Weights
    ) -> Ints:
        """Learn from the rows in which the column was observed."""
        weights.fit[variable.gaps] = 0
        problem = Problem(weights.fit, self._columns_without(variable.place), variable.people)
        gaps, observed = variable.gaps, variable.observed
        if variable.column.scale is None:
            odds = self._level_odds(variable, variable.codes, regressors, problem)
            return variable.present[draw_places(odds, self.generator)]
        means = regressors.fitted_means(int(variable.place[0]), problem)
        # Among a few donors, a heavy one could not give as often as its weight asks.
        neighbours = max(DONORS, self.people.lost_to_weights * _many_neighbours(variable.people))
        donors = draw_donors(
            means[observed], weights.donors[observed], means[gaps], neighbours, 1, self.generator
        )
        return variable.codes[observed[donors[:, 0]]]

    def _draw_for_clusters(self, own: ByCluster, weights: Weights) -> Ints:
        """Regress the clusters' values on their means of the other columns and of the outcome."""
        regressors = Regressors(own.means(self.regressors.xt), favoured=OUTCOME)
        # In a cluster's mean, the values of a row's mates are the very value to be predicted.
        regressors.xt[self.layout.mates[own.variable.name]] = 0
        by_cluster = Weights(own.means(weights.fit), own.means(weights.donors))
        return own.for_gaps(self._draw_given_outcome(own.variable, regressors, by_cluster))

    def _draw_by_formula(self, variable: Variable, weights: Weights, model: OutcomeModel) -> Ints:
        """Learn from all the rows, since the observed ones may have been picked by outcome."""
        columns = self._columns_without(np.append(variable.place, OUTCOME))
        problem = Problem(weights.fit, columns, self.people.total)
        codes, gaps = self.codes[variable.name], variable.gaps
        if variable.column.scale is None:
            odds = self._level_odds(variable, codes, self.regressors, problem)
            odds *= model.likelihood(variable, variable.present[None])
            return variable.present[draw_places(odds, self.generator)]
        means = self.regressors.fitted_means(int(variable.place[0]), problem)
        # Choosing needs variety, so the donors come from farther off and bring only their residual.
        neighbours = _many_neighbours(self.people.total)
        donors = draw_donors(
            means, weights.donors, means[gaps], neighbours, CANDIDATES, self.generator
        )
        offered = variable.moved(codes[donors], means[gaps, None] - means[donors])
        # With the current value among them, a few candidates lead to the same law as endless ones.
        candidates = np.column_stack([codes[gaps], offered])
        chosen = draw_places(model.likelihood(variable, candidates), self.generator)
        return candidates[np.arange(len(gaps)), chosen]

    def _columns_without(self, places: Ints) -> Ints:
        left_out = np.concatenate([places, *self._undrawn.values()])
        return np.delete(np.arange(self.regressors.size), left_out)

    def _level_odds(
        self, variable: Variable, codes: Ints, regressors: Regressors, problem: Problem
    ) -> Floats:
        levels = variable.present.searchsorted(codes)
        odds = regressors.multinomial(levels, problem, self._level_coefficients[variable.name])
        return odds[:, variable.gaps].T

    def _fill(self, variable: Variable, codes: Ints) -> None:
        self.codes[variable.name][variable.gaps] = codes
        for place, values in zip(variable.place, variable.table, strict=True):
            self.regressors.xt[place, variable.gaps] = values[codes]


def _many_neighbours(people: float) -> float:
    """Give a number that grows with the sample, while its share of the sample shrinks."""
    return 2 * math.sqrt(people)
