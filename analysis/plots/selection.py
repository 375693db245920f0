"""Pictures of a search for terms: its path, and how its results vary between resamples."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.plots.style import BLUE, INK, MUTED, RED, WIDE, add_legend, plain, styled_axes

HELD_OUT = {"test_auc": "Test", "cross_validated_auc": "Cross-validated"}
# More names than this do not fit along an axis, and longer ones crowd out the picture.
MOST_NAMES = 50
LONGEST_NAME = 28
# Neighbours in a stack differ in lightness too, for print.
FILLS = ("#a9c8ec", BLUE, "#f2c879", "#00897b", "#cfd3d8", "#8e44ad", "#d7b9ab", MUTED)


def draw_path(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw training and held-out AUC by step, naming the term that entered at each."""
    named = len(steps) <= MOST_NAMES
    label = "Number of variables, and the one added" if named else "Number of variables"
    ax = styled_axes(ax, label, "AUC", (7.4, 5.2))
    sizes, kept = steps.index.to_numpy(), int(steps["kept"].sum())
    line: dict[str, Any] = {"markersize": 3.5, "linewidth": 1.6}
    ax.plot(sizes, steps["training_auc"], "s-", color=BLUE, label="Training (apparent)", **line)
    for column in steps.columns.intersection(list(HELD_OUT)):
        areas, errors = steps[column], steps["std_error"]
        ax.plot(sizes, areas, "o-", color=RED, mfc="white", label=HELD_OUT[column], **line)
        band: dict[str, Any] = {
            "color": RED,
            "alpha": 0.09,
            "linewidth": 0,
            "label": "± one standard error",
        }
        ax.fill_between(sizes, areas - errors, areas + errors, **band)
    ax.axvline(kept, color=INK, linestyle="--", linewidth=1.1, label=f"Cut-off: {kept}")
    ax.set_xlim(0.4, len(steps) + 0.6)
    ax.grid(False, axis="x")
    if named:
        # A figure space is as wide as a digit, and SVG does not collapse it.
        names = [
            short_name(term) + str(size).rjust(4, "\u2007") for size, term in steps["term"].items()
        ]
        ax.set_xticks(sizes, names, rotation=90, fontsize=8.5 if len(steps) > 25 else 10)
        for tick in ax.get_xticklabels()[kept:]:
            tick.set_color(MUTED)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(ax)
    return ax


def draw_shares(shares: pd.Series, marked: list[str], label: str, ax: Axes | None = None) -> Axes:
    """Draw a bar for each term's share of resamples, filled if the term is ``marked``."""
    ax = styled_axes(ax, label, "", (WIDE[0], 1.3 + 0.21 * max(len(shares), 4)))
    positions, inside = np.arange(len(shares)), shares.index.isin(marked)
    kinds = ((inside, BLUE, "In the model"), (~inside, "white", "Not in the model"))
    for rows, colour, name in kinds:
        if rows.any():
            ax.barh(positions[rows], shares[rows], 0.68, color=colour, edgecolor=BLUE, label=name)
    ax.set_yticks(positions, map(short_name, shares.index), fontsize=9)
    ax.set(xlim=(0, 1.005), ylim=(len(shares) - 0.4, -0.6))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(False, axis="y")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, fontsize=9.5)
    return ax


def draw_spread(
    areas: pd.Series, groups: pd.Series, marks: Mapping[str, float], ax: Axes | None = None
) -> Axes:
    """Draw a histogram of AUCs, stacked by the model that each came from, with marked values."""
    ax = styled_axes(ax, "Validation AUC", "Number of splits", (WIDE[0], 4.6))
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
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, fontsize=9.5)
    return ax


def short_name(name: object) -> str:
    """Cut the middle out of a long name, since related columns often differ only at the end."""
    text, half = str(name), LONGEST_NAME // 2
    return plain(text if len(text) <= LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}")
