import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import nchypergeom_fisher
from scipy.stats.contingency import odds_ratio

import analysis as an
from analysis.core.notes import code_of

TESTS = Path(__file__).parents[1]
R = json.loads((TESTS / "reference" / "designs.json").read_text())


@pytest.fixture
def pairs():
    return pd.read_csv(TESTS / "faults" / "matched-pairs.csv")


@pytest.fixture(scope="module")
def model():
    return an.conditional_logistic("y ~ x * g", pd.DataFrame(R["sets"]), sets="set")


def assert_as_r(model, expected):
    for column in ("estimate", "std_error"):
        assert model.coefficients()[column].tolist() == pytest.approx(expected[column], rel=1e-6)


def test_infert_as_clogit():
    model = an.conditional_logistic("y ~ .", pd.DataFrame(R["births"]), sets="set")
    assert model.odds_ratios()["estimate"].tolist() == pytest.approx([7.285423, 4.091909])
    assert_as_r(model, R["infert"])
    assert model.n_sets == 83


def test_sets_with_several_cases_as_clogit(model):
    expected = R["conditional"]
    assert_as_r(model, expected)
    assert [model.null_deviance, model.deviance] == pytest.approx(expected["deviances"])
    assert model.term_tests()["statistic"].tolist() == pytest.approx(expected["tests"])
    assert model.term_tests()["df"].tolist() == [1, 2, 2]
    slope = expected["estimate"][0] + expected["estimate"][3]
    assert model.contrast("x", 0, 2, at={"g": "b"}).estimate == pytest.approx(np.exp(2 * slope))
    assert "the set has one outcome only" in str(model)
    assert model.plot().get_yticklabels()


def test_pairs_give_the_ratio_of_discordant_pairs(pairs):
    pairs["age"] = pairs["pair"] % 7
    model = an.conditional_logistic("case ~ age + exposed", pairs, sets="pair")
    assert model.contrast("exposed", 0, 1).estimate == pytest.approx(3)
    assert "constant_within_sets" in map(code_of, model.notes)
    with pytest.raises(an.AnalysisError, match="cannot be estimated"):
        model.contrast("age", 1, 2)


@pytest.mark.parametrize("cells", [[130, 70, 60, 140], [199, 1, 2, 198]])
def test_one_large_set_gives_fishers_conditional_estimate(cells):
    table = pd.DataFrame({"y": [1, 1, 0, 0], "x": [1, 0, 1, 0], "n": cells, "set": 1})
    model = an.conditional_logistic("y ~ x", table, sets="set", frequency="n")
    ratio = odds_ratio(np.reshape(cells, (2, 2))).statistic
    exposed_cases = nchypergeom_fisher(400, cells[0] + cells[2], 200, ratio)
    assert_as_r(model, {"estimate": [np.log(ratio)], "std_error": [1 / exposed_cases.std()]})


def test_the_order_of_rows_and_the_units_do_not_matter():
    rows = pd.DataFrame(R["births"]).sample(frac=1, random_state=0)
    rows["induced"] = 1e9 + 1e4 * (rows["induced"] + rows["set"])
    model = an.conditional_logistic("y ~ spontaneous + induced", rows, sets="set")
    assert_as_r(model, {name: np.divide(R["infert"][name], [1, 1e4]) for name in R["infert"]})


def test_frequencies_are_repeated_rows():
    rows = pd.DataFrame(R["births"])
    counted = rows.value_counts().reset_index()
    assert len(counted) < len(rows)
    formula = "y ~ spontaneous + induced"
    model = an.conditional_logistic(formula, counted, sets="set", frequency="count")
    assert_as_r(model, R["infert"])


def test_separation_is_named(pairs):
    pairs["rare"] = (pairs["case"] == 1) & (pairs["pair"] < 4)
    with pytest.raises(an.AnalysisError, match="separated by rare"):
        an.conditional_logistic("case ~ exposed + rare", pairs, sets="pair")


def test_what_needs_risks_is_refused(model, tmp_path):
    data = pd.DataFrame(R["sets"])
    calls = [
        model.predict,
        model.roc,
        model.equation,
        lambda: model.predict(data),
        lambda: model.effect("x"),
        lambda: model.average_effect("x", 0, 1, data=data),
        lambda: model.update(data, "intercept"),
        lambda: model.save(tmp_path / "model.json"),
        lambda: an.validate(model, data),
        lambda: an.cross_validate(model),
        lambda: an.optimism(model),
    ]
    for call in calls:
        with pytest.raises(an.AnalysisError, match="needs absolute risks"):
            call()


def test_a_level_for_each_small_set_is_stopped(pairs):
    with pytest.raises(an.AnalysisError, match=r"conditional_logistic\(.*sets='pair'"):
        an.logistic("case ~ exposed + factor(pair)", pairs)
    pairs["site"] = pairs["pair"] % 10
    assert an.logistic("case ~ exposed + factor(site)", pairs).n_parameters == 11
