import pickle

import numpy as np
import pytest
from pytest import approx

from analysis.kernels.draws import GAMMA, split_mix
from analysis.resampling.bootstrap import Bootstrap

STRATA = np.array([True, False, False, True, False, True, False])
FREQUENCY = np.array([3.0, 1, 0, 5, 2, 1, 4])
DESIGNS = {
    "plain": {},
    "stratified": {"strata": STRATA},
    "counted": {"strata": STRATA, "frequency": FREQUENCY},
    "huge": {"strata": STRATA, "frequency": FREQUENCY * 1e12},
    "clustered": {
        "strata": STRATA,
        "cluster": np.array([0, 0, 1, 1, 2, 3, 3]),
        "frequency": FREQUENCY,
    },
}


def test_generator_gives_splitmix64s_known_outputs():
    states = [np.uint64(step * int(GAMMA) % 2**64) for step in (1, 2, 3)]
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [split_mix(state) for state in states] == expected


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_a_replicate_depends_on_its_seed_and_number_alone(design):
    plan = Bootstrap.plan(7, seed=5, **design)
    block = plan.block(0, 30)
    copy = pickle.loads(pickle.dumps(plan))
    assert np.array_equal([copy.counts(i) for i in reversed(range(30))], block[::-1])
    assert not np.array_equal(Bootstrap.plan(7, seed=6, **design).block(0, 30), block)


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 2, 7)])
def test_cells_add_up_the_same_replicates(design, weights):
    plan, cells = Bootstrap.plan(7, **design), np.array([2, 0, 0, 1, 2, 2, 1])
    counts = plan.block(3, 5) * (1 if weights is None else weights)
    by_cell = pickle.loads(pickle.dumps(plan.by_cell(cells, 3, weights)))
    assert by_cell(3, 5) == approx(counts @ np.eye(3)[cells])


@pytest.mark.parametrize("scale", [1, 1e12])
def test_people_are_drawn_as_a_multinomial_within_strata(scale):
    people = FREQUENCY * scale
    counts = Bootstrap.plan(7, strata=STRATA, frequency=people).block(0, 4000)
    for members in (STRATA, ~STRATA):
        total, drawn = people[members].sum(), counts[:, members]
        share = people[members] / total
        assert (drawn.sum(axis=1) == total).all()
        assert drawn.mean(axis=0) == approx(people[members], abs=4 * np.sqrt(total / 4 / 4000))
        assert drawn.var(axis=0) == approx(total * share * (1 - share), rel=0.1)


def test_replicates_and_seeds_are_uncorrelated():
    counts = np.vstack([Bootstrap.plan(20_000, seed=seed).block(0, 10) for seed in range(3)])
    assert (counts == 0).mean() == approx(np.exp(-1), abs=0.002)
    assert np.abs(np.corrcoef(counts) - np.eye(30)).max() < 4.5 / np.sqrt(20_000)


def test_clusters_come_whole_and_are_stratified_only_if_pure():
    cluster = np.array([0, 0, 1, 2, 2, 2, 3])
    pure = Bootstrap.plan(7, strata=cluster < 2, cluster=cluster)
    mixed = Bootstrap.plan(7, strata=STRATA, cluster=cluster)
    assert (str(pure), str(mixed)) == ("stratified cluster bootstrap", "cluster bootstrap")
    for plan in (pure, mixed):
        counts = plan.block(0, 50)
        draws = counts[:, [0, 2, 3, 6]]
        assert np.array_equal(counts, draws[:, cluster])
        assert (draws.sum(axis=1) == 4).all()
        assert (draws[:, :2].sum(axis=1) == 2).all() == plan.stratified
