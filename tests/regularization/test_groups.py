"""Categories and curves, which the penalty takes whole."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import analysis as an

FORMULA = "y ~ ns(age, 3) + stage + sex + site + noise"


def assert_optimal(model, data, weights):
    """Check the conditions for a minimum of the documented objective, in the raw columns."""
    design = model.training.dataset
    x, w = design.xt.T + design.encoding.centres, weights / weights.sum()
    slopes = model.coefficients()["estimate"].to_numpy()
    scores = x.T @ (w * (data["y"] - expit(x @ slopes)))
    assert abs(scores[0]) < 1e-8
    for columns in design.encoding.term_columns:
        root = np.linalg.cholesky(np.atleast_2d(np.cov(x[:, columns].T, aweights=w, ddof=0)))
        score, slope = np.linalg.solve(root, scores[columns]), root.T @ slopes[columns]
        lasso = model.strength * model.l1_ratio * np.sqrt(len(columns))
        if slope.any():
            pull = lasso / np.linalg.norm(slope) + model.strength * (1 - model.l1_ratio)
            np.testing.assert_allclose(score, pull * slope, atol=1e-6)
        else:
            assert np.linalg.norm(score) <= lasso + 1e-8


@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([14, 40, 200]),
    l1_ratio=st.sampled_from([0, 0.3, 1]),
    strength=st.sampled_from([1e-5, 1e-3, 0.03, 0.2]),
    effect=st.sampled_from([0, 1, 50]),
)
def test_the_fit_is_the_minimum(seed, n, l1_ratio, strength, effect):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(n, 12)) + random.normal(size=(n, 1))).add_prefix("x")
    data["x1"] = np.exp(2 * data["x1"])
    data["level"] = random.permutation(np.arange(n) % 4).astype(str)
    data["y"] = (effect * data["x0"] + random.logistic(size=n) > 0).astype(int)
    data.loc[:1, "y"] = [0, 1]
    weights = random.uniform(0.2, 3, n)
    settings = {"l1_ratio": l1_ratio, "strength": strength, "weights": weights}
    assert_optimal(an.penalized("y ~ . - x2 + ns(x2, 3)", data, **settings), data, weights)


def test_a_term_is_kept_or_dropped_whole(cohort):
    path = an.penalized(FORMULA, cohort).path_coefficients
    for prefix in ("ns(age", "stage", "site"):
        kept = path.loc[:, path.columns.str.startswith(prefix)] != 0
        assert set(kept.mean(axis=1)) == {0, 1}


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize(
    "formula", [FORMULA, "y ~ stage * sex + age * site", "y ~ ns(age, 2) * sex + stage:site"]
)
def test_no_reference_level_changes_a_risk(cohort, formula, l1_ratio):
    # Folds that lack a rare level must not fall back on the reference level either.
    cohort.loc[:1, ["stage", "site"]] = [["e", "p"], ["f", "s"]]
    cohort.loc[2, "site"] = "s"
    reference = {"stage": "e", "sex": "M", "site": "r"}
    first = an.penalized(formula, cohort, l1_ratio=l1_ratio, folds=4)
    second = an.penalized(formula, cohort, l1_ratio=l1_ratio, folds=4, reference=reference)
    assert first.terms == second.terms
    pd.testing.assert_frame_equal(first.path[:50], second.path[:50], atol=1e-5)
    pd.testing.assert_frame_equal(first.predict(), second.predict(), atol=1e-6)


def test_no_basis_changes_a_risk(cohort):
    # With no inner knot but a category's three values, both span the same functions.
    cohort["dose"] = cohort["stage"].map({"a": 1, "b": 2, "c": 5, "d": 5})
    risks = [
        an.penalized(f"y ~ {term} + noise", cohort, strength=0.03).predict()["estimate"]
        for term in ("factor(dose)", "poly(dose, 2)", "ns(dose, 2)")
    ]
    assert risks[0].nunique() >= 3
    np.testing.assert_allclose(risks[1:], [risks[0]] * 2, atol=1e-7)


def test_a_level_that_a_resample_lacks_gets_the_mean(cohort):
    training = an.penalized("y ~ stage", cohort, strength=0.01).training
    counts = (cohort["stage"] != "a").to_numpy(float)
    log_odds = training.recipe.fit(training.dataset, counts).log_odds_of(training.dataset)
    np.testing.assert_allclose(log_odds[counts == 0], log_odds[counts > 0].mean())


def test_a_combination_that_no_row_had_gets_no_risk(cohort):
    absent = (cohort["stage"] == "d") & (cohort["sex"] == "M")
    model = an.penalized("y ~ stage * sex", cohort[~absent], l1_ratio=0, strength=0.01)
    pd.testing.assert_series_equal(
        model.predict(cohort)["estimate"].isna(), absent, check_names=False
    )


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_effective_df_is_how_far_the_risks_follow_the_outcomes(cohort, l1_ratio):
    """Stein's sum of d(risk) / d(outcome), by moving a little of a row's weight to its twin."""
    data, step = cohort[:60], 1e-4
    twins = pd.concat([data, data.assign(y=1 - data["y"])], ignore_index=True)
    model = an.penalized("y ~ age + stage + site", twins, l1_ratio=l1_ratio, strength=0.03)
    design, recipe = model.training.dataset, model.training.recipe
    counts = np.repeat([1.0, 0.0], 60)
    fit = recipe.fit(design, counts)
    risks, total = expit(fit.log_odds_of(design)), 0
    for row, y in enumerate(data["y"]):
        moved = counts.copy()
        moved[[row, row + 60]] = 1 - step, step
        risk = expit(recipe.fit(design, moved).log_odds_of(design)[row])
        total += (risk - risks[row]) / (step * (1 - 2 * y))
    plain = an.penalized("y ~ age + stage + site", data, l1_ratio=l1_ratio, strength=0.03)
    assert plain.effective_df == pytest.approx(total, abs=0.01)
    assert plain.aic == pytest.approx(plain.deviance + 2 * total, abs=0.02)
