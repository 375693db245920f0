"""The main model's performance within groups of records."""

import pandas as pd

from analysis.reporting import grouping
from analysis.reporting.model_report.performance import subgroups
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.report import Report
from analysis.validation.cross_validation.single import CrossValidation


def subgroups_of(cohort: Cohort, name: str) -> pd.Series:
    """Give each analysed row's subgroup."""
    settings = cohort.settings
    is_safe = settings.name_rare_levels or name in cohort.disguise.columns
    return grouping.subgroups_of(
        cohort.rows, name, cohort.outcome.name, settings.sampling(), name_rare_levels=is_safe
    )


def show_subgroups(report: Report, cohort: Cohort, folds: CrossValidation) -> None:
    """Show the main model's cross-validated performance within each subgroup."""
    assessed, predictors = Assessed.of_folds(folds), folds.dataset.headers
    for name in cohort.settings.subgroup:
        groups = subgroups_of(cohort, name)
        subgroups.show_subgroups(report, assessed, groups, is_predictor=name in predictors)
