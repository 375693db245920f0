"""From raw columns and outcomes to a card: bin, weigh, choose and round."""

from collections.abc import Sequence

import numpy as np

from analysis.additive_model.sample import Sample
from analysis.additive_model.variables import Variable
from analysis.core.arrays import Bools, Floats, Ints
from analysis.scorecards.binning import Binned, bin_predictor, merged_firsts
from analysis.scorecards.card import Card, Characteristic
from analysis.scorecards.coefficients import Coefficients, fit_coefficients
from analysis.scorecards.rounding import Effect, Rounded, as_risk_score, on_odds_scale
from analysis.scorecards.settings import Settings

# A predictor stays only if it is worth this much beside the others, as a chi-square.
LEAST_WORTH = 1.0
# So many predictors may stay whatever they are worth, since a card of that length is still short.
SHORT_CARD = 8
# Of the predictors that must go, this share goes before the others are weighed again.
DROPPED_AT_ONCE = 1 / 3


def learn_card(variables: Sequence[Variable], sample: Sample, settings: Settings) -> Card:
    """Build the card from these rows alone."""
    binned = [bin_predictor(column, sample, settings) for column in variables]
    kept = [own for own in binned if own.varies]
    while True:
        kept, fit = _select(kept, sample, settings)
        rounded = _round(kept, fit, sample, settings)
        scoring = [own for own, points in zip(kept, rounded.points, strict=True) if points.any()]
        if len(scoring) == len(kept):
            break
        # The others can take over some of what was rounded away.
        kept = _without_weakest(kept, fit.worth, ~np.array([p.any() for p in rounded.points]))
    points = dict(zip(kept, rounded.points, strict=True))
    characteristics = [_characteristic(own, points.get(own), settings) for own in binned]
    return Card(rounded.base_points, tuple(characteristics), rounded.scale)


def _select(
    kept: list[Binned], sample: Sample, settings: Settings
) -> tuple[list[Binned], Coefficients]:
    """Drop the predictors that add too little, or are too many, from the weakest up."""
    while True:
        evidence = np.empty((len(kept), len(sample.mass)))
        for row, own in zip(evidence, kept, strict=True):
            row[:] = _with_strays(own, settings)[own.places]
        df, design_effects = (
            np.array([[own.df, own.design_effect] for own in kept]).reshape(-1, 2).T
        )
        fit = fit_coefficients(evidence, df, design_effects, sample)
        used = fit.slopes > 0
        kept = [own for own, is_used in zip(kept, used, strict=True) if is_used]
        fit = Coefficients(fit.slopes[used], fit.worth[used], fit.log_odds)
        is_free = np.array([own.bins.name not in settings.fixed for own in kept], dtype=bool)
        ranks = np.lexsort((-fit.worth.round(8), is_free)).argsort()
        doomed = is_free & (fit.worth < LEAST_WORTH) & (ranks >= SHORT_CARD)
        if settings.max_predictors is not None:
            doomed |= ranks >= settings.max_predictors
        if not doomed.any():
            return kept, fit
        kept = _without_weakest(kept, fit.worth, doomed)


def _without_weakest(kept: list[Binned], worth: Floats, doomed: Bools) -> list[Binned]:
    """Drop only some of the doomed, since two that tell the same each seem to add nothing."""
    places = np.flatnonzero(doomed)
    count = int(np.ceil(DROPPED_AT_ONCE * len(places)))
    dropped = places[np.argsort(worth[places].round(8), kind="stable")[:count]]
    return [own for place, own in enumerate(kept) if place not in dropped]


def _round(kept: list[Binned], fit: Coefficients, sample: Sample, settings: Settings) -> Rounded:
    effects = [
        Effect(slope * _with_strays(own, settings), own.places)
        for own, slope in zip(kept, fit.slopes, strict=True)
    ]
    if settings.max_points is None:
        return on_odds_scale(effects, fit.log_odds, sample, settings.scale)
    return as_risk_score(effects, fit.log_odds, sample, settings.max_points)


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
