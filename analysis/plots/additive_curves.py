"""An additive model's curves and levels, over the spread of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num, num2date
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.plots.additive import mark_odds_ratios, wrapped
from analysis.plots.style import BLUE, FAINT, INK, MUTED, WIDE, styled_axes

# The tallest bar of the histogram, as a share of the height of the axes.
HISTOGRAM_HEIGHT = 0.16
HISTOGRAM_COLOUR = "#cfd4db"
# In a category with more levels, only the commonest are drawn.
MOST_LEVELS, MOST_LEVELS_IN_A_PANEL = 30, 12
PANELS_ACROSS, PANEL_HEIGHT = 3, 2.35
# A number with this few knots is drawn as points.
FEWEST_KNOTS_FOR_A_LINE = 3
# The room for each code or gap beside a curve, as a share of the curve's width.
ROOM_FOR_A_GAP = 0.16
# Axes that are fewer characters wide than this get fewer and shorter labels.
SMALL_ROOM = 40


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
    """Draw a line with a band, or points with bars for a category."""
    against = "the average" if curve.reference is None else wrapped(curve.reference, 24, 1)
    ax = styled_axes(ax, size=WIDE)
    ax.set_xlabel(wrapped(curve.name, 70), color=INK, fontsize=11)
    ax.set_ylabel(f"Odds ratio against {against}", color=INK, fontsize=11)
    _set_scale(ax, [_draw(ax, curve, MOST_LEVELS, room=64)])
    return ax


def draw_curves(curves: Sequence[Curve]) -> Figure:
    """Draw a grid of curves that share one scale."""
    across = min(PANELS_ACROSS, len(curves) if len(curves) != 4 else 2)
    down = -(-len(curves) // across)
    figure = plt.figure(figsize=(WIDE[0] + 0.6, PANEL_HEIGHT * down + 0.4), layout="constrained")
    limits = []
    for place, curve in enumerate(curves):
        shared = figure.axes[0] if place else None
        ax = styled_axes(figure.add_subplot(down, across, place + 1, sharey=shared))
        title = wrapped(curve.name, 78 // across)
        if curve.reference is not None:
            title += "\n" + wrapped(f"against {curve.reference}", 78 // across, 1)
        ax.set_title(title, color=INK, fontsize=10)
        ax.tick_params(labelsize=8.5, labelleft=place % across == 0)
        limits.append(_draw(ax, curve, MOST_LEVELS_IN_A_PANEL, room=78 // across))
    _set_scale(figure.axes[0], limits)
    figure.supylabel("Odds ratio against the average", color=INK, fontsize=11)
    return figure


def _draw(ax: Axes, curve: Curve, most_levels: int, room: int) -> tuple[float, float]:
    """Draw one effect, and give its lowest and highest point. ``room`` is in characters."""
    ax.axhline(0, color=MUTED, linewidth=0.8)
    table = curve.table
    knots, others = table[table["level"].isna()], table[table["level"].notna()]
    if len(knots) >= FEWEST_KNOTS_FOR_A_LINE:
        return _draw_number(ax, curve, knots, others, room)
    if len(knots):
        # With two values, the first and the last bar hold all the rows.
        words = [_number(value) for value in knots["value"]]
        shares = np.asarray(curve.bins)[[0, -1][: len(knots)]]
        others = pd.concat([knots.assign(level=words, share=shares), others])
    return _draw_levels(ax, others, most_levels, room)


def _draw_number(
    ax: Axes, curve: Curve, knots: pd.DataFrame, gaps: pd.DataFrame, room: int
) -> tuple[float, float]:
    is_date = knots["value"].dtype.kind == "M"
    to_number = date2num if is_date else np.asarray
    values, edges = to_number(knots["value"].to_numpy()), to_number(curve.edges)
    x = np.unique(np.clip(values, edges[0], edges[-1]))
    line, low, high = (
        np.interp(x, values, knots[end]) for end in ("estimate", "ci_low", "ci_high")
    )
    ax.fill_between(x, low, high, color=BLUE, alpha=0.15, linewidth=0)
    ax.plot(x, line, color=BLUE, linewidth=1.8)

    span, bar = edges[-1] - edges[0], edges[1] - edges[0]
    is_small = room < SMALL_ROOM
    step = span * (ROOM_FOR_A_GAP if not is_small else 2.5 * ROOM_FOR_A_GAP)
    beside = edges[-1] + step * (np.arange(len(gaps)) + 0.7)
    _draw_points(ax, beside, gaps)
    centres = np.append(edges[:-1] + bar / 2, beside)
    _draw_shares(ax, centres, np.append(curve.bins, gaps["share"]), min(bar, step))
    if len(gaps):
        ax.axvline(edges[-1] + step * 0.15, color=FAINT, linewidth=1.5)

    is_whole = bool((values == values.round()).all())
    ticks, words = _ticks(edges[0], edges[-1], 4 if is_small else 7, is_date, is_whole)
    if sum(len(word) + 2 for word in words) > room * span / (span + step * len(gaps)):
        ticks, words = ticks[::2], words[::2]
    clear = [tick < edges[-1] - 0.1 * step or not len(gaps) for tick in ticks]
    labels = [level.strip("()") for level in gaps["level"]]
    if is_small:
        labels = [label.removeprefix("code ") for label in labels]
    ax.set_xticks([*ticks[clear], *beside], [*np.array(words)[clear], *labels])
    ax.set_xlim(edges[0] - 0.02 * span, beside[-1] + step / 2 if len(gaps) else edges[-1])
    return min([low.min(), *gaps["ci_low"]]), max([high.max(), *gaps["ci_high"]])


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


def _draw_levels(ax: Axes, levels: pd.DataFrame, most: int, room: int) -> tuple[float, float]:
    levels = levels.reset_index(drop=True)
    if len(levels) > most:
        words = f"The {most} commonest of {len(levels)}"
        ax.text(0.02, 0.98, words, transform=ax.transAxes, va="top", color=MUTED, fontsize=8)
        levels = levels.nlargest(most, "share").sort_index()
    x = np.arange(len(levels))
    _draw_points(ax, x, levels)
    _draw_shares(ax, x, levels["share"].to_numpy(), 0.6)
    each = room // len(levels) - 1
    longest_word = max(len(word) for level in levels["level"] for word in [*level.split(), ""])
    if longest_word <= each:
        ax.set_xticks(x, [wrapped(level, each) for level in levels["level"]])
    else:
        width, lines = 18 if room < SMALL_ROOM else 24, 2 if each > 5 else 1
        labels = [wrapped(level, width, lines) for level in levels["level"]]
        angle = 40 if each > 2 else 60
        ax.set_xticks(x, labels, rotation=angle, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.6, len(levels) - 0.4)
    ax.grid(axis="x", visible=False)
    return levels["ci_low"].min(), levels["ci_high"].max()


def _draw_points(ax: Axes, x: Any, rows: pd.DataFrame) -> None:
    ax.vlines(x, rows["ci_low"], rows["ci_high"], color=BLUE, linewidth=1.6)
    ax.plot(x, rows["estimate"], "o", color=BLUE, markersize=4.5)


def _draw_shares(ax: Axes, centres: Any, shares: Any, width: float) -> None:
    if shares.max() > 0:
        heights = HISTOGRAM_HEIGHT * shares / shares.max()
        style: dict[str, Any] = {"color": HISTOGRAM_COLOUR, "linewidth": 0, "zorder": 0.9}
        ax.bar(centres, heights, 0.92 * width, transform=ax.get_xaxis_transform(), **style)


def _set_scale(ax: Axes, limits: Sequence[tuple[float, float]]) -> None:
    """Leave room for the histogram, and never magnify a flat curve."""
    low, high = min(np.min(limits), -np.log(1.5)), max(np.max(limits), np.log(1.5))
    ax.set_ylim(low - 1.3 * HISTOGRAM_HEIGHT * (high - low), high + 0.05 * (high - low))
    mark_odds_ratios(ax.yaxis, low, high)
