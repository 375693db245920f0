"""Fits whose matrix is mostly the indicators of levels, which the solver keeps in sparse form."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import analysis as an
from analysis.regression.solver.firth import leverage
from analysis.regression.solver.newton import Likelihood, inverse_root


def sites(n_rows, n_levels, seed=0):
    random = np.random.default_rng(seed)
    site, x = random.integers(n_levels, size=n_rows), random.normal(size=n_rows)
    risk = expit(x + random.normal(0, 0.4, n_levels)[site])
    return pd.DataFrame(
        {
            "y": (random.random(n_rows) < risk).astype(int),
            "site": [f"s{level:03}" for level in site],
            "region": [f"r{level % 3}" for level in site],
            "x": 1e4 * x + 5e4,
            "z": random.normal(size=n_rows),
            "dose": random.exponential(size=n_rows) * (random.random(n_rows) < 0.1),
        }
    )


def test_estimates_and_errors_are_those_of_statsmodels():
    data = sites(3_000, 60)
    model = an.logistic("y ~ site + x + dose + offset(z)", data)
    assert model.require_training("").dataset.patterns.sparse_rows(60)
    ours = model.coefficients().dropna(subset="std_error").query("std_error > 0")
    theirs = smf.logit("y ~ site + x + dose", data, offset=data["z"]).fit(disp=False, tol=1e-12)
    np.testing.assert_allclose(ours["estimate"], theirs.params, rtol=1e-7)
    np.testing.assert_allclose(ours["std_error"], theirs.bse, rtol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_sums_and_leverages_of_some_columns_are_those_of_the_matrix(seed):
    random = np.random.default_rng(seed)
    model = an.logistic("y ~ site + x + dose", sites(2_000, 70, seed))
    patterns = model.require_training("").dataset.patterns
    columns = random.permutation(len(patterns.xt))[:55]
    coefficients = random.normal(size=len(patterns.xt)) / patterns.column_sizes
    weights = random.poisson(1, len(patterns.y)).astype(float)
    likelihood = Likelihood(patterns, weights, columns)
    assert likelihood.sparse
    score, information = likelihood.derivatives(coefficients)

    x = patterns.xt[columns].T
    risks = expit(x @ coefficients[columns])
    rooted = x * np.sqrt(weights * risks * (1 - risks))[:, None]
    np.testing.assert_allclose(score, x.T @ (weights * (patterns.y - risks)), rtol=1e-9)
    np.testing.assert_allclose(information, np.tril(rooted.T @ rooted), rtol=1e-8)
    hat = (np.linalg.qr(rooted)[0] ** 2).sum(axis=1)
    np.testing.assert_allclose(leverage(likelihood, inverse_root(information)[0]), hat, atol=1e-10)


def test_redundant_columns_are_found_among_many_rows():
    data = sites(120_000, 50).assign(total=lambda d: d["x"] + d["z"])
    model = an.logistic("y ~ site + region + x + z + total", data)
    assert model.coefficients()["estimate"].isna().sum() == 3
