"""Telling a column of numbers with a few words in it from a column of categories."""

import re

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.inputs.codebook.dates import DATE, DATE_OR_MONTH, ISO, read_dates
from analysis.inputs.codebook.inference import FEW, RARE
from analysis.inputs.codebook.markers import limits_question
from analysis.inputs.codebook.numbers import LEDGER_NEGATIVE, MOST_CODES, NUMBER, UNITS
from analysis.inputs.columns import name_rows


def stray_words(values: pd.Series, *, only_slips: bool = False) -> str | None:
    """Say why a text column must not be taken for a category, or give None if it is one.

    The message names the values, their rows and the fix. With ``only_slips``, it is given just
    where the column is plainly one of numbers.
    """
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind != "O":
        return None
    codes, distinct = pd.factorize(values)
    if not len(distinct):
        return None
    found = pd.Series(distinct).astype("str").str.strip()
    counts = np.bincount(codes[codes >= 0])
    as_category = "If it is a category, name it under text (--text)."
    if found.str.fullmatch(ISO).all() and read_dates(found, None).notna().all():
        return (
            f"{values.name!r} holds dates that are not stored as such. Convert it with "
            f"pandas.to_datetime, or read the file with read_data. {as_category}"
        )
    if holds_dates(found, DATE):
        return (
            f"{values.name!r} holds dates, such as {found[0]!r}, whose day, month and year are "
            "not all certain. Write them as 2024-01-31, or give their date_format in a codebook "
            f"(--codebook). {as_category}"
        )

    if (question := limits_question(values)) is not None:
        return question

    bare = found.str.strip(UNITS + " ")
    fits = [bare.str.match(pattern).to_numpy() for pattern in NUMBER.values()]
    is_number = max(fits, key=lambda fit: counts[fit].sum())
    n_numbers, n_words = counts[is_number].sum(), counts[~is_number].sum()
    measured = is_number.sum() > max(MOST_CODES, (~is_number).sum())
    slips = 0 < n_words <= max(FEW, RARE * n_numbers)
    if only_slips and not slips:
        return None
    if not n_words:
        if not (measured or found.str.contains(f"[{UNITS}]").any()):
            return None
        return (
            f"{values.name!r} holds numbers as text, such as {found[0]!r}. If they are amounts, "
            f"write them alike and name it under numbers (--numbers). {as_category}"
        )
    advice = as_category
    if n_numbers and found[~is_number].str.match(LEDGER_NEGATIVE).all():
        advice = f"If those are negative, name the column under numbers (--numbers). {advice}"
        measured |= found.str.contains(f"[.,{UNITS}]").any()
    # 0, 1, 2 and "3+" are levels, unless so few rows have "3+" that it looks like a slip.
    are_levels = is_number.sum() < 2 or found[~is_number].str.contains(r"\d").all()
    if not measured and (n_words >= n_numbers or (are_levels and not slips)):
        return None
    shown = listing(map(repr, found[~is_number]), 3)
    rows = name_rows(values, np.append(~is_number, False)[codes])
    return (
        f"{values.name!r} holds numbers, but also {shown} ({rows}). Correct the file, read such a "
        "value as a gap with missing (--missing), or leave a row out with skip_rows "
        f"(--skip-rows). {advice}"
    )


def holds_dates(found: pd.Series, written: re.Pattern[str] = DATE_OR_MONTH) -> bool:
    """Tell whether most of a column's distinct values are written as dates or months."""
    first = found.head(200)
    return 2 * sum(written.fullmatch(str(value)) is not None for value in first) > len(first)
