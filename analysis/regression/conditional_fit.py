"""The conditional likelihood of matched sets, which statsmodels maximizes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import FitError, LimitError, SeparationError, listing
from analysis.inputs.design import Design
from analysis.inputs.patterns import Patterns
from analysis.regression.degeneracy import NO_PART
from analysis.regression.fit import LinearFit
from analysis.regression.solver.newton import Status, solve

# statsmodels recurses once for each member of a set.
LARGEST_SET = 400


class Maximum(NamedTuple):
    """A fit, the covariance of all the design's columns, and minus twice its log-likelihood."""

    fit: LinearFit
    covariance: Floats
    deviance: float


@dataclass(frozen=True, eq=False)
class MatchedSets:
    """A design whose every set holds both outcomes.

    Attributes
    ----------
    rows, sets
        For each person, the design's row and the set, numbered from 0.
    differences
        Each case's columns less those of each control in its set.
    pair_weights
        One over the size of the set of each such pair.
    """

    design: Design
    rows: Ints
    sets: Ints
    differences: Patterns
    pair_weights: Floats

    @classmethod
    def of(cls, design: Design, sets: Ints) -> "MatchedSets":
        """Pair the cases with the controls. ``sets`` has a number for each row."""
        largest = np.bincount(sets, design.counts).max()
        if largest > LARGEST_SET:
            raise LimitError(
                f"A set has {largest:,.0f} records, and the limit is {LARGEST_SET}. Sets so large "
                "need no conditioning: make their column a category in logistic()."
            )
        rows = np.repeat(np.arange(len(design)), design.counts.astype(np.int64))
        people, is_case = pd.DataFrame({"row": rows, "set": sets[rows]}), design.events[rows]
        pairs = people[is_case].merge(people[~is_case], on="set", suffixes=("_case", "_control"))
        xt = design.xt[:, pairs["row_case"]] - design.xt[:, pairs["row_control"]]
        differences = Patterns(np.ascontiguousarray(xt), np.ones(len(pairs)))
        return cls(design, rows, sets[rows], differences, 1 / np.bincount(sets[rows])[pairs["set"]])

    def maximize(self, terms: tuple[int, ...]) -> Maximum:
        """Fit these terms. A column that is constant within every set has no estimate."""
        from statsmodels.discrete.conditional_models import ConditionalLogit

        design, sizes = self.design, self.differences.column_sizes
        columns = design.encoding.columns_of(terms)
        # The pairs have a finite maximum, and redundant columns, just where the sets do.
        paired = solve(self.differences, self.pair_weights, columns, np.zeros(len(sizes)))
        if paired.status is Status.SEPARATED and paired.direction is not None:
            raise self._separated(terms, np.abs(paired.direction) * sizes)
        free = paired.free
        # Columns of one size, centred within sets, suit its numerical second derivatives.
        x = pd.DataFrame(design.xt[free][:, self.rows].T / sizes[free])
        x -= x.groupby(self.sets).transform("mean")
        coefficients, covariance = np.zeros(len(sizes)), np.zeros((len(sizes),) * 2)
        if len(free):
            y = design.events[self.rows].astype(float)
            likelihood = ConditionalLogit(y, x.to_numpy(), groups=self.sets)
            result = likelihood.fit(paired.coefficients[free] * sizes[free], method="newton")
            if not np.abs(result.cov_params() @ likelihood.score(result.params)).max() < NO_PART:
                raise FitError("The fit did not converge. Look for extreme values.")
            coefficients[free] = result.params / sizes[free]
            own = result.cov_params() / np.outer(sizes[free], sizes[free])
            covariance[np.ix_(free, free)] = (own + own.T) / 2
            deviance = -2 * float(likelihood.loglike(result.params))
        else:
            deviance = self.null_deviance
        unidentified = paired.unidentified / (np.abs(paired.unidentified) @ sizes)[:, None]
        fit = LinearFit(design.encoding, terms, coefficients, free, unidentified)
        return Maximum(fit, covariance, deviance)

    @property
    def null_deviance(self) -> float:
        """The deviance if any choice of a set's cases were as likely as any other."""
        from scipy.special import comb

        cases = np.bincount(self.sets, self.design.events[self.rows])
        return 2 * float(np.log(comb(np.bincount(self.sets), cases)).sum())

    def _separated(self, terms: tuple[int, ...], part: Floats) -> SeparationError:
        encoding = self.design.encoding
        named = [
            encoding.labels[term]
            for term in terms
            if (part[encoding.term_columns[term]] > NO_PART * part.max()).any()
        ]
        return SeparationError(
            f"Within the sets, cases and controls are separated by {listing(named)}, so no finite "
            "estimate exists. Merge rare levels, or change the terms."
        )
