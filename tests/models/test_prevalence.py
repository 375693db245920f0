from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import analysis as an
from analysis.core.notes import code_of
from analysis.validation.calibration.risk_groups import rates_around

FAULTS = Path(__file__).parents[1] / "faults"
FORMULA = "status ~ marker"


@pytest.fixture(scope="module")
def study():
    return pd.read_csv(FAULTS / "offset.csv")


@pytest.fixture(scope="module")
def model(study):
    return an.logistic(FORMULA, study, prevalence=0.02)


def drawn(cases, controls, seed):
    """The log-odds are logit(prevalence) + x - 1/2 in any population."""
    y = np.repeat([1, 0], [cases, controls])
    return pd.DataFrame({"y": y, "x": np.random.default_rng(seed).normal(y)})


def test_only_the_intercept_moves_as_under_an_offset_in_r(study, model, tmp_path):
    offset = an.logistic("status ~ marker + offset(shift)", study)
    assert offset.coefficients()["estimate"].iloc[0] == pytest.approx(-4.504737)
    figures = ["estimate", "std_error", "ci_low", "ci_high"]
    expected = offset.coefficients("profile")[figures].to_numpy()[:2]
    assert model.coefficients("profile")[figures].to_numpy() == pytest.approx(expected, rel=1e-5)
    model.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    assert loaded.prevalence == 0.02
    assert loaded.baseline.event_rate == pytest.approx(0.02)
    assert loaded.plain_terms().intercept == pytest.approx(-4.504737)
    assert an.validate(loaded, study).roc.kind == "apparent"


@pytest.mark.parametrize(
    "fit",
    [
        an.additive,
        an.penalized,
        an.stepwise,
        lambda *a: an.from_estimator(LogisticRegression(), *a),
    ],
)
def test_any_kind_of_model_takes_a_prevalence(study, fit):
    plain = fit(FORMULA, study)
    corrected = plain.with_prevalence(0.3).with_prevalence(0.02)
    moved = corrected.predict()["log_odds"] - plain.predict()["log_odds"]
    assert moved.to_numpy() == pytest.approx(logit(0.02))
    assert [code_of(note) for note in corrected.notes].count("prevalence") == 1
    assert "2%" in str(corrected)


def test_predictive_values_follow_bayes(study, model):
    flagged, cases = model.predict()["estimate"] >= 0.03, study["status"] == "case"
    true, false = 0.02 * flagged[cases].mean(), 0.98 * flagged[~cases].mean()
    assert model.roc().at(0.03)["ppv"].item() == pytest.approx(true / (true + false))
    plain = an.logistic(FORMULA, study).roc()
    expected = plain.at_ci(expit(logit(0.03) - logit(0.02)), prevalence=0.02)
    assert model.roc().at_ci(0.03).loc["ppv", "estimate"] == pytest.approx(true / (true + false))
    assert model.roc().at_ci(0.03).loc["ppv", "ci_low"] == pytest.approx(
        expected.loc["ppv", "ci_low"]
    )
    assert model.roc().auc_ci().std_error == pytest.approx(plain.auc_ci().std_error)


def test_net_benefit_is_that_of_the_corrected_risks(study, model):
    plain, corrected = (
        an.cross_validate(m, repeats=1) for m in (an.logistic(FORMULA, study), model)
    )
    flagged, cases = plain.predictions["risk"] >= 0.5, plain.predictions["event"]
    by_hand = 0.02 * flagged[cases].mean() - 0.98 * flagged[~cases].mean() * 0.02 / 0.98
    assert by_hand == pytest.approx(0.0072, abs=5e-4)
    for curve in (plain.decision_curve(0.02, prevalence=0.02), corrected.decision_curve(0.02)):
        assert curve.table["estimate"].item() == pytest.approx(by_hand)
    assert corrected.auc.estimate == pytest.approx(plain.auc.estimate)
    assert corrected.auc.std_error == pytest.approx(plain.auc.std_error)


def test_every_rate_is_the_populations():
    model = an.logistic("y ~ x", drawn(2000, 2000, 0), prevalence=0.05)
    cohort = drawn(10_000, 190_000, 1)
    truth = expit(logit(0.05) + cohort["x"] - 0.5)
    brier, folds = ((cohort["y"] - truth) ** 2).mean(), an.cross_validate(model, repeats=1)
    assert folds.brier == pytest.approx(brier, rel=0.03)
    assert an.optimism(model, n_boot=50).brier.estimate == pytest.approx(brier, rel=0.03)
    assert folds.calibration().verdict != "poor"
    above = rates_around(folds.risks, np.array([0.1]), 0.95)[1].iloc[0]
    assert above["ci_low"] < cohort["y"][truth >= 0.1].mean() < above["ci_high"]
    assert above["ci_high"] - above["ci_low"] < 0.05
    mean_risk = model.with_prevalence(0.05).average_effect("x", 0, 1).risks["estimate"].iloc[0]
    assert mean_risk == pytest.approx(expit(logit(0.05) - 0.5), rel=0.05)


def test_ranges_that_hold_only_cases_do_not_condemn_true_risks():
    def verdict(seed):
        rows = drawn(150, 150, seed).assign(x=lambda d: d["x"] + d["y"])
        model = an.from_coefficients({"Intercept": logit(0.01) - 2, "x": 2}, "y")
        return an.validate(model, rows, prevalence=0.01).measured.verdict

    assert [verdict(seed) for seed in range(20)].count("poor") <= 2


def test_new_rows_are_weighted_only_if_they_were_drawn_by_outcome():
    model = an.logistic("y ~ x", drawn(500, 500, 0), prevalence=0.02)
    more, cohort = drawn(400, 600, 1), drawn(200, 3800, 2)

    def ratio(validation):
        return np.average(validation.risks.sample.events, weights=validation.risks.mass)

    weighted = an.validate(model, more)
    assert ratio(weighted) == pytest.approx(0.02)
    assert "reweighted" in map(code_of, weighted.notes)
    assert ratio(an.validate(model, more, prevalence=False)) == pytest.approx(0.4)
    assert ratio(an.validate(model, cohort)) == pytest.approx(0.05)
    assert an.validate(model, cohort).measured.verdict == "poor"
    assert model.update(cohort, "intercept").prevalence is None
    with pytest.raises(an.AnalysisError, match="drawn by outcome"):
        model.update(more, "intercept")


@pytest.mark.parametrize("prevalence", [0, 2, "2%"])
def test_a_prevalence_is_a_fraction(study, prevalence):
    with pytest.raises(an.AnalysisError, match="prevalence"):
        an.logistic(FORMULA, study, prevalence=prevalence)


def test_rows_drawn_by_outcome_stand_for_the_population_when_given_as_data(model, study):
    cases = study["status"] == model.outcome.event
    rate = cases.mean()
    weights = np.where(cases, 0.02 / rate, 0.98 / (1 - rate))
    risks = model.predict(study).iloc[:, 0]
    assert an.drift(model, study).mean_risk == pytest.approx(np.average(risks, weights=weights))

    rows = study.assign(exposed=np.arange(len(study)) % 2)
    adjusted = an.logistic(f"{FORMULA} + exposed", rows, prevalence=0.02)
    first, second = (adjusted.predict(rows.assign(exposed=value)).iloc[:, 0] for value in (0, 1))
    effect = adjusted.average_effect("exposed", 0, 1, data=rows)
    assert effect.estimate == pytest.approx(np.average(second - first, weights=weights))


def test_an_average_effect_weighs_given_rows_by_their_counts():
    table = pd.DataFrame(
        {"dead": [2, 9, 30, 5], "n": [90, 20, 60, 8], "dose": [0, 1, 0, 1], "old": [0, 0, 1, 1]}
    )
    counted = an.logistic("cbind(dead, n - dead) ~ dose + old", table)
    first, second = (counted.predict(table.assign(dose=dose)).iloc[:, 0] for dose in (0, 1))
    effect = counted.average_effect("dose", 0, 1, data=table)
    assert effect.estimate == pytest.approx(np.average(second - first, weights=table["n"]))
