"""What the ranges between some edges are called, on a card and wherever it is handed over."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.inputs.outcome import value_label

# A count is a whole number that is never negative, and a flag is 0 or 1.
Grain = Literal["any", "whole", "count", "flag"]
# Edges that reach this get a thousands mark, which years should not have.
SMALLEST_MARKED = 10_000
DAY = 86_400
# Ranges such as "0" and "1 to 4" leave out 4.5 and -1, which a later row may hold.
BETWEEN_BINS = (
    "A number between two bins counts with the smaller numbers. "
    "One that is smaller than any listed counts with the smallest."
)


def grain_of(values: Floats) -> Grain:
    """Tell which kind of numbers these are."""
    if not len(values) or (values != np.rint(values)).any():
        return "any"
    if values.min() < 0:
        return "whole"
    return "flag" if values.max() <= 1 else "count"


def range_labels(
    edges: Sequence[float], grain: Grain = "any", *, is_date: bool = False
) -> list[str]:
    """Name each range. An edge belongs to the range above it, and dates are days since 1970."""
    if not len(edges):
        return ["any value"]
    if is_date:
        days = [_date(edge) for edge in edges]
        inner = [f"{low} to before {high}" for low, high in pairwise(days)]
        return [f"before {days[0]}", *inner, f"{days[-1]} or later"]
    is_marked = max(map(abs, edges)) >= SMALLEST_MARKED

    def shown(edge: float) -> str:
        return f"{edge:,}".removesuffix(".0") if is_marked else value_label(edge)

    last = f"{shown(edges[-1])} or more"
    if grain == "any" or not all(float(edge).is_integer() for edge in edges):
        inner = [f"{shown(low)} to under {shown(high)}" for low, high in pairwise(edges)]
        return [f"under {shown(edges[0])}", *inner, last]
    if grain == "flag" and list(edges) == [1]:
        return ["0", "1"]
    first = "0" if grain != "whole" and edges[0] == 1 else f"{shown(edges[0] - 1)} or less"
    inner = [
        shown(low) if high == low + 1 else f"{shown(low)} to {shown(high - 1)}"
        for low, high in pairwise(edges)
    ]
    return [first, *inner, last]


def _date(days: float) -> str:
    return str(pd.Timestamp(round(days * DAY), unit="s")).removesuffix(" 00:00:00")
