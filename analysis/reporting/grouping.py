"""A column as subgroups that a report can show, and the test that their AUCs are equal."""

from itertools import pairwise

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, SettingError, unknown
from analysis.core.formatting import format_p
from analysis.core.labels import named
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.disguise import find_disguise
from analysis.inputs.sampling import Sampling
from analysis.reporting.report import Report
from analysis.reporting.screening import holders_of

# A number with more values than this is cut at its quartiles.
FEW_VALUES = 8
MOST_SUBGROUPS = 40
# A smaller subgroup says nothing, and could give a person's outcome away.
FEWEST_PEOPLE = 10
SMALL = "(small groups)"
MERGED = f"Levels with under {FEWEST_PEOPLE} records are merged or left out."
# AUCs that differ are a caution if the test is this clear and the spread this wide.
CLEAR_P, WIDE_SPREAD = 0.01, 0.05


def subgroups_of(
    rows: pd.DataFrame,
    name: str,
    outcome: str,
    sampling: dict[str, str],
    *,
    name_rare_levels: bool = False,
) -> pd.Series:
    """Give each row's subgroup: its level or its quarter, with small levels merged."""
    if name not in rows.columns:
        raise SettingError(unknown("column", name, rows.columns))
    if name == outcome:
        raise SettingError("A subgroup of the outcome itself has only one outcome, and no AUC.")
    values = rows[name]
    if not name_rare_levels:
        holders = holders_of(rows, outcome, sampling)
        values = find_disguise(holders, [name], pool=[name]).apply(rows)[name]
    if values.dtype.kind in "iuf" and values.nunique() > FEW_VALUES:
        values = _quarters(values)
    if values.nunique() > MOST_SUBGROUPS:
        raise DataError(
            f"{name!r} has {values.nunique():,} values, and a report shows {MOST_SUBGROUPS} "
            "subgroups at most."
        )
    groups = values.astype("category").cat.rename_categories(value_label)
    people = Sampling.read(len(rows), rows, sampling.get("frequency")).people(len(rows))
    sizes = pd.Series(people, values.index).groupby(groups, dropna=False).transform("sum")
    return groups.cat.add_categories(SMALL).mask(sizes < FEWEST_PEOPLE, SMALL).rename(name)


def _quarters(values: pd.Series) -> pd.Series:
    quartiles = values[np.isfinite(values)].quantile([0.25, 0.5, 0.75])
    digits = 2 - int(np.floor(np.log10(np.ptp(quartiles) or abs(quartiles.iloc[0]) or 1)))
    cuts = sorted(set(quartiles.round(digits)))
    edges = [f"{cut:,.12g}" for cut in cuts]
    labels = [
        f"{edges[0]} or less",
        *(f"over {a} to {b}" for a, b in pairwise(edges)),
        f"over {edges[-1]}",
    ]
    return pd.cut(values, [-np.inf, *cuts, np.inf], labels=labels)


def show_equality(report: Report, subject: str, areas: pd.Series, p_value: float) -> None:
    """Say whether the AUCs that were tested differ. ``subject`` starts the sentence."""
    if np.isnan(p_value):
        return
    p, areas = format_p(p_value, named=True), areas.dropna()
    if p_value >= 0.05:
        report.say(
            f"{subject} is not shown to differ by {named(areas.index.name)} ({p}). The intervals "
            "say how much it could."
        )
        return
    words = f"{subject} differs by {named(areas.index.name)} ({p})"
    if len(areas) > 1:
        words += (
            f": it runs from {areas.min():.3f} ({areas.idxmin()}) to {areas.max():.3f} "
            f"({areas.idxmax()})"
        )
    is_slight = len(areas) > 1 and areas.max() - areas.min() < WIDE_SPREAD
    write = report.worry if p_value < CLEAR_P and not is_slight else report.say
    write(f"{words}.")
