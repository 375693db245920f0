"""The one look that every figure shares."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

INK = "#1f2429"
MUTED = "#6b7280"
FAINT = "#e5e7eb"
RED = "#c62828"
BLACK = "#111111"
BLUE = "#1565c0"
COLOURS = (RED, BLACK, BLUE, "#e08a00", "#00897b", "#8e44ad", "#795548", "#7f8c8d")
# Series differ by dash too, for print and for readers who do not see the colours.
DASHES: tuple[Any, ...] = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (9, 2)))

WIDE = (6.8, 4.0)
SQUARE = (5.4, 5.2)


def series_style(position: int) -> dict[str, Any]:
    """Give the colour and dash of the n-th line: red solid, black dashed, blue dotted, ..."""
    return {
        "color": COLOURS[position % len(COLOURS)],
        "linestyle": DASHES[position % len(DASHES)],
        "linewidth": 1.8,
    }


def plain(text: object) -> str:
    """Keep a user's label as text: matplotlib reads whatever lies between two ``$`` as maths."""
    return str(text).replace("$", r"\$")


def styled_axes(
    ax: Axes | None, xlabel: str = "", ylabel: str = "", size: tuple[float, float] = WIDE
) -> Axes:
    """Dress the given axes, or new ones, without touching the user's global settings."""
    if ax is None:
        ax = plt.figure(figsize=size, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=10)
    ax.grid(color=FAINT, linewidth=0.7)
    ax.set_axisbelow(True)
    ax.set_xlabel(plain(xlabel), color=INK, fontsize=11)
    ax.set_ylabel(plain(ylabel), color=INK, fontsize=11)
    return ax


def add_legend(ax: Axes, loc: Any = "best", title: str | None = None) -> None:
    """Name the labelled artists."""
    ax.legend(
        loc=loc, title=title and plain(title), fontsize=9.5, handlelength=2.8, edgecolor=FAINT
    )
