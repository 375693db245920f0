import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import analysis as an
from analysis.regression.solver import newton

MAIN = "admit ~ gre + gpa + rank"


def estimates(model):
    return model.coefficients("wald")["estimate"].to_numpy()


def test_smoking_models_match_r(smoking):
    a = an.logistic("mscd ~ eversmk + ns(lastage, 3)", smoking)
    assert (a.n, a.events, a.left_out.reasons) == (11684, 1319, {"eversmk is missing": 1964})
    assert_allclose(
        estimates(a), [-4.612088536, 0.731865219, 2.652155976, 4.258681861, 2.704765516], atol=1e-9
    )
    assert a.deviance == pytest.approx(7339.494238, abs=1e-6)
    interval = a.roc().auc_ci(method="delong")
    assert_allclose(
        [interval.estimate, interval.ci_low, interval.ci_high],
        [0.743108094, 0.730328817, 0.755887370],
        atol=1e-9,
    )
    rows = an.common_rows([a.formula], smoking)
    others = [
        an.logistic(f"mscd ~ {terms}", rows).roc().auc
        for terms in ("eversmk + lastage", "eversmk", "lastage")
    ]
    assert_allclose(others, [0.742143528, 0.559015348, 0.722610282], atol=1e-9)


def test_the_survey_rows_give_the_same_model_as_the_bundled_counts(published, smoking):
    formula = "mscd ~ eversmk + ns(lastage, 3)"
    survey = published("nmes1987")
    assert_allclose(
        estimates(an.logistic(formula, survey)),
        estimates(an.logistic(formula, smoking)),
        rtol=1e-10,
    )


def test_admissions_match_the_published_figures(admissions):
    model = an.logistic("admit ~ gre + gpa + C(rank)", admissions)
    assert_allclose(
        estimates(model),
        [-3.989979, 0.002264, 0.804038, -0.675443, -1.340204, -1.551464],
        atol=5e-7,
    )
    assert model.deviance == pytest.approx(458.52, abs=0.005)
    assert model.roc().auc == pytest.approx(0.692841, abs=5e-7)
    typical = pd.DataFrame({"rank": [1, 2, 3, 4], **admissions[["gre", "gpa"]].mean()})
    assert_allclose(
        model.predict(typical)["estimate"], [0.5166016, 0.3522846, 0.2186120, 0.1846684], atol=5e-8
    )
    # R's confint interpolates the profile, which is good to four places.
    limits = np.log(model.odds_ratios().loc["gpa", ["ci_low", "ci_high"]])
    assert_allclose(limits, [0.1602959, 1.4641427], atol=5e-5)


def test_formulas_give_the_coefficients_and_predictions_of_r(r, applicants):
    new = pd.DataFrame(
        {
            "gre": [150, 600, 900],
            "gpa": [2, 3.3, 4.5],
            "rank": [1, 2, 4],
            "band": ["low", "low", "high"],
        }
    )
    for formula, expected in r["fits"].items():
        model = an.logistic(formula, applicants)
        found = {
            **model.coefficients(),
            **model.predict(new).drop(columns="estimate"),
            "deviance": model.deviance,
        }
        for name, values in expected.items():
            assert_allclose(found[name], values, rtol=1e-7, err_msg=f"{formula}: {name}")


def test_restricted_cubic_splines_fit_as_in_rms(r, applicants):
    model = an.logistic("admit ~ rcs(gre, 4) + rcs(gpa, c(2.8, 3.3, 3.8))", applicants)
    assert model.deviance == pytest.approx(r["rcs_deviance"], rel=1e-10)


@pytest.mark.parametrize(
    ("column", "event"),
    [
        ("y01", None),
        ("y12", 2),
        ("y12", "2"),
        ("yes_no", None),
        ("flag", None),
        ("flag", "true"),
        ("status", None),
    ],
)
def test_every_coding_of_the_outcome_gives_the_same_model(trap, column, event):
    model = an.logistic(f"{column} ~ x", trap("06"), event=event)
    assert model.events == 18
    assert_allclose(estimates(model), [-0.9132859988, 2.3052001555], atol=1e-9)
    assert model.roc().auc == pytest.approx(347 / 396)


@pytest.mark.parametrize(
    ("column", "message"), [("y12", "Which value"), ("mixed_case", "'Yes'"), ("three", "'unknown'")]
)
def test_an_unclear_outcome_is_refused_with_its_values(trap, column, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.logistic(f"{column} ~ x", trap("06"))


def test_frequencies_match_r(trap):
    model = an.logistic("y ~ .", trap("11"), frequency="count")
    assert (model.n, model.terms) == (140, ["dose"])
    expected = [[-4.0702787670, 0.6488353840], [1.5052431657, 0.2369216785]]
    assert_allclose(model.coefficients()[["estimate", "std_error"]], expected, atol=1e-9)
    assert model.roc().auc == pytest.approx(0.8582339402, abs=1e-9)


@pytest.mark.parametrize("options", [{}, {"firth": True}, {"weights": "w"}, {"cluster": "school"}])
def test_frequencies_equal_repeated_rows(applicants, options):
    applicants["k"] = np.random.default_rng(1).integers(0, 4, len(applicants))
    formula = "admit ~ ns(gpa, 3) + poly(gre, 2) + rank + scale(gre):scale(gpa)"
    counted = an.logistic(formula, applicants, frequency="k", **options)
    repeated = an.logistic(
        formula, applicants.loc[applicants.index.repeat(applicants["k"])], **options
    )
    assert_allclose(
        counted.coefficients(standardized=True), repeated.coefficients(standardized=True), rtol=1e-6
    )
    assert (counted.n, counted.bic) == (repeated.n, pytest.approx(repeated.bic))


def test_robust_errors_match_the_sandwich_package(r, applicants):
    weighted = an.logistic(MAIN, applicants, weights="w").coefficients()
    assert_allclose(weighted["estimate"], r["weighted"]["estimate"], rtol=1e-9)
    assert_allclose(weighted["std_error"], r["weighted"]["std_error"], rtol=1e-7)
    both = an.logistic(MAIN, applicants, weights=applicants["w"] * 1e4, cluster="school")
    assert_allclose(both.coefficients()["std_error"], r["weighted"]["clustered"], rtol=1e-7)
    clustered = an.logistic(MAIN, applicants, cluster="school")
    assert_allclose(clustered.coefficients()["std_error"], r["clustered"]["std_error"], rtol=1e-7)
    assert clustered.term_tests().loc["rank", "statistic"] == pytest.approx(
        r["clustered"]["rank_wald"] / 3 * 42 / 44, rel=1e-7
    )
    with pytest.raises(an.AnalysisError, match="true likelihood"):
        clustered.odds_ratios(ci="profile")


@given(st.integers(-12, 12), st.sampled_from([0, 1e3, 1e7]))
def test_units_and_origin_do_not_matter(power, origin):
    data = an.load_example("admissions")
    moved = data.assign(gre=(data["gre"] + origin) * 10.0**power)
    formula = "admit ~ ns(gre, 2) + gpa + gre:gpa"
    assert_allclose(
        an.logistic(formula, moved).predict()["estimate"],
        an.logistic(formula, data).predict()["estimate"],
        atol=1e-8,
    )


def test_a_cubic_in_calendar_years_is_not_taken_for_redundant(admissions):
    data = admissions.assign(year=1995 + admissions["gre"] // 20)
    raw = an.logistic("admit ~ year + I(year^2) + I(year^3)", data)
    assert raw.deviance == pytest.approx(
        an.logistic("admit ~ poly(year, 3)", data).deviance, abs=1e-6
    )


def test_dates_count_in_days(admissions):
    data = admissions.assign(
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(admissions["gre"], "D")
    )
    assert estimates(an.logistic("admit ~ day", data))[1] == pytest.approx(
        estimates(an.logistic("admit ~ gre", data))[1]
    )


def test_redundant_terms_are_named_and_change_nothing(applicants):
    applicants = applicants.assign(total=applicants["gre"] / 3 + applicants["gpa"], same=7, one="a")
    model = an.logistic(f"{MAIN} + total + same + one", applicants)
    assert model.n_parameters == 6
    assert np.isnan(estimates(model)[6:]).all()
    assert_allclose(estimates(model)[:6], estimates(an.logistic(MAIN, applicants)), rtol=1e-9)
    notes = " ".join(model.notes)
    assert "total is redundant and has no estimate: it follows exactly from gre and gpa" in notes
    assert "same is redundant" in notes
    assert "one has only one level" in notes
    assert model.predict()["estimate"].notna().all()


def test_standardized_coefficients_follow_the_sas_formula(admissions):
    table = an.logistic("admit ~ gre + gpa", admissions).coefficients(standardized=True).iloc[1:]
    assert_allclose(
        table["standardized"],
        table["estimate"] * admissions[["gre", "gpa"]].std() / (np.pi / 3**0.5),
    )


def test_a_fit_in_parts_on_threads_agrees_with_statsmodels():
    from statsmodels.discrete.discrete_model import Logit

    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.normal(size=(2 * newton.PART_ROWS + 77, 8)), columns=list("abcdefgh"))
    y = rng.random(len(data)) < 1 / (1 + np.exp(2 - data["a"] + 3 * data["b"]))
    expected = Logit(y * 1.0, np.column_stack([np.ones(len(data)), data])).fit(disp=0, tol=1e-12)
    model = an.logistic("y ~ .", data.assign(y=y))
    assert_allclose(estimates(model), expected.params, atol=1e-10)
    assert_allclose(model.covariance, expected.cov_params(), atol=1e-13)
    assert model.deviance == pytest.approx(-2 * expected.llf, rel=1e-12)


@pytest.mark.parametrize("options", [{}, {"weights": "w", "cluster": "school"}])
def test_to_statsmodels_carries_the_fit_over(applicants, options):
    model = an.logistic(MAIN, applicants, **options)
    result = model.to_statsmodels()
    assert_allclose(
        np.column_stack([result.params, result.bse]),
        model.coefficients()[["estimate", "std_error"]],
        rtol=1e-7,
    )


def test_editing_the_frame_afterwards_does_not_reach_the_model(admissions):
    model = an.logistic("admit ~ gre", admissions)
    before = model.roc().auc
    admissions.loc[:200, "admit"] = 0
    assert model.roc().auc == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.iloc[:0], "no rows"),
        (lambda d: d.assign(admit=0), "exactly two values"),
        (lambda d: d.assign(gre=np.nan), "gre is missing in 400"),
        (lambda d: d.assign(gre=d["gre"].where(d["admit"] == 0)), "has admit = 1"),
        (lambda d: d.assign(gre=d["gre"].where(d.index != 5, np.inf)), "infinite.* row 5"),
        (lambda d: d.assign(gre=[f"id-{i}" for i in d.index]), "identifier"),
        (lambda d: d.assign(gre=d["gre"].astype(str).where(d.index != 5, "absent")), "absent"),
        (lambda d: d.rename(columns={"gpa": "gre"}), "2 columns are called"),
        (lambda d: d.to_numpy(), "DataFrame"),
    ],
)
def test_bad_data_gets_a_clear_error(admissions, change, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.logistic("admit ~ gre", change(admissions))
