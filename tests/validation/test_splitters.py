"""scikit-learn's splitters as folds, checked against its own cross-validation."""

import numpy as np
import pytest
from pytest import approx
from sklearn import model_selection as ms
from sklearn.linear_model import LogisticRegression

import analysis as an

FORMULA = "admit ~ gre + gpa"


def their_areas(data, splitter, groups=None):
    fit = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    x, y = data[["gre", "gpa"]], data["admit"]
    return ms.cross_val_score(fit, x, y, groups=groups, cv=splitter, scoring="roc_auc")


@pytest.fixture
def data(admissions):
    return admissions.assign(site=[f"s{7 * i % 23}" for i in range(400)], n=1 + np.arange(400) % 3)


@pytest.mark.parametrize(
    "splitter",
    [
        ms.KFold(4),
        ms.StratifiedKFold(3, shuffle=True, random_state=2),
        ms.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=2),
        ms.PredefinedSplit(np.arange(400) % 3),
    ],
)
def test_the_folds_are_scikit_learns(data, splitter):
    model, expected = an.logistic(FORMULA, data), their_areas(data, splitter)
    result = an.cross_validate(model, folds=splitter)
    assert result.folds["auc"].tolist() == approx(expected)
    assert result.n_folds * result.repeats == len(expected) and len(result.predictions) == 400
    paired = an.compare_cross_validated(model, an.logistic("admit ~ gre", data), folds=splitter)
    assert paired.models["cross_validated_auc"].iloc[0] == approx(expected.mean())


@pytest.mark.parametrize("splitter", [ms.GroupKFold(4), ms.StratifiedGroupKFold(3)])
def test_a_group_splitter_gets_the_groups_or_the_clusters(data, splitter):
    expected, model = their_areas(data, splitter, data["site"]), an.logistic(FORMULA, data)
    by_groups = an.cross_validate(model, folds=splitter, groups="site")
    by_cluster = an.cross_validate(an.logistic(FORMULA, data, cluster="site"), folds=splitter)
    assert by_groups.folds["auc"].tolist() == by_cluster.folds["auc"].tolist() == approx(expected)
    with pytest.raises(an.AnalysisError, match="needs groups"):
        an.cross_validate(model, folds=splitter)


@pytest.mark.parametrize("splitter", [ms.KFold(4, shuffle=True), ms.StratifiedKFold(4)])
def test_no_splitter_cuts_a_cluster(data, splitter):
    model = an.logistic(FORMULA, data, cluster="site")
    first, again = (an.cross_validate(model, folds=splitter).predictions for _ in range(2))
    assert first["fold"].groupby(data["site"]).nunique().max() == 1
    assert first.equals(again) and splitter.random_state is None


def test_frequencies_are_split_as_their_people(data):
    splitter = ms.StratifiedKFold(3, shuffle=True, random_state=0)
    result = an.cross_validate(an.logistic(FORMULA, data, frequency="n"), folds=splitter)
    expected = their_areas(data.loc[data.index.repeat(data["n"])], splitter)
    assert result.folds["auc"].tolist() == approx(expected)


@pytest.mark.parametrize(
    "splitter",
    [
        ms.ShuffleSplit(),
        ms.StratifiedShuffleSplit(1),
        ms.TimeSeriesSplit(),
        ms.LeavePOut(5),
        ms.LeaveOneOut(),
        ms.KFold(401),
        ms.PredefinedSplit(np.arange(400) % 3 - 1),
    ],
)
def test_other_splits_are_refused_by_name(data, splitter):
    with pytest.raises(an.AnalysisError, match=type(splitter).__name__):
        an.cross_validate(an.logistic(FORMULA, data), folds=splitter)
