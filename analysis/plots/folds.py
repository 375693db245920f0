"""Cross-validated AUCs, with the folds behind them."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.formatting import format_level
from analysis.plots.style import BLACK, MUTED, RED, WIDE, plain, styled_axes


def draw_folds(
    means: pd.DataFrame, folds: Sequence[pd.Series], level: float, ax: Axes | None
) -> Axes:
    """Draw a line for each row of ``estimate, ci_low, ci_high, apparent``, over its folds."""
    ax = styled_axes(ax, "AUC", "", (WIDE[0], 1.3 + 0.75 * len(means)))
    lines = np.arange(len(means))
    for line, areas in zip(lines, folds, strict=True):
        # Steps of the golden ratio scatter the points evenly, and alike in every run.
        scatter = line + 0.12 + 0.22 * (np.arange(len(areas)) * 0.618 % 1)
        label = None if line else "One fold"
        ax.plot(areas, scatter, "o", color=MUTED, ms=3, alpha=0.5, mew=0, label=label)
    ax.hlines(lines - 0.05, means["ci_low"], means["ci_high"], color=RED, linewidth=2)
    label = f"Cross-validated, {format_level(level)} CI"
    ax.plot(means["estimate"], lines - 0.05, "o", color=RED, ms=6, label=label)
    ax.plot(means["apparent"], lines - 0.22, "v", color=BLACK, mfc="white", label="Apparent")
    ax.set_yticks(lines, [short_label(name) for name in means.index])
    ax.set_ylim(len(means) - 0.5, -0.5)
    ax.grid(visible=False, axis="y")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, fontsize=9.5)
    return ax


def short_label(name: object) -> str:
    """Wrap a long name so that it leaves room for the plot."""
    return plain(textwrap.fill(str(name), 26, max_lines=3, placeholder=" …"))
