"""Stability indices, the spread of risks then and now, and figures over time."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from analysis.plots.folds import short_label
from analysis.plots.style import BLACK, MUTED, RED, WIDE, styled_axes

MOST_BARS = 20
GREY = "#b6bcc6"
DASHED: dict[str, Any] = {"color": MUTED, "linewidth": 1.2, "linestyle": (0, (5, 3))}


def draw_stability(table: pd.DataFrame, large: float, ax: Axes | None) -> Axes:
    """Draw the largest values of ``psi``, each with a mark at ``psi_by_chance``."""
    table = table.dropna(subset="psi").nlargest(MOST_BARS, "psi")
    ax = styled_axes(ax, "Population stability index", size=(WIDE[0], 1.5 + 0.3 * len(table)))
    lines, is_shift = np.arange(len(table)), table["shift"].isin(["moderate", "large"])
    # One broken column must not flatten the rest.
    end = max(1.2 * large, min(1.1 * table["psi"].max(), 4 * large))
    ax.barh(lines, table["psi"], 0.62, color=np.where(is_shift, RED, GREY))
    for line, index in enumerate(table["psi"]):
        if index > end:
            ax.text(0.99 * end, line, f"{index:.1f} →", color="white", ha="right", va="center")
    ax.plot(table["psi_by_chance"], lines, "|", color=BLACK, ms=12, mew=2, label="Reach of chance")
    ax.axvline(large, label="Large", **DASHED)
    ax.set_yticks(lines, [short_label(name) for name in table.index])
    ax.set(xlim=(0, end), ylim=(len(table) - 0.5, -0.5))
    ax.grid(visible=False, axis="y")
    _legend_above(ax)
    return ax


def draw_bands(table: pd.DataFrame) -> Axes:
    """Draw each column's shares of the records side by side, in the bands of the index."""
    ax = styled_axes(None, "Predicted risk", "Share of records", (WIDE[0], 3.6))
    places = np.arange(len(table))
    for offset, colour, name in zip((-0.2, 0.2), (GREY, RED), table.columns, strict=True):
        ax.bar(places + offset, table[name], 0.4, color=colour, label=short_label(name))
    ax.set_xticks(places, table.index, rotation=35, ha="right", fontsize=9)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(visible=False, axis="x")
    _legend_above(ax)
    return ax


def draw_periods(
    panels: Mapping[str, pd.DataFrame], references: Mapping[str, tuple[str, float]], xlabel: str
) -> Figure:
    """Stack a panel for each ``estimate``, with any ``ci_low`` and ``ci_high`` and a named line."""
    figure = plt.figure(figsize=(WIDE[0], 0.9 + 1.55 * len(panels)), layout="constrained")
    axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for ax, (name, table) in zip(axes, panels.items(), strict=True):
        styled_axes(ax, xlabel if ax is axes[-1] else "")
        ax.set_title(name, loc="left", fontsize=11)
        table, places = table.astype(float), np.arange(len(table))
        ax.plot(places, table["estimate"], "o-", color=RED, ms=5, linewidth=1.4)
        if "ci_low" in table:
            ax.vlines(places, table["ci_low"], table["ci_high"], color=RED, linewidth=1.4)
        if name in references and np.isfinite(references[name][1]):
            ax.axhline(references[name][1], label=references[name][0], **DASHED)
            _legend_above(ax)
        labels = [short_label(label) for label in table.index]
        ax.set_xticks(places, labels, rotation=45, ha="right", fontsize=9)
    return figure


def _legend_above(ax: Axes) -> None:
    ax.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=9.5, borderpad=0
    )
