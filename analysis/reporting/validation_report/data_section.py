"""The question, the model, and the rows of the file that it could score."""

import numpy as np
import pandas as pd

from analysis.core.formatting import format_count, format_level, format_percent
from analysis.core.labels import named, named_list
from analysis.core.notes import is_caution
from analysis.inputs.privacy.cells import is_small, suppression_note
from analysis.reporting.flow import MANY_LOST, show_sampling
from analysis.reporting.model_report.wording import show_note
from analysis.reporting.report import Report
from analysis.reporting.validation_report.later_file import LaterFile

MOST_NAMED = 8


def state_question(report: Report, later: LaterFile) -> None:
    """Give the title and the first finding, and say what the model is."""
    checked, flow, settings = later.checked, later.flow, later.settings
    model, outcome = checked.model, checked.model.outcome
    report.title(settings.title or f"Checking the model of {named(outcome.name)}")
    file_name = settings.shareable()["model"] if later.is_saved else "from the notebook"
    question = (
        f"The question: does {checked.title} ({file_name}), which predicts {named(outcome.name)} = "
        f"{outcome.event}, hold in {checked.name}?"
    )
    report.record(outcome=outcome.name, event=outcome.event, has_outcomes=flow is not None)
    if flow is None:
        report.finding(
            f"{question} The file {later.why_not}, so this report can show how its records differ "
            "from the development data, but not whether the risks are right.",
            lead=True,
        )
    else:
        n, events = (int(flow.people[rows].sum()) for rows in (flow.used, flow.used & flow.events))
        weighted = f", weighted by {named(settings.weights)}" if settings.weights else ""
        report.finding(
            f"{question} Of {format_count(n, 'record')} analysed there, {events:,} "
            f"({format_percent(flow.event_rate())}{weighted}) had the event.",
            lead=True,
        )
        report.record(n=n, events=events)
    fitted = f", on {model.n:,} records with {model.events:,} events" if model.n else ""
    report.say(
        f"The model reads {named_list(model.headers, MOST_NAMED) or 'no predictor'}. Its method "
        f"was “{model.method}”{fitted}. It is applied here exactly as it "
        f"was {'saved' if later.is_saved else 'fitted'}."
    )
    for note in filter(is_caution, model.notes):
        show_note(report, model, note)


def show_rows(report: Report, later: LaterFile) -> None:
    """Show which rows were used, and worry if they are no new ones."""
    checked = later.checked
    if later.flow is None:
        _show_scored(report, later)
    else:
        later.flow.show(report, checked.name, name="flow")
        if checked.is_apparent:
            report.worry(
                f"{checked.name} is not an external test: it holds the very records that "
                f"{checked.title} was fitted to. Its figures are apparent ones, and flatter it."
            )
    expected = checked.model.sampling_columns | report.settings.sampling()
    if later.settings.independent:
        expected.pop("cluster", None)
    show_sampling(report, expected, checked.sampling, checked.data, checked.name)


def _show_scored(report: Report, later: LaterFile) -> None:
    checked, least = later.checked, later.settings.min_cell
    for note in later.source.notes:
        report.say(note)
    frequency = checked.sampling.get("frequency")
    people = checked.data[frequency].fillna(0) if frequency else np.ones(len(checked.data))
    left, counts = np.ones(len(people), bool), {"In the file": people.sum()}
    reasons = checked.model.score_rows(checked.data).unscored
    commonest_first = sorted(reasons, key=lambda reason: -people[reasons[reason]].sum())
    for reason in commonest_first:
        if (left & reasons[reason]).any():
            counts[f"No risk: {reason}"] = people[left & reasons[reason]].sum()
        left &= ~reasons[reason]
    counts["Scored"] = people[left].sum()
    table = pd.DataFrame({"stage": list(counts), "records": pd.array([*map(int, counts.values())])})
    is_hidden = bool(is_small(list(counts.values()), least or 0).any())
    if is_hidden:
        is_shown = (table["stage"] == "Scored") & ~is_small(table["records"], least or 0)
        table["records"] = table["records"].where(is_shown)
    note = suppression_note(least) if least and is_hidden else ""
    report.table(table, f"Flow of records of {checked.name}.", note=note, name="flow")
    lost = 1 - counts["Scored"] / counts["In the file"]
    if lost >= MANY_LOST:
        share = f"{format_level(MANY_LOST)} or more" if is_hidden else format_percent(lost)
        report.worry(
            f"In {checked.name}, {checked.title} gives no risk to {share} of the records, most "
            f"often because {commonest_first[0]}."
        )
