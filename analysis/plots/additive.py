"""What matters in an additive model, its interactions, and the reasons for one risk."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from scipy.special import expit, logit

from analysis.core.formatting import format_percent
from analysis.core.labels import named
from analysis.plots.fonts import TEXT_SIZE, offer_fonts, text_width
from analysis.plots.labels import plain
from analysis.plots.layout import plot_width
from analysis.plots.rows import label_rows, write_beside
from analysis.plots.style import BLUE, INK, MUTED, RED, label_x, styled_axes
from analysis.plots.ticks import LABEL_GAP, space_ticks

# From the finest to the coarsest: odds ratios above 1 to mark, with their reciprocals.
RATIO_TICKS = ((1.25, 1.5, 2), (1.5, 2, 3), (2, 5, 10), (3, 10, 30), (10, 100, 1_000, 10_000))
# In points, to hold an odds ratio.
NARROWEST_CELL = 26
RISK_TICKS = (1e-4, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4)


def mark_odds_ratios(axis: Axis, low: float, high: float, most: int = 9) -> None:
    """Label an axis of log odds with odds ratios: every other one, if there are over ``most``."""
    widest = np.exp(max(-low, high))
    above = next((ticks for ticks in RATIO_TICKS if widest < 1.4 * ticks[-1]), RATIO_TICKS[-1])
    ratios = [float(f"{1 / ratio:.2g}") for ratio in reversed(above)] + [1, *above]
    margin = 0.03 * (high - low)
    shown = [ratio for ratio in ratios if low - margin <= np.log(ratio) <= high + margin]
    if len(shown) > most:
        shown = shown[shown.index(1) % 2 :: 2]
    axis.set_ticks(np.log(shown), [f"{ratio:,g}" for ratio in shown])


def draw_importance(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a bar for each term's ``importance``."""
    ax = styled_axes(ax, "Standard deviation of its log odds")
    ax.barh(label_rows(ax, map(named, table.index)), table["importance"], height=0.62, color=BLUE)
    space_ticks(ax)
    return ax


def draw_explanation(
    steps: Sequence[tuple[Sequence[str], float]],
    baseline: float,
    xlabel: str,
    ax: Axes | None = None,
) -> Axes:
    """Draw steps in log odds from the baseline to a risk, on an axis marked in probabilities."""
    sizes = np.array([size for _, size in steps])
    stops = baseline + np.append(0, np.cumsum(sizes))
    ax = styled_axes(ax, xlabel)
    names = ["Baseline", *(" × ".join(map(named, label)) for label, _ in steps), "This risk"]
    rows = label_rows(ax, names, share=0.4)
    colours = [RED if size > 0 else BLUE for size in sizes]
    ax.barh(rows[1:-1], sizes, 0.62, stops[:-1], color=colours)
    ax.vlines(stops, rows[:-1], rows[1:], MUTED, linewidth=0.7)
    ax.plot(stops[[0, -1]], rows[[0, -1]], "o", color=INK)
    words = [
        format_percent(expit(baseline)),
        *(f"odds × {np.exp(size):.2f}" for size in sizes),
        format_percent(expit(stops[-1])),
    ]
    write_beside(ax, rows, words)
    span = max(np.ptp(stops), 0.8)
    low, high = stops.min() - 0.1 * span, stops.min() + 1.1 * span
    risks = _risk_ticks(low, high)
    ax.set_xticks(logit(risks), [f"{100 * risk:.4g}%" for risk in risks])
    ax.set_xlim(low, high)
    space_ticks(ax)
    return ax


def _risk_ticks(low: float, high: float) -> list[float]:
    """Choose round risks that are far enough apart to be read."""
    chosen: list[float] = []
    for risk in [*RISK_TICKS, 0.5, *(1 - risk for risk in reversed(RISK_TICKS))]:
        is_clear = not chosen or logit(risk) - logit(chosen[-1]) > (high - low) / 9
        if low <= logit(risk) <= high and is_clear:
            chosen.append(risk)
    return chosen


def draw_interaction(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a grid of log odds as coloured cells, each with its odds ratio where that fits."""
    # The side that needs more room goes down the vertical axis.
    if _room_for(table.columns) > _room_for(table.index):
        table = table.T
    ax, values = styled_axes(ax), table.to_numpy()
    names = [_node_label(node) for node in table.index]
    rows = label_rows(
        ax, names, headings=[named(table.index.name, unit=True)] * len(table), share=0.36
    )
    edges = np.r_[rows[0] - 0.5, (rows[1:] + rows[:-1]) / 2, ax.get_ylim()[0]]
    widest = max(np.abs(values).max(), np.log(2))
    across = np.arange(values.shape[1] + 1) - 0.5
    mesh = ax.pcolormesh(across, edges, values, cmap="RdBu_r", vmin=-widest, vmax=widest)
    ax.grid(visible=False)
    cell = plot_width(ax) / values.shape[1]
    if cell < NARROWEST_CELL:
        bar = ax.figure.colorbar(mesh, ax=ax, label="Odds ratio")
        mark_odds_ratios(bar.ax.yaxis, -widest, widest)
        bar.ax.set_ylim(-widest, widest)
    else:
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if abs(value) > 0.6 * widest else INK
            words = f"{np.exp(value):.2g}" if value < np.log(99) else f"{np.exp(value):.0f}"
            ax.text(
                column,
                float(rows[row]),
                words,
                ha="center",
                va="center",
                color=colour,
                size=TEXT_SIZE,
            )
    _label_columns(ax, table.columns, cell)
    return ax


def _label_columns(ax: Axes, nodes: pd.Index, cell: float) -> None:
    """Name the columns, or number them and give a key if they are levels too wide to name."""
    labels, title = [_node_label(node) for node in nodes], named(nodes.name, unit=True)
    are_levels = all(isinstance(node, str) for node in nodes)
    if are_levels and max(map(text_width, labels)) + LABEL_GAP > cell:
        title += "".join(f"\n{number}: {label}" for number, label in enumerate(labels, 1))
        labels = [str(number + 1) for number in range(len(labels))]
    ax.set_xticks(np.arange(len(labels)), [plain(label) for label in labels])
    offer_fonts(ax.get_xticklabels())
    space_ticks(ax)
    label_x(ax, title, 0.85 * plot_width(ax))


def _room_for(nodes: pd.Index) -> float:
    """Levels need all their names, where numbers can do with a few."""
    return sum(text_width(node) for node in nodes if isinstance(node, str)) + len(nodes)


def _node_label(node: object) -> str:
    if isinstance(node, float):
        return f"{node:,.0f}" if abs(node) >= 10_000 else f"{node:.4g}"
    return str(node.date() if isinstance(node, pd.Timestamp) else node)
