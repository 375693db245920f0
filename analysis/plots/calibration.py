"""The calibration plot."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.formatting import format_level
from analysis.plots.legends import add_legend
from analysis.plots.style import (
    BLACK,
    BLUE,
    MUTED,
    RED,
    SQUARE,
    styled_axes,
)
from analysis.plots.ticks import space_ticks

# The share of the height, below zero, that the distribution of risks takes.
STRIP = 0.2


def draw_calibration(
    curve: pd.DataFrame,
    groups: pd.DataFrame,
    distribution: pd.DataFrame,
    level: float,
    xlabel: str,
    title: str,
    ax: Axes | None,
) -> Axes:
    """Draw observed against predicted risk, over a histogram of the risks in each outcome."""
    ax = styled_axes(ax, xlabel, "Observed rate of events", SQUARE * (1 + STRIP))
    highest = [*distribution["risk_to"], *groups["ci_high"], *curve["estimate"]]
    top = min(1.0, 1.05 * np.nanmax(highest))
    ax.plot([0, top], [0, top], color=MUTED, linewidth=1, linestyle=(0, (5, 3)), label="Ideal")
    if len(curve) > 1:
        band = curve["risk"], curve["ci_low"], curve["ci_high"]
        ax.fill_between(*band, color=RED, alpha=0.13, linewidth=0)
        label = f"Smooth curve, {format_level(level)} band"
        ax.plot(curve["risk"], curve["estimate"], color=RED, linewidth=1.8, label=label)
    ax.vlines(groups["risk"], groups["ci_low"], groups["ci_high"], color=BLACK, linewidth=0.8)
    ax.plot(groups["risk"], groups["estimate"], "o", color=BLACK, ms=4, label="Groups of risk")

    middle, reach = -top * STRIP * 0.55, top * STRIP * 0.42
    edges = [*distribution["risk_from"], distribution["risk_to"].iloc[-1]]
    for column, words, colour, sign in (
        ("events", "events", RED, 1),
        ("non_events", "non-events", BLUE, -1),
    ):
        heights = sign * reach * distribution[column] / distribution[column].max()
        style: dict[str, Any] = {
            "fill": True,
            "color": colour,
            "alpha": 0.55,
            "label": f"Risks of {words}",
        }
        ax.stairs(middle + heights, edges, baseline=middle, **style)
    ax.set(xlim=(-0.01 * top, 1.01 * top), ylim=(-top * STRIP, 1.01 * top), aspect="equal")
    ax.set_yticks([tick for tick in ax.get_xticks() if 0 <= tick <= top])
    ax.set_xticks(ax.get_yticks())
    space_ticks(ax)
    add_legend(ax, title)
    return ax
