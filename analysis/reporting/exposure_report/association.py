"""The exposure's odds ratios, standardized risks and dose-response curve."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.core.errors import DataError
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_count, format_p, format_percent
from analysis.core.labels import named, named_list
from analysis.core.notes import code_of, is_caution, prefixed
from analysis.inputs.columns import as_numbers
from analysis.inputs.description import Characteristics
from analysis.inputs.summaries import quantiles
from analysis.models.contrasts import AverageEffect, Change, shown
from analysis.plots.effects import draw_effect
from analysis.plots.forest import draw_forest
from analysis.plots.style import label_x
from analysis.regression.model import LinearModel
from analysis.reporting.exposure_report.study import CRUDE, Study
from analysis.reporting.model_report.wording import with_interval
from analysis.reporting.report import Report

Models = Mapping[str, LinearModel]
# The risk difference and the risk ratio, by change and model.
Effects = Mapping[tuple[Change, str], tuple[AverageEffect, AverageEffect]]
FIGURES = ["estimate", "ci_low", "ci_high", "p_value"]
MOST_NAMED, MOST_FINDINGS = 6, 3
CURVE_POINTS, CURVE_TAIL = 26, 0.025
FEW_EVENTS_A_PARAMETER = 10
SAID_ELSEWHERE = ("missing_at_random", "nothing_imputed", "rows_lost")


def figures(found: Estimate) -> dict[str, float]:
    """Give an estimate as a table's row."""
    return {name: getattr(found, name) for name in FIGURES}


def standardized(model: LinearModel, change: Change, scale: str) -> AverageEffect:
    """Give one average effect over the model's own rows."""
    found = model.average_effect(change.column, change.first, change.second, scale)
    assert isinstance(found, AverageEffect)
    return found


def adjusted_for(study: Study, model: str) -> str:
    """Write ``adjusted for age and sex``, or ``unadjusted``."""
    names = study.covariates(model)
    if len(names) > MOST_NAMED:
        return f"adjusted for {len(names)} other columns"
    return f"adjusted for {named_list(names)}" if names else "unadjusted"


def state_question(report: Report, study: Study) -> None:
    """Give the title and the first finding."""
    outcome, flow, settings = study.cohort.outcome, study.cohort.flow, study.cohort.settings
    report.title(settings.title or f"{named(study.exposure)} and {named(outcome.name)}")
    n, events = (int(flow.people[rows].sum()) for rows in (flow.used, flow.used & flow.events))
    weighted = f", weighted by {named(settings.weights)}" if settings.weights else ""
    report.finding(
        f"The question: how is {named(study.exposure)} associated with {named(outcome.name)} = "
        f"{outcome.event} (the event)? Of {format_count(n, 'record')} analysed, {events:,} "
        f"({format_percent(flow.event_rate())}{weighted}) had the event.",
        lead=True,
    )
    report.record(outcome=outcome.name, event=outcome.event, n=n, events=events)


def show_models(report: Report, study: Study, models: Models) -> None:
    """List the models, with whatever makes their figures doubtful."""
    for name, model in models.items():
        report.verbatim(f"{name}: {model.formula}")
        for note in (note for note in model.notes if code_of(note) not in SAID_ELSEWHERE):
            report.note(prefixed(f"{name}: ", note) if is_caution(note) else note)
    main = models[study.main]
    if any(code_of(note) == "separation" for note in main.notes):
        report.say("With Firth's estimates, the Wald intervals given here are only rough.")
    if not report.settings.model and study.covariates(study.main):
        report.worry(
            "No model was written, so every other usable column was adjusted for. Adjusting for "
            f"something that {named(study.exposure)} or the outcome affects can hide an "
            "association or make one. Choose the confounders, and list them under model "
            "(--model)."
        )
    rarer, slopes = min(main.events, main.n - main.events), main.n_parameters - 1
    if rarer < FEW_EVENTS_A_PARAMETER * slopes:
        report.worry(
            f"The rarer outcome has {format_count(rarer, 'record')} for "
            f"{format_count(slopes, 'coefficient')}, so the odds ratios may be too far from 1."
        )


def show_odds_ratios(
    report: Report, study: Study, found: Mapping[tuple[Change, str], Estimate]
) -> None:
    """Show each comparison under each model, and lead with the main model's."""
    rows = [
        {"comparison": f"{change}{_held(own)}", "model": name, **figures(own)}
        for (change, name), own in found.items()
    ]
    table = pd.DataFrame(rows)
    note = "95% Wald intervals. All the models use the same records."
    if any(map(_held, found.values())):
        note += " Under an interaction the odds ratio holds only at the values stated."
    report.table(table, f"Odds ratios for {named(study.exposure)}.", note=note, name="odds_ratios")
    labels = (
        table["model"] if len(study.changes) == 1 else table["comparison"] + ": " + table["model"]
    )
    compared = study.changes[0] if len(study.changes) == 1 else study.exposure
    report.figure(
        draw_forest(table.set_index(labels), 0.95),
        f"Odds ratios for {named(compared)}.",
        alt="Crude and adjusted odds ratios with their intervals.",
        name="odds_ratios",
    )
    for change in study.changes[:MOST_FINDINGS]:
        own, crude = found[change, study.main], found[change, CRUDE]
        words = (
            f"The odds ratio for {named(f'{change}{_held(own)}')} is {with_interval(own)}, "
            f"{adjusted_for(study, study.main)}."
        )
        if study.main != CRUDE:
            words += f" The crude one is {with_interval(crude)}."
        if own.ci_low <= 1 <= own.ci_high:
            words += " The data do not show an association, nor rule out one within that interval."
        report.finding(words, lead=True)
    for note in dict.fromkeys(note for own in found.values() for note in own.notes):
        report.worry(f"A comparison goes beyond the data. {note}")
    report.record(odds_ratio={str(change): found[change, study.main] for change in study.changes})


def _held(found: Estimate) -> str:
    return f", at {found.facts['At']}" if "At" in found.facts else ""


def show_risks(report: Report, study: Study, effects: Effects) -> None:
    """Show the standardized risks, with their difference and ratio."""
    rows = []
    for (change, name), (difference, ratio) in effects.items():
        where = {"comparison": str(change), "model": name}
        for value, risk in difference.risks.iterrows():
            rows.append({**where, "measure": f"Risk at {value}", **risk.drop("std_error")})
        rows.append({**where, "measure": "Risk difference", **figures(difference)})
        rows.append({**where, "measure": "Risk ratio", **figures(ratio)})
    if not rows:
        return
    report.table(
        pd.DataFrame(rows),
        f"Standardized risks by {named(study.exposure)}, with their difference and ratio.",
        note="95% intervals by the delta method. These are the sample's risks: they mean nothing "
        "if records were sampled by their outcome, as in a case-control study.",
        name="risks",
    )
    main = {c: effects[c, study.main] for c in study.changes if (c, study.main) in effects}
    for change, (difference, ratio) in list(main.items())[:MOST_FINDINGS]:
        first, second = map(format_percent, difference.risks["estimate"])
        report.finding(
            f"Averaged over all the records, the risk is {second} at {named(study.exposure)} = "
            f"{shown(change.second)} and {first} at {shown(change.first)}: a difference of "
            f"{_points(difference)}, and a ratio of {with_interval(ratio)}.",
            lead=True,
        )
    report.finding(
        "These are associations. They are effects of the exposure only if nothing else that "
        "bears on the outcome differs with it, which the data cannot show."
    )
    report.record(
        risk_difference={str(change): pair[0] for change, pair in main.items()},
        risk_ratio={str(change): pair[1] for change, pair in main.items()},
    )


def _points(difference: Estimate) -> str:
    size = 100 * max(abs(difference.ci_low), abs(difference.ci_high))
    decimals = 1 if size >= 1 else 1 - int(np.floor(np.log10(size or 1)))
    estimate, low, high = (
        f"{100 * value:z.{decimals}f}".replace("-", "−")
        for value in (difference.estimate, difference.ci_low, difference.ci_high)
    )
    return f"{estimate} percentage points (95% CI {low} to {high})"


def show_dose_response(report: Report, study: Study, model: LinearModel) -> None:
    """Draw the standardized risk across the exposure's range, and test whether its line bends."""
    dataset, exposure = model.require_training("").dataset, study.exposure
    numbers = as_numbers(dataset.column(exposure, "exposure"))
    known = ~np.isnan(numbers)
    numbers = numbers[known]
    low, high = quantiles(numbers, dataset.counts[known], [CURVE_TAIL, 1 - CURVE_TAIL])
    grid = np.linspace(
        *((low, high) if low < high else (numbers.min(), numbers.max())), CURVE_POINTS
    )
    try:
        pairs = (Change(exposure, *pair) for pair in grid.reshape(-1, 2))
        risks = [standardized(model, pair, "difference").risks for pair in pairs]
    except DataError as error:
        report.say(f"No curve can be drawn. {error}")
        return
    curve = pd.concat(risks, ignore_index=True)
    axes = draw_effect(curve.assign(dose=grid), "dose", None, "Standardized risk")
    label_x(axes, named(exposure, unit=True))
    report.figure(
        axes,
        f"Risk across the middle 95% of {named(exposure)}, {adjusted_for(study, study.main)}, "
        "with its pointwise 95% band.",
        alt=f"Standardized risk against {named(exposure)}.",
        name="dose_response",
    )
    report.record(dose_response=curve.assign(value=grid))
    tests = model.nonlinearity_tests()
    own = [
        f.label
        for f in model.encoding.factors
        if f.columns == [exposure] and f.label in tests.index
    ]
    if not own:
        report.say(
            "The formula fixes the shape of this curve, and the band takes that shape as given. "
            "To let the data choose it, write the exposure as a spline, such as rcs(x, 4)."
        )
    elif not np.isnan(p_value := tests.loc[own[0], "p_value"]):
        verdict = "is not" if p_value < 0.05 else "may be"
        report.finding(
            f"On the log-odds scale, the association {verdict} a straight line (test of "
            f"non-linearity, {format_p(p_value, named=True)})."
        )


def show_characteristics(report: Report, study: Study, described: Characteristics) -> None:
    """Show the outcome and the main model's other columns by the exposure."""
    report.table(
        described.table(),
        f"Characteristics of the records analysed, by {named(study.exposure)}.",
        note=" ".join(described.notes),
        name="characteristics",
    )
