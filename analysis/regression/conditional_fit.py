"""The conditional likelihood of matched sets, and its maximum."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import FitError, LimitError, SeparationError, listing
from analysis.inputs.design import Design
from analysis.inputs.patterns import Patterns
from analysis.kernels.matched_sets import conditional_sums
from analysis.regression.degeneracy import NO_PART
from analysis.regression.fit import LinearFit
from analysis.regression.solver.newton import (
    EXACT,
    MAX_STEPS,
    ROUNDING_FLOOR,
    Status,
    inverse_root,
    solve,
)

# The work, and the number of pairs, grow with the square of a set's size.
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
        design, sizes = self.design, self.differences.column_sizes
        columns = design.encoding.columns_of(terms)
        # The pairs have a finite maximum, and redundant columns, just where the sets do.
        paired = solve(self.differences, self.pair_weights, columns, np.zeros(len(sizes)))
        if paired.status is Status.SEPARATED and paired.direction is not None:
            raise self._separated(terms, np.abs(paired.direction) * sizes)
        free = paired.free
        coefficients, covariance = np.zeros(len(sizes)), np.zeros((len(sizes),) * 2)
        deviance = self.null_deviance
        if len(free):
            top = self._climb(free, paired.coefficients[free])
            coefficients[free], covariance[np.ix_(free, free)], deviance = top
        unidentified = paired.unidentified / (np.abs(paired.unidentified) @ sizes)[:, None]
        fit = LinearFit(design.encoding, terms, coefficients, free, unidentified)
        return Maximum(fit, covariance, deviance)

    def _climb(self, free: Ints, start: Floats) -> tuple[Floats, Floats, float]:
        """Give the coefficients, their covariance and the deviance, by Newton's method."""
        order = np.argsort(self.sets, kind="stable")
        rows, sets = self.rows[order], self.sets[order]
        starts = np.append(0, np.cumsum(np.bincount(sets)))
        # What a set's members share cancels, so it is taken out before it can cost any digits.
        columns = self.design.xt[free].T
        x = np.ascontiguousarray(columns[rows] - columns[rows[starts[sets]]])
        is_case, coefficients, step, highest = self.design.events[rows], start, 0 * start, -np.inf
        for _ in range(MAX_STEPS):
            trial, score, information = coefficients + step, 0 * step, np.zeros((len(free),) * 2)
            height = conditional_sums(x, x @ trial, is_case, starts, score, information)
            if not height >= highest - ROUNDING_FLOOR * len(rows):
                step = step / 2
                continue
            root, redundant = inverse_root(information)
            if redundant.any():
                break
            coefficients, step, highest = trial, root.T @ (root @ score), height
            if score @ step < EXACT * len(rows):
                return coefficients + step, root.T @ root, -2 * height
        raise FitError("The fit did not converge. Look for extreme values.")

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
