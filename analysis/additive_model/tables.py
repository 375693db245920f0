"""An additive model's effects as tables."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.additive_model.axes import Axis, LevelAxis
from analysis.additive_model.effects import Effect
from analysis.additive_model.predictor import AdditivePredictor
from analysis.additive_model.spreads import Spread
from analysis.inputs.outcome import value_label

RARE, GAP = "(rare or unseen)", "(missing)"
MICROSECONDS_A_DAY = 86_400e6


def importance_table(predictor: AdditivePredictor) -> pd.DataFrame:
    """Rank the effects by their standard deviation over the training rows."""
    effects, uncertainty = predictor.effects[1:], predictor.uncertainty
    sizes = np.array([effect.std_dev for effect in effects])
    table = pd.DataFrame(
        {
            "kind": pd.array([_kind(effect) for effect in effects], dtype="str"),
            "importance": sizes,
            "share": sizes / max(sizes.sum(), np.finfo(float).tiny),
            "effective_df": uncertainty.effective_df[1:] if uncertainty else np.nan,
        },
        index=pd.Index([effect.name for effect in effects], name="term", dtype="str"),
    )
    return table.sort_values("importance", ascending=False, kind="stable")


def _kind(effect: Effect) -> str:
    if len(effect.axes) == 2:
        return "interaction"
    return "category" if isinstance(effect.axes[0], LevelAxis) else "number"


def node_table(axis: Axis, spread: Spread) -> pd.DataFrame:
    """Name each node: a knot by its ``value``, and any other by its ``level``."""
    if isinstance(axis, LevelAxis):
        knots, levels = np.empty(0), [*axis.levels, RARE, GAP]
    else:
        knots, levels = axis.knots, [*(f"(code {value_label(code)})" for code in axis.codes), GAP]
    values = np.append(knots, np.full(len(levels), np.nan))
    labels = pd.array([None] * len(knots) + levels, dtype="str")
    return pd.DataFrame({"value": in_own_units(values, spread), "level": labels})


def in_own_units(values: Any, spread: Spread) -> Any:
    """Turn days since 1970 back into dates, for a column that held dates."""
    if not spread.is_date:
        return values
    return pd.to_datetime(np.round(values * MICROSECONDS_A_DAY), unit="us").to_numpy()


def curve_table(
    predictor: AdditivePredictor,
    column: str,
    spread: Spread,
    reference: str | None,
    level: float,
) -> pd.DataFrame:
    """Give a main effect at each node that had training rows, against the average or a level."""
    effect = predictor.main_effects[column]
    axis = effect.axes[0]
    combinations = np.eye(len(axis))
    if isinstance(axis, LevelAxis) and reference in axis.levels:
        combinations[:, axis.levels.index(reference)] -= 1
    estimate, arm = combinations @ effect.values, np.full(len(axis), np.nan)
    if (uncertainty := predictor.uncertainty) is not None:
        variances = uncertainty.effect_variances(predictor.effects.index(effect), combinations)
        arm = uncertainty.inference().critical_value(level) * np.sqrt(variances)
    table = node_table(axis, spread).assign(
        estimate=estimate,
        ci_low=estimate - arm,
        ci_high=estimate + arm,
        share=np.append(np.full(len(axis) - len(spread.others), np.nan), spread.others),
    )
    return table.drop(index=list(effect.unseen[0])).reset_index(drop=True)


def interaction_table(effect: Effect, spreads: dict[str, Spread]) -> pd.DataFrame:
    """Give an interaction as a grid: the first column's nodes down, and the second's across."""
    labels, kept = [], []
    for place, axis in enumerate(effect.axes):
        nodes = node_table(axis, spreads[axis.name])
        seen = [node for node in range(len(axis)) if node not in effect.unseen[place]]
        names = nodes["value"].astype(object).where(nodes["level"].isna(), nodes["level"])
        labels.append(pd.Index(names[seen], name=axis.name, dtype=object))
        kept.append(seen)
    return pd.DataFrame(effect.values[np.ix_(*kept)], *labels)
