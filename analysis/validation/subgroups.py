"""Discrimination and calibration within subgroups."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from scipy.special import logit

from analysis.core.arrays import Floats, Ints
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError, LimitError, listing
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_level
from analysis.core.limits import MAX_LEVELS
from analysis.discrimination.comparison.wald import overall_test
from analysis.discrimination.intervals.closed_form import delong_interval, logit_limits
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.discrimination.sample import shared_index
from analysis.inputs.columns import Column, get_column
from analysis.inputs.outcome import value_label
from analysis.validation.calibration.assessment import observed_over_expected
from analysis.validation.calibration.regressions import calibration_line, with_log_odds
from analysis.validation.calibration.risk_groups import rates_by_group
from analysis.validation.calibration.verdict import Verdict, judge
from analysis.validation.measures import brier_score, class_shares, placements_of, weighted_mean
from analysis.validation.risks import Risks, read_risks, risk_column

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAP = "(missing)"
# With fewer of either outcome, a subgroup's variance is too rough to enter the test.
FEW = 10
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
    frequency, weights, cluster : array or str, optional
        How many people each row is, sampling weights, and rows that are not independent.
    level : float

    Returns
    -------
    Subgroups
    """
    risks = read_risks(
        outcome, risk, data, event, frequency=frequency, weights=weights, cluster=cluster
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
    codes, found = pd.factorize(by, sort=True)
    if len(found) > MAX_LEVELS:
        raise LimitError(
            f"{by.name!r} has {len(found):,} different values, and the limit is {MAX_LEVELS}. "
            "Cut a number into bands first, with pandas.cut."
        )
    labels = [value_label(value) for value in found]
    if (codes < 0).any():
        labels.append(GAP)
    members = _positions(np.where(codes < 0, len(found), codes))
    rows, influences, testable, judgements = [], [], [], {}
    for label, own in zip(labels, members, strict=True):
        part = risks.take(own)
        area, influence = _area(part, None if folds is None else folds[own], overall.level)
        judgements[label] = judge(part, apparent=kind == "apparent", comparisons=len(members))
        rows.append({**_measure(part, area), "verdict": judgements[label].word})
        influences.append(influence)
        testable.append(min(part.sample.units) >= FEW and area.std_error > 1e-12)
    table = pd.DataFrame(rows, pd.Index(labels, name=by.name))

    tested, sampling = np.flatnonzero(testable), risks.sample.sampling
    correlation = np.eye(len(tested))
    if sampling.cluster is not None and len(tested) > 1:
        # A cluster with rows in two subgroups makes their AUCs vary together.
        on_all_rows = (
            np.bincount(members[i], influences[i], len(by)).astype(float) for i in tested
        )
        covariance = sampling.covariance(on_all_rows, len(by))
        errors = np.sqrt(np.diag(covariance))
        correlation = covariance / np.outer(errors, errors)
    test, words = _test_equal(table.iloc[tested], correlation, risks.sample.df)
    untested = (
        f"The test leaves out {listing(table.index.delete(tested))}: it needs {FEW} of each "
        "outcome in a subgroup, and an AUC that has a variance."
    )
    return Subgroups(
        table=table,
        judgements=judgements,
        overall=overall,
        test=test,
        tested=list(table.index[tested]),
        kind=kind,
        facts=risks.facts() | {f"{overall.label}, all rows": f"{overall}", "Equal AUCs": words},
        notes=(() if all(testable) else (untested,)) + with_log_odds(risks, "slopes")[1],
    )


def _positions(codes: Ints) -> list[Ints]:
    return np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])


def _area(part: Risks, folds: Ints | None, level: float) -> tuple[Estimate, Floats]:
    """Give the AUC from pairs within folds, and how much each row pulls it up or down."""
    sample, mass = replace(part.sample, scores=part.log_odds), part.mass
    placements, shares = np.zeros((2, len(sample)))
    for rows in _positions(np.zeros(len(sample), np.int64) if folds is None else folds):
        events = sample.events[rows]
        if events.any() and not events.all():
            placements[rows] = placements_of(events, sample.scores[rows], mass[rows])
            # A fold counts by the harmonic mean of its two outcomes, as its precision does.
            worth = 1 / (1 / np.bincount(events, mass[rows])).sum()
            shares[rows] = worth * class_shares(events, mass[rows])
    if not shares.any():
        return Estimate(label="", level=level), shares
    area = weighted_mean(placements, shares)
    influence = shares * (placements - area)
    if folds is None:
        return delong_interval(sample, "", level, logit=True), influence
    sampling = replace(sample.sampling, weights=shares / sample.sampling.people(len(sample)))
    classes = (shares > 0) & sample.events, (shares > 0) & ~sample.events
    error = float(np.sqrt(max(sampling.covariance_of_means(placements[None], classes).item(), 0)))
    arm = critical_t(level, sample.df) * error
    low, high = logit_limits(area, arm) if error > 1e-12 else (np.nan,) * 2
    found = Estimate(
        label="", estimate=area, std_error=error, ci_low=low, ci_high=high, level=level
    )
    return found, influence


def _measure(part: Risks, area: Estimate) -> dict[str, float]:
    events, non_events = part.sample.people
    slope = ratio = Estimate(label="")
    if events:
        ratio = observed_over_expected(part, area.level)
    elif part.sample.scores.any():
        none = rates_by_group(part, np.zeros(len(part.sample), np.int64), area.level).iloc[0]
        ratio = Estimate(label="", estimate=0.0, ci_low=0.0, ci_high=none["ci_high"] / none["risk"])
    # Risks that do not vary within a fold have no slope, however they differ between folds.
    if area.std_error > 1e-12:
        slope = calibration_line(with_log_odds(part)[0], area.level)[1]
    row = {"n": events + non_events, "events": events, "auc": area.estimate}
    row |= {"std_error": area.std_error, "ci_low": area.ci_low, "ci_high": area.ci_high}
    for name, figure in (("observed_expected", ratio), ("slope", slope)):
        row |= {name: figure.estimate, f"{name}_low": figure.ci_low, f"{name}_high": figure.ci_high}
    return row | {"brier": brier_score(part.sample.events, part.log_odds, part.mass)}


def _test_equal(table: pd.DataFrame, correlation: Floats, df: float) -> tuple[Estimate, str]:
    """Test on the logit scale, where an AUC's variance depends least on its size."""
    label = "Test of equal AUCs"
    if len(table) < 2:
        return Estimate(label=label), "not available"
    areas = table["auc"].to_numpy()
    errors = table["std_error"].to_numpy() / (areas * (1 - areas))
    figures, words = overall_test(logit(areas), correlation * np.outer(errors, errors), False, df)
    return Estimate(label=label, method="Wald, logit scale", **cast(Any, figures)), words
