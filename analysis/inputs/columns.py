"""Finding a column, and checking the ones that hold numbers, weights or groups."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, listing, unknown
from analysis.core.limits import EXACT_WHOLE

# A column is an array, or a name in a frame.
Column = Any


def check_frame(data: object) -> pd.DataFrame:
    """Give a pandas or polars frame as a pandas one, and refuse anything else."""
    data = _from_polars(data)
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"The data must be a pandas or polars DataFrame, not {type(data).__name__}. "
            "read_data(path) reads one from a file."
        )
    return data


def _from_polars(given: Any) -> Any:
    if not type(given).__module__.startswith("polars."):
        return given
    if type(given).__name__ == "LazyFrame":
        given = given.collect()
    return given.to_pandas() if hasattr(given, "to_pandas") else given


def get_column(column: Column, data: pd.DataFrame | None, role: str) -> pd.Series:
    """Resolve a name or an array to a Series, named by its header or else by its role."""
    data = _from_polars(data)
    if (converted := _from_polars(column)) is not column:
        # A polars column has no row labels, so it matches by position.
        fits = data is not None and len(data) == len(converted)
        column = converted.set_axis(data.index) if data is not None and fits else converted
    if isinstance(column, str):
        if data is None:
            raise DataError(f"The {role} is given by name ({column!r}), so pass data as well.")
        if column not in check_frame(data).columns:
            raise DataError(unknown("column", column, data.columns))
        values = data[column]
        if isinstance(values, pd.DataFrame):
            raise DataError(f"{values.shape[1]} columns are called {column!r}. Rename all but one.")
        return values
    if np.ndim(column) != 1:
        raise DataError(f"The {role} must be one column of values.")
    if data is not None and len(column) != len(data):
        raise DataError(f"The {role} has {len(column):,} values but the data {len(data):,} rows.")
    if not isinstance(column, pd.Series):
        return pd.Series(column, index=None if data is None else data.index, name=role, copy=False)
    if data is not None and not column.index.equals(data.index):
        raise DataError(
            f"The {role} and the data have different row labels, so their rows may not match. "
            "Align them, or pass a plain array to match by position."
        )
    return column if column.name is not None else column.rename(role)


def name_rows(values: pd.Series, where: Bools) -> str:
    """Name the rows at fault by their labels: ``rows 3, 7 and 12``."""
    labels = values.index[where]
    shown = [*labels[:5], *([f"{len(labels) - 5:,} more"] if len(labels) > 5 else [])]
    return f"row{'s' * (len(labels) > 1)} {listing(shown)}"


def as_numbers(values: pd.Series) -> Floats:
    """Give a column as floats with NaN for gaps, naming the rows that hold something else."""
    if narrow := narrow_float(values):
        return as_decimals(values.to_numpy(dtype=narrow, na_value=np.nan))
    if pd.api.types.is_datetime64_any_dtype(values):
        epoch = pd.Timestamp(0, tz=values.dt.tz and "UTC").as_unit(values.dt.unit)
        values = (values - epoch) / pd.Timedelta(days=1)
    elif pd.api.types.is_timedelta64_dtype(values):
        values = values / pd.Timedelta(days=1)
    elif not pd.api.types.is_numeric_dtype(values):
        numbers = pd.to_numeric(values.astype(object), errors="coerce")
        words = (numbers.isna() & values.notna()).to_numpy()
        if words.any():
            raise DataError(
                f"{values.name!r} must hold numbers, but has {values[words].iloc[0]!r} "
                f"({name_rows(values, words)})."
            )
        values = numbers
    if values.dtype == np.float64:
        return values.to_numpy()
    return values.to_numpy(dtype=np.float64, na_value=np.nan)


def narrow_float(values: pd.Series) -> type | None:
    """Give the type of a column that holds single- or half-precision numbers, or else None."""
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    elif isinstance(dtype, pd.SparseDtype):
        dtype = dtype.subtype
    stored = getattr(getattr(dtype, "numpy_dtype", dtype), "type", None)
    return stored if stored in (np.float32, np.float16) else None


def as_decimals(values: NDArray[Any]) -> Floats:
    """Widen single- or half-precision numbers to the decimals that they show.

    A stored 0.7 would otherwise become 0.699999988, and fall short of a cut-off of 0.7.
    """
    from analysis.kernels.decimals import shortest_decimals
    from analysis.kernels.ranks import frozen

    doubles = np.full(len(values), np.nan)
    if values.dtype == np.float32:
        shortest_decimals(frozen(values, np.float32), doubles)
    # Going through text is exact at any size, but a hundred times as slow.
    rest = np.flatnonzero(np.isnan(doubles) & ~np.isnan(values))
    distinct, places = np.unique(values[rest], return_inverse=True)
    doubles[rest] = distinct.astype(str).astype(np.float64)[places]
    return doubles


def as_weights(values: pd.Series, *, whole: bool) -> Floats:
    """Check frequencies (``whole``) or sampling weights. Gaps stay NaN."""
    numbers = as_numbers(values)
    wrong = (numbers < 0) | np.isinf(numbers)
    if whole:
        wrong |= numbers > np.floor(numbers)
    if wrong.any():
        kind = "Frequencies must be whole numbers" if whole else "Weights must be finite numbers"
        raise DataError(
            f"{kind} of 0 or more, but {values.name!r} has {numbers[wrong][0]:g} "
            f"({name_rows(values, wrong)})."
        )
    if whole and np.nansum(numbers.clip(max=2 * EXACT_WHOLE)) > EXACT_WHOLE:
        raise DataError(
            f"The frequencies in {values.name!r} add up to more people than can be counted "
            f"({EXACT_WHOLE:,}). If they are sampling weights, give them as weights."
        )
    return numbers


def as_groups(values: pd.Series) -> Ints:
    """Number the distinct values from 0 in sorted order. Gaps get -1."""
    return pd.factorize(values, sort=True)[0].astype(np.int64, copy=False)
