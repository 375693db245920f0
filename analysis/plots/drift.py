"""Stability indices, the spread of risks then and now, and figures over time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from analysis.core.labels import named
from analysis.plots.fonts import offer_fonts, text_width
from analysis.plots.labels import plain
from analysis.plots.legends import add_legend, place_keys
from analysis.plots.panels import Panel, draw_panels
from analysis.plots.rows import label_rows
from analysis.plots.style import (
    BLACK,
    MUTED,
    RED,
    styled_axes,
)
from analysis.plots.ticks import space_ticks

MOST_BARS = 20
# Periods with wider names than this, in points, go down the vertical axis.
WIDEST_PERIOD = 70
GREY = "#b6bcc6"
DASHED: dict[str, Any] = {"color": MUTED, "linewidth": 1.2, "linestyle": (0, (5, 3))}


def draw_stability(table: pd.DataFrame, large: float, ax: Axes | None) -> Axes:
    """Draw the largest values of ``psi``, each with a mark at ``psi_by_chance``."""
    table = table.dropna(subset="psi").nlargest(MOST_BARS, "psi")
    ax = styled_axes(ax, "Population stability index")
    lines, is_shift = (
        label_rows(ax, map(named, table.index)),
        table["shift"].isin(["moderate", "large"]),
    )
    # One broken column must not flatten the rest.
    end = max(1.2 * large, min(1.1 * table["psi"].max(), 4 * large))
    ax.barh(lines, table["psi"], 0.7, color=np.where(is_shift, RED, GREY))
    for line, index in zip(lines, table["psi"], strict=True):
        if index > end:
            ax.text(0.99 * end, line, f"{index:.1f} →", color="white", ha="right", va="center")
    ax.plot(table["psi_by_chance"], lines, "|", color=BLACK, ms=12, mew=2, label="Reach of chance")
    ax.axvline(large, label="Large", **DASHED)
    ax.set_xlim(0, end)
    space_ticks(ax)
    add_legend(ax)
    return ax


def draw_bands(table: pd.DataFrame) -> Axes:
    """Draw each column's shares of the records side by side, in the bands of the index."""
    ax = styled_axes(None, "Share of records")
    places = label_rows(ax, table.index, headings=["Predicted risk"] * len(table))
    for offset, colour, name in zip((-0.2, 0.2), (GREY, RED), table.columns, strict=True):
        ax.barh(places + offset, table[name], 0.4, color=colour, label=plain(name))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    space_ticks(ax)
    add_legend(ax)
    return ax


def draw_periods(
    panels: Mapping[str, pd.DataFrame], references: Mapping[str, tuple[str, float]], xlabel: str
) -> Figure:
    """Stack a panel for each ``estimate``, with any ``ci_low`` and ``ci_high`` and a named line."""
    periods = [str(period) for period in next(iter(panels.values())).index]
    levels = periods if max(map(text_width, periods)) > WIDEST_PERIOD else []
    lines = {name: line for name, line in references.items() if np.isfinite(line[1])}
    figure, placed = draw_panels(
        [
            Panel(
                f"{name}, by {named(xlabel)}",
                levels,
                [lines[name][0]] if name in lines else [],
                wide=True,
            )
            for name in panels
        ]
    )
    for panel, (name, table) in zip(placed, panels.items(), strict=True):
        ax, table = panel.ax, table.astype(float)
        if panel.places is None:
            places = np.arange(len(table), dtype=float)
            points, draw_intervals, draw_line = (places, table["estimate"]), ax.vlines, ax.axhline
            ax.set_xticks(places, [plain(period) for period in periods])
            ax.set_xlim(-0.5, len(table) - 0.5)
            offer_fonts(ax.get_xticklabels())
        else:
            places = panel.places
            points, draw_intervals, draw_line = (table["estimate"], places), ax.hlines, ax.axvline  # type: ignore[assignment]
        ax.plot(*points, "o-", color=RED, ms=5, linewidth=1.4)
        if "ci_low" in table:
            draw_intervals(places, table["ci_low"], table["ci_high"], color=RED, linewidth=1.4)
        if panel.keys is not None:
            place_keys(ax, [draw_line(lines[name][1], **DASHED)], panel.keys)
        space_ticks(ax)
    return figure
