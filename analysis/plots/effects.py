"""Predicted risk across one predictor."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.plots.style import BLUE, add_legend, plain, series_style, styled_axes

MARKERS = "osD^v"


def draw_effect(
    table: pd.DataFrame, column: str, by: str | None, ylabel: str, ax: Axes | None = None
) -> Axes:
    """Draw a curve with a band, or points with bars for a category; one for each ``by``."""
    ax = styled_axes(ax, column, ylabel)
    groups = list(table.groupby(by, sort=False)) if by else [(None, table)]
    for position, (value, rows) in enumerate(groups):
        style: dict[str, Any] = series_style(position) | ({} if by else {"color": BLUE})
        label = plain(_label(value)) if by else None
        if rows[column].dtype == "category":
            x = rows[column].cat.codes + (position - (len(groups) - 1) / 2) * 0.5 / len(groups)
            ax.vlines(x, rows["ci_low"], rows["ci_high"], color=style["color"], linewidth=1.8)
            ax.plot(
                x,
                rows["estimate"],
                MARKERS[position % len(MARKERS)],
                color=style["color"],
                label=label,
            )
        else:
            ax.fill_between(
                rows[column],
                rows["ci_low"],
                rows["ci_high"],
                color=style["color"],
                alpha=0.15,
                linewidth=0,
            )
            ax.plot(rows[column], rows["estimate"], label=label, **style)
    if table[column].dtype == "category":
        labels = [plain(_label(level)) for level in table[column].cat.categories]
        crowded = max(map(len, labels)) * len(labels) > 50
        ax.set_xticks(
            np.arange(len(labels)),
            labels,
            rotation=40 * crowded,
            ha="right" if crowded else "center",
        )
        ax.set_xlim(-0.5, len(labels) - 0.5)
        ax.grid(axis="x", visible=False)
    ax.set_ylim(0, min(ax.get_ylim()[1], 1.01))
    if by:
        add_legend(ax, title=by)
    return ax


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
