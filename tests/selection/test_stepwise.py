import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, log_ndtr

import analysis as an
from analysis.selection.criteria import log_p_value

R = json.loads((Path(__file__).parents[1] / "reference" / "selection.json").read_text())
ADMIT = "admit ~ gre + gpa + factor(rank)"
METHODS = ("stepwise", "forward", "backward")


def test_admissions_on_the_first_280_rows(admissions):
    model = an.stepwise(ADMIT, admissions[:280])
    assert model.terms == ["factor(rank)", "gre", "gpa"]
    assert list(model.steps["statistic"]) == approx([25.13951, 12.40155, 4.087366], rel=2e-6)
    assert list(model.steps["df"]) == [3, 1, 1]
    assert model.roc(admissions[280:]).auc == approx(0.604938, abs=5e-7)


def test_remission(published):
    model = an.stepwise("remiss ~ .", published("remission"), enter=0.3, stay=0.35)
    assert model.terms == ["li", "temp", "cell"]
    assert list(model.steps["statistic"]) == approx([7.9311, 1.2591, 1.4701], abs=5e-5)
    estimates = [67.6339, 3.8671, -82.0738, 9.6522]
    assert list(model.coefficients()["estimate"]) == approx(estimates, rel=1e-3)
    assert model.roc().auc == approx(0.889, abs=5e-4)


def test_the_sas_listing_of_the_altered_remission_data(published):
    model = an.stepwise("remiss ~ .", published("remission_altered"), enter=0.3, stay=0.35)
    assert model.terms == ["li", "cell"]
    assert list(model.steps["statistic"]) == approx([5.4730, 1.4675], abs=5e-5)
    assert list(model.coefficients()["estimate"]) == approx([-7.7961, 0.2105, 6.5688], rel=3e-4)
    assert (model.deviance, model.roc().auc) == approx((26.685, 0.833), abs=5e-4)


def test_neuralgia(published):
    model = an.stepwise("Pain ~ .", published("neuralgia"), 0.05, 0.05, event="No")
    assert model.terms == ["Treatment", "Age", "Sex"]
    assert list(model.steps["statistic"]) == approx([13.7143, 10.6038, 5.9961], abs=5e-5)
    assert model.deviance == approx(48.767, abs=5e-4)
    assert model.roc().auc == approx(0.9057, abs=5e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("criterion", ["p", "aic", "bic"])
def test_every_step_matches_r(caravan, method, criterion):
    formula = "Purchase ~ " + " + ".join(R["candidates"])
    steps = an.stepwise(formula, caravan, method=method, criterion=criterion).steps
    expected = R[criterion][method]
    for column in ("action", "term", "df"):
        assert list(steps[column]) == expected[column]
    assert list(steps["statistic"]) == approx(expected["statistic"], abs=1e-5)
    if criterion != "p":
        assert list(steps[criterion]) == approx(expected["criterion"], abs=1e-6)


def test_a_proxy_enters_first_and_is_removed(simulate):
    data = simulate([1.0, 1.0, 0.0], 1000)
    data["proxy"] = data["x0"] + data["x1"] + 0.7 * data.pop("x2")
    model = an.stepwise("y ~ .", data, 0.05, 0.05)
    assert list(model.steps["action"]) == ["entered"] * 3 + ["removed"]
    assert list(model.steps["term"].iloc[[0, 3]]) == ["proxy", "proxy"]
    assert sorted(model.terms) == ["x0", "x1"]
    wald = an.logistic("y ~ .", data).coefficients().loc["proxy", "statistic"] ** 2
    assert model.steps["statistic"].iloc[-1] == approx(wald)
    assert "proxy" in an.stepwise("y ~ .", data, 0.05, 0.05, method="forward").terms
    by_bic = an.stepwise("y ~ .", data, criterion="bic")
    assert by_bic.steps[["action", "term"]].equals(model.steps[["action", "term"]])


def test_it_stops_on_a_cycle(admissions):
    model = an.stepwise(ADMIT, admissions, enter=0.5, stay=0.01)
    assert list(model.steps["term"].iloc[-2:]) == ["gre", "gre"]
    assert model.terms == ["factor(rank)", "gpa"]
    assert "already visited" in model.stopped


def test_a_category_moves_whole(trap):
    data = trap("16")
    formula = "y ~ x + noise + factor(tier)"
    by_score = an.stepwise(formula, data, force="x").steps.iloc[0]
    assert (by_score["term"], by_score["df"]) == ("factor(tier)", 3)
    assert by_score["statistic"] == approx(26.361200235, abs=1e-6)
    model = an.stepwise(formula, data, force="x", criterion="aic")
    step = model.steps.iloc[0]
    assert (step["statistic"], step["aic"]) == approx((27.2791913645, 135.0547833156))
    assert step["p_value"] == approx(5.144932402e-06)
    assert an.stepwise(formula, data).terms[0] == "factor(tier)"
    best_two = an.forward_select(formula, data, n_terms=2)
    assert sorted(best_two.steps["df"]) == [1, 3]
    assert best_two.roc().auc == approx(0.8215384615)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("criterion", ["p", "bic"])
def test_an_interaction_is_never_without_its_margins(simulate, method, criterion):
    data = simulate([0.0] * 3, 600)
    risk = expit(1.5 * data["x0"] * data["x1"])
    data["y"] = (np.random.default_rng(1).random(600) < risk).astype(int)
    model = an.stepwise("y ~ x0 * x1 + x2", data, 0.01, 0.01, method=method, criterion=criterion)
    # Alone, the margins are worth nothing, so only a search from the full model finds the pair.
    assert model.terms == (["x0", "x1", "x0:x1"] if method == "backward" else [])


@pytest.mark.parametrize("method", METHODS)
def test_forced_terms_stay_and_bring_their_margins(simulate, method):
    data = simulate([0.0, 0.0, 1.0, 0.0])
    model = an.stepwise("y ~ x0 * x1 + x2 + x3", data, 0.01, 0.01, method=method, force="x1 : x0")
    assert model.terms == ["x0", "x1", "x0:x1", "x2"]
    assert model.forced == ("x0", "x1", "x0:x1")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("criterion", ["p", "aic"])
def test_redundant_and_separating_candidates_are_passed_over(awkward, method, criterion):
    model = an.stepwise("y ~ .", awkward, method=method, criterion=criterion, firth=False)
    assert model.terms == ["x0", "x1"]
    assert model.passed_over["reason"].to_dict() == {
        "copy": "redundant",
        "constant": "redundant",
        "flag": "would separate the outcomes",
    }
    assert "Passed over (would separate the outcomes): flag." in repr(model)


def test_nothing_need_enter(simulate):
    data = simulate([0.0, 0.0])
    model = an.stepwise("y ~ .", data, enter=1e-6)
    assert (model.terms, len(model.steps), model.roc().auc) == ([], 0, 0.5)
    assert "Intercept" in repr(model)


def test_terms_are_ranked_where_p_values_underflow(simulate):
    data = simulate([1.0, 1.3]).assign(people=1000)
    model = an.stepwise("y ~ x0 + x1", data, frequency="people")
    assert list(model.details.loc[1, "p_value"]) == [0, 0]
    assert model.terms == ["x1", "x0"]
    assert log_p_value(3000, 1) == approx(np.log(2) + log_ndtr(-np.sqrt(3000)), abs=1e-5)
    assert log_p_value(3000, 2) == approx(-1500)


@pytest.mark.parametrize("criterion", ["p", "bic"])
def test_frequencies_equal_expanded_rows(admissions, criterion):
    data = admissions.assign(people=admissions.index % 3)
    expanded = admissions.loc[admissions.index.repeat(data["people"])]
    counted = an.stepwise(ADMIT, data, criterion=criterion, frequency="people")
    pd.testing.assert_frame_equal(
        counted.steps, an.stepwise(ADMIT, expanded, criterion=criterion).steps
    )


def test_tests_are_robust_under_weights_and_clusters(admissions):
    row = np.arange(1, 401)
    formula = "admit ~ gpa + factor(rank)"
    weighted = an.stepwise(formula, admissions, force="gpa", weights=1 + row % 7 / 2)
    assert weighted.steps.loc[1, "statistic"] == approx(R["robust"]["weights_score"])
    clustered = an.stepwise(formula, admissions, force="gpa", cluster=row % 45).details
    assert list(clustered["test"]) == [
        f"robust {test} F on 3 and 42 df" for test in ("score", "Wald")
    ]
    expected = [R["robust"]["cluster_score"], R["robust"]["cluster_wald"]]
    assert list(clustered["statistic"] * 3 * 44 / 42) == approx(expected)


def test_a_term_with_more_df_than_the_clusters_give_neither_enters_nor_leaves(admissions):
    formula, site = "admit ~ gpa + factor(rank)", np.arange(400) % 3
    forward = an.stepwise(formula, admissions, 1, 1, cluster=site)
    assert forward.terms == ["gpa"]
    assert "cannot be tested with so few clusters" in str(forward)
    backward = an.stepwise(formula, admissions, stay=1e-9, method="backward", cluster=site)
    assert backward.terms == ["factor(rank)"]
    assert "too few to test factor(rank), which therefore stayed in" in str(backward)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("clustered", [False, True])
def test_the_recipe_searches_a_resample_as_if_it_were_the_data(simulate, seed, clustered):
    data = simulate([0.5, 0.3, 0.2, 0.2, 0.1, 0.0], 200).assign(site=np.arange(200) // 4)
    formula, options = ("y ~ .", {"cluster": "site"}) if clustered else ("y ~ . - site", {})
    training = an.stepwise(formula, data, **options).training
    drawn = np.random.default_rng(seed).integers(50, size=50)
    counts = np.bincount(drawn, minlength=50)[data["site"]].astype(float)
    fit = pickle.loads(pickle.dumps(training.recipe)).fit(training.dataset, counts)
    parts = [data[data["site"] == site].assign(site=new) for new, site in enumerate(drawn)]
    expected = an.stepwise(formula, pd.concat(parts, ignore_index=True), **options)
    assert [training.dataset.encoding.labels[term] for term in fit.terms] == expected.terms
    assert fit.log_odds_of(training.dataset) == approx(
        expected.predict(data)["log_odds"].to_numpy()
    )


def test_units_do_not_matter(admissions):
    rescaled = admissions.assign(gre=admissions["gre"] + 1.7e9, gpa=admissions["gpa"] * 1e-9)
    pd.testing.assert_frame_equal(
        an.stepwise(ADMIT, rescaled).steps, an.stepwise(ADMIT, admissions).steps
    )


def test_a_saved_model_predicts_alike(admissions, tmp_path):
    model = an.stepwise(ADMIT, admissions, 0.01, 0.01)
    model.save(tmp_path / "m.json")
    needed = admissions[["gpa", "rank"]]
    assert an.load_model(tmp_path / "m.json").predict(needed).equals(model.predict(needed))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"enter": 15}, "between 0 and 1"),
        ({"method": "both"}, "no method 'both'"),
        ({"criterion": "AIC"}, "Did you mean 'aic'"),
        ({"force": "x9"}, "no column 'x9'"),
        ({"force": "x0:x1"}, "no candidate 'x0:x1'"),
        ({"force": 3}, "list of terms"),
        ({"firth": True}, "no firth setting"),
        ({"force": "flag", "firth": False}, "With flag forced in, the outcomes are separated"),
        ({"criterion": "aic", "weights": np.ones(300)}, "with weights there is none"),
        ({"criterion": "bic", "cluster": np.arange(300)}, "with cluster there is none"),
    ],
)
def test_bad_settings_are_named(awkward, options, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.stepwise("y ~ .", awkward, **options)
