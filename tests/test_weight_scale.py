"""No estimate depends on the unit of the sampling weights."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import GaussianNB

import analysis as an
from analysis.ranking.problems import solve_two_matrices

FORMULA = "y ~ x + z"


def curve(data, score="x", **design):
    return an.roc("y", score, data, weights="w", **design)


def model(data, **options):
    return an.logistic(FORMULA, data, weights="w", **options)


def two_matrices(data):
    sides = data[data["y"]], data[~data["y"]]
    weights = {"event_weights": sides[0]["w"], "non_event_weights": sides[1]["w"]}
    return solve_two_matrices(*(side[["x", "z"]] for side in sides), **weights).auc


CALLS = {
    "auc": lambda d: an.auc("y", "x", d, weights="w"),
    "concordance": lambda d: an.concordance("y", "x", d, weights="w").to_frame().iloc[:, 4:],
    "rank sum": lambda d: an.rank_sum_auc("y", "x", d, weights="w").auc,
    "interval": lambda d: curve(d).auc_ci(),
    "clustered": lambda d: curve(d, cluster="site").auc_ci(),
    "bootstrap": lambda d: curve(d).partial_auc_ci((0.7, 1), n_boot=20),
    "cut-off": lambda d: curve(d).at_ci(0.2, n_boot=20),
    "best cut-off": lambda d: curve(d).best_cutoff_ci("cost", cost=2, n_boot=20),
    "band": lambda d: curve(d).band(n_boot=20),
    "smoothed": lambda d: [curve(d).smooth(m).auc for m in ("binormal", "density", "logistic")],
    "gains": lambda d: curve(d).gains().table[["event_rate", "lift"]],
    "comparison": lambda d: an.compare_auc(curve(d), curve(d, "z")),
    "multiclass": lambda d: an.multiclass_auc(d["site"] % 3, "x", d, weights="w"),
    "coefficients": lambda d: model(d).coefficients(),
    "clustered coefficients": lambda d: model(d, cluster="site").coefficients(),
    "additive": lambda d: an.additive(FORMULA, d, weights="w").predict().drop(columns="note"),
    "stepwise": lambda d: an.stepwise(FORMULA, d, weights="w").coefficients(),
    "forward": lambda d: an.forward_select(FORMULA, d, weights="w", folds=3).steps,
    "penalized": lambda d: an.penalized(FORMULA, d, weights="w", folds=3).path,
    "maximized": lambda d: an.maximize_auc(FORMULA, d, weights="w").roc().auc,
    "two matrices": two_matrices,
    "estimator": lambda d: an.from_estimator(GaussianNB(), FORMULA, d, weights="w").roc().auc,
    "cross-validation": lambda d: an.cross_validate(model(d), folds=3, repeats=2).auc,
    "optimism": lambda d: an.optimism(model(d), n_boot=20),
    "calibration": lambda d: an.calibration("y", "risk", d, weights="w"),
    "decision": lambda d: an.decision_curve("y", "risk", d, weights="w"),
    "subgroups": lambda d: an.by_subgroup("y", "risk", d["site"] % 2, d, weights="w"),
    "external": lambda d: an.validate(model(d[:150]), d[150:]),
}


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(3)
    x, z = random.normal(size=(2, 300))
    risk = 1 / (1 + np.exp(-x - z))
    columns = {"x": x, "z": z, "risk": risk, "y": random.random(300) < risk}
    return pd.DataFrame(columns).assign(w=random.uniform(1, 5, 300), site=np.arange(300) // 10)


def figures(result):
    table = result.to_frame() if hasattr(result, "to_frame") else result
    return table.select_dtypes("number") if isinstance(table, pd.DataFrame) else table


@pytest.mark.parametrize("call", CALLS)
def test_the_unit_of_the_weights_changes_nothing(data, call):
    expected = figures(CALLS[call](data))
    for unit in (1e-300, 1e-200, 1e-25, 1e25, 1e200, 1e306):
        found = figures(CALLS[call](data.assign(w=data["w"] * unit)))
        assert_allclose(found, expected, rtol=1e-7, atol=1e-10, err_msg=f"{unit:g}")


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_totals_of_weights_are_in_the_users_unit(data, unit):
    scaled = data.assign(w=data["w"] * unit)
    found = curve(scaled)
    assert_allclose(found.at(0)["tp"], scaled["w"][data["y"] & (data["x"] >= 0)].sum())
    assert_allclose(found.gains().table["people"].sum(), scaled["w"].sum())


def test_more_people_than_can_be_counted_are_refused(data):
    with pytest.raises(an.AnalysisError, match="give them as weights"):
        an.auc("y", "x", data, frequency=np.full(300, 1e200))
