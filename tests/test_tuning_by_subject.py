"""A model that tunes itself must not take the likeness of a subject's rows for a pattern."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier

import analysis as an

FORMULA = "y ~ a + b + c + d"
FOLDS = KFold(3, shuffle=True, random_state=0)
SEARCH = GridSearchCV(
    KNeighborsClassifier(), {"n_neighbors": [1, 80]}, cv=FOLDS, scoring="neg_brier_score"
)
each_learner = pytest.mark.parametrize(
    "fit",
    [an.additive, partial(an.penalized, l1_ratio=0, folds=3), partial(an.from_estimator, SEARCH)],
    ids=["additive", "penalized", "estimator"],
)


@pytest.fixture(scope="module")
def visits():
    """Pure noise, with four nearly equal rows for each patient."""
    rng = np.random.default_rng(5)
    patients = pd.DataFrame(rng.normal(size=(150, 4)), columns=list("abcd"))
    patients = patients.assign(y=rng.integers(0, 2, 150), patient=[f"P{i:04}" for i in range(150)])
    rows = patients.loc[patients.index.repeat(4)].reset_index(drop=True)
    return rows.assign(a=rows["a"] + rng.normal(0, 0.01, len(rows)))


@each_learner
def test_a_key_that_repeats_counts_as_the_cluster(visits, fit):
    expected = fit(FORMULA, visits, cluster="patient").predict()["estimate"]
    for groups in (None, "patient"):
        assert_array_equal(fit(FORMULA, visits, groups=groups).predict()["estimate"], expected)


@each_learner
def test_rows_can_be_declared_unrelated(visits, fit):
    expected = fit(FORMULA, visits.drop(columns="patient")).predict()["estimate"]
    assert_array_equal(fit(FORMULA, visits, groups=False).predict()["estimate"], expected)


def test_an_additive_model_finds_nothing_in_repeated_noise(visits):
    model = an.additive(FORMULA, visits)
    assert "subjects" in [note.code for note in model.notes]
    assert model.update(visits, "refit").predict().equals(model.predict())
    assert an.optimism(model, n_boot=20).auc.estimate < 0.6
