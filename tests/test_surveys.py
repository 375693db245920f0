"""One survey design through every function that takes it, against R's survey package."""

import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import analysis as an
from analysis.inputs.sampling import Sampling

R = json.loads((Path(__file__).parent / "reference" / "survey.json").read_text())
DATA = pd.DataFrame(R["data"])
DROPPED = np.array([DATA["w"] * (DATA["site"] != site) * 31 / 30 for site in range(1, 32)]).T
WHOLE = {"weights": "w", "cluster": "psu", "strata": "stratum"}


def replicated(**options):
    return {"weights": "w", "survey": an.Survey(replicates=DROPPED, scale="jackknife", **options)}


DESIGNS = {
    "whole": WHOLE,
    "subpopulation": WHOLE | {"survey": an.Survey(subpopulation="inside")},
    "gaps": WHOLE,
    "no_clusters": {"weights": "w", "strata": "stratum"},
    "no_strata": {"weights": "w", "cluster": "site"},
    "no_strata_gaps": {"weights": "w", "cluster": "site"},
    "replicates": replicated(),
    "replicates_mse": replicated(mse=True),
} | {
    rule: WHOLE | {"strata": "lonely", "survey": an.Survey(single_cluster=rule)}
    for rule in ("adjust", "average", "certainty")
}


@pytest.mark.parametrize("name", R["fits"])
def test_a_regression_equals_svyglm(name):
    formula, expected = "y ~ gappy + arm" if "gaps" in name else "y ~ x + arm", R["fits"][name]
    model = an.logistic(formula, DATA, **DESIGNS[name])
    assert_allclose(model.coefficients().drop(columns="statistic"), expected["table"], rtol=1e-6)
    test = model.term_tests().loc["arm"]
    assert [test["statistic"], test["p_value"]] == approx(expected["arm"])
    assert test["method"] == f"robust Wald F on 2 and {expected['df']} df"


@pytest.mark.parametrize("name", R["auc"])
def test_the_auc_has_the_designs_variance(name):
    model = an.logistic("y ~ risk", DATA, **DESIGNS[name])
    for curve in (an.roc("y", "risk", data=DATA, **DESIGNS[name]), model.roc()):
        found = curve.auc_ci()
        assert [found.estimate, found.std_error] == approx(R["auc"][name])


def test_calibration_equals_svyglm_and_svymean():
    found = an.calibration("y", "risk", DATA, **WHOLE)
    for name, expected in R["calibration"].items():
        assert [getattr(found, name).estimate, getattr(found, name).std_error] == approx(expected)
    assert "31 clusters in 12 strata" in str(found)


def test_where_svyglm_has_no_df_left_the_design_gives_its_own():
    few = DATA[DATA["stratum"] <= 3]
    tests = an.logistic("y ~ rcs(x, 5) + arm", few, **WHOLE).term_tests()
    assert tests["method"].tolist() == [
        "none: it needs 4 df, and the clusters give 3",
        "robust Wald F on 2 and 2 df",
    ]


@pytest.mark.parametrize("cluster", ["psu", None])
def test_frequencies_equal_repeated_rows(cluster):
    data, design = DATA.assign(k=np.arange(len(DATA)) % 3), WHOLE | {"cluster": cluster}
    counted = an.logistic("y ~ gappy", data, frequency="k", **design)
    repeated = an.logistic("y ~ gappy", data.loc[data.index.repeat(data["k"])], **design)
    assert_allclose(counted.coefficients(), repeated.coefficients(), rtol=1e-7)


@pytest.mark.parametrize("name", ["whole", "subpopulation", "no_clusters", "adjust", "certainty"])
def test_the_bootstrap_of_a_total_has_the_designs_variance(name):
    sampling = Sampling.read(len(DATA), DATA, **DESIGNS[name])
    used = ~np.any(list(sampling.unusable().values()), axis=0)
    sampling, values = sampling.take(used), (DATA["w"] * DATA["y"])[used].to_numpy(float)
    values -= values.mean()
    counts = pickle.loads(pickle.dumps(sampling.bootstrap(len(values), seed=0))).block(0, 3000)
    assert (counts == counts.round()).all()
    assert_allclose(counts.mean(axis=0), 1, atol=0.08)
    assert (counts @ values).var() == approx(
        sampling.covariance([values], len(values)).item(), rel=0.08
    )


def test_counts_of_events_follow_the_design():
    counts = DATA.assign(other=1 - DATA["y"], twice=2 * DATA["y"])
    design = WHOLE | {"survey": an.Survey(subpopulation=DATA["inside"].to_numpy())}
    found = an.logistic("cbind(twice, other) ~ x", counts, **design)
    expected = an.logistic("y ~ x", DATA, frequency=1 + DATA["y"], **design)
    assert_allclose(found.coefficients(), expected.coefficients(), rtol=1e-7)


@pytest.mark.parametrize("name", ["subpopulation", "adjust", "replicates"])
def test_a_saved_model_keeps_the_designs_intervals(name, tmp_path):
    model = an.logistic("y ~ x + arm", DATA, **DESIGNS[name])
    model.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.coefficients(), model.coefficients())
    assert loaded.contrast("x", 0, 1).df == R["fits"][name]["df"]
    assert loaded.baseline.n == model.n
    assert not an.drift(loaded, DATA).alarms
    assert an.validate(loaded, DATA, survey=DESIGNS[name]["survey"]).to_frame().size


def test_folds_keep_clusters_whole_and_part_those_of_a_stratum():
    folds = an.cross_validate(an.logistic("y ~ x", DATA, **WHOLE), folds=5, repeats=1).predictions
    by_site = DATA.assign(fold=folds["fold"]).groupby(["stratum", "psu"])["fold"]
    assert (by_site.nunique() == 1).all()
    assert by_site.first().groupby("stratum").apply(lambda own: own.is_unique).all()


def test_a_dot_passes_over_the_designs_columns():
    names = [f"r{number}" for number in range(31)]
    data = DATA[["y", "x", "w", "inside"]].join(pd.DataFrame(DROPPED, columns=names))
    survey = an.Survey(subpopulation="inside", replicates=names, scale=30 / 31)
    assert an.logistic("y ~ .", data, weights="w", survey=survey).terms == ["x"]
    assert an.logistic("y ~ .", DATA[["y", "x", *WHOLE.values()]], **WHOLE).terms == ["x"]


@pytest.mark.parametrize("fit", [an.logistic, an.stepwise, an.forward_select, an.penalized])
def test_each_way_of_fitting_validates_by_the_design(fit):
    model = fit("y ~ x + arm", DATA, **DESIGNS["subpopulation"])
    assert model.n == DATA["inside"].sum()
    assert "27 clusters in 11 strata" in str(model.roc())
    assert np.isfinite(an.cross_validate(model, folds=3, repeats=1).auc.ci_low)
    assert "within strata" in str(an.optimism(model, n_boot=10))


def test_whatever_takes_a_cluster_takes_a_survey():
    public = [getattr(an, name) for name in an.__all__]
    methods = [method for _, method in inspect.getmembers(an.Model, inspect.isfunction)]
    for function in filter(inspect.isfunction, public + methods):
        keywords = inspect.signature(function).parameters
        assert "cluster" not in keywords or {"strata", "survey"} <= set(keywords), function


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        ({"strata": "lonely"}, {}, 'one cluster where lonely is 0 and 1.*"adjust".*"certainty"'),
        ({"strata": "site"}, {"single_cluster": "average"}, "Every stratum has a single"),
        ({}, {"single_cluster": "drop"}, "single_cluster"),
        ({}, {"subpopulation": "arm"}, "marked by True or 1"),
        ({}, {"subpopulation": DATA["x"] > 9}, "outside the subpopulation"),
        ({}, {"replicates": DROPPED}, "go together"),
        ({}, {"replicates": "w", "scale": 1}, "two or more"),
        ({}, {"replicates": DROPPED, "scale": 1}, "already hold the strata"),
        ({"strata": None}, {"replicates": DROPPED, "scale": [1, 2]}, "one for each replicate"),
        ({"strata": None}, {"replicates": ["w", "gappy"], "scale": 1}, "'gappy' has no finite"),
        ({"strata": None, "weights": None}, {"replicates": DROPPED, "scale": 1}, "weights too"),
    ],
)
def test_a_design_that_cannot_be_used_is_named(design, options, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.logistic("y ~ x", DATA, **(WHOLE | design), survey=an.Survey(**options))


def test_a_bootstrap_refuses_replicate_weights():
    with pytest.raises(an.AnalysisError, match="cannot honour replicate weights"):
        an.roc("y", "risk", data=DATA, **replicated()).auc_ci("bootstrap")
