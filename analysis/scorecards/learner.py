"""From raw columns and outcomes to a card: bin, weigh, choose, refine and round."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.core.arrays import Bools, Floats, Ints
from analysis.models.by_column.sample import Sample
from analysis.models.by_column.variables import Labels, Variable
from analysis.scorecards.binning import Binned, bin_predictor, merged_firsts
from analysis.scorecards.bins import LevelBins
from analysis.scorecards.card import Card, Characteristic
from analysis.scorecards.coefficients import Coefficients, fit_coefficients
from analysis.scorecards.refinement import refined
from analysis.scorecards.rounding import Effect, Rounded, as_risk_score, on_odds_scale
from analysis.scorecards.settings import Settings

# A predictor stays only if it is worth this much beside the others, as a chi-square that is
# already net of its optimism. The first few stay anyway, since a card of those is still short.
LEAST_WORTH, SHORT_CARD = 1.0, 8
# This share of noise has a chi-square below its mean. Two candidates that are not noise are added
# to the count, since a few columns say little of that share.
QUIET_SHARE_OF_NOISE, ADDED_CANDIDATES = 0.6, 2
# Where every candidate seems to be noise, each must beat what noise gives this many times over.
NOISE_COST = 2.0
# Of the predictors that must go, this share goes before the others are weighed again.
DROPPED_AT_ONCE = 1 / 3


def learn_card(variables: Sequence[Variable], sample: Sample, settings: Settings) -> Card:
    """Build the card from these rows alone."""
    binned = [bin_predictor(column, sample, settings) for column in variables]
    costs = _costs(binned)
    slopes = {own: 0.0 for own in binned if own.varies}
    while True:
        kept, fit = _weigh(slopes, costs, sample, settings)
        doomed = _too_weak(kept, fit.worth, settings)
        if not doomed.any():
            effects = _effects(kept, fit.slopes, settings)
            rounded = _round(effects, fit.log_odds, sample, settings)
            # The others can take over some of what is rounded away.
            doomed = np.array([not points.any() for points in rounded.points], dtype=bool)
            if not doomed.any():
                break
        slopes = dict(zip(kept, fit.slopes, strict=True))
        for place in _weakest(fit.worth, doomed):
            del slopes[kept[place]]
    # Only now, or noise that was about to be rounded away could earn a point.
    effects, log_odds = refined(effects, [own.design_effect for own in kept], fit.log_odds, sample)
    rounded = _round(effects, log_odds, sample, settings)
    points = dict(zip(kept, rounded.points, strict=True))
    characteristics = [
        _readable(_characteristic(own, points.get(own), settings), column, settings)
        for own, column in zip(binned, variables, strict=True)
    ]
    return Card(rounded.base_points, tuple(characteristics), rounded.scale)


def _costs(binned: Sequence[Binned]) -> dict[Binned, float]:
    """Give the degrees of freedom that each must pay for: more, the more candidates are noise."""
    searched = [own for own in binned if own.noise_df]
    n_quiet = sum(own.chi_square < own.noise_df for own in searched)
    noise_share = min(1.0, n_quiet / (QUIET_SHARE_OF_NOISE * (len(searched) + ADDED_CANDIDATES)))
    return {own: max(own.df, NOISE_COST * noise_share**2 * own.noise_df) for own in binned}


def _weigh(
    start: dict[Binned, float], costs: dict[Binned, float], sample: Sample, settings: Settings
) -> tuple[list[Binned], Coefficients]:
    """Fit the regression from these slopes, and keep the predictors whose slope is above 0."""
    evidence = np.empty((len(start), len(sample.mass)))
    for row, own in zip(evidence, start, strict=True):
        row[:] = _with_strays(own, settings)[own.places]
    df = np.array([costs[own] for own in start])
    design_effects = np.array([own.design_effect for own in start])
    fit = fit_coefficients(evidence, df, design_effects, sample, np.array(list(start.values())))
    used = fit.slopes > 0
    kept = [own for own, is_used in zip(start, used, strict=True) if is_used]
    return kept, Coefficients(fit.slopes[used], fit.worth[used], fit.log_odds)


def _too_weak(kept: list[Binned], worth: Floats, settings: Settings) -> Bools:
    """Mark the predictors that add too little, or are too many. Those binned by hand rank first."""
    is_free = np.array([own.bins.name not in settings.fixed for own in kept], dtype=bool)
    ranks = np.lexsort((-worth.round(6), is_free)).argsort()
    weak = is_free & (worth < LEAST_WORTH) & (ranks >= SHORT_CARD)
    return weak if settings.max_predictors is None else weak | (ranks >= settings.max_predictors)


def _weakest(worth: Floats, doomed: Bools) -> Ints:
    """Choose only some of the doomed, since two that tell the same each seem to add nothing."""
    places = np.flatnonzero(doomed)
    count = int(np.ceil(DROPPED_AT_ONCE * len(places)))
    return places[np.argsort(worth[places].round(6), kind="stable")[:count]]


def _effects(kept: list[Binned], slopes: Floats, settings: Settings) -> list[Effect]:
    return [
        Effect(slope * _with_strays(own, settings), own.places)
        for own, slope in zip(kept, slopes, strict=True)
    ]


def _round(effects: list[Effect], log_odds: Floats, sample: Sample, settings: Settings) -> Rounded:
    if settings.max_points is None:
        return on_odds_scale(effects, log_odds, sample, settings.scale)
    return as_risk_score(effects, log_odds, sample, settings.max_points)


def _fallback(own: Binned, settings: Settings) -> int | None:
    """Choose the bin for strays. On a scale of odds they need none, as 0 points are average."""
    if settings.unseen == "riskiest":
        return int(own.log_odds[:-1].argmax())
    if settings.max_points is None:
        return None
    ordinary = slice(own.bins.n_ordinary)
    distance = np.where(own.totals[ordinary] > 0, np.abs(own.log_odds[ordinary]), np.inf)
    return int(distance.round(10).argmin())


def _with_strays(own: Binned, settings: Settings) -> Floats:
    fallback = _fallback(own, settings)
    return np.append(own.log_odds[:-1], 0.0 if fallback is None else own.log_odds[fallback])


def _characteristic(own: Binned, points: Ints | None, settings: Settings) -> Characteristic:
    """Join the neighbouring bins that got the same points, unless the user set them."""
    bins, fallback = own.bins, _fallback(own, settings)
    if points is None:
        return Characteristic(bins, np.zeros(len(bins), np.int64), fallback)
    if bins.name in settings.fixed:
        return Characteristic(bins, points[:-1], fallback)
    starts = np.append(0, np.flatnonzero(np.diff(points[: bins.n_ordinary])) + 1)
    firsts = merged_firsts(bins, starts)
    if fallback is not None:
        fallback = int(firsts.searchsorted(fallback, "right")) - 1
    return Characteristic(bins.merged(starts), points[firsts[:-1]], fallback)


def _readable(own: Characteristic, column: Variable, settings: Settings) -> Characteristic:
    if own.name in settings.fixed or not isinstance(own.bins, LevelBins):
        return own
    assert isinstance(column, Labels)
    return replace(own, bins=own.bins.sorted_like(column.levels))
