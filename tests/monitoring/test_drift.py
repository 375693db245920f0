"""Drift since development, and the alarms for a broken column."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import analysis as an
from analysis.core.notes import is_caution
from analysis.monitoring.stability import chance_index

FORMULA = "y ~ age + creatinine + ward + smoker"


def cohort(n, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "age": rng.normal(60, 10, n).round(),
            "creatinine": rng.lognormal(0, 0.3, n).round(2),
            "ward": rng.choice(["east", "west", "north"], n, p=[0.5, 0.3, 0.2]),
            "smoker": rng.binomial(1, 0.3, n),
        }
    )
    log_odds = (data["age"] - 65) / 15 + 0.5 * data["smoker"] + 0.4 * (data["ward"] == "west")
    return data.assign(y=rng.binomial(1, expit(log_odds + data["creatinine"] - 1)))


OLD, NEW = cohort(3000, 0), cohort(1500, 1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    an.logistic(FORMULA, OLD).save(path)
    return an.load_model(path)


@pytest.fixture(scope="module")
def version_1(tmp_path_factory):
    path = Path(__file__).parents[1] / "regression" / "model_version_1.json"
    assert json.loads(path.read_text())["version"] == 1
    return an.load_model(path)


@pytest.mark.parametrize("fit", [an.logistic, an.additive])
@pytest.mark.parametrize("sampling", [{}, {"weights": "k"}, {"frequency": "k"}])
def test_the_development_data_has_not_drifted(fit, sampling):
    data = OLD[:600].assign(k=np.arange(600) % 3 + 1)
    data.loc[:50, "age"], data.loc[60:80, "ward"], data.loc[90:99, "y"] = np.nan, None, np.nan
    data.loc[100, "ward"] = "annexe"
    found = an.drift(fit(FORMULA, data, **sampling), data)
    table = found.to_frame()
    assert list(table.index) == ["score", "age", "creatinine", "ward", "smoker"]
    assert table[["psi", "risk_shift"]].to_numpy() == pytest.approx(0, abs=1e-8)
    assert table["gaps"].to_numpy() == pytest.approx(table["gaps_before"].to_numpy())
    assert table[["unseen", "out_of_range"]].max().max() == 0
    assert not found.notes


def test_the_index_is_the_textbook_sum_with_gaps_as_a_bin():
    old, new = OLD.copy(), NEW.assign(age=NEW["age"] + 4)
    old.loc[:99, "age"], new.loc[:199, "age"] = np.nan, np.nan
    model = an.logistic(FORMULA, old)
    edges = [-np.inf, *model.baseline.predictors["age"].cuts, np.inf]
    before, after = (
        pd.cut(side["age"], edges).value_counts(normalize=True, dropna=False) for side in (old, new)
    )
    row = an.drift(model, new).to_frame().loc["age"]
    assert row["psi"] == pytest.approx(((after - before) * np.log(after / before)).sum())
    assert (row["shift"], row["gaps"]) == ("large", pytest.approx(200 / 1500))
    outside = (new["age"] > old["age"].max()) | (new["age"] < old["age"].min())
    assert row["out_of_range"] == pytest.approx(outside.mean())


def test_chance_gives_small_samples_an_index_that_is_no_shift(model):
    tables = pd.concat(an.drift(model, cohort(60, seed)).stability for seed in range(20))
    assert (tables["psi"] > 0.1).mean() > 0.3
    assert not tables["shift"].isin(["moderate", "large"]).any()
    assert not tables["alarm"].any()
    rng = np.random.default_rng(0)
    first, second = (rng.multinomial(n, [0.1] * 10, 20000) / n for n in (2000, 500))
    indices = ((first - second) * np.log(first / second)).sum(axis=1)
    assert (indices > chance_index(10, 2000, 500, 0.05)).mean() == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("age", NEW["age"] + 6),
        ("creatinine", NEW["creatinine"] * 2),
        ("smoker", NEW["smoker"] | (NEW.index % 2)),
        ("ward", NEW["ward"].mask(NEW.index % 2 == 0, "west")),
    ],
)
def test_a_shift_in_risk_is_laid_to_the_column_that_made_it(model, column, values):
    new = NEW.assign(**{column: values})
    truth = model.predict(new)["estimate"].mean() - model.predict(NEW)["estimate"].mean()
    shifts = an.drift(model, new).to_frame()["risk_shift"]
    assert shifts[column] == pytest.approx(truth, abs=0.006)
    assert shifts.drop(["score", column]).abs().max() < 0.006 < truth / 3


@pytest.mark.parametrize(
    ("column", "values", "code"),
    [
        ("creatinine", NEW["creatinine"] * 88.4, "changed_unit"),
        ("age", NEW["age"] / 10, "changed_unit"),
        ("age", 60, "stuck_feed"),
        ("smoker", 0, "stuck_feed"),
        ("ward", "east", "stuck_feed"),
        ("creatinine", NEW["creatinine"].mask(NEW.index > 1000, 1.0), "stuck_feed"),
        ("creatinine", np.nan, "dead_feed"),
        ("ward", NEW["ward"].mask(NEW.index % 2 == 0), "dead_feed"),
        ("ward", NEW["ward"].replace("west", "W"), "new_levels"),
        ("age", NEW["age"].mask(NEW.index == 3, 640), "out_of_range"),
        ("age", NEW["age"] + 29, "out_of_range"),
    ],
)
def test_a_broken_column_is_named(model, column, values, code):
    found = an.drift(model, NEW.assign(**{column: values}))
    (note,) = found.notes
    assert (note.code, is_caution(note), note.split()[0]) == (code, True, column)
    assert found.to_frame()["alarm"].astype(bool).tolist().count(True) == 1


def test_risks_are_not_said_to_agree_while_a_feed_is_stuck():
    model, new = an.logistic(FORMULA, cohort(30000, 2)), cohort(30000, 3)
    assert an.validate(model, new).calibration().verdict == "good"
    result = an.validate(model, new.assign(age=60, creatinine=1.05))
    assert [note.split()[0] for note in result.notes if is_caution(note)] == ["age", "creatinine"]
    assert result.calibration().verdict == "unclear"
    assert "good" not in set(result.by_subgroup("smoker").table["verdict"])
    assert "agree well" not in str(result)


def test_later_months_are_out_of_range():
    model = an.logistic("y ~ age + month", OLD.assign(month=201801 + OLD.index % 12))
    result = an.validate(model, NEW.assign(month=201901 + NEW.index % 6))
    assert result.drift.alarms["month"].code == "out_of_range"


def test_a_rare_new_level_is_counted_and_not_named(model):
    names = [f"Ward of Dr {number}" for number in range(300)]
    found = an.drift(model, NEW.assign(ward=[*names, *NEW["ward"][300:]]))
    assert found.to_frame().loc["ward", "unseen"] == pytest.approx(0.2)
    assert "ward" in found.alarms
    assert "Ward of" not in str(found)


def test_a_version_1_model_is_checked_against_its_terms(version_1):
    data = an.load_example("smoking").dropna(subset=version_1.headers)
    clean = an.drift(version_1, data)
    assert not clean.alarms
    assert clean.to_frame()["psi"].isna().all()
    broken = an.drift(version_1, data.assign(lastage=data["lastage"] * 12, eversmk=1))
    codes = {name: alarm.code for name, alarm in broken.alarms.items()}
    assert codes == {"lastage": "changed_unit", "eversmk": "stuck_feed"}
    assert broken.to_frame().loc["lastage", "out_of_range"] == 1


def test_dates_flags_and_codes_can_be_compared():
    def spread(data):
        days = pd.to_timedelta(data.index % 300, unit="D")
        return data.assign(day=pd.Timestamp("2020-01-01") + days, smoker=data["smoker"] == 1)

    model = an.logistic("y ~ day + smoker + factor(age > 60)", spread(OLD))
    table = an.drift(model, spread(NEW)).to_frame()
    assert table["psi"].max() < 0.03
    assert table["risk_shift"].abs().max(skipna=False) < 0.02


def test_the_sample_needed_is_rileys(model):
    new = cohort(20000, 4)
    result = an.validate(model, new)
    log_odds, rate = model.predict(new)["log_odds"].to_numpy(), new["y"].mean()
    weight, error = expit(log_odds) * expit(-log_odds), 0.2 / (2 * 1.96)
    information = np.array(
        [[(weight * log_odds ** (i + j)).mean() for i in (0, 1)] for j in (0, 1)]
    )
    needed = result.precision()["n_needed"]
    assert needed["Calibration slope"] == pytest.approx(
        np.linalg.inv(information)[1, 1] / error**2, rel=0.1
    )
    # Riley's formula takes the expected count as fixed, and so asks for a little more.
    assert 0.8 < needed["Observed/expected"] / ((1 - rate) / rate / error**2) < 1
    assert result.case_mix_auc == pytest.approx(result.auc.estimate, abs=0.02)


def test_rows_without_the_models_weights_are_said_to_count_once(admissions):
    weighted = admissions.assign(w=1 + admissions["rank"])
    model = an.logistic("admit ~ gre + gpa", weighted, weights="w")
    assert [note.code for note in an.drift(model, admissions).notes] == ["unweighted"]
    assert not an.drift(model, weighted).notes
