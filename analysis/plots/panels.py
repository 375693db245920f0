"""Many small plots in one figure, two across. Lengths are in points.

Every margin is known beforehand, so the figure needs no layout pass, which would cost more than
drawing it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from analysis.core.arrays import Floats
from analysis.plots.fonts import LINE_HEIGHT, offer_fonts, text_height
from analysis.plots.labels import wrapped
from analysis.plots.layout import EDGE, FIGURE_WIDTH, INCH, LEFT_MARGIN, RIGHT_MARGIN, TICKS_HEIGHT
from analysis.plots.legends import Keys
from analysis.plots.rows import ROW_HEIGHT, Rows, place_rows
from analysis.plots.style import TEXT, styled_axes

HALF = FIGURE_WIDTH / 2
PLOT_HEIGHT, LONE_PLOT_HEIGHT = 92.0, 170.0
PANEL_GAP = 8.0
# Wider names of levels than this get a panel of full width.
WIDEST_BESIDE_A_HALF = 72.0


@dataclass(frozen=True)
class Panel:
    """What one plot must have room for.

    Attributes
    ----------
    title : str
    levels : sequence of str
        Names down the vertical axis. Without them, that axis has the figure's scale.
    keys, keys_title
        The words of its legend.
    wide : bool
        Give it the full width, whether or not its words need that.
    row_height : float
        The least height of a level.
    """

    title: str
    levels: Sequence[str] = ()
    keys: Sequence[str] = ()
    keys_title: str = ""
    wide: bool = False
    row_height: float = ROW_HEIGHT


@dataclass(frozen=True)
class PlacedPanel:
    """A panel's axes, the positions of its levels, and its legend's words for ``place_keys``."""

    ax: Axes
    places: Floats | None
    keys: Keys | None


class _Cell:
    """A panel's measures at the width that suits it."""

    def __init__(self, panel: Panel, is_alone: bool) -> None:
        self.rows = self.keys = None
        self.left, self.height = LEFT_MARGIN, LONE_PLOT_HEIGHT if is_alone else PLOT_HEIGHT
        self.below = TICKS_HEIGHT + PANEL_GAP
        if panel.levels:
            self.rows = Rows.fitted(panel.levels, FIGURE_WIDTH, least=panel.row_height)
            self.left, self.height = max(self.rows.width + EDGE, LEFT_MARGIN), self.rows.height
            self.below += LINE_HEIGHT
        self.is_wide = (
            is_alone or panel.wide or bool(panel.keys) or self.left > WIDEST_BESIDE_A_HALF
        )
        width = FIGURE_WIDTH if self.is_wide else HALF
        self.width = width - self.left - RIGHT_MARGIN
        self.title = wrapped(panel.title, width - 4 * EDGE)
        self.above = text_height(self.title) + 3 * EDGE
        if panel.keys:
            self.keys = Keys.fitted(panel.keys, panel.keys_title, self.width)
            self.below += self.keys.height + EDGE


def draw_panels(panels: Sequence[Panel], scale: str = "") -> tuple[Figure, list[PlacedPanel]]:
    """Give a figure with titled, empty axes for each panel. ``scale`` names what they all show."""
    cells = [_Cell(panel, len(panels) == 1) for panel in panels]
    _align_levels(cells)
    bands = _bands(cells)
    sizes = [
        (max(cell.above for cell in band), max(cell.height + cell.below for cell in band))
        for band in bands
    ]
    top = height = sum(map(sum, sizes))
    figure = plt.figure(figsize=(FIGURE_WIDTH / INCH, height / INCH), layout="none")
    placed = {}
    for band, (above, rest) in zip(bands, sizes, strict=True):
        for column, cell in enumerate(band):
            left, bottom = column * HALF + cell.left, top - above - cell.height
            box = left / FIGURE_WIDTH, bottom / height, cell.width / FIGURE_WIDTH
            placed[cell] = _dress(figure.add_axes((*box, cell.height / height)), cell, scale)
        top -= above + rest
    return figure, [placed[cell] for cell in cells]


def _align_levels(cells: Sequence[_Cell]) -> None:
    """Give wide panels of levels the same axis, so that they can be compared."""
    wide = [cell for cell in cells if cell.is_wide and cell.rows and not cell.keys]
    for cell in wide:
        cell.left = max(other.left for other in wide)
        cell.width = FIGURE_WIDTH - cell.left - RIGHT_MARGIN


def _bands(cells: Sequence[_Cell]) -> list[list[_Cell]]:
    """Keep the order, except that a narrow panel moves up beside another that stands alone."""
    bands: list[list[_Cell]] = []
    for cell in cells:
        open_bands = [band for band in bands if len(band) == 1 and not band[0].is_wide]
        if open_bands and not cell.is_wide:
            open_bands[0].append(cell)
        else:
            bands.append([cell])
    return bands


def _dress(ax: Axes, cell: _Cell, scale: str) -> PlacedPanel:
    # A position for each title spares matplotlib from measuring all that is near it.
    corner = offset_copy(
        ax.transAxes, ax.get_figure(root=True), EDGE - cell.left, 2 * EDGE, units="points"
    )
    title = ax.set_title(cell.title, loc="left", y=1, va="bottom", **TEXT)
    title.set_transform(corner)
    offer_fonts([title])
    if cell.rows is None:
        styled_axes(ax, ylabel=scale)
        ax.yaxis.set_label_coords((EDGE + LINE_HEIGHT - cell.left) / cell.width, 0.5)
        return PlacedPanel(ax, None, cell.keys)
    return PlacedPanel(ax, place_rows(styled_axes(ax, scale), cell.rows), cell.keys)
