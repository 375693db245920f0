"""Models from a paper, their updates and the closed test, against R's glm."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

import analysis as an
from analysis.regression.published import read_published

R = json.loads((Path(__file__).parents[1] / "reference" / "updating.json").read_text())
PAPER = {"Intercept": -2.5, "gre": 0.001, "gpa": 0.3}
PAPER |= {"rank[2]": -0.2, "rank[3]": -0.5, "rank[4]": -0.4}


@pytest.fixture
def paper():
    return an.from_coefficients(PAPER, "admit", reference={"rank": 1})


def reloaded(model, folder):
    model.save(folder / "m.json")
    return an.load_model(folder / "m.json")


def test_published_terms_are_computed_as_written(tmp_path):
    (tmp_path / "paper.yml").write_text(
        "outcome: died\nevent: yes\nreference: {sex: F, stage: I}\ncoefficients:\n"
        "  (Intercept): −1.5\n  age (years): 0.02\n  I(log(bili)^2): 0.3\n  sex[M]: 0.4\n"
        "  stage[II]: 0.1\n  stage[III]: 0.7\n  stage[III]:sex[M]: -0.25\n",
        encoding="utf-8",
    )
    model = read_published(tmp_path / "paper.yml")
    new = pd.DataFrame(
        {"age (years)": 50, "bili": np.e, "sex": list("MMFX"), "stage": ["III", "II", "I", "I"]}
    )
    expected = [-0.2 + 0.4 + 0.7 - 0.25, -0.2 + 0.4 + 0.1, -0.2, np.nan]
    for own in (model, reloaded(model, tmp_path)):
        assert own.predict(new)["log_odds"].tolist() == approx(expected, nan_ok=True)
        assert "published" in str(own)


@pytest.mark.parametrize(
    ("coefficients", "message"),
    [
        ({"x": 1}, "Intercept"),
        ({"Intercept": 0, "x": "n/a"}, "must be a number"),
        ({"Intercept": 0, "sex[M]": 1}, "Which level of sex"),
        ({"Intercept": 0, "scale(x)": 1}, "Write it out"),
        ({"Intercept": 0, "a:b": 1, "b:a": 2}, "twice"),
    ],
)
def test_an_unclear_paper_is_refused(coefficients, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.from_coefficients(coefficients, "y")


@pytest.mark.parametrize("how", ["intercept", "slope", "refit"])
def test_updates_equal_those_of_r(paper, admissions, how, tmp_path):
    expected = np.array(R["coefficients"][how])
    if how != "refit":
        added, slope = [*expected, 1][:2]
        expected = slope * np.array(list(PAPER.values())) + added * np.eye(6)[0]
    updated = reloaded(paper.update(admissions, how), tmp_path)
    assert updated.coefficients()["estimate"].tolist() == approx(expected, rel=1e-8)


def test_the_closed_test_equals_that_of_r(paper, admissions):
    found = paper.closed_test(admissions)
    assert found.tests["statistic"].tolist() == approx(R["ratios"], rel=1e-8)
    assert found.tests["df"].tolist() == [6, 5, 4]
    assert found.choice == "slope"
    assert paper.update(admissions).deviance == paper.update(admissions, "slope").deviance
    robust = paper.closed_test(admissions, cluster=np.arange(1, 401) % 45)
    as_f = np.array(R["robust"]) * [39 / 6, 40 / 5] / 44
    assert robust.tests["statistic"][:2].tolist() == approx(as_f, rel=1e-6)


def test_a_level_that_the_new_rows_lack_changes_no_test(admissions):
    rows, options = admissions[admissions["rank"] > 1], {"cluster": np.arange(339) % 40}
    whole = an.from_coefficients(PAPER, "admit", reference={"rank": 1})
    rest = {"Intercept": -2.7, "gre": 0.001, "gpa": 0.3, "rank[3]": -0.3, "rank[4]": -0.2}
    part = an.from_coefficients(rest, "admit", reference={"rank": 2})
    first, second = (model.closed_test(rows, **options).tests for model in (whole, part))
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize(
    ("change", "choice"),
    [("x", "none"), ("x - 1", "intercept"), ("x / 2", "slope"), ("x + z", "refit")],
)
def test_the_closed_test_finds_what_changed(change, choice):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(4000, 2)), columns=["x", "z"])
    data["y"] = rng.random(4000) < expit(data.eval(change))
    model = an.from_coefficients({"Intercept": 0, "x": 1, "z": 0}, "y")
    assert model.closed_test(data).choice == choice


@pytest.mark.parametrize("fit", [an.logistic, an.additive])
def test_an_interval_adds_the_update_to_the_original(admissions, fit, tmp_path):
    old, new = admissions[::2], admissions[1::2]
    model = fit("admit ~ gre + gpa + factor(rank)", old)
    before = model.predict(new)
    line = an.logistic("admit ~ log_odds", before.assign(admit=new["admit"]))
    slope, through = line.coefficients()["estimate"].iloc[1], line.predict()
    after = reloaded(model.update(new, "slope"), tmp_path).predict(new)
    assert after["log_odds"].to_numpy() == approx(through["log_odds"].to_numpy(), abs=1e-7)
    expected = np.hypot(slope * before["log_odds_std_error"], through["log_odds_std_error"])
    assert after["log_odds_std_error"].to_numpy() == approx(expected.to_numpy(), rel=1e-6)
    assert reloaded(reloaded(model, tmp_path).update(new, "refit"), tmp_path).n == 200


def test_any_model_can_be_recalibrated(admissions):
    old, new = admissions[::2], admissions[1::2]
    for model in (
        an.from_estimator(GaussianNB(), "admit ~ gre + gpa", old),
        an.penalized("admit ~ gre + gpa", old, l1_ratio=0, strength=0.1),
    ):
        risks = model.update(new, "intercept").predict(new)["estimate"]
        assert risks.sum() == approx(new["admit"].sum())
        assert model.closed_test(new).fullest == "slope"


def test_an_update_names_no_rare_level_of_the_first_rows(admissions, tmp_path):
    data = admissions.assign(note=["a secret"] * 4 + ["none", "some"] * 198)
    model = an.logistic("admit ~ gpa + note", data[:200])
    for how in ("intercept", "refit"):
        model.update(data[200:], how).save(tmp_path / "m.json")
        assert "secret" not in (tmp_path / "m.json").read_text()


def test_an_update_on_very_many_people_converges(paper):
    """Rounding in a large deviance must not pass for a fit that is still moving."""
    rows = an.load_example("admissions")
    few = paper.update(rows, "slope").predict(rows)["log_odds"]
    for people in 1_000 * np.arange(1, 13) ** 3:
        many = paper.update(rows.assign(n=people), "slope", frequency="n")
        assert many.predict(rows)["log_odds"].tolist() == approx(few.tolist())
