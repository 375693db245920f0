import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pytest import approx
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

import analysis as an
from analysis.core.errors import FitError
from analysis.validation import refits

FIFTHS = np.arange(400) % 5
NOISE = "y ~ n1 + n2 + n3 + n4 + n5 + n6"


def test_folds_equal_r(model, r):
    result = an.cross_validate(model, folds=FIFTHS)
    assert result.folds["auc"].tolist() == approx(r["fold_auc"], abs=1e-11)
    assert result.folds["brier"].tolist() == approx(r["fold_brier"], abs=1e-8)
    assert result.auc.estimate == approx(np.mean(r["fold_auc"]))
    assert result.apparent_auc == approx(0.692841, abs=1e-6)


def test_out_of_fold_risks_are_those_of_a_model_without_the_fold(formula, admissions):
    data = admissions.set_axis([f"s{i}" for i in range(400)])
    data.loc["s3", "gre"] = np.nan
    found = an.cross_validate(an.logistic(formula, data), folds=4).predictions
    assert found.index.tolist() == data.index.drop("s3").tolist()
    fold = found.index[found["fold"] == 2]
    expected = an.logistic(formula, data.drop(fold)).predict(data.loc[fold])["estimate"]
    assert found.loc[fold, "risk"].tolist() == approx(expected.tolist(), abs=1e-7)


def test_ledell_scores_ties_one_half(trap):
    result = an.cross_validate(an.logistic("y ~ grade", trap("05")), "fold", method="ledell")
    assert result.auc.std_error == approx(0.0755976190, abs=1e-10)
    assert result.auc.ci_high - result.auc.estimate == approx(1.959964 * 0.0755976190)


def test_an_unseen_level_is_named_and_left_unscored(trap):
    result = an.cross_validate(an.logistic("y ~ x + site", trap("18")), folds="fold")
    assert result.folds["auc"].tolist() == approx([0.85, 0.6857142857, 0.625, 0.6857142857, 0.5])
    assert result.auc.estimate == approx(0.6692857143)
    assert len(result.predictions) == 58
    assert any("2 rows" in n and "fold 3" in n and "site = south" in n for n in result.notes)


def test_folds_are_never_pooled(trap):
    data = trap("20")
    assert an.cross_validate(an.logistic("y ~ 1", data), "fold").auc.estimate == 0.5
    assert an.cross_validate(an.logistic("y ~ noise", data), "fold").auc.estimate == approx(0.65)
    with pytest.raises(an.AnalysisError, match="one row at a time"):
        an.cross_validate(an.logistic("y ~ noise", data), np.arange(30))


@pytest.mark.parametrize(("term", "expected"), [("x", 0.7857142857), ("z", 0.6116071429)])
def test_a_fold_with_one_outcome_is_named_and_left_out(trap, term, expected):
    result = an.cross_validate(an.logistic(f"y ~ {term}", trap("21")), "fold")
    assert result.auc.estimate == approx(expected)
    assert result.auc.ci_low < 0.5 < result.auc.ci_high
    assert any("fold 5" in note for note in result.notes)


def test_there_are_no_more_folds_than_events(trap):
    result = an.cross_validate(an.logistic("y ~ x", trap("21")))
    assert (result.n_folds, set(result.folds["events"])) == (4, {1})
    assert "4 folds in place of 10" in result.notes[0]


def test_subjects_stay_whole_and_count_once(trap):
    data = trap("23")
    rows, once = an.logistic(NOISE, data), an.logistic(NOISE, data.drop_duplicates("subject"))
    assert an.cross_validate(rows, "subject_fold").auc.estimate == approx(0.3777777778)
    expected = an.cross_validate(once, "subject_fold").auc
    clustered = an.logistic(NOISE, data, cluster="subject")
    for found in (
        an.cross_validate(rows, "subject_fold", groups="subject").auc,
        an.cross_validate(clustered, "subject_fold").auc,
    ):
        assert (found.ci_low, found.ci_high) == approx((expected.ci_low, expected.ci_high))
    folds = an.cross_validate(clustered).predictions["fold"]
    assert folds.groupby(data["subject"]).nunique().max() == 1
    for cutting in ({"folds": "row_fold"}, {"groups": "row_fold"}):
        with pytest.raises(an.AnalysisError, match="divide"):
            an.cross_validate(clustered, **cutting)


def test_repeated_subjects_are_pointed_out(trap, smoking):
    data = trap("23")
    plain = an.logistic(NOISE, data)
    assert "'subject' looks like" in str(an.cross_validate(plain, repeats=1, groups=False))
    for validate in (partial(an.cross_validate, repeats=1), partial(an.optimism, n_boot=10)):
        found = validate(plain).auc
        assert found.estimate == validate(plain, groups="subject").auc.estimate
        assert "value of subject" in " ".join(found.notes)
    unnamed = an.logistic(NOISE, data.drop(columns="subject"))
    assert "120 rows repeat" in str(an.cross_validate(unnamed, repeats=1))
    assert not an.cross_validate(an.logistic("mscd ~ eversmk + lastage", smoking), repeats=1).notes


def test_frequencies_equal_their_expanded_rows(trap):
    data = trap("11")
    counted = an.cross_validate(an.logistic("y ~ dose", data, frequency="count"))
    listed = an.cross_validate(an.logistic("y ~ dose", data.loc[data.index.repeat(data["count"])]))
    pd.testing.assert_frame_equal(counted.folds, listed.folds)
    pd.testing.assert_frame_equal(counted.calibration().to_frame(), listed.calibration().to_frame())
    # People who share a row share one mean placement, which is a little steadier than their own.
    assert counted.auc.std_error == approx(listed.auc.std_error, rel=0.03)


def test_sampling_weights_count_in_fitting_and_in_scoring(formula, admissions):
    data = admissions.assign(w=1 + np.arange(400) % 7)
    result = an.cross_validate(an.logistic(formula, data, weights="w"), FIFTHS)
    test = data[FIFTHS == 0]
    risk = an.logistic(formula, data[FIFTHS != 0], weights="w").predict(test)["estimate"]
    expected = roc_auc_score(test["admit"], risk, sample_weight=test["w"])
    assert result.folds["auc"][0] == approx(expected)
    scaled = an.cross_validate(an.logistic(formula, data, weights=data["w"] * 1e6), FIFTHS)
    assert scaled.auc.ci_low == approx(result.auc.ci_low)


def test_selection_on_noise_comes_out_near_one_half(simulate):
    models = [an.forward_select("y ~ .", simulate(120, 30, 0, s), n_terms=4) for s in range(8)]
    results = [an.cross_validate(model, 5, 1) for model in models]
    assert np.mean([result.apparent_auc for result in results]) > 0.68
    assert np.mean([result.auc.estimate for result in results]) == approx(0.5, abs=0.05)
    assert results[0].selection["times_chosen"].sum() == 5 * 4
    assert "Most often" in str(results[0])


@pytest.mark.parametrize("shift", [0, 0.5])
def test_the_interval_covers_the_fitted_models_auc(simulate, shift):
    covered = []
    for seed in range(60):
        model = an.logistic("y ~ .", simulate(100, 3, shift, seed))
        slopes = model.coefficients()["estimate"].to_numpy()[1:]
        true = ndtr(shift * slopes.sum() / np.sqrt(2 * slopes @ slopes))
        found = an.cross_validate(model, 5, 2, seed=seed).auc
        covered.append(found.ci_low <= true <= found.ci_high)
    assert np.mean(covered) >= 0.9


def test_with_many_rows_the_interval_is_delongs(simulate):
    model = an.logistic("y ~ .", simulate(5000, 3, 0.6))
    assert an.cross_validate(model).auc.std_error == approx(
        model.roc().auc_ci().std_error, rel=0.02
    )


def test_a_perfect_auc_has_an_informative_interval(simulate):
    found = an.cross_validate(an.logistic("y ~ .", simulate(30, 1, 20)), repeats=1).auc
    assert found.estimate == found.ci_high == 1
    assert 0.7 < found.ci_low < 0.95


def test_failed_and_separated_folds_are_counted(model, trap):
    class Fussy(an.Recipe):
        def fit(self, dataset, counts):
            if not counts[0]:
                raise FitError("It needs the first row.")
            return model.training.recipe.fit(dataset, counts)

    result = an.cross_validate(replace(model, training=replace(model.training, recipe=Fussy())))
    assert (result.failed, len(result.folds)) == (5, 45)
    assert "5 of 50 folds were left out. It needs the first row." in result.notes
    nearly = pd.DataFrame({"x": range(20), "y": [0] * 9 + [1, 0] + [1] * 9})
    assert "Firth" in str(an.cross_validate(an.logistic("y ~ x", nearly)))


def test_threads_and_pickling_change_nothing(model, monkeypatch):
    with parallel_config(n_jobs=3, backend="threading"):
        threaded = an.cross_validate(model, repeats=30)

    def elsewhere(task, count, label, cells):
        copy = pickle.loads(pickle.dumps(task))
        assert copy.dataset.data.empty
        return [copy(number) for number in range(count)]

    monkeypatch.setattr(refits, "run_resamples", elsewhere)
    serial = an.cross_validate(model, repeats=30)
    assert threaded.folds.equals(serial.folds)
    assert threaded.auc.to_frame().equals(serial.auc.to_frame())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 1}, "folds must be"),
        ({"folds": 2.5}, "folds must be"),
        ({"folds": "rnk"}, "Did you mean 'rank'"),
        ({"folds": np.zeros(400)}, "one value"),
        ({"groups": "admit"}, "at least two groups"),
        ({"method": "ledel"}, "Did you mean 'ledell'"),
        ({"level": 95}, "level"),
    ],
)
def test_bad_settings_are_named(model, settings, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.cross_validate(model, **settings)


def test_only_a_model_with_its_rows_can_be_cross_validated(model, tmp_path):
    model.save(tmp_path / "m.json")
    with pytest.raises(an.AnalysisError, match="training rows"):
        an.cross_validate(an.load_model(tmp_path / "m.json"))
    with pytest.raises(an.AnalysisError, match="needs a fitted model"):
        an.cross_validate("admit ~ gre")


def test_a_few_oversampled_events_are_pointed_out():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc")).assign(
        y=rng.random(300) < 0.1
    )
    oversampled = pd.concat([data, data[data["y"]]], ignore_index=True)
    notes = [
        an.cross_validate(an.logistic("y ~ .", rows), repeats=1).notes
        for rows in (data, oversampled)
    ]
    assert notes[0] == ()
    assert f"{data['y'].sum()} rows repeat" in notes[1][0]
