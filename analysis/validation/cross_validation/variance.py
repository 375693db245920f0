"""The variance of a cross-validated AUC, and of the difference between two.

DeLong's variance treats the folds' models as fixed. But each row also trains the models that score
the others, which adds most where the model is mostly noise. benchmarks/coverage_cv.py measures
how well the allowance made here does.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Floats
from analysis.discrimination.intervals.delong import effective_sizes, mean_covariance
from analysis.discrimination.sample import Sample
from analysis.inputs.columns import Sampling
from analysis.inputs.design import Design
from analysis.validation.cross_validation.folds import HeldOut, standing_of
from analysis.validation.measures import class_shares, placements_of
from analysis.validation.refits import Refits
from analysis.validation.risks import sample_of

# On pure noise the variance is 2 to 2.5 times DeLong's, and it is never found to be much more.
MOST_INFLATION = 2.5


@dataclass(frozen=True, eq=False)
class Influence:
    """What each row adds to a cross-validated AUC.

    Attributes
    ----------
    placements, shares
        Its placement within its fold and its weight in the mean of the folds, over the repeats.
    sway
        A row for each of the first repeats: how its placement in the whole sample differs between
        its fold's model and the final one, scaled as the jackknife is.
    by_repeat
        Its placement within its fold, a row for each repeat.
    """

    placements: Floats
    shares: Floats
    sway: Floats
    by_repeat: Floats

    def __sub__(self, other: "Influence") -> "Influence":
        return Influence(
            self.placements - other.placements,
            self.shares,
            self.sway - other.sway,
            self.by_repeat - other.by_repeat,
        )


def influence_of(
    design: Design, log_odds: Floats, refits: Refits[HeldOut], n_folds: int
) -> Influence:
    """Gather the kept folds row by row, given the final model's log-odds."""
    final = standing_of(design, log_odds)
    one_person = design.mass(np.ones(len(design)))
    totals, shares = np.zeros((2, len(design)))
    sway, by_repeat = (defaultdict[int, Floats](lambda: np.zeros(len(design))) for _ in range(2))
    for refit in refits.done:
        fold = refit.measured.detail
        if fold is None or math.isnan(refit.measured.auc):
            continue
        events, mass = design.events[fold.rows], fold.counts * one_person[fold.rows]
        share, repeat = class_shares(events, mass), refit.number // n_folds
        by_repeat[repeat][fold.rows] = placed = placements_of(events, fold.log_odds, mass)
        totals[fold.rows] += share * placed
        shares[fold.rows] += share
        if fold.standing is not None:
            sway[repeat][fold.rows] = fold.standing - final[fold.rows]
    placements = np.divide(totals, shares, out=totals, where=shares > 0)
    jackknife = np.reshape(list(sway.values()), (-1, len(design))) * math.sqrt(n_folds - 1)
    return Influence(placements, shares, jackknife, np.array(list(by_repeat.values())))


@dataclass(frozen=True)
class Spread:
    """The parts of a variance.

    Attributes
    ----------
    fixed
        DeLong's variance, were the folds' models fixed.
    sway
        The jackknife's estimate of what the noise in the fitted model adds.
    ceiling
        The most that the variance can be. The jackknife overshoots where a search picks the terms.
    df
        Degrees of freedom for Student's t.
    """

    fixed: float
    sway: float
    ceiling: float
    df: float

    def std_error(self, extra: float = 0) -> float:
        """Add up the parts, and ``extra`` times DeLong's variance."""
        return math.sqrt(min((1 + extra) * self.fixed + self.sway, self.ceiling))


def degrees_of_freedom(sample: Sample) -> float:
    """Count the rarer outcome, which carries most of the variance, less one."""
    return max(min(effective_sizes(sample)) - 1, 1)


def spread_of(design: Design, influence: Influence, *, paired: bool = False) -> Spread:
    """Find the variance of a mean of folds, with groups as the independent units."""
    used = influence.shares > 0
    sampling = Sampling(design.sampling.frequency, influence.shares / design.counts, design.groups)
    classes = used & design.events, used & ~design.events

    def variance(values: Floats) -> float:
        each = np.diag(mean_covariance(values, classes, sampling)).clip(min=0)
        return float(each.mean()) if len(each) else 0.0

    fixed = variance(influence.placements[None])
    # A useless term helps a row in one repeat and harms it in the next, so the mean of the repeats
    # hides most of the noise in a difference.
    ceiling = MOST_INFLATION * (variance(influence.by_repeat) if paired else fixed)
    rows = replace(sample_of(design, influence.placements), sampling=sampling)
    return Spread(fixed, variance(influence.sway), ceiling, degrees_of_freedom(rows))


def ledell_error(design: Design, refits: Refits[HeldOut]) -> float:
    """Give the influence-curve standard error of LeDell, Petersen and van der Laan (2015)."""
    mass = design.mass(design.counts)
    one_person = class_shares(design.events, mass) / design.counts
    variances = []
    for fold in refits:
        if fold.detail is None or math.isnan(fold.auc):
            continue
        rows, people = fold.detail.rows, fold.detail.counts
        weights = people * mass[rows] / design.counts[rows]
        curve = one_person[rows] * (
            placements_of(design.events[rows], fold.detail.log_odds, weights) - fold.auc
        )
        if design.groups is None:
            squares = (people * curve**2).sum()
        else:
            squares = (np.bincount(design.groups[rows], people * curve) ** 2).sum()
        variances.append(squares * design.counts.sum() / people.sum())
    return math.sqrt(np.mean(variances))
