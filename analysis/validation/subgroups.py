"""Discrimination and calibration within subgroups."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_level
from analysis.discrimination.intervals.closed_form import delong_interval
from analysis.discrimination.sample import shared_index
from analysis.inputs.columns import Column, get_column
from analysis.inputs.survey import Survey
from analysis.validation.calibration.assessment import observed_over_expected
from analysis.validation.calibration.regressions import calibration_line, with_log_odds
from analysis.validation.calibration.risk_groups import rates_by_group
from analysis.validation.calibration.verdict import Verdict, judge
from analysis.validation.measures import brier_score
from analysis.validation.risks import Risks, read_risks, risk_column
from analysis.validation.subgroup_areas import areas_by_subgroup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHOWN = [
    "n",
    "events",
    "auc",
    "ci_low",
    "ci_high",
    "observed_expected",
    "slope",
    "brier",
    "verdict",
]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Subgroups(Result):
    """How well risks do in each subgroup.

    Attributes
    ----------
    table : DataFrame
        A row a subgroup: ``n, events, auc, std_error, ci_low, ci_high``; ``observed_expected``
        and ``slope``, each with its own ``_low`` and ``_high``; ``brier``; and the ``verdict``
        on calibration, which allows for the number of subgroups.
    overall : Estimate
        The AUC of all the rows together.
    test : Estimate
        Wald's test that the AUCs are equal on the logit scale.
    tested : list of str
        The subgroups that are large enough to enter that test.
    kind : str or None
    """

    table: pd.DataFrame
    judgements: dict[str, Verdict]
    overall: Estimate
    test: Estimate
    tested: list[str]
    kind: str | None
    facts: dict[str, str]
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give the table."""
        return self.table.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each subgroup's AUC and interval beside the overall AUC."""
        from analysis.plots.subgroups import draw_subgroups

        xlabel = f"{self.overall.label} ({format_level(self.overall.level)} CI)"
        return draw_subgroups(self.table, self.overall.estimate, xlabel, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        title = f"{self.kind or ''} performance".strip().capitalize()
        return Summary(
            f"{title} by {self.table.index.name}", self.facts, self.table[SHOWN], self.notes
        )


def by_subgroup(
    outcome: Column,
    risk: Column,
    by: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    *,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    level: float = 0.95,
) -> Subgroups:
    """Measure the AUC and the calibration of predicted risks within each subgroup.

    Parameters
    ----------
    outcome, risk : array or str
        Values, or the names of columns in ``data``. A risk is a probability, or the frame that
        ``model.predict`` gives.
    by : array or str
        Each row's subgroup. Rows with a gap form one of their own.
    data : DataFrame, optional
    event : optional
        The outcome's value that is the event. Needed unless it is plain, as in 0/1 or yes/no.
    frequency, weights, cluster, strata, survey : optional
        How many people each row is, sampling weights, and rows that are not independent.
    level : float

    Returns
    -------
    Subgroups

    Examples
    --------
    >>> import analysis as an
    >>> train, test = an.split(an.load_example("admissions"), "admit", test_size=0.5)
    >>> risk = an.logistic("admit ~ gre + gpa", train).predict(test)
    >>> len(an.by_subgroup("admit", risk, "rank", test).to_frame())
    4
    """
    risks = read_risks(
        outcome,
        risk,
        data,
        event,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
    )
    shared_index({"outcome": outcome, "risk": risk_column(risk), "subgroup": by}, data)
    values, used = get_column(by, data, "subgroup"), risks.sample.used
    if len(values) != len(used):
        raise DataError(f"There are {len(used):,} outcomes but {len(values):,} subgroup values.")
    overall = delong_interval(risks.sample, "AUC", level, logit=True)
    return measure_subgroups(risks, values[used], overall, None)


def measure_subgroups(
    risks: Risks, by: pd.Series, overall: Estimate, kind: str | None, folds: Ints | None = None
) -> Subgroups:
    """Measure checked risks, given each row's subgroup and, if it has one, its fold."""
    areas = areas_by_subgroup(risks, by, overall.level, folds)
    rows, judgements = [], {}
    for (label, error), own in zip(areas.table["std_error"].items(), areas.members, strict=True):
        part = risks.take(own)
        judged = judge(part, apparent=kind == "apparent", comparisons=len(areas.members))
        judgements[str(label)] = judged
        # Risks that do not vary within a fold have no slope, however they differ between folds.
        figures = _calibration(part, overall.level, has_slope=error > 1e-12)
        rows.append({**figures, "verdict": judged.word})
    facts = {f"{overall.label}, all rows": f"{overall}", "Equal AUCs": areas.words}
    return Subgroups(
        table=areas.table.join(pd.DataFrame(rows, areas.table.index)),
        judgements=judgements,
        overall=overall,
        test=areas.test,
        tested=areas.tested,
        kind=kind,
        facts=risks.facts() | facts,
        notes=areas.notes + with_log_odds(risks, "slopes")[1],
    )


def _calibration(part: Risks, level: float, *, has_slope: bool) -> dict[str, float]:
    slope = ratio = Estimate(label="")
    if part.sample.events.any():
        ratio = observed_over_expected(part, level)
    elif part.sample.scores.any():
        none = rates_by_group(part, np.zeros(len(part.sample), np.int64), level).iloc[0]
        ratio = Estimate(label="", estimate=0.0, ci_low=0.0, ci_high=none["ci_high"] / none["risk"])
    if has_slope:
        slope = calibration_line(with_log_odds(part)[0], level)[1]
    row: dict[str, float] = {}
    for name, figure in (("observed_expected", ratio), ("slope", slope)):
        row |= {name: figure.estimate, f"{name}_low": figure.ci_low, f"{name}_high": figure.ci_high}
    return row | {"brier": brier_score(part.sample.events, part.log_odds, part.mass)}
