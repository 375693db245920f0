import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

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
def test_the_order_is_numpys_stable_one(monkeypatch, shape, n):
    scores = SHAPES[shape](np.random.default_rng(n), n)
    order, ordered = sorting.argsort(scores)
    assert_array_equal(order, np.argsort(scores, kind="stable"))
    assert_array_equal(ordered, np.sort(scores))
    monkeypatch.setattr(sorting, "MOST_FOR_NUMPY", 0)
    sorting.sort(scores)
    assert_array_equal(scores, ordered)


@given(st.lists(st.floats(allow_nan=False)))
def test_any_floats_are_sorted(values):
    order, ordered = sorting.argsort(np.array(values))
    assert sorted(order) == list(range(len(values)))
    assert ordered.tolist() == [values[row] for row in order] == sorted(values)


@pytest.mark.parametrize("gap", [np.nan, -np.nan])
def test_a_gap_goes_last(monkeypatch, gap):
    monkeypatch.setattr(sorting, "MOST_FOR_NUMPY", 0)
    scores = np.array([2, gap, -np.inf, 1])
    sorting.sort(scores)
    assert_array_equal(scores, [-np.inf, 1, 2, np.nan])
