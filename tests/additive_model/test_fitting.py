"""The fit and its covariance, against dense matrices and general-purpose optimizers."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import expit

from analysis.additive_model import matrix, uncertainty
from analysis.additive_model.fitting.dependence import design_effects
from analysis.additive_model.fitting.learner import Settings, learn
from analysis.models.by_column.sample import Sample
from analysis.models.by_column.variables import Labels, Numbers


def problem(n, n_numbers, **settings):
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n_numbers, n))
    events = rng.random(n) < expit(np.sin(2 * x[0]) + x[1] * x[2])
    x[1, ::9] = np.nan
    group = Labels("group", rng.integers(-1, 3, n), ("a", "b", "c"))
    variables = [*(Numbers(f"x{j}", values) for j, values in enumerate(x)), group]
    sample = Sample(events.astype(float), rng.integers(1, 4, n).astype(float))
    return learn(variables, sample, Settings(**settings))


def dense(solver):
    """Write out the matrix from the definition of a hat function."""
    blocks = []
    for term in solver.terms:
        hats = np.ones((len(solver.sample.mass), 1))
        for axis, positions in zip(term.axes, term.positions, strict=False):
            own = np.maximum(0, 1 - np.abs(positions[:, None] - np.arange(len(axis))))
            hats = np.einsum("ia,ib->iab", hats, own).reshape(len(own), -1)
        blocks.append(hats @ term.basis)
    return np.hstack(blocks)


def optimum(solver, constraints=()):
    x, sample = dense(solver) * np.sqrt(solver.shrinkage.variances), solver.sample

    def loss(b):
        log_odds = solver.offset + x @ b
        value = sample.mass @ (np.logaddexp(0, log_odds) - sample.events * log_odds) + b @ b / 2
        return value, x.T @ (sample.mass * (expit(log_odds) - sample.events)) + b

    options = {"maxiter": 1000, "ftol": 1e-12}
    start = np.zeros(x.shape[1])
    found = minimize(
        loss, start, jac=True, method="SLSQP", constraints=constraints, options=options
    )
    return solver.offset + x @ found.x


@pytest.fixture(scope="module", params=["tall", "wide"])
def solver(request):
    size = (500, 3) if request.param == "tall" else (40, 25)
    solver = problem(*size, pairs=(("x1", "x2"), ("x0", "group")))
    assert solver.curvature.by_rows == (request.param == "wide")
    return solver


def test_the_fit_maximizes_the_penalized_likelihood(solver):
    assert_allclose(solver.log_odds, optimum(solver), atol=2e-4)


def test_the_information_is_that_of_the_dense_matrix(solver):
    x, weights = dense(solver), solver.sample.mass
    assert_allclose(solver.matrix.products(weights), x.T * weights @ x, atol=1e-9)
    assert_allclose(solver.matrix.information(weights), x.T * weights @ x, atol=1e-9)


@pytest.mark.parametrize("most_nodes", [0, 10_000])
def test_variances_are_those_of_the_inverse_curvature(solver, most_nodes, monkeypatch):
    monkeypatch.setattr(uncertainty, "MOST_NODES", most_nodes)
    capped = uncertainty.uncertainty_of(solver)
    assert capped.lessons.shape[1] <= solver.sample.counts.sum() / 4
    monkeypatch.setattr(uncertainty, "PEOPLE_A_DIRECTION", 1)
    x, risks = dense(solver), expit(solver.log_odds)
    information = x.T * (solver.sample.mass * risks * (1 - risks)) @ x
    penalty = np.diag(1 / solver.shrinkage.variances)
    covariance = np.linalg.inv(information + penalty / uncertainty.PRIOR_WIDENING)
    expected = np.einsum("ij,jk,ik->i", x, covariance, x)
    compact = uncertainty.uncertainty_of(solver)
    ratios = compact.variances(solver.matrix.hats) / expected
    assert 1 - 1e-9 < ratios.min() <= ratios.max() < 1 / (1 - uncertainty.LEAST_TAUGHT)
    assert (capped.variances(solver.matrix.hats) > expected * (1 - 1e-9)).all()
    df = np.trace(np.linalg.solve(information + penalty, information))
    assert sum(compact.effective_df) == pytest.approx(df)

    monkeypatch.setattr(uncertainty, "LEAST_TAUGHT", 0)
    whole = uncertainty.uncertainty_of(solver)
    assert_allclose(whole.variances(solver.matrix.hats), expected, rtol=1e-7)
    basis = block_diag(*(term.basis for term in solver.terms))[1 : 1 + len(whole.roots[1])]
    at_nodes = whole.effect_variances(1, np.eye(len(basis)))
    assert_allclose(at_nodes, np.diag(basis @ covariance @ basis.T), rtol=1e-7, atol=1e-12)


def test_a_monotone_fit_is_the_constrained_maximum():
    solver = problem(400, 3, signs={"x0": 1}, search=False)
    curve = solver.terms[1]
    steps = np.diff(curve.basis[: len(curve.axes[0].knots)], axis=0)
    rows = np.zeros((len(steps), solver.matrix.n_columns))
    rows[:, 1 : 1 + steps.shape[1]] = steps
    rows *= np.sqrt(solver.shrinkage.variances)
    rising = {"type": "ineq", "fun": lambda b: rows @ b, "jac": lambda b: rows}
    assert_allclose(solver.log_odds, optimum(solver, [rising]), atol=2e-4)
    assert np.abs(solver.log_odds - optimum(solver)).max() > 0.1


def test_a_thinned_curvature_leads_to_the_same_maximum(monkeypatch):
    monkeypatch.setattr(matrix, "THINNED_ROWS", 300)
    solver = problem(1500, 3)
    assert np.count_nonzero(solver.matrix.hats.thinned(solver.sample.mass)) < 400
    assert_allclose(solver.log_odds, optimum(solver), atol=5e-4)


@pytest.mark.parametrize(("clustered", "cells"), list(product([False, True], [500, 2**20])))
def test_design_effects_compare_two_variances_of_the_score(clustered, cells, monkeypatch):
    monkeypatch.setattr(matrix, "CHUNK_CELLS", cells)
    solver, rng = problem(200, 3), np.random.default_rng(0)
    events = solver.sample.events
    clusters = (10 * events + rng.integers(0, 10, 200)).astype(int) if clustered else None
    sample = Sample(events, np.ones(200), rng.lognormal(size=200), clusters)
    scores = dense(solver) * (events - 0.4)[:, None]
    scores -= np.average(scores, axis=0, weights=sample.mass)
    units = np.arange(200) if clusters is None else clusters
    totals = np.array([sample.mass[units == u] @ scores[units == u] for u in set(units)])
    ratio = (totals**2).sum(axis=0) / (sample.mass @ scores**2) * (20 / 19 if clustered else 1)
    found = design_effects(solver.matrix, sample, np.full(200, 0.4))
    assert_allclose(found, np.maximum(ratio, 1))
    assert found.max() > 1.2
