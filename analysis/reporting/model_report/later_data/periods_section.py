"""Drift and performance over time."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_percent
from analysis.core.labels import named, named_list
from analysis.core.notes import prefixed
from analysis.monitoring.stability import LARGE
from analysis.reporting.grouping import SMALL, show_equality
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.later_data.drift_section import SHIFTS, without_empty_columns
from analysis.reporting.model_report.wording import sentences
from analysis.reporting.report import Report
from analysis.reporting.small_cells import hide_groups
from analysis.validation.calibration.wording import claim

if TYPE_CHECKING:
    from analysis.validation.subgroups import Subgroups

MOST_PREDICTORS = 8
INTERVAL = ["estimate", "ci_low", "ci_high"]
RATIO = ["observed_expected", "observed_expected_low", "observed_expected_high"]
# The panels of the figure.
RISK, INDEX, AUC, OBSERVED = "Mean risk", "Stability index", "AUC", "Observed/expected"


def show_periods(report: Report, checked: Checked) -> None:
    """Show each period's drift and, where there are outcomes, its AUC and calibration."""
    from analysis.plots.drift import draw_periods

    _show_alarms(report, checked)
    table = _show_drift(report, checked)
    panels = {RISK: table["mean_risk"].to_frame("estimate")}
    references = {RISK: ("Development", checked.drift.mean_risk_before), INDEX: ("Large", LARGE)}
    if checked.model.baseline:
        panels[INDEX] = table["psi"].to_frame("estimate")
    if checked.used is not None:
        measured = _show_performance(report, checked).reindex(table.index)
        panels[AUC] = measured[["auc", "ci_low", "ci_high"]].set_axis(INTERVAL, axis=1)
        panels[OBSERVED] = measured[RATIO].set_axis(INTERVAL, axis=1)
        references |= {
            AUC: ("All periods", checked.validation.auc.estimate),
            OBSERVED: ("Ideal", 1),
        }
    report.figure(
        draw_periods(panels, references, str(checked.period)),
        f"Each period of {checked.name}. Vertical lines are 95% intervals."
        if checked.used is not None
        else f"Each period of {checked.name}.",
        alt=f"{listing(panels)} in each period.",
        name=f"{checked.prefix}periods",
    )
    if checked.model.baseline:
        _show_predictors(report, checked)


def _when(checked: Checked, labels: list[str]) -> str:
    """Name some periods, as a run to the last one if they are that."""
    everyone = list(checked.drift_by_period)
    if labels == everyone:
        return "in every period"
    if len(labels) > 2 and labels == everyone[-len(labels) :]:
        return f"from {labels[0]} onwards"
    return f"in {listing(labels, 6)}"


def _show_alarms(report: Report, checked: Checked) -> None:
    for name, alarms in checked.alarms_by_period.items():
        when, (first, alarm) = _when(checked, list(alarms)), next(iter(alarms.items()))
        if len(alarms) == 1:
            report.worry(prefixed(f"In period {first} of {checked.name}, ", alarm.note))
        elif name not in checked.drift.alarms or len(alarms) < len(checked.drift_by_period):
            start = f"In {checked.name}, {named(name)} seems broken {when}. In {first}, "
            report.worry(prefixed(start, alarm.note))


def _show_drift(report: Report, checked: Checked) -> pd.DataFrame:
    rows = {}
    for label, drift in checked.drift_by_period.items():
        score, predictors = drift.stability.iloc[0], drift.stability.iloc[1:]
        shifted = predictors[predictors["shift"].isin(SHIFTS)].nlargest(len(predictors), "psi")
        scored = drift.population.people_in(drift.scored_mass > 0)
        rows[label] = {
            "scored": int(scored),
            "mean_risk": drift.mean_risk if scored >= checked.fewest else math.nan,
            "psi": score["psi"],
            "shift": score["shift"],
            "predictors_shifted": named_list(shifted.index, 3),
            "broken": named_list(n for n, own in checked.alarms_by_period.items() if label in own),
        }
    table = pd.DataFrame(rows.values(), pd.Index(rows, name=checked.period))
    (first, start), (last, end) = table["mean_risk"].iloc[[0, -1]].items()
    words = ""
    if not math.isnan(start + end):
        words = (
            f"In {checked.name}, the mean predicted risk went from {format_percent(start)} in "
            f"{first} to {format_percent(end)} in {last}."
        )
    if moved := list(table.index[table["shift"].isin(SHIFTS)]):
        when = _when(checked, moved)
        words = sentences(words, f"The distribution of the risks differs from development {when}.")
    if words:
        is_news = checked.used is None or 0 < len(moved) < len(table)
        (report.finding if is_news else report.say)(words)
    # Beside the records analysed, the number scored could give a small count away.
    shown = table.drop(columns="scored") if checked.min_cell else table
    is_whole = len(table) == checked.periods.nunique() and checked.periods.notna().all()
    report.table(
        without_empty_columns(shown),
        f"Drift in each period of {checked.name}, against the development data.",
        note=sentences(
            "PSI: the population stability index of the score." if checked.model.baseline else "",
            ""
            if is_whole
            else f"Records with no period, and periods of under {checked.fewest}, are left out.",
        ),
        name=f"{checked.prefix}drift_by_period",
    )
    return table


def _show_performance(report: Report, checked: Checked) -> pd.DataFrame:
    assert checked.used is not None
    labels = list(checked.drift_by_period)
    periods = checked.periods[checked.used].cat.set_categories([*labels, SMALL]).fillna(SMALL)
    found = checked.validation.by_subgroup(periods)
    table, hidden = hide_groups(found.table, checked.min_cell)
    table = table[(found.table["n"] >= checked.fewest) & (table.index != SMALL)]
    shown = table[["n", "events", "auc", "ci_low", "ci_high", *RATIO, "slope", "verdict"]]
    report.table(
        shown.rename(columns=dict(zip(RATIO, ["O/E", "O/E low", "O/E high"], strict=True))),
        f"Performance in each period of {checked.name}, with 95% intervals.",
        note=sentences(
            "O/E: observed over expected events. The verdict on calibration allows for the number "
            "of periods.",
            hidden,
        ),
        name=f"{checked.prefix}performance_by_period",
    )
    tested = table["auc"][table.index.isin(found.tested)]
    subject = f"In {checked.name}, the AUC of {checked.title}"
    show_equality(report, subject, tested, found.test.p_value)
    _show_faults(report, checked, found, table)
    return table


def _show_faults(report: Report, checked: Checked, found: "Subgroups", table: pd.DataFrame) -> None:
    poor = [label for label in table.index if found.judgements[label].word == "poor"]
    if not poor:
        return
    fault = claim(found.judgements[poor[-1]], "the risks")
    latest = f"In {poor[-1]}" if len(poor) > 1 else "There"
    words = f"In {checked.name}, calibration is poor {_when(checked, poor)}. {latest}, {fault}."
    last = list(checked.drift_by_period)[-1]
    is_recent = poor[-1] == last and len(poor) <= len(table) / 2 and not checked.broken
    if is_recent and table.loc[last, "observed_expected_high"] < 1:
        words += " Check that the latest outcomes have all had time to arrive."
    if checked.validation.measured.verdict != "poor":
        report.worry(words)
    elif len(poor) <= len(table) / 2:
        report.finding(words)
    else:
        report.say(words)


def _show_predictors(report: Report, checked: Checked) -> None:
    indices = {
        label: own.stability["psi"].iloc[1:] for label, own in checked.drift_by_period.items()
    }
    table = pd.DataFrame(indices).rename_axis("predictor")
    if len(table.columns) > MOST_PREDICTORS:
        # A page is taller than it is wide.
        most_changed = table.max(axis=1).nlargest(MOST_PREDICTORS).index
        table = table.loc[most_changed].rename(index=lambda name: f"PSI of {named(name)}").T
        table = table.rename_axis(checked.period).rename_axis(columns=None)
    report.table(
        table,
        f"The population stability index of the predictors in each period of {checked.name}.",
        note="In a small period, chance alone gives a large index.",
        name=f"{checked.prefix}predictors_by_period",
        rounded=True,
    )
