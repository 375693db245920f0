import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.stats import rankdata

from analysis.discrimination.area import THREADED_SCORES, area
from analysis.kernels import sorting

SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(0, 3, n),
    "tied": lambda rng, n: rng.integers(0, 1 + n // 7, n) / 3,
    "constant": lambda rng, n: np.full(n, 0.1),
    "every size": lambda rng, n: np.exp(rng.uniform(-744, 709, n)) * rng.choice([-1, 1], n),
    "last bits": lambda rng, n: 1e9 + rng.integers(0, 40, n) * np.spacing(1e9),
    "subnormal": lambda rng, n: rng.integers(1, 90, n) * 5e-324,
    "infinite": lambda rng, n: np.r_[rng.normal(size=n), np.inf, -np.inf, np.inf],
    "falling": lambda rng, n: -np.arange(1.0, n + 1),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [0, 1, 2, 9, 700, sorting.SHORT, 3 * sorting.SHORT])
def test_the_order_is_numpys_stable_one(shape, n):
    scores = SHAPES[shape](np.random.default_rng(n), n)
    order, ordered = sorting.argsort(scores)
    assert_array_equal(order, np.argsort(scores, kind="stable"))
    assert_array_equal(ordered, np.sort(scores))


@given(st.lists(st.floats(allow_nan=False)))
def test_any_floats_are_sorted(values):
    order, ordered = sorting.argsort(np.array(values))
    assert sorted(order) == list(range(len(values)))
    assert ordered.tolist() == [values[row] for row in order] == sorted(values)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("n", "share"), [(9, 0.5), (700, 0.8), (5_000, 0.1), (THREADED_SCORES, 0.3)]
)
def test_the_area_of_every_shape_is_the_rank_sums(shape, n, share):
    random = np.random.default_rng(n)
    scores = SHAPES[shape](random, n)
    events = random.random(len(scores)) < share
    wins = rankdata(scores)[events].sum() - events.sum() * (events.sum() + 1) / 2
    assert area(events, scores) == wins / (events.sum() * (~events).sum())


@pytest.mark.parametrize("n", [5, THREADED_SCORES])
def test_a_gap_gives_no_area(n):
    scores = np.r_[np.arange(n), np.nan]
    assert np.isnan(area(np.arange(n + 1) % 2 == 0, scores))
