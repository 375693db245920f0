"""Odds ratios between stated values, for predictors that no single coefficient describes."""

from collections import Counter
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import DataError
from analysis.inputs.outcome import value_label
from analysis.models.contrasts import Change, in_words
from analysis.models.effects import typical_value, values_at
from analysis.regression.model import LinearModel

COLUMNS = ["estimate", "ci_low", "ci_high", "p_value"]
# Past this many combinations of its partners' values, they are varied one at a time.
MOST_COMBINATIONS = 12
# The outer shares are for a number so heaped that its quartiles are equal.
SPANS = ([0.25, 0.5, 0.75], [0.05, 0.5, 0.95], [0.0, 0.5, 1.0])


def entangled_headers(model: LinearModel) -> list[str]:
    """Name the columns that are in a curve, in an interaction, or in more than one term."""
    encoding = model.encoding
    read = [encoding.subset([term]).headers for term in range(len(encoding.terms))]
    uses = Counter(header for headers in read for header in headers)
    found: list[str] = []
    for term, headers in zip(encoding.terms, read, strict=True):
        is_curve = any(factor.knots or factor.centres for factor in term.factors)
        if is_curve or len(term.factors) > 1 or any(uses[header] > 1 for header in headers):
            found += headers
    return list(dict.fromkeys(found))


def contrast_table(model: LinearModel, header: str) -> pd.DataFrame:
    """Compare a column's levels, or its quartiles, at each stated value of what it depends on."""
    values = _stated_values(model, header)
    rows: dict[str, list[float]] = {}
    if isinstance(values, pd.Categorical):
        named = model.reference.get(header)
        values = sorted(values, key=lambda level: value_label(level) != named)
    else:
        values = [values[0], values[-1]]
    for at in _settings(model, model.predictor.partners(header)):
        where = f", at {in_words(at)}" if at else ""
        # Where nobody has the reference level, the others can still be compared with the next.
        for place, first in enumerate(values[:2]):
            changes = [Change(header, first, value) for value in values[place + 1 :]]
            found = {f"{change}{where}": _figures(model, change, at) for change in changes}
            rows |= found
            if not all(np.isnan(figures[0]) for figures in found.values()):
                break
    return pd.DataFrame(rows.values(), list(rows), COLUMNS, dtype=float)


def empty_cells(model: LinearModel) -> list[str]:
    """Name the combinations of levels, within an interaction, that no training row has."""
    dataset, found = model.require_training("").dataset, []
    for position, term in enumerate(model.encoding.terms):
        if len(term.factors) == 1:
            continue
        stated = {h: _stated_values(model, h) for h in model.encoding.subset([position]).headers}
        levels = {h: own for h, own in stated.items() if isinstance(own, pd.Categorical)}
        if len(levels) < 2:
            continue
        rows = pd.DataFrame({h: dataset.column(h, "predictor") for h in levels}).drop_duplicates()
        seen = set(rows.itertuples(index=False, name=None))
        found += [
            dict(zip(levels, cell, strict=True))
            for cell in product(*levels.values())
            if cell not in seen
        ]
    # A cell of three columns is no news where two of them already leave it empty.
    plainest = [cell for cell in found if not any(o.items() < cell.items() for o in found)]
    return list(dict.fromkeys(map(in_words, plainest)))


def _stated_values(model: LinearModel, header: str) -> Any:
    """Give a column's levels as a Categorical, or its three quartiles in round figures."""
    dataset = model.require_training("").dataset
    spans = (values_at(dataset, header, shares) for shares in SPANS)
    values = next((own for own in spans if len(own) > 1), values_at(dataset, header, [0.5]))
    if isinstance(values, pd.DatetimeIndex) and values.normalize().is_unique:
        return values.normalize()
    if not isinstance(values, np.ndarray) or len(values) == 1:
        return values
    digits = 1 - int(np.floor(np.log10(np.ptp(values))))
    rounded = np.unique(values.round(digits))
    # Rounding to 0 could take a value out of the domain of its logarithm.
    return (rounded if (rounded != 0).all() else values).tolist()


def _settings(model: LinearModel, partners: list[str]) -> list[dict[str, Any]]:
    values = {name: list(_stated_values(model, name)) for name in partners}
    if len(partners) == 1 or prod(map(len, values.values())) <= MOST_COMBINATIONS:
        return [dict(zip(partners, own, strict=True)) for own in product(*values.values())]
    typical = {name: _middle_value(model, name) for name in partners}
    return [typical | {name: value} for name in partners for value in values[name]]


def _middle_value(model: LinearModel, header: str) -> Any:
    values = _stated_values(model, header)
    if isinstance(values, pd.Categorical):
        return typical_value(model.require_training("").dataset, header)
    return values[len(values) // 2]


def _figures(model: LinearModel, change: Change, at: dict[str, Any]) -> list[float]:
    if model.inference is None:
        pair = pd.DataFrame({change.column: [change.first, change.second]}).assign(**at)
        log_odds = model.predictor.gradient(pair, change.column).log_odds
        return [np.exp(log_odds[1] - log_odds[0]), np.nan, np.nan, np.nan]
    try:
        found = model.contrast(change.column, change.first, change.second, at)
    except DataError:
        return [np.nan] * len(COLUMNS)
    return [getattr(found, name) for name in COLUMNS]
