"""Odds ratios and standardized risks, against predictions and finite differences."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.linalg import block_diag
from scipy.special import expit

import analysis as an
from analysis.additive_model.predictor import AdditivePredictor
from analysis.core.errors import DataError, SettingError


def std_error_by_differences(model, figure):
    """Move each node in turn to see what the figure does, and write the whole covariance out."""
    effects, uncertainty = model.predictor.effects, model.predictor.uncertainty
    step, slopes = 1e-6, []
    start = figure(model.predictor)
    for place, effect in enumerate(effects):
        for move in step * np.eye(effect.values.size):
            moved = replace(effect, values=effect.values + move.reshape(effect.values.shape))
            predictor = AdditivePredictor((*effects[:place], moved, *effects[place + 1 :]))
            slopes.append((figure(predictor) - start) / step)
    root, lessons = block_diag(*uncertainty.roots), uncertainty.lessons
    covariance = root @ (np.eye(len(lessons)) - lessons @ lessons.T) @ root.T
    return np.sqrt(np.array(slopes) @ covariance @ slopes)


@pytest.fixture(params=["fitted", "recalibrated"])
def either(request, model, fresh):
    return model if request.param == "fitted" else model.update(fresh[0], "slope")


def test_an_odds_ratio_is_that_of_two_people_who_differ_in_one_column(either, cohort):
    pair = cohort.iloc[[20, 20]].assign(dose=[-0.3, 1.1], sex="F")
    found = either.contrast("dose", -0.3, 1.1, at={"sex": "F"})
    assert found.estimate == approx(np.exp(np.diff(either.predict(pair)["log_odds"])[0]))
    error = std_error_by_differences(either, lambda own: np.diff(own.log_odds(pair))[0])
    assert np.log(found.ci_high / found.estimate) == approx(1.959964 * error, rel=1e-5)
    assert found.label.endswith("at sex = F")
    assert found.ci_low < np.exp(1.2 * 1.4) < found.ci_high


def test_a_risk_difference_is_that_of_the_mean_predictions(either, cohort):
    people = cohort.iloc[:80].assign(w=np.arange(1.0, 81))
    sides = [people.assign(sex=sex) for sex in "FM"]

    def difference(predictor):
        first, second = (expit(predictor.log_odds(side)) for side in sides)
        return np.average(second - first, weights=people["w"])

    found = either.average_effect("sex", "F", "M", data=people, weights="w")
    assert found.estimate == approx(difference(either.predictor))
    assert found.std_error == approx(std_error_by_differences(either, difference), rel=1e-5)


def test_nothing_is_tested(model):
    by_sex = model.average_effect("dose", 0, 1, "ratio", by="sex")
    for found in (model.contrast("age", 50, 70), by_sex["F"], by_sex.test):
        assert np.isnan([found.statistic, found.p_value]).all()
    assert by_sex["F"].ci_low > by_sex["M"].ci_high
    assert "p_value" not in str(by_sex)


def test_rows_with_gaps_are_averaged_over_too(model, cohort):
    risks = model.average_effect("site", "north", "west").risks["estimate"]
    assert risks["west"] == approx(model.predict(cohort.assign(site="west"))["estimate"].mean())


def test_a_loaded_model_gives_the_same_figures(model, tmp_path):
    model.save(tmp_path / "model.json")
    own, loaded = (
        each.contrast("sex", "F", "M", at={"dose": 1}).to_frame()
        for each in (model, an.load_model(tmp_path / "model.json"))
    )
    pd.testing.assert_frame_equal(own, loaded, check_exact=True)


@pytest.mark.parametrize(
    "change",
    [
        ("age", 90, 100),
        ("age", 50, np.nan),
        ("site", "north", "east"),
        ("site", "north", "Quillfeather Lane"),
    ],
)
def test_a_value_with_no_effect_of_its_own_is_refused(model, change):
    for compare in (model.contrast, model.average_effect):
        with pytest.raises(DataError, match="learnt no effect"):
            compare(*change)


def test_a_column_that_never_varied_is_refused(cohort):
    model = an.additive("y ~ age + ward", cohort.iloc[:300].assign(ward=1))
    with pytest.raises(SettingError, match="no effect in this model"):
        model.contrast("ward", 1, 2)


def test_an_effect_is_shown_over_the_finite_values(cohort):
    rows = cohort.iloc[:300].assign(dose=cohort["dose"].mask(cohort["dose"] > 1, np.inf))
    assert an.additive("y ~ dose", rows).effect("dose")["dose"].between(-3, 1).all()
