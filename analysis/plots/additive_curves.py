"""An additive model's curves and levels, over the spread of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num, num2date
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.core.arrays import Floats
from analysis.core.labels import named
from analysis.plots.additive import mark_odds_ratios
from analysis.plots.fonts import text_width
from analysis.plots.layout import RIGHT_MARGIN, plot_height, plot_width
from analysis.plots.panels import Panel, draw_panels
from analysis.plots.rows import label_rows
from analysis.plots.style import BLUE, FAINT, MUTED, styled_axes
from analysis.plots.ticks import LABEL_GAP, clear_ticks, space_ticks

# The tallest bar of the histogram, as a share of the height of the axes.
HISTOGRAM_HEIGHT = 0.16
HISTOGRAM: dict[str, Any] = {"color": "#cfd4db", "linewidth": 0, "zorder": 0.9}
# In a category with more levels, only the commonest are drawn.
MOST_LEVELS, MOST_LEVELS_IN_A_PANEL = 30, 12
# A number with this few knots is drawn as points.
FEWEST_KNOTS_FOR_A_LINE = 3
# In points, for each number along a curve, and for each odds ratio beside it.
ROOM_FOR_A_TICK, ROOM_FOR_A_RATIO = 40, 22


@dataclass(frozen=True)
class Curve:
    """One column's effect, with ``value, level, estimate, ci_low, ci_high, share``.

    ``edges`` and ``bins`` are its histogram. ``reference`` is the level that has no effect, or
    None where effects are measured from the average.
    """

    name: str
    table: pd.DataFrame
    edges: Any
    bins: Any
    reference: str | None = None


def draw_curve(curve: Curve, ax: Axes | None = None) -> Axes:
    """Draw a line with a band, or a row with a point and a bar for each level of a category."""
    scale = f"Odds ratio against {'the average' if curve.reference is None else curve.reference}"
    levels, title = _levels(curve, MOST_LEVELS)
    if levels is None:
        ax = styled_axes(ax, title, scale)
        _draw_number(ax, curve)
    else:
        ax = styled_axes(ax, scale)
        places = label_rows(ax, levels["level"], headings=[title] * len(levels))
        _draw_levels(ax, places, levels)
    _set_scale(ax, levels is not None, _reach(curve, levels))
    return ax


def draw_curves(curves: Sequence[Curve]) -> Figure:
    """Draw a grid of curves that share one scale."""
    panels, tables = [], []
    for curve in curves:
        levels, title = _levels(curve, MOST_LEVELS_IN_A_PANEL)
        if curve.reference is not None:
            title += f", against {curve.reference}"
        names = [] if levels is None else list(levels["level"])
        has_many_gaps = levels is None and curve.table["level"].count() > 1
        panels.append(Panel(title, names, wide=has_many_gaps))
        tables.append(levels)
    figure, placed = draw_panels(panels, "Odds ratio")
    reach = np.concatenate(list(map(_reach, curves, tables)))
    for curve, levels, panel in zip(curves, tables, placed, strict=True):
        if levels is None or panel.places is None:
            _draw_number(panel.ax, curve)
        else:
            _draw_levels(panel.ax, panel.places, levels)
        _set_scale(panel.ax, levels is not None, reach)
    return figure


def _levels(curve: Curve, most: int) -> tuple[pd.DataFrame | None, str]:
    """Give the rows to draw as points, or None for a line, and a title for them."""
    table, title = curve.table, named(curve.name, unit=True)
    knots, levels = table[table["level"].isna()], table[table["level"].notna()]
    if len(knots) >= FEWEST_KNOTS_FOR_A_LINE:
        return None, title
    if len(knots):
        # With two values, the first and the last bar hold all the rows.
        words = [_number(value) for value in knots["value"]]
        shares = np.asarray(curve.bins)[[0, -1][: len(knots)]]
        levels = pd.concat([knots.assign(level=words, share=shares), levels])
    levels = levels.reset_index(drop=True)
    if len(levels) <= most:
        return levels, title
    title += f" (the {most} commonest of {len(levels)})"
    return levels.nlargest(most, "share").sort_index(), title


def _reach(curve: Curve, levels: pd.DataFrame | None) -> Floats:
    """Give the ends of all the intervals that are drawn."""
    if levels is not None:
        return levels[["ci_low", "ci_high"]].to_numpy(float).ravel()
    gaps = curve.table[curve.table["level"].notna()]
    return np.concatenate([*_line(curve)[2:], gaps["ci_low"], gaps["ci_high"]])


def _line(curve: Curve) -> list[Floats]:
    """Give the values within the histogram, and the estimate and its interval at each."""
    knots = curve.table[curve.table["level"].isna()]
    to_number = date2num if knots["value"].dtype.kind == "M" else np.asarray
    values, edges = to_number(knots["value"].to_numpy()), to_number(curve.edges)
    x = np.unique(np.clip(values, edges[0], edges[-1]))
    return [x, *(np.interp(x, values, knots[end]) for end in ("estimate", "ci_low", "ci_high"))]


def _draw_number(ax: Axes, curve: Curve) -> None:
    table = curve.table
    knots, gaps = table[table["level"].isna()], table[table["level"].notna()]
    is_date = knots["value"].dtype.kind == "M"
    to_number = date2num if is_date else np.asarray
    values, edges = to_number(knots["value"].to_numpy()), to_number(curve.edges)
    x, line, low, high = _line(curve)
    ax.axhline(0, color=MUTED, linewidth=0.8)
    ax.fill_between(x, low, high, color=BLUE, alpha=0.15, linewidth=0)
    ax.plot(x, line, color=BLUE, linewidth=1.8)

    # Each code or gap stands beside the curve, with the room that its name needs.
    labels = [level.strip("()").removeprefix("code ") for level in gaps["level"]]
    gap_width = max(map(text_width, labels), default=0) + LABEL_GAP
    width = max(plot_width(ax) - gap_width * len(gaps), ROOM_FOR_A_TICK)
    span, bar = edges[-1] - edges[0], edges[1] - edges[0]
    beside = edges[-1] + span * gap_width / width * (np.arange(len(gaps)) + 0.5)
    tallest = max([*curve.bins, *gaps["share"]]) or 1
    under: dict[str, Any] = HISTOGRAM | {"transform": ax.get_xaxis_transform()}
    ax.stairs(HISTOGRAM_HEIGHT * np.asarray(curve.bins) / tallest, edges, fill=True, **under)
    if len(gaps):
        ax.bar(beside, HISTOGRAM_HEIGHT * gaps["share"] / tallest, bar, **under)
        ax.vlines(beside, gaps["ci_low"], gaps["ci_high"], color=BLUE, linewidth=1.6)
        ax.plot(beside, gaps["estimate"], "o", color=BLUE, markersize=4.5)
        ax.axvline(edges[-1], color=FAINT, linewidth=1.5)

    is_whole = bool((values == values.round()).all())
    most = int(np.clip(width // ROOM_FOR_A_TICK + 1, 3, 7))
    ticks, words = _ticks(edges[0], edges[-1], most, is_date, is_whole)
    points = (ticks - edges[0]) / span * width
    clear = clear_ticks(points, words, width if len(gaps) else width + RIGHT_MARGIN)
    ax.set_xticks([*ticks[clear], *beside], [*np.array(words)[clear], *labels])
    ax.set_xlim(edges[0] - 0.02 * span, edges[-1] + span * gap_width * len(gaps) / width)


def _ticks(low: float, high: float, most: int, is_date: bool, whole: bool) -> tuple[Any, list[str]]:
    if is_date:
        locator = AutoDateLocator(minticks=2, maxticks=most + 1)
        ticks = np.asarray(locator.tick_values(*num2date([low, high])))
        ticks = ticks[(ticks >= low) & (ticks <= high)]
        return ticks, ConciseDateFormatter(locator).format_ticks(list(ticks))
    ticks = np.asarray(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
    ticks = ticks[(ticks >= low) & (ticks <= high)]
    return ticks, [_number(tick) for tick in ticks]


def _number(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    # A year has no comma.
    words = f"{value + 0.0:,.10g}" if abs(value) >= 10_000 else f"{value + 0.0:.6g}"
    return words.replace("-", "−")


def _draw_levels(ax: Axes, places: Floats, levels: pd.DataFrame) -> None:
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.hlines(places, levels["ci_low"], levels["ci_high"], color=BLUE, linewidth=1.6)
    ax.plot(levels["estimate"], places, "o", color=BLUE, markersize=4.5)
    lengths = HISTOGRAM_HEIGHT * levels["share"] / (levels["share"].max() or 1)
    ax.barh(places, lengths, 0.6, transform=ax.get_yaxis_transform(), **HISTOGRAM)


def _set_scale(ax: Axes, is_across: bool, reach: Floats) -> None:
    """Leave room for the histogram, and never magnify a flat curve."""
    low, high = min(np.min(reach), -np.log(1.5)), max(np.max(reach), np.log(1.5))
    limits = low - 1.3 * HISTOGRAM_HEIGHT * (high - low), high + 0.05 * (high - low)
    if is_across:
        mark_odds_ratios(ax.xaxis, low, high)
        ax.set_xlim(limits)
        space_ticks(ax)
    else:
        mark_odds_ratios(ax.yaxis, low, high, int(plot_height(ax) // ROOM_FOR_A_RATIO))
        ax.set_ylim(limits)
