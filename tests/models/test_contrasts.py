"""Contrasts and average effects, against R's rms and marginaleffects."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import analysis as an

TESTS = Path(__file__).parents[1]
R = json.loads((TESTS / "reference" / "effects.json").read_text())
CURVED = "admit ~ rcs(gre, c(400, 540, 640, 780)) * band + poly(gpa, 3) + factor(rank)"
AVERAGED = "admit ~ ns(gre, 2) * factor(rank) + gpa + band"


@pytest.fixture
def data(admissions):
    band = np.where(admissions["gpa"] > 3.4, "high", "low")
    return admissions.assign(band=band, w=1 + np.arange(1, 401) % 7 / 2)


def figures(found):
    return [found.estimate, found.ci_low, found.ci_high, found.statistic]


def test_odds_ratios_equal_those_of_rms_before_and_after_saving(data, tmp_path):
    model = an.logistic(CURVED, data)
    model.save(tmp_path / "m.json")
    loaded = an.load_model(tmp_path / "m.json")
    for own in (model, loaded):
        assert figures(own.contrast("gre", 450, 700, at={"band": "low"})) == approx(R["gre"])
        assert figures(own.contrast("band", "high", "low", at={"gre": 620})) == approx(R["band"])
    assert model.contrast("band", "high", "low").label.endswith("at gre = 580")
    with pytest.raises(an.AnalysisError, match="depends on gre"):
        loaded.contrast("band", "high", "low")


def test_non_linearity_equals_the_anova_of_rms(data):
    found = an.logistic(CURVED, data).nonlinearity_tests()
    np.testing.assert_allclose(found, R["nonlinear"], rtol=1e-6)
    assert an.logistic("admit ~ gre", data).nonlinearity_tests().empty


@pytest.mark.parametrize("scale", ["difference", "ratio", "odds_ratio"])
def test_average_effects_equal_those_of_marginaleffects(data, scale):
    found = an.logistic(AVERAGED, data).average_effect("gre", 500, 700, scale)
    estimate, error = found.estimate, found.std_error
    if scale != "difference":
        estimate, error = np.log(estimate), error / estimate
    assert {"estimate": estimate, "std_error": error} == approx(R[scale], rel=1e-6)
    for name, expected in R["risks"].items():
        assert found.risks[name].tolist() == approx(expected, rel=1e-6)


def test_average_effects_by_subgroup_and_with_weights(data):
    model = an.logistic(AVERAGED, data)
    by_rank = model.average_effect("gre", 500, 700, by="rank")
    for name, expected in R["by_rank"].items():
        assert by_rank.to_frame()[name].tolist() == approx(expected, rel=1e-6)
    assert (by_rank.test.statistic, by_rank.test.df) == (approx(R["equal"], rel=1e-5), 3)
    assert "Test of equal effects" in str(by_rank)
    weighted = model.average_effect("gre", 500, 700, data=data.drop(columns="gre"), weights="w")
    assert {n: getattr(weighted, n) for n in R["weighted"]} == approx(R["weighted"], rel=1e-6)


def test_frequencies_count_as_rows(data):
    counts = np.arange(400) % 3
    table = an.logistic(AVERAGED, data, frequency=counts).average_effect("rank", 1, 4, "ratio")
    rows = an.logistic(AVERAGED, data.loc[data.index.repeat(counts)])
    assert figures(table) == approx(figures(rows.average_effect("rank", 1, 4, "ratio")))


def test_an_empty_cell_is_refused_and_its_neighbours_are_not():
    data = pd.read_csv(TESTS / "faults" / "empty-cell.csv")
    model = an.logistic("y ~ arm * stage", data)
    with pytest.raises(an.AnalysisError, match="at stage = low cannot be estimated"):
        model.contrast("arm", "A", "B", at={"stage": "low"})
    with pytest.raises(an.AnalysisError, match="nobody alike with arm = A"):
        model.average_effect("arm", "A", "B")
    rates = data[data["stage"] == "mid"].groupby("arm")["y"].mean()
    odds = rates / (1 - rates)
    found = model.contrast("arm", "A", "B", at={"stage": "mid"})
    assert found.estimate == approx(odds["B"] / odds["A"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("gree", 1, 2), "Did you mean 'gre'"),
        (("band", "low", "middle"), "not seen"),
        (("gre", 400, "many"), "cannot be used"),
        (("gre", 400, None), "missing"),
        (("gre", 400, 500, {"band": ["low", "high"]}), "one value"),
    ],
)
def test_bad_values_are_refused(data, arguments, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.logistic(CURVED, data).contrast(*arguments)
