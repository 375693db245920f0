"""How the later rows differ from the development data, and which predictors seem broken."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.errors import listing
from analysis.core.formatting import format_percent
from analysis.core.labels import named
from analysis.core.notes import prefixed
from analysis.inputs.privacy.cells import hidden_parts, suppression_note
from analysis.monitoring.changes import LevelChange, NumberChange
from analysis.monitoring.population_drift import NO_BASELINE
from analysis.monitoring.stability import LARGE, MODERATE
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.wording import sentences
from analysis.reporting.report import Report

SHIFTS = ["moderate", "large"]
# More cautions than this would bury the findings, so the rest share one.
MOST_CAUTIONS = 5
MOST_NAMED = 4
# A predictor is credited with a change in the mean risk of at least this part of it.
NOTABLE_PART = 0.02
NOTE = (
    f"PSI: the population stability index, with gaps as a bin. A shift is moderate from {MODERATE} "
    f"and large from {LARGE}, and unclear if sampling alone could give that index. Gaps, unseen "
    "levels and values out of the development range are shares of the records. The risk shift is "
    "how far the column's change has moved the mean risk, in units of probability; the shifts "
    "need not add up to the score's."
)


def show_alarms(report: Report, checked: Checked, others: Sequence[Checked] = ()) -> None:
    """Name, among the cautions, every predictor of these models that seems broken."""
    by_column = dict(checked.drift.alarms)
    for other in others:
        by_column |= {
            name: own for name, own in other.drift.alarms.items() if name not in by_column
        }
    alarms = list(by_column.values())
    in_periods = {name: next(iter(own.values())) for name, own in checked.alarms_by_period.items()}
    if signs := [f"{named(name)} ({own.brief})" for name, own in (by_column | in_periods).items()]:
        report.finding(
            f"In {checked.name}, something seems wrong with {listing(signs, MOST_CAUTIONS)}. Every "
            "figure for those records is in doubt until that is explained.",
            lead=True,
        )
    for alarm in alarms[:MOST_CAUTIONS]:
        report.worry(prefixed(f"In {checked.name}, ", alarm.note))
    if rest := [f"{named(alarm.column)} ({alarm.brief})" for alarm in alarms[MOST_CAUTIONS:]]:
        report.worry(f"In {checked.name}, these seem broken too: {listing(rest, len(rest))}.")
    codes = {alarm.column: alarm.code for alarm in alarms}
    report.record(**{f"{checked.prefix}alarms": codes})


def show_drift(report: Report, checked: Checked, *, is_finding: bool = True) -> None:
    """Show the table of drift and its figures. It is a finding anyway if something has shifted."""
    drift = checked.drift
    table = drift.to_frame()
    if checked.model.baseline is None:
        report.say(NO_BASELINE)
    has_shifted = table["shift"].isin(SHIFTS).any()
    write = report.finding if is_finding or has_shifted else report.say
    write(sentences(_mean_risk(checked, table), _shifts(checked, table)))
    shown, hidden = _without_small_counts(checked, table)
    report.table(
        without_empty_columns(shown),
        f"Drift of the score and of each predictor in {checked.name}.",
        note=sentences(NOTE if checked.model.baseline else "Shares of the records.", hidden),
        name=f"{checked.prefix}drift",
        rounded=True,
    )
    if table["psi"].notna().any():
        with report.detail():
            report.figure(
                drift.plot(),
                f"The population stability index in {checked.name}. A red bar is a shift.",
                alt="A bar for the stability index of the score and of each predictor.",
                name=f"{checked.prefix}drift",
            )
    if drift.score and len(drift.score.before.shares) > 1 and _has_risks(checked):
        with report.detail():
            _show_bands(report, checked, drift.score)


def _has_risks(checked: Checked) -> bool:
    drift = checked.drift
    return drift.population.people_in(drift.scored_mass > 0) >= checked.fewest


def _mean_risk(checked: Checked, table: pd.DataFrame) -> str:
    drift = checked.drift
    if not _has_risks(checked):
        return f"In {checked.name}, {checked.title} can score too few records to give a mean risk."
    words = f"In {checked.name}, the mean predicted risk is {format_percent(drift.mean_risk)}"
    if math.isnan(drift.mean_risk_before):
        return f"{words}."
    words += f", against {format_percent(drift.mean_risk_before)} in development"
    moved = table.drop(index=drift.score_label)
    moved = moved["risk_shift"][moved["shift"].isin(SHIFTS) | (moved["alarm"] != "")]
    moved = moved[moved.abs() >= NOTABLE_PART * min(drift.mean_risk_before, 0.5)]
    if moved.empty:
        return f"{words}."
    name = moved.abs().idxmax()
    way = "raised" if moved[name] > 0 else "lowered"
    points = format_percent(abs(moved[name])).removesuffix("%")
    return (
        f"{words}. The change in {named(name)} alone {way} it by about {points} percentage points."
    )


def _shifts(checked: Checked, table: pd.DataFrame) -> str:
    score, predictors = table.iloc[0], table.iloc[1:]
    if math.isnan(score["psi"]):
        return ""
    how = {
        "small": "has changed little",
        "moderate": "has shifted moderately",
        "large": "has shifted greatly",
        "unclear": "differs by no more than chance allows with so few records",
    }[score["shift"]]
    words = f"The distribution of the risks {how} (population stability index {score['psi']:.2f})."
    shifted = predictors[predictors["shift"].isin(SHIFTS)].sort_values("psi", ascending=False)
    if len(shifted):
        names = [f"{named(name)} ({index:.2f})" for name, index in shifted["psi"].items()]
        verb = "has" if len(names) == 1 else "have"
        return f"{words} Among the predictors, {listing(names, MOST_NAMED)} {verb} shifted."
    if checked.broken or (predictors["shift"] != "small").any():
        return f"{words} No predictor's index shows a clear shift."
    return f"{words} Every predictor's index is under {MODERATE}."


def _without_small_counts(checked: Checked, table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    if checked.min_cell is None:
        return table, ""
    drift, shown = checked.drift, table.copy()
    if checked.is_small(drift.scored_mass > 0):
        shown.loc[drift.score_label, "gaps"] = np.nan
    for name, change in {drift.score_label: drift.score, **drift.changes}.items():
        if change is None:
            continue
        counted = {"gaps": change.known}
        if isinstance(change, LevelChange):
            counted["unseen"] = change.unseen
        else:
            counted["out_of_range"] = change.beyond()
        small = [column for column, rows in counted.items() if checked.is_small(rows)]
        if checked.was_small(change.before.gaps):
            small.append("gaps_before")
        shown.loc[name, small] = np.nan
    forgotten = "So few gaps in development may be shown as none."
    return shown, f"{suppression_note(checked.min_cell)} {forgotten}"


def without_empty_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns that have neither a figure nor a word."""
    return table.loc[:, (table.notna() & table.astype(object).ne("")).any()]


def _show_bands(report: Report, checked: Checked, score: NumberChange) -> None:
    from analysis.plots.drift import draw_bands

    edges = [format_percent(float(expit(cut))) for cut in score.before.cuts]
    labels = [f"under {edges[0]}", *(f"from {edge}" for edge in edges)]
    bins = np.where(score.known, score.before.bins_of(score.numbers), -1)
    people = [score.population.people_in(bins == place) for place in range(len(labels))]
    later = np.where(hidden_parts(people, checked.min_cell or 0), np.nan, score.shares)
    table = pd.DataFrame({"Development": score.shares_before, "Later": later}, labels)
    report.figure(
        draw_bands(table),
        f"Predicted risks in development and in {checked.name} (later), in bands that parted the "
        "development data about evenly.",
        alt="The share of the records in each band of risk, in development and later.",
        name=f"{checked.prefix}risk_bands",
    )
