"""The aggregates that a model keeps of its development data."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import analysis as an
from analysis.models.baseline import case_mix_auc

FORMULA = "y ~ age + ward + dose"


@pytest.fixture(scope="module")
def cohort():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "age": rng.normal(60, 10, 600).round(1),
            "ward": rng.choice(["east", "west", "north"], 600),
            "dose": rng.poisson(0.4, 600),
        }
    )
    data["y"] = rng.binomial(1, expit((data["age"] - 65) / 10 + data["dose"]))
    data.loc[:59, "age"] = np.nan
    data.loc[100:102, "ward"] = "Quillfeather"
    data.loc[100:102, "y"] = [0, 1, 0]
    return data


@pytest.mark.parametrize("fit", [an.logistic, an.additive, an.penalized, an.stepwise])
def test_every_kind_saves_it_and_knows_its_own_rows_again(fit, cohort, tmp_path):
    model = fit(FORMULA, cohort)
    model.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    assert loaded.baseline.predictors == model.baseline.predictors
    assert loaded.baseline.auc == pytest.approx(model.roc().auc)
    assert "Quillfeather" not in loaded.baseline.model_dump_json()
    assert loaded.roc(cohort.sample(frac=1, random_state=1)).kind == "apparent"
    assert loaded.roc(cohort.assign(age=cohort["age"] + 0.1)).kind == "held-out"


def test_it_describes_the_rows_that_were_left_out_too(cohort):
    baseline = an.logistic(FORMULA, cohort).baseline
    age, ages = baseline.predictors["age"], cohort["age"].dropna()
    assert (baseline.n, age.gaps, baseline.score.gaps) == (600, 0.1, 0.1)
    assert baseline.event_rate == pytest.approx(cohort.dropna()["y"].mean())
    assert age.quartiles == pytest.approx(tuple(ages.quantile([0.25, 0.5, 0.75])))
    bins = ages.groupby(pd.cut(ages, [-np.inf, *age.cuts, np.inf]))
    assert age.shares == pytest.approx(tuple(bins.size() / 540))
    assert age.means == pytest.approx(tuple(bins.mean()))
    assert len(age.shares) == 10
    assert not set(age.cuts) & set(ages)


@pytest.mark.parametrize("n_rows", [25, 70, 540])
def test_no_bin_holds_under_five_people(cohort, n_rows):
    baseline = an.logistic(FORMULA, cohort[60 : 60 + n_rows]).baseline
    for column in (baseline.score, *baseline.predictors.values()):
        assert min(column.shares) * n_rows > 4.999
        assert sum(column.shares) == pytest.approx(1)


def test_a_frequency_counts_as_rows_and_a_weight_as_mass(cohort):
    counted = cohort.assign(k=np.arange(600) % 3)
    long = an.logistic(FORMULA, counted.loc[counted.index.repeat(counted["k"])]).baseline
    for role in ("frequency", "weights"):
        short = an.logistic(FORMULA, counted, **{role: "k"}).baseline
        assert short.predictors["age"].shares == pytest.approx(long.predictors["age"].shares)
        assert short.predictors["age"].gaps == pytest.approx(long.predictors["age"].gaps)
        assert short.event_rate == pytest.approx(long.event_rate)


def test_the_case_mix_auc_is_that_of_outcomes_that_follow_the_risks():
    rng = np.random.default_rng(1)
    log_odds, mass = rng.normal(size=60).round(1), rng.uniform(0.5, 2, 60)
    pairs = np.outer(mass * expit(log_odds), mass * expit(-log_odds))
    wins = (np.sign(log_odds[:, None] - log_odds) + 1) / 2
    assert case_mix_auc(log_odds, mass) == pytest.approx(np.average(wins, weights=pairs))


def test_the_file_does_not_grow_with_the_rows(cohort, tmp_path):
    an.logistic(FORMULA, cohort).save(tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_text())["baseline"]
    assert len(json.dumps(saved)) < 3000


@pytest.mark.parametrize("how", ["intercept", "slope", "refit"])
def test_an_update_remembers_the_new_rows(cohort, how, tmp_path):
    old, new = cohort[:300], cohort[300:].assign(dose=lambda rows: rows["dose"].clip(upper=1))
    an.logistic("y ~ age + factor(dose > 0) + C(ward)", old).save(tmp_path / "old.json")
    updated = an.load_model(tmp_path / "old.json").update(new, how)
    assert updated.baseline.predictors["age"].gaps == 0
    assert updated.baseline.mean_risk == pytest.approx(new["y"].mean())
    assert an.validate(updated, new).roc.kind == "apparent"
