"""Imputed values beside the observed ones, and the chains that drew them."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.core.labels import named
from analysis.plots.legends import place_keys
from analysis.plots.panels import Panel, draw_panels
from analysis.plots.style import BLUE, MUTED, RED

KEYS = ("Observed", "Imputed")
BAR = 0.36
MOST_CHAINS = 20


def draw_imputed(shares: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw each column's ``observed`` and ``imputed`` shares by level or band."""
    panels = [
        Panel(
            named(column, unit=True),
            list(table.index),
            KEYS if place == 1 else (),
            wide=True,
        )
        for place, (column, table) in enumerate(shares.items(), 1)
    ]
    figure, placed = draw_panels(panels, "Share of the values")
    for panel, table in zip(placed, shares.values(), strict=True):
        assert panel.places is not None
        bars = [
            panel.ax.barh(panel.places - BAR / 2, table["observed"], BAR, color=MUTED),
            panel.ax.barh(
                panel.places + BAR / 2, table["imputed"], BAR, color="white", ec=RED, hatch="/////"
            ),
        ]
        panel.ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        panel.ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        if panel.keys:
            place_keys(panel.ax, bars, panel.keys)
    return figure


def draw_chains(traces: pd.DataFrame) -> Figure:
    """Draw the ``mean`` of each ``column`` by ``iteration``, a line for each ``imputation``."""
    columns = dict(list(traces.groupby("column", sort=False)))
    panels = [Panel(f"{named(column)}, by iteration") for column in columns]
    figure, placed = draw_panels(panels, "Mean")
    for panel, own in zip(placed, columns.values(), strict=True):
        chains = own.pivot(index="iteration", columns="imputation", values="mean")
        panel.ax.plot(chains.iloc[:, :MOST_CHAINS], color=BLUE, linewidth=0.7, alpha=0.4)
        panel.ax.plot(chains.mean(axis=1), color=RED, linewidth=1.8)
        panel.ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        panel.ax.yaxis.set_major_locator(MaxNLocator(4))
    return figure
