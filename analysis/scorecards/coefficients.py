"""The logistic regression on the predictors' evidence, with no coefficient below 0.

Each predictor pays for the optimism of its own binning, so that one of noise gets a coefficient
of 0. This is the grouped non-negative garrote (Yuan and Lin 2006), with a ridge beside it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from analysis.core.arrays import Floats
from analysis.models.by_column.sample import Sample

# The precision of each coefficient's normal prior.
RIDGE = 3.0
MOST_NEWTON_STEPS, MOST_HALVINGS = 50, 30
# Newton's next step would be about the square of the last, and a slope so small is 0.
LAST_STEP, SMALLEST_SLOPE = 1e-4, 1e-7


@dataclass(frozen=True, eq=False)
class Coefficients:
    """A fit. ``worth`` is each predictor's Wald chi-square, given the others."""

    slopes: Floats
    worth: Floats
    log_odds: Floats


def fit_coefficients(
    evidence: Floats, df: Floats, design_effects: Floats, sample: Sample, start: Floats
) -> Coefficients:
    """Maximize the penalized likelihood. ``evidence`` has a row for each slope in ``start``."""
    # Noise seems to gain this much log-likelihood for each unit of its coefficient.
    optimism, ridge = df * design_effects, RIDGE * design_effects
    signs = 2 * sample.events - 1

    def loss(slopes: Floats, log_odds: Floats) -> float:
        fit = sample.mass @ log_expit(signs * log_odds)
        return float(optimism @ slopes + ridge * slopes @ slopes / 2 - fit)

    slopes, curvature = start, np.eye(len(evidence))
    log_odds = logit(sample.base_rate) + slopes @ evidence
    if not len(evidence):
        return Coefficients(slopes, slopes, log_odds)
    current = loss(slopes, log_odds)
    for _ in range(MOST_NEWTON_STEPS):
        risks = expit(log_odds)
        weights, residuals = (
            sample.mass * risks * (1 - risks),
            sample.mass * (sample.events - risks),
        )
        # Centring takes the intercept, which has no bound, out of the quadratic problem.
        centred = evidence - (evidence @ weights / weights.sum())[:, None]
        gradient = centred @ residuals - optimism - ridge * slopes
        curvature = centred * weights @ centred.T + np.diag(ridge)
        step = _bounded_maximum(curvature, gradient + curvature @ slopes) - slopes
        change = step @ centred + residuals.sum() / weights.sum()
        for _ in range(MOST_HALVINGS):
            if (tried := loss(slopes + step, log_odds + change)) <= current * (1 + 1e-12):
                break
            step, change = step / 2, change / 2
        slopes, log_odds, current = slopes + step, log_odds + change, tried
        if np.abs(change).max() < LAST_STEP:
            break
    used, worth = slopes > SMALLEST_SLOPE, np.zeros(len(slopes))
    worth[used] = slopes[used] ** 2 / np.diag(np.linalg.inv(curvature[np.ix_(used, used)]))
    return Coefficients(np.where(used, slopes, 0.0), worth / design_effects, log_odds)


def _bounded_maximum(curvature: Floats, linear: Floats) -> Floats:
    """Maximize ``linear @ b - b @ curvature @ b / 2`` over ``b >= 0``."""
    from scipy.linalg import cholesky, solve_triangular
    from scipy.optimize import nnls

    root = cholesky(curvature)
    target = solve_triangular(root, linear, trans="T")
    return np.asarray(nnls(root, target, maxiter=100 * len(linear))[0])
