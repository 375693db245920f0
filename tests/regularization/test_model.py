"""A penalized model as a user meets it: tuning, validation, saving, refusals and pictures."""

import pickle

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.regularization import recipe as recipes
from analysis.regularization import tuning

FORMULA = "y ~ ns(age, 3) + stage + sex + site + noise"


def codes(model):
    return {note.code for note in model.notes}


def test_no_strength_is_the_logistic_fit(cohort):
    expected = an.logistic(FORMULA, cohort).coefficients()["estimate"]
    found = an.penalized(FORMULA, cohort, strength=0).coefficients()["estimate"]
    pd.testing.assert_series_equal(found, expected, atol=1e-7)


def test_a_great_strength_leaves_the_forced_terms(cohort):
    model = an.penalized(FORMULA, cohort, strength=5, force=["sex", "site"])
    assert model.terms == ["sex", "site"]
    expected = an.logistic("y ~ sex + site", cohort).predict()["estimate"]
    np.testing.assert_allclose(model.predict()["estimate"], expected, atol=1e-8)
    assert model.path["n_terms"].iloc[[0, 1, 2]].tolist() == [2, 2, 3]


def test_the_rules_choose_from_the_path(cohort):
    best, sparse = (an.penalized(FORMULA, cohort, rule=rule) for rule in ("best", "one_se"))
    path = best.path.set_index("strength")
    deviances = path["cross_validated_deviance"]
    assert best.strength == deviances.idxmin() == path["chosen"].idxmax()
    limit = deviances.min() + path.loc[best.strength, "std_error"]
    assert sparse.strength == deviances.index[deviances <= limit].max() > best.strength
    assert path.loc[best.strength, "training_deviance"] == pytest.approx(best.deviance / best.n)
    given = an.penalized(FORMULA, cohort, strength=sparse.strength).coefficients()["estimate"]
    np.testing.assert_allclose(sparse.coefficients()["estimate"], given, atol=1e-7)
    np.testing.assert_allclose(best.path_coefficients.loc[sparse.strength], given, atol=2e-3)


@pytest.mark.parametrize("hopeless_aic", [0, tuning.HOPELESS_AIC])
def test_passing_over_the_weakest_strengths_changes_no_choice(monkeypatch, hopeless_aic):
    random = np.random.default_rng(1)
    x = random.normal(size=(400, 60))
    # The difference of two near-copies matters, and only a weak penalty lets it in.
    x[:, 1] = x[:, 0] + 0.05 * x[:, 1]
    frames = [
        pd.DataFrame(x).add_prefix("x").assign(y=signal + random.logistic(size=400) > 0)
        for signal in (x[:, 2], x[:, 2] + 50 * (x[:, 1] - x[:, 0]))
    ]
    monkeypatch.setattr(tuning, "HOPELESS_AIC", hopeless_aic)
    short = [an.penalized("y ~ .", data, folds=5) for data in frames]
    monkeypatch.setattr(tuning, "HOPELESS_AIC", np.inf)
    whole = [an.penalized("y ~ .", data, folds=5) for data in frames]
    assert [model.strength for model in short] == [model.strength for model in whole]
    assert len(short[0].path) < len(whole[0].path) and {"x0", "x1"} <= set(short[1].terms)


def test_frequencies_are_expanded_rows(cohort):
    times = np.arange(len(cohort)) % 3 + 1
    counted = an.penalized(FORMULA, cohort, frequency=times)
    expanded = an.penalized(FORMULA, cohort.loc[cohort.index.repeat(times)], groups=False)
    pd.testing.assert_frame_equal(counted.path, expanded.path, atol=1e-6)
    pd.testing.assert_frame_equal(counted.predict(cohort), expanded.predict(cohort), atol=1e-7)


@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_no_unit_changes_a_risk(cohort, unit):
    first = an.penalized("y ~ age + noise + stage", cohort, l1_ratio=0.5)
    data = cohort.assign(noise=cohort["noise"] * unit, age=cohort["age"] + 1e9)
    second = an.penalized("y ~ age + noise + stage", data, l1_ratio=0.5)
    np.testing.assert_allclose(first.predict()["estimate"], second.predict()["estimate"], atol=1e-6)


def test_a_resample_learns_from_its_own_rows_alone(cohort):
    formula, counted = "y ~ age + stage + noise", np.arange(len(cohort)) % 4 > 0
    training = an.penalized(formula, cohort, l1_ratio=0.5).training
    fit = training.recipe.fit(training.dataset, counted.astype(float))
    alone = an.penalized(formula, cohort[counted], l1_ratio=0.5)
    assert fit.strength == pytest.approx(alone.strength)
    expected = alone.predict(cohort)["log_odds"]
    np.testing.assert_allclose(fit.log_odds_of(training.dataset), expected, atol=1e-7)


@pytest.mark.parametrize("repeats_by", ["cluster", "subject", "bootstrap"])
def test_copies_stay_in_one_inner_fold(wide, monkeypatch, repeats_by):
    plans, tune = [], recipes.tune
    monkeypatch.setattr(recipes, "tune", lambda *given: plans.append(given[1]) or tune(*given))
    data = wide(0).iloc[:, 140:]
    formula = "y ~ " + " + ".join(data.columns[:-1])
    if repeats_by == "bootstrap":
        training = an.penalized(formula, data).training
        training.recipe.fit(training.dataset, np.full(60, 3.0))
    else:
        copies = data.assign(patient_id=data.index).loc[data.index.repeat(3)]
        an.penalized(formula, copies, cluster="patient_id" if repeats_by == "cluster" else None)
    held_out = np.array([held.reshape(60, -1).sum(axis=1) for _, held in plans[-1]])
    assert set(held_out.ravel()) == {0, 3}


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_wide_noise_validates_as_noise(wide, l1_ratio):
    models = [an.penalized("y ~ .", wide(0, seed), l1_ratio=l1_ratio, folds=3) for seed in range(4)]
    areas = [an.cross_validate(model, folds=4, repeats=1).auc.estimate for model in models]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.1)
    with pytest.raises(an.AnalysisError, match="150 candidate columns"):
        an.optimism(models[0])


def test_the_lasso_finds_the_signal_among_more_columns_than_rows(wide):
    model = an.penalized("y ~ .", wide(3))
    assert {"x0", "x1", "x2"} <= set(model.terms)
    assert model.effective_df == pytest.approx(len(model.terms) + 1)
    assert model.roc(wide(3, seed=1)[["y", *model.terms]]).auc > 0.85


def test_separated_outcomes(cohort):
    data = cohort.assign(leak=cohort["y"])
    model = an.penalized("y ~ leak + age", data)
    assert model.terms == ["leak"] and "near_separation" in codes(model)
    assert model.predict()["estimate"].between(1e-6, 1 - 1e-6).all()
    for options in ({"force": "leak"}, {"strength": 0}):
        with pytest.raises(an.AnalysisError, match="separated by leak"):
            an.penalized("y ~ leak + age", data, **options)


def test_an_empty_model_works_and_says_so(cohort, tmp_path):
    model = an.penalized("y ~ noise + same", cohort.assign(same=0.1), strength=1)
    assert model.dropped == ["noise", "same"] and {"no_terms", "constant_terms"} <= codes(model)
    model.save(tmp_path / "empty.json")
    risks = an.load_model(tmp_path / "empty.json").predict(cohort[["age"]])["estimate"]
    np.testing.assert_allclose(risks, np.full(len(cohort), cohort["y"].mean()))
    assert an.cross_validate(model, repeats=1).auc.estimate == 0.5


def test_saving_keeps_the_risks_and_the_printout(cohort, tmp_path):
    model = an.penalized(FORMULA, cohort, l1_ratio=0.9, force="sex", rule="one_se")
    model.save(tmp_path / "model.json")
    for copy in (an.load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(copy.predict(cohort), model.predict(cohort), check_exact=True)
        pd.testing.assert_frame_equal(copy.coefficients(), model.coefficients())
        assert str(copy) == str(model) and copy.aic == model.aic
    with pytest.raises(an.AnalysisError, match="needs the training rows"):
        an.load_model(tmp_path / "model.json").plot_path()


def test_nothing_false_is_given(cohort):
    model = an.penalized(FORMULA, cohort, strength=0.01)
    for table in (model.coefficients(), model.odds_ratios(), model.predict()):
        assert table[["ci_low", "ci_high"]].isna().all(axis=None)
    assert model.coefficients()["p_value"].isna().all()
    refused = {
        "Tests of terms": model.term_tests,
        "Influence": model.influence,
        "Profile intervals": lambda: model.odds_ratios("profile"),
        "statsmodels": model.to_statsmodels,
    }
    for name, call in refused.items():
        with pytest.raises(an.AnalysisError, match=name):
            call()


def test_comparing_on_training_rows_gives_no_test(cohort):
    lasso = an.penalized(FORMULA, cohort, l1_ratio=0.5)
    gappy = cohort.assign(other=cohort["noise"].where(cohort.index > 20))
    comparison = an.compare_models(lasso, an.logistic("y ~ other + stage", gappy))
    assert comparison.tests["p_value"].isna().all()
    refitted = an.penalized(FORMULA, cohort, l1_ratio=0.5).refitted(
        lasso.training.dataset.take(cohort.index > 20, "absent")
    )
    assert comparison.models["parameters"].iloc[0] == pytest.approx(refitted.effective_df)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"l1_ratio": 2}, "l1_ratio"),
        ({"strength": -1}, "strength"),
        ({"strength": "auto"}, "strength"),
        ({"strength": np.nan}, "strength"),
        ({"rule": "1se"}, "rule"),
        ({"folds": 1}, "folds"),
        ({"force": "stag"}, "stage"),
        ({"force": ["age", "stage"]}, "Every term is forced"),
    ],
)
def test_bad_settings_are_named(cohort, options, words):
    with pytest.raises(an.AnalysisError, match=words):
        an.penalized("y ~ age + stage", cohort, **options)


def test_one_event_cannot_tune(cohort):
    with pytest.raises(an.AnalysisError, match="cannot be tuned"):
        an.penalized("y ~ age", cohort.assign(y=cohort.index == 0))


def test_the_path_plot_draws_standardized_slopes_and_the_curve(cohort):
    model = an.penalized("y ~ age + noise + stage", cohort)
    terms, curve = model.plot_path().figure.axes
    drawn = [line.get_ydata() for line in terms.lines if len(line.get_ydata()) > 2]
    expected = model.path_coefficients["age"] * cohort["age"].std(ddof=0)
    assert len(drawn) == 3 and any(np.allclose(line, expected) for line in drawn)
    np.testing.assert_array_equal(
        curve.lines[0].get_ydata(), model.path["cross_validated_deviance"]
    )
    with pytest.raises(an.AnalysisError, match="strength was given"):
        an.penalized("y ~ age", cohort, strength=0.01).plot_tuning()
