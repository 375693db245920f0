"""Several ROC curves in one picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.core.formatting import format_interval, format_level, format_number
from analysis.discrimination.comparison.pairing import gather_curves
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.tally import rates, tally_area

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_roc(*curves: Any, level: float = 0.95, ax: Axes | None = None) -> Axes:
    """Overlay ROC curves: red solid, black dashed, blue dotted and so on.

    Parameters
    ----------
    *curves : RocCurve
        The curves, or one list of them, or one mapping from names to them.
    level : float
        The level of the intervals that the legend gives beside the AUCs.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    from analysis.plots.roc import draw_roc

    gathered = gather_curves(curves, least=1)
    alike = len({curve.kind for curve in gathered}) == 1
    lines, intervals = [], False
    for curve in gathered:
        named = alike or not curve.kind or curve.kind in curve.name
        name = curve.name if named else f"{curve.name} ({curve.kind})"
        label = f"{name}: {format_number(float(tally_area(curve.tally)))}"
        # A smoothed curve's interval needs a bootstrap, which drawing never starts.
        if isinstance(curve, RocCurve):
            area, intervals = curve.auc_ci(level=level), True
            label += f" ({format_interval(area.ci_low, area.ci_high)})"
        tpr, fpr = rates(curve.tally)
        lines.append((label, pd.DataFrame({"sensitivity": tpr, "specificity": 1 - fpr})))
    measure = f"{gathered[0].kind.capitalize()} AUC" if alike and gathered[0].kind else "AUC"
    return draw_roc(lines, ax, f"{measure} ({format_level(level)} CI)" if intervals else measure)
