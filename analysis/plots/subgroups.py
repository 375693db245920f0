"""AUCs by subgroup."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.formatting import format_count
from analysis.plots.folds import short_label
from analysis.plots.style import MUTED, RED, WIDE, styled_axes


def draw_subgroups(table: pd.DataFrame, overall: float, xlabel: str, ax: Axes | None) -> Axes:
    """Draw each row's ``auc`` with its interval, and a line at the AUC of all the rows."""
    ax = styled_axes(ax, xlabel, str(table.index.name), (WIDE[0], 1.4 + 0.4 * len(table)))
    lines = np.arange(len(table))
    ax.axvline(overall, color=MUTED, linewidth=1.2, linestyle=(0, (5, 3)), label="All rows")
    ax.hlines(lines, table["ci_low"], table["ci_high"], color=RED, linewidth=2)
    ax.plot(table["auc"], lines, "o", color=RED, ms=6)
    counts = [format_count(events, "event") for events in table["events"]]
    labels = [f"{short_label(name)} ({n})" for name, n in zip(table.index, counts, strict=True)]
    ax.set_yticks(lines, labels)
    ax.set_ylim(len(table) - 0.5, -0.5)
    ax.grid(visible=False, axis="y")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=9.5)
    return ax
