from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import analysis as an
from analysis.discrimination.area import area

SCORES = st.one_of(st.integers(-3, 3).map(float), st.floats(allow_nan=False))
ROWS = st.lists(st.tuples(st.booleans(), SCORES, st.integers(0, 9)), max_size=40)


def columns(rows):
    return map(np.array, zip((True, 0.0, 1), (False, 1.0, 1), *rows, strict=True))


@given(ROWS)
def test_every_route_equals_counting_pairs(pair_table, rows):
    events, scores, _ = columns(rows)
    table = pair_table(events, scores)
    counted = an.concordance(events, scores)
    assert (counted.concordant, counted.tied) == ((table == 1).sum(), (table == 0.5).sum())
    assert counted.somers_d == approx(2 * table.mean() - 1)
    routes = [
        an.auc(events, scores),
        an.auc(events.tolist(), scores.tolist()),
        an.roc(events, scores).auc_ci().estimate,
        an.roc(events, scores).partial_auc((0, 1)),
        an.rank_sum_auc(events, scores).auc,
        counted.c,
        1 - an.auc(events, scores, direction="lower"),
    ]
    assert routes == approx([table.mean()] * len(routes), abs=1e-14)


@given(ROWS, st.integers(0, 99))
def test_monotone_maps_and_row_order_change_nothing(rows, seed):
    events, scores, _ = columns(rows)
    mapped = np.exp(np.unique(scores, return_inverse=True)[1])
    order = np.random.default_rng(seed).permutation(len(events))
    assert an.auc(events[order], mapped[order]) == an.auc(events, scores)


@given(ROWS)
def test_weights_equal_repetition(rows):
    events, scores, counts = columns(rows)
    repeated = an.auc(events.repeat(counts), scores.repeat(counts))
    for scale in (1, 1000, 0.37):
        assert area(events, scores, counts * float(scale)) == approx(repeated, abs=1e-14)
    assert an.auc(events, scores, frequency=counts) == approx(repeated, abs=1e-14)
    assert an.rank_sum_auc(events, scores, weights=counts / 3).auc == approx(repeated, abs=1e-12)
    assert an.concordance(events, scores, weights=counts / 3).c == approx(repeated, abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_bootstrap_counts_and_folds_on_longer_arrays(pair_table, seed):
    rng = np.random.default_rng(seed)
    events, scores = rng.random(300) < rng.uniform(0.1, 0.9), rng.normal(size=300)
    scores = np.round(scores + rng.normal(0, 3) * events, seed % 5)
    for weights in (rng.poisson(1.0, 300), rng.poisson(2.0, 300), rng.random(300) < 0.5):
        mass = np.outer(weights[events], weights[~events])
        expected = np.average(pair_table(events, scores), weights=mass)
        assert area(events, scores, weights.astype(float)) == approx(expected, abs=1e-14)


@pytest.mark.parametrize("weight", [1.0, 0.3])
def test_inner_loop_gives_nan_only_where_there_is_no_answer(weight):
    events, scores = np.array([True, False, True]), np.array([2.0, 1.0, np.nan])
    assert area(events, scores, weight * np.array([1, 1, 0])) == 1
    assert np.isnan(area(events, scores, weight * np.array([1, 0, 0])))
    assert np.isnan(area(events, scores, weight * np.ones(3)))
    assert np.isnan(area(events, scores))


def test_direction_is_never_taken_from_the_data(trap):
    assert an.auc("y", "score", trap("01")) == approx(33 / 49)
    scores = np.arange(10)
    areas = [an.auc(np.isin(scores, events), scores) for events in combinations(scores, 5)]
    assert np.mean(areas) == approx(0.5)


def test_infinite_scores_tie_and_gaps_are_left_out(trap):
    data = trap("03")
    assert an.auc(data["y"], data["with_inf"]) == approx(0.62)
    assert an.auc(data["y"], data["with_gap"]) == 0.75
    assert "2 rows (score is missing)" in str(an.roc("y", "with_gap", data))


def test_outcome_codings(trap):
    data = trap("06")
    events = {"y01": None, "y12": 2, "yes_no": None, "flag": None, "status": None}
    for column, event in events.items():
        assert an.auc(data[column], data["x"], event=event) == approx(347 / 396)
    for column in ("y12", "mixed_case", "three"):
        with pytest.raises(an.AnalysisError, match=r"\(\d+\)"):
            an.auc(data[column].to_numpy(), data["x"].to_numpy())


@pytest.mark.parametrize(
    ("outcome", "score", "message"),
    [
        (np.array([0, 1, 1]), np.array([1, 2]), "3 outcomes but 2 scores"),
        (np.array([1, 1]), np.array([1, 2]), "exactly two values"),
        (np.array([]), np.array([]), "no values"),
        (np.array([0, 1]), np.array([1, np.nan]), "needs both outcomes"),
        ([0, 1], ["low", "high"], "ordered=True"),
        (np.array([0, 1]), np.ones((2, 2)), "one column"),
        (pd.Series([0, 1]), pd.Series([1, 2], [1, 0]), "different row labels"),
    ],
)
def test_bad_input_is_named(outcome, score, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.auc(outcome, score)


def test_binning_ties_close_probabilities():
    outcome, risk = [0, 1, 0, 1, 1], [0.0041, 0.0059, 0.0060, 0.0079, 0.5]
    assert an.concordance(outcome, risk).c == approx(5 / 6)
    binned = an.concordance(outcome, risk, bin_width=0.002)
    assert (binned.concordant, binned.discordant, binned.tied) == (3, 1, 2)
    assert (binned.gamma, binned.tau_a) == (0.5, 0.2)
    with pytest.raises(an.AnalysisError, match="probabilities"):
        an.concordance(outcome, [1, 2, 3, 4, 5], bin_width=0.002)


def test_rank_sum_keeps_its_sign():
    found = an.rank_sum_auc([1, 1, 0, 0, 0], [1, 2, 2, 3, 4])
    assert (found.observed, found.expected) == (3.5, 6)
    assert (found.auc, found.gini) == approx((1 / 12, -5 / 6))


def test_pair_counts_do_not_overflow():
    counted = an.concordance([0, 1, 0], [1, 2, 2], frequency=[10**12, 10**12, 1])
    assert (counted.concordant, counted.tied) == (10**24, 10**12)
