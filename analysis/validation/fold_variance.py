"""The variance of a cross-validated AUC, and of the difference between two.

DeLong's variance treats the folds' models as fixed. But each row also trains the models that score
the others, which adds most where the model is mostly noise. benchmarks/coverage_cv.py measures
how well the allowance made here does.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Floats
from analysis.discrimination.variance import effective_sizes, mean_covariance
from analysis.inputs.columns import Sampling
from analysis.inputs.design import Design
from analysis.validation.held_out import HeldOut, standing_of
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
    """

    placements: Floats
    shares: Floats
    sway: Floats

    def __sub__(self, other: "Influence") -> "Influence":
        return Influence(self.placements - other.placements, self.shares, self.sway - other.sway)


def influence_of(
    design: Design, log_odds: Floats, refits: Refits[HeldOut], n_folds: int
) -> Influence:
    """Gather the kept folds row by row, given the final model's log-odds."""
    final = standing_of(design, log_odds)
    one_person = design.mass(np.ones(len(design)))
    totals, shares = np.zeros((2, len(design)))
    sway: dict[int, Floats] = {}
    for refit in refits.done:
        fold = refit.measured.detail
        if fold is None or math.isnan(refit.measured.auc):
            continue
        events, mass = design.events[fold.rows], fold.counts * one_person[fold.rows]
        share = class_shares(events, mass)
        totals[fold.rows] += share * placements_of(events, fold.log_odds, mass)
        shares[fold.rows] += share
        if fold.standing is not None:
            moves = sway.setdefault(refit.number // n_folds, np.zeros(len(design)))
            moves[fold.rows] = fold.standing - final[fold.rows]
    placements = np.divide(totals, shares, out=totals, where=shares > 0)
    jackknife = np.reshape(list(sway.values()), (-1, len(design))) * math.sqrt(n_folds - 1)
    return Influence(placements, shares, jackknife)


@dataclass(frozen=True)
class Spread:
    """The parts of a variance.

    Attributes
    ----------
    fixed
        DeLong's variance, were the folds' models fixed.
    sway
        The jackknife's estimate of what the noise in the fitted model adds.
    sizes
        How many independent events and non-events the sample is worth.
    """

    fixed: float
    sway: float
    sizes: tuple[float, float]

    @property
    def df(self) -> float:
        """Degrees of freedom for Student's t: the rarer outcome carries most of the variance."""
        return max(min(self.sizes) - 1, 1)

    def std_error(self, extra: float = 0) -> float:
        """Add up the parts, and ``extra`` times DeLong's variance."""
        return math.sqrt(min((1 + extra) * self.fixed + self.sway, MOST_INFLATION * self.fixed))


def spread_of(design: Design, influence: Influence) -> Spread:
    """Find the variance of a mean of folds, with groups as the independent units."""
    used = influence.shares > 0
    sampling = Sampling(design.sampling.frequency, influence.shares / design.counts, design.groups)
    classes = used & design.events, used & ~design.events
    values = np.vstack([influence.placements, influence.sway])
    variances = np.diag(mean_covariance(values, classes, sampling)).clip(min=0)
    rows = replace(sample_of(design, influence.placements), sampling=sampling)
    sway = float(variances[1:].mean()) if len(influence.sway) else 0.0
    return Spread(float(variances[0]), sway, effective_sizes(rows))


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
