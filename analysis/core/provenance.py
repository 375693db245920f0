"""A table's note of the arguments that made it, so that a report cannot mislabel it."""

from numbers import Integral, Real
from typing import Any

import pandas as pd

from analysis.core.errors import SettingError


def with_arguments(table: pd.DataFrame, **arguments: Any) -> pd.DataFrame:
    """Keep a call's arguments in its table's ``attrs``."""
    table.attrs["arguments"] = {name: _plain(value) for name, value in arguments.items()}
    return table


def _plain(value: Any) -> Any:
    """Give what JSON can hold, since ``to_parquet`` writes the ``attrs`` as that."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else str(value)


def arguments_of(table: Any, call: str) -> dict[str, Any]:
    """Give the arguments of the call that made a table."""
    if not isinstance(table, pd.DataFrame) or "arguments" not in table.attrs:
        raise SettingError(f"The report needs the table that {call} gives.")
    return dict(table.attrs["arguments"])


def check_arguments(table: Any, call: str, **expected: Any) -> None:
    """Refuse a table that was made otherwise than the report will say."""
    given = arguments_of(table, call)
    for name, value in expected.items():
        if name not in given:
            raise SettingError(f"The report needs the table that {call} gives.")
        if given[name] != value:
            raise SettingError(
                f"{call} was given {name}={given[name]!r}, but the report's words are for "
                f"{name}={value!r}. Change the parameter if there is one, or show this table in "
                "a cell of your own with report.table."
            )
