"""What working down a list of people, in order of score, would find."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.discrimination.curves.empirical import RocCurve
from analysis.inputs.privacy.cells import is_small
from analysis.reporting.markers.panel import Panel, n_values

RARE = 0.2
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


def yield_table(panel: Panel) -> pd.DataFrame:
    """Give each curve's average precision, KS distance, and the yield of its top tenth."""
    rows = {}
    for curve in ranked_curves(panel):
        tenth = curve.gains().table.iloc[0]
        rows[curve.name] = {
            "average_precision": curve.precision_recall(
                panel.settings.prevalence
            ).average_precision,
            "ks_distance": curve.ks().estimate,
            "captured_by_top_tenth": tenth["captured"],
            "lift_of_top_tenth": tenth["lift"],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("score")


def plot_yields(panel: Panel) -> tuple[Axes, Axes]:
    """Overlay the precision-recall curves, and the gains curves."""
    precision = gains = None
    for curve in ranked_curves(panel):
        precision = curve.precision_recall(panel.settings.prevalence).plot(precision)
        gains = curve.gains().plot(gains)
    assert precision is not None and gains is not None
    return precision, gains
