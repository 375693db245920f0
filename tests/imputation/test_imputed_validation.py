import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import analysis as an
from analysis.imputation.chained.imputer import Imputer


def mostly_missing(n, seed):
    """Give one strong predictor that is 70% missing, and a useless one."""
    random = np.random.default_rng(seed)
    x = random.normal(size=n)
    y = random.random(n) < expit(3 * x)
    x[random.random(n) < 0.7] = np.nan
    return pd.DataFrame({"y": y * 1, "x": x, "noise": random.normal(size=n)})


def test_a_predictor_looks_no_better_than_its_observed_part_allows():
    data = mostly_missing(1000, 0)
    # Nothing can rank better than the true risk, which is one half where x is missing.
    allowed = an.auc(data["y"], data["x"].fillna(0))
    model = an.logistic("y ~ x + noise", data, impute=5)
    figures = [
        model.roc().auc,
        an.cross_validate(model, folds=5, repeats=1).auc.estimate,
        an.optimism(model, n_boot=10).auc.estimate,
    ]
    assert figures == pytest.approx([allowed] * 3, abs=0.025)
    # Completions that knew the outcome would flatter it.
    assert model.completed_model(0).roc().auc > allowed + 0.15


def test_an_auxiliary_column_from_after_the_outcome_does_not_give_it_away():
    data = mostly_missing(1000, 0)
    data["stay"] = 5 * data["y"] + data["noise"]
    model = an.logistic("y ~ x", data, impute=5, auxiliary=["stay"])
    figures = [model.roc().auc, an.cross_validate(model, folds=5, repeats=1).auc.estimate]
    figures.append(an.validate(model, data).auc.estimate)
    assert figures == pytest.approx([an.auc(data["y"], data["x"].fillna(0))] * 3, abs=0.025)


@pytest.mark.parametrize("formula", ["y ~ x + noise", "y ~ x * noise"])
def test_a_resample_learns_nothing_from_the_rows_outside_it(formula):
    data = mostly_missing(300, 1)
    counts = np.resize([0.0, 1, 2], 300)
    outside = counts == 0
    other = data.assign(
        y=data["y"].mask(outside, 1 - data["y"]),
        x=data["x"].mask(outside, 5 * data["x"] + 1),
        noise=data["noise"].mask(outside, 0.5),
    )
    risks = []
    for rows in (data, other):
        training = an.logistic(formula, rows, impute=2).training
        imputer = Imputer(training.dataset, counts)
        design = imputer.design(imputer.draw([0])[0])
        assert design.counts.sum() == counts.sum()
        assert design.data["x"].isin(data["x"][~outside].dropna()).all()
        risks.append(training.recipe.fit(training.dataset, counts).log_odds(data))
    assert risks[0] == pytest.approx(risks[1], abs=1e-6)


def test_it_is_compared_and_validated_on_every_row():
    data, new = mostly_missing(500, 2), mostly_missing(3000, 3)
    model = an.logistic("y ~ x + noise", data, impute=5)
    paired = an.compare_cross_validated(model, an.logistic("y ~ noise", data), folds=5, repeats=1)
    assert paired.difference.ci_low > 0
    checked = an.validate(model, new)
    assert checked.roc.n == 3000
    assert checked.auc.estimate == pytest.approx(an.auc(new["y"], new["x"].fillna(0)), abs=0.02)
