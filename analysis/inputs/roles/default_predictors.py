"""Which columns can serve as predictors."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.core.display import Result, Summary
from analysis.core.formatting import format_count
from analysis.inputs.codebook.stray_words import holds_dates, stray_words
from analysis.inputs.columns import check_frame, get_column
from analysis.inputs.roles.identifiers import FEW_LEVELS, is_identifier, words_of

IDENTIFIER = "an identifier"
FREE_TEXT = "free text"
DATES = "dates"
STRAY_WORDS = "numbers mixed with text"
INFINITE = "infinite values"

# Past FEW_LEVELS, a category needs ROWS_A_LEVEL, up to MANY_LEVELS.
MANY_LEVELS, ROWS_A_LEVEL = 60, 20
LEAST_COMPLETE = 0.5
DATE_NAME = re.compile(r"(.* )?(date|dob|datum|timestamp)( .*)?")


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Result):
    """The columns that can be predictors, and why each of the others cannot.

    Attributes
    ----------
    predictors : tuple of str
    left_out : mapping of str to str
        A reason for each column. None quotes a cell, so a report may show them.
    """

    predictors: tuple[str, ...]
    left_out: Mapping[str, str]

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each column that was left out."""
        return pd.DataFrame(self.left_out.items(), columns=["column", "reason"])

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {"Predictors": f"{len(self.predictors):,}", "Left out": f"{len(self.left_out):,}"}
        return Summary("Columns left out", facts, self.to_frame() if self.left_out else None)


def screen_columns(data: pd.DataFrame, exclude: Collection[str] = ()) -> Screening:
    """Choose the sensible predictors, without looking at the outcome.

    Parameters
    ----------
    data : DataFrame
    exclude : collection of str
        Columns that have another role: the outcome, frequency, weights or cluster.

    Returns
    -------
    Screening
    """
    names = [name for name in check_frame(data).columns if name not in exclude]
    reasons = {name: unsuitable(get_column(name, data, "predictor")) for name in names}
    # A model uses complete rows, so take the fullest columns while half of the rows remain.
    gaps = {name: data[name].isna().to_numpy() for name in names if reasons[name] is None}
    lost = np.zeros(len(data), dtype=bool)
    for name in sorted(gaps, key=lambda name: gaps[name].sum()):
        if (lost | gaps[name]).mean() > 1 - LEAST_COMPLETE:
            share = f"{100 * gaps[name].mean():.3g}%"
            reasons[name] = f"{share} missing: with it, under half of the rows would be complete"
        else:
            lost |= gaps[name]
    return Screening(
        tuple(name for name in names if reasons[name] is None),
        {name: reason for name, reason in reasons.items() if reason is not None},
    )


def unsuitable(values: pd.Series) -> str | None:
    """Say why a column cannot be a predictor whatever the others hold, or give None if it can."""
    known = values.dropna()
    if known.empty:
        return "no values"
    if (known == known.iloc[0]).all():
        return "the same value in every row" + " that has one" * (len(known) < len(values))
    if known.dtype.kind == "M":
        return DATES
    if is_identifier(known):
        return IDENTIFIER
    if known.dtype.kind in "iuf":
        if DATE_NAME.fullmatch(words_of(values.name)) and known.min() > 10_000:
            return DATES
        return INFINITE if np.isinf(known).any() else None
    return _unsuitable_text(known) if known.dtype.kind == "O" else None


def _unsuitable_text(known: pd.Series) -> str | None:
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
            return f"too many levels ({n_levels:,} in {format_count(len(known), 'row')})"
    return "codes with leading zeros" if padded and stray_words(known) else None
