"""Each predictor in development and in the later rows, side by side."""

import numpy as np
import pandas as pd

from analysis.core.formatting import MISSING, format_percent
from analysis.core.labels import named
from analysis.inputs.privacy.cells import hidden_parts, suppression_note
from analysis.monitoring.changes import Change, LevelChange, NumberChange
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.wording import opening, sentences
from analysis.reporting.report import Report

OTHERS, GAPS = "(rare or new levels)", "(missing)"
Row = tuple[str, str, str]


def show_characteristics(report: Report, checked: Checked) -> None:
    """Show the medians and quartiles, the shares of the levels, and the gaps."""
    rows: list[tuple[str, ...]] = []
    for name, change in checked.drift.changes.items():
        own = _levels(checked, change) if isinstance(change, LevelChange) else [_numbers(change)]
        rows += [(name, *row) for row in (*own, *_gaps(checked, change))]
    later = opening(checked.name) if checked.name.startswith("the ") else f"In {checked.name}"
    table = pd.DataFrame(rows, columns=["predictor", "measure", "development", later])
    if checked.model.baseline is None:
        table = table.drop(columns="development")
    weights, least = checked.sampling.get("weights"), checked.min_cell
    report.table(
        table,
        f"The predictors in development and in {checked.name}."
        if checked.model.baseline
        else f"The predictors in {checked.name}.",
        note=sentences(
            "All records count, whether or not they could be scored. A level's share is of those "
            "that have a value.",
            f"Figures are weighted by {named(weights)}." if weights else "",
            suppression_note(least) if least else "",
        ),
        name=f"{checked.prefix}characteristics",
    )


def _numbers(change: NumberChange) -> Row:
    before, held = change.before, change.tally
    is_flag = before.span == (0, 1) and before.means == (0, 1) and np.isin(held[0], (0, 1)).all()
    if is_flag:
        is_few = any(change.population.is_few(change.numbers == value) for value in held[0])
        share = MISSING if is_few or not len(held[0]) else format_percent(change.shares[1])
        return "1", format_percent(before.shares[1]), share
    after = change.quartiles if change.population.fills_quarters(change.known) else None
    is_date = before.kind == "date" or change.values.dtype.kind == "M"
    return "median (quartiles)", _quartiles(before.quartiles, is_date), _quartiles(after, is_date)


def _quartiles(quartiles: tuple[float, float, float] | None, is_date: bool) -> str:
    if quartiles is None:
        return MISSING
    if is_date:
        lower, median, upper = pd.to_datetime(list(quartiles), unit="D").strftime("%Y-%m")
    else:
        scale = quartiles[2] - quartiles[0] or abs(quartiles[1]) or 1
        digits = 2 - int(np.floor(np.log10(scale)))
        lower, median, upper = (f"{round(value, digits) + 0.0:,.12g}" for value in quartiles)
    return f"{median} ({lower} to {upper})"


def _levels(checked: Checked, change: LevelChange) -> list[Row]:
    """Name only the levels that are common, in development or else in the later rows."""
    known, population, least = change.known, change.population, checked.min_cell or 0
    if change.before.shares:
        levels, bins, before = list(change.before.levels), change.bins, change.shares_before
    else:
        codes, found = change.coded
        is_common = population.subjects_in(codes[known], len(found), known) >= population.fewest
        levels = sorted(level for level, common in zip(found, is_common, strict=True) if common)
        places = [levels.index(level) if level in levels else len(levels) for level in found]
        bins, before = np.array([*places, -1])[codes], np.zeros(len(levels) + 1)
    held = [bins == place for place in range(len(levels) + 1)]
    total = population.share(known)
    hidden = hidden_parts([population.people_in(rows) for rows in held], least)
    n_before = checked.n_before * (1 - (change.before.gaps or 0))
    hidden_before = hidden_parts((before * n_before).round(), least)
    return [
        (
            level,
            MISSING if hidden_before[place] else format_percent(before[place]),
            MISSING
            if hidden[place] or not total
            else format_percent(population.share(held[place]) / total),
        )
        for place, level in enumerate([*levels, OTHERS])
        if before[place] or held[place].any()
    ]


def _gaps(checked: Checked, change: Change) -> list[Row]:
    if not (change.gaps or change.before.gaps):
        return []
    after = MISSING if checked.is_small(change.known) else format_percent(change.gaps)
    is_hidden = checked.was_small(change.before.gaps)
    return [(GAPS, MISSING if is_hidden else format_percent(change.before.gaps or 0), after)]
