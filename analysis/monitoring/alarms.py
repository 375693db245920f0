"""Signs that a column no longer means what it did: a dead or stuck feed, a new unit, new codes.

Each needs a change that is both large and beyond chance. benchmarks/drift_alarms.py measures how
often they are raised on two halves of one table, and how often a planted fault is found.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Bools
from analysis.core.errors import listing
from analysis.core.formatting import format_percent
from analysis.core.labels import named
from analysis.core.notes import Note, Severity
from analysis.monitoring.changes import Change, LevelChange, NumberChange
from analysis.monitoring.stability import chance_index, chance_of_rise, stability_index

# The chance allowed for a false alarm of one kind, shared among the predictors and periods.
ALPHA = 0.002
# The rise in the share of gaps that is an alarm, and the share that is one with no baseline.
MORE_GAPS, MANY_GAPS = 0.2, 0.5
MANY_UNSEEN, MANY_OUTSIDE = 0.1, 0.25
# A column is stuck if one value has this share, after having had at most that.
NEARLY_ALL, NOT_ALL = 0.95, 0.7
# Among many values, one is a filler if its share has grown by this much and this many times.
SPIKE, SPIKE_TIMES, MANY_BINS = 0.1, 3, 5
# A change of unit has at least this factor and this index, and dividing by the factor leaves at
# most this part of the index.
UNIT_FACTOR, UNIT_INDEX, UNEXPLAINED = 1.5, 0.5, 0.25
# A range of up to this many interquartile ranges has short tails, so that a value one whole range
# beyond it is wild. Longer tails get more room, up to this many ranges.
SHORT_TAILS, MOST_WIDTHS = 5, 50

Changed = NumberChange | LevelChange


@dataclass(frozen=True)
class Alarm:
    """A fault in one column, in a few words for a table and in a sentence."""

    column: str
    code: str
    brief: str
    words: str

    @property
    def note(self) -> Note:
        """The sentence, as a caution."""
        return Note(self.words, self.code, Severity.CAUTION)


def find_alarm(change: Changed, n_checks: int, min_cell: int | None = None) -> Alarm | None:
    """Give the plainest sign that something is wrong with a column, if there is any."""
    check = _Check(ALPHA / n_checks, min_cell or 0)
    dead = check.gaps(change)
    if not change.known.any():
        return dead
    if isinstance(change, LevelChange):
        return dead or check.unseen(change) or check.stuck(change)
    unit = check.unit(change)
    # In a new unit, a cell such as 96.356 has no certain decimal mark, and is not read.
    if dead and unit:
        return replace(unit, words=f"{unit.words} It is also missing or unreadable more often.")
    return (
        dead
        or check.stuck(change)
        or unit
        or check.outside(change)
        or check.filler(change)
        or check.wild(change)
    )


@dataclass(frozen=True)
class _Check:
    alpha: float
    min_cell: int

    def gaps(self, change: Change) -> Alarm | None:
        before, name = change.before.gaps, change.name
        is_large = change.gaps >= (MANY_GAPS if before is None else before + MORE_GAPS)
        is_new_and_total = change.gaps == 1 and bool(change.before.shares)
        if not (is_large or is_new_and_total) or not self._rose(change, before or 0, change.gaps):
            return None
        against = "" if before is None else f", against {format_percent(before)} in development"
        where = self._where(change, ~change.known)
        words = (
            f"{named(name)} is missing or unreadable in {where}{against}. Its feed may have failed."
        )
        return Alarm(name, "dead_feed", "many gaps", words)

    def unseen(self, change: LevelChange) -> Alarm | None:
        share, (codes, found) = change.population.share(change.unseen), change.coded
        # A level that was rare in development may be new to a model that keeps none.
        rare = change.shares_before[-1]
        if share < rare + MANY_UNSEEN or not self._rose(change, rare, share):
            return None
        subjects = change.population.subjects_in(codes[change.unseen], len(found), change.unseen)
        common = [repr(found[i]) for i in np.flatnonzero(subjects >= change.population.fewest)]
        such_as = f" ({listing(common, 3)})" if common else ""
        words = (
            f"{named(change.name)} has a level that the model has not seen{such_as} in "
            f"{self._where(change, change.unseen)}. Its coding may have changed."
        )
        return Alarm(change.name, "new_levels", "new levels", words)

    def stuck(self, change: Changed) -> Alarm | None:
        share, before = change.commonest
        is_stuck = share == 1 or (share >= NEARLY_ALL and before <= NOT_ALL)
        if not is_stuck or not self._rose(change, before, share, among_known=True):
            return None
        where = "every record" if share == 1 else "nearly every record"
        if change.gaps:
            where += " that has one"
        words = (
            f"{named(change.name)} has the same value{_mode(change)} in {where}. Unless the "
            "records were chosen for that, its feed is stuck."
        )
        return Alarm(change.name, "stuck_feed", "stuck at one value", words)

    def filler(self, change: NumberChange) -> Alarm | None:
        share, before = change.commonest
        is_spike = share >= max(before + SPIKE, before * SPIKE_TIMES)
        if len(change.before.shares) < MANY_BINS or not is_spike:
            return None
        # The commonest value was picked from among all of them.
        if not self._rose(change, before, share, among_known=True, tries=len(change.tally[0])):
            return None
        words = (
            f"{named(change.name)} has one value{_mode(change)} in "
            f"{self._where(change, change.numbers == change.mode)}, far more often than in "
            "development. It may stand for a gap, or the feed may have stuck for a time."
        )
        return Alarm(change.name, "stuck_feed", "one value too common", words)

    def unit(self, change: NumberChange) -> Alarm | None:
        factor = _factor(change)
        if not (factor > 0 and max(factor, 1 / factor) >= UNIT_FACTOR):
            return None
        if change.before.shares:
            sizes = change.development.effective_n, change.effective_n * (1 - change.gaps)
            index, left = (
                stability_index(change.shares_before, change.shares_if_divided(by), *sizes)
                for by in (1, factor)
            )
            noise = chance_index(len(change.shares), *sizes, self.alpha)
            is_large = index > max(UNIT_INDEX, noise)
            is_explained = left < max(UNEXPLAINED * index, noise)
            is_rescaled = is_large and is_explained and _spread_follows(change, factor)
        else:
            is_rescaled = self.outside(change) is not None
        if not is_rescaled:
            return None
        size = f"{_short(factor)} times" if factor > 1 else f"1/{_short(1 / factor)} of"
        medians = ""
        if change.development.median:
            after, before = _short(change.quartiles[1]), _short(change.development.median)
            medians = f" (median {after} against {before})"
        words = (
            f"{named(change.name)} is about {size} its size in development{medians}. Its unit may "
            "have changed."
        )
        return Alarm(change.name, "changed_unit", "changed unit", words)

    def outside(self, change: NumberChange) -> Alarm | None:
        beyond = change.beyond()
        share = change.population.share(beyond)
        if share < MANY_OUTSIDE * (1 - change.gaps) or not self._rose(change, 0, share):
            return None
        words = (
            f"{named(change.name)} lies outside its range in development in "
            f"{self._where(change, beyond)}, where the model has nothing to go on. Check its "
            "unit, and whether it is a date or a counter."
        )
        return Alarm(change.name, "out_of_range", "out of range", words)

    def wild(self, change: NumberChange) -> Alarm | None:
        span, quartiles = change.before.span, change.before.quartiles
        if span is None or span[0] == span[1]:
            return None
        middle = quartiles[2] - quartiles[0] if quartiles else 0
        tails = (span[1] - span[0]) / (SHORT_TAILS * middle) if middle else math.inf
        far = change.beyond(1)
        is_wild = change.beyond(min(max(tails * tails, 1), MOST_WIDTHS))
        if not far.any() or not (
            is_wild.any() or self._rose(change, 0, change.population.share(far))
        ):
            return None
        words = (
            f"{named(change.name)} lies far outside its range in development, by more than the "
            f"whole width of that range, in {self._where(change, far)}. Look for a slip, a code "
            "for a gap, or a second unit."
        )
        return Alarm(change.name, "out_of_range", "far out of range", words)

    def _rose(
        self,
        change: Change,
        before: float,
        after: float,
        *,
        among_known: bool = False,
        tries: int = 1,
    ) -> bool:
        n_before, n_after = change.development.effective_n, change.effective_n
        if among_known:
            n_before *= 1 - (change.before.gaps or 0)
            n_after *= 1 - change.gaps
        return chance_of_rise(before, after, n_before, n_after) * tries < self.alpha

    def _where(self, change: Change, rows: Bools) -> str:
        """Say how many records, unless that would give a small count away."""
        if rows.all():
            return "every record"
        if change.population.people_in(rows) < self.min_cell:
            return "a few records"
        if change.population.people_in(~rows) < self.min_cell:
            return "nearly every record"
        return f"{format_percent(change.population.share(rows))} of the records"


def _factor(change: NumberChange) -> float:
    """Give how many times larger the values are, or NaN where that has no meaning."""
    before = change.before
    if before.kind == "date":
        return math.nan
    pairs = [(change.quartiles[1], change.development.median)]
    if before.quartiles and before.span:
        pairs.append((change.quartiles[2], before.quartiles[2]))
        if before.span[0] >= 0:
            mean = np.average(change.tally[0], weights=change.tally[1])
            pairs.append((float(mean), float(np.dot(before.shares, before.means))))
        # Around 0, a ratio of medians is noise, and the spread tells the unit.
        if before.quartiles[0] < 0 < before.quartiles[2]:
            pairs = [(float(np.ptp(change.quartiles)), float(np.ptp(before.quartiles)))]
    return next((after / earlier for after, earlier in pairs if earlier), math.nan)


def _spread_follows(change: NumberChange, factor: float) -> bool:
    """A new unit stretches the spread too, whereas an older population only moves it along."""
    before, after = np.ptp(change.before.quartiles or 0), np.ptp(change.quartiles)
    if not (before and after):
        return True
    return abs(math.log(after / before / factor)) < abs(math.log(after / before))


def _mode(change: Changed) -> str:
    """Quote the commonest value, if enough subjects have it."""
    if isinstance(change, LevelChange):
        return f" ({change.mode})" if change.mode in change.before.levels else ""
    is_few = change.population.is_few(change.numbers == change.mode)
    return "" if is_few or change.before.kind != "number" else f" ({change.mode:,.6g})"


def _short(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"
