"""Learning one predictor's bins: many fine classes first, then the best merger of those."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.codebook.codes import find_codes
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.kernels.partitions import best_partition
from analysis.models.by_column.sample import Sample
from analysis.models.by_column.variables import Labels, Numbers, Variable
from analysis.models.range_labels import grain_of
from analysis.scorecards.bins import Bins, LevelBins, NumberBins, as_written
from analysis.scorecards.edges import candidate_edges
from analysis.scorecards.evidence import in_order, steadied_log_odds
from analysis.scorecards.settings import Settings

# What a further bin, and a change of direction, must add to the log-likelihood.
BIN_COST, TURN_COST = 0.3, 6.0
# The better of two directions fits noise about this many times as well as a given one.
EITHER_DIRECTION = 1.8
FEWEST_IN_A_BIN = 10
MOST_CLASSES = 32
# The direction to start in, for each wish of the user's.
DIRECTIONS = {"up": (1,), "down": (-1,), "auto": (1, -1), "any": (1, -1)}


@dataclass(frozen=True, eq=False)
class Binned:
    """A predictor's bins on the training rows.

    Attributes
    ----------
    places
        Each row's bin.
    totals, log_odds
        For each bin, and last for the strays. The log-odds are measured from the overall ones.
    df
        The degrees of freedom that the binning used up.
    chi_square, noise_df
        Pearson's statistic for its bins, and about what that would be if it were noise.
    design_effect
        How many times less the rows tell of it than independent ones would.
    """

    bins: Bins
    places: Ints
    totals: Floats
    log_odds: Floats
    df: float
    noise_df: float
    chi_square: float
    design_effect: float

    @property
    def varies(self) -> bool:
        """Whether its bins differ in risk."""
        return bool(np.ptp(self.log_odds[:-1]) > 0)


def bin_predictor(column: Variable, sample: Sample, settings: Settings) -> Binned:
    """Find a predictor's bins, or complete those that the user set, and weigh their evidence."""
    is_fixed = column.name in settings.fixed
    if isinstance(column, Numbers):
        bins: Bins = _number_classes(column, sample, settings)
    else:
        bins = _level_classes(column, sample, settings)
    places = bins.places(column)
    events, totals = _tally(places, len(bins), sample)
    design_effect = _design_effect(bins, places, events, totals, sample)
    df = noise_df = 0.0
    if not is_fixed:
        starts = _best_starts(bins, events, totals, design_effect, settings)
        df, noise_df = _degrees_of_freedom(bins, len(starts), settings)
        firsts = merged_firsts(bins, starts)
        places = (firsts.searchsorted(np.arange(len(totals)), "right") - 1)[places]
        events, totals = np.add.reduceat(events, firsts), np.add.reduceat(totals, firsts)
        bins = bins.merged(starts)
    log_odds = _log_odds(bins, events / design_effect, totals / design_effect, sample, settings)
    expected, held = totals * sample.base_rate, totals > 0
    pearson = ((events - expected)[held] ** 2 / expected[held]).sum() / (1 - sample.base_rate)
    return Binned(
        bins, places, totals, log_odds, df, noise_df, pearson / design_effect, design_effect
    )


def merged_firsts(bins: Bins, starts: Ints) -> Ints:
    """Give the first old bin of each new one. Codes, gaps and strays stay apart."""
    return np.append(starts, np.arange(bins.n_ordinary, len(bins) + 1))


def _tally(places: Ints, n_bins: int, sample: Sample) -> tuple[Floats, Floats]:
    events = np.bincount(places, sample.mass * sample.events, n_bins + 1)
    return events.astype(float), np.bincount(places, sample.mass, n_bins + 1).astype(float)


def _number_classes(column: Numbers, sample: Sample, settings: Settings) -> NumberBins:
    """Set the codes and gaps apart, and cut the amounts at every candidate edge."""
    name, values = column.name, column.values
    fixed = settings.fixed.get(name)
    declared = settings.special.get(name)
    special = find_codes(values) if declared is None else declared
    is_amount = ~np.isnan(values) & ~np.isin(values, special)
    bins = NumberBins(name, (), rare_codes=tuple(declared or ()), is_date=name in settings.dates)
    if not is_amount.all():
        written = as_written(values)
        found = np.unique(written[~is_amount & ~np.isnan(written)])
        each = NumberBins(name, (), tuple(found))
        subjects = sample.subjects_by(each.places(column), len(each) + 1)[1:-1]
        # The amounts and the gaps keep a bin each, whatever the number of codes.
        commonest = np.argsort(-subjects, kind="stable")[: settings.max_bins - 2]
        codes = np.sort(found[commonest[subjects[commonest] >= FEWEST_SUBJECTS]]).tolist()
        rare = sorted({*found.tolist(), *bins.rare_codes} - set(codes))
        bins = replace(bins, codes=tuple(codes), rare_codes=tuple(rare))
        bins = _with_gaps_if_common(bins, column, sample)
    is_amount &= np.isfinite(values)
    if isinstance(fixed, NumberBins):
        return replace(bins, edges=fixed.edges, grain=grain_of(values[is_amount]))
    if sample.is_even:
        distinct, n_rows = np.unique(values[is_amount], return_counts=True)
        mass = n_rows.astype(float)
    else:
        distinct, inverse = np.unique(values[is_amount], return_inverse=True)
        mass = np.bincount(inverse, sample.mass[is_amount]).astype(float)
    return replace(
        bins, edges=tuple(candidate_edges(distinct, mass).tolist()), grain=grain_of(distinct)
    )


def _with_gaps_if_common(bins: NumberBins, column: Numbers, sample: Sample) -> NumberBins:
    is_gap = (bins.places(column) == bins.gap_place).astype(np.int64)
    return replace(bins, has_gaps=bool(sample.subjects_by(is_gap, 2)[1] >= FEWEST_SUBJECTS))


def _level_classes(column: Labels, sample: Sample, settings: Settings) -> LevelBins:
    """Pool the rare levels, and line the classes up: in their own order, or else by risk."""
    name, n_levels = column.name, len(column.levels)
    places = np.where(column.values < 0, n_levels, column.values)
    subjects = sample.subjects_by(places, n_levels + 1)
    bins = settings.fixed.get(name)
    if not isinstance(bins, LevelBins):
        common = np.flatnonzero(subjects[:-1] >= FEWEST_SUBJECTS)
        bins = LevelBins(name, tuple((column.levels[place],) for place in common))
    bins = replace(bins, has_gaps=bool(subjects[-1] >= FEWEST_SUBJECTS))
    if bins.pool is None:
        is_other = (bins.places(column) == bins.other_place) & (column.values >= 0)
        n_others = sample.subjects_by(is_other.astype(np.int64), 2)[1]
        # An ordered scale has no place for a pool.
        has_room = name in settings.fixed or name not in settings.ordered
        if (n_others >= FEWEST_SUBJECTS and has_room) or not bins.groups:
            bins = replace(bins, groups=(*bins.groups, ()), pool=len(bins.groups))
    if name in settings.fixed:
        return bins
    tallies = _tally(bins.places(column), len(bins), sample)
    events, totals = (sums[: bins.n_ordinary] for sums in tallies)
    if name not in settings.ordered:
        risks = steadied_log_odds(events, totals, sample.base_rate)
        order = np.argsort(risks.round(10), kind="stable")
        pool = None if bins.pool is None else order.tolist().index(bins.pool)
        bins = replace(bins, groups=tuple(bins.groups[place] for place in order), pool=pool)
        totals = totals[order]
    if bins.n_ordinary <= MOST_CLASSES:
        return bins
    classes = np.floor((totals.cumsum() - totals / 2) / totals.sum() * MOST_CLASSES)
    return bins.merged(np.unique(classes, return_index=True)[1])


def _best_starts(
    bins: Bins, events: Floats, totals: Floats, design_effect: float, settings: Settings
) -> Ints:
    """Give the first class of each bin, under the shape that the user or the data call for."""
    n_classes = bins.n_ordinary
    if n_classes == 1:
        return np.zeros(1, np.int64)
    least = max(FEWEST_IN_A_BIN * design_effect, settings.min_share * totals.sum())
    n_special = len(bins) - n_classes + int(totals[-1] > 0)
    room = int(np.clip(settings.max_bins - n_special, 1, n_classes))
    shape = "up" if _is_nominal(bins, settings) else settings.monotone.get(bins.name, "auto")
    most_turns = {"auto": 1, "any": room}.get(shape, 0)
    turn_cost = 0.0 if shape == "any" else TURN_COST * design_effect
    partitions = [
        best_partition(
            events[:n_classes],
            totals[:n_classes],
            float(least),
            room,
            BIN_COST * design_effect,
            direction,
            most_turns,
            turn_cost,
        )
        for direction in DIRECTIONS[shape]
    ]
    return max(partitions, key=lambda partition: partition[1])[0]


def _is_nominal(bins: Bins, settings: Settings) -> bool:
    return isinstance(bins, LevelBins) and bins.name not in settings.ordered


def _degrees_of_freedom(classes: Bins, n_merged: int, settings: Settings) -> tuple[float, float]:
    """Count what the binning learnt, and what it would seem to learn from noise."""
    n_special = len(classes) - classes.n_ordinary
    df = n_special + n_merged - 1
    if isinstance(classes, LevelBins) and _is_nominal(classes, settings):
        # Each level that was sorted by risk costs one, merged or not.
        all_levels = n_special + len(classes.level_places) + (classes.pool is not None) - 1
        return all_levels if n_merged > 1 else df, all_levels
    # Noise in k classes falls into about 1 + 1/2 + ... + 1/k monotone steps.
    steps = float((1 / np.arange(2, classes.n_ordinary + 1)).sum())
    return df, n_special + EITHER_DIRECTION * steps


def _design_effect(
    bins: Bins, places: Ints, events: Floats, totals: Floats, sample: Sample
) -> float:
    """Give how many times less clustered rows tell of this predictor than independent ones."""
    if sample.clusters is None:
        return 1.0
    contrast = steadied_log_odds(events, totals, sample.base_rate)
    if isinstance(bins, NumberBins):
        contrast = totals.cumsum() - totals / 2
    scores = (contrast - np.average(contrast, weights=totals))[places]
    scores *= sample.events - sample.base_rate
    scores -= np.average(scores, weights=sample.mass)
    independent = sample.mass @ scores**2
    if independent == 0:
        return 1.0
    by_cluster = np.bincount(sample.clusters, sample.mass * scores)
    return max(1.0, float(by_cluster @ by_cluster / independent))


def _log_odds(
    bins: Bins, events: Floats, totals: Floats, sample: Sample, settings: Settings
) -> Floats:
    """Steady each bin's log-odds, without changing the order of the bins' own rates."""
    log_odds = steadied_log_odds(events, totals, sample.base_rate)
    held = np.flatnonzero(totals[:-1] > 0)
    log_odds[held] = in_order(log_odds[held], totals[held], (events[held] / totals[held]).round(12))
    shape = settings.monotone.get(bins.name)
    if shape in ("up", "down"):
        # Bins that were set by hand may go against the direction, or be empty.
        own = slice(bins.n_ordinary)
        order = DIRECTIONS[shape][0] * np.arange(bins.n_ordinary, dtype=float)
        log_odds[own] = in_order(log_odds[own], np.maximum(totals[own], 1e-9), order)
    return log_odds
