"""The main model's performance within groups of records."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, SettingError
from analysis.core.formatting import format_p
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.disguise import find_disguise
from analysis.reporting.model_report.cohort import Cohort
from analysis.reporting.model_report.wording import title
from analysis.reporting.screening import holders_of
from analysis.reporting.small_cells import hide_groups

if TYPE_CHECKING:
    from analysis.reporting.report import Report
    from analysis.validation.cross_validation.single import CrossValidation

# A number with more values than this is cut at its quartiles.
FEW_VALUES = 8
MOST_SUBGROUPS = 40
# A smaller subgroup says nothing, and could give a person's outcome away.
FEWEST_PEOPLE = 10
SMALL = "(small groups)"
SHOWN = ["n", "events", "auc", "ci_low", "ci_high", "observed_expected", "slope"]
NOTE = (
    f"95% intervals of the AUC. Levels with under {FEWEST_PEOPLE} records are merged or left out."
)


def subgroups_of(cohort: Cohort, name: str) -> pd.Series:
    """Give each analysed row's subgroup: its level or its quarter, with small levels merged."""
    values = cohort.rows[name]
    if name not in cohort.disguise.columns and not cohort.settings.name_rare_levels:
        holders = holders_of(cohort.rows, cohort.outcome.name, cohort.settings.sampling())
        values = find_disguise(holders, [name], pool=[name]).apply(cohort.rows)[name]
    if name == cohort.outcome.name:
        raise SettingError("A subgroup of the outcome itself has only one outcome, and no AUC.")
    if values.dtype.kind in "iuf" and values.nunique() > FEW_VALUES:
        quartiles = values[np.isfinite(values)].quantile([0.25, 0.5, 0.75])
        digits = 2 - int(np.floor(np.log10(np.ptp(quartiles) or abs(quartiles.iloc[0]) or 1)))
        cuts = sorted(set(quartiles.round(digits)))
        edges = [f"{cut:,.12g}" for cut in cuts]
        labels = [
            f"{edges[0]} or less",
            *(f"over {a} to {b}" for a, b in pairwise(edges)),
            f"over {edges[-1]}",
        ]
        values = pd.cut(values, [-np.inf, *cuts, np.inf], labels=labels)
    if values.nunique() > MOST_SUBGROUPS:
        raise DataError(
            f"{name!r} has {values.nunique():,} values, and a report shows {MOST_SUBGROUPS} "
            "subgroups at most."
        )
    groups = values.astype("category").cat.rename_categories(value_label)
    people = pd.Series(cohort.flow.people[cohort.flow.used], values.index)
    small = people.groupby(groups, dropna=False).transform("sum") < FEWEST_PEOPLE
    return groups.cat.add_categories(SMALL).mask(small, SMALL).rename(name)


def show_subgroups(report: "Report", cohort: Cohort, folds: "CrossValidation") -> None:
    """Show the main model's cross-validated performance within each subgroup."""
    for name in cohort.settings.subgroup:
        found = folds.by_subgroup(subgroups_of(cohort, name))
        table, hidden = hide_groups(found.table[SHOWN], cohort.settings.min_cell)
        table = table[found.table["n"] >= FEWEST_PEOPLE]
        report.table(
            table.rename(columns={"observed_expected": "Observed/expected"}),
            f"Cross-validated performance of {title(folds.name)} by {name}.",
            note=" ".join(filter(None, [NOTE, hidden, *found.notes])),
            name=f"subgroups {name}",
        )
        if table["auc"].notna().any():
            from analysis.plots.subgroups import draw_subgroups

            drawing = draw_subgroups(
                table, found.overall.estimate, "Cross-validated AUC (95% CI)", None
            )
            report.figure(
                drawing,
                f"AUC by {name}, beside that of all records.",
                alt=f"The AUC within each level of {name}.",
                name=f"subgroups {name}",
            )
        p_value = found.test.p_value
        if p_value < 0.01:
            report.worry(
                f"The AUC of {title(folds.name)} differs by {name} "
                f"({format_p(p_value, named=True)}): it runs from {table['auc'].min():.3f} to "
                f"{table['auc'].max():.3f}."
            )
        elif not np.isnan(p_value):
            report.say(f"The test that these AUCs are equal gives {format_p(p_value, named=True)}.")
