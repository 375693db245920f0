"""The gaps and their fillings in aggregate, so that no figure is one person's value."""

from itertools import pairwise
from numbers import Real

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.imputation.chained.diagnostics import observed_and_imputed
from analysis.imputation.incomplete import IncompleteDesign
from analysis.inputs.outcome import value_label
from analysis.models.contrasts import shown
from analysis.pooled.imputations import Imputations

BANDS, MOST_LEVELS = 5, 8
OTHER_LEVELS = "(other levels)"
# A band's edge has this many digits, or more where that would join it to its neighbour.
EDGE_DIGITS = range(2, 16)


def gap_patterns(dataset: IncompleteDesign) -> pd.DataFrame:
    """Count the people and events with each set of gaps in the formula, the commonest first."""
    gaps = dataset.gaps[dataset.headers]
    packed = np.ascontiguousarray(np.packbits(gaps.to_numpy(), axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, examples, pattern = np.unique(keys, return_index=True, return_inverse=True)
    columns = {
        "missing": [tuple(gaps.columns[row]) for row in gaps.iloc[examples].to_numpy()],
        "n": np.bincount(pattern, dataset.counts).round().astype(np.int64),
        "events": np.bincount(pattern, dataset.counts * dataset.events).round().astype(np.int64),
    }
    return pd.DataFrame(columns).sort_values("n", ascending=False, kind="stable", ignore_index=True)


def shares_by_value(drawn: Imputations, column: str, fewest: int) -> pd.DataFrame:
    """Give the shares of the observed and of the imputed values in each level or band.

    Each holds at least ``fewest`` people who were observed.
    """
    people = observed_and_imputed(drawn.imputer, drawn.draws, column)
    is_number = drawn.imputer.dataset.coded[column].scale is not None
    table = _in_bands(people, fewest) if is_number else _in_levels(people, fewest)
    return table / table.sum()


def _in_levels(people: pd.DataFrame, fewest: int) -> pd.DataFrame:
    observed = people["observed"].to_numpy()
    order = np.argsort(-observed, kind="stable")
    count = min(int((observed >= fewest).sum()), MOST_LEVELS)
    while count and 0 < observed[order[count:]].sum() < fewest:
        count -= 1
    is_shown = np.isin(np.arange(len(people)), order[:count])
    table = people[is_shown].rename(index=value_label)
    if observed[~is_shown].any():
        table.loc[OTHER_LEVELS] = people[~is_shown].sum()
    return table


def _in_bands(people: pd.DataFrame, fewest: int) -> pd.DataFrame:
    people = people.sort_index()
    starts = _band_starts(people["observed"].to_numpy(), fewest)
    if not len(starts):
        return people.sum().to_frame("all").T
    edges = [_edge(people.index[start - 1], people.index[start]) for start in starts]
    inner = [f"{low} to under {high}" for low, high in pairwise(edges)]
    table = people.groupby(np.searchsorted(starts, np.arange(len(people)), "right")).sum()
    return table.set_axis([f"under {edges[0]}", *inner, f"{edges[-1]} or more"])


def _band_starts(observed: Floats, fewest: int) -> Ints:
    """Give the positions at which the bands after the first begin: near quantiles, none small."""
    below = np.cumsum(observed)[:-1]
    total, starts, passed = observed.sum(), [], 0.0
    for share in np.arange(1, BANDS) / BANDS if len(below) else ():
        place = int(np.abs(below - share * total).argmin())
        if min(below[place] - passed, total - below[place]) >= fewest:
            starts.append(place + 1)
            passed = below[place]
    return np.array(starts, np.int64)


def _edge(below: object, above: object) -> str:
    """Write the shortest number that is over one value and not over the next."""
    if not isinstance(below, Real) or not isinstance(above, Real):
        return shown(above)
    low, high = float(below), float(above)
    for digits in EDGE_DIGITS:
        for value in ((low + high) / 2, high):
            if low < (edge := float(f"{value:.{digits}g}")) <= high:
                return f"{edge:,.15g}"
    return shown(above)
