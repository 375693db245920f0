"""The one look that every figure shares. Lengths are in points."""

from typing import Any

from matplotlib.axes import Axes

from analysis.plots.fonts import TEXT_SIZE, offer_fonts, text_height
from analysis.plots.labels import wrapped
from analysis.plots.layout import EDGE, make_room, new_stack, plot_height, plot_width

INK = "#1f2429"
MUTED = "#6b7280"
FAINT = "#e5e7eb"
RED = "#c62828"
BLACK = "#111111"
BLUE = "#1565c0"
COLOURS = (RED, BLACK, BLUE, "#e08a00", "#00897b", "#8e44ad", "#795548", "#7f8c8d")
# Series differ by dash too, for print and for readers who do not see the colours.
DASHES: tuple[Any, ...] = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (9, 2)))
TEXT: dict[str, Any] = {"color": INK, "fontsize": TEXT_SIZE}

# Heights of a plotting area.
LOW, WIDE, SQUARE = 150.0, 210.0, 290.0


def series_style(position: int) -> dict[str, Any]:
    """Give the colour and dash of the n-th line: red solid, black dashed, blue dotted, ..."""
    return {
        "color": COLOURS[position % len(COLOURS)],
        "linestyle": DASHES[position % len(DASHES)],
        "linewidth": 1.8,
    }


def styled_axes(ax: Axes | None, xlabel: str = "", ylabel: str = "", height: float = WIDE) -> Axes:
    """Dress the given axes, or new ones of this height, without touching global settings."""
    if ax is None:
        (ax,) = new_stack([height])
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=TEXT_SIZE, grid_color=FAINT)
    ax.grid(linewidth=0.7)
    ax.set_axisbelow(True)
    label_x(ax, xlabel)
    offer_fonts([ax.set_ylabel(wrapped(ylabel, plot_height(ax)), **TEXT)])
    return ax


def label_x(ax: Axes, text: object, width: float | None = None) -> None:
    """Write the title of the horizontal axis, in as many lines as it needs."""
    label = wrapped(text, width or plot_width(ax))
    offer_fonts([ax.set_xlabel(label, **TEXT)])
    make_room(ax, "xlabel", text_height(label) + EDGE)
