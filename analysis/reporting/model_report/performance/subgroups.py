"""How well a model ranks, and whether its risks are right, within groups of records."""

import math

import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_estimate
from analysis.core.labels import named
from analysis.reporting.grouping import FEWEST_PEOPLE, MERGED, show_equality
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.wording import opening, sentences
from analysis.reporting.report import Report
from analysis.reporting.small_cells import hide_groups
from analysis.validation.calibration.wording import claim, evidence
from analysis.validation.subgroups import Subgroups

RANKING = ["n", "events", "auc", "ci_low", "ci_high"]
RATIO = ["observed_expected", "observed_expected_low", "observed_expected_high"]
HEADINGS = ["Observed/expected", "ci_low", "ci_high"]
MOST_QUOTED = 3


def show_subgroups(
    report: Report, assessed: Assessed, groups: pd.Series, *, is_predictor: bool = False
) -> None:
    """Show the AUC and the calibration within each of the groups that ``subgroups_of`` gives."""
    show_found(report, assessed, assessed.result.by_subgroup(groups), is_predictor=is_predictor)


def show_found(
    report: Report, assessed: Assessed, found: Subgroups, *, is_predictor: bool = False
) -> None:
    """Show the AUC and the calibration that were found within groups."""
    table, hidden = hide_groups(found.table, report.settings.min_cell)
    table = table[found.table["n"] >= FEWEST_PEOPLE]
    if table.empty:
        report.say(f"No level of {found.table.index.name} has {FEWEST_PEOPLE} records.")
        return
    _show_ranking(report, assessed, found, table, hidden)
    _show_calibration(report, assessed, table, hidden, is_predictor=is_predictor)
    poor = [label for label in table.index if found.judgements[label].word == "poor"]
    if poor:
        report.worry(_caution(assessed, found, table, poor, report.settings.min_cell))


def _show_ranking(
    report: Report, assessed: Assessed, found: Subgroups, table: pd.DataFrame, hidden: str
) -> None:
    by = table.index.name
    name = f"{assessed.prefix}subgroups {by}"
    report.table(
        table[RANKING],
        f"AUC of {assessed.title} by {named(by)}, {assessed.place}, with 95% intervals.",
        note=sentences(MERGED, hidden, *found.notes),
        name=name,
        naming=(),
    )
    if table["auc"].notna().any():
        from analysis.plots.subgroups import draw_subgroups

        label = f"{opening(assessed.kind)} AUC (95% CI)"
        report.figure(
            draw_subgroups(table.dropna(subset="auc"), found.overall.estimate, label, None),
            f"AUC by {named(by)}, beside that of all records.",
            alt=f"The AUC within each level of {named(by)}.",
            name=name,
        )
    subject = f"{opening(assessed.place)}, the AUC of {assessed.title}"
    show_equality(report, subject, table.loc[found.tested, "auc"], found.test.p_value)


def _show_calibration(
    report: Report, assessed: Assessed, table: pd.DataFrame, hidden: str, *, is_predictor: bool
) -> None:
    by = table.index.name
    notes = [
        "Above 1, there were more events than predicted. The 95% interval is that ratio's. The "
        "verdict also looks at ranges of risk within the group, and allows for the number of "
        "groups; unclear means that the data show neither a fault that matters nor its absence.",
        hidden,
    ]
    if is_predictor and assessed.kind != "held-out":
        notes.append(
            f"The model was fitted with {named(by)}, so a ratio near 1 is no evidence here."
        )
    report.table(
        table[[*RATIO, "slope", "verdict"]].rename(columns=dict(zip(RATIO, HEADINGS, strict=True))),
        f"Calibration of {assessed.title} by {named(by)}, {assessed.place}.",
        note=sentences(*notes),
        name=f"{assessed.prefix}subgroup calibration {by}",
        naming=(),
    )


def _caution(
    assessed: Assessed, found: Subgroups, table: pd.DataFrame, poor: list[str], least: int | None
) -> str:
    """Name the groups whose risks are wrong, and quote the clearest."""
    by = table.index.name
    poor = sorted(poor, key=lambda label: -found.judgements[label].deciding["least_ratio"])
    words = [
        f"{opening(assessed.place)}, {assessed.title} is poorly calibrated within {named(by)}."
    ]
    for label in poor[:MOST_QUOTED]:
        ratio, low, high = table.loc[label, RATIO]
        judged = found.judgements[label]
        words.append(f"Where {named(by)} is {label}, {claim(judged, 'the risks')}.")
        if low > 1 or high < 1:
            words.append(f"Observed/expected is {format_estimate(ratio, low, high, 0.95, 2)}.")
        elif not math.isnan(ratio):
            # A fault in one range of risk need not show in the group's total.
            words.append(evidence(judged, least))
    if rest := poor[MOST_QUOTED:]:
        words.append(f"They are also wrong where it is {listing(rest)}.")
    return sentences(*words)
