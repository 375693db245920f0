"""What matters in an additive model, its interactions, and the reasons for one risk."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from scipy.special import expit, logit

from analysis.core.formatting import format_percent
from analysis.plots.style import BLUE, INK, MUTED, RED, WIDE, plain, styled_axes

LABEL_WIDTH = 38
# From the finest to the coarsest: odds ratios above 1 to mark, with their reciprocals.
RATIO_TICKS = ((1.25, 1.5, 2), (1.5, 2, 3), (2, 5, 10), (3, 10, 30), (10, 100, 1_000, 10_000))
RISK_TICKS = (1e-4, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4)


def wrapped(text: object, width: int, lines: int = 2) -> str:
    """Fit a user's label into a few lines, cutting out its middle if need be."""
    words, room = " ".join(str(text).split()), width * lines
    while len(parts := _lines(words, max(width, 1))) > lines:
        room = min(room, len(words)) - 1
        words = words[: room // 2] + "…" + words[len(words) - (room - 1) // 2 :]
    return plain("\n".join(parts))


def _lines(words: str, width: int) -> list[str]:
    """Break after spaces and underscores, and within a word only if it is too long."""
    lines = [""]
    for piece in re.findall(rf"[^ _]{{0,{width - 1}}}[ _]|[^ _]{{1,{width}}}", words):
        if len((lines[-1] + piece).rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def mark_odds_ratios(axis: Axis, low: float, high: float) -> None:
    """Label an axis of log odds with odds ratios."""
    widest = np.exp(max(-low, high))
    above = next((ticks for ticks in RATIO_TICKS if widest < 1.4 * ticks[-1]), RATIO_TICKS[-1])
    ratios = [float(f"{1 / ratio:.2g}") for ratio in reversed(above)] + [1, *above]
    margin = 0.03 * (high - low)
    shown = [ratio for ratio in ratios if low - margin <= np.log(ratio) <= high + margin]
    axis.set_ticks(np.log(shown), [f"{ratio:,g}" for ratio in shown])


def _bars(labels: Sequence[Sequence[str]], xlabel: str, ax: Axes | None) -> Axes:
    """Give axes with a row for each bar, from the top down. A label has one part or two."""
    words = [
        " ×\n".join(wrapped(part, LABEL_WIDTH, 2 // len(parts)) for part in parts)
        for parts in labels
    ]
    row = 0.4 if any("\n" in word for word in words) else 0.28
    ax = styled_axes(ax, size=(WIDE[0], 1.0 + row * max(len(words), 2)))
    ax.set_xlabel(wrapped(xlabel, 50), color=INK, fontsize=11)
    ax.set_yticks(np.arange(len(words)), words, fontsize=9.5)
    ax.set_ylim(len(words) - 0.4, -0.6)
    ax.grid(axis="y", visible=False)
    return ax


def draw_importance(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a bar for each term's ``importance``."""
    ax = _bars(
        [term.split(" × ", 1) for term in table.index], "Standard deviation of its log odds", ax
    )
    ax.barh(np.arange(len(table)), table["importance"], height=0.62, color=BLUE)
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
    ax = _bars([["Baseline"], *(label for label, _ in steps), ["This risk"]], xlabel, ax)
    rows = np.arange(1, len(steps) + 1)
    ax.barh(rows, sizes, 0.62, stops[:-1], color=[RED if size > 0 else BLUE for size in sizes])
    ax.vlines(stops, np.append(0, rows), np.append(rows, len(steps) + 1), MUTED, linewidth=0.7)
    ax.plot(stops[[0, -1]], [0, len(steps) + 1], "o", color=INK)
    words = [
        format_percent(expit(baseline)),
        *(f"odds × {np.exp(size):.2f}" for size in sizes),
        format_percent(expit(stops[-1])),
    ]
    rights = [stops[0], *np.maximum(stops[:-1], stops[1:]), stops[-1]]
    for row, (word, right) in enumerate(zip(words, rights, strict=True)):
        ax.annotate(word, (right, row), (6, 0), textcoords="offset points", va="center", size=9)
    span = max(np.ptp(stops), 0.8)
    low, high = stops.min() - 0.1 * span, stops.min() + 1.45 * span
    risks = _risk_ticks(low, high)
    ax.set_xticks(logit(risks), [f"{100 * risk:.4g}%" for risk in risks])
    ax.set_xlim(low, high)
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
    """Draw a grid of log odds as coloured cells, each with its odds ratio."""
    ax = styled_axes(ax, size=(WIDE[0], 1.6 + 0.32 * max(len(table), 4)))
    ax.set_xlabel(wrapped(table.columns.name, 50), color=INK, fontsize=11)
    ax.set_ylabel(wrapped(table.index.name, 26), color=INK, fontsize=11)
    values = table.to_numpy()
    widest = max(np.abs(values).max(), np.log(2))
    image = ax.imshow(values, "RdBu_r", vmin=-widest, vmax=widest, aspect="auto", origin="lower")
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if abs(value) > 0.6 * widest else INK
        words = f"{np.exp(value):.2g}" if value < np.log(99) else f"{np.exp(value):.0f}"
        ax.text(column, row, words, ha="center", va="center", color=colour, fontsize=8)
    across = [_node_label(node) for node in table.columns]
    ax.set_xticks(np.arange(len(across)), across, fontsize=9)
    if max(map(len, across)) * len(across) > 48:
        ax.set_xticklabels(across, rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(np.arange(len(table)), [_node_label(node) for node in table.index], fontsize=9)
    ax.grid(visible=False)
    bar = ax.figure.colorbar(image, ax=ax, label="Odds ratio beyond the two curves")
    mark_odds_ratios(bar.ax.yaxis, -widest, widest)
    bar.ax.set_ylim(-widest, widest)
    return ax


def _node_label(node: object) -> str:
    if isinstance(node, float):
        return f"{node:,.0f}" if abs(node) >= 10_000 else f"{node:.4g}"
    return str(node.date()) if isinstance(node, pd.Timestamp) else wrapped(node, 20, 1)
