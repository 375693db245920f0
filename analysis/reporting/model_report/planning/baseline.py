"""Whether the plain linear model can stand beside the additive one."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, LimitError
from analysis.core.formatting import format_count
from analysis.inputs.dataset import Dataset, read_dataset

# Each of two folds needs one to test on, and each training half needs more than one.
FEWEST_OF_AN_OUTCOME = 4
# With fewer records than this for each coefficient, nothing can be read from the odds ratios.
RECORDS_A_COEFFICIENT = 3
# One fit's multiplications, and the coefficients, past which it would hold up the whole report.
MOST_WORK, MOST_COEFFICIENTS = 5e9, 250


def check_outcomes(dataset: Dataset) -> None:
    """Refuse rows with too few of either outcome to be validated."""
    outcome = dataset.outcome
    for value, rows in ((outcome.event, dataset.events), (outcome.non_event, ~dataset.events)):
        if (count := dataset.counts[rows].sum()) < FEWEST_OF_AN_OUTCOME:
            raise DataError(
                f"Only {format_count(count, 'usable row has', 'usable rows have')} {outcome.name} "
                f"= {value}. A model cannot be validated with fewer than {FEWEST_OF_AN_OUTCOME}."
            )


def check_baseline(formula: str, complete: pd.DataFrame, outcome: str, **options: Any) -> None:
    """Refuse a linear model that would be useless or slow, without building its matrix."""
    if complete[outcome].nunique() < 2:
        raise DataError("It needs complete records of both outcomes.")
    dataset = read_dataset(formula, complete, **options)
    if not dataset.headers:
        raise DataError("Every predictor is missing in over half of the rows.")
    check_outcomes(dataset)
    levels = pd.Series({name: own.nunique() for name, own in dataset.categories().items()})
    n_slopes = int(len(dataset.headers) + np.sum(levels - 2))
    people = dataset.counts.sum()
    size = (
        f"It would have {format_count(n_slopes, 'coefficient')} for "
        f"{format_count(people, 'complete record')}"
    )
    if people < RECORDS_A_COEFFICIENT * n_slopes:
        raise DataError(f"{size}, too many to estimate without shrinkage.")
    if n_slopes > MOST_COEFFICIENTS or len(dataset) * n_slopes**2 > MOST_WORK:
        raise LimitError(f"{size}, which is too slow to fit unasked (--no-additive asks for it).")
