"""A kind of model that the package knows nothing about, checked against brute force."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import analysis as an


@dataclass
class Rates(an.Predictor):
    middle: float
    rates: tuple

    def log_odds(self, columns):
        return logit(np.where(columns["gpa"] > self.middle, *self.rates))


class MedianSplit(an.Recipe):
    def fit(self, dataset, counts):
        columns, events, weights = dataset.counted(counts)
        assert self.takes_gaps or columns.notna().all(axis=None)
        middle = columns["gpa"].median()
        high = (columns["gpa"] > middle).to_numpy()
        return Rates(
            middle, tuple(np.average(events[s], weights=weights[s]) for s in (high, ~high))
        )


class WithGaps(MedianSplit):
    takes_gaps = True


@pytest.fixture
def gappy(admissions):
    return admissions.assign(gpa=admissions["gpa"].mask(admissions.index % 10 == 3))


def test_its_preparation_is_redone_in_each_fold(admissions):
    fold = np.arange(400) % 4
    model = an.from_recipe(MedianSplit(), "admit ~ gpa", admissions)
    expected = []
    for number in range(4):
        train, test = admissions[fold != number], admissions[fold == number]
        expected.append(roc_auc_score(test["admit"], test["gpa"] > train["gpa"].median()))
    assert an.cross_validate(model, folds=fold).folds["auc"].tolist() == approx(expected)


def test_gaps_reach_only_a_recipe_that_takes_them(gappy):
    strict, lenient = (an.from_recipe(r, "admit ~ gpa", gappy) for r in (MedianSplit(), WithGaps()))
    assert (strict.n, lenient.n) == (360, 400)
    assert strict.predict()["note"].eq("gpa is missing").equals(gappy["gpa"].isna())
    assert strict.predict()["estimate"].isna().equals(gappy["gpa"].isna())
    assert lenient.predict()["estimate"].notna().all()
    assert np.isfinite(lenient.effect("gpa")["estimate"]).all()


def test_it_is_compared_on_the_rows_that_both_models_have(gappy):
    own, line = an.from_recipe(WithGaps(), "admit ~ gpa", gappy), an.logistic("admit ~ gpa", gappy)
    paired = an.compare_cross_validated(own, line, repeats=1)
    alone = an.cross_validate(an.from_recipe(WithGaps(), "admit ~ gpa", gappy.dropna()), repeats=1)
    assert paired.results["WithGaps"].auc.estimate == approx(alone.auc.estimate)
    assert an.compare_models(own, line).tests["p_value"].isna().all()


def test_it_is_validated_like_any_model(admissions):
    train, test = an.split(admissions, "admit")
    model = an.from_recipe(MedianSplit(), "admit ~ gpa", train)
    expected = roc_auc_score(test["admit"], test["gpa"] > train["gpa"].median())
    assert an.validate(model, test).auc.estimate == approx(expected)
    assert (model.roc(test).kind, model.roc(train).kind) == ("held-out", "apparent")
    corrected = an.optimism(model, n_boot=30)
    assert corrected.auc.ci_low < corrected.apparent_auc == approx(model.roc().auc)


def test_what_it_cannot_do_is_refused_by_name(admissions, tmp_path):
    class NoBootstrap(MedianSplit):
        def bootstrap_obstacle(self, dataset):
            return "It learns its rows by heart."

    model = an.from_recipe(NoBootstrap(), "admit ~ gpa", admissions)
    with pytest.raises(an.AnalysisError, match="by heart"):
        an.optimism(model)
    with pytest.raises(an.AnalysisError, match="cannot be saved"):
        model.save(tmp_path / "m.json")
    with pytest.raises(an.AnalysisError, match=r"log\(gpa\)"):
        an.from_recipe(MedianSplit(), "admit ~ log(gpa)", admissions)


def test_the_design_matrix_times_the_coefficients_is_the_log_odds(gappy):
    model = an.logistic("admit ~ ns(gre, 3) + gpa * factor(rank)", gappy)
    by_hand = model.design_matrix(gappy) @ model.coefficients()["estimate"]
    pd.testing.assert_series_equal(by_hand, model.predict(gappy)["log_odds"], check_names=False)
