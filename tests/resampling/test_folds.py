import pickle

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from analysis.core.errors import FitError, LimitError, SettingError
from analysis.resampling.folds import Folds

EVENTS = np.arange(103) % 4 == 0
ONES = np.ones(103)


def held_out(plan):
    return np.array([held for _, held in plan])


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=4), st.integers(2, 12))
def test_every_person_is_held_out_once_and_outcomes_are_spread_evenly(rows, folds):
    events, people = np.array([e for e, _ in rows]), np.array([n for _, n in rows], float)
    rarer = min(people[events].sum(), people[~events].sum())
    assume(rarer >= 2)
    plan = Folds.plan(events, people, frequency=people, folds=folds)
    held = held_out(plan)
    assert plan.n_folds == min(folds, rarer)
    assert np.array_equal(held.sum(axis=0), people)
    assert np.ptp(held @ events) <= 1
    assert np.ptp(held @ ~events) <= 1
    assert all(np.array_equal(train + test, people) for train, test in plan)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 25)), min_size=8), st.integers(2, 6))
def test_groups_stay_whole(rows, folds):
    events, groups = map(np.array, zip(*rows, strict=True))
    assume(min(len(set(groups[events])), len(set(groups[~events]))) >= 2)
    held = held_out(Folds.plan(events, np.ones(len(rows)), groups=groups, folds=folds))
    assert (held.sum(axis=0) == 1).all()
    assert len(set(zip(groups, held.argmax(axis=0), strict=True))) == len(set(groups))


def test_rare_events_in_mixed_groups_reach_every_fold():
    groups = np.arange(400) // 4
    events = (np.arange(400) % 40 == 0) | (groups == 1) | (groups == 2)
    assert (held_out(Folds.plan(events, np.ones(400), groups=groups, repeats=5)) @ events).all()


def test_bootstrap_copies_of_a_row_stay_together():
    counts = np.random.default_rng(0).multinomial(103, ONES / 103).astype(float)
    for frequency in (None, ONES):
        held = held_out(Folds.plan(EVENTS, counts, frequency=frequency, folds=5))
        assert np.array_equal(held.max(axis=0), counts)


def test_bootstrap_copies_of_two_people_reach_two_folds_at_most():
    held = held_out(Folds.plan(EVENTS, 9 * ONES, frequency=2 * ONES))
    assert set(np.count_nonzero(held, axis=0)) == {1, 2}


def test_millions_of_people_are_divided_at_random():
    people = 50_000 * ONES
    held = held_out(Folds.plan(EVENTS, people, frequency=people))
    assert np.array_equal(held.sum(axis=0), people)
    assert np.ptp(held @ EVENTS) <= 1
    assert held.std() == pytest.approx(np.sqrt(50_000 * 0.1 * 0.9), rel=0.1)


def test_among_millions_the_copies_of_a_rare_event_stay_together():
    people = np.where(EVENTS, 1, 50_000.0)
    counts = np.where(EVENTS, 3, 49_999.0)
    held = held_out(Folds.plan(EVENTS, counts, frequency=people))
    assert np.array_equal(held.sum(axis=0), counts)
    assert (held[:, EVENTS].max(axis=0) == 3).all()


def test_a_fold_depends_on_the_seed_and_its_number_alone():
    plan = Folds.plan(EVENTS, ONES, repeats=8, seed=3)
    copy, forwards = pickle.loads(pickle.dumps(plan)), held_out(plan)
    assert np.array_equal([copy.held_out(i) for i in range(79, -1, -1)], forwards[::-1])
    assert not np.array_equal(forwards[:10], forwards[10:20])
    assert not np.array_equal(forwards[:10], held_out(Folds.plan(EVENTS, ONES, seed=4)))


@pytest.mark.parametrize(
    "setting", [{"folds": 1}, {"folds": 2.5}, {"repeats": 0}, {"repeats": 10**6}, {"seed": -1}]
)
def test_impossible_settings_are_refused(setting):
    with pytest.raises(SettingError, match=next(iter(setting))):
        Folds.plan(EVENTS, ONES, **setting)


def test_impossible_samples_are_refused():
    with pytest.raises(FitError, match="at least twice"):
        Folds.plan(np.arange(103) == 0, ONES)
    with pytest.raises(LimitError):
        Folds.plan(EVENTS, 1e9 * ONES, frequency=1e9 * ONES)
