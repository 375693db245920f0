"""The bootstrap's picture of over-fitting."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.formatting import format_number
from analysis.plots.legends import add_legend
from analysis.plots.style import (
    BLUE,
    INK,
    RED,
    styled_axes,
)

SAMPLES = {
    "auc_training": ("Resample's model on its own rows", BLUE),
    "auc_test": ("Resample's model on the original rows", RED),
}


def draw_optimism(replicates: pd.DataFrame, marks: Mapping[str, float], ax: Axes | None) -> Axes:
    """Draw histograms of the resamples' AUCs, with a line at each marked value."""
    ax = styled_axes(ax, "AUC", "Resamples")
    edges = np.histogram_bin_edges(replicates[list(SAMPLES)].dropna(), 50)
    for column, (label, colour) in SAMPLES.items():
        counts = np.histogram(replicates[column].dropna(), edges)[0]
        ax.stairs(counts, edges, fill=True, color=colour, alpha=0.45, label=label)
    for (label, value), dash in zip(marks.items(), ("--", "-"), strict=True):
        words = f"{label} {format_number(value)}"
        ax.axvline(value, color=INK, linestyle=dash, linewidth=1.3, label=words)
    add_legend(ax)
    return ax
