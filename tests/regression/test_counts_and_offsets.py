import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis as an

TESTS = Path(__file__).parents[1]
R = json.loads((TESTS / "reference" / "designs.json").read_text())
SHIFTED = "admit ~ offset(log(gre)) + gpa + factor(rank)"


@pytest.fixture
def doses():
    return pd.read_csv(TESTS / "faults" / "events-trials.csv")


def reloaded(model, folder):
    model.save(folder / "model.json")
    return an.load_model(folder / "model.json")


@pytest.mark.parametrize("outcome", ["cbind(dead, alive)", "cbind( dead,n-dead )"])
def test_counts_as_glm(doses, outcome, tmp_path):
    model = an.logistic(f"{outcome} ~ dose", doses)
    for column in ("estimate", "std_error"):
        assert model.coefficients()[column].tolist() == pytest.approx(R["doses"][column])
    assert (model.n, model.events) == (100, doses["dead"].sum())
    assert model.predict()["estimate"].tolist() == pytest.approx(R["doses"]["fitted"])
    loaded = reloaded(model, tmp_path)
    assert loaded.predict(doses[["dose"]])["estimate"].tolist() == pytest.approx(
        R["doses"]["fitted"]
    )
    assert an.logistic(loaded.formula, doses).deviance == model.deviance


def test_counts_validate_and_update_as_their_people(doses, tmp_path):
    def people(counts):
        rows = [(r.dose, y) for r in counts.itertuples() for y in [1] * r.dead + [0] * r.alive]
        return pd.DataFrame(rows, columns=["dose", "y"])

    later = doses.assign(dead=[0, 7, 12, 19, 20], alive=[20, 13, 9, 4, 0])
    model, plain = (
        an.logistic("cbind(dead, alive) ~ dose", doses),
        an.logistic("y ~ dose", people(doses)),
    )
    loaded = reloaded(model, tmp_path)
    assert model.roc().auc == pytest.approx(plain.roc().auc)
    assert loaded.roc(later).auc == pytest.approx(plain.roc(people(later)).auc)
    found, expected = an.validate(loaded, later), an.validate(plain, people(later))
    assert found.to_frame().to_numpy() == pytest.approx(expected.to_frame().to_numpy(), nan_ok=True)
    for how in ("intercept", "slope", "refit"):
        assert loaded.update(later, how).predict(later)["estimate"].tolist() == pytest.approx(
            plain.update(people(later), how).predict(later)["estimate"].tolist()
        )
    assert an.cross_validate(model, repeats=1).folds["n"].sum() == 100


def test_counts_in_other_kinds_of_model_and_with_gaps(doses):
    assert an.stepwise("cbind(dead, alive) ~ .", doses.drop(columns="n")).terms == ["dose"]
    doses.loc[0, "dose"], doses.loc[1, "dead"] = np.nan, np.nan
    model = an.logistic("cbind(dead, alive) ~ dose", doses, weights=np.arange(1, 6))
    assert (model.left_out.rows, model.n) == (2, 60)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("cbind(dead) ~ dose", {}, "two counts"),
        ("cbind(dead, dead - n) ~ dose", {}, "whole numbers of 0 or more"),
        ("cbind(dead, alve) ~ dose", {}, "Did you mean 'alive'"),
        ("cbind(dead, alive) ~ dose", {"frequency": "n"}, "leave out frequency"),
        ("cbind(dead, alive) ~ dose", {"event": "alive"}, "leave out event"),
        ("cbind(dead, alive) ~ dose * offset(n)", {}, "by itself"),
    ],
)
def test_slips_are_named(doses, formula, options, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.logistic(formula, doses, **options)


def test_an_offset_as_glm(admissions):
    model, expected = an.logistic(SHIFTED, admissions), R["offset"]
    table = model.coefficients()
    assert table["estimate"].tolist() == pytest.approx([*expected["estimate"], 1])
    assert table["std_error"].dropna().tolist() == pytest.approx(expected["std_error"])
    assert [model.null_deviance, model.deviance] == pytest.approx(expected["deviances"])
    assert model.term_tests()["statistic"].tolist() == pytest.approx(expected["tests"])
    limits = np.log(model.odds_ratios()[["ci_low", "ci_high"]].to_numpy())
    assert limits == pytest.approx(np.array(expected["profile"]), abs=1e-3)
    assert model.influence()["cooks_distance"][:5].tolist() == pytest.approx(expected["cooks"])
    assert model.to_statsmodels().params.tolist() == pytest.approx(expected["estimate"])
    assert not model.notes
    smaller = an.logistic("admit ~ gpa + offset(log(gre))", admissions)
    assert an.compare_models(smaller, model).tests["statistic"][0] == pytest.approx(
        expected["tests"][1]
    )
    firth = an.logistic(smaller.formula, admissions, firth=True)
    assert firth.coefficients()["estimate"].tolist() == pytest.approx([*expected["firth"], 1])


def test_an_offset_is_saved_validated_and_updated(admissions, tmp_path):
    model = an.logistic(SHIFTED, admissions)
    loaded = reloaded(model, tmp_path)
    assert loaded.predict(admissions)["estimate"][:5].tolist() == pytest.approx(
        R["offset"]["fitted"]
    )
    last = loaded.plain_terms().products[-1]
    assert (last.coefficient, last.parts[0].input.text) == (1, "log(gre)")
    assert "+ log(gre)\n" in loaded.equation()
    halves = np.arange(400) % 2
    first, second = admissions[halves == 0], admissions[halves == 1]
    by_hand = an.logistic(SHIFTED, first).predict(second)["estimate"].tolist()
    held_out = an.cross_validate(model, folds=halves).predictions["risk"][1::2]
    assert held_out.tolist() == pytest.approx(by_hand)
    assert loaded.update(first, "refit").predict(second)["estimate"].tolist() == pytest.approx(
        by_hand
    )
    assert loaded.closed_test(admissions).choice == "none"


def test_an_offset_neither_hides_nor_feigns_separation():
    data = pd.DataFrame({"y": [0, 1] * 20, "x": np.arange(40) % 5})
    assert not an.logistic("y ~ x + offset(o)", data.assign(o=8 * data["y"])).firth
    parted = data.assign(o=data["x"], x=data["y"] + data["x"] / 10)
    assert an.logistic("y ~ x + offset(o)", parted).separating == ("x",)


@pytest.mark.parametrize(
    "fit", ["stepwise", "forward_select", "penalized", "additive", "maximize_auc"]
)
def test_other_fits_refuse_an_offset(admissions, fit):
    with pytest.raises(an.AnalysisError, match=r"offset\(\) works only in logistic"):
        getattr(an, fit)(SHIFTED, admissions)
