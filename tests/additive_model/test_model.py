"""What an additive model finds, and what it promises of every row."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import analysis as an
from analysis.inputs.codebook.gaps import gap_codes


def log_odds(model, rows):
    return model.predict(rows)["log_odds"].to_numpy()


def test_it_recovers_the_true_risks(model, fresh):
    rows, truth = fresh
    found = model.predict(rows)
    assert model.n == 3000
    assert np.sqrt(np.mean((found["log_odds"] - truth) ** 2)) < 0.3
    assert (found["ci_low"].lt(expit(truth)) & found["ci_high"].gt(expit(truth))).mean() > 0.9
    assert model.interactions == [("dose", "sex")]
    assert model.importance().index[-1] == "noise"


def test_a_gap_and_a_code_have_effects_of_their_own(model):
    curve = model.curve("lab").set_index("level")
    assert curve.loc["(missing)", "ci_low"] < 1.5 < curve.loc["(missing)", "ci_high"]
    assert curve.loc["(code 999)", "ci_low"] < -1.5 < curve.loc["(code 999)", "ci_high"]


def test_a_plain_gap_is_like_a_code_where_all_gaps_had_one(cohort):
    rows = cohort[cohort["lab"].notna() | (gap_codes(cohort["lab"].to_numpy()) == 999)]
    model, coded = an.additive("y ~ lab", rows), rows[rows["lab"].isna()].head(1)
    assert log_odds(model, coded.assign(lab=np.nan)) == approx(log_odds(model, coded))


def test_every_stranger_gets_a_risk_and_a_note(model, cohort, strangers):
    found = model.predict(strangers)
    assert found.notna().all(axis=None)
    assert found["note"][[0, 10, 15, 20, 25, 30]].tolist() == [
        "age is outside the training range, and is held at its edge",
        "dose has a gap of a kind not seen in training",
        "site has a rare or unseen level",
        "sex has a gap of a kind not seen in training",
        "sex has a rare or unseen level",
        "",
    ]
    at_edge = strangers.assign(age=strangers["age"].clip(cohort["age"].min(), cohort["age"].max()))
    as_rare = at_edge.replace({"site": {"east": "Quillfeather Lane"}})
    assert_array_equal(log_odds(model, as_rare), found["log_odds"])


def test_an_unforeseen_gap_gets_the_average_effect_and_a_wider_interval(model, cohort):
    person = cohort.iloc[[20]]
    every_age = model.predict(person.loc[[20] * 3000].assign(age=cohort["age"].to_numpy()))
    unknown = model.predict(person.assign(age=np.nan)).iloc[0]
    assert unknown["log_odds"] == approx(every_age["log_odds"].mean())
    assert unknown["log_odds_std_error"] > every_age["log_odds"].std()


def test_a_row_is_scored_alike_in_any_company(model, strangers):
    alone = pd.concat([model.predict(strangers.iloc[[row]]) for row in range(0, 60, 5)])
    pd.testing.assert_frame_equal(alone, model.predict(strangers)[::5], check_exact=True)


def test_frequencies_equal_expanded_rows(cohort, strangers):
    rows = cohort.head(600).assign(n=np.random.default_rng(0).integers(0, 4, 600))
    expanded = (
        rows.loc[rows.index.repeat(rows["n"])].drop(columns="n").sample(frac=1, random_state=0)
    )
    counted = an.additive("y ~ .", rows, frequency="n")
    written_out = an.additive("y ~ .", expanded, groups=False)
    assert counted.interactions == written_out.interactions != []
    pd.testing.assert_frame_equal(counted.predict(strangers), written_out.predict(strangers))


def test_nothing_is_learnt_from_a_row_with_count_zero(model, cohort, strangers):
    held_out = np.arange(3000) % 3 == 0
    spoilt = cohort.copy()
    spoilt.loc[held_out, ["age", "site", "y"]] = [1e6, "aaa", 1]
    training = an.additive("y ~ .", spoilt).training
    refit = training.recipe.fit(training.dataset, 1.0 - held_out)
    alone = an.additive("y ~ .", cohort[~held_out])
    assert_array_equal(refit.log_odds(strangers), log_odds(alone, strangers))


def test_units_and_the_scale_of_weights_change_nothing(cohort):
    rows = cohort.head(800).assign(w=np.random.default_rng(0).lognormal(size=800))
    other = rows.assign(age=1e6 + rows["age"] * 365, w=rows["w"] * 1e4)
    first, second = (an.additive("y ~ .", data, weights="w") for data in (rows, other))
    pd.testing.assert_frame_equal(first.predict(), second.predict())


def test_weights_give_the_population_s_risks(cohort):
    sampled = cohort[(cohort["y"] == 1) | (cohort.index % 4 == 0)]
    model = an.additive("y ~ .", sampled, weights=np.where(sampled["y"] == 1, 1, 4))
    assert model.predict(cohort)["estimate"].mean() == approx(cohort["y"].mean(), abs=0.02)


def test_copies_in_a_cluster_tell_no_more_than_one_row(cohort):
    rows = cohort.head(500)[["y", "age", "dose", "noise"]]
    copies = rows.loc[rows.index.repeat(8)].reset_index(names="person")
    once = an.additive("y ~ .", rows).predict(rows)
    clustered = an.additive("y ~ .", copies, cluster="person").predict(rows)
    naive = an.additive("y ~ age + dose + noise", copies, groups=False).predict(rows)
    assert clustered["log_odds"].sub(once["log_odds"]).std() < 0.1
    assert naive["log_odds"].sub(once["log_odds"]).std() > 0.2
    errors = [found["log_odds_std_error"].mean() for found in (once, clustered)]
    assert errors[1] == approx(errors[0], rel=0.2)


def test_a_few_large_clusters_are_not_taken_for_a_few_people(cohort):
    model = an.additive("y ~ sex + site", cohort, cluster=np.arange(3000) % 4)
    assert model.curve("sex")["level"].tolist() == ["F", "M"]


@pytest.mark.parametrize(("column", "way"), [("age", "up"), ("age", "down"), ("dose", "down")])
def test_a_monotone_column_is_so_for_everybody(cohort, strangers, column, way):
    model = an.additive("y ~ .", cohort, monotone={column: way})
    grid = np.linspace(cohort[column].min() - 1, cohort[column].max() + 1, 200)
    rows = strangers.loc[strangers.index.repeat(200)].assign(**{column: np.tile(grid, 60)})
    steps = np.diff(log_odds(model, rows).reshape(60, 200))
    assert (steps * {"up": 1, "down": -1}[way] >= 0).all()
    assert model.interactions == ([("dose", "sex")] if column == "age" else [])


@pytest.mark.parametrize("shape", [(2000, 10), (120, 300)])
def test_noise_gives_risks_near_the_base_rate(shape):
    rng = np.random.default_rng(5)
    noise, new = (pd.DataFrame(rng.normal(size=shape)).add_prefix("x") for _ in range(2))
    y = rng.random(shape[0]) < 0.3
    model = an.additive("y ~ .", noise.assign(y=y))
    assert (model.predict(new)["estimate"] - y.mean()).abs().mean() < 0.04
    assert not model.interactions


def test_interactions_can_be_named_or_forbidden(cohort):
    assert an.additive("y ~ .", cohort, interactions="none").interactions == []
    listed = an.additive("y ~ . + age:site", cohort, interactions=[("lab", "sex"), ("site", "age")])
    assert listed.interactions == [("age", "site"), ("lab", "sex")]


def test_factor_and_reference_make_a_category(admissions):
    by_factor = an.additive("admit ~ gpa + factor(rank)", admissions)
    by_reference = an.additive("admit ~ gpa + rank", admissions, reference={"rank": 4})
    assert_array_equal(log_odds(by_factor, admissions), log_odds(by_reference, admissions))
    centred, against = by_factor.curve("rank")["estimate"], by_reference.curve("rank")
    assert_allclose(against["estimate"], centred - centred[3])
    assert against.loc[3, ["level", "ci_low", "ci_high"]].tolist() == ["4", 0, 0]
    assert len(by_factor.effect("rank")) == 4


def test_awkward_columns_are_taken_in_stride():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    rows = pd.DataFrame(
        {
            "y": x > 0,
            "separates": x,
            "copy": x,
            "constant": 1.0,
            "empty": np.nan,
            "ticked": np.where(x > 1, 1.0, np.nan),
            "infinite": np.where(x > 1.5, np.inf, rng.random(200)),
            "name": [f"person {row}" for row in range(200)],
            "day": pd.date_range("2020-01-01", periods=200),
            "flag": pd.array(rng.choice([True, False, None], 200), dtype="boolean"),
            "count": pd.array(rng.choice([1, 2, 3, None], 200), dtype="Int64"),
        }
    )
    model = an.additive("y ~ . + constant:copy", rows)
    assert np.isfinite(model.predict().drop(columns="note")).all(axis=None)
    assert model.roc().auc > 0.99
    assert "constant, empty and name" in next(n for n in model.notes if n.code == "no-effect")
    # The first knot is the fifth day.
    assert model.curve("day")["value"].iloc[0] == pd.Timestamp("2020-01-05")
    assert len(model.plot_curves().axes) == 7
    assert an.additive("y ~ constant", rows).predict()["estimate"].tolist() == approx(
        [rows["y"].mean()] * 200
    )


def test_each_fold_relearns_everything(cohort):
    rows, fold = cohort.head(900), np.arange(900) % 3
    expected = []
    for number in range(3):
        train, test = rows[fold != number], rows[fold == number]
        expected.append(roc_auc_score(test["y"], log_odds(an.additive("y ~ .", train), test)))
    found = an.cross_validate(an.additive("y ~ .", rows), folds=fold)
    assert found.folds["auc"].tolist() == approx(expected)


def test_a_bootstrap_s_copies_are_not_taken_for_signal(cohort):
    rows = cohort.head(1000)
    model = an.additive("y ~ age + noise + site", rows)
    training, rng = model.training, np.random.default_rng(0)
    df = []
    for _ in range(8):
        counts = rng.multinomial(1000, np.full(1000, 0.001)).astype(float)
        refit = training.recipe.fit(training.dataset, counts, with_errors=True)
        df.append(sum(refit.uncertainty.effective_df))
    assert np.mean(df) == approx(model.inference.effective_df, rel=0.2)


def test_the_bootstrap_is_refused_with_few_events_for_the_columns(cohort):
    with pytest.raises(an.AnalysisError, match=r"for 6 predictors.*Use cross_validate"):
        an.optimism(an.additive("y ~ .", cohort.head(50)))
    corrected = an.optimism(an.additive("y ~ age + site", cohort.head(300)), n_boot=20)
    assert 0.5 < corrected.auc.estimate < corrected.apparent_auc


def test_it_is_compared_with_a_linear_model_on_shared_rows(cohort):
    rows = cohort.assign(dose=cohort["dose"].mask(cohort.index % 9 == 0)).head(1200)
    bent, straight = an.additive("y ~ age + dose", rows), an.logistic("y ~ age + dose", rows)
    results = list(an.compare_cross_validated(bent, straight, repeats=1).results.values())
    assert results[0].auc.estimate > results[1].auc.estimate + 0.03
    assert an.compare_models(bent, straight).tests["p_value"].isna().all()


def test_it_pickles_and_gives_the_same_bits_on_threads(model, strangers):
    training = pickle.loads(pickle.dumps(model)).training
    with ThreadPoolExecutor(3) as pool:
        fits = pool.map(training.recipe.fit, [training.dataset] * 3, [np.ones(3000)] * 3)
    for fit in fits:
        assert_array_equal(fit.log_odds(strangers), log_odds(model, strangers))


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("y ~ log(age)", {}, "cannot hold log"),
        ("y ~ age:dose:sex", {}, "cannot hold age:dose:sex"),
        ("y ~ .", {"monotone": {"agee": "up"}}, "Did you mean 'age'"),
        ("y ~ .", {"monotone": {"age": 1}}, '"up" or "down"'),
        ("y ~ .", {"monotone": ["age"]}, "maps a column"),
        ("y ~ .", {"monotone": {"site": "up"}}, "is a category"),
        ("y ~ age * sex", {"monotone": {"age": "up"}}, "cannot be in an interaction"),
        ("y ~ .", {"interactions": 5}, "list of pairs"),
        ("y ~ .", {"interactions": ("age", "sex")}, "list of pairs"),
        ("y ~ .", {"interactions": [("age", "age")]}, "two columns"),
        ("y ~ .", {"reference": {"site": "east"}}, "east"),
    ],
)
def test_impossible_settings_are_refused(cohort, formula, settings, words):
    with pytest.raises(an.AnalysisError, match=words):
        an.additive(formula, cohort, **settings)
