"""The report's test of the main model's recipe in another time or place."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.core.estimate import Estimate
from analysis.core.formatting import format_count, format_interval
from analysis.core.labels import named
from analysis.models.model import Model
from analysis.reporting.model_report.later_data import accuracy_section, drift_section, use_section
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.performance import subgroups
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.performance.calibration_section import verdict
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.planning.held_out import latest_period
from analysis.reporting.model_report.planning.plans import refit_among
from analysis.reporting.model_report.wording import opening, sentences, title
from analysis.reporting.report import Report
from analysis.validation.cross_validation.single import CrossValidation
from analysis.validation.pooling import pool_areas
from analysis.validation.subgroup_areas import FEW


def hold_out_latest(cohort: Cohort, main: Model) -> Checked:
    """Fit the main model again on the earlier periods alone, and set the latest aside for it."""
    earlier, latest, label = latest_period(cohort)
    settings, rows = cohort.settings, cohort.data[latest]
    model = refit_among(cohort, main, earlier)
    model = replace(model, name=f"{main.name} (fitted to the earlier periods)")
    return Checked(
        model,
        f"the latest period ({named(settings.period)} {label})",
        rows,
        settings.sampling(),
        cohort.flow.used[latest] & ~np.isnan(model.score_rows(rows).log_odds),
        min_cell=settings.min_cell,
        prefix="period_",
        held_out_by=settings.period,
    )


def show_latest_period(report: Report, checked: Checked, main: Model) -> None:
    """Show how the model of the earlier periods did in the latest."""
    settings, model, place, n = (
        report.settings,
        checked.model,
        checked.name,
        checked.validation.roc.n,
    )
    has_risk = ~np.isnan(main.score_rows(checked.data).log_odds)
    lost = np.isnan(model.score_rows(checked.data).log_odds[has_risk]).any()
    report.say(
        sentences(
            f"{opening(title(main))} was fitted again to the {model.n:,} earlier records, "
            f"and tested on {n:,} in {place}. The rest of this report, and the saved model, use "
            "all the periods.",
            "Records with a level that is new in that period get no risk." if lost else "",
        )
    )
    drift_section.show_alarms(report, checked)
    accuracy_section.show_ranking(report, checked)
    accuracy_section.show_calibration(report, checked, [checked.validation.measured])
    accuracy_section.show_precision(
        report, checked, checked.validation.precision(), is_finding=False
    )
    drift_section.show_drift(report, checked, is_finding=False)
    if settings.cutoff or settings.thresholds:
        use_section.show_use(report, checked)


def show_sites(report: Report, folds: CrossValidation, sites: pd.Series) -> None:
    """Show how the main model did at each site, when it was fitted without that site."""
    column, least = sites.name, report.settings.min_cell
    place = f"with each {named(column)} held out in turn"
    assessed = replace(Assessed.of_folds(folds), place=place, prefix="site_")
    area, spread = _pooled(folds, sites, least)
    start = f"{opening(place)}, {title(folds.name)} has a pooled AUC within sites of {area}."
    report.finding(sentences(start, spread), lead=True)
    words = verdict(folds.calibration(), least)
    report.say(f"Taking the sites together, {words}")
    if folds.failed:
        report.say(f"For {format_count(folds.failed, 'site')}, no model could be fitted or tested.")
    subgroups.show_subgroups(report, assessed, sites)
    report.record(site_auc=area)


def _pooled(folds: CrossValidation, sites: pd.Series, least: int | None) -> tuple[Estimate, str]:
    """Give the mean AUC within sites, and say how far they differ."""
    table = folds.by_subgroup(sites).table
    rarer = np.minimum(table["events"], table["n"] - table["events"])
    large = table[(rarer >= max(FEW, least or 0)) & (table["std_error"] > 0)]
    if len(large) < 2:
        together = folds.by_subgroup(pd.Series("all", sites.index)).table.iloc[0]
        estimate, low, high = together[["auc", "ci_low", "ci_high"]]
        area = Estimate(label="Pooled AUC", estimate=estimate, ci_low=low, ci_high=high)
        return area, "The sites are too small to show how much it varies between them."
    area, predicted = pool_areas(large["auc"].to_numpy(), large["std_error"].to_numpy())
    which = "sites" if len(large) == len(table) else "sites that are large enough to count"
    words = (
        f"Over the {len(large)} {which}, it runs from {large['auc'].min():.3f} to "
        f"{large['auc'].max():.3f}."
    )
    if predicted:
        words += f" At a new site, expect {format_interval(*predicted)} (95% prediction interval)."
    return area, words
