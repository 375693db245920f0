"""How each score is spread in each outcome, in figures that single nobody out."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.core.arrays import Bools, Floats
from analysis.core.formatting import MISSING
from analysis.core.labels import named
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.explorer.thresholds import LEAST_PEOPLE
from analysis.discrimination.sample import Sample
from analysis.inputs.privacy.cells import hidden_parts
from analysis.inputs.summaries import quantiles
from analysis.plots.markers import draw_bands
from analysis.reporting.markers.panel import Panel, n_values

MOST_BARS = 20
# The quartiles of fewer people would be most of their scores.
LEAST_FOR_QUARTILES = 10
# A score whose upper tail is this many times longer than its lower one gets bands that widen.
SKEWED = 4


def quartile_table(panel: Panel) -> pd.DataFrame:
    """Give each score's direction, and its median and quartiles in each outcome."""
    outcome, rows = panel.sample.outcome, {}
    for name, curve in panel.curves.items():
        sample = curve.sample
        rows[name] = {
            f"{outcome.name} = {outcome.event}": _quartiles(sample, sample.events),
            f"{outcome.name} = {outcome.non_event}": _quartiles(sample, ~sample.events),
            "Direction": sample.direction,
            "Distinct values": n_values(curve),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("score")


def quartile_note(panel: Panel) -> str:
    """Say why quartiles are missing, if they are."""
    if min(panel.sample.people) >= LEAST_FOR_QUARTILES:
        return ""
    return f"They are withheld for an outcome with under {LEAST_FOR_QUARTILES} people."


def _quartiles(sample: Sample, rows: Bools) -> str:
    values, people = sample.sign * sample.scores[rows], sample.sampling.people(len(sample))[rows]
    if people.sum() < LEAST_FOR_QUARTILES:
        return MISSING
    shares = [0.5, 0.25, 0.75]
    if sample.grades is None and sample.sampling.weights is None and np.isfinite(values).all():
        found = quantiles(values, people, shares)
    else:
        mass = sample.sampling.mass(len(sample))[rows]
        found = np.quantile(values, shares, weights=mass, method="inverted_cdf")
    return "{} ({}\xa0to\xa0{})".format(*(_label(sample, value) for value in found))


def _label(sample: Sample, value: float) -> str:
    if sample.grades is not None:
        return str(sample.grades[int(value)])
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"


def band_shares(curve: RocCurve, least: int | None = None) -> tuple[pd.DataFrame, list[str]]:
    """Give each outcome's share in each band of the score, lowest first, and the bands' labels.

    A score with few values has a band and a label for each. Any other has round limits, a label
    for each limit, and open bands at both ends, so that no extreme value shows. Bands with
    counts under ``least`` are left empty.
    """
    sample = curve.sample
    values, mass = sample.sign * sample.scores, sample.sampling.mass(len(sample))
    few = n_values(curve) <= min(MOST_BARS, max(2, curve.n / LEAST_PEOPLE))
    if few or sample.grades is not None:
        marks = np.sort(sample.sign * sample.ranking.levels)
        bands, n_bands = np.searchsorted(marks, values), len(marks)
    else:
        marks = _round_limits(values, sample.events, curve.n)
        bands, n_bands = np.searchsorted(marks, values, side="right"), len(marks) + 1
    if least is not None:
        people = sample.sampling.people(len(sample))
        cells = [
            np.bincount(bands, people * rows, n_bands) for rows in (sample.events, ~sample.events)
        ]
        hidden = np.column_stack([hidden_parts(own, least) for own in cells])
        shown = ~hidden[bands, (~sample.events).astype(int)]
    else:
        shown = np.ones(len(sample), dtype=bool)
    outcome, shares = sample.outcome, {}
    for value, rows in ((outcome.event, sample.events), (outcome.non_event, ~sample.events)):
        totals = np.bincount(bands[rows & shown], mass[rows & shown], n_bands)
        shares[f"{named(outcome.name)} = {value}"] = totals / mass[rows].sum()
    if sample.grades is not None:
        return pd.DataFrame(shares), [_label(sample, mark) for mark in marks]
    # Limits are round already, and close ones must not be rounded into one another.
    labels = [_label(sample, mark) for mark in marks]
    exact = [f"{mark + 0.0:,.12g}" for mark in marks]
    return pd.DataFrame(shares), labels if few and len(set(labels)) == len(marks) else exact


def _round_limits(values: Floats, events: Bools, n_people: int) -> Floats:
    finite = np.isfinite(values)
    if not finite.any():
        return np.zeros(1)
    tail = min(max(0.01, 2 / n_people), 0.25)
    low, middle, high = np.quantile(values[finite], [tail, 0.5, 1 - tail])
    # A rare outcome could lie wholly in a tail of all the scores.
    for group in (values[finite & events], values[finite & ~events]):
        if len(group) >= LEAST_FOR_QUARTILES:
            ends = np.quantile(group, [0.05, 0.95])
            low, high = min(low, ends[0]), max(high, ends[1])
    values = values[finite]
    n_bands = int(np.clip(1.5 * np.sqrt(n_people), 3, MOST_BARS))
    if low >= 0 and high - middle > SKEWED * (middle - low):
        low = np.quantile(values[values > 0], tail)
        decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
        for steps in ((1,), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)):
            limits = np.array([float(f"{x:.2g}") for x in np.outer(decades, steps).ravel()])
            limits = limits[(limits >= low) & (limits <= high)]
            if n_bands / 3 <= len(limits) <= n_bands:
                return limits
    locator = MaxNLocator(n_bands, steps=[1, 2, 5, 10], integer=bool((values % 1 == 0).all()))
    limits = np.array([float(f"{x:.12g}") for x in locator.tick_values(low, high)])
    return limits[1:-1] if len(limits) > 2 else limits


def plot_spread(curve: RocCurve, least: int | None = None) -> Axes:
    """Draw a score's distribution in the events above an axis, and in the others below it."""
    return draw_bands(*band_shares(curve, least), curve.name)
