"""The same risks in a risk committee's terms: Gini, KS, tenths, and the share accepted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.formatting import format_estimate, format_level, format_number
from analysis.core.labels import named
from analysis.discrimination.explorer.thresholds import roundest
from analysis.discrimination.tally import rates
from analysis.inputs.privacy.cells import is_small
from analysis.kernels.ranks import ROUNDING
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.performance.cutoffs import cutoffs_to_show
from analysis.reporting.model_report.wording import opening, sentences
from analysis.reporting.report import Report
from analysis.validation.calibration.risk_groups import rates_around, rates_by_group
from analysis.validation.risks import Risks

BANDS = 10
LEVEL = 0.95
WEIGHTED = "Shares and rates are weighted, and counts are of records."


def show_committee(
    report: Report,
    assessed: Assessed,
    cutoffs: Sequence[float] = (),
    thresholds: Sequence[float] | None = None,
) -> None:
    """Show Gini and KS, the table by tenths, and what each cut-off would accept."""
    _show_gini_and_ks(report, assessed)
    _show_tenths(report, assessed)
    _show_acceptance(report, assessed, cutoffs, thresholds)


def _show_gini_and_ks(report: Report, assessed: Assessed) -> None:
    auc, sample = assessed.result.auc, assessed.risks.sample
    gini, low, high = (2 * area - 1 for area in (auc.estimate, auc.ci_low, auc.ci_high))
    # Only a gap in the model's favour counts: one that ranks backwards has not earned a KS.
    gaps = np.subtract(*rates(sample.tally))
    point = int(np.argmax(gaps >= gaps.max() - ROUNDING))
    ks, where = float(gaps[point]), ""
    if point:
        where = f", near a risk of {format_level(float(f'{sample.ranking.levels[point - 1]:.2g}'))}"
    chance = ""
    if high < 0:
        chance = "A negative Gini means that the ranking runs the wrong way."
    elif low <= 0:
        chance = "The interval includes 0, so the KS too may be chance: even noise has some gap."
    report.say(
        sentences(
            f"{opening(assessed.place)}, {assessed.title} has a Gini coefficient of "
            f"{format_estimate(gini, low, high, auc.level)}, which is twice the AUC less 1.",
            f"Its KS statistic is {format_number(ks)}{where}: the most by which a cut-off's share "
            "of the events exceeds its share of the other records.",
            chance,
        )
    )
    figures = {"gini": {"estimate": gini, "ci_low": low, "ci_high": high}, "ks": ks}
    report.record(**{assessed.prefix + name: value for name, value in figures.items()})


def tenths(risks: Risks, least: int | None = None) -> pd.DataFrame:
    """Give a row for each tenth by risk, the highest first. Equal risks stay together."""
    edges = _tenth_edges(risks)
    if least is not None:
        edges = _without_small_cells(risks, edges, least)
    bands = rates_by_group(risks, np.searchsorted(edges, risks.sample.scores, "right"), LEVEL)
    bands = bands.assign(risk_from=np.r_[0, edges], risk_to=np.r_[edges, 1])[::-1]
    events = bands["share"] * bands["estimate"]
    others = bands["share"] - events
    table = bands[["risk_from", "risk_to", "n", "events"]].assign(
        mean_risk=bands["risk"],
        event_rate=bands["estimate"],
        ci_low=bands["ci_low"],
        ci_high=bands["ci_high"],
        lift=bands["estimate"] / events.sum(),
        events_so_far=events.cumsum() / events.sum(),
        others_so_far=others.cumsum() / others.sum(),
    )
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="band"))


def _tenth_edges(risks: Risks) -> Floats:
    """Cut between two risks, where the share of the people below is nearest each tenth."""
    levels = risks.sample.ranking.levels[::-1]
    after = np.arange(len(levels) - 1)
    if len(levels) > BANDS:
        below = risks.sample.tally.reshape(-1, 2).sum(axis=1)[::-1].cumsum()
        shares = (below[:-1] / below[-1]).round(9)
        after = np.unique([np.abs(shares - tenth / BANDS).argmin() for tenth in range(1, BANDS)])
    return np.array([roundest(levels[place], levels[place + 1]) for place in after])


def _without_small_cells(risks: Risks, edges: Floats, least: int) -> Floats:
    """Merge neighbouring bands, since the running totals would give a blank cell away."""
    sample = risks.sample
    cell = 2 * np.searchsorted(edges, sample.scores, "right") + sample.events
    counts = np.bincount(cell, sample.sampling.people(len(sample)), 2 * len(edges) + 2)
    below = counts.reshape(-1, 2).cumsum(axis=0)
    kept, start = [], np.zeros(2)
    for edge, reached in zip(edges, below[:-1], strict=True):
        if not is_small([reached - start, below[-1] - reached], least).any():
            kept.append(edge)
            start = reached
    return np.array(kept)


def _show_tenths(report: Report, assessed: Assessed) -> None:
    least = report.settings.min_cell
    table = tenths(assessed.risks, least)
    notes = [
        "A band runs from its lower boundary up to, but not including, the upper. The 95% interval "
        "is the event rate's, and lift is that rate over the rate of all records. The last two "
        "columns are the shares of all events, and of all other records, in this band or above. "
        "The JSON file has the boundaries unrounded.",
        assessed.remark,
        WEIGHTED if assessed.is_weighted else "",
    ]
    if len(table) < BANDS:
        merged = f", and a band with a count under {least} joins its neighbour" if least else ""
        notes.append(f"There are fewer than ten bands, since equal risks stay together{merged}.")
    report.table(
        table,
        f"{'Tenths' if len(table) == BANDS else 'Bands'} of the risks from {assessed.title}, "
        f"{assessed.place}.",
        note=sentences(*notes),
        name=f"{assessed.prefix}tenths",
    )


def acceptance(risks: Risks, cutoffs: Sequence[float]) -> pd.DataFrame:
    """Give the share of the people under each of some rising cut-offs, and how they fared."""
    accepted, declined = rates_around(risks, np.array(cutoffs), LEVEL)
    rate = np.average(risks.sample.events, weights=risks.mass)
    return pd.DataFrame(
        {
            "threshold": cutoffs,
            "share_accepted": accepted["share"],
            "event_rate_if_accepted": accepted["estimate"],
            "ci_low": accepted["ci_low"],
            "ci_high": accepted["ci_high"],
            "event_rate_if_declined": declined["estimate"],
            "share_of_events_declined": declined["share"] * declined["estimate"].fillna(0) / rate,
        }
    )


def _show_acceptance(
    report: Report, assessed: Assessed, stated: Sequence[float], span: Sequence[float] | None
) -> None:
    cutoffs, withheld = cutoffs_to_show(assessed, stated, span, report.settings.min_cell)
    if not cutoffs:
        report.say(withheld)
        return
    outcome = assessed.risks.sample.outcome
    report.table(
        acceptance(assessed.risks, cutoffs),
        f"What each cut-off of {assessed.title} would accept, {assessed.place}.",
        note=sentences(
            "A record with a risk under the threshold is accepted, which takes "
            f"{named(outcome.name)} = {outcome.event} to be the unwanted outcome. The 95% "
            "interval is that of the event rate among the accepted. If the file holds only cases "
            "that were accepted before, these figures do not extend to those that were turned "
            "away.",
            "Shares and rates are weighted." if assessed.is_weighted else "",
            withheld,
        ),
        name=f"{assessed.prefix}acceptance",
    )
