"""The validation file: the rows that every model can score, and whether they are really new."""

from collections.abc import Callable, Mapping

import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.errors import AnalysisError, DataError
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.columns import get_column
from analysis.inputs.dataset import usable_rows
from analysis.inputs.periods import periods_of
from analysis.inputs.readers import DataFile
from analysis.reporting.flow import Flow
from analysis.reporting.model_report.planning.cohort import Cohort

FEWEST_IN_A_PERIOD = 50
# Gives the rows of a frame that one model cannot score, by reason.
Unscored = Callable[[pd.DataFrame], Mapping[str, Bools]]


def shared_codebook(cohort: Cohort) -> Codebook:
    """Give the first file's entries for the columns that the validation file must share."""
    needed = {cohort.outcome.name, *cohort.predictors}
    entries = cohort.flow.source.codebook.columns.items()
    return Codebook(
        columns={name: e for name, e in entries if name in needed or e.role == "subject"}
    )


def read_second_file(cohort: Cohort, unscored: Mapping[str, Unscored]) -> Flow:
    """Read the validation file, and account for its rows."""
    return flow_of(cohort.settings.read_validation(shared_codebook(cohort)), cohort, unscored)


def flow_of(source: DataFile, cohort: Cohort, unscored: Mapping[str, Unscored]) -> Flow:
    """Account for a second file's rows, refusing one on which the models cannot be measured.

    A main model that takes gaps loses no row to one that does not.
    """
    settings, outcome = cohort.settings, cohort.outcome
    data, gaps = source.data, dict[str, Bools]()
    # The two files need not have been sampled in the same way.
    absent = {role: None for role, name in settings.sampling().items() if name not in data}
    analysed = [*cohort.predictors, *settings.held_out_by()]
    sampling = settings.model_copy(update=absent).with_subjects(data, analysed).sampling()
    try:
        get_column(outcome.name, data, "outcome")
        keeps_gaps = cohort.entries[0].specification.takes_gaps
        for name, reasons_of in unscored.items():
            reasons = reasons_of(data)
            if cohort.entry(name).specification.takes_gaps or not keeps_gaps:
                gaps |= {why: rows | gaps.get(why, False) for why, rows in reasons.items()}
        flow = Flow(source, outcome, sampling, gaps)
        usable, _ = usable_rows(len(data), flow.reasons)
        flow.check_cells(settings.min_cell)
        for value, rows in ((outcome.event, flow.events), (outcome.non_event, ~flow.events)):
            if not rows[usable].any():
                raise DataError(f"No usable row has {outcome.name} = {value}, so it has no AUC.")
    except AnalysisError as error:
        raise DataError(f"In the validation file: {error}") from None
    return flow


def spans_periods(data: pd.DataFrame, period: str | None) -> bool:
    """Tell whether the validation file has enough periods to be shown over time."""
    if period not in data:
        return False
    try:
        sizes = periods_of(data[period]).value_counts()
    except DataError:
        return False
    return bool((sizes >= FEWEST_IN_A_PERIOD).sum() > 1)
