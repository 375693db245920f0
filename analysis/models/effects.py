"""The values at which to show a predictor's effect, and at which to hold the others."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.errors import SettingError, unknown
from analysis.inputs.columns import as_numbers
from analysis.inputs.dataset import Dataset
from analysis.inputs.summaries import quantiles

GRID_POINTS = 101
# The most extreme people at each end are left off, as in rms: the curve rests on too little there.
EXTREME_PEOPLE, LARGEST_TAIL = 10, 0.05


def effect_grid(
    dataset: Dataset, headers: Sequence[str], column: str, by: str | None, at: Mapping[str, Any]
) -> pd.DataFrame:
    """Lay out a grid of ``column`` for each value of ``by``, with the other headers held still."""
    for name in (column, *([] if by is None else [by]), *at):
        if name not in headers:
            raise SettingError(unknown("predictor", name, headers))
    if by == column:
        raise SettingError(f"by must be another column than {column!r}.")
    tail = min(LARGEST_TAIL, EXTREME_PEOPLE / dataset.counts.sum())
    grid = pd.DataFrame({column: _values(dataset, column, [tail, 1 - tail], fill=True)})
    if by is not None:
        grid = pd.DataFrame({by: _values(dataset, by, [0.25, 0.5, 0.75])}).merge(grid, how="cross")
    held = {
        name: at[name] if name in at else typical_value(dataset, name)
        for name in headers
        if name not in grid
    }
    return grid.join(pd.DataFrame(held, index=grid.index))


def _known_values(dataset: Dataset, name: str) -> tuple[pd.Series, Bools]:
    values = dataset.column(name, "predictor")
    known = values.notna().to_numpy()
    return values[known], known


def _has_levels(dataset: Dataset, name: str, values: pd.Series) -> bool:
    return dataset.is_category(name) or values.nunique() <= 2


def _values(dataset: Dataset, name: str, shares: list[float], *, fill: bool = False) -> Any:
    values, known = _known_values(dataset, name)
    if _has_levels(dataset, name, values):
        levels = values.drop_duplicates().sort_values().tolist()
        return pd.Categorical(levels, levels)
    numbers, counts = as_numbers(values), dataset.counts[known]
    points = quantiles(numbers, counts, shares)
    if not fill:
        return np.unique(points)
    low, high = points if points[0] < points[1] else quantiles(numbers, counts, [0, 1])
    return np.linspace(low, high, GRID_POINTS)


def typical_value(dataset: Dataset, name: str) -> Any:
    """Give the median of a column, or its commonest level."""
    values, known = _known_values(dataset, name)
    if values.empty:
        return np.nan
    mass = dataset.mass(dataset.counts)[known]
    if _has_levels(dataset, name, values):
        return pd.Series(mass).groupby(values.reset_index(drop=True)).sum().idxmax()
    if dataset.sampling.weights is not None:
        return np.quantile(as_numbers(values), 0.5, weights=mass, method="inverted_cdf")
    return quantiles(as_numbers(values), mass, [0.5])[0]
