"""scikit-learn's classifiers as models, checked against the same work done by hand."""

import pickle
import warnings
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from joblib import effective_n_jobs, parallel_config
from pytest import approx
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
)
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info, threadpool_limits

import analysis as an

FOLD = np.arange(400) % 4
COLUMNS = ["gre", "gpa", "school"]
FORMULA = "admit ~ gre + gpa + school"


def unpenalized():
    return LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)


def pipeline(last):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((numbers, ["gre", "gpa"]), (OneHotEncoder(), ["school"]))
    return make_pipeline(columns, last)


def codes(model):
    return {note.code for note in model.notes}


@pytest.fixture
def table(admissions):
    school = admissions["rank"].map({1: "top", 2: "good", 3: "fair", 4: "poor"})
    return admissions.assign(school=school, w=1.0 + admissions.index % 5).drop(columns="rank")


@pytest.fixture
def gappy(table):
    return table.assign(gpa=table["gpa"].mask(table.index % 10 == 3))


class Spy(ClassifierMixin, BaseEstimator):
    """Notes, by the first column, what each of its clones is fitted on and then asked about."""

    seen: ClassVar[list] = []

    def __init__(self, setting=0):
        self.setting = setting

    def fit(self, X, y):
        self.classes_, self.rows_ = np.unique(y), np.asarray(X)[:, 0]
        self.threads_ = [p["num_threads"] for p in threadpool_info() if p["user_api"] == "openmp"]
        return self

    def predict_proba(self, X):
        self.seen.append((self, np.asarray(X)[:, 0]))
        return np.full((len(X), 2), 0.5)


def test_a_tuned_pipeline_is_redone_in_each_fold(gappy):
    grid = {"logisticregression__C": [0.001, 0.1, 10]}
    search = GridSearchCV(pipeline(LogisticRegression()), grid, cv=2, scoring="roc_auc")
    model = an.from_estimator(search, FORMULA, gappy)
    x, y = gappy[COLUMNS], gappy["admit"]
    expected = cross_val_score(search, x, y, cv=PredefinedSplit(FOLD), scoring="roc_auc")
    filters = list(warnings.filters)
    assert an.cross_validate(model, folds=FOLD).folds["auc"].tolist() == approx(expected)
    assert [rule for rule in warnings.filters if rule in filters] == filters
    assert model.n == 400 and not hasattr(search, "best_params_")
    assert model.predict()["estimate"].tolist() == approx(search.fit(x, y).predict_proba(x)[:, 1])


@pytest.mark.parametrize("terms", ["gre + school", "log(gre) + gpa * school", "ns(gpa, 3)"])
@pytest.mark.parametrize("role", [None, "frequency", "weights"])
def test_a_bare_classifier_gets_the_terms_of_the_formula(gappy, terms, role):
    options = {role: "w"} if role else {}
    ours = an.logistic(f"admit ~ {terms}", gappy, **options)
    theirs = an.from_estimator(unpenalized(), f"admit ~ {terms}", gappy, **options)
    assert (theirs.n, theirs.formula) == (ours.n, ours.formula)
    np.testing.assert_allclose(theirs.predict()["estimate"], ours.predict()["estimate"], atol=1e-6)


def test_the_encoding_is_learnt_in_each_fold(table):
    model = an.from_estimator(unpenalized(), "admit ~ ns(gpa, 4) + gre", table)
    by_hand = [
        an.logistic(model.formula, table[k != FOLD]).roc(table[k == FOLD]).auc for k in range(4)
    ]
    assert an.cross_validate(model, folds=FOLD).folds["auc"].tolist() == approx(by_hand)


def test_a_pipeline_that_takes_no_text_is_given_numbers(table):
    model = an.from_estimator(make_pipeline(StandardScaler(), unpenalized()), FORMULA, table)
    assert model.roc().auc == approx(an.logistic(FORMULA, table).roc().auc)
    assert "encoded-for-pipeline" in codes(model)


@pytest.mark.parametrize("estimator", [GaussianNB(), pipeline(GaussianNB())])
def test_an_unseen_level_costs_only_its_own_row(table, estimator):
    table.loc[0, "school"] = "abroad"
    model = an.from_estimator(estimator, FORMULA, table[1:])
    risks = model.predict(table)
    assert risks["estimate"].isna().tolist() == [True] + [False] * 399
    assert risks["note"][0] == "school has a level that the model has not seen"
    result = an.cross_validate(an.from_estimator(estimator, FORMULA, table), folds=FOLD)
    assert result.folds["n"].sum() == 399 and "school = abroad" in " ".join(result.notes)


def test_gaps_are_kept_where_the_estimator_takes_them(table, gappy):
    booster = HistGradientBoostingClassifier(max_iter=5)
    with threadpool_limits(1):
        model = an.from_estimator(booster, "admit ~ gre + gpa", gappy)
        x = gappy[["gre", "gpa"]]
        expected = booster.fit(x, gappy["admit"]).predict_proba(x)[:, 1]
        assert model.predict()["estimate"].tolist() == approx(expected)
    assert an.from_estimator(GaussianNB(), FORMULA, gappy).n == 360
    filled = an.from_estimator(pipeline(GaussianNB()), FORMULA, table)
    assert filled.predict(gappy)["estimate"].notna().all()
    assert not an.from_estimator(GaussianNB(), FORMULA, table).takes_gaps


def test_frequencies_give_the_fit_of_the_expanded_rows(table):
    tree = DecisionTreeClassifier(min_samples_leaf=40, random_state=0)
    expanded = table.loc[table.index.repeat(table["w"])]
    model = an.from_estimator(tree, "admit ~ gre + gpa", table, frequency="w")
    tree.fit(expanded[["gre", "gpa"]], expanded["admit"])
    expected = tree.predict_proba(table[["gre", "gpa"]])[:, 1]
    assert model.predict()["estimate"].tolist() == approx(expected, abs=1e-9)


def test_a_table_of_counts_is_calibrated_by_its_people():
    cells = pd.DataFrame({"dose": np.repeat(range(6), 2), "y": [1, 0] * 6})
    rates = np.linspace(0.2, 0.7, 6)
    cells["n"] = np.round(500 * np.column_stack([rates, 1 - rates]).ravel())
    calibrated = CalibratedClassifierCV(DecisionTreeClassifier(), cv=3)
    model = an.from_estimator(calibrated, "y ~ dose", cells, frequency="n")
    assert model.predict()["estimate"][::2].tolist() == approx(rates, abs=0.03)


@pytest.mark.parametrize("cv", [3, KFold(3, shuffle=True), GroupKFold(3)])
@pytest.mark.parametrize("unit", ["bootstrap", "frequency", "cluster"])
def test_inner_folds_never_cut_a_unit(table, cv, unit):
    if isinstance(cv, GroupKFold) and unit != "cluster":
        with pytest.raises(an.AnalysisError, match="cluster="):
            an.from_estimator(GridSearchCV(Spy(), {}, cv=cv), "admit ~ gre", table)
        return
    table["key"] = table.index % 50 if unit == "cluster" else table.index
    options = {"bootstrap": {}, "frequency": {"frequency": "w"}, "cluster": {"cluster": "key"}}
    search = GridSearchCV(Spy(), {"setting": [0]}, cv=cv, scoring="neg_brier_score")
    training = an.from_estimator(search, "admit ~ key", table, **options[unit]).training
    counts = training.dataset.counts * (table["key"] % 3).to_numpy()
    Spy.seen.clear()
    whole = training.recipe.fit(training.dataset, counts).estimator.best_estimator_
    assert whole.rows_.tolist() == table["key"].repeat(counts.astype(int)).tolist()
    assert len(Spy.seen) == 3
    for spy, tested in Spy.seen:
        assert not set(spy.rows_) & set(tested)
        assert len(spy.rows_) + len(tested) == counts.sum()


def test_weights_reach_the_steps_and_the_scores_of_a_search(table):
    steps = make_pipeline(StandardScaler(), LogisticRegression())
    search = GridSearchCV(steps, {"logisticregression__C": [0.01]}, cv=2, scoring="neg_log_loss")
    model = an.from_estimator(search, "admit ~ gre + gpa", table, weights="w")
    x, y, w = table[["gre", "gpa"]].to_numpy(), table["admit"], table["w"] / table["w"].mean()
    losses = []
    for train, test in StratifiedKFold(2).split(x, y):
        scaled = StandardScaler().fit(x[train], sample_weight=w[train]).transform(x)
        fit = LogisticRegression(C=0.01).fit(scaled[train], y[train], w[train])
        losses.append(log_loss(y[test], fit.predict_proba(scaled[test]), sample_weight=w[test]))
    assert model.estimator.best_score_ == approx(-np.mean(losses))
    with pytest.raises(an.AnalysisError, match="KNeighborsClassifier takes no sample_weight"):
        an.from_estimator(pipeline(KNeighborsClassifier()), FORMULA, table, weights="w")


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("scoring", [None, "roc_auc"])
@pytest.mark.parametrize("first", [StandardScaler(), make_pipeline(StandardScaler())])
def test_weights_reach_a_step_that_tunes_itself(table, scoring, first):
    tuned = LogisticRegressionCV(Cs=3, cv=2, scoring=scoring)
    steps = make_pipeline(first, tuned)
    model = an.from_estimator(steps, "admit ~ gre + gpa", table, weights="w")
    x, w = table[["gre", "gpa"]], (table["w"] / table["w"].mean()).to_numpy()
    tuned.fit(StandardScaler().fit(x, sample_weight=w).transform(x), table["admit"], w)
    assert model.estimator[-1].coef_ == approx(tuned.coef_)
    assert model.estimator[-1].scores_[1] == approx(tuned.scores_[1])


def test_scores_without_risks_are_scaled_and_keep_their_order(table):
    model = an.from_estimator(RidgeClassifier(), "admit ~ gre + gpa", table)
    x, y = table[["gre", "gpa"]], table["admit"]
    assert model.roc().auc == approx(
        roc_auc_score(y, RidgeClassifier().fit(x, y).decision_function(x))
    )
    assert model.predict()["estimate"].mean() == approx(y.mean(), abs=0.01)
    assert "platt-scaling" in codes(model)
    stack = StackingClassifier([("bayes", GaussianNB())], cv=2)
    assert not an.from_estimator(stack, FORMULA, table).notes


def test_it_is_seeded_and_the_same_on_any_number_of_threads(table):
    forest = RandomForestClassifier(3, max_depth=2)
    models = [an.from_estimator(forest, FORMULA, table, seed=seed) for seed in (0, 0, 1)]
    areas = [model.roc().auc for model in models]
    assert areas[0] == areas[1] != areas[2] and forest.random_state is None
    with parallel_config(n_jobs=1):
        alone = an.cross_validate(pickle.loads(pickle.dumps(models[0])), folds=FOLD)
    assert alone.folds.equals(an.cross_validate(models[1], folds=FOLD).folds)


def seeded_forest(**settings):
    return RandomForestClassifier(30, min_samples_leaf=20, random_state=0, **settings)


@pytest.mark.parametrize(
    ("alone", "threaded"),
    [
        (seeded_forest(), seeded_forest()),
        (seeded_forest(), seeded_forest(n_jobs=3)),
        (BaggingClassifier(GaussianNB(), random_state=0),) * 2,
        (CalibratedClassifierCV(seeded_forest(), cv=2),) * 2,
        (StackingClassifier([("forest", seeded_forest())], cv=2),) * 2,
    ],
    ids=["forest", "own n_jobs", "bagging", "calibrated", "stacked"],
)
def test_an_ensembles_risks_do_not_depend_on_threads(table, alone, threaded):
    def risks(estimator):
        return an.from_estimator(estimator, "admit ~ gre + gpa", table).predict()["estimate"]

    with parallel_config(backend="threading", n_jobs=3):
        on_threads = risks(threaded)
    np.testing.assert_array_equal(on_threads, risks(alone))


def test_an_estimators_own_n_jobs_speeds_its_first_fit(table):
    class Counting(GaussianNB):
        def fit(self, X, y):
            self.jobs_ = effective_n_jobs(3)
            return super().fit(X, y)

    assert an.from_estimator(Counting(), "admit ~ gre", table).estimator.jobs_ == 3


def test_a_fold_uses_one_openmp_thread(table):
    model = an.from_estimator(Spy(), "admit ~ gre", table)
    before = threadpool_info()
    Spy.seen.clear()
    an.cross_validate(model, folds=FOLD)
    assert {n for spy, _ in Spy.seen if spy is not model.estimator for n in spy.threads_} == {1}
    assert threadpool_info() == before


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("estimator", [KNeighborsClassifier(1), RandomForestClassifier(4)])
def test_risks_of_exactly_0_or_1_give_no_nan(table, estimator):
    train, test = an.split(table, "admit")
    model = an.from_estimator(estimator, FORMULA, train)
    assert "certain-risks" in codes(model)
    paired = an.compare_cross_validated(model, an.logistic(FORMULA, train), folds=3, repeats=1)
    own, external = paired.results[model.name], an.validate(model, test)
    figures = [paired.tests.select_dtypes("number"), own.folds, own.decision_curve().to_frame()]
    for calibration in (own.calibration(), external.calibration()):
        figures.append(calibration.to_frame()[["estimate"]])
        figures += [[e.ci_low, e.ci_high] for e in (calibration.slope, calibration.intercept)]
        figures += [calibration.curve, [calibration.mean_error]]
    figures.append(own.by_subgroup(train["gre"] > 580).to_frame())
    for figure in figures:
        assert np.isfinite(pd.DataFrame(figure).select_dtypes("number")).all(axis=None), figure


def test_tiny_risks_keep_their_order():
    x = np.r_[np.linspace(-1, 1, 20), np.linspace(9, 11, 20)]
    model = an.from_estimator(GaussianNB(), "y ~ x", pd.DataFrame({"x": x, "y": x > 5}))
    log_odds = model.predict(pd.DataFrame({"x": [-1000, -3, -2, -1, 0]}))["log_odds"]
    assert np.isfinite(log_odds).all() and (np.diff(log_odds) > 0).all()


def test_the_bootstrap_of_a_smooth_learner_is_that_of_our_own_fit(table):
    ours, theirs = an.logistic(FORMULA, table), an.from_estimator(unpenalized(), FORMULA, table)
    expected = an.optimism(ours, n_boot=20).auc.estimate
    assert an.optimism(theirs, n_boot=20).auc.estimate == approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("estimator", "reason"),
    [
        (KNeighborsClassifier(3), "by heart"),
        (DecisionTreeClassifier(), "by heart"),
        (HistGradientBoostingClassifier(max_iter=2, early_stopping=True), "copies"),
        (GridSearchCV(make_pipeline(TargetEncoder(), GaussianNB()), {}, cv=2), "TargetEncoder"),
    ],
)
def test_the_bootstrap_is_refused_where_it_would_mislead(table, estimator, reason):
    with pytest.raises(an.AnalysisError, match=reason):
        an.optimism(an.from_estimator(estimator, FORMULA, table))


@pytest.mark.parametrize(
    ("estimator", "formula", "reason"),
    [
        (GaussianNB, FORMULA, "not its class"),
        (FORMULA, FORMULA, "first argument"),
        (LinearRegression(), FORMULA, "not a classifier"),
        (VotingClassifier([("bayes", GaussianNB())]), FORMULA, "neither predict_proba"),
        (FrozenEstimator(GaussianNB().fit([[0], [1]], [0, 1])), FORMULA, "own training rows"),
        (GridSearchCV(GaussianNB(), {}, cv=PredefinedSplit(FOLD)), FORMULA, "certain rows"),
        (pipeline(GaussianNB()), "admit ~ log(gre)", r"cannot hold log\(gre\)"),
        (pipeline(GaussianNB()), "admit ~ gre + gpa", "could not be fitted"),
        (LogisticRegression(C=-1), FORMULA, "'C' parameter"),
        (GaussianNB(), "admit ~ 1", "at least one predictor"),
    ],
)
def test_what_cannot_be_a_model_is_refused_by_name(table, estimator, formula, reason):
    with pytest.raises(an.AnalysisError, match=reason):
        an.from_estimator(estimator, formula, table)


def test_it_says_that_it_is_not_saved(table, tmp_path):
    model = an.from_estimator(GaussianNB(), FORMULA, table)
    with pytest.raises(an.AnalysisError, match="cannot be saved as JSON"):
        model.save(tmp_path / "model.json")
    assert not model.can_be_saved and not list(tmp_path.iterdir())


@pytest.mark.parametrize("has_gaps", [False, True])
def test_our_own_classifier_gives_the_risks_of_logistic(admissions, has_gaps):
    rows = admissions.assign(gre=admissions["gre"].mask(has_gaps & (admissions["gre"] < 400)))
    found = an.from_estimator(an.LogisticClassifier(), "admit ~ gre + gpa", rows).predict()
    expected = an.logistic("admit ~ gre + gpa", rows).predict()
    np.testing.assert_allclose(found["estimate"], expected["estimate"], rtol=1e-8)


def test_risks_of_0_and_1_can_be_given_a_new_intercept(admissions):
    old, new = admissions[:200], admissions[200:]
    tree = an.from_estimator(DecisionTreeClassifier(), "admit ~ gre + gpa + rank", old)
    risks = tree.update(new, "intercept").predict(new)["estimate"]
    assert risks.sum() == approx(new["admit"].sum())
    assert tree.closed_test(new).choice == "slope"


def test_later_repeats_have_the_aucs_of_scikit_learns_own_loop(table):
    splitter = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    model = an.from_estimator(GaussianNB(), "admit ~ gre + gpa", table)
    x, y = table[["gre", "gpa"]], table["admit"]
    expected = cross_val_score(GaussianNB(), x, y, cv=splitter, scoring="roc_auc")
    assert an.cross_validate(model, folds=splitter).folds["auc"].tolist() == approx(expected)
