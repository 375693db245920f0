"""ROC curves, and the other curves that a falling threshold traces."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.arrays import Floats, Ints
from analysis.plots.style import MUTED, SQUARE, add_legend, plain, series_style, styled_axes

# Points closer together than one part in this many of an axis cannot be told apart.
RESOLUTION = 1500


def visible_points(x: Floats, y: Floats) -> Ints:
    """Pick the points of a long line that show: its ends, and both sides of each visible move."""
    if len(x) <= RESOLUTION:
        return np.arange(len(x))
    moved = np.zeros(len(x) - 1, dtype=bool)
    for values in (x, y):
        moved |= np.diff(np.floor(values * (RESOLUTION / (np.ptp(values) or 1)))) != 0
    return np.flatnonzero(np.r_[True, moved] | np.r_[moved, True])


def draw_roc(curves: Sequence[tuple[str, pd.DataFrame]], ax: Axes | None, title: str) -> Axes:
    """Draw labelled frames of ``sensitivity`` and ``specificity`` over the line of chance."""
    ax = styled_axes(ax, "1 − specificity", "Sensitivity", SQUARE)
    drawn = sum(line.get_gid() == "roc" for line in ax.lines)
    if not drawn:
        ax.plot([0, 1], [0, 1], color=MUTED, linewidth=0.8)
    for position, (label, frame) in enumerate(curves, drawn):
        x, y = 1 - frame["specificity"].to_numpy(), frame["sensitivity"].to_numpy()
        shown = visible_points(x, y)
        # matplotlib hides a label that starts with an underscore.
        label = plain(f" {label}" if label.startswith("_") else label)
        ax.plot(x[shown], y[shown], label=label, gid="roc", **series_style(position))
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
    add_legend(ax, "lower right", title)
    return ax
