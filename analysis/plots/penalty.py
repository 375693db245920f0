"""Pictures of a penalized model along its strengths: its terms, and how well it predicts."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter

from analysis.core.formatting import format_count
from analysis.core.labels import named
from analysis.plots.labels import plain
from analysis.plots.layout import new_stack
from analysis.plots.legends import add_legend
from analysis.plots.style import (
    BLUE,
    INK,
    LOW,
    MUTED,
    RED,
    WIDE,
    series_style,
    styled_axes,
)
from analysis.plots.ticks import space_ticks

# More lines than this cannot be told apart, so the rest are grey.
MOST_NAMED = 8
# The axis reaches at most this many times as far as the named lines do.
ROOM = 1.25
GREY = "#c4c9d0"
STRENGTH = "Strength of the penalty (log scale, weaker to the right)"
SIZE = "Log-odds per standard deviation"


def draw_penalty_path(sizes: pd.DataFrame, fits: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a line for each term, naming the largest. New axes get any tuning curve below them."""
    if ax is None and "cross_validated_deviance" in fits:
        ax, below = new_stack([WIDE, LOW])
        draw_tuning(fits, below)
    ax = styled_axes(ax, STRENGTH, SIZE)
    at_chosen, largest = sizes[fits["chosen"].to_numpy()].abs().max(), sizes.abs().max()
    order = np.lexsort((-largest, -at_chosen))
    leading, others = sizes.iloc[:, order[:MOST_NAMED]], sizes.iloc[:, order[MOST_NAMED:]]
    ax.axhline(0, color=MUTED, linewidth=0.8)
    lines = [
        ax.plot(sizes.index, size, zorder=3, label=plain(named(term)), **series_style(position))[0]
        for position, (term, size) in enumerate(leading.items())
    ]
    if len(others.columns):
        lines.append(ax.plot(sizes.index, others.to_numpy(), color=GREY, linewidth=0.8)[0])
        lines[-1].set_label(f"{len(others.columns):,} more")
    # Under a weak penalty, the slopes of rare columns run off and would flatten all the rest.
    reach = ROOM * leading.abs().max(axis=None)
    if reach > 0:
        bottom, top = ax.get_ylim()
        ax.set_ylim(max(bottom, -reach), min(top, reach))
    _mark_strength(ax, fits)
    add_legend(ax, handles=lines)
    return ax


def draw_tuning(fits: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the training and the cross-validated deviance at each strength."""
    ax = styled_axes(ax, STRENGTH, "Deviance per person", LOW)
    strengths, held_out = fits["strength"], fits["cross_validated_deviance"]
    low, high = held_out - fits["std_error"], held_out + fits["std_error"]
    ax.fill_between(strengths, low, high, color=RED, alpha=0.12, linewidth=0)
    ax.plot(strengths, held_out, color=RED, label="Cross-validated, ± one standard error")
    ax.plot(strengths, fits["training_deviance"], ":", color=BLUE, label="Training (apparent)")
    _mark_strength(ax, fits)
    add_legend(ax)
    return ax


def _mark_strength(ax: Axes, fits: pd.DataFrame) -> None:
    """Lay out the strengths, and mark the model's own. A strength of 0 is off the scale."""
    shown = fits[fits["strength"] > 0]
    ax.set_xscale("log", nonpositive="mask")
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlim(shown["strength"].max() * 1.15, shown["strength"].min() / 1.15)
    space_ticks(ax)
    for strength, n_terms in shown.loc[shown["chosen"], ["strength", "n_terms"]].to_numpy():
        label = f"Strength {strength:.3g}: {format_count(n_terms, 'term')}"
        ax.axvline(strength, color=INK, linestyle="--", linewidth=1.1, label=label)
