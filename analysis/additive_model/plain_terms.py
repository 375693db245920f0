"""An additive model as levels, straight pieces and their products."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from analysis.additive_model.axes import Axis, LevelAxis
from analysis.additive_model.effects import Effect
from analysis.additive_model.uncertainty import Uncertainty
from analysis.core.arrays import Floats
from analysis.inputs.formulas.expressions import quote
from analysis.models.plain_terms import (
    ErrorTable,
    Input,
    Levels,
    Part,
    Pieces,
    PlainTerms,
    Product,
    TabledCovariance,
)


def plain_terms(effects: Sequence[Effect], uncertainty: Uncertainty | None) -> PlainTerms:
    """Lower the effects exactly. The first is the intercept."""
    products = [product for effect in effects[1:] for product in _products(effect)]
    covariance = None if uncertainty is None else _covariance(effects, uncertainty)
    return PlainTerms(float(effects[0].values), tuple(products), covariance=covariance)


def _covariance(effects: Sequence[Effect], uncertainty: Uncertainty) -> TabledCovariance:
    tables, unknown = [], []
    for effect, root in zip(effects, uncertainty.roots, strict=True):
        places = tuple(
            _part(f"node({axis.name})", axis, np.arange(len(axis), dtype=np.float64))
            for axis in effect.axes
        )
        tables.append(ErrorTable(places, root.reshape(*effect.values.shape, root.shape[1])))
        if len(effect.axes) == 1:
            # With nothing like it in training, a value's effect may be any of the column's.
            moves = np.zeros((len(effect.values), 1))
            moves[list(effect.unseen[0])] = effect.std_dev
            unknown.append(ErrorTable(places, moves))
    lessons = np.pad(uncertainty.lessons, ((0, len(unknown)), (0, 0)))
    return TabledCovariance((*tables, *unknown), lessons)


def _products(effect: Effect) -> Iterator[Product]:
    if len(effect.axes) == 1:
        curve = _part(f"f({effect.name})", effect.axes[0], effect.values)
        yield Product(effect.name, 1.0, (curve,))
        return
    # For each node of the shorter axis: its hat function times the other column's curve there.
    (short, long), values = effect.axes, effect.values
    if len(short) > len(long):
        short, long, values = long, short, values.T
    for number, (hat, row) in enumerate(zip(np.eye(len(short)), values, strict=True), 1):
        weight = _part(f"h{number}({short.name})", short, hat)
        curve = _part(f"g{number}({long.name} by {short.name})", long, row)
        yield Product(effect.name, 1.0, (weight, curve))


def _part(name: str, axis: Axis, values: Floats) -> Part:
    """Give the function of one column that has these values at its nodes."""
    column, listed = Input(axis.name, quote(axis.name)), values.tolist()
    if isinstance(axis, LevelAxis):
        levels = dict(zip(axis.levels, listed, strict=False))
        return Levels(name, column, levels, other=listed[-2], missing=listed[-1])
    n_knots = len(axis.knots)
    if n_knots:
        column = replace(column, span=axis.span)
    codes = dict(zip(axis.codes, listed[n_knots:], strict=False))
    # A column that never held an amount treats one as a gap.
    knots, heights = (axis.knots, values[:n_knots]) if n_knots else (np.zeros(1), values[-1:])
    slopes = np.concatenate([[0], np.diff(heights) / np.diff(knots), [0]])
    coefficients = np.column_stack([np.append(heights[0], heights), slopes])
    return Pieces(
        name, column, knots, np.append(knots[0], knots), coefficients, 1, codes, listed[-1]
    )
