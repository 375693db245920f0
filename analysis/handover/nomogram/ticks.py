"""Where to mark a curve of points, so that it can be read with a ruler."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.discrimination.explorer.thresholds import roundest
from analysis.handover.fields import Field, round_step

# All of these are in points, of which the longest scale has 100.
# A curve that turns back by less is read as if it did not.
LEAST_TURN = 1.0
# How far a straight line between two ticks may stray from the curve.
MOST_ERROR = 0.75
# A turn is marked at the roundest number whose points are this near the extreme.
NEAR_TURN = 0.2
LEAST_GAP, GAP_A_CHARACTER, WIDEST_GAP = 5.5, 2.3, 20.0
DAYS_A_YEAR = 365.25


@dataclass(frozen=True, eq=False)
class Curve:
    """A column's points on a fine grid of its values."""

    field: Field
    values: Floats
    points: Floats

    def points_at(self, values: Floats | list[float]) -> Floats:
        """Interpolate."""
        return np.interp(values, self.values, self.points)

    def turns(self) -> list[float]:
        """Give the two ends, and between them each value at which the curve turns back."""
        turns, lowest, highest, direction = [], 0, 0, 0
        for place, points in enumerate(self.points):
            lowest = place if points < self.points[lowest] else lowest
            highest = place if points > self.points[highest] else highest
            if direction <= 0 and points - self.points[lowest] > LEAST_TURN:
                if direction:
                    turns.append(lowest)
                direction, highest = 1, place
            elif direction >= 0 and self.points[highest] - points > LEAST_TURN:
                if direction:
                    turns.append(highest)
                direction, lowest = -1, place
        rounded = [
            self._roundest_near(place, np.abs(self.points - self.points[place]) <= NEAR_TURN)
            for place in turns
        ]
        return sorted({self.values[0], *rounded, self.values[-1]})

    def ticks(self, low: float, high: float) -> list[float]:
        """Mark a part that runs one way: evenly, and then more closely where it bends."""
        ticks = [low, *self._even_ticks(low, high), high]
        place = 0
        while place < len(ticks) - 1:
            extra = self._tick_between(ticks[place], ticks[place + 1])
            if extra is None:
                place += 1
            else:
                ticks.insert(place + 1, extra)
        return ticks

    def _even_ticks(self, low: float, high: float) -> list[float]:
        """Take the finest round step at which the labels have room."""
        chosen: list[float] = []
        step = round_step(high - low)
        while step >= 1 or not self.field.is_whole:
            inner = [own for own in self._multiples(step, low, high) if low < own < high]
            longest = max((len(self.field.write(own)) for own in inner), default=0)
            gap = max(LEAST_GAP, GAP_A_CHARACTER * longest)
            points = self.points_at(inner)
            if (np.abs(np.diff(points)) < gap).any():
                break
            clearance = np.abs(points[:, None] - self.points_at([low, high])).min(axis=1)
            chosen = [own for own, room in zip(inner, clearance, strict=True) if room >= gap / 2]
            step = round_step(0.9 * step)
        return chosen

    def _multiples(self, step: float, low: float, high: float) -> list[float]:
        if self.field.kind != "date":
            counts = range(math.ceil(low / step), math.floor(high / step) + 1)
            return [float(f"{count * step:.12g}") for count in counts]
        # The first days of years or of months, where the step is that long.
        unit, days = ("Y", DAYS_A_YEAR) if step >= 200 else ("M", DAYS_A_YEAR / 12)
        if step < 20:
            unit, days = "D", 1
        first, last = np.array([low, high]).astype("datetime64[D]").astype(f"datetime64[{unit}]")
        starts = np.arange(first, last + 1, max(round(step / days), 1))
        return starts.astype("datetime64[D]").astype(np.float64).tolist()

    def _tick_between(self, low: float, high: float) -> float | None:
        inside = (low < self.values) & (self.values < high)
        if not inside.any():
            return None
        ends = self.points_at([low, high])
        errors = np.abs(self.points - np.interp(self.values, [low, high], ends)) * inside
        gap = abs(ends[1] - ends[0])
        if errors.max() > MOST_ERROR:
            return self._roundest_near(int(errors.argmax()), errors >= 0.75 * errors.max())
        central = inside & (np.abs(self.points - ends.mean()) <= gap / 5)
        widest = max(WIDEST_GAP, 3 * GAP_A_CHARACTER * len(self.field.write(high)))
        if gap > widest and central.any():
            return self._roundest_near(int(central.argmax()), central)
        return None

    def _roundest_near(self, place: int, serves: np.ndarray) -> float:
        """Give the roundest value in the unbroken run of those that serve, around a place."""
        first = last = place
        while first > 0 and serves[first - 1]:
            first -= 1
        while last < len(serves) - 1 and serves[last + 1]:
            last += 1
        return roundest(math.nextafter(self.values[first], -math.inf), self.values[last])
