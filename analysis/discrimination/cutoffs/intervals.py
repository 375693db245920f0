"""Confidence intervals for the measures at a cut-off, or at a fixed specificity or sensitivity."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_choice, check_fraction
from analysis.core.estimate import critical_z
from analysis.discrimination.arguments import as_shares
from analysis.discrimination.cutoffs.measures import CELLS, cell_counts, locate, measures
from analysis.discrimination.intervals.bootstrap import Measurement, bootstrap
from analysis.discrimination.intervals.few_clusters import percentile_tail
from analysis.discrimination.quantities import OTHER_AXIS, Height
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import straight_runs
from analysis.kernels.ranks import ROUNDING

Limits = dict[str, Floats]


def proportion_limits(hits: Floats, misses: Floats, level: float, method: str) -> Floats:
    """Give Wilson's or Clopper and Pearson's ("exact") lows and highs. NaN for 0 out of 0."""
    from statsmodels.stats.proportion import proportion_confint

    total = hits + misses
    low, high = proportion_confint(hits, total, 1 - level, "beta" if method == "exact" else method)
    limits = np.array([np.where(hits > 0, low, 0), np.where(misses > 0, high, 1)])
    return np.where(total > 0, limits, np.nan)


def cutoff_intervals(
    sample: Sample,
    fixed: str,
    given: Any,
    prevalence: float | None,
    method: str | None,
    level: float,
    n_boot: int,
    seed: int,
    stratified: bool,
) -> pd.DataFrame:
    """Give a row for each measure at each given value of the ``fixed`` threshold or rate."""
    if fixed == "threshold":
        points, shown = locate(sample, given)
        # A replicate is tallied only between the points.
        cuts = np.unique([0, *points, len(sample.ranking.levels)])
        cells = partial(_cells_at_points, np.searchsorted(cuts, points))
        measurement, counts = (
            Measurement.between(sample, cells, cuts),
            cell_counts(sample.tally, points),
        )
        method = method or ("wilson" if sample.sampling.independent else "bootstrap")
        check_choice("method", method, ("wilson", "exact", "bootstrap"))
    else:
        shown = as_shares(fixed, given)
        cells = partial(_cells_on_curve, Height(fixed, shown))
        measurement = Measurement.of(sample, cells, straight_runs(sample.tally))
        counts, method = _by_cell(cells(sample.tally)), method or "bootstrap"
        check_choice(f"method at a fixed {fixed}", method, ("bootstrap",))
    check_fraction("level", level)
    estimates = measures(counts, prevalence)
    with np.errstate(invalid="ignore", divide="ignore"):
        if method == "bootstrap":
            drawn = _by_cell(bootstrap(sample, [measurement], n_boot, seed, stratified).values)
            tail = percentile_tail(level, sample.df)
            limits = {name: percentiles(v, tail) for name, v in measures(drawn, prevalence).items()}
        else:
            sample.refuse_design(f'method="{method}"', 'Use method="bootstrap".')
            limits = closed_form(counts, prevalence, level, method)
    low, high = np.stack([limits[name] for name in estimates], axis=-1).reshape(2, -1)
    columns = {
        fixed: pd.Index(shown).repeat(len(estimates)),
        "estimate": np.column_stack(list(estimates.values())).ravel(),
        "ci_low": low,
        "ci_high": high,
    }
    return pd.DataFrame(columns, pd.Index(list(estimates) * len(shown), name="measure"))


def closed_form(
    counts: dict[str, Floats], prevalence: float | None, level: float, method: str
) -> Limits:
    """Give each measure's limits in a 2x2 table of independent people."""
    tp, fp, fn, tn = counts.values()
    shares = {
        "sensitivity": (tp, fn),
        "specificity": (tn, fp),
        "ppv": (tp, fp),
        "npv": (tn, fn),
        "accuracy": (tp + tn, fp + fn),
    }
    limits = {name: proportion_limits(*share, level, method) for name, share in shares.items()}
    found, cleared = limits["sensitivity"], limits["specificity"]

    def ratio(top: Floats, bottom: Floats, top_limits: Floats, bottom_limits: Floats) -> Floats:
        """Use the log method (Simel 1991), or the extreme ratios where it has no answer."""
        variance = 1 / top - 1 / (tp + fn) + 1 / bottom - 1 / (fp + tn)
        margin = np.outer([-1, 1], critical_z(level) * np.sqrt(variance))
        logged = top / (tp + fn) * (fp + tn) / bottom * np.exp(margin)
        return np.where(
            np.isfinite(variance) & (variance > 0), logged, top_limits / bottom_limits[::-1]
        )

    def mixture(share: float) -> Floats:
        """Square and add the two distances to each limit, as Newcombe does for a difference."""
        parts = share * tp / (tp + fn), (1 - share) * tn / (tn + fp)
        margin = np.hypot(share * found - parts[0], (1 - share) * cleared - parts[1])
        return parts[0] + parts[1] + np.array([[-1], [1]]) * margin

    limits["lr_positive"] = ratio(tp, fp, found, 1 - cleared[::-1])
    limits["lr_negative"] = ratio(fn, tn, 1 - found[::-1], cleared)
    limits["youden"] = 2 * mixture(0.5) - 1
    if prevalence is not None:
        odds = prevalence / (1 - prevalence)
        limits["ppv"] = 1 - 1 / (1 + odds * limits["lr_positive"])
        limits["npv"] = 1 / (1 + odds * limits["lr_negative"][::-1])
        limits["accuracy"] = mixture(prevalence)
    return limits


def _cells_at_points(points: Ints, tallies: Floats) -> Floats:
    return np.hstack(list(cell_counts(tallies, points).values()))


def _cells_on_curve(height: Height, tallies: Floats) -> Floats:
    """Give the cells where the drawn curve has a fixed rate. Between points they are fractions."""
    rates = {height.axis: height.values, OTHER_AXIS[height.axis]: height(tallies)}
    events, non_events = (tallies[..., side::2].sum(axis=-1, keepdims=True) for side in (1, 0))
    tp, tn = events * rates["sensitivity"], non_events * rates["specificity"]
    return np.hstack([tp, non_events - tn, events - tp, tn])


def _by_cell(cells: Floats) -> dict[str, Floats]:
    return dict(zip(CELLS, np.hsplit(cells, 4), strict=True))


def percentiles(values: Floats, tail: float) -> Floats:
    """Take order statistics, as a ratio can be infinite. With no spread there is no interval."""
    limits = np.full((2, values.shape[1]), np.nan)
    for point, column in enumerate(values.T):
        defined = column[~np.isnan(column)]
        if len(defined) and defined.min() + ROUNDING < defined.max():
            limits[:, point] = np.quantile(defined, [tail, 1 - tail], method="inverted_cdf")
    return limits
