"""From each bin's log-odds to whole points, losing as little as rounding allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from analysis.core.arrays import Floats, Ints
from analysis.models.by_column.sample import Sample
from analysis.models.plain_terms import PointScale
from analysis.models.recalibration import matching_shift
from analysis.scorecards.settings import OddsScale

# A predictor's bins may all be moved by one of these before rounding, which keeps their order,
# and leaves 0 at 0.
SHIFTS = np.array(sorted(np.arange(-9, 10) / 20 + 0.0123, key=abs))
# The sizes of a point that a risk score tries, against the finest that keeps to its most points.
POINT_SIZES = np.geomspace(1, 1.5, 12)
SWEEPS = 2


@dataclass(frozen=True, eq=False)
class Effect:
    """What each bin adds to the log-odds, with the strays last, and each row's bin."""

    log_odds: Floats
    places: Ints


@dataclass(frozen=True, eq=False)
class Rounded:
    """The points of each effect's bins, with the base points and the scale."""

    points: list[Ints]
    base_points: int
    scale: PointScale


def on_odds_scale(
    effects: Sequence[Effect], log_odds: Floats, sample: Sample, odds: OddsScale
) -> Rounded:
    """Round to a given scale. The base points are whole too, so the bins take up the remainder."""
    scale, weights = PointScale(odds.offset, odds.per_point), _information(log_odds, sample)
    options = [_Roundings.of(own, _shares(own, weights), scale.per_point) for own in effects]
    chosen = [option.closest for option in options]
    mean_total = (weights @ log_odds - scale.offset) / scale.per_point
    remainder = mean_total - sum(own.means[at] for own, at in zip(options, chosen, strict=True))
    for _ in range(SWEEPS):
        for place, option in enumerate(options):
            left = remainder + option.means[chosen[place]] - option.means
            chosen[place] = _first_least(option.variances + (left - left.round()) ** 2)
            remainder = left[chosen[place]]
    points = [_zero_if_flat(own.points[at]) for own, at in zip(options, chosen, strict=True)]
    without_base = scale.offset + scale.per_point * _totals(effects, points, len(weights))
    shift = matching_shift(sample.events > 0, sample.mass, without_base)
    return Rounded(points, round(shift / scale.per_point), scale)


def as_risk_score(
    effects: Sequence[Effect], log_odds: Floats, sample: Sample, max_points: int
) -> Rounded:
    """Round to points from 0 to ``max_points``, and fit the line from their total to the risk."""
    if not effects:
        return Rounded([], 0, PointScale(float(logit(sample.base_rate)), 1.0))
    weights = _information(log_odds, sample)
    shares = [_shares(own, weights) for own in effects]
    centred = log_odds - weights @ log_odds
    finest = max(np.ptp(own.log_odds) for own in effects) / max_points * (1 + 1e-9)
    cards, explained, slopes = [], [], []
    for size in finest * POINT_SIZES:
        options = [_Roundings.of(*own, size) for own in zip(effects, shares, strict=True)]
        points = [own.points[own.closest] - own.points[own.closest].min() for own in options]
        totals = _totals(effects, points, len(weights))
        spread, covariance = weights @ (totals - weights @ totals) ** 2, weights * centred @ totals
        # The line follows the unrounded model, whose shrinkage a fit to the outcomes would undo.
        slope = covariance / spread if covariance > 0 and np.ptp(totals) else size
        cards.append(points)
        slopes.append(float(slope))
        explained.append(slope * covariance)
    best = _first_least(-np.array(explained))
    unshifted = slopes[best] * _totals(effects, cards[best], len(weights))
    offset = matching_shift(sample.events > 0, sample.mass, unshifted)
    return Rounded(cards[best], 0, PointScale(offset, slopes[best]))


@dataclass(frozen=True, eq=False)
class _Roundings:
    """For each shift: a predictor's points, their mean, and the variance of their error."""

    points: Ints
    means: Floats
    variances: Floats

    @classmethod
    def of(cls, effect: Effect, shares: Floats, per_point: float) -> "_Roundings":
        exact = effect.log_odds / per_point
        points = np.rint(exact + SHIFTS[:, None]).astype(np.int64)
        errors = points - exact
        return cls(points, points @ shares, (errors - (errors @ shares)[:, None]) ** 2 @ shares)

    @property
    def closest(self) -> int:
        return _first_least(self.variances)


def _first_least(values: Floats) -> int:
    """Give the place of the least value, letting no rounding error break a tie."""
    return int(values.round(9).argmin())


def _zero_if_flat(points: Ints) -> Ints:
    return points if np.ptp(points[:-1]) else np.zeros_like(points)


def _information(log_odds: Floats, sample: Sample) -> Floats:
    """Give each row's share of the information, by which an error in its log-odds counts."""
    weights = sample.mass * expit(log_odds) * expit(-log_odds)
    return weights / weights.sum()


def _shares(effect: Effect, weights: Floats) -> Floats:
    return np.bincount(effect.places, weights, len(effect.log_odds)).astype(float)


def _totals(effects: Sequence[Effect], points: Sequence[Ints], n_rows: int) -> Floats:
    totals = np.zeros(n_rows)
    for effect, own in zip(effects, points, strict=True):
        totals += own[effect.places]
    return totals
