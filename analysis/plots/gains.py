"""Precision-recall, gains, lift and KS charts."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from analysis.plots.legends import add_legend
from analysis.plots.roc import draw_line
from analysis.plots.style import (
    INK,
    MUTED,
    SQUARE,
    styled_axes,
)

TAKEN = "Share of people, most event-like score first"


def draw_precision_recall(
    frame: pd.DataFrame, prevalence: float, label: str, title: str, ax: Axes | None
) -> Axes:
    """Draw ``precision`` against ``recall`` as the steps whose area is the average precision."""
    ax = styled_axes(ax, "Recall (sensitivity)", "Precision (positive predictive value)", SQUARE)
    ax.axhline(prevalence, color=MUTED, linewidth=0.8)
    recall, precision = frame["recall"].to_numpy(), frame["precision"].to_numpy()
    draw_line(ax, np.r_[0, recall], np.r_[precision[0], precision], label, drawstyle="steps-pre")
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
    add_legend(ax, title)
    return ax


def draw_gains(frame: pd.DataFrame, label: str, ax: Axes | None) -> Axes:
    """Draw the share of events ``captured`` against the ``share`` of people taken."""
    ax = _share_axes(ax, "Share of events captured")
    ax.plot([0, 1], [0, 1], color=MUTED, linewidth=0.8)
    draw_line(ax, frame["share"].to_numpy(), frame["captured"].to_numpy(), label)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)
    return ax


def draw_lift(frame: pd.DataFrame, label: str, ax: Axes | None) -> Axes:
    """Draw ``cumulative_lift`` against the ``share`` of people taken."""
    ax = _share_axes(ax, "Event rate so far, over the overall rate")
    ax.axhline(1, color=MUTED, linewidth=0.8)
    share, lift = frame["share"].to_numpy(), frame["cumulative_lift"].to_numpy()
    draw_line(ax, share, lift, label, marker="o" if len(frame) <= 25 else "", markersize=4)
    add_legend(ax)
    return ax


def draw_ks(frame: pd.DataFrame, label: str, ax: Axes | None) -> Axes:
    """Draw the shares of ``events`` and ``non_events`` reached, and the widest gap between them."""
    ax = _share_axes(ax, "Share of each outcome reached")
    share, events, non_events = (frame[name].to_numpy() for name in frame)
    draw_line(ax, share, events, "Events")
    draw_line(ax, share, non_events, "Non-events")
    widest = np.abs(events - non_events).argmax()
    ax.vlines(share[widest], non_events[widest], events[widest], INK, linewidth=1, label=label)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)
    return ax


def _share_axes(ax: Axes | None, ylabel: str) -> Axes:
    ax = styled_axes(ax, TAKEN, ylabel)
    ax.set_xlim(-0.01, 1.01)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax
