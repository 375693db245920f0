"""Bounds, linear constraints and starts, as users write them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import SettingError, listing, unknown

# One (low, high) for every coefficient, a pair for each, or a mapping from some names to pairs.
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
    alone = not isinstance(constraints, list | tuple) or (
        len(constraints) == 3 and np.isscalar(constraints[2] or 0)
    )
    for constraint in [] if constraints is None else [constraints] if alone else constraints:
        from_scipy = hasattr(constraint, "A")
        triples = (
            zip(constraint.A, constraint.lb, constraint.ub, strict=True)
            if from_scipy
            else [constraint]
        )
        for triple in triples:
            if not isinstance(triple, list | tuple) or len(triple) != 3:
                raise SettingError(
                    "A constraint is (multipliers, low, high), as in "
                    f"({{{names[0]!r}: 1}}, 0, None), not {triple!r}."
                )
            rows.append(read_vector(names, triple[0], "A constraint"))
            limits.append(_read_limits(triple[1:], "a constraint"))
    lower, upper = np.array(limits).T
    return Constraints(np.array(rows), lower, upper)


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


def _in_order(names: Sequence[str], given: Mapping[Any, Any], default: Any) -> list[Any]:
    for name in given.keys():  # noqa: SIM118 (a Series iterates over its values)
        if name not in names:
            raise SettingError(unknown("coefficient", name, names))
    return [given.get(name, default) for name in names]


def _read_bounds(names: Sequence[str], bounds: Bounds) -> list[tuple[float, float]]:
    if bounds is None or isinstance(bounds, Mapping):
        bounds = _in_order(names, bounds or {}, (None, None))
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
