"""Our models inside scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import analysis as an

CLASSIFIERS = [an.LogisticClassifier(), an.MaxAucClassifier(effort=0), an.AdditiveClassifier()]
SPLITTER = StratifiedKFold(3, shuffle=True, random_state=1)


@pytest.fixture
def x(admissions):
    school = admissions["rank"].map({1: "top", 2: "good", 3: "fair", 4: "poor"})
    return admissions[["gre", "gpa"]].assign(school=school)


@pytest.fixture
def y(admissions):
    return admissions["admit"].map({0: "no", 1: "yes"})


@pytest.mark.filterwarnings("ignore:Redundant terms")
@parametrize_with_checks(CLASSIFIERS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("weights", [None, 1 + np.arange(400) % 3, 0.5 + np.arange(400) % 3])
def test_it_is_the_unpenalized_fit(x, y, weights):
    numbers = x[["gre", "gpa"]].to_numpy()
    theirs = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    theirs.fit(numbers, y, weights)
    ours = an.LogisticClassifier().fit(numbers, y, weights)
    assert ours.predict_proba(numbers) == approx(theirs.predict_proba(numbers))
    assert ours.predict(numbers).tolist() == theirs.predict(numbers).tolist()


@pytest.mark.parametrize(
    ("classifier", "fit"),
    [
        (an.LogisticClassifier(), an.logistic),
        (an.MaxAucClassifier(), an.maximize_auc),
        (an.AdditiveClassifier(), an.additive),
    ],
)
def test_cross_val_score_on_text_columns(x, y, classifier, fit):
    data = x.assign(y=y)
    expected = [
        fit("y ~ .", data.iloc[train]).roc(data.iloc[test]).auc
        for train, test in SPLITTER.split(x, y)
    ]
    assert cross_val_score(classifier, x, y, cv=SPLITTER, scoring="roc_auc") == approx(expected)


def test_a_search_over_formulas(x, y):
    formulas = ["gre", "~ gpa + school", "admit ~ log(gre) * gpa"]
    search = GridSearchCV(an.LogisticClassifier(), {"formula": formulas}, cv=SPLITTER)
    search.set_params(scoring="roc_auc").fit(x, y)
    models = [an.logistic("y ~" + f.split("~")[-1], x.assign(y=y)) for f in formulas]
    expected = [an.cross_validate(model, folds=SPLITTER).auc.estimate for model in models]
    assert search.cv_results_["mean_test_score"] == approx(expected)
    wrapped = an.from_estimator(search, "y ~ .", x.assign(y=y))
    assert wrapped.estimator.best_params_ == search.best_params_ == {"formula": formulas[1]}


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_in_a_pipeline_that_passes_text_through(x, y, output):
    if output == "polars":
        x = pytest.importorskip("polars").from_pandas(x)
    scale = make_column_transformer((StandardScaler(), ["gre", "gpa"]), remainder="passthrough")
    steps = make_pipeline(scale.set_output(transform=output), an.LogisticClassifier()).fit(x, y)
    expected = an.LogisticClassifier().fit(x, y).predict_proba(x)
    assert steps.predict_proba(x) == approx(expected)


def test_an_unseen_level_is_scored_as_the_commonest(x, y):
    fitted = an.LogisticClassifier().fit(x, y)
    with pytest.warns(an.AnalysisWarning, match="no school = abroad"):
        risks = fitted.predict_proba(x.assign(school="abroad"))
    assert risks == approx(fitted.predict_proba(x.assign(school=x["school"].mode()[0])))


def test_a_gap_is_refused_by_name_where_the_formula_reads_it(x, y):
    x.loc[3, "gpa"] = np.nan
    with pytest.raises(ValueError, match="'gpa' has gaps"):
        an.LogisticClassifier().fit(x, y)
    assert an.LogisticClassifier("gre").fit(x, y).model_.n == 400
    filled = make_pipeline(SimpleImputer(strategy="most_frequent"), an.LogisticClassifier())
    assert filled.fit(x, y)[-1].model_.n_parameters == 6


def test_the_additive_classifier_keeps_rows_with_gaps(x, y):
    x.loc[::7, "gpa"] = np.nan
    expected = an.additive("y ~ .", x.assign(y=y)).predict()["estimate"].tolist()
    assert an.AdditiveClassifier().fit(x, y).predict_proba(x)[:, 1] == approx(expected)


def test_the_outcome_among_the_columns_is_not_a_predictor(admissions):
    fitted = an.LogisticClassifier("admit ~ .").fit(admissions, admissions["admit"])
    assert fitted.model_.headers == ["gre", "gpa", "rank"]
