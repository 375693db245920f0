"""A cohort's records in groups that a report can show."""

import pandas as pd

from analysis.reporting import grouping
from analysis.reporting.model_report.planning.cohort import Cohort


def subgroups_of(cohort: Cohort, name: str) -> pd.Series:
    """Give each analysed row's subgroup."""
    settings = cohort.settings
    is_safe = settings.name_rare_levels or name in cohort.disguise.columns
    return grouping.subgroups_of(
        cohort.rows, name, cohort.outcome.name, settings.sampling(), name_rare_levels=is_safe
    )
