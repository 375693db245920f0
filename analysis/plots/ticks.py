"""Ticks along the horizontal axis whose labels never run together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import Locator

from analysis.core.arrays import Floats, Ints
from analysis.plots.fonts import text_width
from analysis.plots.layout import INCH, RIGHT_MARGIN

# The least space between two labels, in points.
LABEL_GAP = 7.0


class SpacedLocator(Locator):
    """Another locator's ticks, or every second or third of them if their labels would touch."""

    def __init__(self, ax: Axes) -> None:
        self._ax, self._locator = ax, ax.xaxis.get_major_locator()
        self._chosen: dict[tuple[float, ...], Any] = {}

    def __call__(self) -> Sequence[float]:
        """Choose once for each range and width, since matplotlib asks many times."""
        view = (*self._ax.get_xlim(), self._ax.bbox.width / self._ax.figure.dpi)
        if view not in self._chosen:
            self._chosen[view] = self._spaced()
        return self._chosen[view]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        """Leave limits to the other locator."""
        return self._locator.nonsingular(v0, v1)

    def _spaced(self) -> Any:
        ax, (low, high) = self._ax, sorted(self._ax.get_xlim())
        ticks, slack = np.asarray(self._locator()), 1e-9 * (high - low)
        ticks = ticks[(ticks >= low - slack) & (ticks <= high + slack)]
        pixels = ax.get_xaxis_transform().transform(np.column_stack([ticks, 0 * ticks]))[:, 0]
        labels = ax.xaxis.get_major_formatter().format_ticks(list(ticks))
        end = ax.bbox.x1 * INCH / ax.figure.dpi + RIGHT_MARGIN
        # The roundest tick is the one to keep: 0, or the 1 of an axis of ratios.
        roundness = [(len(f"{tick:.9g}"), abs(tick)) for tick in ticks.round(12) + 0.0]
        keep = roundness.index(min(roundness)) if len(ticks) else 0
        return ticks[clear_ticks(pixels * INCH / ax.figure.dpi, labels, end, keep)]


def clear_ticks(places: Floats, labels: Sequence[str], end: float, keep: int = 0) -> Ints:
    """Choose evenly spaced ticks whose labels neither touch nor pass ``end``, all in points."""
    halves = np.array([text_width(label) / 2 for label in labels])
    for step in range(1, len(places) + 1):
        kept = np.arange(keep % step, len(places), step)
        kept = kept[places[kept] + halves[kept] < end]
        needed = halves[kept][1:] + halves[kept][:-1] + LABEL_GAP
        if (np.abs(np.diff(places[kept])) >= needed).all():
            return kept
    return np.arange(0)


def space_ticks(ax: Axes) -> None:
    """Drop ticks of the horizontal axis as need be. Call it after the data are drawn."""
    ax.xaxis.set_major_locator(SpacedLocator(ax))
