import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import chdtri, expit

import analysis as an

MAIN = "admit ~ gre + gpa + rank"


def test_profile_limits_match_r(r, applicants):
    table = an.logistic(MAIN, applicants).coefficients(ci="profile")
    for name, values in r["profile"].items():
        assert_allclose(table[name], values, rtol=1e-7)


def test_term_tests_and_variance_inflation_match_car(r, applicants):
    model = an.logistic("admit ~ gre * gpa + rank", applicants)
    assert_allclose(model.term_tests()["statistic"], r["term_tests"], rtol=1e-8)
    assert list(model.term_tests()["df"]) == [1, 1, 3, 1]
    assert_allclose(model.collinearity()["vif"], r["vif"], rtol=1e-7)


def test_influence_matches_r(r, applicants):
    table = an.logistic(MAIN, applicants).influence().head(12)
    for name, values in r["influence"].items():
        assert_allclose(table[name], values, rtol=1e-7)


def test_nested_models_get_the_likelihood_ratio_and_not_delong(trap):
    small, large = (an.logistic(f"y ~ {terms}", trap("13")) for terms in ("x1", "x1 + x2"))
    test = an.compare_models(small, large).tests.iloc[0]
    assert (test["method"], test["df"]) == ("likelihood ratio", 1)
    assert_allclose([test["statistic"], test["p_value"]], [9.2924668210, 0.002300981009], rtol=1e-8)
    assert test["auc_difference"] == pytest.approx(0.8481507824 - 0.8682432432)
    assert np.isnan(an.compare_auc(small.roc(), large.roc()).p_value)


def test_models_are_compared_on_shared_rows_and_a_line_is_nested_in_its_spline(smoking):
    a, b, c = (
        an.logistic(f"mscd ~ {terms}", smoking)
        for terms in ("eversmk + ns(lastage, 3)", "eversmk", "lastage")
    )
    comparison = an.compare_models(a, b, c)
    assert list(comparison.models["n"]) == [11684] * 3
    assert comparison.models["apparent_auc"].iloc[2] == pytest.approx(0.722610282, abs=1e-9)
    assert list(comparison.tests["method"]) == ["likelihood ratio", "likelihood ratio", "DeLong"]
    assert tuple(comparison.tests.loc[1, ["statistic", "df"]]) == (
        pytest.approx(194.0295, abs=5e-5),
        3,
    )
    assert "11,684 in place of 13,648" in repr(comparison)


def test_a_category_is_tested_whole(trap):
    model = an.logistic("y ~ x + factor(tier)", trap("16"))
    assert_allclose(
        model.term_tests().iloc[1][["statistic", "df", "p_value"]].astype(float),
        [27.2791913645, 3, 5.144932402e-06],
        rtol=1e-8,
    )
    assert model.aic == pytest.approx(135.0547833156)


def test_clustered_nested_models_get_a_robust_test(r, applicants):
    models = [an.logistic(f, applicants, cluster="school") for f in ("admit ~ gre + gpa", MAIN)]
    comparison = an.compare_models(*models)
    assert comparison.tests.loc[0, "statistic"] == pytest.approx(
        r["clustered"]["rank_wald"] / 3 * 42 / 44, rel=1e-7
    )
    assert comparison.tests.loc[0, "method"] == "robust Wald F on 3 and 42 df"
    assert "aic" not in comparison.models


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (slice(200, None), {}, "different rows"),
        (slice(200), {"event": 0}, "event"),
        (slice(200), {"weights": "w"}, "weights"),
    ],
)
def test_unlike_models_are_not_compared(applicants, rows, options, message):
    first = an.logistic("admit ~ gre", applicants.iloc[:200])
    with pytest.raises(an.AnalysisError, match=message):
        an.compare_models(first, an.logistic("admit ~ gpa", applicants.iloc[rows], **options))


def test_profile_limits_are_right_far_from_a_quadratic():
    random = np.random.default_rng(120)
    for _ in range(12):
        x = random.standard_t(1, (35, 3))
        y = x @ [2, -1, 0.3] + random.logistic(size=35) > 0
        model = an.logistic("y ~ .", pd.DataFrame(x).add_prefix("x").assign(y=y))
        if model.firth:
            continue
        table, x = model.coefficients("profile"), np.column_stack([np.ones(35), x])
        signed = np.where(y, 1, -1)[:, None] * x
        for column, limits in enumerate(table[["ci_low", "ci_high"]].to_numpy()):
            for limit in limits:
                least = least_deviance(np.delete(signed, column, 1), limit * signed[:, column])
                assert least - model.deviance == pytest.approx(chdtri(1, 0.05), abs=1e-5)


def least_deviance(signed, offset):
    def deviance(coefficients):
        margins = signed @ coefficients + offset
        return 2 * np.logaddexp(0, -margins).sum(), -2 * expit(-margins) @ signed

    return minimize(deviance, np.zeros(signed.shape[1]), jac=True, tol=1e-9).fun


def test_influence_needs_a_likelihood(applicants):
    with pytest.raises(an.AnalysisError, match="Influence: this needs standard errors"):
        an.maximize_auc("admit ~ gre + gpa", applicants).influence()
