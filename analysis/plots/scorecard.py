"""A scorecard's weights of evidence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.core.formatting import format_percent
from analysis.core.labels import named
from analysis.plots.panels import Panel, draw_panels
from analysis.plots.style import BLUE, MUTED, RED

# A bin with more levels than fit in this many characters is named by its first ones.
LONGEST_BIN = 120


def draw_evidence(tables: Sequence[pd.DataFrame]) -> Figure:
    """Draw a bar for each bin's ``woe``, with a panel for each predictor and one scale for all."""
    panels = [Panel(_title(table), _bin_names(table), wide=True) for table in tables]
    figure, placed = draw_panels(panels, "Weight of evidence")
    reach = 1.05 * max(0.1, *(table["woe"].abs().max() for table in tables))
    for table, panel in zip(tables, placed, strict=True):
        assert panel.places is not None
        colours = np.where(table["woe"] < 0, RED, BLUE).tolist()
        panel.ax.barh(panel.places, table["woe"], 0.62, color=colours)
        panel.ax.axvline(0, color=MUTED, linewidth=0.8)
        panel.ax.set_xlim(-reach, reach)
        panel.ax.locator_params(axis="x", nbins=5)
    return figure


def _title(table: pd.DataFrame) -> str:
    name = named(table["predictor"].iloc[0], unit=True)
    return f"{name}: information value {table['iv'].sum():.2f}"


def _bin_names(table: pd.DataFrame) -> list[str]:
    return [
        f"{_shortened(label)} ({format_percent(share)})"
        for label, share in zip(table["bin"], table["share"], strict=True)
    ]


def _shortened(label: str) -> str:
    if len(label) <= LONGEST_BIN or ", " not in label[:LONGEST_BIN]:
        return label
    return label[:LONGEST_BIN].rpartition(", ")[0] + " and others"
