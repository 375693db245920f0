"""A score's distribution in each outcome, and many AUCs side by side."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from analysis.plots.style import BLUE, INK, MUTED, RED, plain, styled_axes

# How many characters of labels fit along the axis.
AXIS_CHARACTERS = 62


def draw_bands(shares: pd.DataFrame, labels: Sequence[str], name: str) -> Axes:
    """Draw two columns of shares back to back. Labels name the bars, or the limits between them."""
    ax = styled_axes(None, name, "Share of each group", (5.8, 2.9))
    places, between = np.arange(len(shares)), len(labels) < len(shares)
    width = 0.94 if between else 0.7
    for column, side, colour in zip(shares, (1, -1), (RED, BLUE), strict=True):
        label = plain(f" {column}")  # matplotlib hides a label that starts with an underscore.
        ax.bar(places, side * shares[column], width, color=colour, alpha=0.85, label=label)
    ax.axhline(0, color=INK, linewidth=0.8)
    longest = max(map(len, labels)) + 2
    every = int(np.ceil(longest * len(shares) / AXIS_CHARACTERS))
    if not between and len(labels) <= 8:
        room = AXIS_CHARACTERS // len(labels)
        every, labels = 1, [textwrap.fill(label, room, max_lines=3) for label in labels]
    ticks = places[: len(labels)] + between / 2
    ax.set_xticks(ticks[::every], [plain(label) for label in labels[::every]])
    ax.set_xticks(ticks, minor=True)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * abs(share):.3g}%"))
    ax.grid(axis="x", visible=False)
    ax.figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return ax


def draw_aucs(table: pd.DataFrame, label: str) -> Axes:
    """Draw each row's ``estimate``, ``ci_low`` and ``ci_high`` beside the line of chance."""
    ax = styled_axes(None, label, size=(5.8, 0.9 + 0.26 * len(table)))
    rows = np.arange(len(table))
    ax.axvline(0.5, color=MUTED, linewidth=1)
    ax.hlines(rows, table["ci_low"], table["ci_high"], color=BLUE, linewidth=1.8)
    ax.plot(table["estimate"], rows, "o", color=BLUE, markersize=5, clip_on=False)
    names = [name if len(name) <= 30 else f"{name[:29]}…" for name in table.index]
    ax.set_yticks(rows, map(plain, names))
    ax.set(xlim=(max(0, ax.get_xlim()[0]), 1), ylim=(len(table) - 0.4, -0.6))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax
