"""Decision curves."""

import pandas as pd
from matplotlib.axes import Axes

from analysis.core.formatting import format_level
from analysis.plots.labels import plain
from analysis.plots.legends import add_legend
from analysis.plots.style import (
    MUTED,
    series_style,
    styled_axes,
)


def draw_decision_curves(table: pd.DataFrame, level: float, ylabel: str, ax: Axes | None) -> Axes:
    """Draw each model's net benefit beside that of treating all and treating none."""
    ax = styled_axes(ax, "Threshold risk", ylabel)
    curves = list(table.groupby("model", sort=False))
    first = curves[0][1]
    marker = "o" if len(first) < 5 else None
    for position, (name, curve) in enumerate(curves):
        style, label = series_style(position), plain(name)
        if len(curves) == 1:
            band = curve["threshold"], curve["ci_low"], curve["ci_high"]
            ax.fill_between(*band, color=style["color"], alpha=0.13, linewidth=0)
            label += f", {format_level(level)} band"
        ax.plot(curve["threshold"], curve["estimate"], label=label, marker=marker, **style)
    everyone = first["threshold"], first["treat_all"]
    ax.plot(*everyone, color=MUTED, linewidth=1.2, marker=marker, label="Treat all")
    ax.axhline(0, color=MUTED, linewidth=1.2, linestyle=(0, (2, 2)), label="Treat none")
    # Treating all falls without bound, and only the part near and above zero matters.
    top = 1.08 * max(table[["ci_high", "estimate", "treat_all"]].max(axis=None), 1e-4)
    ax.set(xlim=(0, None), ylim=(-0.15 * top, top))
    add_legend(ax)
    return ax
