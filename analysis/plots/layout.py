"""Figures of one width, which grow downwards to hold their content. Lengths are in points."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

INCH = 72
# Narrow enough for a phone to show it whole, at about a pixel to the point.
FIGURE_WIDTH = 5.3 * INCH
# The room for numbers and a title beside the vertical axis, and for half a number at the right.
LEFT_MARGIN, RIGHT_MARGIN = 56.0, 16.0
# The room for one line of numbers under the horizontal axis.
TICKS_HEIGHT = 22.0
EDGE = 4.0
MOST_PASSES = 3

# The height that each part of a figure has asked for. A user's own figure is not here.
_HEIGHTS: WeakKeyDictionary[Any, dict[tuple[int, str], float]] = WeakKeyDictionary()


class QuickLayout(ConstrainedLayoutEngine):
    """Constrained layout, but for a lone Axes, which one measurement fits in half the time."""

    def execute(self, fig: Figure) -> Any:
        """Place the axes so that all their text is inside the figure."""
        if len(fig.axes) != 1 or fig.legends or fig.texts:
            return super().execute(fig)
        ax = fig.axes[0]
        for _ in range(MOST_PASSES):
            ticks = _ticks(ax)
            _fit(ax, fig)
            # Resized axes may get other ticks, whose labels need other margins.
            if _ticks(ax) == ticks:
                break
        return None


def _ticks(ax: Axes) -> list[list[float]]:
    return [list(axis.get_majorticklocs()) for axis in (ax.xaxis, ax.yaxis)]


def _fit(ax: Axes, figure: Figure) -> None:
    # What is clipped to the axes cannot stick out of them, and is not worth measuring.
    outside = [*ax.texts, *ax.artists, *ax.child_axes, *filter(None, [ax.get_legend()])]
    outside = [artist for artist in outside if artist.get_in_layout()]
    whole = ax.get_tightbbox(bbox_extra_artists=outside, for_layout_only=True)
    assert whole is not None
    edge = EDGE * figure.dpi / INCH
    margins = whole.padded(edge).get_points() - ax.bbox.get_points()
    margins[1, 0] = max(margins[1, 0], RIGHT_MARGIN * figure.dpi / INCH)
    corners = figure.bbox.get_points() - margins
    if (np.diff(corners, axis=0) > 0).all():
        ax.set_position(Bbox(corners / figure.bbox.size))
        ax.set_in_layout(True)


def new_stack(heights: Sequence[float]) -> list[Axes]:
    """Give axes one above another in a new figure, with plotting areas about this high."""
    figure = plt.figure(layout=QuickLayout())
    _HEIGHTS[figure] = {}
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    axes = [figure.add_subplot(place) for place in grid]  # type: ignore[attr-defined]
    for ax, height in zip(axes, heights, strict=True):
        make_room(ax, "ticks", TICKS_HEIGHT + 2 * EDGE)
        make_room(ax, "plot", height)
    return axes


def make_room(ax: Axes, part: str, height: float) -> None:
    """Give a part of the axes this height, unless the figure is the user's own."""
    figure = ax.get_figure(root=True)
    if figure is not None and figure in _HEIGHTS:
        _HEIGHTS[figure][id(ax), part] = height
        figure.set_size_inches(FIGURE_WIDTH / INCH, sum(_HEIGHTS[figure].values()) / INCH)


def plot_height(ax: Axes) -> float:
    """Give the height that the plotting area will have, near enough to wrap text to it."""
    asked = _HEIGHTS.get(ax.get_figure(root=True), {})
    return asked.get((id(ax), "plot"), ax.bbox.height / ax.figure.dpi * INCH)


def is_laid_out(ax: Axes) -> bool:
    """Tell whether the axes will move to make way for what stands outside them."""
    figure = ax.get_figure(root=True)
    return figure is not None and figure.get_layout_engine() is not None


def cell_width(ax: Axes) -> float:
    """Give the width that the axes and their labels share."""
    width = ax.figure.bbox.width / ax.figure.dpi * INCH
    place = ax.get_subplotspec()
    if place is None:
        return width * ax.get_position().width + LEFT_MARGIN + RIGHT_MARGIN
    return width * len(place.colspan) / place.get_gridspec().ncols


def plot_width(ax: Axes) -> float:
    """Give the width that the plotting area will have, near enough to wrap text to it."""
    if not is_laid_out(ax):
        return ax.bbox.width / ax.figure.dpi * INCH
    # Names of rows are set from the left, so the padding of their ticks is their width.
    names = ax.yaxis.get_tick_params().get("pad", 0) + EDGE
    return cell_width(ax) - max(names, LEFT_MARGIN) - RIGHT_MARGIN
