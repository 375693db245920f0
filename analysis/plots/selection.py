"""Pictures of a search for terms: its path, and how its results vary between resamples."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.core.labels import named
from analysis.plots.labels import plain
from analysis.plots.legends import add_legend
from analysis.plots.rows import label_rows
from analysis.plots.style import (
    BLUE,
    INK,
    MUTED,
    RED,
    styled_axes,
)
from analysis.plots.ticks import space_ticks

HELD_OUT = {"test_auc": "Test", "cross_validated_auc": "Cross-validated"}
# A longer path is drawn without the names of its terms.
MOST_NAMES = 50
CLOSE_ROWS = 14.0
# Neighbours in a stack differ in lightness too, for print.
FILLS = ("#a9c8ec", BLUE, "#f2c879", "#00897b", "#cfd3d8", "#8e44ad", "#d7b9ab", MUTED)


def draw_path(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw training and held-out AUC by step, naming the term that entered at each."""
    kept, is_named = int(steps["kept"].sum()), len(steps) <= MOST_NAMES
    cut: dict[str, Any] = {"color": INK, "ls": "--", "lw": 1.1, "label": f"Variables kept: {kept}"}
    if is_named:
        ax = styled_axes(ax, "AUC")
        names = [f"{size}. {named(term)}" for size, term in steps["term"].items()]
        headings = ["Variables, in the order added"] * len(steps)
        places = label_rows(ax, names, headings=headings, least=CLOSE_ROWS)
        for name in ax.get_yticklabels()[kept:]:
            name.set_color(MUTED)
        ax.axhline(places[kept - 1] if kept else places[0] - 0.4, **cut)
    else:
        ax, places = styled_axes(ax, "Number of variables", "AUC"), steps.index.to_numpy()
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.axvline(kept, **cut)

    def draw(areas: pd.Series, marker: str, **style: Any) -> None:
        points = (areas, places) if is_named else (places, areas)
        ax.plot(*points, marker, markersize=3.5, linewidth=1.6, **style)

    draw(steps["training_auc"], "s-", color=BLUE, label="Training (apparent)")
    shade = ax.fill_betweenx if is_named else ax.fill_between
    for column in steps.columns.intersection(list(HELD_OUT)):
        areas, errors = steps[column], steps["std_error"]
        draw(areas, "o-", color=RED, mfc="white", label=HELD_OUT[column])
        band = places, areas - errors, areas + errors
        shade(*band, color=RED, alpha=0.09, linewidth=0, label="± one standard error")
    space_ticks(ax)
    add_legend(ax)
    return ax


def draw_shares(shares: pd.Series, marked: list[str], label: str, ax: Axes | None = None) -> Axes:
    """Draw a bar for each term's share of resamples, filled if the term is ``marked``."""
    ax = styled_axes(ax, label)
    positions, inside = (
        label_rows(ax, map(named, shares.index), least=CLOSE_ROWS),
        shares.index.isin(marked),
    )
    kinds = ((inside, BLUE, "In the model"), (~inside, "white", "Not in the model"))
    for rows, colour, name in kinds:
        if rows.any():
            ax.barh(positions[rows], shares[rows], 0.5, color=colour, edgecolor=BLUE, label=name)
    ax.set_xlim(0, 1.005)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    space_ticks(ax)
    add_legend(ax)
    return ax


def draw_spread(
    areas: pd.Series, groups: pd.Series, marks: Mapping[str, float], ax: Axes | None = None
) -> Axes:
    """Draw a histogram of AUCs, stacked by the model that each came from, with marked values."""
    ax = styled_axes(ax, "Validation AUC", "Number of splits")
    names = groups.value_counts().index
    edges = np.histogram_bin_edges(areas, int(np.clip(np.sqrt(len(areas)) * 1.3, 5, 30)))
    below = np.zeros(len(edges) - 1)
    for position, name in enumerate(names):
        heights = np.histogram(areas[groups == name], edges)[0]
        style: dict[str, Any] = {
            "color": FILLS[position % len(FILLS)],
            "edgecolor": "white",
            "linewidth": 0.6,
        }
        ax.bar(edges[:-1], heights, np.diff(edges), below, align="edge", label=plain(name), **style)
        below += heights
    for (name, value), colour, dash in zip(marks.items(), (INK, RED), ("-", "--"), strict=False):
        ax.axvline(value, color=colour, linestyle=dash, linewidth=1.6, label=plain(name))
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.grid(False, axis="x")
    add_legend(ax)
    return ax
