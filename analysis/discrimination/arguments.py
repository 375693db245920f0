"""Checks on the thresholds, rates and ranges that are asked of a curve."""

from typing import Any

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.checks import check_fraction
from analysis.core.errors import SettingError
from analysis.inputs.columns import as_decimals


def as_values(name: str, given: Any) -> Floats:
    """Give one number, or a list of them, as an array."""
    try:
        values = np.atleast_1d(given)
        single = values.dtype == np.float32 and values.ndim == 1
        values = as_decimals(values) if single else values.astype(np.float64)
    except (TypeError, ValueError):
        values = np.array([np.nan])
    if values.ndim != 1 or not len(values) or np.isnan(values).any():
        raise SettingError(f"{name} must be a number or a list of numbers, not {given!r}.")
    return values


def as_shares(name: str, given: Any) -> Floats:
    """Give one number from 0 to 1, or a list of them, as an array."""
    values = as_values(name, given)
    for value in (values.min(), values.max()):
        check_fraction(name, float(value), closed=True)
    return values


def one_of(**given: Any) -> tuple[str, Any]:
    """Give the name and value of the only argument that is not None."""
    chosen = [(name, value) for name, value in given.items() if value is not None]
    if len(chosen) != 1:
        raise SettingError(f"Give exactly one of: {', '.join(given)}.")
    return chosen[0]
