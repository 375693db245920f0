import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog, minimize
from scipy.special import expit

import analysis as an


def is_separated(x, y):
    """Albert and Anderson's criterion, as a linear programme."""
    signed = np.column_stack([np.ones(len(y)), x]) * np.where(y, 1, -1)[:, None]
    return -linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1)).fun > 1e-7


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(6, 60), rng.integers(1, 7)
    kinds = [
        lambda: rng.normal(size=n),
        lambda: 1.0 * (rng.random(n) < 0.15),
        lambda: 1.0 * rng.integers(0, 3, n),
        lambda: rng.lognormal(0, 2, n),
    ]
    x = np.column_stack([kinds[kind]() for kind in rng.integers(0, 4, p)])
    y = rng.logistic(size=n) < np.clip(x, -5, 5) @ rng.normal(0, 1.5, p)
    y[:2] = True, False
    return x, y


def test_the_verdict_agrees_with_a_linear_programme():
    verdicts = []
    for seed in [*range(150), 3004]:
        x, y = random_case(seed)
        model = an.logistic("y ~ .", pd.DataFrame(x).add_prefix("x").assign(y=y))
        assert model.firth == bool(model.separating) == is_separated(x, y), seed
        verdicts.append(model.firth)
    assert 30 < sum(verdicts) < 120


def test_a_far_point_does_not_lose_a_profile_limit():
    x, y = random_case(427)
    data = pd.DataFrame(x).add_prefix("x").assign(y=y)
    model = an.logistic("y ~ .", data)
    offset = model.coefficients("profile").loc["x3", "ci_high"] * x[:, 3]
    others = np.column_stack([np.ones(len(y)), x[:, :3]])
    refit = minimize(
        lambda b: 2 * np.logaddexp(0, np.where(y, -1, 1) * (others @ b + offset)).sum(), np.zeros(4)
    )
    assert refit.fun - model.deviance == pytest.approx(3.841459, abs=1e-5)


def test_quasi_separation_is_named_and_fitted_as_logistf_does(r, trap):
    model = an.logistic("y ~ x + sign", trap("14"))
    assert model.separating == ("sign",)
    assert "separated by sign" in repr(model)
    asked = an.logistic("y ~ x + sign", trap("14"), firth=True)
    for name, values in r["firth_separated"].items():
        assert_allclose(asked.coefficients()[name], values, rtol=1e-6)
        assert_allclose(model.coefficients()[name].iloc[1:], values[1:], rtol=1e-6)


def test_risks_under_separation_average_to_the_event_rate(trap):
    data = trap("14")
    model = an.logistic("y ~ x + sign", data)
    # From flic() in R's logistf.
    assert model.coefficients()["estimate"].iloc[0] == pytest.approx(-0.1883108797, abs=1e-9)
    weights = 1 + data.index.to_numpy() % 3
    risks = an.logistic("y ~ x + sign", data, weights=weights).predict()["estimate"]
    assert risks @ weights == pytest.approx(data["y"] @ weights)


def test_firth_on_request_matches_logistf(r, applicants):
    model = an.logistic("admit ~ gre + gpa + rank", applicants, firth=True)
    assert model.separating == ()
    for name, values in r["firth_admissions"].items():
        assert_allclose(model.coefficients()[name], values, rtol=1e-6)


def test_terms_that_separate_only_together_are_named(trap):
    assert an.logistic("y ~ x + u + v", trap("14")).separating == ("u", "v")
    with pytest.raises(an.AnalysisError, match="separated by u and v"):
        an.logistic("y ~ u + v", trap("14"), firth=False)


def test_a_reference_level_without_events_is_separation(applicants):
    applicants.loc[applicants["rank"] == 1, "admit"] = 0
    assert an.logistic("admit ~ gre + rank", applicants).separating == ("rank",)


@pytest.mark.parametrize("far", [60, 1e4, 1e9])
def test_a_far_point_is_not_separation(trap, far):
    data = trap("14")
    data.loc[0, "x_far"] = far
    model = an.logistic("y ~ x_far", data, firth=False)
    assert_allclose(model.coefficients()["estimate"], [0.0554493737, 1.0218777246], atol=1e-9)


def penalized_profile(x, y, slopes):
    """The least penalized deviance at each slope, over a fine grid of intercepts."""
    least = []
    for slope in slopes:
        eta = np.linspace(-8, 8, 4001)[:, None] + slope * x
        w = expit(eta) * expit(-eta)
        determinant = w.sum(axis=1) * (w @ x**2) - (w @ x) ** 2
        least.append((2 * (np.logaddexp(0, eta) - y * eta).sum(axis=1) - np.log(determinant)).min())
    return np.array(least)


@pytest.mark.parametrize("far", [24, 60, 120])
def test_firth_passes_the_lower_top_that_a_far_point_makes(far):
    x, y = np.array([-4, -3, -2, -1, -0.5, 0.5, 1, 2, 3, far]), np.repeat([0, 1], 5)
    row = an.logistic("y ~ x", pd.DataFrame({"x": x, "y": y})).coefficients("profile").loc["x"]
    slopes = np.r_[np.linspace(-0.2, 0.2, 81), np.linspace(0.25, 8, 156)]
    grid = penalized_profile(x, y, slopes)
    top, low, high, zero = penalized_profile(x, y, [row.estimate, row.ci_low, row.ci_high, 0])
    assert top <= grid.min() + 1e-5
    assert_allclose([low - top, high - top], 3.841459, atol=1e-4)
    assert row.statistic**2 == pytest.approx(zero - top, abs=1e-4)
    accepted = slopes[grid < top + 3.84]
    assert row.ci_low < accepted.min() < accepted.max() < row.ci_high


def test_clusters_do_not_make_two_separated_rows_significant():
    # Two events in two rows, among events at one half, have a chance of one in four.
    data = pd.DataFrame({"y": np.arange(200) % 2, "rare": 0, "family": np.arange(200) // 2})
    data.loc[[1, 101], "rare"] = 1
    plain, robust = (
        an.logistic("y ~ rare", data, cluster=c).coefficients().loc["rare"]
        for c in (None, "family")
    )
    assert robust["std_error"] >= plain["std_error"]
    assert robust["p_value"] > 0.2
