"""ROC curves and their bands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.arrays import Floats, Ints
from analysis.core.labels import named
from analysis.plots.labels import as_written, plain
from analysis.plots.legends import add_legend
from analysis.plots.style import (
    MUTED,
    SQUARE,
    series_style,
    styled_axes,
)

# Points closer together than one part in this many of an axis cannot be told apart.
RESOLUTION = 1500
# Marks the lines that take a place in the sequence of styles.
SERIES = "series"


def visible_points(x: Floats, y: Floats) -> Ints:
    """Pick the points of a long line that show: its ends, and both sides of each visible move."""
    if len(x) <= RESOLUTION:
        return np.arange(len(x))
    moved = np.zeros(len(x) - 1, dtype=bool)
    for values in (x, y):
        moved |= np.diff(np.floor(values * (RESOLUTION / (np.ptp(values) or 1)))) != 0
    return np.flatnonzero(np.r_[True, moved] | np.r_[moved, True])


def draw_line(ax: Axes, x: Floats, y: Floats, label: str, **style: Any) -> None:
    """Add a thinned line in the next series' style."""
    position = sum(line.get_gid() == SERIES for line in ax.lines)
    shown = visible_points(x, y)
    ax.plot(
        x[shown], y[shown], label=plain(named(label)), gid=SERIES, **series_style(position), **style
    )


def draw_roc(curves: Sequence[tuple[str, pd.DataFrame]], ax: Axes | None, title: str) -> Axes:
    """Draw labelled frames of ``sensitivity`` and ``specificity`` over the line of chance."""
    ax = styled_axes(ax, "1 − specificity", "Sensitivity", SQUARE)
    ax.plot([0, 1], [0, 1], color=MUTED, linewidth=0.8)
    for label, frame in curves:
        draw_line(ax, 1 - frame["specificity"].to_numpy(), frame["sensitivity"].to_numpy(), label)
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
    add_legend(ax, title)
    return ax


def shade_band(frame: pd.DataFrame, label: str, ax: Axes) -> Axes:
    """Shade from ``ci_low`` to ``ci_high``, by specificity, around the last curve drawn."""
    colour, legend = ax.lines[-1].get_color(), ax.get_legend()
    low, high = frame["ci_low"], frame["ci_high"]
    ax.fill_between(1 - frame.index, low, high, color=colour, alpha=0.14, linewidth=0, label=label)
    add_legend(ax, as_written(legend.get_title().get_text()) if legend else None)
    return ax
