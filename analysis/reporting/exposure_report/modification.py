"""Effect modification: the exposure's association within subgroups, and tests that it differs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.core.errors import DataError
from analysis.core.formatting import format_p
from analysis.core.labels import named
from analysis.inputs.formulas.expressions import quote
from analysis.models.contrasts import AverageEffects, Change
from analysis.plots.forest import draw_forest
from analysis.regression.model import LinearModel
from analysis.reporting.exposure_report.association import figures
from analysis.reporting.exposure_report.study import CRUDE, Study, columns_of
from analysis.reporting.grouping import FEWEST_PEOPLE
from analysis.reporting.model_report.subgroups import subgroups_of
from analysis.reporting.report import Report

ALPHA = 0.05
ODDS_RATIO = "Odds ratio"


@dataclass(frozen=True, eq=False)
class Modification:
    """The two models that test whether the association differs by a column.

    Attributes
    ----------
    name, group
        The column, and the one of ``rows`` that holds its subgroups.
    same, free
        The formula with one association for all the subgroups, and that with one for each.
    rows, options
        The data and the keywords of ``logistic``.
    """

    name: str
    group: str
    same: str
    free: str
    rows: pd.DataFrame
    options: dict[str, Any]


def show_modification(
    report: Report, study: Study, plan: Modification, free: LinearModel, p_value: float
) -> None:
    """Show the association within each subgroup, and the tests that it differs."""
    name, group = plan.name, plan.group
    rows: list[dict[str, object]] = []
    additive_tests = []
    for change in study.changes:
        rows += _odds_ratios(free, change, group)
        try:
            by_group = free.average_effect(change.column, change.first, change.second, by=group)
        except DataError as error:
            report.say(str(error))
            continue
        assert isinstance(by_group, AverageEffects)
        additive_tests.append(by_group.test.p_value)
        rows += [
            _row(change, level, "Risk difference") | figures(effect)
            for level, effect in by_group.effects.items()
        ]
    table = pd.DataFrame(rows).rename(columns={"subgroup": group})
    report.table(
        table,
        f"The association with {named(study.exposure)}, by {named(name)}.",
        note="95% intervals. An empty row lacks records at one of the two values. A difference "
        "between subgroups is judged by the tests below, not by their own p-values. A record in no "
        "subgroup is left out.",
        name=f"modification {name}",
    )
    odds = table[(table["measure"] == ODDS_RATIO) & table["estimate"].notna()]
    if len(odds):
        labels = f"{name}: " + odds[group]
        if len(study.changes) > 1:
            labels += ": " + odds["comparison"]
        report.figure(
            draw_forest(odds.set_index(labels), 0.95),
            f"Odds ratios for {named(study.exposure)}, by {named(name)}.",
            alt=f"The odds ratio within each level of {named(name)}.",
            name=f"modification {name}",
        )
    words = [_verdict("odds ratio", name, p_value)]
    if len(study.changes) == 1:
        words += [_verdict("risk difference", name, own) for own in additive_tests]
    if len(study.cohort.settings.subgroup) > 1:
        words.append("These tests do not allow for the other subgroups that were tried.")
    report.finding(" ".join(words))
    report.record(**{f"interaction_p_value {name}": p_value})


def plan_modification(study: Study, name: str) -> Modification:
    """Write the main model without and with the exposure free to differ by a column."""
    group = f"{name} group"
    while group in study.rows:
        group += "s"
    groups = subgroups_of(study.cohort, name)
    people = pd.Series(study.cohort.flow.people[study.cohort.flow.used], groups.index)
    groups = groups.where(people.groupby(groups).transform("sum") >= FEWEST_PEOPLE)
    if groups.nunique() < 2:
        raise DataError(f"It has fewer than two subgroups of {FEWEST_PEOPLE} records.")
    # A record in no subgroup is left out, also where other gaps are imputed.
    rows = study.rows.assign(**{group: groups})[groups.notna()]
    both = {study.exposure, name}
    same = [term for term in study.terms[study.main] if not both <= set(columns_of(term))]
    same = list(dict.fromkeys([*same, *study.terms[CRUDE], (quote(group),)]))
    free = [*same, *((*term, quote(group)) for term in study.terms[CRUDE])]
    return Modification(name, group, study.formula(same), study.formula(free), rows, study.options)


def _odds_ratios(model: LinearModel, change: Change, group: str) -> Iterator[dict[str, object]]:
    factor = next(factor for factor in model.encoding.factors if factor.variable == group)
    for level in factor.levels:
        row = _row(change, level, ODDS_RATIO)
        try:
            found = model.contrast(change.column, change.first, change.second, {group: level})
        except DataError:
            yield row | {"estimate": math.nan}
            continue
        if others := [own for own in model.predictor.partners(change.column) if own != group]:
            row["comparison"] = f"{change}, at typical {', '.join(others)}"
        yield row | figures(found)


def _row(change: Change, level: str, measure: str) -> dict[str, object]:
    return {"comparison": str(change), "measure": measure, "subgroup": level}


def _verdict(measure: str, name: str, p_value: float) -> str:
    if math.isnan(p_value):
        return f"Whether the {measure} differs by {named(name)} cannot be tested."
    evidence = f"({format_p(p_value, named=True)})"
    if p_value < ALPHA:
        return f"The {measure} differs by {named(name)} {evidence}."
    return f"The data do not show that the {measure} differs by {named(name)} {evidence}."
