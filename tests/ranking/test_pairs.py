import numpy as np
import pytest

from analysis.ranking.pairs import Differences, TwoSamples


def sample(seed):
    """Rows with many ties and repeats, uneven weights, and every pair listed."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 4, (60, 3)) + np.array([0, 0, 1]) * random.normal(size=(60, 1)) * (
        seed % 2
    )
    y, mass = np.arange(60) < 25, random.integers(0, 4, 60) * 0.7
    differences = (x[y][:, None] - x[~y]).reshape(-1, 3)
    shares = np.outer(mass[y], mass[~y]).ravel() / mass[y].sum() / mass[~y].sum()
    forms = TwoSamples(x.T, mass * y, mass * ~y), Differences(differences.T, shares)
    return forms, differences, shares, random


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("width", [1e-9, 0.03, 0.7, 50])
def test_smoothed_step_and_gradient_equal_the_sum_over_pairs(seed, width):
    forms, differences, shares, random = sample(seed)
    w = random.normal(size=3)
    u = np.clip(differences @ w / width, -1, 1)
    step = np.where(u < 0, (1 + u) ** 2 / 2, 1 - (1 - u) ** 2 / 2)
    gradient = (shares * (1 - np.abs(u)) / width) @ differences
    for pairs in forms:
        value, found = pairs.smooth(w, width)
        assert value + pairs.identical / 2 == pytest.approx(shares @ step, abs=1e-12)
        np.testing.assert_allclose(found, gradient, atol=1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_ties_by_cancellation_are_never_counted_as_wins(seed):
    forms, differences, shares, _ = sample(seed)
    exact, w = differences @ [1, 3, 0], np.array([0.1, 0.3, 0])
    for pairs in forms:
        won, tied = pairs.tally(w, pairs.blur(w))
        assert won == pytest.approx(shares[exact > 0].sum())
        assert tied + pairs.identical == pytest.approx(shares[exact == 0].sum())


@pytest.mark.parametrize("seed", range(4))
def test_ceiling_is_the_share_won_at_either_end(seed):
    forms, differences, shares, random = sample(seed)
    first, second = random.normal(size=(2, 3))
    expected = shares[(differences @ first > 0) | (differences @ second > 0)].sum()
    for pairs in forms:
        assert pairs.ceiling(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_closest_pairs_leave_out_none_that_is_closer(seed):
    forms, differences, shares, random = sample(seed)
    w = random.normal(size=3)
    margins = np.abs(differences @ w)
    two_samples = forms[0]
    found, mass = two_samples.closest(w, 100)
    furthest = np.abs(w @ found).max()
    assert 40 < len(mass) <= 100
    assert mass.sum() == pytest.approx(shares[(margins > 0) & (margins < furthest + 1e-12)].sum())
