import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import Bounds
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import analysis as an

FORMULA = "admit ~ gre + gpa + C(rank)"


def test_admissions_reaches_differential_evolution(admissions, tmp_path):
    model = an.maximize_auc(FORMULA, admissions)
    assert model.roc().auc >= 0.69396
    x = pd.get_dummies(admissions[["gre", "gpa", "rank"]], columns=["rank"], drop_first=True)
    by_hand = (x.to_numpy(float) * model.coefficients()["estimate"].to_numpy()[1:]).sum(axis=1)
    assert roc_auc_score(admissions.admit, by_hand) == pytest.approx(model.roc().auc, abs=1e-14)
    model.save(tmp_path / "m.json")
    loaded = an.load_model(tmp_path / "m.json")
    pd.testing.assert_frame_equal(loaded.predict(admissions), model.predict(), check_exact=True)
    assert loaded.roc(admissions).auc == model.roc().auc
    assert "Apparent AUC" in repr(model)


def test_spam_reaches_differential_evolution():
    spam = an.load_example("spam")
    model = an.maximize_auc("yesno ~ .", spam)
    by_hand = (spam.iloc[:, :6] * model.score_coefficients).sum(axis=1)
    assert roc_auc_score(spam.yesno == "y", by_hand) >= 0.90475


def test_probabilities_solve_the_likelihood_equations_of_the_score(admissions):
    predicted = an.maximize_auc(FORMULA, admissions, effort=0).predict()
    residuals = admissions.admit - predicted["estimate"]
    assert residuals.sum() == pytest.approx(0, abs=1e-8)
    assert residuals @ predicted["log_odds"] == pytest.approx(0, abs=1e-8)
    assert predicted["ci_low"].isna().all()


def test_a_seed_gives_the_same_bits_on_any_number_of_threads():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(2_000, 90))).add_prefix("x")
    data["y"] = data.x0 + data.x1**2 + random.logistic(size=len(data)) > 1
    found = []
    for threads in (1, 4):
        with threadpool_limits(threads):
            found.append(an.maximize_auc("y ~ .", data, seed=7, effort=0).score_coefficients)
    pd.testing.assert_series_equal(*found, check_exact=True)


def test_constraints_hold_for_the_score_and_the_log_odds_are_a_multiple(admissions):
    model = an.maximize_auc(
        FORMULA,
        admissions,
        bounds={"rank[2]": (0, None)},
        constraints=[({"gre": 100, "gpa": 1}, 1, 1), ({"rank[3]": 1, "rank[4]": -1}, None, 0)],
    )
    table = model.coefficients().iloc[1:]
    w = table["score_coefficient"]
    assert w["rank[2]"] >= 0
    assert 100 * w["gre"] + w["gpa"] == pytest.approx(1, abs=1e-9)
    assert w["rank[3]"] <= w["rank[4]"] + 1e-9
    np.testing.assert_allclose(table["estimate"], w * table["estimate"]["gpa"] / w["gpa"])
    assert "hold for the score's coefficients" in model.notes[0]


def test_a_wrong_forced_sign_is_not_reversed_by_the_probabilities(admissions):
    model = an.maximize_auc("admit ~ gpa", admissions, bounds=(None, 0))
    assert model.coefficients().loc["gpa", "estimate"] < 0
    assert model.roc().auc == pytest.approx(roc_auc_score(admissions.admit, -admissions.gpa))
    assert model.predict()["estimate"].mean() == pytest.approx(127 / 400, abs=1e-6)


def test_a_start_can_be_another_model_and_is_never_lost(admissions):
    best = an.maximize_auc(FORMULA, admissions)
    again = an.maximize_auc(FORMULA, admissions, start=best.coefficients()["estimate"], effort=0)
    assert again.roc().auc >= best.roc().auc


def test_frequencies_equal_expanded_rows_and_weights_count(admissions):
    data = admissions.assign(times=np.arange(400) % 4)
    expanded = an.maximize_auc("admit ~ gre + gpa", data.loc[data.index.repeat(data.times)])
    for role in ("frequency", "weights"):
        model = an.maximize_auc("admit ~ gre + gpa", data, **{role: "times"})
        assert model.roc().auc == pytest.approx(expanded.roc().auc, abs=1e-12)


def test_the_recipe_sees_only_the_counted_rows(admissions):
    training = pickle.loads(pickle.dumps(an.maximize_auc("admit ~ gre + gpa", admissions).training))
    half = np.arange(400) < 200
    scores = training.recipe.fit(training.dataset, half * 1.0).log_odds_of(training.dataset)
    alone = an.maximize_auc("admit ~ gre + gpa", admissions[half])
    assert roc_auc_score(admissions.admit[half], scores[half]) == pytest.approx(alone.roc().auc)


@pytest.mark.parametrize("bounds", [None, {"rank[4]": (-2, -1)}])
def test_a_level_that_a_resample_lacks_is_not_scored(admissions, bounds):
    kept = (admissions["rank"] != 4).to_numpy()
    training = an.maximize_auc(FORMULA, admissions, effort=0, bounds=bounds).training
    scores = training.recipe.fit(training.dataset, kept * 1.0).log_odds_of(training.dataset)
    np.testing.assert_array_equal(np.isnan(scores), ~kept)


def test_a_redundant_column_is_used_where_the_bounds_need_it():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(150, 2)), columns=["a", "b"]).eval("gap = a - b")
    data["y"] = 2 * data.gap + random.logistic(size=150) > 0
    model = an.maximize_auc("y ~ .", data, bounds=(0, None), start={"gap": 1}, effort=0)
    assert model.score_coefficients.min() >= 0
    assert model.roc().auc >= roc_auc_score(data.y, data.gap)
    by_hand = roc_auc_score(data.y, data[["a", "b", "gap"]] @ model.score_coefficients)
    assert model.roc(data).auc == pytest.approx(by_hand, abs=1e-12)


def test_bounds_are_read_by_name_or_from_scipy(admissions):
    by_name = pd.Series({"gpa": (0, 0), "gre": (0, 1)})
    for bounds in (by_name, Bounds([0, 0], [1, 0])):
        found = an.maximize_auc("admit ~ gre + gpa", admissions, bounds=bounds).score_coefficients
        assert found["gre"] > found["gpa"] == 0


def test_a_redundant_column_gains_nothing_by_cancellation(admissions):
    data = admissions.assign(both=admissions.gre / 1000 + admissions.gpa)
    model = an.maximize_auc("admit ~ gre + gpa + both", data)
    assert model.roc().auc == an.maximize_auc("admit ~ gre + gpa", data).roc().auc
    assert np.isnan(model.coefficients().loc["both", "estimate"])


def test_separated_outcomes_get_finite_probabilities(trap):
    model = an.maximize_auc("y ~ u + v", trap("14"))
    assert model.roc().auc == 1
    assert model.predict()["estimate"].between(0, 1, inclusive="neither").all()
    assert "Firth" in model.notes[0]


def test_what_cannot_be_ranked_is_refused(admissions):
    with pytest.raises(an.AnalysisError, match="no predictor"):
        an.maximize_auc("admit ~ 1", admissions)
    with pytest.raises(an.AnalysisError, match="two values"):
        an.maximize_auc(FORMULA, admissions[admissions.admit == 1])
    with pytest.raises(an.AnalysisError, match="Did you mean 'gpa'"):
        an.maximize_auc(FORMULA, admissions, bounds={"GPA": (0, 1)})


def test_cross_validation_searches_afresh_in_each_fold(admissions):
    data = admissions.assign(fold=np.arange(400) % 3)
    found = an.cross_validate(an.maximize_auc("admit ~ gpa + gre", data), folds="fold")
    areas = []
    for fold in range(3):
        test = data[data.fold == fold]
        model = an.maximize_auc("admit ~ gpa + gre", data[data.fold != fold])
        areas.append(roc_auc_score(test.admit, model.predict(test)["log_odds"]))
    assert found.auc.estimate == pytest.approx(np.mean(areas))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("points", [(2, 1), (3, 1), (0.7, 1.3)])
def test_fixed_points_keep_their_ties(seed, points, tmp_path):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.integers(0, 15, (200, 2)), columns=["a", "b"])
    data["y"] = data.a + data.b + random.logistic(size=200) * 4 > 14
    expected = roc_auc_score(
        data.y, round(10 * points[0]) * data.a + round(10 * points[1]) * data.b
    )
    fixed = {"bounds": [(value, value) for value in points]}
    in_ratio = {"constraints": ([points[1], -points[0]], 0, 0)}
    for settings in (fixed, in_ratio):
        an.maximize_auc("y ~ a + b", data, **settings).save(tmp_path / "m.json")
        assert an.load_model(tmp_path / "m.json").roc(data).auc == pytest.approx(
            expected, abs=1e-14
        )


def test_cancellation_in_decimals_is_pointed_out():
    random = np.random.default_rng(1)
    whole = pd.DataFrame(random.integers(0, 30, (200, 2)), columns=["a", "b"])
    y = whole.a + whole.b + random.logistic(size=200) * 9 > 30
    data = (whole / 10).assign(y=y)
    model = an.maximize_auc("y ~ a + b", data, bounds={"a": (3, 3), "b": (1, 1)})
    assert f"{roc_auc_score(y, 3 * whole.a + whole.b):.4f}" in model.notes[-1]
    assert not an.maximize_auc("y ~ a + b", data).notes
