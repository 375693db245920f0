"""Permutation tests that two whole ROC curves are the same.

The paired test is Venkatraman and Begg's (1996) and the unpaired one Venkatraman's (2000). Both
need a strict order, so tied scores are put in a fresh random order for every permutation, and row
order favours neither curve. The paired statistic is the mean over those orders. The unpaired one
draws each curve straight across its ties, since the noise of two separate orders would cost power.
"""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_seed
from analysis.core.errors import LimitError
from analysis.discrimination.sample import Sample
from analysis.resampling.batches import run_resamples
from analysis.resampling.bootstrap import check_n_boot

MOST_PEOPLE = 2_000_000
# A task permutes about this many people in all.
TASK_PEOPLE = 200_000
MOST_IN_TASK = 250
# A person's number, level or lot fits in this many bits.
BITS = MOST_PEOPLE.bit_length()
# A permuted statistic within this share of the observed one is as large.
TIED = 1e-12


def venkatraman(
    first: Sample, second: Sample, paired: bool, n_boot: int, seed: int
) -> tuple[dict[str, float], Floats]:
    """Give the statistic with its p-value, and the permuted statistics."""
    check_n_boot(n_boot)
    check_seed(seed)
    people = (_People.of(first), _People.of(second))
    size = max(1, min(TASK_PEOPLE // len(people[0].events), MOST_IN_TASK))
    task = _Task(people, paired, n_boot, size, seed)
    observed, permuted = np.concatenate(run_resamples(task, -(-n_boot // size), "Permutations")).T
    as_large = np.count_nonzero(permuted >= observed * (1 - TIED))
    return {"statistic": float(observed.mean()), "p_value": (as_large + 1) / (n_boot + 1)}, permuted


@dataclass(frozen=True, eq=False)
class _People:
    """A sample with a row for each person, and its order from the highest score if none tie."""

    events: Bools
    levels: Ints
    strict_order: Ints | None

    @classmethod
    def of(cls, sample: Sample) -> "_People":
        sample.refuse_design("Venkatraman's test", 'Use method="delong" or "bootstrap".')
        if sum(sample.people) > MOST_PEOPLE:
            raise LimitError(f"Venkatraman's test takes at most {MOST_PEOPLE:,} people.")
        cells = np.repeat(sample.ranking.cells, sample.sampling.people(len(sample)).astype(int))
        tied = len(sample.ranking.levels) < len(cells)
        return cls(cells % 2 == 1, cells // 2, None if tied else np.argsort(cells))

    def order(self, lots: Ints) -> Ints:
        """Order the people by score, and those who tie by lot."""
        if self.strict_order is not None:
            return self.strict_order
        # Level, lot and row fit in one integer, which sorts far faster than an argsort.
        keys = self.levels << 2 * BITS | lots << BITS | np.arange(len(lots))
        return np.sort(keys) & (2**BITS - 1)

    def evened(self, ranked_events: Bools) -> Floats:
        """Share the events evenly among the ranks that tie here."""
        if self.strict_order is not None:
            return ranked_events.astype(np.float64)
        sizes = np.bincount(self.levels)
        return np.repeat(np.add.reduceat(ranked_events, np.cumsum(sizes) - sizes) / sizes, sizes)


@dataclass(frozen=True, eq=False)
class _Task:
    """Gives the observed and the permuted statistic for a batch of permutations."""

    people: tuple[_People, _People]
    paired: bool
    n_boot: int
    size: int
    seed: int

    def __call__(self, number: int) -> Floats:
        generator = np.random.default_rng([self.seed, number])
        permute = self._swap_within_people if self.paired else self._shuffle_within_outcomes
        count = min(self.size, self.n_boot - number * self.size)
        return np.array([permute(generator) for _ in range(count)], dtype=np.float64)

    def _swap_within_people(self, generator: np.random.Generator) -> tuple[float, float]:
        events = self.people[0].events
        # Each person gets a lot, and three more bits for coins.
        bits = generator.integers(2 ** (BITS + 3), size=len(events))
        orders = [people.order(bits >> 3) for people in self.people]
        keys = np.empty((2, len(events)), dtype=np.int32)
        for key, order in zip(keys, orders, strict=True):
            key[order] = np.arange(0, 4 * len(events), 4, dtype=np.int32)
        # After the swap two people can hold one rank. A coin for each rank settles their order.
        coins = (bits & 2).astype(np.int32)
        keys[0] += coins[keys[0] >> 2] + events
        keys[1] += 2 - coins[keys[1] >> 2] + events
        swapped = np.where(bits & 1, keys[::-1], keys)
        swapped.sort(axis=1)
        return _paired_distance(*events[np.array(orders)]), _paired_distance(*swapped & 1)

    def _shuffle_within_outcomes(self, generator: np.random.Generator) -> tuple[float, float]:
        lists = [
            p.events[p.order(generator.integers(2**BITS, size=len(p.events)))] for p in self.people
        ]
        pooled = np.concatenate(lists)
        prevalence = float(pooled.mean())
        curves = [_rotated(events, prevalence) for events in lists]
        # A place on its own rotated curve is a rank that means the same in both samples.
        places = np.concatenate([(place[1:] + place[:-1]) / 2 for place, _ in curves])
        order = np.argsort(places, kind="stable")
        pooled, in_first = pooled[order], order < len(lists[0])
        for members in (pooled, ~pooled):
            in_first[members] = generator.permutation(in_first[members])

        def distance(*ranked: Bools) -> float:
            evened = (p.evened(events) for p, events in zip(self.people, ranked, strict=True))
            return _unpaired_distance(*(_rotated(events, prevalence) for events in evened))

        return distance(*lists), distance(pooled[in_first], pooled[~in_first])


def _paired_distance(first: Bools, second: Bools) -> float:
    """Sum, over every rank, the difference in misclassified people when cutting there."""
    return 2.0 * np.abs(np.cumsum(first.astype(np.int64) - second)).sum()


def _rotated(events: Bools | Floats, prevalence: float) -> tuple[Floats, Floats]:
    """Give the share called positive and the error rate at each cut, at a common prevalence."""
    tp = np.concatenate([[0], np.cumsum(events)])
    fp = np.arange(len(tp)) - tp
    found, alarms = prevalence * tp / tp[-1], (1 - prevalence) * fp / fp[-1]
    return found + alarms, prevalence - found + alarms


def _unpaired_distance(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> float:
    """Integrate the absolute difference between two error curves."""
    places = np.sort(np.concatenate([first[0], second[0]]))
    gap = np.abs(np.interp(places, *first) - np.interp(places, *second))
    return float(np.trapezoid(gap, places))
