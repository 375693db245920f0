"""Cross-validated AUCs, with the folds behind them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.formatting import format_level
from analysis.plots.legends import add_legend
from analysis.plots.rows import label_rows
from analysis.plots.style import BLACK, MUTED, RED, styled_axes
from analysis.plots.ticks import space_ticks


def draw_folds(
    means: pd.DataFrame, folds: Sequence[pd.Series], level: float, ax: Axes | None
) -> Axes:
    """Draw a line for each row of ``estimate, ci_low, ci_high, apparent``, over its folds."""
    ax = styled_axes(ax, "AUC")
    lines = label_rows(ax, means.index, least=46)
    for row, (line, areas) in enumerate(zip(lines, folds, strict=True)):
        # Steps of the golden ratio scatter the points evenly, and alike in every run.
        scatter = line + 0.35 + 0.55 * (np.arange(len(areas)) * 0.618 % 1)
        label = None if row else "One fold"
        ax.plot(areas, scatter, "o", color=MUTED, ms=3, alpha=0.5, mew=0, label=label)
    ax.hlines(lines, means["ci_low"], means["ci_high"], color=RED, linewidth=2)
    label = f"Cross-validated, {format_level(level)} CI"
    ax.plot(means["estimate"], lines, "o", color=RED, ms=6, label=label)
    ax.plot(means["apparent"], lines - 0.5, "v", color=BLACK, mfc="white", label="Apparent")
    space_ticks(ax)
    add_legend(ax)
    return ax
