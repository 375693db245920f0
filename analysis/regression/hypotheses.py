"""Testing that some columns add nothing to the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.design import Design
from analysis.inputs.patterns import Patterns
from analysis.models.rubin import PooledInference
from analysis.regression.covariance import covariance_of
from analysis.regression.fit import LinearFit, LinearTraining
from analysis.regression.solver.firth import solve_firth
from analysis.regression.solver.newton import Status, inverse_root, solve
from analysis.regression.solver.profile import Profile
from analysis.resampling.batches import run_locally


class ChiSquare(NamedTuple):
    """A test with its degrees of freedom. It is an F test if ``method`` says so."""

    statistic: float
    df: int
    p_value: float
    method: str


def wald_statistic(coefficients: Floats, covariance: Floats) -> float:
    """Give the chi-square for these coefficients being zero; NaN for a singular covariance."""
    root, redundant = inverse_root(covariance)
    return np.nan if redundant.any() else float(np.sum((root @ coefficients) ** 2))


@dataclass(frozen=True, eq=False)
class _Fitted:
    """A fit whose columns can be tested, sharing what those tests have in common."""

    design: Design
    profile: Profile

    @cached_property
    def covariance(self) -> Floats:
        at = self.profile
        return covariance_of(self.design, at.patterns, at.free, at.coefficients, at.firth)

    def test(self, columns: Ints, *, converged: bool = True) -> ChiSquare:
        is_tested = np.isin(self.profile.free, columns)
        tested = self.profile.free[is_tested]
        if not converged or not len(tested):
            statistic = np.nan
        elif self.design.independent:
            statistic = self.profile.ratio_statistic(tested)
        else:
            covariance = self.covariance[np.ix_(is_tested, is_tested)]
            statistic = wald_statistic(self.profile.coefficients[tested], covariance)
        ratio = "penalized likelihood ratio" if self.profile.firth else "likelihood ratio"
        reference, df = self.design.sampling.wald_reference(len(self.profile.free)), len(tested)
        return ChiSquare(
            float(reference.statistic(statistic, df)),
            df,
            float(reference.p_value(statistic, df)),
            reference.name(ratio if self.design.independent else "robust Wald", df),
        )


def added_columns_test(
    design: Design, patterns: Patterns, base: Ints, added: Ints, firth: bool
) -> ChiSquare:
    """Test ``added`` given ``base``, with a degree of freedom for each column that is new."""
    weights = patterns.gather(design.mass(design.counts))
    solution = (solve_firth if firth else solve)(patterns, weights, np.concatenate([base, added]))
    profile = Profile(patterns, weights, solution.free, solution.coefficients, firth)
    return _Fitted(design, profile).test(added, converged=solution.status is Status.CONVERGED)


def pooled_columns_test(fit: LinearFit, inference: PooledInference, tested: Bools) -> ChiSquare:
    """Test by D1 some of the columns that a pooled fit's terms have."""
    picks = np.eye(len(tested))[tested & fit.estimated]
    test = inference.wald_test(picks @ fit.coefficients[fit.columns], picks, "")
    return ChiSquare(test.statistic, len(picks), test.p_value, test.method or "none")


def term_tests(training: LinearTraining) -> pd.DataFrame:
    """Test each term after all those that do not contain it (type II tests)."""
    design, fit = training.dataset, training.predictor
    encoding = design.encoding
    profile = Profile(design.patterns, design.pattern_weights(), fit.free, fit.maximum, fit.firth)
    whole = _Fitted(design, profile)

    def test(position: int) -> ChiSquare:
        term = fit.terms[position]
        others = [
            t
            for t in fit.terms
            if t != term and not encoding.terms[t].contains(encoding.terms[term])
        ]
        own = encoding.term_columns[term]
        # With redundant columns, which of them are estimated depends on the order of the terms.
        if len(others) == len(fit.terms) - 1 and not len(fit.unidentified):
            return whole.test(own)
        base = encoding.columns_of(others)
        return added_columns_test(design, design.patterns, base, own, fit.firth)

    tests = run_locally(test, len(fit.terms), "Tests of terms", design.patterns.xt.size)
    return pd.DataFrame(tests, index=pd.Index(fit.chosen, name="term"), columns=ChiSquare._fields)
