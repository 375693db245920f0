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
from analysis.discrimination.sample import Sample
from analysis.inputs.dataset import Dataset
from analysis.validation.cross_validation.folds import HeldOut, overall_placements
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
    model_noise
        A row for each of the first repeats: how its placement in the whole sample differs between
        its fold's model and the final one, scaled as the jackknife is.
    by_repeat
        Its placement within its fold, a row for each repeat.
    """

    placements: Floats
    shares: Floats
    model_noise: Floats
    by_repeat: Floats

    def __sub__(self, other: "Influence") -> "Influence":
        return Influence(
            self.placements - other.placements,
            self.shares,
            self.model_noise - other.model_noise,
            self.by_repeat - other.by_repeat,
        )


def influence_of(
    dataset: Dataset, log_odds: Floats, refits: Refits[HeldOut], n_folds: int
) -> Influence:
    """Gather the kept folds row by row, given the final model's log-odds."""
    final = overall_placements(dataset, log_odds)
    one_person = dataset.mass(np.ones(len(dataset)))
    totals, shares = np.zeros((2, len(dataset)))
    model_noise, by_repeat = (
        defaultdict[int, Floats](lambda: np.zeros(len(dataset))) for _ in range(2)
    )
    for refit in refits.done:
        fold = refit.measured.detail
        if fold is None or math.isnan(refit.measured.auc):
            continue
        events, mass = dataset.events[fold.rows], fold.counts * one_person[fold.rows]
        share, repeat = class_shares(events, mass), refit.number // n_folds
        by_repeat[repeat][fold.rows] = placed = placements_of(events, fold.log_odds, mass)
        totals[fold.rows] += share * placed
        shares[fold.rows] += share
        if fold.overall_placement is not None:
            model_noise[repeat][fold.rows] = fold.overall_placement - final[fold.rows]
    placements = np.divide(totals, shares, out=totals, where=shares > 0)
    jackknife = np.reshape(list(model_noise.values()), (-1, len(dataset))) * math.sqrt(n_folds - 1)
    return Influence(placements, shares, jackknife, np.array(list(by_repeat.values())))


@dataclass(frozen=True)
class Spread:
    """The parts of a variance.

    Attributes
    ----------
    fixed
        DeLong's variance, were the folds' models fixed.
    model_noise
        The jackknife's estimate of what the noise in the fitted model adds.
    ceiling
        The most that the variance can be. The jackknife overshoots where a search picks the terms.
    df
        Degrees of freedom for Student's t.
    """

    fixed: float
    model_noise: float
    ceiling: float
    df: float

    def std_error(self, extra: float = 0) -> float:
        """Add up the parts, and ``extra`` times DeLong's variance."""
        return math.sqrt(min((1 + extra) * self.fixed + self.model_noise, self.ceiling))


def degrees_of_freedom(sample: Sample) -> float:
    """Count the rarer outcome, which carries most of the variance, less one."""
    return min(max(min(sample.effective_sizes) - 1, 1), sample.sampling.design_df)


def spread_of(dataset: Dataset, influence: Influence, *, paired: bool = False) -> Spread:
    """Find the variance of a mean of folds, with groups as the independent units."""
    used = influence.shares > 0
    sampling = replace(dataset.grouped_sampling, weights=influence.shares / dataset.counts)
    classes = used & dataset.events, used & ~dataset.events

    def variance(values: Floats) -> float:
        each = np.diag(sampling.covariance_of_means(values, classes)).clip(min=0)
        return float(each.mean()) if len(each) else 0.0

    fixed = variance(influence.placements[None])
    # A useless term helps a row in one repeat and harms it in the next, so the mean of the repeats
    # hides most of the noise in a difference.
    ceiling = MOST_INFLATION * (variance(influence.by_repeat) if paired else fixed)
    rows = replace(sample_of(dataset, influence.placements), sampling=sampling)
    return Spread(fixed, variance(influence.model_noise), ceiling, degrees_of_freedom(rows))


def ledell_error(dataset: Dataset, refits: Refits[HeldOut]) -> float:
    """Give the influence-curve standard error of LeDell, Petersen and van der Laan (2015)."""
    mass = dataset.mass(dataset.counts)
    one_person = class_shares(dataset.events, mass) / dataset.counts
    variances = []
    for fold in refits:
        if fold.detail is None or math.isnan(fold.auc):
            continue
        rows, people = fold.detail.rows, fold.detail.counts
        weights = people * mass[rows] / dataset.counts[rows]
        curve = one_person[rows] * (
            placements_of(dataset.events[rows], fold.detail.log_odds, weights) - fold.auc
        )
        sampling = replace(dataset.grouped_sampling.take(rows), frequency=people)
        squares = sampling.sum_of_squares(people * curve)
        variances.append(squares * dataset.counts.sum() / people.sum())
    return math.sqrt(np.mean(variances))
