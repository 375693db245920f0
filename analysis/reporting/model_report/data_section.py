"""The report's account of the data: the question, the rows, their gaps and their values."""

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.inputs.columns import Sampling
from analysis.inputs.description import characteristics, missing_values
from analysis.inputs.screening import STRAY_WORDS, dependence_signs
from analysis.reporting.model_report.study import Study
from analysis.reporting.model_report.wording import percent
from analysis.reporting.report import Report

MANY_LOST = 0.1
# Whole numbers with this few values are often codes for levels.
FEW_CODES = range(3, 8)


def state_question(report: Report, study: Study) -> None:
    """Give the title and the first finding."""
    outcome, rows = study.outcome, study.rows
    report.title(study.settings.title or f"Predicting {outcome.name}")
    people = Sampling.read(len(rows), rows, study.settings.frequency).people(len(rows))
    events = people[outcome.code(rows[outcome.name])[0]].sum()
    named = len(study.predictors) <= 5
    predictors = listing(study.predictors) if named else f"{len(study.predictors)} other columns"
    report.finding(
        f"The question: how well can {outcome.name} = {outcome.event} (the event) be predicted "
        f"from {predictors}? Of {format_count(people.sum(), 'record')} analysed, "
        f"{format_count(events)} ({percent(events / people.sum())}) had the event.",
        lead=True,
    )
    report.record(
        outcome=outcome.name, event=outcome.event, n=int(people.sum()), events=int(events)
    )


def show_flow(report: Report, study: Study) -> None:
    """Show which rows were used, and worry if many were not."""
    data, outcome = study.source.data, study.outcome
    for note in study.source.notes:
        report.say(note)
    events, known = outcome.code(data[outcome.name])
    used = data.index.isin(study.rows.index)
    gaps = data[study.predictors].isna().any(axis=1).to_numpy() & known
    stages = {
        "In the file": np.ones(len(data), dtype=bool),
        "Left out: no outcome": ~known,
        "Left out: a predictor is missing": gaps,
        "Left out: no frequency, weight or cluster": ~used & known & ~gaps,
        "Analysed": used,
    }
    people = np.nan_to_num(
        Sampling.read(len(data), data, study.settings.frequency).people(len(data))
    )
    flow = pd.DataFrame(
        [
            (name, rows.sum(), int(people[rows].sum()), int(people[rows & events].sum()))
            for name, rows in stages.items()
            if rows.any()
        ],
        columns=["stage", "rows", "records", "events"],
    )
    note = (
        f"Each row stands for the number of records in {study.settings.frequency}."
        if study.settings.frequency
        else ""
    )
    report.table(
        flow if note else flow.drop(columns="records"), "Flow of rows.", note=note, name="flow"
    )
    report.record(left_out=study.left_out.rows)

    lost = people[~used].sum() / people.sum()
    if lost > MANY_LOST:
        sentence = (
            f"{percent(lost)} of the records were left out, most often because "
            f"{next(iter(study.left_out.reasons))}."
        )
        if people[gaps].sum() >= 10:
            rates = (np.average(events[rows], weights=people[rows]) for rows in (gaps, used))
            sentence += " The event is found in {} of those with a gap and {} of the rest.".format(
                *map(percent, rates)
            )
        report.worry(f"{sentence} The results may not hold for records like those left out.")
    for sign in (
        dependence_signs(study.rows, list(study.sampling.values()))
        if not {"cluster", "frequency"} & study.sampling.keys()
        else ()
    ):
        report.worry(sign)


def show_columns(report: Report, study: Study) -> None:
    """Show the gaps in each column, and the columns that were passed over."""
    settings = study.settings
    gaps = missing_values(
        study.source.data, [study.outcome.name, *study.predictors], frequency=settings.frequency
    )
    if gaps["missing"].any():
        report.table(
            gaps[gaps["missing"] > 0].rename(columns={"only_gap": "missing_only_this"}),
            "Missing values by column.",
            note=(
                "Other columns of the models have none. The last figure counts the records that "
                "would be regained without that column."
            ),
            name="missing",
            decimals=1,
        )
    else:
        report.say("No value of the outcome or of a predictor is missing.")
    if study.passed_over:
        table = pd.DataFrame(study.passed_over.items(), columns=["column", "reason"])
        report.table(
            table,
            "Columns that were not used as predictors.",
            note="A model that names a column uses it.",
            name="columns_left_out",
        )
    if mixed := [name for name, why in study.passed_over.items() if why == STRAY_WORDS]:
        report.worry(
            f"Left out because words are mixed with the numbers: {listing(mixed)}. The command "
            "workbook inspect names the rows."
        )


def show_characteristics(report: Report, study: Study) -> None:
    """Show each predictor overall and by outcome."""
    settings, rows = study.settings, study.rows
    coded = [
        name
        for name in study.predictors
        if any(
            f"{function}({name})" in formula.replace("`", "")
            for function in ("factor", "C")
            for formula in study.formulas.values()
        )
    ]
    table = characteristics(
        rows,
        study.outcome.name,
        study.predictors,
        event=study.outcome.event,
        frequency=settings.frequency,
        weights=settings.weights,
        categories=coded,
    )
    report.table(
        table.table(),
        "Characteristics of the records analysed.",
        note=" ".join(table.notes),
        name="characteristics",
    )
    doubtful = [
        name
        for name in study.predictors
        if name not in coded
        and rows[name].dtype.kind in "iuf"
        and rows[name].head(1000).nunique() <= FEW_CODES[-1]
        and rows[name].nunique() in FEW_CODES
        and (rows[name] % 1 == 0).all()
    ]
    if doubtful:
        say = report.say if settings.model else report.worry
        say(
            f"Treated as amounts, though they hold only a few whole numbers: {listing(doubtful)}. "
            "If the numbers are codes for groups, name the column under categories (--categories)."
        )
