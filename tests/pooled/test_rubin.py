"""Pooling over completed data sets, against mice, mitml, marginaleffects, survey and logistf."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

import analysis as an
from analysis.core.notes import code_of
from analysis.models.rubin import d1_df

REFERENCE = Path(__file__).parent.parent / "reference"
R = json.loads((REFERENCE / "pooling.json").read_text())
LONG = pd.read_csv(REFERENCE / "pooling_long.csv")
FRAMES = [frame for number, frame in LONG.groupby(".imp") if number]
FORMULA = "admit ~ gre + gpa * band + factor(rank)"
PERSON = pd.DataFrame({"gre": [600], "gpa": 3.5, "band": "b", "rank": 2})


@pytest.fixture(scope="module")
def model():
    return an.logistic(FORMULA, LONG, impute=".imp")


def scalar(found):
    return [found.estimate, found.std_error, found.df, found.ci_low]


def codes(model):
    return [code_of(note) for note in model.notes]


def test_coefficients_are_those_of_mice(model):
    table = model.coefficients()
    for column, expected in R["coefficients"].items():
        assert_allclose(table[column], expected, rtol=1e-6, err_msg=column)
    assert model.n == 200
    pd.testing.assert_frame_equal(an.logistic(FORMULA, FRAMES).coefficients(), table)


def test_a_survey_has_its_own_complete_data_df():
    frames = [frame.assign(side=frame["school"] % 2) for frame in FRAMES]
    design = {"weights": "w", "cluster": "school", "strata": "side"}
    table = an.logistic("admit ~ gre + gpa + factor(rank)", frames, **design).coefficients()
    for column, expected in R["survey"].items():
        assert_allclose(table[column], expected, rtol=1e-5, err_msg=column)


def test_firth():
    model = an.logistic("admit ~ gre + gpa + factor(rank)", FRAMES, firth=True)
    assert_allclose(model.coefficients()["estimate"], R["firth"], rtol=1e-6)


def test_terms_are_tested_by_d1(model):
    tests = model.term_tests().rename({"factor(rank)": "rank"})
    for term, (statistic, df, second_df, p_value) in R["tests"].items():
        found = tests.loc[term]
        assert_allclose(
            found[["statistic", "df", "p_value"]].tolist(), [statistic, df, p_value], 1e-5
        )
        assert f"{df} and {second_df:.0f} df" in found["method"]


def test_nested_models_and_curves_are_tested_by_d1(model):
    nested = an.compare_models(an.logistic("admit ~ gre", FRAMES[0]), model).tests.iloc[0]
    assert_allclose([nested["statistic"], nested["p_value"]], R["nested"][::3], rtol=1e-6)
    curve = "admit ~ gre + ns(gpa, knots=c(3.2, 3.6), Boundary.knots=c(2.5, 4))"
    bends = an.logistic(curve, FRAMES).nonlinearity_tests().iloc[0]
    assert_allclose([bends["statistic"], bends["p_value"]], R["nonlinear"][::3], rtol=1e-6)
    other = an.logistic("admit ~ w + gpa", FRAMES)
    assert an.compare_models(other, model).tests["p_value"].isna().all()


def test_a_risk_and_a_contrast_have_their_own_df(model):
    estimate, error, _, low = R["risk"]
    risk = model.predict(PERSON).iloc[0]
    assert_allclose(
        risk[["log_odds", "log_odds_std_error", "ci_low"]].tolist(),
        [estimate, error, expit(low)],
        rtol=1e-6,
    )
    found = model.contrast("gpa", 3, 4, at={"band": "b"})
    assert_allclose(
        [np.log(found.estimate), found.df, np.log(found.ci_low)], np.delete(R["contrast"], 1), 1e-6
    )


def test_average_effects_are_pooled_over_the_completed_rows(model):
    # marginaleffects differentiates numerically.
    assert_allclose(scalar(model.average_effect("gpa", 3, 3.8)), R["difference"], rtol=1e-4)
    ratio = model.average_effect("gpa", 3, 3.8, "ratio")
    assert_allclose(np.log([ratio.estimate, ratio.ci_low]), R["ratio"][::3], rtol=1e-4)
    by_band = model.average_effect("gpa", 3, 3.8, by="band")
    assert_allclose([scalar(by_band[band]) for band in "ab"], R["by_band"], rtol=1e-4)
    assert_allclose([by_band.test.statistic, by_band.test.p_value], R["equal_effects"], rtol=1e-4)


def test_a_prevalence_moves_the_standardized_risks():
    model = an.logistic("admit ~ gre + gpa", FRAMES, prevalence=0.05)
    each = [
        an.logistic("admit ~ gre + gpa", frame, prevalence=0.05).average_effect("gpa", 3, 4)
        for frame in FRAMES
    ]
    assert_allclose(model.average_effect("gpa", 3, 4).estimate, np.mean(list(map(float, each))))


def test_knots_are_the_same_in_every_completed_set():
    model = an.logistic("admit ~ rcs(gpa, 3)", FRAMES)
    knots = ", ".join(map(repr, model.encoding.factors[0].knots))
    fixed = [an.logistic(f"admit ~ rcs(gpa, c({knots}))", frame) for frame in FRAMES]
    expected = np.mean([own.predict(PERSON)["log_odds"] for own in fixed])
    assert_allclose(model.predict(PERSON)["log_odds"], expected)


def test_a_saved_model_keeps_its_degrees_of_freedom(model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.coefficients(), model.coefficients())
    pd.testing.assert_frame_equal(loaded.predict(PERSON), model.predict(PERSON), check_exact=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.aic,
        lambda model: model.bic,
        lambda model: model.influence(),
        lambda model: model.to_statsmodels(),
        lambda model: model.odds_ratios("profile"),
        lambda model: model.predict(),
        lambda model: model.design_matrix(),
        lambda model: model.roc(),
        an.cross_validate,
        an.optimism,
        lambda model: an.cross_validate(model.completed_model(0)),
    ],
)
def test_what_pooling_makes_meaningless_is_refused(model, call):
    with pytest.raises(an.AnalysisError, match=r"imputation|completed data set"):
        call(model)


def test_equal_sets_give_the_sample_size_and_inflation_of_one():
    one, pooled = (an.logistic(FORMULA, data) for data in (FRAMES[0], [FRAMES[0]] * 2))
    assert an.minimum_sample_size(pooled).n == an.minimum_sample_size(one).n
    assert_allclose(pooled.collinearity(), one.collinearity())


def test_other_data_can_validate_it(model, admissions):
    assert an.validate(model, admissions[200:].assign(band="a")).to_frame().size


def test_separation_in_one_set_brings_firth_to_all():
    x = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1])
    y = np.array([0, 0, 0, 1, 1, 0, 1, 1, 1, 1])
    frames = [pd.DataFrame({"y": y, "x": own}) for own in (np.r_[1, x[1:]], x)]
    model = an.logistic("y ~ x", frames)
    # Firth's slope for a two-by-two table adds a half to each cell.
    slopes = [np.log(4.5 * 3.5 / (1.5 * 2.5)), np.log(4.5 * 4.5 / (0.5 * 2.5))]
    assert_allclose(model.coefficients().loc["x", "estimate"], np.mean(slopes), rtol=1e-6)
    assert model.separating == ("x",)
    with pytest.raises(an.AnalysisError, match="separated by x"):
        an.logistic("y ~ x", frames, firth=False)


def test_a_cell_that_one_set_lacks_has_no_estimate():
    frames = [frame.copy() for frame in FRAMES]
    frames[2].loc[frames[2]["rank"].eq(4), "band"] = "a"
    model = an.logistic("admit ~ band * factor(rank)", frames)
    assert model.coefficients()["estimate"].isna().sum() == 1
    assert model.predict(PERSON.assign(rank=4))["estimate"].isna().all()


def test_sets_that_do_not_match_are_refused():
    with pytest.raises(an.AnalysisError, match="two completed data sets"):
        an.logistic(FORMULA, FRAMES[:1])
    with pytest.raises(an.AnalysisError, match="data set 2 has 199"):
        an.logistic(FORMULA, [FRAMES[0], FRAMES[1][1:]])
    with pytest.raises(an.AnalysisError, match="rank has a level"):
        an.logistic(FORMULA, [FRAMES[0], FRAMES[1].replace({"rank": {4: 5}})])


def test_a_long_table_taken_for_people_is_cautioned_and_a_dot_skips_its_numbers():
    assert "stacked_imputations" in codes(an.logistic(FORMULA, LONG))
    assert "stacked_imputations" in codes(an.logistic(FORMULA, LONG, impute=2))
    assert "stacked_imputations" in codes(an.stepwise(FORMULA, LONG))
    long = LONG[[".imp", ".id", "admit", "gre", "gpa"]]
    assert an.logistic("admit ~ .", long, impute=".imp").terms == ["gre", "gpa"]
    assert "same_imputations" in codes(an.logistic("admit ~ gre", FRAMES))


@given(st.integers(1, 8), st.integers(2, 200), st.floats(0, 50), st.floats(1, 1e7))
def test_the_df_of_d1_are_positive_and_at_most_those_without_gaps(tested, count, increase, df):
    assert 0 < d1_df(tested, count, increase, df) <= df
