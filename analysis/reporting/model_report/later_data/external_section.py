"""The report's account of the models on a second file."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.formatting import format_count
from analysis.inputs.privacy.cells import is_small
from analysis.inputs.readers import DataFile
from analysis.models.model import Model
from analysis.models.overlap import repeated_rows
from analysis.reporting import grouping
from analysis.reporting.flow import show_sampling
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.later_data import (
    accuracy_section,
    drift_section,
    periods_section,
    use_section,
)
from analysis.reporting.model_report.later_data.characteristics import show_characteristics
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.performance import committee, subgroups
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.planning.second_file import (
    flow_of,
    shared_codebook,
    spans_periods,
)
from analysis.reporting.report import Report
from analysis.validation.external import Validation


def reading(cohort: Cohort) -> dict[str, Any]:
    """Give the options for reading the validation file."""
    return cohort.settings.validation_options(shared_codebook(cohort))


def later_rows(cohort: Cohort, models: list[Model], source: DataFile) -> Checked:
    """Find the rows of a second file that all the models can score."""
    settings, data = cohort.settings, source.data
    flow = flow_of(source, cohort, {model.name: partial(_unscored, model) for model in models})
    name = "the other data"
    if source.path:
        name = settings.model_copy(update={"validation": source.path}).validation_name()
    repeats = repeated_rows(cohort.data[cohort.flow.used], data[flow.used], cohort.outcome.name)
    return Checked(
        models[0],
        name,
        data,
        flow.sampling,
        flow.used,
        min_cell=settings.min_cell,
        period=settings.period if spans_periods(data, settings.period) else None,
        prefix="external_",
        n_seen=repeats,
        flow=flow,
    )


def show_external(
    report: Report,
    cohort: Cohort,
    later: Checked,
    results: Sequence[Validation],
    refits: Resampled | None = None,
) -> None:
    """Show each model's validation on the second file, the main one first."""
    assert later.flow is not None
    settings, file_name, rows, repeats = cohort.settings, later.name, later.rows, later.n_seen
    later.flow.show(report, file_name)
    show_sampling(report, cohort.flow.sampling, later.sampling, later.data, file_name)
    checked, *others = (later.with_result(result) for result in results)
    if checked.is_apparent:
        is_hidden = is_small([repeats, len(rows) - repeats], settings.min_cell or 0).any()
        count = format_count(repeats) if repeats and not is_hidden else "some"
        report.worry(
            f"{file_name} is not an external test: {count} of its {len(rows):,} usable rows are "
            "among those that the models were fitted to. "
            "Its figures are apparent ones, and flatter the models."
        )
    drift_section.show_alarms(report, checked, others)
    accuracy_section.show_ranking(report, checked, others)
    validations = [one.validation for one in (checked, *others)]
    measured = [own.measured for own in validations]
    same_rows = len({own.roc.n for own in validations}) == 1
    accuracy_section.show_calibration(report, checked, measured, same_rows=same_rows)
    if checked.model.terms:
        _show_details(report, cohort, checked, others, refits)


def _show_details(
    report: Report,
    cohort: Cohort,
    checked: Checked,
    others: list[Checked],
    refits: Resampled | None,
) -> None:
    settings, name = cohort.settings, checked.name
    accuracy_section.show_precision(
        report, checked, checked.validation.precision(), is_finding=False
    )
    report.heading(f"How {name} differs")
    drift_section.show_drift(report, checked, is_finding=False)
    show_characteristics(report, checked)
    if checked.period:
        report.heading(f"{name} over time")
        periods_section.show_periods(report, checked)
    report.heading(f"Acting on the risks in {name}")
    before = Assessed.of_folds(refits.main, checked.model) if refits else None
    use_section.show_use(report, checked, others, before)
    with report.detail(), report.folded(f"For a risk committee: {name}"):
        committee.show_committee(report, checked.assessed, settings.cutoff, settings.thresholds)
    for column in settings.subgroup:
        if column in checked.data:
            groups = grouping.subgroups_of(
                checked.data[checked.used],
                column,
                cohort.outcome.name,
                dict(checked.sampling),
                name_rare_levels=settings.name_rare_levels,
            )
            subgroups.show_subgroups(report, checked.assessed, groups)


def _unscored(model: Model, data: pd.DataFrame) -> dict[str, Bools]:
    return model.score_rows(data).unscored
