"""Results as plain values that strict JSON can hold."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.display import Result
from analysis.core.estimate import FIGURES, Estimate


def jsonable(value: Any) -> Any:
    """Convert without rounding. A frame is a list of rows, NaN is null and infinity is text."""
    if isinstance(value, Estimate):
        figures = {name: getattr(value, name) for name in FIGURES}
        return {name: jsonable(x) for name, x in figures.items() if not math.isnan(x)}
    if isinstance(value, Result):
        return jsonable(value.to_frame())
    if isinstance(value, pd.DataFrame):
        return jsonable(labels_as_columns(value).to_dict("records"))
    if isinstance(value, Mapping | pd.Series):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Index):
        return jsonable(value.tolist())
    if isinstance(value, list | tuple | range):
        return [jsonable(item) for item in value]
    if pd.isna(value):
        return None
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    return value if isinstance(value, bool | int | float) else str(value)


def labels_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Move the row labels, if they are more than row numbers, into the leading columns."""
    if frame.index.names == [None]:
        if pd.api.types.is_integer_dtype(frame.index):
            return frame.reset_index(drop=True)
        frame = frame.rename_axis("label")
    return frame.reset_index(allow_duplicates=True)
