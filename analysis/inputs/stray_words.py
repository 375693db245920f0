"""Telling a column of numbers with a few words in it from a column of categories."""

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.inputs.columns import name_rows

NUMBER_LIKE = r"\s*[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?\s*"


def stray_words(values: pd.Series) -> str | None:
    """Name the words in a text column that is mostly numbers, or give None if it is not one."""
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind != "O":
        return None
    codes, found = pd.factorize(values)
    is_number = pd.Series(found).astype("str").str.fullmatch(NUMBER_LIKE).to_numpy()
    words = np.append(~is_number, False)[codes]
    if not words.any() or 2 * words.sum() > (codes >= 0).sum():
        return None
    shown = listing([repr(word) for word in found[~is_number]], 3)
    return (
        f"{values.name!r} holds numbers, but also {shown} ({name_rows(values, words)}). "
        "Correct the file, or read such a value as a gap with missing (--missing)."
    )
