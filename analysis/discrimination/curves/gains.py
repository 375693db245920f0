"""Other views of the same ranking: precision and recall, gains and lift, and the KS distance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice, check_count
from analysis.core.display import Result, Summary
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_number
from analysis.discrimination.curves.base import Curve
from analysis.discrimination.cutoffs.measures import (
    cell_counts,
    format_threshold,
    measures,
    thresholds_of,
)
from analysis.discrimination.tally import positives, rates
from analysis.kernels.ranks import ROUNDING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_GROUPS = 1_000


@dataclass(frozen=True, repr=False, eq=False)
class PrecisionRecall(Result):
    """Precision (positive predictive value) against recall (sensitivity).

    Attributes
    ----------
    average_precision : float
        The mean of the precisions at which the events are found, without interpolation.
    prevalence : float
        The precision of a useless score.
    """

    curve: Curve
    average_precision: float
    prevalence: float
    table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Give ``threshold, recall, precision, f1`` for each distinct score."""
        return self.table.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw precision against recall, over the line of a useless score."""
        from analysis.plots.gains import draw_precision_recall

        label = f"{self.curve.name}: {format_number(self.average_precision)}"
        title = self.curve.labelled("average precision")
        return draw_precision_recall(self.table, self.prevalence, label, title, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = self.curve.sample.facts() | {
            self.curve.labelled("average precision"): format_number(self.average_precision),
            "Prevalence": format_number(self.prevalence),
        }
        return Summary(f"Precision and recall of {self.curve.name}", facts)


def precision_recall(curve: Curve, prevalence: float | None) -> PrecisionRecall:
    """Trace precision and recall, at the sample's prevalence or a stated one."""
    points = np.arange(1, len(curve.sample.ranking.levels) + 1)
    found = measures(cell_counts(curve.tally, points), prevalence)
    recall, precision = found["sensitivity"], found["ppv"]
    f1 = 2 * recall * precision / np.where(recall > 0, recall + precision, 1)
    columns = {"recall": recall, "precision": precision, "f1": f1}
    table = pd.DataFrame({"threshold": thresholds_of(curve.sample, points)} | columns)
    average = float(np.diff(recall, prepend=0) @ precision)
    return PrecisionRecall(curve, average, float(precision[-1]), table)


@dataclass(frozen=True, repr=False, eq=False)
class Gains(Result):
    """How many of the events are found by taking people in order of score."""

    curve: Curve
    table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each group, the most event-like first.

        ``share`` and ``captured`` are the shares of people and of events up to and including
        the group. ``lift`` is its event rate over the sample's.
        """
        return self.table.copy()

    def plot(self, ax: Axes | None = None, *, kind: str = "gains") -> Axes:
        """Draw the share of events captured ("gains") or the cumulative "lift"."""
        from analysis.plots.gains import draw_gains, draw_lift

        check_choice("kind", kind, ("gains", "lift"))
        if kind == "lift":
            return draw_lift(self.table, self.curve.name, ax)
        taken, found = _taken_and_found(self.curve.tally)
        line = pd.DataFrame({"share": taken / taken[-1], "captured": found / found[-1]})
        return draw_gains(line, self.curve.name, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        title = f"{self.curve.labelled('gains and lift')} of {self.curve.name}"
        return Summary(title, self.curve.sample.facts(), self.table)


def _taken_and_found(tally: Floats) -> tuple[Floats, Floats]:
    tp, fp = positives(tally)
    return tp + fp, tp


def gains(curve: Curve, groups: int) -> Gains:
    """Cut the ranking into equal groups. People tied across a cut are shared out evenly."""
    check_count("groups", groups, 1, MOST_GROUPS)
    taken, found = _taken_and_found(curve.tally)
    share = np.arange(1, groups + 1) / groups
    captured = np.interp(share * taken[-1], taken, found)
    events, people = np.diff(captured, prepend=0), taken[-1] / groups
    columns = {
        "share": share,
        "people": people * curve.sample.sampling.weight_unit,
        "events": events * curve.sample.sampling.weight_unit,
        "event_rate": events / people,
        "lift": events * groups / found[-1],
        "captured": captured / found[-1],
        "cumulative_lift": captured / found[-1] / share,
    }
    return Gains(curve, pd.DataFrame(columns, pd.RangeIndex(1, groups + 1, name="group")))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KsDistance(Estimate):
    """The widest gap between the events' and the non-events' distributions of the score.

    Attributes
    ----------
    threshold
        The first cut-off, from the most event-like score, at which the gap is widest.
    """

    curve: Curve
    threshold: Any

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the share of each outcome that is reached, and mark the gap."""
        from analysis.plots.gains import draw_ks

        tpr, fpr = rates(self.curve.tally)
        taken = _taken_and_found(self.curve.tally)[0]
        frame = pd.DataFrame({"share": taken / taken[-1], "events": tpr, "non_events": fpr})
        return draw_ks(frame, f"KS = {format_number(self.estimate)}", ax)


def ks_distance(curve: Curve) -> KsDistance:
    """Measure the Kolmogorov-Smirnov distance, with its large-sample test where that holds."""
    from scipy.special import kolmogorov

    sample = curve.sample
    gaps = np.subtract(*rates(curve.tally))
    point = int(np.argmax(np.abs(gaps) >= np.abs(gaps).max() - ROUNDING))
    distance, threshold = float(abs(gaps[point])), thresholds_of(sample, np.array([point]))[0]
    notes = ["At its widest the gap runs against the stated direction."] if gaps[point] < 0 else []
    statistic = p_value = math.nan
    if sample.sampling.independent:
        statistic = distance * math.sqrt(math.prod(sample.people) / sum(sample.people))
        p_value = float(kolmogorov(statistic))
    else:
        notes.append("There is no p-value, since the test cannot honour weights or clusters.")
    return KsDistance(
        label=f"{curve.labelled('KS distance')} of {curve.name}",
        method="Kolmogorov-Smirnov, large-sample",
        estimate=distance,
        statistic=statistic,
        p_value=p_value,
        facts=sample.facts() | {"Widest at": format_threshold(sample, threshold)},
        notes=tuple(notes),
        curve=curve,
        threshold=threshold,
    )
