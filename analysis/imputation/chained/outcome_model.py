"""The formula inside the chain, by whose likelihood candidate values are weighed."""

from collections.abc import Mapping

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.imputation.chained.layout import Layout, Variable
from analysis.imputation.chained.regressors import Problem, Regressors
from analysis.imputation.coded import CodedTerm


class OutcomeModel:
    """The outcome's regression on the formula's terms, and on all else that fills the gaps."""

    def __init__(self, layout: Layout, codes: Mapping[str, Ints]) -> None:
        self.layout, self.codes, self.people = layout, codes, layout.people
        dataset = self.people.dataset
        design = dataset.xt.take(self.people.source, axis=1)
        for term in dataset.terms_with_gaps:
            design[term.place] = np.nan_to_num(term.derive(codes))
        spread = design.std(axis=1)
        self.spread = np.where(spread > 0, spread, 1)
        blocks = [design / self.spread[:, None], *(layout.xt[own] for own in layout.mates.values())]
        self.auxiliary_places = {}
        for name in dataset.auxiliary:
            table = layout.variables[name].table
            self.auxiliary_places[name] = sum(map(len, blocks)) + np.arange(len(table))
            blocks.append(table.take(codes[name], axis=1))
        self.regressors = Regressors(np.vstack(blocks))
        self.coefficients = np.zeros(self.regressors.size)

    def refit(self, weights: Floats) -> None:
        """Fit it to the rows as they are now filled."""
        problem = Problem(weights, np.arange(self.regressors.size), self.people.total)
        self.coefficients = self.regressors.logistic(self.people.events, problem, self.coefficients)

    def likelihood(self, variable: Variable, candidates: Ints) -> Floats:
        """Give each gap's chance of its own outcome at each candidate, or 0 where undefined."""
        gaps, others = variable.gaps, self.coefficients.copy()
        log_odds = np.zeros((len(gaps), candidates.shape[1]))
        for place, columns in self._columns_at(variable, candidates):
            log_odds += np.tensordot(self.coefficients[place], columns, 1)
            others[place] = 0
        log_odds += self.regressors.predict(others)[gaps, None]
        against = np.where(self.people.events[gaps, None], -log_odds, log_odds)
        with np.errstate(over="ignore"):
            return np.nan_to_num(1 / (1 + np.exp(against)))

    def update(self, variable: Variable) -> None:
        """Take in the values that a column's gaps now have."""
        current = self.codes[variable.name][variable.gaps, None]
        for place, columns in self._columns_at(variable, current):
            self.regressors.xt[np.ix_(place, variable.gaps)] = np.nan_to_num(columns[..., 0])

    def _columns_at(self, variable: Variable, candidates: Ints) -> list[tuple[Ints, Floats]]:
        """Derive the regressors that depend on a column, with its gaps at some candidates."""
        if variable.name in self.auxiliary_places:
            return [(self.auxiliary_places[variable.name], variable.table.take(candidates, axis=1))]

        def derive(term: CodedTerm) -> Floats:
            codes = {name: self.codes[name][variable.gaps, None] for name in term.columns}
            derived = term.derive(codes | {variable.name: candidates})
            return derived / self.spread[term.place, None, None]

        terms = self.people.dataset.terms_with_gaps
        return [(term.place, derive(term)) for term in terms if variable.name in term.columns]
