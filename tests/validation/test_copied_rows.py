"""A file whose rows were pasted twice must not let a flexible model look better than chance."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

import analysis as an

FITS = {
    "additive": lambda data: an.additive("y ~ .", data),
    "tree": lambda data: an.from_estimator(DecisionTreeClassifier(), "y ~ .", data),
}


@pytest.fixture(scope="module")
def pasted():
    rng = np.random.default_rng(3)
    noise = pd.DataFrame(rng.normal(size=(250, 6)).round(3)).add_prefix("x")
    noise["y"] = rng.integers(2, size=250)
    return pd.concat([noise] * 3, ignore_index=True)


@pytest.mark.parametrize("kind", FITS)
def test_copies_of_noise_validate_as_noise(pasted, kind):
    result = an.cross_validate(FITS[kind](pasted), repeats=2)
    # Three standard errors of an AUC from 250 people.
    assert result.auc.estimate == pytest.approx(0.5, abs=0.11)
    assert any("exact copies" in note for note in result.notes)


def test_tuning_keeps_copies_together(pasted):
    for model in (an.additive("y ~ .", pasted), an.penalized("y ~ .", pasted)):
        groups = pd.Series(model.require_training("").dataset.groups)
        assert groups.nunique() == 250
        assert (
            groups.groupby(pasted["x0"].astype(str) + pasted["x1"].astype(str)).nunique().max() == 1
        )


def test_the_users_own_folds_may_divide_copies(pasted):
    result = an.cross_validate(FITS["tree"](pasted), KFold(3))
    assert result.auc.estimate == 1
    assert any("repeat an earlier row" in note for note in result.notes)


def test_a_table_of_counts_written_out_has_no_copies():
    applicants = an.load_example("admissions")[["admit", "rank"]]
    assert an.additive("admit ~ rank", applicants).require_training("").dataset.groups is None
