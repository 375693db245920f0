"""Predicted risk across one predictor, or across each of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.core.arrays import Floats
from analysis.core.labels import named
from analysis.plots.labels import plain
from analysis.plots.legends import add_legend, place_keys
from analysis.plots.panels import Panel, draw_panels
from analysis.plots.rows import ROW_HEIGHT, label_rows
from analysis.plots.style import BLUE, series_style, styled_axes
from analysis.plots.ticks import space_ticks

MARKERS = "osD^v"
# Between the groups within one level, in points.
GROUP_GAP = 8.0


@dataclass(frozen=True)
class Effect:
    """A table of ``estimate, ci_low, ci_high`` across a column, for each value of ``by``."""

    table: pd.DataFrame
    column: str
    by: str | None = None

    @property
    def title(self) -> str:
        """What a reader calls the column."""
        return named(self.column, unit=True)

    @property
    def keys_title(self) -> str:
        """What a reader calls ``by``."""
        return named(self.by, unit=True) if self.by else ""

    @property
    def levels(self) -> list[str]:
        """The names of a category's levels. A number has none."""
        values = self.table[self.column]
        return list(map(_label, values.cat.categories)) if values.dtype == "category" else []

    @property
    def groups(self) -> list[tuple[str, pd.DataFrame]]:
        """The name and the rows of each curve."""
        if not self.by:
            return [("", self.table)]
        return [(_label(value), rows) for value, rows in self.table.groupby(self.by, sort=False)]

    @property
    def row_height(self) -> float:
        """The room that a level needs for all its groups."""
        return ROW_HEIGHT + GROUP_GAP * (len(self.groups) - 1)

    @property
    def top(self) -> float:
        """The end of a scale of risk that holds it all."""
        return min(1.05 * self.table[["estimate", "ci_high"]].max().max(), 1.01)


def draw_effect(
    table: pd.DataFrame, column: str, by: str | None, scale: str, ax: Axes | None = None
) -> Axes:
    """Draw a curve with a band, or a row for each level of a category; one for each ``by``."""
    effect = Effect(table, column, by)
    if levels := effect.levels:
        ax = styled_axes(ax, scale)
        places = label_rows(
            ax, levels, headings=[effect.title] * len(levels), least=effect.row_height
        )
    else:
        ax, places = styled_axes(ax, effect.title, scale), None
    _draw(ax, effect, places, effect.top)
    if by:
        add_legend(ax, effect.keys_title)
    return ax


def draw_effects(effects: Sequence[Effect], scale: str = "Predicted risk") -> Figure:
    """Draw a panel for each effect, all on one scale."""
    panels = [
        Panel(
            effect.title,
            effect.levels,
            [name for name, _ in effect.groups] if effect.by else [],
            effect.keys_title,
            row_height=effect.row_height,
        )
        for effect in effects
    ]
    figure, placed = draw_panels(panels, scale)
    top = max(effect.top for effect in effects)
    for effect, panel in zip(effects, placed, strict=True):
        _draw(panel.ax, effect, panel.places, top)
        if panel.keys is not None:
            place_keys(panel.ax, panel.ax.lines, panel.keys)
    return figure


def _draw(ax: Axes, effect: Effect, places: Floats | None, top: float) -> None:
    groups = effect.groups
    for position, (name, rows) in enumerate(groups):
        style: dict[str, Any] = series_style(position) | ({} if effect.by else {"color": BLUE})
        colour, values, ends = (
            style["color"],
            rows[effect.column],
            (rows["ci_low"], rows["ci_high"]),
        )
        if places is None:
            ax.fill_between(values, *ends, color=colour, alpha=0.15, linewidth=0)
            ax.plot(values, rows["estimate"], label=plain(name), **style)
        else:
            shift = (position - (len(groups) - 1) / 2) * GROUP_GAP / ROW_HEIGHT
            y, marker = places[values.cat.codes] + shift, MARKERS[position % len(MARKERS)]
            ax.hlines(y, *ends, color=colour, linewidth=1.8)
            ax.plot(rows["estimate"], y, marker, color=colour, markersize=5, label=plain(name))
    if places is None:
        ax.set_ylim(0, top)
    else:
        ax.set_xlim(0, top)
    space_ticks(ax)


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
