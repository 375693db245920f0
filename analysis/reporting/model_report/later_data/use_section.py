"""Acting on a frozen model's risks in the later rows: net benefit and cut-offs."""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_estimate, format_level
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.performance import cutoffs, net_benefit
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.report import Report
from analysis.reporting.small_cells import can_show_cutoffs
from analysis.validation.decision import net_benefit as decision_curve

LEVEL = 0.95
SHOWN = [
    "threshold",
    "rows",
    "sensitivity",
    "specificity",
    "ppv",
    "net_benefit",
    "ci_low",
    "ci_high",
]


def show_use(
    report: Report, checked: Checked, others: Sequence[Checked] = (), before: Assessed | None = None
) -> None:
    """Show the decision curves and the cut-offs, the stated ones beside the figures ``before``."""
    n = checked.validation.roc.n
    alike = [one.assessed for one in others if one.validation.roc.n == n]
    net_benefit.show_net_benefit(report, checked.assessed, report.settings.thresholds, alike)
    show_cutoffs(report, checked, before)


def show_cutoffs(report: Report, checked: Checked, before: Assessed | None = None) -> None:
    """Show the measures at some cut-offs, and the net benefit at those that were stated."""
    stated, thresholds = report.settings.cutoff, report.settings.thresholds
    cutoffs.show_cutoffs(report, checked.assessed, stated, thresholds, explorer=False)
    sides = [checked.assessed] if before is None else [before, checked.assessed]
    for side in sides:
        shown = can_show_cutoffs(side.curve, stated, checked.min_cell)
        stated = [cut for cut, is_shown in zip(stated, shown, strict=True) if is_shown]
    if stated:
        _show_at_stated(report, checked, sides, stated)


def _show_at_stated(
    report: Report, checked: Checked, sides: list[Assessed], stated: list[float]
) -> None:
    table = pd.concat(_measures(side, sorted(set(stated))) for side in sides)
    table = table.sort_values("threshold", kind="stable", ignore_index=True)
    shown = table[[*SHOWN, "treat_all"]].rename(columns={"treat_all": "flagging_everyone"})
    report.table(
        shown if len(sides) > 1 else shown.drop(columns="rows"),
        f"Net benefit of {checked.title} at the stated cut-offs, "
        f"{listing(side.place for side in sides)}.",
        note="Net benefit is events found per record, less the false alarms at the threshold's "
        "odds. The 95% interval is its own. The last column is that of flagging everyone, and "
        "flagging no one has 0. It rises with the event rate, so compare it within a row.",
        name=f"{checked.prefix}net_benefit",
    )
    first = table[table["threshold"] == stated[0]]
    figures = [
        f"{format_estimate(row.net_benefit, row.ci_low, row.ci_high, LEVEL)} {row.rows}"
        for row in first.itertuples()
    ]
    everyone = listing(f"{value:z.3f}" for value in first["treat_all"])
    report.finding(
        f"At a cut-off of {format_level(stated[0])}, the net benefit is {listing(figures)}. "
        f"Flagging everyone gives {everyone}, and flagging no one 0."
    )


def _measures(side: Assessed, stated: list[float]) -> pd.DataFrame:
    benefit = decision_curve({side.name: side.risks}, side.kind, stated, None, LEVEL).table
    measures = side.curve.at(stated)[["sensitivity", "specificity", "ppv"]].reset_index(drop=True)
    benefit = benefit.rename(columns={"estimate": "net_benefit"}).reset_index(drop=True)
    return benefit.join(measures).assign(rows=side.place)
