"""What can be measured on any drawn curve: an area, a partial area, or a height."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import SettingError
from analysis.discrimination.arguments import as_shares, one_of
from analysis.discrimination.tally import rates, tally_area, walk

OTHER_AXIS = {"specificity": "sensitivity", "sensitivity": "specificity"}


def _along(axis: str, tallies: Floats) -> Floats:
    """Reversing a tally swaps the classes and the direction, and so the two axes."""
    return tallies if axis == "specificity" else tallies[..., ::-1]


@dataclass(frozen=True)
class WholeArea:
    """The AUC."""

    name = "AUC"

    def __call__(self, tallies: Floats) -> Floats:
        return tally_area(tallies)


@dataclass(frozen=True)
class PartialArea:
    """The area over a range of specificity or sensitivity, raw or as McClish (1989) scales it."""

    axis: str
    low: float
    high: float
    standardize: bool

    @classmethod
    def read(cls, specificity: Any, sensitivity: Any, standardize: bool) -> "PartialArea":
        """Check a range, whose ends may come in either order."""
        axis, given = one_of(specificity=specificity, sensitivity=sensitivity)
        ends = as_shares(axis, given)
        if len(ends) != 2 or ends[0] == ends[1]:
            raise SettingError(f"{axis} must be a range such as (0.9, 1.0), not {given!r}.")
        return cls(axis, float(ends.min()), float(ends.max()), standardize)

    @property
    def name(self) -> str:
        """Say which form this is, and over what range."""
        form = "standardized" if self.standardize else "raw"
        return f"partial AUC ({form}, {self.axis} {self.low:g} to {self.high:g})"

    @property
    def chance(self) -> float:
        """Give the value for the diagonal."""
        return 0.5 if self.standardize else self._under_diagonal()

    def _under_diagonal(self) -> float:
        return (self.high - self.low) * (1 - (self.low + self.high) / 2)

    def __call__(self, tallies: Floats) -> Floats:
        areas = walk(_along(self.axis, tallies), 1 - np.array([self.high, self.low]))[1]
        raw, least = areas[..., 1] - areas[..., 0], self._under_diagonal()
        return (1 + (raw - least) / (self.high - self.low - least)) / 2 if self.standardize else raw

    def placements(self, tally: Floats) -> Floats:
        """Give each cell's part in the raw area, up to a constant for each class.

        These are DeLong's placement values, held within the stretch of curve that counts.
        """
        tally, stops = _along(self.axis, tally), 1 - np.array([self.high, self.low])
        tpr, fpr = rates(tally)
        parts = _mean_within(tpr, *walk(tally, stops)[0]), -_mean_within(fpr, *stops)
        return _along(self.axis, np.column_stack(parts).ravel())


def _mean_within(rising: Floats, low: float, high: float) -> Floats:
    """Average, over each step from one value to the next, the value held between two limits."""
    held, steps = rising.clip(low, high), np.diff(rising)
    beyond = np.diff(np.maximum(rising, high))
    extra = np.diff(held) * (np.diff(held) / 2 + beyond)
    return held[:-1] + extra / np.where(steps > 0, steps, 1)


@dataclass(frozen=True, eq=False)
class Height:
    """The sensitivity at fixed specificities, or the reverse, read off the drawn curve."""

    axis: str
    values: Floats

    @property
    def name(self) -> str:
        """Say what is read off, and where."""
        return f"{OTHER_AXIS[self.axis]} at {self.axis} {self.values[0]:g}"

    def __call__(self, tallies: Floats) -> Floats:
        return walk(_along(self.axis, tallies), 1 - self.values)[0]


Quantity = WholeArea | PartialArea | Height


def read_quantity(specificity: Any, sensitivity: Any, standardize: bool) -> Quantity:
    """Take a range for a partial area, one number for a height, and nothing for the AUC."""
    if standardize or np.ndim(specificity) or np.ndim(sensitivity):
        return PartialArea.read(specificity, sensitivity, standardize)
    if specificity is None and sensitivity is None:
        return WholeArea()
    axis, given = one_of(specificity=specificity, sensitivity=sensitivity)
    return Height(axis, as_shares(axis, given))
