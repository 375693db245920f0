"""A model's ROC curve, labelled by whether the model has seen the rows."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.discrimination.curves.empirical import RocCurve, roc
from analysis.inputs.columns import get_column
from analysis.inputs.design import Design, with_text_headers
from analysis.regression.overlap import has_training_rows, has_tuning_rows
from analysis.regression.prediction import score_rows

if TYPE_CHECKING:
    from analysis.regression.model import Model


def model_roc(
    model: "Model", data: pd.DataFrame | None, name: str | None, sampling: dict[str, Any]
) -> RocCurve:
    """Build a curve whose thresholds are probabilities and whose order is the log-odds'."""
    sampling = {role: column for role, column in sampling.items() if column is not None}
    own: dict[str, Any]
    if data is None:
        training = model.require_training("The apparent ROC curve")
        design, data, kind = training.design, training.design.data, "apparent"
        log_odds = _on_all_rows(design, training.fit.log_odds(design))
        own = {
            role: _on_all_rows(design, values)
            for role, values in vars(design.sampling).items()
            if values is not None
        }
        # By name, a cluster keeps its own label, by which another curve can recognise it.
        own |= design.sampling_columns
    else:
        data = with_text_headers(data)
        kind = "apparent" if has_training_rows(model, data) else "held-out"
        if has_tuning_rows(model, data):
            name = name or f"{model.name} (size chosen on these rows)"
        log_odds = score_rows(model, data)[0]
        own = {role: name for role, name in model.sampling_columns.items() if name in data}
    outcome = get_column(model.outcome.name, data, "outcome")
    # Checks that the two values are the model's own.
    model.outcome.code(outcome)
    # A curve of a column holds the straight line of that column.
    implied = {factor.variable for factor in model.encoding.factors}
    return roc(
        outcome,
        pd.Series(ordered_risks(log_odds), index=data.index, name="predicted risk"),
        data=data,
        event=model.outcome.event,
        name=name or model.name,
        kind=kind,
        fitted_terms=frozenset(model.terms) | implied if kind == "apparent" else None,
        **(own | sampling),
    )


def ordered_risks(log_odds: Floats) -> Floats:
    """Give probabilities that rank exactly as the log-odds do.

    Rounding ties probabilities whose log-odds differ, above all near 1. Such ties are parted by
    the least steps that a float can take.
    """
    risks = expit(log_odds)
    known = ~np.isnan(log_odds)
    ordered = np.sort(log_odds[known])
    if np.array_equal(np.diff(ordered) > 0, np.diff(expit(ordered)) > 0):
        return risks
    distinct, position = np.unique(log_odds[known], return_inverse=True)
    # Floats of one sign are in the order of their bits, read as integers.
    bits, steps = expit(distinct).view(np.int64), np.arange(len(distinct))
    rising = np.maximum.accumulate(bits - steps) + steps
    capped = np.minimum(rising, np.float64(1).view(np.int64) - steps[::-1])
    risks[known] = capped.view(np.float64)[position]
    return risks


def _on_all_rows(design: Design, values: Any) -> Floats:
    spread = np.full(len(design.data), np.nan)
    spread[design.rows] = values
    return spread
