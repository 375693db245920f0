"""A nomogram, laid out so that no two labels meet. Lengths are in typographic points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.plots.fonts import offer_fonts, text_height, text_width
from analysis.plots.labels import as_written, wrapped
from analysis.plots.layout import EDGE, FIGURE_WIDTH, INCH
from analysis.plots.style import FAINT, INK, MUTED, TEXT

# Where the scales start and end.
LEFT, RIGHT = 20.0, FIGURE_WIDTH - 20.0
LABEL_WIDTH = 105.0
TICK, SPACE, BETWEEN = 3.5, 5.0, 9.0
# Bold letters are this much wider.
BOLD = 1.18


@dataclass(frozen=True)
class Tick:
    """A labelled place on a scale, in points. ``value`` is the number that it stands for."""

    label: str
    position: float
    value: float = math.nan


@dataclass(frozen=True)
class Scale:
    """One line of a nomogram.

    Attributes
    ----------
    conditions
        To whom it applies, if not to everybody.
    part
        Which of the predictor's values it holds, if not all.
    group
        Scales of one group stand under one heading, and a person reads just one of them.
    is_continuous
        Whether there are values between its ticks.
    """

    title: str
    ticks: tuple[Tick, ...]
    conditions: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    part: str = ""
    is_continuous: bool = False


@dataclass(frozen=True)
class _Label:
    text: str
    x: float
    is_above: bool = True

    @property
    def extent(self) -> tuple[float, float]:
        """Centred on its tick, unless it would leave the figure."""
        width = text_width(as_written(self.text))
        start = min(max(self.x - width / 2, EDGE), FIGURE_WIDTH - EDGE - width)
        return start, start + width


def draw_nomogram(
    scales: Sequence[Scale], totals: tuple[float, float], base: str, risks: Scale, footnote: str
) -> Axes:
    """Draw the points, the predictors' scales, the total, and the risk that it stands for."""
    ax = plt.figure().add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    positions = [0.0, *(tick.position for scale in scales for tick in scale.ticks)]
    points, minor = _ruler("Points", min(positions), max(positions))
    sheet = _Sheet(ax, points)
    top = sheet.draw([points], minor)
    for _, together in groupby(scales, lambda scale: scale.group):
        sheet.draw(list(together))
    guides = [sheet.x(tick.position) for tick in points.ticks]
    ax.vlines(guides, top, sheet.y - BETWEEN / 2, color=FAINT, linewidth=0.6, zorder=0)

    total, minor = _ruler(f"Total points, {base}" if base else "Total points", *totals)
    sheet = _Sheet(ax, total, sheet.y + SPACE)
    sheet.draw([total], minor)
    if risks.ticks:
        sheet.draw([risks])
    if footnote:
        sheet.write(footnote, color=MUTED)
        sheet.y += EDGE
    ax.set(xlim=(0, FIGURE_WIDTH), ylim=(sheet.y, 0))
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.set_size_inches(FIGURE_WIDTH / INCH, sheet.y / INCH)
    offer_fonts(ax.texts)
    return ax


def _ruler(title: str, low: float, high: float) -> tuple[Scale, list[float]]:
    """Give an even scale that covers a range, and its unlabelled marks."""
    locator = MaxNLocator(11, steps=[1, 2, 5, 10], integer=True)
    major = np.asarray(locator.tick_values(round(low, 6), round(high, 6)))
    ticks = tuple(Tick(f"{value + 0.0:g}".replace("-", "−"), value) for value in major)
    parts = 4 if f"{major[1] - major[0]:e}".startswith("2") else 5
    if major[1] - major[0] < 5:
        parts = round(major[1] - major[0])
    minor = np.linspace(major[0], major[-1], parts * (len(major) - 1) + 1)
    return Scale(title, ticks, is_continuous=True), minor.tolist()


class _Sheet:
    """Draws scales down the page, against one ruler."""

    def __init__(self, ax: Axes, ruler: Scale, y: float = EDGE) -> None:
        self.ax, self.y = ax, y
        self.low, self.high = ruler.ticks[0].position, ruler.ticks[-1].position

    def x(self, position: float) -> float:
        return LEFT + (RIGHT - LEFT) * (position - self.low) / (self.high - self.low)

    def draw(self, scales: list[Scale], minor: Sequence[float] = ()) -> float:
        """Draw the scales of one group, and give the height of the last one's line."""
        self.write(scales[0].title, weight="bold")
        for conditions, alike in groupby(scales, lambda scale: scale.conditions):
            if conditions:
                self.write(", ".join(conditions), color=MUTED, style="italic")
            for scale in alike:
                labels = [_Label(tick.label, self.x(tick.position)) for tick in scale.ticks]
                row = _of_numbers(labels) if scale.is_continuous else _of_names(labels)
                line = self._row(row) if row else self._list(labels)
        marks = [self.x(position) for position in minor]
        self.ax.vlines(marks, line - TICK / 1.7, line, color=INK, linewidth=0.5)
        self.y += BETWEEN - SPACE
        return line

    def write(self, words: str, **style: Any) -> None:
        """Write a heading or a note across the page."""
        text = wrapped(words, (FIGURE_WIDTH - 2 * EDGE) / BOLD)
        ground = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        self.ax.text(EDGE, self.y, text, va="top", bbox=ground, **TEXT | style)
        self.y += text_height(text) + 1

    def _list(self, labels: list[_Label]) -> float:
        """Give each name a row of its own, with a dot at its points."""
        for label in sorted(labels, key=lambda label: label.x):
            is_left = label.x > FIGURE_WIDTH / 2
            room = label.x if is_left else FIGURE_WIDTH - label.x
            text = wrapped(label.text, room - SPACE - EDGE)
            line = self.y + text_height(text) / 2 + 1
            self.ax.plot(label.x, line, "o", color=INK, markersize=TICK)
            side, x = ("right", label.x - SPACE) if is_left else ("left", label.x + SPACE)
            self.ax.text(x, line, text, va="center", ha=side, **TEXT)
            self.y += text_height(text) + 2
        self.y += SPACE
        return line

    def _row(self, labels: list[_Label]) -> float:
        def room(*, is_above: bool) -> float:
            texts = [own.text for own in labels if own.is_above == is_above]
            return max((TICK + 1 + text_height(text) for text in texts), default=0)

        line = self.y + room(is_above=True)
        places = [own.x for own in labels]
        self.ax.hlines(
            line, min(places), max(places), color=INK, linewidth=0.9, capstyle="projecting"
        )
        tips = [line - TICK if own.is_above else line + TICK for own in labels]
        self.ax.vlines(places, line, tips, color=INK, linewidth=0.7)
        for label, tip in zip(labels, tips, strict=True):
            side, y = ("bottom", tip) if label.is_above else ("top", tip + 1.5)
            self.ax.text(sum(label.extent) / 2, y, label.text, va=side, ha="center", **TEXT)
        self.y = line + room(is_above=False) + SPACE
        return line


def _placed(label: _Label, row: list[_Label], space: float = SPACE) -> _Label | None:
    """Put a label above the line or else below it, wherever it is clear of the others."""
    start, end = label.extent
    for is_above in (True, False):
        others = [own.extent for own in row if own.is_above == is_above]
        if all(end + space <= low or high + space <= start for low, high in others):
            return replace(label, is_above=is_above)
    return None


def _of_numbers(labels: list[_Label]) -> list[_Label]:
    """Place the two ends first. A number that then has no room is left out."""
    row: list[_Label] = []
    for label in dict.fromkeys([labels[0], labels[-1], *labels]):
        if placed := _placed(label, row):
            row.append(placed)
    return row


def _of_names(labels: list[_Label]) -> list[_Label]:
    """Place every name along one line, or else none."""
    if len(labels) == 1 or any(text_width(own.text) > LABEL_WIDTH for own in labels):
        return []
    row: list[_Label] = []
    for label in sorted(labels, key=lambda label: label.x):
        # Names hold spaces of their own, so they need more between them.
        placed = _placed(replace(label, text=wrapped(label.text, LABEL_WIDTH)), row, 2 * SPACE)
        if placed is None:
            return []
        row.append(placed)
    return row
