"""The validation file: the rows that every model can score, and whether they are really new."""

from collections.abc import Iterable

from analysis.core.arrays import Bools
from analysis.core.errors import AnalysisError, DataError
from analysis.inputs.columns import get_column
from analysis.inputs.design import usable_rows
from analysis.inputs.encoding import Encoding
from analysis.regression.overlap import repeated_rows
from analysis.reporting.flow import Flow
from analysis.reporting.model_report.cohort import Cohort

__all__ = ["read_second_file", "repeated_rows"]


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
