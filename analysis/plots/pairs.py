"""Pictures that show why the area under a ROC curve is a share of pairs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from analysis.core.arrays import Floats
from analysis.plots.fonts import TEXT_SIZE
from analysis.plots.legends import add_legend
from analysis.plots.roc import draw_roc
from analysis.plots.style import (
    BLUE,
    INK,
    MUTED,
    RED,
    SQUARE,
    TEXT,
    styled_axes,
)

WON, TIED, LOST = "#cfe3f7", "#fde9c0", "white"
MOST_LABELS = 15


def draw_scores(patients: Floats, healthy: Floats, threshold: float) -> Axes:
    """Draw a dot for each person, stacked where they crowd, and a threshold."""
    ax = styled_axes(None, "Test score", height=180)
    everyone = np.concatenate([patients, healthy])
    width, floor = np.ptp(everyone) / 55 or 1.0, 0.0
    for scores, name, colour in ((healthy, "Healthy", BLUE), (patients, "Patients", RED)):
        height = pd.Series(scores).groupby(np.floor(scores / width)).cumcount().to_numpy()
        ax.scatter(scores, floor + height, s=16, color=colour, label=f"{name} ({len(scores):,})")
        floor += 1.15 * height.max() + 2
    ax.axvline(threshold, color=INK, linestyle="--", linewidth=1, label=f"Threshold {threshold:g}")
    ax.set(yticks=[], ylim=(-1, floor))
    ax.spines["left"].set_visible(False)
    add_legend(ax)
    return ax


def draw_area(curve: pd.DataFrame, sensitivity: float, specificity: float, label: str) -> Axes:
    """Draw a curve, shade the area under it and mark one point."""
    ax = draw_roc([("ROC curve", curve)], None, "")
    ax.fill_between(*ax.lines[-1].get_data(), color=WON, linewidth=0, zorder=0)
    ax.plot(1 - specificity, sensitivity, "o", color=INK, clip_on=False, label=label)
    add_legend(ax)
    return ax


def draw_rectangles(beaten: Floats, n_healthy: int) -> Axes:
    """Draw a rectangle for each patient, as wide as the share of healthy people ``beaten``."""
    ax = styled_axes(None, "1 − specificity", "Sensitivity")
    edges, starts = np.linspace(0, 1, len(beaten) + 1), 1 - beaten / n_healthy
    end = min(1.0, max(1.8 * starts.max(), 0.05))
    few = len(beaten) <= MOST_LABELS
    outline = 0.6 if len(beaten) <= 60 else 0
    ax.barh(
        edges[:-1], 1 - starts, 1 / len(beaten), starts, align="edge", fc=WON, ec=BLUE, lw=outline
    )
    ax.step(np.r_[0, starts, 1], np.r_[edges, 1], where="post", color=RED, linewidth=2)
    for count, bottom, top in zip(beaten, edges, edges[1:], strict=False) if few else ():
        words = f"beats {count:,g} of {n_healthy:,}" + (" →" if end < 1 else "")
        ax.text(0.985 * end, (bottom + top) / 2, words, ha="right", va="center", color=INK)
    ax.set(xlim=(-0.01 * end, end), ylim=(0, 1.01))
    ax.grid(False)
    return ax


def draw_tests(curves: Mapping[str, pd.DataFrame], areas: Mapping[str, float]) -> Axes:
    """Overlay curves, with their areas in the legend."""
    return draw_roc([(f"{name}: {areas[name]:.3f}", curves[name]) for name in curves], None, "")


def draw_pair_grid(camp: pd.DataFrame, curve: pd.DataFrame) -> Axes:
    """Draw a cell for each pair in a camp, highest scores first, and lay its curve over them."""
    patients, healthy = (np.sort(camp["score"][camp["ill"] == ill])[::-1] for ill in ("yes", "no"))
    ax = styled_axes(None, "1 − specificity", "Sensitivity", SQUARE)
    kinds = {1: ("won", WON), 0: ("tied", TIED), -1: ("lost", LOST)}
    results = np.sign(np.subtract.outer(patients, healthy))
    height, width = 1 / len(patients), 1 / len(healthy)
    for (row, column), result in np.ndenumerate(results):
        word, colour = kinds[int(result)]
        x, y = column * width, row * height
        ax.add_patch(Rectangle((x, y), width, height, fc=colour, ec=MUTED, linewidth=0.6))
        place = x + width / 2, y + height / 2
        backing = {"fc": colour, "ec": "none", "pad": 1.5}
        ax.text(*place, word, ha="center", va="center", color=INK, bbox=backing, zorder=4)
    corners = 1 - curve["specificity"], curve["sensitivity"]
    ax.plot(*corners, color=RED, lw=3, clip_on=False, label="ROC curve")

    top, right = ax.secondary_xaxis("top"), ax.secondary_yaxis("right")
    for side, axis, scores in ((top, top.xaxis, healthy), (right, right.yaxis, patients)):
        middles = (np.arange(len(scores)) + 0.5) / len(scores)
        axis.set_ticks(middles, [f"{score:g}" for score in scores])
        side.tick_params(length=0, labelsize=TEXT_SIZE)
        side.spines[:].set_visible(False)
    top.set_xlabel("Healthy person’s score", **TEXT)
    right.set_ylabel("Patient’s score", **TEXT)
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    ax.grid(False)
    add_legend(ax)
    return ax


def draw_running_share(points: Floats, area: float) -> Axes:
    """Draw the mean so far of each row of ``points``, a pair to a column, against the AUC."""
    ax = styled_axes(None, "Pairs drawn so far", "Share won by the patient")
    drawn = np.unique(np.geomspace(min(10, points.shape[1]), points.shape[1], 300).round())
    shares = np.cumsum(points, axis=1)[:, drawn.astype(int) - 1] / drawn
    others = ax.plot(drawn, shares[1:].T, color=MUTED, linewidth=0.7, alpha=0.55)
    others[0].set_label("Other runs")
    ax.plot(drawn, shares[0], color=RED, linewidth=1.8, label="Our run")
    ax.axhline(area, color=INK, linestyle="--", linewidth=1, label="The AUC")
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)
    return ax
