"""Names down the vertical axis, each with the height that it needs. Lengths are in points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import blended_transform_factory, offset_copy

from analysis.core.arrays import Floats
from analysis.plots.fonts import LINE_HEIGHT, offer_fonts, text_height, text_width
from analysis.plots.labels import as_written, wrapped
from analysis.plots.layout import EDGE, cell_width, make_room
from analysis.plots.style import TEXT, label_x

# The height of a row of one line, which is one unit on the axis.
ROW_HEIGHT = 19.0
ROW_GAP = ROW_HEIGHT - LINE_HEIGHT
# The most that names may take of the width.
NAMES_SHARE = 0.46
NAME_GAP = 7.0
INDENT = "\u2003"


@dataclass(frozen=True)
class Rows:
    """Wrapped names and headings, and the middle of each, in rows from the top."""

    names: list[str]
    places: Floats
    headings: dict[float, str]
    height: float

    @classmethod
    def fitted(
        cls,
        names: Iterable[object],
        width: float,
        *,
        share: float = NAMES_SHARE,
        headings: Sequence[str] = (),
        least: float = ROW_HEIGHT,
    ) -> "Rows":
        """Wrap the names to a share of ``width``, and their headings to all of it."""
        lines, places, above, top = [], [], {}, 0.0
        for row, name in enumerate(names):
            heading = headings[row] if headings else ""
            if heading and (row == 0 or heading != headings[row - 1]):
                words = wrapped(heading, width - 4 * EDGE)
                above[(top + (text_height(words) + ROW_GAP) / 2) / ROW_HEIGHT] = words
                top += text_height(words) + ROW_GAP / 2
            indent = INDENT if heading and len(set(headings)) > 1 else ""
            words = wrapped(name, share * width - text_width(indent))
            lines.append(indent + words.replace("\n", "\n" + indent))
            height = max(least, text_height(words) + min(ROW_GAP, least - LINE_HEIGHT))
            places.append((top + height / 2) / ROW_HEIGHT)
            top += height
        return cls(lines, np.array(places), above, max(top, ROW_HEIGHT))

    @property
    def width(self) -> float:
        """The room that the names take beside the axes."""
        return max(map(text_width, self.names), default=0) + NAME_GAP


def label_rows(
    ax: Axes,
    names: Iterable[object],
    *,
    headings: Sequence[str] = (),
    least: float = ROW_HEIGHT,
    share: float = NAMES_SHARE,
) -> Floats:
    """Name the rows from the top down, size the figure for them, and give each row's position.

    Parameters
    ----------
    ax : Axes
    names : iterable
        The user's own text. It is wrapped, and never cut.
    headings : sequence of str, optional
        One for each row, or "" for none. Rows in a run with the same heading stand under it.
    least : float
        The least height of a row, in points.
    share : float
        The most that the names may take of the width.

    Returns
    -------
    ndarray
        Values for ``y``. A row of one line is 1 high.
    """
    rows = Rows.fitted(names, cell_width(ax), share=share, headings=headings, least=least)
    return place_rows(ax, rows)


def place_rows(ax: Axes, rows: Rows) -> Floats:
    """Write fitted rows beside the axes, and give their positions."""
    ax.tick_params(axis="y", length=0, pad=rows.width)
    ax.grid(axis="y", visible=False)
    ax.set_yticks(rows.places, rows.names, ha="left", va="center")
    ax.set_ylim(rows.height / ROW_HEIGHT, 0)
    across = offset_copy(ax.transAxes, ax.get_figure(root=True), -rows.width, units="points")
    margin = blended_transform_factory(across, ax.transData)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    headings = [
        ax.text(0, place, words, transform=margin, va="center", bbox=backing, **TEXT)
        for place, words in rows.headings.items()
    ]
    for heading in headings:
        heading.set_in_layout(False)
    offer_fonts([*ax.get_yticklabels(), *headings])
    make_room(ax, "plot", rows.height)
    # The axes are now narrower.
    label_x(ax, as_written(ax.get_xlabel()).replace("\n", " "))
    return rows.places


def write_beside(ax: Axes, places: Floats, figures: Sequence[str]) -> None:
    """Write a column of short texts at the right of the rows."""
    outside = offset_copy(ax.transAxes, ax.get_figure(root=True), NAME_GAP, units="points")
    margin = blended_transform_factory(outside, ax.transData)
    for place, words in zip(places, figures, strict=True):
        ax.text(1, place, words, transform=margin, va="center", **TEXT)
