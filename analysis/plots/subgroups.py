"""AUCs by subgroup."""

import pandas as pd
from matplotlib.axes import Axes

from analysis.core.formatting import format_count
from analysis.core.labels import named
from analysis.plots.legends import add_legend
from analysis.plots.rows import label_rows
from analysis.plots.style import MUTED, RED, styled_axes
from analysis.plots.ticks import space_ticks


def draw_subgroups(table: pd.DataFrame, overall: float, xlabel: str, ax: Axes | None) -> Axes:
    """Draw each row's ``auc`` with its interval, and a line at the AUC of all the rows."""
    ax = styled_axes(ax, xlabel)
    names = [f"{name} ({format_count(n, 'event')})" for name, n in table["events"].items()]
    lines = label_rows(ax, names, headings=[named(table.index.name or "")] * len(table), least=24)
    ax.axvline(overall, color=MUTED, linewidth=1.2, linestyle=(0, (5, 3)), label="All rows")
    ax.hlines(lines, table["ci_low"], table["ci_high"], color=RED, linewidth=2)
    ax.plot(table["auc"], lines, "o", color=RED, ms=6)
    space_ticks(ax)
    add_legend(ax)
    return ax
