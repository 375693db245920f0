"""What the functions that take ``impute`` share: its checks, and the note that offers it."""

from numbers import Integral
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.checks import check_count, check_seed
from analysis.core.errors import SettingError
from analysis.core.limits import MAX_IMPUTATIONS
from analysis.core.notes import Note, Severity
from analysis.inputs.dataset import Dataset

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
