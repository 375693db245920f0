"""The values at which to show a predictor's effect, and at which to hold the others."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.errors import SettingError, unknown
from analysis.inputs.columns import as_numbers
from analysis.inputs.dataset import Dataset
from analysis.inputs.summaries import quantiles
from analysis.models.contrasts import Change

GRID_POINTS = 101
# The most extreme people at each end are left off, as in rms: the curve rests on too little there.
EXTREME_PEOPLE, LARGEST_TAIL = 10, 0.05


def effect_grid(
    dataset: Dataset, headers: Sequence[str], column: str, by: str | None, at: Mapping[str, Any]
) -> pd.DataFrame:
    """Lay out a grid of ``column`` for each value of ``by``, with the other headers held still."""
    check_predictors([column, *([] if by is None else [by]), *at], headers)
    if by == column:
        raise SettingError(f"by must be another column than {column!r}.")
    tail = min(LARGEST_TAIL, EXTREME_PEOPLE / dataset.counts.sum())
    grid = pd.DataFrame({column: values_at(dataset, column, [tail, 1 - tail], fill=True)})
    if by is not None:
        grid = pd.DataFrame({by: values_at(dataset, by, [0.25, 0.5, 0.75])}).merge(
            grid, how="cross"
        )
    held = {
        name: at[name] if name in at else typical_value(dataset, name)
        for name in headers
        if name not in grid
    }
    return grid.join(pd.DataFrame(held, index=grid.index))


def contrast_rows(
    dataset: Dataset | None,
    headers: Sequence[str],
    change: Change,
    partners: Sequence[str],
    at: Mapping[str, Any],
) -> pd.DataFrame:
    """Lay out a column's two values, with the columns that it interacts with held still."""
    if not isinstance(at, Mapping):
        raise SettingError('at maps a column to a value, as in {"age": 60}.')
    check_predictors([change.column, *at], headers)
    if change.column in at:
        raise SettingError(f"{change.column!r} is being compared, so it cannot be in at.")
    pair = pd.DataFrame({change.column: [change.first, change.second]})
    for name in partners:
        if name in at and np.ndim(at[name]) == 0:
            pair[name] = at[name]
        elif name not in at and dataset is not None:
            pair[name] = typical_value(dataset, name)
        else:
            raise SettingError(
                f"The odds ratio for {change.column} depends on {name}. Give it one value in at."
            )
    return pair


def check_predictors(names: Sequence[str], headers: Sequence[str]) -> None:
    """Refuse a column that the model does not read."""
    for name in names:
        if name not in headers:
            raise SettingError(unknown("predictor", name, headers))


def _known_values(dataset: Dataset, name: str) -> tuple[pd.Series, Bools]:
    values = dataset.column(name, "predictor")
    known = values.notna().to_numpy()
    if values.dtype.kind == "f":
        known = np.isfinite(as_numbers(values))
    return values[known], known


def _has_levels(dataset: Dataset, name: str, values: pd.Series) -> bool:
    return dataset.is_category(name) or values.nunique() <= 2


def values_at(dataset: Dataset, name: str, shares: list[float], *, fill: bool = False) -> Any:
    """Give a column's levels as a Categorical, its quantiles, or a grid that fills their span."""
    values, known = _known_values(dataset, name)
    if _has_levels(dataset, name, values):
        levels = values.drop_duplicates().sort_values().tolist()
        return pd.Categorical(levels, levels)
    numbers, counts = as_numbers(values), dataset.counts[known]
    points = quantiles(numbers, counts, shares)
    if not fill:
        return _in_units_of(values, np.unique(points))
    low, high = points if points[0] < points[1] else quantiles(numbers, counts, [0, 1])
    return _in_units_of(values, np.linspace(low, high, GRID_POINTS))


def _in_units_of(values: pd.Series, numbers: Floats) -> Any:
    """Turn numbers of days back into dates or durations, where the column holds those."""
    if values.dtype.kind not in "mM":
        return numbers
    durations = pd.to_timedelta(numbers, unit="D").round("s")
    if values.dtype.kind == "m":
        return durations
    return pd.Timestamp(0, tz=values.dt.tz) + durations


def typical_value(dataset: Dataset, name: str) -> Any:
    """Give the median of a column, or its commonest level."""
    values, known = _known_values(dataset, name)
    if values.empty:
        return np.nan
    mass = dataset.mass(dataset.counts)[known]
    if _has_levels(dataset, name, values):
        return pd.Series(mass).groupby(values.reset_index(drop=True)).sum().idxmax()
    if dataset.sampling.weights is not None:
        median = np.quantile(as_numbers(values), [0.5], weights=mass, method="inverted_cdf")
    else:
        median = quantiles(as_numbers(values), mass, [0.5])
    return _in_units_of(values, median)[0]
