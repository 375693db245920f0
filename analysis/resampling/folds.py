"""Cross-validation folds, as vectors of how many people each row has held out."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_count, check_seed
from analysis.core.errors import FitError, LimitError
from analysis.core.limits import MAX_RESAMPLES

# Up to this many people, or people to a row, frequencies give the very folds that their expanded
# rows would. Past both, drawing each row's shares is far faster.
LISTED_PEOPLE = 100_000
PEOPLE_PER_ROW = 8
# The limit of NumPy's hypergeometric draw.
MOST_PEOPLE = 10**9 - 1
# The stratum of groups that hold both outcomes.
MIXED = 1


@dataclass(frozen=True, eq=False)
class Folds:
    """Repeated stratified folds, numbered repeat by repeat. Make them with ``plan`` or ``given``.

    Iterating gives each fold's ``(training, held_out)`` counts, which add up to ``counts``.

    Attributes
    ----------
    counts : ndarray
        How many people each row is in the sample that is being divided.
    n_folds, repeats, seed : int
        ``n_folds`` is less than was asked for if there are too few events to go round.
    rows, units, sizes : ndarray
        The sample in pieces: each piece's row, the unit that it moves with, and its count.
    strata : ndarray or None
        Each unit's stratum, or None if ``units`` are the folds themselves, a row for each repeat.
    people : ndarray or None
        Where each piece is a row of too many people to list, how many different ones it holds.
    survey_strata : ndarray or None
        Each unit's stratum in a survey.
    """

    counts: Floats
    n_folds: int
    repeats: int
    seed: int
    rows: Ints
    units: Ints
    sizes: Floats
    strata: Ints | None
    people: Floats | None = None
    survey_strata: Ints | None = None
    _dealt: dict[int, tuple[int, Ints]] = field(default_factory=dict)

    @classmethod
    def plan(
        cls,
        events: Bools,
        counts: Floats,
        *,
        frequency: Floats | None = None,
        groups: Ints | None = None,
        survey_strata: Ints | None = None,
        folds: int = 10,
        repeats: int = 1,
        seed: int = 0,
    ) -> "Folds":
        """Plan folds that each hold both outcomes, or raise FitError if not even two can.

        Parameters
        ----------
        events : ndarray of bool
        counts : ndarray
            The sample or resample to divide. Copies of one person stay in one fold.
        frequency : ndarray, optional
            How many people each row was before any resampling. People are divided, not rows.
        groups : ndarray, optional
            Each row's group, numbered from 0. Groups stay whole.
        survey_strata : ndarray, optional
            Each row's stratum in a survey. Its units are dealt to different folds.
        folds, repeats, seed : int

        Returns
        -------
        Folds
        """
        check_count("folds", folds, 2, MAX_RESAMPLES)
        check_count("repeats", repeats, 1, MAX_RESAMPLES // folds)
        check_seed(seed)
        by_person = frequency is not None and groups is None
        in_bulk = by_person and bool(
            counts.sum() > max(LISTED_PEOPLE, PEOPLE_PER_ROW * len(counts))
        )
        if in_bulk and counts.sum() > MOST_PEOPLE:
            raise LimitError(f"Folds can divide at most {MOST_PEOPLE:,} people.")
        if frequency is not None and by_person and not in_bulk:
            rows, sizes = list_people(counts, frequency, seed)
        else:
            rows = np.flatnonzero(counts)
            sizes = counts[rows]
        units = np.arange(len(rows))
        if groups is not None:
            units = np.unique(groups[rows], return_inverse=True)[1]
        has_event = np.bincount(units, events[rows]) > 0
        has_other = np.bincount(units, ~events[rows]) > 0
        people = None
        if frequency is not None and in_bulk:
            people = frequency[rows] if _is_bootstrap(counts, frequency) else sizes
        each = 1 if people is None else np.minimum(people, sizes)
        most = int(min((has_event * each).sum(), (has_other * each).sum()))
        if most < 2:
            spread = "in at least two groups" if groups is not None else "at least twice"
            raise FitError(f"Cross-validation needs each of the two outcomes {spread}.")
        n_folds = min(int(folds), most)
        strata = has_other.astype(np.int64) + ~has_event
        if groups is not None:
            strata = _merge_small(strata, n_folds)
        of_unit = None
        if survey_strata is not None:
            of_unit = np.empty(len(strata), np.int64)
            of_unit[units] = survey_strata[rows]
        return cls(
            counts, n_folds, int(repeats), int(seed), rows, units, sizes, strata, people, of_unit
        )

    @classmethod
    def given(cls, labels: Ints, counts: Floats) -> "Folds":
        """Take each row's fold, numbered from 0, as it is."""
        return cls(
            counts, int(labels.max()) + 1, 1, 0, np.arange(len(counts)), labels, counts, None
        )

    def __len__(self) -> int:
        return self.n_folds * self.repeats

    def __iter__(self) -> Iterator[tuple[Floats, Floats]]:
        for held_out in map(self.held_out, range(len(self))):
            yield self.counts - held_out, held_out

    def held_out(self, number: int) -> Floats:
        """Give how many people each row has in one fold. The rest of ``counts`` is for training."""
        repeat, fold = divmod(number, self.n_folds)
        # Each thread keeps only its last repeat, so memory does not grow with their number.
        last = self._dealt.get(threading.get_ident())
        if last is None or last[0] != repeat:
            last = self._dealt[threading.get_ident()] = repeat, self._deal(repeat)
        dealt = last[1]
        if self.people is None:
            pieces = np.flatnonzero(dealt == fold)
            rows, sizes = self.rows[pieces], self.sizes[pieces]
        else:
            rows, sizes = self.rows, dealt[fold]
        return np.bincount(rows, sizes, len(self.counts)).astype(np.float64, copy=False)

    def _deal(self, repeat: int) -> Ints:
        """Give each piece's fold or, in bulk, a row of the pieces' counts for each fold."""
        if self.strata is None:
            return np.atleast_2d(self.units)[repeat]
        generator = np.random.default_rng([self.seed, repeat])
        if self.people is None:
            folds = _stratified_folds(self.strata, self.survey_strata, self.n_folds, generator)
            return folds[self.units]
        shares = draw_shares(self.people, self.strata, np.ones(self.n_folds), generator)
        if np.array_equal(self.people, self.sizes):
            return shares
        # A bootstrap's copies follow the people that they are copies of.
        return generator.multinomial(self.sizes.astype(np.int64), (shares / self.people).T).T


def draw_shares(
    people: Floats, strata: Ints, shares: Floats, generator: np.random.Generator
) -> Ints:
    """Divide each stratum's people at random in the given proportions, a row for each share."""
    parts = np.zeros((len(shares), len(people)), np.int64)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        left = people[rows].astype(np.int64)
        ends = np.floor(left.sum() * np.cumsum(shares) / shares.sum() + 0.5).astype(np.int64)
        for part, size in zip(parts, np.diff(ends, prepend=0), strict=True):
            part[rows] = generator.multivariate_hypergeometric(left, size)
            left -= part[rows]
    return parts


def _is_bootstrap(counts: Floats, frequency: Floats) -> bool:
    """Nothing else counts more people in a row than it has."""
    return bool((counts > frequency).any())


def list_people(counts: Floats, frequency: Floats, seed: int) -> tuple[Ints, Floats]:
    """Give each counted person's row, and how many times they are counted."""
    rows = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
    if not _is_bootstrap(counts, frequency):
        return rows, np.ones(len(rows))
    # Given a row's count, a bootstrap's draws fall evenly on its people.
    people = frequency.astype(np.int64)
    drawn = (people.cumsum() - people)[rows] + np.random.default_rng(seed).integers(people[rows])
    _, first, copies = np.unique(drawn, return_index=True, return_counts=True)
    return rows[first], copies.astype(np.float64)


def _merge_small(strata: Ints, n_folds: int) -> Ints:
    """Let every stratum (events only, both outcomes, non-events only) reach every fold."""
    strata = np.where(np.bincount(strata)[strata] < n_folds, MIXED, strata)
    return np.where(np.bincount(strata)[strata] < n_folds, 0, strata)


def _stratified_folds(
    strata: Ints, survey_strata: Ints | None, n_folds: int, generator: np.random.Generator
) -> Ints:
    """Shuffle each stratum and deal it round the folds, like cards.

    scikit-learn's StratifiedKFold gives folds of the same sizes, but takes a third of the time of
    a whole cross-validation, and half a second to import.
    """
    shuffled = generator.permutation(len(strata))
    if survey_strata is not None:
        turns = generator.permutation(survey_strata.max() + 1)[survey_strata]
        shuffled = shuffled[turns[shuffled].argsort(kind="stable")]
    order = shuffled[strata[shuffled].astype(np.uint8).argsort(kind="stable")]
    folds = np.empty(len(strata), np.int64)
    folds[order] = np.arange(len(strata)) % n_folds
    return folds
