"""From readings in log-odds to the lines of a nomogram, in points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import SettingError
from analysis.handover.nomogram.readings import Reading, Stretch
from analysis.handover.nomogram.ticks import Curve
from analysis.models.plain_terms import PlainTerms
from analysis.plots.nomogram import Scale, Tick

LONGEST_SCALE = 100
GRID = 401
# So few whole numbers are easier to find on one line than on a line for each direction.
FEW_VALUES = 9
# Log-odds that differ by less are the same.
FLAT = 1e-10


@dataclass(frozen=True)
class Chart:
    """The lines of a nomogram, and how their total gives the log-odds.

    Attributes
    ----------
    origin, per_point
        The log-odds are ``origin + per_point * total``.
    base
        The points that everybody starts with, which only a scorecard has.
    totals
        The lowest and the highest total.
    """

    scales: tuple[Scale, ...]
    origin: float
    per_point: float
    base: int
    totals: tuple[float, float]


@dataclass(frozen=True, eq=False)
class _Traced:
    """A reading's log-odds along each stretch, and at each named value that has any."""

    reading: Reading
    curves: list[tuple[Stretch, Floats, Floats]]
    named: list[Tick]

    @property
    def log_odds(self) -> list[float]:
        along = [value for _, _, own in self.curves for value in (own.min(), own.max())]
        return along + [tick.position for tick in self.named]


def chart_of(terms: PlainTerms, readings: Sequence[Reading]) -> Chart:
    """As in R's rms, each group's lowest value has 0 points, and the widest group spans 100.

    A scorecard keeps its own points.
    """
    traced = [_trace(reading) for reading in readings]
    groups: dict[tuple[str, ...], list[float]] = {}
    for own in traced:
        groups.setdefault(own.reading.group, []).extend(own.log_odds)
    if empty := [group for group, values in groups.items() if not values]:
        raise SettingError(f"The model gives no risk at those values of {' × '.join(empty[0])}.")
    widest = max((max(values) - min(values) for values in groups.values()), default=0)
    if widest < FLAT:
        raise SettingError("The model gives everybody the same risk, so it has no nomogram.")
    if card := terms.points:
        zeros = dict.fromkeys(groups, 0.0)
        origin, per_point = card.offset, card.per_point
        base = card.points(terms.intercept - card.offset)
    else:
        zeros = {group: min(values) for group, values in groups.items()}
        origin, per_point, base = terms.intercept + sum(zeros.values()), widest / LONGEST_SCALE, 0
    points = [(np.array(values) - zeros[group]) / per_point for group, values in groups.items()]
    totals = (base + sum(map(min, points)), base + sum(map(max, points)))
    scales = [
        scale for own in traced for scale in _scales(own, zeros[own.reading.group], per_point)
    ]
    return Chart(tuple(scales), origin, per_point, base, totals)


def _trace(reading: Reading) -> _Traced:
    curves = []
    for stretch in reading.stretches:
        values = _grid(reading, stretch)
        log_odds = reading.at(values)
        if (known := np.isfinite(log_odds)).any():
            curves.append((stretch, values[known], log_odds[known]))
    named = [Tick(choice.label, float(reading.at([choice.cell])[0])) for choice in reading.choices]
    return _Traced(reading, curves, [tick for tick in named if np.isfinite(tick.position)])


def _marks_every_tick(reading: Reading) -> bool:
    """Two stated numbers are a range, and more are the very ticks."""
    return len(reading.stated) > 2


def _grid(reading: Reading, stretch: Stretch) -> Floats:
    low, high = stretch.ends
    if _marks_every_tick(reading):
        inner = np.array(reading.stated)
    else:
        # A logarithm does most of its moving near the lower end.
        shares = np.concatenate([np.linspace(0, 1, GRID), np.geomspace(1e-6, 1, GRID)])
        inner = np.concatenate([low + (high - low) * shares, reading.knots])
        if reading.field.is_whole:
            inner = inner.round()
    margin = (high - low) * 1e-9
    return np.unique([low, *inner[(low + margin < inner) & (inner < high - margin)], high])


def _scales(traced: _Traced, zero: float, per_point: float) -> Iterator[Scale]:
    """Give a line for each part of the curve that runs one way, and one for all that is named."""
    reading, field = traced.reading, traced.reading.field
    held = tuple(f"{other.title} = {choice.label}" for other, choice in reading.held)

    def in_points(log_odds: Floats | float) -> Floats:
        return np.round((np.asarray(log_odds) - zero) / per_point, 9) + 0.0

    runs, named = [], []
    for stretch, values, log_odds in traced.curves:
        if np.ptp(log_odds) < FLAT:
            named.append(Tick(_interval(reading, stretch), float(in_points(log_odds[0]))))
            continue
        curve = Curve(field, values, in_points(log_odds))
        turns = _turns_among(values, log_odds) if _marks_every_tick(reading) else curve.turns()
        is_short = field.is_whole and not reading.stated and np.ptp(values) < FEW_VALUES
        if len(turns) > 2 and is_short and (values % 1 == 0).all():
            named += map(Tick, map(field.write, values), curve.points.tolist(), values)
            continue
        for low, high in pairwise(turns):
            stated = values[(low <= values) & (values <= high)].tolist()
            marked = stated if _marks_every_tick(reading) else curve.ticks(low, high)
            points = in_points(reading.at(marked)).tolist()
            labels = [_number(reading, stretch, value) for value in marked]
            runs.append(tuple(map(Tick, labels, points, marked)))
    named += [Tick(tick.label, float(in_points(tick.position))) for tick in traced.named]
    has_parts = len(runs) + bool(named) > 1
    for ticks in runs:
        part = f"{ticks[0].label} to {ticks[-1].label}" if has_parts else ""
        yield Scale(field.title, ticks, held, reading.group, part, is_continuous=True)
    if named:
        part = "other values" if has_parts else ""
        yield Scale(field.title, tuple(named), held, reading.group, part)


def _turns_among(values: Floats, log_odds: Floats) -> list[float]:
    directions = np.sign(np.diff(log_odds))
    return [values[0], *values[1:-1][np.diff(directions) != 0], values[-1]]


def _number(reading: Reading, stretch: Stretch, value: float) -> str:
    if stretch.low_is_open and value == stretch.ends[0]:
        return f"> {reading.field.write(stretch.low)}"
    if stretch.high_is_open and value == stretch.ends[1]:
        return f"< {reading.field.write(stretch.high)}"
    return reading.field.write(value)


def _interval(reading: Reading, stretch: Stretch) -> str:
    """Name numbers that all have the same points."""
    if label := reading.bin_label(stretch.low):
        return label
    low, high = map(reading.field.write, (stretch.low, stretch.high))
    is_first, is_last = stretch is reading.stretches[0], stretch is reading.stretches[-1]
    if stretch.low == stretch.high and is_first == is_last:
        return low
    if is_first and not is_last:
        return f"{'<' if stretch.high_is_open else '≤'} {high}"
    if is_last and not is_first:
        return f"{'>' if stretch.low_is_open else '≥'} {low}"
    return " to ".join(_number(reading, stretch, end) for end in stretch.ends)
