"""Everything about a model report that can be refused before a kernel is started."""

from functools import partial

import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.errors import DataError, SettingError
from analysis.core.formatting import format_count
from analysis.imputation.incomplete import IncompleteDesign
from analysis.inputs.columns import get_column
from analysis.inputs.dataset import Dataset
from analysis.inputs.design import Design
from analysis.inputs.roles.keys import FEW_LEVELS
from analysis.reporting.model_report.fitted_models.profiles import check_profiles
from analysis.reporting.model_report.planning.baseline import check_outcomes
from analysis.reporting.model_report.planning.cohort import Cohort, read_cohort
from analysis.reporting.model_report.planning.held_out import latest_period, sites_of
from analysis.reporting.model_report.planning.second_file import read_second_file
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.subgroups import subgroups_of


def check_report(settings: Settings) -> None:
    """Raise an AnalysisError for the first thing that would stop the report."""
    cohort = read_cohort(settings)
    prepared = {
        entry.name: entry.specification.prepare(
            entry.text, cohort.rows_for(entry), **cohort.options
        )
        for entry in cohort.entries
        if not entry.is_baseline
    }
    datasets = list(prepared.values())
    cohort.flow.check_cells(settings.min_cell)
    for dataset in datasets:
        check_dataset(dataset)
    check_profiles(cohort, datasets)
    for name in settings.subgroup:
        if subgroups_of(cohort, name).isna().all():
            raise SettingError(f"The subgroup {name!r} has no value in any row that is analysed.")
    if settings.period:
        latest_period(cohort)
    if settings.site:
        sites_of(cohort)
    if settings.validation:
        unscored = {name: partial(_unusable, cohort, own) for name, own in prepared.items()}
        read_second_file(cohort, unscored)


def _unusable(cohort: Cohort, dataset: Dataset, data: pd.DataFrame) -> dict[str, Bools]:
    """Find the new rows that a model will not score, as far as that is known before its fit."""
    if isinstance(dataset, Design):
        unusable = dataset.encoding.encode(cohort.disguise.apply(data)).unusable
        if isinstance(dataset, IncompleteDesign):
            gaps = [f"{name} is missing" for name in dataset.headers]
            return {why: rows for why, rows in unusable.items() if why not in gaps}
        return unusable
    for name in dataset.headers:
        get_column(name, data, "predictor")
    return {}


def check_dataset(dataset: Dataset) -> None:
    """Refuse rows with too few of an outcome, or a category with too many levels."""
    check_outcomes(dataset)
    _check_levels(dataset)


def _check_levels(dataset: Dataset) -> None:
    """With a level for nearly each record, the odds ratios would list people and their outcomes."""
    people = dataset.counts.sum()
    for name, values in dataset.categories().items():
        if (n_levels := values.nunique()) > max(FEW_LEVELS, people / 2):
            raise DataError(
                f"{name!r} has {n_levels:,} different values in "
                f"{format_count(people, 'record')}, too many for a category. If it is an "
                "identifier or free text, leave it out of the model."
            )
