"""Odds ratios with their intervals, a row each."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import (
    LogLocator,
    MaxNLocator,
    NullLocator,
    StrMethodFormatter,
)

from analysis.core.formatting import format_interval, format_level, format_number
from analysis.core.labels import named
from analysis.plots.fonts import text_height, text_width
from analysis.plots.labels import wrapped
from analysis.plots.layout import cell_width
from analysis.plots.rows import ROW_GAP, label_rows, write_beside
from analysis.plots.style import (
    BLUE,
    MUTED,
    label_x,
    styled_axes,
)
from analysis.plots.ticks import space_ticks

# Beyond this, a ratio says only that the predictor's unit is ill chosen.
FURTHEST = 1e6
# The names share the width with a column of figures, which is at most this many points wide.
NAMES_SHARE, FIGURES_WIDTH = 0.34, 125


def draw_forest(table: pd.DataFrame, level: float, ax: Axes | None = None) -> Axes:
    """Draw ``estimate, ci_low, ci_high`` on a log scale. A row with no interval is drawn hollow."""
    interval = f" and {format_level(level)} interval" if table["ci_low"].notna().any() else ""
    ax = styled_axes(ax)
    names, headings = _under_headings(
        [named(name, unit=True) for name in table.index], cell_width(ax)
    )
    figures = [
        wrapped(_figures(*row), FIGURES_WIDTH)
        for row in table[["estimate", "ci_low", "ci_high"]].to_numpy()
    ]
    least = max(map(text_height, figures), default=0) + ROW_GAP
    rows = label_rows(ax, names, headings=headings, share=NAMES_SHARE, least=least)
    label_x(ax, f"Odds ratio{interval} (log scale)")
    estimate, low, high = (
        table[["estimate", "ci_low", "ci_high"]].clip(1 / FURTHEST, FURTHEST).to_numpy().T
    )
    ax.axvline(1, color=MUTED, linewidth=1)
    ax.hlines(rows, low, high, color=BLUE, linewidth=1.8)
    ax.scatter(
        estimate,
        rows,
        s=30,
        zorder=3,
        edgecolors=BLUE,
        facecolors=["white" if np.isnan(end) else BLUE for end in low],
    )

    ax.set_xscale("log")
    left, right = ax.get_xlim()
    spread = right / left
    ax.xaxis.set_major_locator(
        MaxNLocator(5, steps=[1, 2, 5, 10])
        if spread < 6
        else LogLocator(subs=(1, 2, 5) if spread < 150 else (1,), numticks=7)
    )
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_locator(NullLocator())
    space_ticks(ax)
    ax.spines["left"].set_visible(False)
    write_beside(ax, rows, figures)
    return ax


def _under_headings(names: list[str], width: float) -> tuple[list[str], list[str]]:
    """Where names are long, write ``variable: level`` as levels under their variable."""
    if max(map(text_width, names), default=0) <= NAMES_SHARE * width:
        return names, []
    parts = [_split(name) for name in names]
    counts = Counter(variable for variable, level in parts if level)
    rows = [
        (level, variable) if level and counts[variable] > 1 else (name, "")
        for name, (variable, level) in zip(names, parts, strict=True)
    ]
    return [name for name, _ in rows], [heading for _, heading in rows]


def _split(name: str) -> tuple[str, str]:
    """Part ``sex: F``, or ``age 70 against 60, at sex = F``, into its heading and the rest."""
    heading, *rest = re.split(r", (?=at )" if ", at " in name else ": ", name, maxsplit=1)
    return heading, "".join(rest)


def _figures(estimate: float, low: float, high: float) -> str:
    if np.isnan(estimate):
        return "no estimate"
    interval = "" if np.isnan(low) else f" ({format_interval(low, high)})"
    return format_number(estimate) + interval
