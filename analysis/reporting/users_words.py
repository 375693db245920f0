"""The user's labels, units and word for a record, taken up into what a report shows."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.core.display import Grid
from analysis.core.labels import named, use_labels
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.source import entry_of

# A table's column under one of these names holds the names of the data's columns, or terms.
NAMING_COLUMNS = (
    *("column", "predictor", "score", "term", "variable"),
    *("comparison", "first_test", "second_test", "pair", "profile", "stage"),
)
# These head our own rows, even if the data have a column of that name.
OUR_ROW_HEADINGS = ("band", "criterion", "measure", "model", "rows", "statistic", "step")
# Such as "died = yes" or "age group".
_GROUP = re.compile(" = | group$")


def entries_of(frame: pd.DataFrame) -> dict[str, Entry]:
    """Give each column's codebook entry, or an empty one if it was not read from a file."""
    return {str(header): entry_of(values) or Entry() for header, values in frame.items()}


def take_up_labels(entries: Mapping[str, Entry]) -> None:
    """Have columns named by the labels and units of these entries."""
    use_labels(
        {header: entry.label for header, entry in entries.items()},
        {header: entry.unit for header, entry in entries.items()},
    )


def with_labels(grid: Grid, naming: Collection[str]) -> Grid:
    """Put labels and units in the place of the headers that the ``naming`` columns list."""
    columns = []
    for column in grid.columns:
        heading = column.name.lower()
        if heading in naming and not column.is_numeric:
            column = replace(column, cells=[named(cell, unit=True) for cell in column.cells])
        elif _GROUP.search(heading) or (column.is_label and heading not in OUR_ROW_HEADINGS):
            column = replace(column, name=named(column.name))
        columns.append(column)
    return Grid(columns)


def texts_in_data(frame: pd.DataFrame) -> Iterator[object]:
    """Give the headers, labels, units and levels that a report might quote."""
    for header, entry in entries_of(frame).items():
        yield from (header, entry.label, entry.unit, named(header))
    for _, values in frame.select_dtypes(exclude=["number", "bool", "datetime"]).items():
        yield from values.unique()


def texts_in_settings(value: Any) -> Iterator[str]:
    """Give the texts that the user typed, and the labels in them, as ``A`` in ``A: age + sex``."""
    if isinstance(value, str):
        yield from (value, value.partition(":")[0], value.rpartition(".")[0])
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in_settings(item)
