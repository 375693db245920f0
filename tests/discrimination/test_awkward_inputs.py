"""Closed forms against pROC on the small random inputs of tests/reference/proc_awkward.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import analysis as an
from analysis.discrimination.quantities import Height

CASES = json.loads((Path(__file__).parents[1] / "reference" / "proc_awkward.json").read_text())
pytestmark = pytest.mark.parametrize("case", CASES)


def numbers(values):
    return np.array([np.nan if value == "NA" else float(value) for value in values])


def curve_of(case, name="first"):
    scores = numbers(case[name])
    scores[np.abs(scores) == 1e9] *= np.inf
    return an.roc(case["other_y" if name == "other" else "y"], scores, direction=case["direction"])


def expect(case, name):
    return approx(numbers(case["expected"][name]), abs=1e-9, nan_ok=True)


@pytest.mark.filterwarnings("ignore:Over this range")
def test_areas(case):
    curve = curve_of(case)
    found = curve.auc_ci("delong")
    assert [curve.auc] == expect(case, "auc")
    assert [found.std_error**2] == expect(case, "variance")
    assert [found.ci_low, found.ci_high] == expect(case, "interval")
    assert [
        curve.partial_auc(standardize=standardize, **{axis: case["ends"]})
        for axis in ("specificity", "sensitivity")
        for standardize in (False, True)
    ] == expect(case, "partial")


def test_coordinates(case):
    curve, rate = curve_of(case), np.array([case["rate"]])
    points = curve.to_frame()[::-1]
    assert [*points["sensitivity"], *points["specificity"]] == expect(case, "points")
    found = curve.at(case["threshold"]).drop(columns=["threshold", "youden"])
    assert found.iloc[0].tolist() == expect(case, "at_threshold")
    assert Height("specificity", rate)(curve.tally) == expect(case, "sensitivity")
    assert Height("sensitivity", rate)(curve.tally) == expect(case, "specificity")


@pytest.mark.parametrize("method", ["youden", "topleft", "cost"])
def test_best_cutoffs_include_procs(case, method):
    weighing = {"cost": 3, "prevalence": 0.2} if method == "cost" else {}
    found = curve_of(case).best_cutoffs(method, **weighing)
    missed, alarmed = 1 - found["sensitivity"], 1 - found["specificity"]
    losses = {"youden": missed + alarmed, "topleft": missed**2 + alarmed**2}
    assert np.ptp(losses.get(method, 0.6 * missed + 0.8 * alarmed)) < 1e-12
    # Rounding makes pROC miss some that tie.
    assert set(numbers(case["expected"][method]).round(9)) <= set(found["sensitivity"].round(9))


@pytest.mark.parametrize(("design", "name"), [("paired", "second"), ("unpaired", "other")])
def test_delong_tests(case, design, name):
    found = an.compare_auc(curve_of(case), curve_of(case, name), paired=design == "paired")
    expected = numbers(case["expected"][design])
    single = min(min(curve.sample.people) for curve in found.curves) == 1
    if single or not np.isfinite(expected).all():
        # Without a variance pROC gives an error, an infinite statistic or 0. Here there is no test.
        assert np.isnan([found.statistic, found.p_value]).all()
    else:
        assert [found.statistic, found.p_value] == expect(case, design)
