"""Odds ratios with their intervals, a row each."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from analysis.core.formatting import format_interval, format_level, format_number
from analysis.plots.style import BLUE, INK, MUTED, WIDE, plain, styled_axes

# Beyond this, a ratio says only that the predictor's unit is ill chosen.
FURTHEST = 1e6


def draw_forest(table: pd.DataFrame, level: float, ax: Axes | None = None) -> Axes:
    """Draw ``estimate, ci_low, ci_high`` on a log scale. A row with no interval is drawn hollow."""
    interval = f" and {format_level(level)} interval" if table["ci_low"].notna().any() else ""
    label = f"Odds ratio{interval} (log scale)"
    names = [textwrap.fill(name, 34, max_lines=3, placeholder="…") for name in table.index]
    row_height = 0.3 + 0.13 * max((name.count("\n") for name in names), default=0)
    ax = styled_axes(ax, label, size=(WIDE[0], 1.0 + row_height * max(len(table), 2)))
    rows = np.arange(len(table))
    estimate, low, high = (
        table[["estimate", "ci_low", "ci_high"]].clip(1 / FURTHEST, FURTHEST).to_numpy().T
    )
    ax.axvline(1, color=MUTED, linewidth=1)
    ax.hlines(rows, low, high, color=BLUE, linewidth=1.8)
    ax.scatter(
        estimate,
        rows,
        s=30,
        zorder=3,
        edgecolors=BLUE,
        facecolors=["white" if np.isnan(end) else BLUE for end in low],
    )

    ax.set_xscale("log")
    left, right = ax.get_xlim()
    spread = right / left
    ax.xaxis.set_major_locator(
        MaxNLocator(5)
        if spread < 6
        else LogLocator(subs=(1, 2, 5) if spread < 150 else (1,), numticks=7)
    )
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_ylim(max(len(table), 1) - 0.4, -0.6)
    ax.set_yticks(rows, [plain(name) for name in names])
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", visible=False)
    ax.spines["left"].set_visible(False)

    figures = ax.secondary_yaxis("right")
    figures.set_yticks(
        rows, [_figures(*row) for row in table[["estimate", "ci_low", "ci_high"]].to_numpy()]
    )
    figures.tick_params(length=0, labelsize=9, labelcolor=INK)
    figures.spines["right"].set_visible(False)
    return ax


def _figures(estimate: float, low: float, high: float) -> str:
    if np.isnan(estimate):
        return "no estimate"
    interval = "" if np.isnan(low) else f" ({format_interval(low, high)})"
    return format_number(estimate) + interval
