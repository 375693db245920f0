import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import analysis as an
from analysis.resampling.folds import Folds
from analysis.selection.size import SizeCurve

EFFECTS = [0.9, -0.6, 0.4, 0.2, 0.1, 0.0, 0.0, 0.0]


def peer_auc(train, terms, test=None, weights=None):
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    peer.fit(train[terms], train["y"], sample_weight=weights)
    scored = train if test is None else test
    return roc_auc_score(scored["y"], peer.decision_function(scored[terms]), sample_weight=weights)


def peer_path(train, size, weights=None):
    terms = []
    for _ in range(size):
        others = [name for name in train.columns.drop("y") if name not in terms]
        terms.append(max(others, key=lambda name: peer_auc(train, [*terms, name], None, weights)))
    return terms


@pytest.mark.parametrize("seed", range(3))
def test_the_path_is_that_of_brute_force(simulate, seed):
    train, test = simulate(EFFECTS, seed=seed), simulate(EFFECTS, seed=seed + 10)
    model = an.forward_select("y ~ .", train, test=test)
    terms = peer_path(train, 8)
    assert list(model.steps["term"]) == terms
    paths = [terms[:size] for size in range(1, 9)]
    assert list(model.steps["training_auc"]) == approx([peer_auc(train, p) for p in paths])
    held_out = [peer_auc(train, path, test) for path in paths]
    assert list(model.steps["test_auc"]) == approx(held_out)
    assert model.terms == paths[np.round(held_out, 12).argmax()]
    assert model.steps["std_error"][len(model.terms)] == approx(model.roc(test).auc_ci().std_error)


def test_sampling_weights_count_in_fit_and_auc(simulate):
    data = simulate(EFFECTS)
    weights = np.random.default_rng(0).lognormal(size=300)
    model = an.forward_select("y ~ .", data, 4, weights=weights)
    assert model.terms == peer_path(data, 4, weights)
    assert model.steps["training_auc"][4] == approx(peer_auc(data, model.terms, None, weights))


def test_on_caravan_no_full_fit_beats_the_chosen_candidate(caravan):
    train = an.split(caravan, "Purchase", 0.4)[0]
    model = an.forward_select("Purchase ~ .", train, 25)
    for step in (6, 25):
        before = " + ".join(model.terms[: step - 1])
        others = set(model.candidates) - {*model.terms[: step - 1], *model.passed_over.index}
        areas = {t: an.logistic(f"Purchase ~ {before} + {t}", train).roc().auc for t in others}
        assert areas[model.terms[step - 1]] == max(areas.values())

    # A linear programme finds a direction that moves some rows towards their outcome, none away.
    term, step = model.passed_over["step"].idxmax(), model.passed_over["step"].max()
    x = train[[*model.terms[: step - 1], term]].assign(intercept=1).to_numpy(float)
    signed = x * np.where(train["Purchase"] == "Yes", 1, -1)[:, None]
    assert step > 1
    assert linprog(-signed.sum(axis=0), -signed, np.zeros(len(x)), bounds=(-1, 1)).fun < -0.5


def test_cross_validation_repeats_the_search_in_each_fold(simulate):
    data = simulate(EFFECTS[2:6], 200)
    model = an.forward_select("y ~ .", data, folds=3, seed=4)
    areas = []
    for counts, _ in Folds.plan(data["y"].to_numpy() == 1, np.ones(200), folds=3, seed=4):
        train, test = data[counts > 0], data[counts == 0]
        terms = peer_path(train, 4)
        areas.append([peer_auc(train, terms[:size], test) for size in range(1, 5)])
    assert list(model.steps["cross_validated_auc"]) == approx(np.mean(areas, axis=0))
    assert list(model.steps["std_error"]) == approx(np.std(areas, axis=0, ddof=1) / np.sqrt(3))
    assert len(model.terms) == np.mean(areas, axis=0).argmax() + 1


@pytest.mark.parametrize(
    ("rule", "tolerance", "least", "size"),
    [
        ("best", 0, 0, 4),
        ("best", 0.01, 0, 3),
        ("one_se", 0, 0, 2),
        ("one_se", 0.1, 0, 1),
        ("one_se", 0, 3, 3),
        ("best", 0, 6, 6),
    ],
)
def test_the_cut_off(rule, tolerance, least, size):
    areas = np.array([0.66, 0.68, 0.69, 0.70, 0.70, 0.65])
    errors = np.array([0.2, 0, 0, 0.025, 0, 0])
    assert SizeCurve(areas, errors).cut_off(rule, tolerance, least) == size


def test_another_rule_needs_no_second_search(simulate):
    data = simulate(EFFECTS)
    model = an.forward_select("y ~ .", data)
    gentler = an.forward_select("y ~ .", data, rule="one_se", tolerance=0.01)
    assert model.cut_off("one_se", 0.01) == len(gentler.terms) < model.cut_off() == len(model.terms)
    with pytest.raises(an.AnalysisError, match="needs held-out AUCs"):
        an.forward_select("y ~ .", data, n_terms=2).cut_off()


def test_the_recipe_forgets_the_test_rows_and_ignores_uncounted_ones(simulate):
    train, test = simulate(EFFECTS), simulate(EFFECTS, seed=1)
    model = an.forward_select("y ~ .", train, test=test.assign(x1=-test["x1"]))
    assert model.terms == ["x0"]
    recipe, design = pickle.loads(pickle.dumps(model.training.recipe)), model.training.dataset
    fit = recipe.fit(design, (np.arange(300) < 240).astype(float))
    expected = an.forward_select("y ~ .", train[:240])
    assert len(expected.terms) > 1
    assert [design.encoding.labels[term] for term in fit.terms] == expected.terms


def test_on_noise_validation_comes_out_near_one_half(simulate):
    apparent, validated = [], []
    for seed in range(6):
        model = an.forward_select("y ~ .", simulate([0.0] * 30, 150, seed), n_terms=6)
        apparent.append(model.roc().auc)
        validated.append(an.cross_validate(model, folds=5, repeats=1).auc.estimate)
    assert np.mean(apparent) > 0.68
    assert np.mean(validated) == approx(0.5, abs=0.05)


def test_inner_folds_keep_clusters_whole(simulate):
    people = simulate([0.0] * 12, 60).rename_axis("person").reset_index()
    visits = people.loc[people.index.repeat(5)].reset_index(drop=True)
    by_row = an.forward_select("y ~ .", visits.drop(columns="person"))
    by_person = an.forward_select("y ~ .", visits, cluster="person")
    once = an.forward_select("y ~ .", people.drop(columns="person"))
    column = "cross_validated_auc"
    assert list(by_person.steps[column]) == approx(list(once.steps[column]))
    assert by_row.steps[column].iloc[-1] > by_person.steps[column].iloc[-1] + 0.1


def test_frequencies_equal_expanded_rows(simulate):
    data = simulate(EFFECTS[:5], 120).assign(people=np.arange(120) % 3 + 1)
    expanded = data.loc[data.index.repeat(data["people"])].drop(columns="people")
    pd.testing.assert_frame_equal(
        an.forward_select("y ~ .", data, frequency="people").steps,
        an.forward_select("y ~ .", expanded).steps,
    )


def test_candidates_are_passed_over_and_the_search_goes_on(awkward):
    model = an.forward_select("y ~ .", awkward, n_terms=4, firth=False)
    assert model.terms == ["x0", "x1"]
    assert sorted(model.passed_over.index) == ["constant", "copy", "flag"]
    assert "2 terms, not 4" in model.stopped
    assert len(an.forward_select("y ~ .", awkward, firth=False).steps) == 2
    with pytest.raises(an.AnalysisError, match=r"No candidate can enter: flag \(would separate"):
        an.forward_select("y ~ flag", awkward, firth=False)


def test_forced_terms_come_first_and_interactions_after_their_margins(simulate):
    data = simulate([1.0, 0.0, 0.0, 0.0])
    model = an.forward_select("y ~ x0 + x1 * x2 + x3", data, force="x3", tolerance=1)
    order = list(model.steps["term"])
    assert (order[0], model.terms) == ("x3", ["x3"])
    assert order.index("x1:x2") > max(order.index("x1"), order.index("x2"))


def test_every_size_is_tested_on_the_same_rows(simulate):
    train, test = simulate([1.0, 0.5]), simulate([1.0, 0.5], seed=1)
    test.loc[:19, "x1"] = np.nan
    model = an.forward_select("y ~ .", train, test=test)
    assert model.steps["test_auc"][1] == approx(peer_auc(train, ["x0"], test[20:]))
    assert any("20 test rows" in note for note in model.notes)


def test_the_plot_names_the_terms_and_dashes_the_cut_off(simulate):
    data = simulate(EFFECTS).rename(columns={"x0": "cost_$ fee_$"})
    model = an.forward_select("y ~ .", data, rule="one_se")
    ax = model.plot_steps()
    ax.figure.canvas.draw()
    assert ax.get_yticklabels()[1].get_text().split() == ["2.", "x1"]
    (dashed,) = (line for line in ax.lines if line.get_linestyle() == "--")
    assert dashed.get_ydata()[0] == ax.get_yticks()[len(model.terms) - 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_terms": 9}, "n_terms must be a whole number from 1 to 3"),
        ({"n_terms": 1, "force": ["x0", "x1"]}, "from 2 to 3"),
        ({"rule": "1se"}, "no rule '1se'"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"test": "test.csv"}, "must be a pandas or polars DataFrame"),
        ({"test": pd.DataFrame({"y": [0, 1]}), "weights": np.ones(300)}, "weights must name"),
    ],
)
def test_bad_settings_are_named(simulate, options, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.forward_select("y ~ .", simulate([1.0, 0.0, 0.0]), **options)


def test_training_rows_are_refused_as_test_rows(simulate):
    data = simulate([1.0, 0.0])
    with pytest.raises(an.AnalysisError, match="holds rows that the model is trained on"):
        an.forward_select("y ~ .", data, test=data[200:])
