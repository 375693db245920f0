"""Each score's AUC, and what its fixed cut-off does, within groups of people."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.core.errors import SettingError
from analysis.core.formatting import format_level
from analysis.core.labels import named
from analysis.inputs.privacy.cells import hidden_rows
from analysis.reporting import grouping
from analysis.reporting.markers.fixed_tests import FixedTest, fixed_tests
from analysis.reporting.markers.panel import Panel
from analysis.reporting.report import Report
from analysis.reporting.small_cells import blanked, hide_groups
from analysis.validation.calibration.risk_groups import rates_by_group
from analysis.validation.risks import Risks
from analysis.validation.subgroup_areas import SubgroupAreas, areas_by_subgroup

SAME_AUC = "A cut-off can work differently in groups whose AUCs agree."


def subgroups_of(panel: Panel, name: str) -> pd.Series:
    """Give each analysed row's subgroup."""
    settings, rows = panel.settings, panel.flow.source.data[panel.sample.used]
    groups = grouping.subgroups_of(
        rows,
        name,
        settings.outcome,
        settings.sampling(),
        name_rare_levels=settings.name_rare_levels,
    )
    if groups.isna().all():
        raise SettingError(f"The subgroup {name!r} has no value in any row that is analysed.")
    return groups


def show_subgroups(report: Report, panel: Panel) -> None:
    """Show the featured scores, and any with a stated cut-off, within each subgroup."""
    tests, settings = fixed_tests(panel), panel.settings
    for by in settings.subgroup:
        groups = subgroups_of(panel, by)
        for name, curve in panel.curves.items():
            if name not in panel.featured and name not in panel.stated:
                continue
            found = areas_by_subgroup(
                Risks(curve.sample, curve.sample.scores), groups, settings.level
            )
            shown = (found.table["n"] >= grouping.FEWEST_PEOPLE).to_numpy()
            if not shown.any():
                report.say(f"No level of {named(by)} has {grouping.FEWEST_PEOPLE} records.")
                break
            _show_areas(report, panel, name, found)
            for test in tests.get(name, [])[:1]:
                table, hidden = rates_by_subgroup(panel, test, found)
                report.table(
                    table[shown],
                    f"Sensitivity and specificity of {named(test.label)} by {named(by)}, with "
                    f"{format_level(settings.level)} intervals.",
                    note=f"{SAME_AUC} {hidden}".strip(),
                    name=f"cut-off of {name} by {by}",
                )


def _show_areas(report: Report, panel: Panel, name: str, found: SubgroupAreas) -> None:
    from analysis.plots.subgroups import draw_subgroups

    by, level = found.table.index.name, format_level(panel.settings.level)
    table, hidden = hide_groups(found.table.drop(columns="std_error"), panel.settings.min_cell)
    table = table[found.table["n"] >= grouping.FEWEST_PEOPLE]
    report.table(
        table,
        f"Apparent AUC of {named(name)} by {named(by)}, with {level} intervals.",
        note=" ".join(filter(None, [grouping.MERGED, hidden, *found.notes])),
        name=f"subgroups {name} by {by}",
    )
    if name == panel.best and table["auc"].notna().any():
        label, overall = f"Apparent AUC of {named(name)} ({level} CI)", panel.aucs[name].estimate
        report.figure(
            draw_subgroups(table.dropna(subset="auc"), overall, label, None),
            f"AUC of {named(name)} by {named(by)}, beside that of everybody.",
            alt=f"The AUC within each level of {named(by)}.",
            name=f"subgroups {name} by {by}",
        )
    areas = table.loc[found.tested, "auc"]
    grouping.show_equality(report, f"The AUC of {named(name)}", areas, found.test.p_value)


def rates_by_subgroup(
    panel: Panel, test: FixedTest, found: SubgroupAreas
) -> tuple[pd.DataFrame, str]:
    """Give a test's sensitivity and specificity in each subgroup, and a note on what is hidden."""
    sample, least, labels = panel.sample, panel.settings.min_cell, found.table.index
    zeros = np.zeros(len(sample))
    right = Risks(replace(sample, events=test.positive == sample.events, scores=zeros), zeros)
    table, cells = pd.DataFrame(index=labels), []
    for measure, members in zip(("sensitivity", "specificity"), sample.classes, strict=True):
        codes = found.codes[members]
        rates = rates_by_group(right.take(np.flatnonzero(members)), codes, panel.settings.level)
        rates = rates.set_axis(labels[np.unique(codes)]).reindex(labels)
        table[[measure, f"{measure}_low", f"{measure}_high"]] = rates[
            ["estimate", "ci_low", "ci_high"]
        ]
        cells += [rates["events"], rates["n"] - rates["events"]]
    if least is None or not (hidden := hidden_rows(np.nan_to_num(cells).T, least)[1]).any():
        return table, ""
    return blanked(
        table, hidden, list(table)
    ), f"Rates that rest on a count under {least} are hidden."
