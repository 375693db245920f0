"""Risks from fitted effects. Every row gets one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse.linalg import LinearOperator

from analysis.additive_model.axes import Axis, LevelAxis, NumberAxis
from analysis.additive_model.effects import Effect
from analysis.additive_model.matrix import Hats
from analysis.additive_model.uncertainty import Uncertainty
from analysis.core.arrays import Bools, Floats
from analysis.inputs.dataset import Dataset
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.by_column.variables import Variable, as_variable
from analysis.models.linear_predictor import Gradient, LinearPredictor
from analysis.models.recipe import Scores


@dataclass(frozen=True, eq=False)
class AdditivePredictor(LinearPredictor):
    """The log odds are the sum of the effects: the intercept, main effects and interactions.

    Its coefficients are the values at the nodes. A resample's predictor has no ``uncertainty``.
    """

    effects: tuple[Effect, ...]
    uncertainty: Uncertainty | None = None

    @cached_property
    def main_effects(self) -> dict[str, Effect]:
        """Each column's own effect. A column that did not vary in training has none."""
        return {effect.name: effect for effect in self.effects if len(effect.axes) == 1}

    @property
    def interactions(self) -> list[Effect]:
        """The effects of pairs."""
        return [effect for effect in self.effects if len(effect.axes) == 2]

    def levels(self, column: str) -> tuple[str, ...]:
        """Give the levels that have effects of their own. A number has none."""
        axes = self.main_effects[column].axes if column in self.main_effects else ()
        return next((axis.levels for axis in axes if isinstance(axis, LevelAxis)), ())

    def relabelled(self, label: Callable[[str, str], str]) -> Self:
        """Rename the levels by a function of a column and a level."""

        def renamed(axis: Axis) -> Axis:
            if isinstance(axis, NumberAxis):
                return axis
            return LevelAxis(axis.name, tuple(label(axis.name, level) for level in axis.levels))

        effects = [
            replace(effect, axes=tuple(map(renamed, effect.axes))) for effect in self.effects
        ]
        return replace(self, effects=tuple(effects))

    def log_odds(self, columns: pd.DataFrame) -> Floats:
        """Give each row's log odds."""
        return self._hats(self._read(columns), len(columns)).evaluate(self._values)

    def log_odds_of(self, dataset: Dataset) -> Floats:
        """Score every row of the data set that it was fitted to."""
        if not isinstance(dataset, AdditiveDataset):
            return super().log_odds_of(dataset)
        return self._hats(dataset.variables, len(dataset)).evaluate(self._values)

    def contributions(self, columns: pd.DataFrame) -> Floats:
        """Give each effect's part of the log odds, with a column for each effect."""
        hats = self._hats(self._read(columns), len(columns))
        return np.array([hats.evaluate_term(t, self._values) for t in range(len(self.effects))]).T

    def score(self, columns: pd.DataFrame, *, with_errors: bool = False) -> Scores:
        """Give the log odds, marking the rows that are unlike any in training."""
        variables = self._read(columns)
        hats = self._hats(variables, len(columns))
        flagged: dict[str, Bools] = {}
        unknown = np.zeros(len(columns))
        for place, effect in enumerate(self.effects):
            if len(effect.axes) == 1:
                positions = hats.positions[hats.terms[place, 0]]
                flagged |= _doubts(effect, variables[effect.name], positions)
                # With nothing like it in training, a value's effect may be any of the column's.
                for node in effect.unseen[0]:
                    unknown[positions == node] += effect.std_dev**2
        errors = None
        if with_errors and self.uncertainty is not None:
            errors = np.sqrt(self.uncertainty.variances(hats) + unknown)
        flagged = {reason: rows for reason, rows in flagged.items() if rows.any()}
        return Scores(hats.evaluate(self._values), {}, flagged, errors)

    def doubts(self, column: pd.Series) -> list[str]:
        """Give the reasons why some of a column's values have no effect of their own."""
        effect = self.main_effects[str(column.name)]
        variable = _variable(effect, column)
        marked = _doubts(effect, variable, effect.axes[0].positions(variable))
        return [reason for reason, rows in marked.items() if rows.any()]

    def partners(self, header: str) -> list[str]:
        """Name the columns that interact with this one."""
        pairs = [effect.columns for effect in self.interactions if header in effect.columns]
        return [name for pair in pairs for name in pair if name != header]

    def gradient(self, columns: pd.DataFrame, involving: str | None = None) -> Gradient:
        """Give the whole log odds. For one column and its partners, the others count as gaps."""
        columns = columns.reindex(columns=list(self.main_effects))
        hats, scores = self._hats(self._read(columns), len(columns)), self.score(columns)
        xt = LinearOperator((hats.n_nodes, len(hats)), hats.sums, dtype=np.float64)
        return Gradient(scores.log_odds, xt, {}, scores.flagged if involving is None else {})

    def inestimable(self, xt: Floats) -> Bools:
        """Mark nothing, since the prior determines whatever the data do not."""
        return np.zeros(xt.shape[1], dtype=bool)

    @cached_property
    def _values(self) -> Floats:
        return np.concatenate([effect.values.ravel() for effect in self.effects])

    def _read(self, columns: pd.DataFrame) -> dict[str, Variable]:
        return {name: _variable(own, columns[name]) for name, own in self.main_effects.items()}

    def _hats(self, variables: Mapping[str, Variable], n_rows: int) -> Hats:
        axes = [effect.axes for effect in self.effects]
        distinct = dict.fromkeys(axis for own in axes for axis in own)
        placed = {axis: axis.positions(variables[axis.name]) for axis in distinct}
        return Hats(axes, [[placed[axis] for axis in own] or [np.zeros(n_rows)] for own in axes])


def _variable(effect: Effect, column: pd.Series) -> Variable:
    return as_variable(effect.name, column, is_category=isinstance(effect.axes[0], LevelAxis))


def _doubts(effect: Effect, column: Variable, positions: Floats) -> dict[str, Bools]:
    """Mark, by reason, the rows whose value the training rows say little about."""
    axis, name, doubts = effect.axes[0], effect.name, {}
    gap = len(axis) - 1
    if gap in effect.unseen[0]:
        doubts[f"{name} has a gap of a kind not seen in training"] = positions == gap
    if isinstance(axis, LevelAxis):
        doubts[f"{name} has a rare or unseen level"] = positions == len(axis.levels)
    elif isinstance(axis, NumberAxis) and len(axis.knots):
        beyond = (column.values < axis.span[0]) | (column.values > axis.span[1])
        doubts[f"{name} is outside the training range, and is held at its edge"] = beyond
    return doubts
