"""The validation file: the rows that every model can score, and whether they are really new."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.errors import AnalysisError, DataError
from analysis.inputs.columns import get_column
from analysis.inputs.design import usable_rows
from analysis.inputs.encoding import Encoding
from analysis.inputs.screening import IDENTIFIER, unsuitable
from analysis.reporting.flow import Flow
from analysis.reporting.model_report.cohort import Cohort

# Matches must pass what chance gives by this many standard errors, and by this many rows.
ERRORS_PAST_CHANCE, ROWS_PAST_CHANCE = 4, 4


def read_second_file(cohort: Cohort, encodings: Iterable[Encoding]) -> Flow:
    """Read the validation file, refusing one on which the models cannot be measured."""
    settings, outcome = cohort.settings, cohort.outcome
    source = settings.read_validation()
    data, gaps = source.data, dict[str, Bools]()
    # Subjects who repeat in one file need not in the other.
    sampling = {
        role: name
        for role, name in settings.sampling().items()
        if role != "cluster" or name in data
    }
    try:
        get_column(outcome.name, data, "outcome")
        for encoding in encodings:
            for reason, rows in encoding.encode(data).unusable.items():
                gaps[reason] = rows | gaps.get(reason, False)
        flow = Flow(source, outcome, sampling, gaps)
        usable, _ = usable_rows(len(data), flow.reasons)
        for value, rows in ((outcome.event, flow.events), (outcome.non_event, ~flow.events)):
            if not rows[usable].any():
                raise DataError(f"No usable row has {outcome.name} = {value}, so it has no AUC.")
    except AnalysisError as error:
        raise DataError(f"In the validation file: {error}") from None
    return flow


def repeated_rows(training: pd.DataFrame, other: pd.DataFrame) -> int:
    """Count the second frame's rows that the first has too, or give 0 if chance explains them.

    Order, row labels and identifiers play no part, since a second export changes them.
    """
    names = [n for n in training if n in other and unsuitable(training[n]) != IDENTIFIER]
    both = pd.concat([training[names], other[names]], ignore_index=True)
    hashes = pd.util.hash_pandas_object(both, index=False)
    old, new = hashes[: len(training)], hashes[len(training) :]
    if np.array_equal(np.sort(old), np.sort(new)):
        return len(new)
    # A new person matches a training row about as often as a training row matches another.
    chance, matches = old.duplicated(keep=False).mean(), int(new.isin(old).sum())
    error = np.sqrt(chance * (1 - chance) * len(new) * (1 + 2 * len(new) / len(old)))
    return matches * (matches > chance * len(new) + ERRORS_PAST_CHANCE * error + ROWS_PAST_CHANCE)
