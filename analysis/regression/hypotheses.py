"""Testing that some columns add nothing to the others."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import SettingError
from analysis.inputs.design import Design
from analysis.inputs.patterns import Patterns
from analysis.regression.covariance import covariance_of
from analysis.regression.firth import solve_firth
from analysis.regression.newton import Status, inverse_root, solve
from analysis.regression.profile import Profile
from analysis.resampling.batches import run_locally

if TYPE_CHECKING:
    from analysis.regression.model import Model


class ChiSquare(NamedTuple):
    """A test with its degrees of freedom."""

    statistic: float
    df: int
    p_value: float
    method: str


def wald_statistic(coefficients: Floats, covariance: Floats) -> float:
    """Give the chi-square for these coefficients being zero; NaN for a singular covariance."""
    root, redundant = inverse_root(covariance)
    return np.nan if redundant.any() else float(np.sum((root @ coefficients) ** 2))


def added_columns_test(
    design: Design,
    patterns: Patterns,
    base: Ints,
    added: Ints,
    firth: bool,
    start: Floats | None = None,
) -> ChiSquare:
    """Test ``added`` given ``base``, with a degree of freedom for each column that is new."""
    weights = patterns.gather(design.mass(design.counts))
    solution = (solve_firth if firth else solve)(
        patterns, weights, np.concatenate([base, added]), start
    )
    free, coefficients = solution.free, solution.coefficients
    is_tested = np.isin(free, added)
    tested = free[is_tested]
    method = "penalized likelihood ratio" if firth else "likelihood ratio"
    if solution.status is not Status.CONVERGED or not len(tested):
        statistic = np.nan
    elif design.independent:
        statistic = Profile(patterns, weights, free, coefficients, firth).ratio_statistic(tested)
    else:
        covariance = covariance_of(design, patterns, free, coefficients, firth)
        statistic = wald_statistic(coefficients[tested], covariance[np.ix_(is_tested, is_tested)])
    p_value = float(chdtrc(len(tested), statistic))
    return ChiSquare(
        statistic, len(tested), p_value, method if design.independent else "robust Wald"
    )


def term_tests(model: "Model") -> pd.DataFrame:
    """Test each term after all those that do not contain it (type II tests)."""
    training = model.require_training("Tests of terms")
    if model.centred_covariance is None:
        raise SettingError(f"Terms cannot be tested in a model fitted by: {model.method}.")
    design, fit = training.design, training.fit
    encoding = design.encoding

    def test(position: int) -> ChiSquare:
        term = fit.terms[position]
        others = [
            t
            for t in fit.terms
            if t != term and not encoding.terms[t].contains(encoding.terms[term])
        ]
        start = fit.coefficients if len(others) == len(fit.terms) - 1 else None
        return added_columns_test(
            design,
            design.patterns,
            encoding.columns_of(others),
            encoding.term_columns[term],
            fit.firth,
            start,
        )

    tests = run_locally(test, len(fit.terms), "Tests of terms")
    return pd.DataFrame(tests, index=pd.Index(model.terms, name="term"), columns=ChiSquare._fields)
