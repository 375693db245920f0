"""Which rows are held out by time or by place: the latest period, or each site in turn."""

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, SettingError
from analysis.inputs.outcome import value_label
from analysis.inputs.periods import periods_of
from analysis.reporting import grouping
from analysis.reporting.model_report.planning.cohort import Cohort

# The periods before the last join it until it has this many of each outcome, and if they were cut
# from dates, this share of the records. They stop at half of the records.
ENOUGH, SHARE_OF_DATES, MOST = 25, 0.2, 0.5
FEWEST = 5


def latest_period(cohort: Cohort) -> tuple[pd.Series, pd.Series, str]:
    """Mark the file's rows before the latest period and those in it, and give its label."""
    flow, values = cohort.flow, cohort.data[cohort.settings.period]
    periods = periods_of(values)
    codes, labels = periods.cat.codes.to_numpy(np.int64), periods.cat.categories
    rows = flow.used & (codes >= 0)
    counts = np.bincount(2 * codes[rows] + flow.events[rows], flow.people[rows], 2 * len(labels))
    counts = counts.reshape(-1, 2)
    onwards = counts[::-1].cumsum(axis=0)[::-1]
    shares = onwards.sum(axis=1) / max(counts.sum(), 1)
    wanted = SHARE_OF_DATES if periods.nunique() < values.nunique() else 0
    start = last = int(np.flatnonzero(shares).max(initial=0))
    while start > 1 and (onwards[start].min() < ENOUGH or shares[start] < wanted):
        if shares[start - 1] > MOST:
            break
        start -= 1
    label = labels[start] if start == last else f"{labels[start]} to {labels[last]}"
    fewest = max(FEWEST, cohort.settings.min_cell or 0)
    if min(onwards[start].min(), counts[:start].sum(axis=0).min()) < fewest:
        raise DataError(
            f"The latest period of {values.name!r} ({label}) cannot be held out: it and the rows "
            f"before it each need {fewest} usable records with the event and {fewest} without."
        )
    earlier, latest = (codes >= 0) & (codes < start), (codes >= start) & (codes <= last)
    return pd.Series(earlier, values.index), pd.Series(latest, values.index), str(label)


def sites_of(cohort: Cohort) -> pd.Series:
    """Give each analysed row's site. Small ones are merged, and rows with none are one more."""
    settings, name = cohort.settings, str(cohort.settings.site)
    if name in cohort.predictors:
        raise SettingError(
            f"{name!r} is a predictor, so a model could give no risk at a site that it has not "
            "seen. Take it out of the model to hold each site out."
        )
    values = cohort.rows[name].astype("category").cat.rename_categories(value_label)
    if values.isna().any():
        values = values.cat.add_categories("(no site)").fillna("(no site)")
    sites = grouping.subgroups_of(
        cohort.rows.assign(**{name: values}),
        name,
        cohort.outcome.name,
        settings.sampling(),
        name_rare_levels=settings.name_rare_levels,
    )
    if sites.nunique() < 2:
        raise DataError(f"{name!r} has under two sites that are large enough to hold out.")
    units = [cohort.rows[column] for column in (settings.strata, settings.cluster) if column]
    if settings.cluster and (sites.groupby(units).nunique() > 1).any():
        raise DataError(
            f"Some values of {settings.cluster!r} have rows at more than one {name}, so a site "
            "that is held out would not be new. If they are only numbered alike within each site, "
            "give them different numbers."
        )
    return sites
