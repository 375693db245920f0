import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint, linprog
from scipy.sparse import csr_array
from scipy.special import expit

import analysis as an
from analysis import ranking
from analysis.core.errors import DataError, LimitError, SettingError


def draw(seed, sizes=(18, 27), p=2, decimals=None):
    random = np.random.default_rng(seed)
    mixing = random.normal(size=(p, p))
    events = random.standard_t(2, (sizes[0], p)) @ mixing + random.normal(size=p) * 0.5
    others = random.standard_t(2, (sizes[1], p)) @ mixing
    return (
        (events, others) if decimals is None else (events.round(decimals), others.round(decimals))
    )


def pairs_of(events, others):
    return (events[:, None] - others).reshape(-1, events.shape[1])


def counted(w, events, others, credit=0.5):
    margins = (events * np.asarray(w)).sum(axis=1)[:, None] - (others * np.asarray(w)).sum(axis=1)
    return np.mean((margins > 0) + credit * (margins == 0))


def best_in_the_plane(events, others, credit, positive=False):
    """Try a direction between each two neighbouring swaps, and the axes."""
    d = pairs_of(events, others)
    swaps = np.arctan2(d[:, 1], d[:, 0])[:, None] + [np.pi / 2, -np.pi / 2]
    swaps = np.sort(np.append(swaps % (2 * np.pi), [0, np.pi / 2, 2 * np.pi]))
    angles = ((swaps[1:] + swaps[:-1]) / 2)[np.diff(swaps) > 1e-10]
    w = np.vstack([np.column_stack([np.cos(angles), np.sin(angles)]), np.eye(2)])
    margins = d @ (w[(w >= 0).all(axis=1)] if positive else w).T
    return ((margins > 0) + credit * (margins == 0)).mean(axis=0).max()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("decimals", [None, 1, 0])
@pytest.mark.parametrize(("ties", "credit"), [("half", 0.5), ("loss", 0)])
def test_two_predictors_reach_the_global_optimum(seed, decimals, ties, credit):
    events, others = draw(seed, decimals=decimals)
    best = best_in_the_plane(events, others, credit)
    found = ranking.solve_two_matrices(events, others, ties=ties, bounds=(-1, 1))
    assert 1 - found.objective == pytest.approx(best, abs=1e-12)
    assert counted(found.coefficients, events, others, credit) == pytest.approx(best, abs=1e-12)
    listed = ranking.solve_differences(ranking.difference_matrix(events, others), ties=ties)
    assert 1 - listed.objective == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("ties", "credit"), [("half", 0.5), ("loss", 0)])
def test_forced_signs_reach_the_global_optimum(seed, ties, credit):
    events, others = draw(seed, decimals=0)
    found = ranking.solve_two_matrices(events, others, bounds=(0, None), ties=ties)
    assert found.coefficients.min() >= 0
    best = best_in_the_plane(events, others, credit, positive=True)
    assert 1 - found.objective == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_three_predictors_reach_the_best_cell(seed):
    events, others = draw(seed, (7, 9), 3)
    d = pairs_of(events, others)
    # Every cell has a corner where two pairs tie; its neighbours are tried in the four quadrants.
    i, j = np.triu_indices(len(d), 1)
    corners, duals = np.cross(d[i], d[j]), np.linalg.pinv(np.stack([d[i], d[j]], axis=1))
    corners /= np.linalg.norm(corners, axis=1, keepdims=True)
    sides = [[1, 1.3], [1, -1.3], [-1, 1.3], [-1, -1.3], [1.3, 1], [1.3, -1], [-1.3, 1], [-1.3, -1]]
    tried = np.vstack([s * corners + 1e-7 * duals @ side for s in (1, -1) for side in sides])
    best = (d @ tried.T > 0).mean(axis=0).max()
    assert ranking.solve_two_matrices(events, others).auc == pytest.approx(best, abs=1e-12)


def test_the_two_forms_agree_and_both_tie_rules_are_reported():
    events, others = draw(3, (40, 50), 4, decimals=0)
    differences = ranking.difference_matrix(events, others)
    np.testing.assert_array_equal(differences, pairs_of(events, others))
    w = [1, -2, 0, 1]
    for ties, credit in [("half", 0.5), ("loss", 0)]:
        expected = 1 - counted(w, events, others, credit)
        first = ranking.evaluate_two_matrices(w, events, others, ties=ties)
        second = ranking.evaluate_differences(w, differences, ties=ties)
        assert [first.objective, second.objective] == pytest.approx([expected] * 2, abs=1e-14)
    assert first.tied > 0
    assert "a tie counts as a loss" in repr(first)
    assert ranking.solve_differences(differences).auc == pytest.approx(
        ranking.solve_two_matrices(events, others).auc, abs=1e-12
    )


@pytest.mark.parametrize("seed", range(24))
def test_the_result_is_feasible_and_no_worse_than_a_feasible_start(seed):
    random = np.random.default_rng(seed)
    p = 1 + seed % 5
    units = 10.0 ** random.integers(-3, 4, p)
    events, others = (side * units for side in draw(seed, (20, 25), p, decimals=seed % 3))
    start = random.normal(size=p) / units
    lower = start - random.choice([0, 0.1, 3, np.inf], p) / units
    upper = start + random.choice([0, 0.1, 3, np.inf], p) / units
    rows = random.normal(size=(seed % 3 + 1, p)) * units
    low, high = (rows @ start + sign * random.choice([0, 1, np.inf], len(rows)) for sign in (-1, 1))
    settings = {
        "bounds": list(zip(lower, upper, strict=True)),
        "constraints": LinearConstraint(rows, low, high),
        "effort": seed % 2,
    }
    started = ranking.solve_two_matrices(events, others, start=start, **settings)
    assert started.auc >= counted(start, events, others) - 1e-12
    for found in (started, ranking.solve_two_matrices(events, others, **settings)):
        w = found.coefficients.to_numpy()
        assert ((lower <= w) & (w <= upper)).all()
        leeway = 1e-9 * np.abs(rows * w).sum(axis=1)
        assert ((low - leeway <= rows @ w) & (rows @ w <= high + leeway)).all()
        assert found.auc == pytest.approx(counted(w, events, others), abs=1e-12)


@pytest.mark.parametrize("p", [1, 2, 3])
def test_a_constant_score_never_wins(p):
    events, others = np.random.default_rng(p).normal(size=(2, 30, p))
    found = ranking.solve_two_matrices(events - 2, others, bounds=(0, 1), start=np.zeros(p))
    assert found.auc < 0.5
    assert found.tied == 0


@pytest.mark.parametrize("bounds", [None, (-1, 1), (0, None)])
def test_units_and_origins_do_not_matter(bounds):
    events, others = draw(5, (30, 30))
    moved = [side * [1e-9, 1e4] + [0, 1.7e9] for side in (events, others)]
    best = best_in_the_plane(events, others, 0.5, positive=bounds == (0, None))
    assert ranking.solve_two_matrices(*moved, bounds=bounds).auc == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_ordered_shares_are_found_across_very_different_units(seed):
    units = 10.0 ** np.random.default_rng(seed).permutation([-5, -1, 2, 5])
    events, others = (side * units for side in draw(seed, p=4))
    falling = LinearConstraint(csr_array(-np.diff(np.eye(4), axis=0)), 0, np.inf)
    found = ranking.solve_two_matrices(
        events, others, bounds=(0, None), constraints=[falling, ([1] * 4, 1, 1)], effort=0
    )
    w = found.coefficients.to_numpy()
    assert w.sum() == pytest.approx(1, abs=1e-9)
    assert (w[1:] <= w[:-1] * (1 + 2e-9)).all()
    assert found.auc >= counted([0.25] * 4, events, others) - 1e-12


def test_units_too_far_apart_for_a_constraint_are_named():
    events, others = (side * [1e9, 1e-9] for side in draw(0))
    with pytest.raises(SettingError, match="more similar units"):
        ranking.solve_two_matrices(events, others, constraints=[([1, -1], 0, None), ([1, 1], 1, 1)])


def test_rescaled_predictors_give_the_same_score():
    events, others = draw(5, (30, 30), 4)
    units = 2.0 ** np.array([-30, 30, 0, 10])  # exact, so that the same path is taken
    rescaled = ranking.solve_two_matrices(events * units, others * units).coefficients
    expected = ranking.solve_two_matrices(events, others).coefficients
    np.testing.assert_allclose(rescaled * units, expected, rtol=1e-12)


def test_weights_equal_repeated_rows():
    events, others = draw(1, p=3)
    times = np.arange(len(events)) % 3
    weighted = ranking.solve_two_matrices(events, others, event_weights=times)
    repeated = ranking.solve_two_matrices(events.repeat(times, axis=0), others)
    assert weighted.auc == pytest.approx(repeated.auc, abs=1e-12)
    pair_weights = times.repeat(len(others))
    listed = ranking.solve_differences(pairs_of(events, others), weights=pair_weights)
    assert listed.auc == pytest.approx(repeated.auc, abs=1e-12)


def test_logistic_regression_through_the_two_matrices(admissions):
    x = pd.get_dummies(admissions[["gre", "gpa", "rank"]], columns=["rank"], drop_first=True)
    found = ranking.solve_logistic(x[admissions.admit == 1], x[admissions.admit == 0])
    published = [0.002264, 0.804038, -0.675443, -1.340204, -1.551464]
    np.testing.assert_allclose(found.coefficients, published, atol=5e-7)
    assert found.auc == pytest.approx(0.692841, abs=5e-7)


@pytest.mark.parametrize("seed", range(5))
def test_buffered_auc_equals_its_linear_programme(seed):
    events, others = draw(seed, (15, 20), 3, decimals=seed % 2)
    d = pairs_of(events, others)
    n = len(d)
    limits = [(None, None)] * 3 + [(0, None)] * n
    costs = np.append(np.zeros(3), np.full(n, 1 / n))
    best = 1 - linprog(costs, -np.hstack([d, np.eye(n)]), -np.ones(n), bounds=limits).fun
    found = ranking.solve_buffered(events, others)
    assert ranking.buffered_auc(found.coefficients, events, others) == pytest.approx(best, abs=1e-6)
    w = found.coefficients + 0.1
    margins = d @ w
    scales = np.append(0, 1 / margins[margins > 0])
    expected = 1 - np.maximum(0, 1 - np.outer(scales, margins)).mean(axis=1).min()
    assert ranking.buffered_auc(w, events, others) == pytest.approx(expected, abs=1e-9)
    assert expected <= counted(w, events, others, 0)


def test_the_sigmoid_baseline_is_at_a_top_of_the_sigmoid():
    events, others = np.random.default_rng(0).normal(size=(2, 60, 3))
    d = pairs_of(events + 0.5, others)
    w = ranking.solve_sigmoid(events + 0.5, others, width=0.2).coefficients.to_numpy()
    margins = d @ np.vstack([w, w + 0.02 * np.eye(3), w - 0.02 * np.eye(3)]).T
    values = expit(margins / np.sqrt((margins**2).mean(axis=0)) / 0.2).mean(axis=0)
    assert values.argmax() == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bounds": (1, 0)}, "No value of x1"),
        ({"bounds": (0, 0)}, "only a constant score"),
        ({"bounds": [(0, 1)] * 3}, "one for each of x1 and x2"),
        ({"bounds": {"x3": (0, 1)}}, "no coefficient 'x3'"),
        ({"bounds": 1}, r"must be \(low, high\)"),
        ({"bounds": (0, 1), "constraints": ([1, 1], 3, None)}, "No coefficients satisfy"),
        ({"constraints": [([1, 1], 1, 1), ([2, 2], 3, 3)]}, "No coefficients satisfy"),
        ({"constraints": [([0, 0], 1, 2)]}, "No coefficients satisfy"),
        ({"constraints": "x1 > 0"}, "multipliers, low, high"),
        ({"constraints": (np.eye(2), np.zeros(2), np.ones(2))}, "LinearConstraint"),
        ({"start": [1, np.nan]}, "one finite number"),
        ({"ties": "win"}, "rule for ties"),
        ({"effort": -1}, "effort"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        ranking.solve_two_matrices(*draw(0), **settings)


def test_bad_matrices_are_refused():
    events, others = draw(0)
    with pytest.raises(DataError, match="no non-events"):
        ranking.solve_two_matrices(events, others[:0])
    with pytest.raises(DataError, match="non-events have x1"):
        ranking.solve_two_matrices(events, others[:, :1])
    with pytest.raises(DataError, match=r"'x2' is missing or infinite \(row 0\)"):
        ranking.solve_two_matrices([[1, np.nan]], others)
    with pytest.raises(an.AnalysisError, match="do not vary"):
        ranking.solve_two_matrices(np.ones((3, 2)), np.ones((4, 2)))
    with pytest.raises(an.AnalysisError, match="do not vary"):
        ranking.solve_differences(np.zeros((3, 2)))
    large = np.random.default_rng(0).normal(size=(20_000, 2))
    with pytest.raises(LimitError, match="400,000,000 pairs"):
        ranking.difference_matrix(large, large)
    with pytest.raises(LimitError, match="two-matrix form"):
        ranking.solve_differences(np.broadcast_to(1.0, (10**9, 2)))
    with pytest.raises(LimitError, match="sigmoid"):
        ranking.solve_sigmoid(large, large + 1)
