"""What the functions that take ``impute`` share: its checks, and the notes that offer it."""

from numbers import Integral
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.core.checks import check_count, check_seed
from analysis.core.errors import SettingError
from analysis.core.limits import MAX_IMPUTATIONS
from analysis.core.notes import Note, Severity
from analysis.inputs.dataset import Dataset

# What mice, SAS, SPSS and Stata call the imputation's number in a long table.
IMPUTATION_HEADERS = (".imp", "_Imputation_", "Imputation_", "_mi_m")
# A loss of this share of the rows is worth a caution.
MANY_LOST = 0.05


def imputations_asked(
    impute: object, auxiliary: ArrayLike | None, seed: int
) -> int | Literal[True] | None:
    """Give the number of imputations to make, True to choose it, or None to make none."""
    check_seed(seed)
    if isinstance(impute, bool | np.bool_):
        impute = True if impute else None
    if impute is None or isinstance(impute, str):
        if auxiliary is not None and np.size(auxiliary):
            raise SettingError("auxiliary columns only help to fill gaps. Give impute=True too.")
        return None
    if impute is True:
        return True
    check_count("impute", impute, 2, MAX_IMPUTATIONS)
    assert isinstance(impute, Integral)
    return int(impute)


def lost_rows_notes(dataset: Dataset) -> tuple[Note, ...]:
    """Point to imputation where gaps in the predictors cost a model many rows."""
    if dataset.left_out.rows < MANY_LOST * len(dataset.as_given):
        return ()
    data = dataset.data
    has_outcome = data[dataset.outcome.name].notna()
    lost = int((data[dataset.headers].isna().any(axis=1) & has_outcome).sum())
    if lost < MANY_LOST * has_outcome.sum():
        return ()
    words = (
        f"Gaps in the predictors left out {lost / has_outcome.sum():.0%} of the rows, and the "
        "results may not hold for those. To use them, give impute=True."
    )
    return (Note(words, "rows_lost", Severity.CAUTION),)


def long_table_notes(data: pd.DataFrame) -> tuple[Note, ...]:
    """Warn where stacked imputations seem to have been taken for so many different people."""
    stacked = [name for name in IMPUTATION_HEADERS if name in data and data[name].nunique() > 1]
    if not stacked:
        return ()
    words = (
        f"The column {stacked[0]} suggests that the table stacks several imputations of the same "
        f"people. If so, these standard errors are far too small: give logistic "
        f'impute="{stacked[0]}".'
    )
    return (Note(words, "stacked_imputations", Severity.CAUTION),)
