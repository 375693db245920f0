"""Legends that stand under the plot, where they hide nothing. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from analysis.plots.fonts import LINE_HEIGHT, TEXT_SIZE, offer_fonts, text_height, text_width
from analysis.plots.labels import as_written, wrapped
from analysis.plots.layout import EDGE, INCH, TICKS_HEIGHT, is_laid_out, make_room, plot_width
from analysis.plots.style import FAINT, INK

HANDLE, HANDLE_GAP, COLUMN_GAP, ROW_GAP = 24.0, 6.0, 12.0, 3.0


@dataclass(frozen=True)
class Keys:
    """A legend's words, wrapped and shared among columns to fit a width."""

    labels: list[str]
    title: str
    columns: int

    @classmethod
    def fitted(cls, labels: Sequence[str], title: str, width: float) -> "Keys":
        """Use as many columns as fit without wrapping a label."""
        lines = [wrapped(label, width - HANDLE - HANDLE_GAP) for label in labels]
        widths = [HANDLE + HANDLE_GAP + text_width(line) + COLUMN_GAP for line in lines]
        columns = next(
            count
            for count in range(len(lines), 0, -1)
            if count == 1 or sum(map(max, np.array_split(widths, count))) - COLUMN_GAP <= width
        )
        return cls(lines, wrapped(title, width), columns)

    @property
    def height(self) -> float:
        """The height of the title and the tallest column, with the gap above them."""
        rows = -(-len(self.labels) // self.columns)
        tallest = sorted(map(text_height, self.labels))[-rows:]
        return EDGE + sum(height + ROW_GAP for height in [text_height(self.title), *tallest])


def add_legend(ax: Axes, title: str | None = None, handles: Sequence[Any] | None = None) -> None:
    """Name the labelled artists, or these, under the axes. Call it after all other labelling.

    Give each artist a label that ``plain`` has made.
    """
    handles = ax.get_legend_handles_labels()[0] if handles is None else handles
    if not handles:
        return
    labels = [as_written(str(handle.get_label())) for handle in handles]
    keys = Keys.fitted(labels, title or "", plot_width(ax))
    if is_laid_out(ax):
        place_keys(ax, handles, keys)
    else:
        # Nothing would make way for a legend outside these axes, so it could be cut off.
        _draw(ax, handles, keys, loc="best", edgecolor=FAINT)


def place_keys(ax: Axes, handles: Sequence[Any], keys: Keys) -> None:
    """Set a legend under the horizontal axis and its title."""
    drop = TICKS_HEIGHT + EDGE + text_height(ax.get_xlabel()) + LINE_HEIGHT / 4
    below = ax.transAxes + ScaledTranslation(0, -drop / INCH, ax.figure.dpi_scale_trans)
    anchor = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below}
    _draw(ax, handles, keys, frameon=False, borderpad=0, borderaxespad=0, **anchor)
    make_room(ax, "legend", keys.height)


def _draw(ax: Axes, handles: Sequence[Any], keys: Keys, **placing: Any) -> None:
    legend = ax.legend(
        handles,
        keys.labels,
        title=keys.title or None,
        ncols=keys.columns,
        alignment="left",
        fontsize=TEXT_SIZE,
        title_fontsize=TEXT_SIZE,
        labelcolor=INK,
        handlelength=HANDLE / TEXT_SIZE,
        handletextpad=HANDLE_GAP / TEXT_SIZE,
        columnspacing=COLUMN_GAP / TEXT_SIZE,
        labelspacing=ROW_GAP / TEXT_SIZE,
        **placing,
    )
    offer_fonts([legend.get_title(), *legend.get_texts()])
