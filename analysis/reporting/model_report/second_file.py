"""The validation file: the rows that every model can score, and whether they are really new."""

from collections.abc import Iterable

from analysis.core.arrays import Bools
from analysis.core.errors import AnalysisError, DataError
from analysis.inputs.columns import get_column
from analysis.inputs.dataset import usable_rows
from analysis.inputs.formulas.encoding import Encoding
from analysis.reporting.flow import Flow
from analysis.reporting.model_report.cohort import Cohort


def read_second_file(cohort: Cohort, encodings: Iterable[Encoding]) -> Flow:
    """Read the validation file, refusing one on which the models cannot be measured."""
    settings, outcome = cohort.settings, cohort.outcome
    source = settings.read_validation()
    data, gaps = source.data, dict[str, Bools]()
    # The two files need not have been sampled in the same way.
    absent = {role: None for role, name in settings.sampling().items() if name not in data}
    sampling = settings.model_copy(update=absent).with_subjects(data, cohort.predictors).sampling()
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
