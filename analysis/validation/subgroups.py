"""Discrimination and calibration within subgroups."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import logit

from analysis.core.arrays import Ints
from analysis.core.checks import check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError, LimitError, listing
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_level
from analysis.core.limits import MAX_LEVELS
from analysis.discrimination.contrasts import overall_test
from analysis.discrimination.intervals import delong_interval
from analysis.discrimination.sample import Sample, shared_index
from analysis.discrimination.variance import placements
from analysis.inputs.columns import Column, get_column
from analysis.inputs.outcome import value_label
from analysis.validation.calibration import observed_over_expected
from analysis.validation.calibration_fit import calibration_slope, with_log_odds
from analysis.validation.measures import weighted_mean
from analysis.validation.risks import Risks, read_risks, risk_column

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAP = "(missing)"
# With fewer of either outcome, a subgroup's variance is too rough to enter the test.
FEW = 10
SHOWN = ["n", "events", "auc", "ci_low", "ci_high", "observed_expected", "slope", "brier"]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Subgroups(Result):
    """How well risks do in each subgroup.

    Attributes
    ----------
    table : DataFrame
        A row a subgroup: ``n, events``; ``auc, std_error, ci_low, ci_high``; ``observed_expected`` and
        ``slope``, each with its own ``_low`` and ``_high``; and ``brier``.
    overall : Estimate
        The AUC of all the rows together.
    test : Estimate
        Wald's test that the AUCs are equal on the logit scale.
    kind : str or None
    """

    table: pd.DataFrame
    overall: Estimate
    test: Estimate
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
    risks = read_risks(outcome, risk, data, event, frequency, weights, cluster)
    shared_index({"outcome": outcome, "risk": risk_column(risk), "subgroup": by}, data)
    values, used = get_column(by, data, "subgroup"), risks.sample.used
    if len(values) != len(used):
        raise DataError(f"There are {len(used):,} outcomes but {len(values):,} subgroup values.")
    return measure_subgroups(risks, values[used], None, level)


def measure_subgroups(risks: Risks, by: pd.Series, kind: str | None, level: float) -> Subgroups:
    """Measure checked risks, given the subgroup of each of their rows."""
    check_fraction("level", level)
    codes, found = pd.factorize(by, sort=True)
    if len(found) > MAX_LEVELS:
        raise LimitError(
            f"{by.name!r} has {len(found):,} different values, and the limit is {MAX_LEVELS}. "
            "Cut a number into bands first, with pandas.cut."
        )
    labels = [*map(value_label, found), *[GAP] * bool((codes < 0).any())]
    codes = np.where(codes < 0, len(found), codes)
    members = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    parts = [risks.take(rows) for rows in members]
    table = pd.DataFrame([_measure(part, level) for part in parts], pd.Index(labels, name=by.name))

    enough = np.array([min(part.sample.units) >= FEW for part in parts])
    testable = enough & (table["std_error"] > 1e-12).to_numpy()
    test, words = _test_equal(
        risks, [members[i] for i in np.flatnonzero(testable)], table[testable]
    )
    notes = []
    if not testable.all():
        notes.append(
            f"The test leaves out {listing(table.index[~testable])}: it needs {FEW} of each "
            "outcome in a subgroup, and an AUC that has a variance."
        )
    label = f"{kind.capitalize()} AUC" if kind else "AUC"
    overall = delong_interval(_ranked(risks), label, level, logit=True)
    facts = risks.facts() | {f"{label}, all rows": f"{overall}", "Equal AUCs": words}
    return Subgroups(
        table=table, overall=overall, test=test, kind=kind, facts=facts, notes=tuple(notes)
    )


def _ranked(risks: Risks) -> Sample:
    return replace(risks.sample, scores=risks.log_odds)


def _measure(part: Risks, level: float) -> dict[str, float]:
    events, non_events = part.sample.people
    area = slope = ratio = Estimate(label="")
    if events:
        ratio = observed_over_expected(part, level)
    elif part.sample.scores.any():
        ratio = Estimate(label="", estimate=0.0)
    if events and non_events:
        area = delong_interval(_ranked(part), "", level, logit=True)
        slope = calibration_slope(with_log_odds(part)[0], level)
    row = {"n": events + non_events, "events": events, "auc": area.estimate}
    row |= {"std_error": area.std_error, "ci_low": area.ci_low, "ci_high": area.ci_high}
    for name, figure in (("observed_expected", ratio), ("slope", slope)):
        row |= {name: figure.estimate, f"{name}_low": figure.ci_low, f"{name}_high": figure.ci_high}
    return row | {"brier": weighted_mean((part.sample.events - part.sample.scores) ** 2, part.mass)}


def _test_equal(risks: Risks, members: list[Ints], table: pd.DataFrame) -> tuple[Estimate, str]:
    """Test on the logit scale, where an AUC's variance depends least on its size."""
    label, cluster = "Test of equal AUCs", risks.sample.sampling.cluster
    if len(members) < 2:
        return Estimate(label=label), "not available"
    areas, errors = table["auc"].to_numpy(), table["std_error"].to_numpy()
    correlation = np.eye(len(members))
    if cluster is not None:
        # A cluster with rows in two subgroups makes their AUCs vary together.
        totals = []
        for rows, area in zip(members, areas, strict=True):
            part = risks.take(rows)
            events = part.sample.events
            share = part.mass / np.bincount(events, part.mass)[events.view(np.int8)]
            pulls = share * (placements(_ranked(part)) - area)
            totals.append(np.bincount(cluster[rows], pulls, cluster.max() + 1))
        correlation = np.corrcoef(totals)
    scaled = errors / (areas * (1 - areas))
    figures: dict[str, Any]
    figures, words = overall_test(logit(areas), correlation * np.outer(scaled, scaled), False)
    return Estimate(label=label, method="Wald, logit scale", **figures), words
