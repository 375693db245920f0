"""Scores keep their meaning, whatever type holds them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

import analysis as an
from analysis.inputs.columns import as_decimals

NARROW = ["float32", "Float32", "float32[pyarrow]", "Sparse[float32]", "float16"]


@pytest.fixture(scope="module")
def tenths():
    random = np.random.default_rng(0)
    s = random.integers(1, 10, 400) / 10
    return pd.DataFrame({"y": random.random(400) < s, "s": s})


def test_single_precision_widens_to_the_decimal_that_it_prints():
    random = np.random.default_rng(1)
    any_bits = random.integers(0, 2**32, 20_000, dtype=np.uint32).view(np.float32)
    edges = np.float32([0, np.inf, np.nan, *2.0 ** np.arange(-149, 128), *10.0 ** np.arange(-9, 9)])
    singles = np.concatenate([any_bits, edges, -edges, random.random(5_000, np.float32)])
    assert_array_equal(as_decimals(singles), [float(str(single)) for single in singles])


@pytest.mark.parametrize("dtype", NARROW)
def test_a_narrow_score_reaches_the_cut_off_that_it_shows(tenths, dtype):
    narrow = tenths.astype({"s": dtype})
    reached = tenths["s"] >= 0.7
    sensitivity = reached[tenths["y"]].mean()
    assert an.roc("y", "s", narrow).at(0.7)["sensitivity"][0] == approx(sensitivity)
    curve = an.decision_curve("y", "s", narrow, thresholds=0.7).table
    assert curve["treated"][0] == approx(reached.mean())
    risks = an.logistic("y ~ I(s >= 0.7)", narrow).predict(narrow)["estimate"]
    assert risks[reached].to_numpy() == approx(tenths["y"][reached].mean())


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_threshold_taken_from_narrow_scores_is_reached_by_them(tenths, direction):
    singles = tenths["s"].to_numpy(np.float32)
    expected = an.roc(tenths["y"], tenths["s"], direction=direction).at(np.unique(tenths["s"]))
    for scores, cuts in [(singles, np.unique(singles).tolist()), (tenths["s"], np.unique(singles))]:
        found = an.roc(tenths["y"], scores, direction=direction).at(cuts)
        assert_array_equal(found["tp"], expected["tp"])


@pytest.mark.parametrize(
    ("start", "dtype"),
    [
        (2**60, "int64"),
        (-(2**63), "int64"),
        (2**63, "uint64"),
        (2**53, "Int64"),
        (10**30, object),
        (2**60, "str"),
    ],
)
def test_long_whole_numbers_are_ranked_exactly(pair_table, start, dtype):
    random = np.random.default_rng(2)
    small = random.integers(0, 30, 80)
    events = random.random(80) < small / 30
    scores = pd.Series([start + int(value) for value in small], dtype=dtype)
    expected = pair_table(events, small).mean()
    assert an.auc(events, scores) == approx(expected)
    assert an.auc(events, scores.to_numpy()) == approx(expected)
    assert an.concordance(events, scores).c == approx(expected)
    curve, plain = an.roc(events, scores), an.roc(events, small)
    assert curve.auc_ci().std_error == approx(plain.auc_ci().std_error)
    assert curve.at(start + int(small[0]))["tp"][0] == plain.at(small[0])["tp"][0]
    best = curve.best_cutoffs()["threshold"][0]
    assert best == start + int(plain.best_cutoffs()["threshold"][0])


def test_long_whole_numbers_from_a_file_keep_their_order_and_their_gaps(tmp_path):
    rows = [f"{event},{2**60 + step}" for step, event in enumerate([0, 0, 1, 0, 1, 1])]
    (tmp_path / "long.csv").write_text("\n".join(["y,s", *rows, "1,"]))
    assert an.auc("y", "s", an.read_data(tmp_path / "long.csv")) == approx(8 / 9)
