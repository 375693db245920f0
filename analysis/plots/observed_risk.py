"""Fitted risk over the rates that were observed."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from analysis.plots.effects import MARKERS, draw_effect
from analysis.plots.legends import add_legend
from analysis.plots.style import (
    label_x,
    series_style,
)

LARGEST_POINT = 110


def draw_risk_over_rates(
    fitted: pd.DataFrame,
    observed: pd.DataFrame,
    column: str,
    by: str,
    xlabel: str,
    ylabel: str,
    ax: Axes | None = None,
) -> Axes:
    """Draw a curve and band for each group, and its observed rates as points.

    Parameters
    ----------
    fitted : DataFrame
        ``column``, ``by``, ``estimate``, ``ci_low`` and ``ci_high``.
    observed : DataFrame
        ``column``, ``by``, ``rate`` and ``n``, to which a point's area is proportional.
    column, by, xlabel, ylabel : str
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    ax = draw_effect(fitted, column, by, ylabel, ax)
    for position, group in enumerate(fitted[by].unique()):
        rows = observed[observed[by] == group]
        ax.scatter(
            rows[column],
            rows["rate"],
            s=LARGEST_POINT * rows["n"] / observed["n"].max(),
            marker=MARKERS[position % len(MARKERS)],
            facecolor="white",
            edgecolor=series_style(position)["color"],
            zorder=3,
        )
    highest = max(observed["rate"].max(), fitted["ci_high"].max())
    ax.set_ylim(0, min(1.05 * highest, 1.01))
    label_x(ax, xlabel)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    add_legend(ax)
    return ax
