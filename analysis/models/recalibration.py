"""Fitting a new intercept, or intercept and slope, to a model's log-odds on other rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit

from analysis.core.arrays import Bools, Floats
from analysis.core.errors import FitError
from analysis.core.formatting import format_count, format_number
from analysis.core.notes import Note, Severity
from analysis.inputs.dataset import Dataset
from analysis.models.inference import Inference
from analysis.models.recipe import Predictor, Scores
from analysis.models.sandwich import Sandwich


@dataclass(frozen=True, eq=False)
class Recalibration:
    """New log-odds are ``intercept + slope * old``.

    Attributes
    ----------
    inference
        Of the two, with the old log-odds taken as given. A slope that is held at 1 has no variance.
    deviance
        Of the new log-odds, on the rows that gave them.
    """

    intercept: float
    slope: float
    inference: Inference
    deviance: float


def deviance_of(dataset: Dataset, log_odds: Floats) -> float:
    """Give minus twice the log-likelihood of some log-odds."""
    towards_outcome = np.where(dataset.events, log_odds, -log_odds)
    return float(-2 * np.einsum("i,i", dataset.mass(dataset.counts), log_expit(towards_outcome)))


def recalibrate(dataset: Dataset, log_odds: Floats, *, with_slope: bool) -> Recalibration:
    """Regress the outcome on the log-odds, or on an intercept with those as the offset."""
    events, mass = dataset.events, dataset.mass(dataset.counts)
    if with_slope:
        intercept, slope = _line(events, mass, log_odds)
    else:
        intercept, slope = matching_shift(events, mass, log_odds), 1.0
    xt = np.array([np.ones(len(dataset)), log_odds][: 2 if with_slope else 1])
    fitted, covariance = intercept + slope * log_odds, np.zeros((2, 2))
    risks = expit(fitted)
    variances = mass * risks * (1 - risks)
    root, meat = np.linalg.inv(np.linalg.cholesky(xt * variances @ xt.T)), np.eye(len(xt))
    if not dataset.independent:
        residuals = mass * (events - risks)
        meat = Sandwich(dataset.sampling, root, xt, None, residuals, variances).corrected()
    covariance[: len(xt), : len(xt)] = root.T @ meat @ root
    inference = Inference.of_sample(covariance, len(xt), dataset.sampling)
    return Recalibration(intercept, slope, inference, deviance_of(dataset, fitted))


def matching_shift(events: Bools, mass: Floats, log_odds: Floats) -> float:
    """Make the mean risk the event rate. Newton's steps overshoot where risks are near 0 or 1."""
    from scipy.optimize import brentq

    rate = np.average(events, weights=mass)
    low, high = logit(rate) - log_odds.max() - 1, logit(rate) - log_odds.min() + 1
    shift = brentq(lambda by: np.average(expit(log_odds + by), weights=mass) - rate, low, high)
    return float(shift)


def _line(events: Bools, mass: Floats, log_odds: Floats) -> tuple[float, float]:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    if not _overlap(log_odds[events], log_odds[~events]):
        raise FitError(
            "No slope can be fitted: on these rows the model's risks are all alike, or separate "
            'the outcomes. Update the "intercept" alone.'
        )
    columns = np.column_stack([np.ones(len(events)), log_odds])
    glm = GLM(events.astype(float), columns, Binomial(), var_weights=mass)
    start = [logit(np.average(events, weights=mass)), 0.0]
    # The deviance of many rows has rounding error above any fixed tolerance.
    result = glm.fit(start_params=start, atol=1e-12, rtol=1e-12)
    if not result.converged:
        raise FitError("The update did not converge. Look for extreme values of a predictor.")
    return float(result.params[0]), float(result.params[1])


def describe_line(line: Recalibration, dataset: Dataset) -> Note:
    """Say what an update did. A slope that undoes the ranking is a caution."""
    records = format_count(dataset.counts.sum(), "new record")
    words = f"Updated on {records}: the original log-odds"
    if line.slope != 1:
        words += f" times {format_number(line.slope)},"
    words += f" {'minus' if line.intercept < 0 else 'plus'} {format_number(abs(line.intercept))}."
    if line.slope > 0:
        return Note(words, "updated")
    words += " That reverses the model's ranking, so it does not hold for these records."
    return Note(words, "updated", Severity.CAUTION)


def _overlap(first: Floats, second: Floats) -> bool:
    return bool(first.min() < second.max() and second.min() < first.max())


@dataclass(frozen=True, eq=False)
class Recalibrated(Predictor):
    """Any predictor under a new intercept and slope."""

    original: Predictor
    line: Recalibration

    def log_odds(self, columns: pd.DataFrame) -> Floats:
        """Give each row's new log-odds."""
        return self.score(columns).log_odds

    def score(self, columns: pd.DataFrame) -> Scores:
        """Give the new log-odds, with the original's reasons."""
        scores = self.original.score(columns)
        log_odds = self.line.intercept + self.line.slope * scores.log_odds
        return replace(scores, log_odds=log_odds, std_error=None)
