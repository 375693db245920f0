"""Pictures of direct AUC maximization: its loss, its rough objective, and what it gains."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import expit

from analysis.plots.legends import add_legend
from analysis.plots.style import (
    BLUE,
    LOW,
    MUTED,
    RED,
    series_style,
    styled_axes,
)

GAIN = "Gain in AUC over logistic regression"


def draw_pair_losses(ax: Axes | None = None) -> Axes:
    """Draw what one pair costs under the AUC and under its two stand-ins."""
    xlabel = "Margin: the event's score less the non-event's"
    ax = styled_axes(ax, xlabel, "Loss for the pair", LOW)
    margins = np.linspace(-1.5, 2, 200)
    ax.plot([-1.5, 0, 0, 2], [1, 1, 0, 0], label="Step (AUC)", **series_style(0))
    ax.plot(margins, expit(-margins / 0.2), label="Sigmoid", **series_style(1))
    ax.plot(margins, np.maximum(1 - margins, 0), label="Hinge (buffered AUC)", **series_style(2))
    add_legend(ax)
    return ax


def draw_auc_path(path: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the ``apparent`` and ``held_out`` gains along a line of coefficients."""
    ax = styled_axes(ax, "Position on the line through the two sets of coefficients", GAIN)
    ax.axhline(0, color=MUTED, linewidth=1)
    ax.step(path.index, path["apparent"], where="mid", color=RED, label="Apparent")
    ax.plot(path.index, path["held_out"], color=BLUE, linestyle="--", label="Held-out")
    ax.set_xticks([0, 1], ["Logistic", "Maximum AUC"])
    add_legend(ax)
    return ax


def draw_gains(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw ``apparent_gain`` and ``held_out_gain``, with its interval, for each number of rows."""
    ax = styled_axes(ax, "Training rows", GAIN)
    places = np.arange(len(table))
    ax.axhline(0, color=MUTED, linewidth=1)
    ax.plot(places - 0.06, table["apparent_gain"], "s", color=RED, label="Apparent")
    ax.vlines(places + 0.06, table["ci_low"], table["ci_high"], color=BLUE, linewidth=1.8)
    ax.plot(places + 0.06, table["held_out_gain"], "o", color=BLUE, label="Held-out, 95% interval")
    ax.set_xticks(places, [f"{rows:,}" for rows in table.index])
    ax.set_xlim(-0.5, len(table) - 0.5)
    ax.grid(axis="x", visible=False)
    add_legend(ax)
    return ax
