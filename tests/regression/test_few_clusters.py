import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats
from statsmodels.genmod.families import Binomial

import analysis as an


def sandwich_errors(formula, data, groups):
    """statsmodels' errors, with only the factor G / (G - 1)."""
    options = {"groups": groups, "use_correction": False}
    fit = smf.glm(formula, data, family=Binomial()).fit(cov_type="cluster", cov_kwds=options)
    n_clusters = len(set(groups))
    return fit.bse.to_numpy() * np.sqrt(n_clusters / (n_clusters - 1))


@pytest.mark.parametrize("n_clusters", [2, 4, 6, 15, 40, 200])
def test_no_interval_is_narrower_than_the_sandwich_with_t(admissions, n_clusters):
    site = np.random.default_rng(n_clusters).permutation(400) % n_clusters
    table = an.logistic("admit ~ gre + gpa", admissions, cluster=site).coefficients()
    assert (table["std_error"] >= sandwich_errors("admit ~ gre + gpa", admissions, site)).all()
    t = stats.t(n_clusters - 1)
    assert_allclose(table["ci_high"] - table["estimate"], t.ppf(0.975) * table["std_error"])
    assert_allclose(table["p_value"], 2 * t.sf(table["statistic"].abs()))


def test_many_small_clusters_have_the_usual_sandwich():
    generator = np.random.default_rng(0)
    data = pd.DataFrame({"x": generator.random(4000), "y": generator.integers(2, size=4000)})
    pair = np.arange(4000) // 2
    found = an.logistic("y ~ x", data, cluster=pair).coefficients()["std_error"]
    assert_allclose(found, sandwich_errors("y ~ x", data, pair), rtol=1e-7)


def test_a_test_with_more_df_than_the_clusters_give_is_refused(applicants):
    site = np.arange(400) % 3
    small, model = (
        an.logistic(formula, applicants, cluster=site)
        for formula in ("admit ~ rcs(gpa, 5)", "admit ~ rcs(gpa, 5) + gre + rank")
    )
    tests = model.term_tests()
    assert tests.loc["rank", ["statistic", "p_value"]].isna().all()
    assert tests.loc["rank", "method"] == "none: it needs 3 df, and the clusters give 2"
    assert tests.loc["gre", "p_value"] == approx(model.coefficients().loc["gre", "p_value"])
    assert model.nonlinearity_tests()["p_value"].isna().all()
    assert an.compare_models(small, model).tests["p_value"].isna().all()
    assert "too few to test a refit" in str(model.closed_test(applicants, cluster=site))


def test_a_coefficient_of_one_cluster_alone_does_not_claim_certainty(admissions):
    data = admissions.assign(site=np.arange(400) % 5)
    plain, clustered = (
        an.logistic("admit ~ factor(site)", data, cluster=cluster).coefficients()["std_error"]
        for cluster in (None, "site")
    )
    assert_allclose(clustered, plain, rtol=1e-6)


def test_a_saved_model_keeps_its_df(applicants, tmp_path):
    model = an.logistic("admit ~ rcs(gpa, 4) + gre", applicants, cluster=np.arange(400) % 6)
    model.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    assert loaded.contrast("gpa", 3, 3.5).df == 5
    pd.testing.assert_frame_equal(loaded.coefficients(), model.coefficients())
    pd.testing.assert_frame_equal(loaded.nonlinearity_tests(), model.nonlinearity_tests())
    assert loaded.nonlinearity_tests()["method"].tolist() == ["Wald F on 2 and 4 df"]
