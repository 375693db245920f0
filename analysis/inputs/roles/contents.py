"""What rules a column out as a predictor, whatever the other columns hold."""

import numpy as np
import pandas as pd

from analysis.core.formatting import format_count
from analysis.inputs.codebook.stray_words import holds_dates, stray_words
from analysis.inputs.roles.keys import FEW_LEVELS, MANY_LEVELS, ROWS_A_LEVEL
from analysis.inputs.roles.kinds import (
    DATES,
    FREE_TEXT,
    IDENTIFIER,
    INFINITE,
    PREDICTOR,
    STRAY_WORDS,
    Role,
    Verdict,
)


def judge_contents(values: pd.Series) -> Verdict:
    """Judge a column by its type and by how many values it has."""
    known = values.dropna()
    if known.empty:
        return Verdict(Role.UNUSED, "no values")
    if (known == known.iloc[0]).all():
        rows = "row" if len(known) == len(values) else "row that has one"
        return Verdict(Role.UNUSED, f"the same value in every {rows}")
    if known.dtype.kind == "M":
        return DATES
    if known.dtype.kind == "f" and np.isinf(known).any():
        return INFINITE
    return _judge_text(known) if known.dtype.kind == "O" else PREDICTOR


def _judge_text(known: pd.Series) -> Verdict:
    found = pd.Series(known.unique())
    n_levels, first = len(found), found.head(200).astype("str")
    if known.dtype != "category" and holds_dates(found):
        return DATES
    padded = found.astype("str").str.isdecimal().all()
    if not padded and stray_words(known):
        return STRAY_WORDS
    mostly_distinct = 2 * n_levels > len(known)
    if n_levels > FEW_LEVELS or (n_levels == len(known) and known.dtype != "category"):
        if mostly_distinct:
            return FREE_TEXT if first.str.count(" ").mean() >= 1 else IDENTIFIER
        if n_levels > min(MANY_LEVELS, len(known) // ROWS_A_LEVEL):
            rows = format_count(len(known), "row")
            return Verdict(Role.TEXT, f"too many levels ({n_levels:,} in {rows})")
    if padded and stray_words(known):
        return Verdict(Role.UNUSED, "codes with leading zeros")
    return PREDICTOR
