"""A fit as plain terms: each effect is a table of log odds at the nodes of one or two columns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.additive_model.axes import Axis, NumberAxis
from analysis.additive_model.fitting.monotone import without_dips
from analysis.additive_model.fitting.solver import Solver
from analysis.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Effect:
    """What one column, or a pair, adds to the log odds. It averages 0 over the training rows.

    Attributes
    ----------
    axes
        The nodes of each column. The intercept has none.
    values
        The log odds at each node, with a dimension for each axis. Between knots the effect is
        linear in each column.
    std_dev
        Its standard deviation over the training rows.
    unseen
        For each axis, the nodes at which no training row lay.
    """

    axes: tuple[Axis, ...]
    values: Floats
    std_dev: float
    unseen: tuple[tuple[int, ...], ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of its columns."""
        return tuple(axis.name for axis in self.axes)

    @property
    def name(self) -> str:
        """Its name in tables and figures."""
        return " × ".join(self.columns) or "Intercept"


def effects_of(solver: Solver, signs: Mapping[str, int]) -> tuple[Effect, ...]:
    """Give the intercept, then the main effects, then the interactions."""
    node_values, sample = solver.node_values(), solver.sample
    all_values = np.concatenate(node_values)
    effects = [Effect((), np.array(solver.offset + node_values[0][0]), 0.0)]
    for place, (term, values) in enumerate(zip(solver.terms, node_values, strict=True)):
        if not term.axes:
            continue
        axis = term.axes[0]
        if isinstance(axis, NumberAxis) and axis.name in signs:
            values[: len(axis.knots)] = without_dips(values[: len(axis.knots)], signs[axis.name])
        by_row = solver.matrix.hats.evaluate_term(place, all_values)
        std_dev = float(np.sqrt(sample.mass @ by_row**2 / sample.total))
        shares = term.shares.reshape([len(axis) for axis in term.axes])
        margins = [shares] if shares.ndim == 1 else [shares.sum(axis=1), shares.sum(axis=0)]
        unseen = tuple(tuple((margin == 0).nonzero()[0].tolist()) for margin in margins)
        effects.append(Effect(term.axes, values.reshape(shares.shape), std_dev, unseen))
    return tuple(effects)
