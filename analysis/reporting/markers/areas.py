"""The tables of whole and partial areas, and of the tests between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.core.estimate import Estimate
from analysis.discrimination.comparison.compare import Comparison, compare_auc
from analysis.discrimination.quantities import PartialArea
from analysis.reporting.markers.panel import MOST_FEATURED, Panel

INTERVAL = ["estimate", "ci_low", "ci_high"]


def auc_table(panel: Panel) -> pd.DataFrame:
    """Give each AUC, highest first, and beside it that on all the score's rows if it has more."""
    table = pd.concat([auc.to_frame() for auc in panel.aucs.values()])[[*INTERVAL, "std_error"]]
    table.index = pd.Index(panel.aucs, name="score")
    own = [panel.unpaired[name] for name in table.index]
    has_more = any(len(curve.sample) > len(panel.sample) for curve in own)
    if has_more and not panel.flow.has_small_loss(panel.settings.min_cell):
        table["own_rows"] = [len(curve.sample) for curve in own]
        table["auc_on_own_rows"] = [curve.auc for curve in own]
    return table


def compare(panel: Panel, names: Sequence[str] = (), **partial: Any) -> Comparison | None:
    """Test these scores' areas, or all with the higher AUC first in each pair, if a test exists."""
    names = names or list(panel.aucs)
    if len(names) < 2 or not panel.can_resample:
        return None
    curves = [panel.curves[name] for name in names]
    return compare_auc(curves, paired=True, **partial, **panel.resampling)


def pair_table(comparison: Comparison) -> pd.DataFrame:
    """Give every pair's test, or only those with the first score if there are many."""
    n_scores = len(comparison.curves)
    p_values = ["p_value", "p_holm"] if n_scores > 2 else ["p_value"]
    table = comparison.pairs[[*INTERVAL, *p_values, "statistic"]]
    return table if n_scores <= MOST_FEATURED else table.head(n_scores - 1)


@dataclass(frozen=True, eq=False)
class PartialAreas:
    """The featured scores' areas over one range.

    Attributes
    ----------
    span : str
        The range in words.
    table : DataFrame
        The standardized area with its interval, and the ``raw_area``.
    comparison : Comparison or None
    """

    span: str
    table: pd.DataFrame
    comparison: Comparison | None


def partial_options(panel: Panel) -> list[dict[str, Any]]:
    """Give the keywords of ``partial_auc_ci`` for each stated range."""
    ranges = panel.settings.partial_ranges()
    return [{axis: tuple(sorted(ends)), "standardize": True} for axis, ends in ranges.items()]


def partial_areas(
    panel: Panel, options: dict[str, Any], intervals: Mapping[str, Estimate]
) -> PartialAreas:
    """Tabulate and compare the areas over a range, with the intervals of those that have one."""
    axis = "specificity" if "specificity" in options else "sensitivity"
    low, high = options[axis]
    rows = {}
    for name, curve in panel.featured.items():
        row = {"estimate": float(PartialArea(axis, low, high, True)(curve.tally))}
        found = intervals.get(name)
        if found is not None and found.ci_low < found.ci_high:
            row |= {"ci_low": found.ci_low, "ci_high": found.ci_high}
        rows[name] = row | {"raw_area": curve.partial_auc(**options | {"standardize": False})}
    table = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=[*INTERVAL, "raw_area"])
    table = table.sort_values("estimate", ascending=False, kind="stable").rename_axis("score")
    span = f"{axis} {100 * low:g}% to {100 * high:g}%"
    return PartialAreas(span, table, compare(panel, list(table.index), **options))
