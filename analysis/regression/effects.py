"""What a model says about one predictor: risk across its range, and its odds ratios."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.errors import SettingError, unknown
from analysis.inputs.columns import as_numbers
from analysis.inputs.design import Design
from analysis.inputs.summaries import quantiles

if TYPE_CHECKING:
    from analysis.regression.model import Model

GRID_POINTS = 101
# The most extreme people at each end are left off, as in rms: the curve rests on too little there.
EXTREME_PEOPLE = 10


def effect_table(
    model: "Model", column: str, by: str | None, at: Mapping[str, Any], level: float
) -> pd.DataFrame:
    """Predict on a grid of ``column``, for each value of ``by``."""
    design, headers = model.require_training("Effects").design, model.encoding.headers
    for name in (column, *([] if by is None else [by]), *at):
        if name not in headers:
            raise SettingError(unknown("predictor", name, headers))
    if by == column:
        raise SettingError(f"by must be another column than {column!r}.")
    tail = min(0.05, EXTREME_PEOPLE / model.n)
    grid = pd.DataFrame({column: _values(model, design, column, [tail, 1 - tail], fill=True)})
    if by is not None:
        grid = pd.DataFrame({by: _values(model, design, by, [0.25, 0.5, 0.75])}).merge(
            grid, how="cross"
        )
    held = {
        name: at[name] if name in at else typical_value(model, design, name)
        for name in headers
        if name not in grid
    }
    grid = grid.join(pd.DataFrame(held, index=grid.index))
    figures = model.predict(grid, level)[["estimate", "ci_low", "ci_high", "log_odds"]]
    if clash := set(figures) & set(grid):
        raise SettingError(
            f"Rename the column {clash.pop()!r}: a table of effects has one of its own."
        )
    return grid.join(figures)


def _is_category(model: "Model", values: pd.Series) -> bool:
    coded = any(f.levels and f.columns == [values.name] for f in model.encoding.factors)
    return coded or values.dtype.kind not in "iufmM" or values.nunique() <= 2


def _values(
    model: "Model", design: Design, name: str, shares: list[float], *, fill: bool = False
) -> Any:
    values = design.column(name, "predictor")
    if _is_category(model, values):
        levels = values.drop_duplicates().sort_values().tolist()
        return pd.Categorical(levels, levels)
    points = quantiles(as_numbers(values), design.counts, shares)
    if not fill:
        return np.unique(points)
    low, high = (
        points if points[0] < points[1] else quantiles(as_numbers(values), design.counts, [0, 1])
    )
    return np.linspace(low, high, GRID_POINTS)


def typical_value(model: "Model", design: Design, name: str) -> Any:
    """Give the median of a column, or its commonest level."""
    values, mass = design.column(name, "predictor"), design.mass(design.counts)
    if _is_category(model, values):
        return pd.Series(mass).groupby(values.reset_index(drop=True)).sum().idxmax()
    if design.sampling.weights is not None:
        return np.quantile(as_numbers(values), 0.5, weights=mass, method="inverted_cdf")
    return quantiles(as_numbers(values), design.counts, [0.5])[0]


def readable_odds_ratios(model: "Model", ci: str | None, level: float) -> pd.DataFrame:
    """Give the odds ratios that mean something alone, with a row for each reference level.

    The intercept and the columns of a spline or polynomial are left out.
    """
    table = model.odds_ratios(ci, level)
    rows, labels = [], []
    for term, columns in zip(model.encoding.terms, model.encoding.term_columns, strict=True):
        if any(factor.knots or factor.centres for factor in term.factors):
            continue
        if len(term.factors) == 1 and (factor := term.factors[0]).levels:
            rows.append([1.0, np.nan, np.nan, np.nan])
            labels.append(f"{factor.variable}: {factor.reference} (reference)")
            labels += [
                f"{factor.variable}: {own}" for own in factor.levels if own != factor.reference
            ]
        else:
            labels += term.names()
        rows += table.iloc[columns].to_numpy().tolist()
    return pd.DataFrame(
        rows, index=pd.Index(labels, name="term"), columns=table.columns, dtype=float
    )
