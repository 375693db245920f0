"""What working down a list of people, in order of score, would find."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.core.errors import SettingError
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.curves.gains import Gains, PrecisionRecall
from analysis.inputs.privacy.cells import is_small
from analysis.reporting.markers.panel import Panel, n_values

RARE = 0.2
TENTHS = 10
LEAST_EVENTS, LEAST_LIST = 20, 500


def ranked_curves(panel: Panel) -> list[RocCurve]:
    """Give the featured curves if their events are many, and rare or part of a long list."""
    people = panel.sample.people
    helps = people[0] >= LEAST_EVENTS and (panel.prevalence < RARE or sum(people) >= LEAST_LIST)
    curves = list(panel.featured.values())
    if helps and panel.settings.min_cell is not None:
        found = [people[0] * curve.gains().table["captured"].iloc[0] for curve in curves]
        cells = [found, people[0] - np.array(found), sum(people) / 10 - np.array(found)]
        helps = not is_small(cells, panel.settings.min_cell).any()
    return curves if helps and max(map(n_values, curves)) > 2 else []


def yield_table(
    curves: Sequence[RocCurve], recalls: Sequence[PrecisionRecall], gains: Sequence[Gains]
) -> pd.DataFrame:
    """Give each curve's average precision, KS distance, and the yield of its top tenth."""
    rows = {}
    for curve, recall, gain in zip(curves, recalls, gains, strict=True):
        if len(gain.table) != TENTHS:
            raise SettingError("The report's words are for gains in tenths.")
        tenth = gain.table.iloc[0]
        rows[curve.name] = {
            "average_precision": recall.average_precision,
            "ks_distance": curve.ks().estimate,
            "captured_by_top_tenth": tenth["captured"],
            "lift_of_top_tenth": tenth["lift"],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("score")


def overlaid(results: Sequence[PrecisionRecall] | Sequence[Gains]) -> Axes:
    """Draw some results on the same axes."""
    axes = results[0].plot()
    for result in results[1:]:
        result.plot(axes)
    return axes
