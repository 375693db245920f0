"""A score's distribution in each outcome, and many AUCs side by side."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from analysis.core.labels import named
from analysis.plots.fonts import offer_fonts, text_width
from analysis.plots.labels import plain
from analysis.plots.layout import plot_width
from analysis.plots.legends import add_legend
from analysis.plots.rows import label_rows
from analysis.plots.style import BLUE, INK, LOW, MUTED, RED, styled_axes
from analysis.plots.ticks import LABEL_GAP, space_ticks

# Named bars, if they are no more than these, each keep their name.
MOST_NAMED = 8


def draw_bands(shares: pd.DataFrame, labels: Sequence[str], name: str) -> Axes:
    """Draw two columns of shares back to back. Labels name the bars, or the limits between them."""
    name = named(name, unit=True)
    ax = styled_axes(None, name, "Share of each group", LOW)
    between = len(labels) < len(shares)
    is_crowded = max(map(text_width, labels)) + LABEL_GAP > plot_width(ax) / len(shares)
    has_words = any(character.isalpha() for character in "".join(labels))
    if is_crowded and not between and (has_words or len(labels) <= MOST_NAMED):
        styled_axes(ax, "Share of each group")
        places = label_rows(ax, labels, headings=[name] * len(labels))
        draw_bars, draw_zero, scale = ax.barh, ax.axvline, ax.xaxis
    else:
        places = np.arange(len(shares), dtype=float)
        ticks = places[: len(labels)] + between / 2
        ax.set_xticks(ticks, [plain(label) for label in labels])
        ax.set_xticks(ticks, minor=True)
        offer_fonts(ax.get_xticklabels())
        ax.grid(axis="x", visible=False)
        draw_bars, draw_zero, scale = ax.bar, ax.axhline, ax.yaxis  # type: ignore[assignment]
    width = 0.94 if between else 0.7
    for column, side, colour in zip(shares, (1, -1), (RED, BLUE), strict=True):
        label = plain(named(column))
        draw_bars(places, side * shares[column], width, color=colour, alpha=0.85, label=label)
    draw_zero(0, color=INK, linewidth=0.8)
    scale.set_major_formatter(FuncFormatter(_unsigned_percent))
    space_ticks(ax)
    add_legend(ax)
    return ax


def _unsigned_percent(share: float, _: object) -> str:
    return f"{100 * abs(share):.3g}%"


def draw_aucs(table: pd.DataFrame, label: str) -> Axes:
    """Draw each row's ``estimate``, ``ci_low`` and ``ci_high`` beside the line of chance."""
    ax = styled_axes(None, label)
    rows = label_rows(ax, map(named, table.index))
    ax.axvline(0.5, color=MUTED, linewidth=1)
    ax.hlines(rows, table["ci_low"], table["ci_high"], color=BLUE, linewidth=1.8)
    ax.plot(table["estimate"], rows, "o", color=BLUE, markersize=5, clip_on=False)
    ax.set_xlim(max(0, ax.get_xlim()[0]), 1)
    ax.spines["left"].set_visible(False)
    space_ticks(ax)
    return ax
