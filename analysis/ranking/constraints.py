"""Bounds, linear constraints and starts, as users write them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import SettingError, listing, unknown

# One (low, high) for all, a pair for each, a mapping from some names to pairs, or SciPy's Bounds.
Bounds = Any
# A list of (multipliers, low, high), or of scipy.optimize.LinearConstraint.
LinearConstraints = Any
# A number for each coefficient, or a mapping from some names to numbers; the rest are 0.
Vector = Any


@dataclass(frozen=True, eq=False)
class Constraints:
    """``lower <= matrix @ w <= upper``. The first rows are the identity, for the bounds."""

    matrix: Floats
    lower: Floats
    upper: Floats

    def hold(self, coefficients: Floats) -> bool:
        """Say whether the bounds hold exactly, and the other rows but for rounding."""
        terms = self.matrix * coefficients
        leeway = 1e-9 * np.abs(terms).sum(axis=1)
        leeway[: len(coefficients)] = 0
        values = terms.sum(axis=1)
        return bool(((self.lower - leeway <= values) & (values <= self.upper + leeway)).all())


def read_constraints(
    names: Sequence[str], bounds: Bounds = None, constraints: LinearConstraints = None
) -> Constraints:
    """Check bounds and linear constraints on the named coefficients."""
    rows, limits = list(np.eye(len(names))), _read_bounds(names, bounds)
    for multipliers, *ends in _as_triples(constraints, names[0]):
        rows.append(read_vector(names, multipliers, "A constraint"))
        limits.append(_read_limits(tuple(ends), "a constraint"))
    lower, upper = np.array(limits).T
    return Constraints(np.array(rows), lower, upper)


def _as_triples(given: LinearConstraints, example: str) -> list[Any]:
    """Flatten one constraint, or a list of them, to ``(multipliers, low, high)`` for each row."""
    if given is None:
        return []
    if hasattr(given, "A"):
        matrix = given.A.toarray() if hasattr(given.A, "toarray") else given.A
        return list(zip(matrix, given.lb, given.ub, strict=True))
    if not isinstance(given, list | tuple):
        raise SettingError(
            f"A constraint is (multipliers, low, high), as in ({{{example!r}: 1}}, 0, None), or "
            f"a scipy.optimize.LinearConstraint. {given!r} is neither."
        )
    if len(given) == 3 and (given[2] is None or np.isscalar(given[2])):
        return [given]
    return [triple for item in given for triple in _as_triples(item, example)]


def read_vector(names: Sequence[str], given: Vector, role: str) -> Floats:
    """Check a number for each coefficient, given in order or by name."""
    if isinstance(given, Mapping | pd.Series):
        given = _in_order(names, given, 0.0)
    try:
        vector = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        vector = np.array([])
    if vector.shape != (len(names),) or not np.isfinite(vector).all():
        raise SettingError(f"{role} needs one finite number for each of {listing(names)}.")
    return vector


def _in_order(names: Sequence[str], given: Any, default: Any) -> list[Any]:
    for name in given.keys():  # noqa: SIM118 (a Series iterates over its values)
        if name not in names:
            raise SettingError(unknown("coefficient", name, names))
    return [given.get(name, default) for name in names]


def _read_bounds(names: Sequence[str], bounds: Bounds) -> list[tuple[float, float]]:
    if bounds is None or isinstance(bounds, Mapping | pd.Series):
        bounds = _in_order(names, {} if bounds is None else bounds, (None, None))
    elif hasattr(bounds, "lb"):
        bounds = list(zip(bounds.lb, bounds.ub, strict=True))
        bounds *= len(names) if len(bounds) == 1 else 1
    elif not np.iterable(bounds) or not any(np.iterable(item) for item in bounds):
        bounds = [bounds] * len(names)
    if len(bounds) != len(names):
        raise SettingError(
            f"bounds needs one (low, high) for all, or one for each of {listing(names)}."
        )
    return [_read_limits(pair, name) for name, pair in zip(names, bounds, strict=True)]


def _read_limits(pair: Any, owner: str) -> tuple[float, float]:
    try:
        low, high = pair
        low, high = float(-np.inf if low is None else low), float(np.inf if high is None else high)
    except (TypeError, ValueError):
        raise SettingError(
            f"The limits of {owner} must be (low, high), with None for no limit, not {pair!r}."
        ) from None
    if not low <= high or low == np.inf or high == -np.inf:
        raise SettingError(f"No value of {owner} lies between {low:g} and {high:g}.")
    return low, high
