"""A model's ROC curve, labelled by whether the model has seen the rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.discrimination.curves.empirical import RocCurve, roc
from analysis.inputs.columns import get_column
from analysis.inputs.dataset import Dataset
from analysis.inputs.outcome import Outcome
from analysis.models.recipe import Training


def apparent_curve(
    training: Training[Any, Any], name: str, terms: frozenset[str], sampling: dict[str, Any]
) -> RocCurve:
    """Build the curve of the training rows."""
    dataset = training.dataset
    own = dataset.sampling.keywords()
    survey = own.pop("survey", None)
    own = {role: _on_all_rows(dataset, values) for role, values in own.items()}
    if survey is not None and not sampling:
        # The rows that were left out have no score, so any row's place in the design serves them.
        places = np.nan_to_num(_on_all_rows(dataset, np.arange(len(dataset))))
        own["survey"] = survey.take(places.astype(np.int64))
    # By name, a cluster keeps its own label, by which another curve can recognise it.
    own |= dataset.sampling_columns
    log_odds = _on_all_rows(dataset, training.log_odds)
    curve = curve_of_scores(dataset.outcome, dataset.data, log_odds, name, terms, own | sampling)
    return at_prevalence(curve, dataset.prevalence)


def at_prevalence(curve: RocCurve, prevalence: float | None) -> RocCurve:
    """Give the same curve, with the counts and predictive values of a population."""
    return replace(curve, sample=curve.sample.at_prevalence(prevalence))


def curve_of_scores(
    outcome: Outcome,
    data: pd.DataFrame,
    log_odds: Floats,
    name: str,
    fitted_terms: frozenset[str] | None,
    sampling: dict[str, Any],
) -> RocCurve:
    """Build a curve whose thresholds are probabilities and whose order is the log-odds'.

    It is an apparent one if any terms were fitted to these rows.
    """
    values = get_column(outcome.name, data, "outcome")
    # Checks that the two values are the model's own.
    outcome.code(values)
    return roc(
        values,
        pd.Series(ordered_risks(log_odds), index=data.index, name="predicted risk"),
        data=data,
        event=outcome.event,
        name=name,
        kind="held-out" if fitted_terms is None else "apparent",
        fitted_terms=fitted_terms,
        **sampling,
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


def _on_all_rows(dataset: Dataset, values: Any) -> Floats:
    spread = np.full(len(dataset.data), np.nan)
    spread[dataset.rows] = values
    return spread
