"""Choosing the strength by the deviance of held-out rows, as cv.glmnet does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.inputs.design import Design
from analysis.kernels.penalized_path import path_losses
from analysis.regularization.problem import Problem
from analysis.resampling.batches import run_locally
from analysis.resampling.folds import Folds

RULES = ("best", "one_se")
# A strength whose AIC is this far above the lowest has no real chance in cross-validation.
HOPELESS_AIC = 20
# The tuning curve goes on for at least this many strengths past its lowest point, where it can.
BEYOND_THE_BEST = 8


@dataclass(frozen=True, eq=False)
class TuningCurve:
    """For each of some falling strengths, the held-out deviance a person and its standard error."""

    deviances: Floats
    std_errors: Floats
    n_folds: int

    def choose(self, rule: str) -> int:
        """Give the place of the best strength, or of the greatest within a standard error of it."""
        best = int(np.argmin(self.deviances))
        margin = self.std_errors[best] if rule == "one_se" else 0.0
        return int(np.argmax(self.deviances <= self.deviances[best] + margin))


def tune(
    design: Design,
    folds: Folds,
    strengths: Floats,
    aics: Floats,
    pose: Callable[[Floats], Problem],
) -> TuningCurve:
    """Cross-validate the strengths, but for the weakest if the whole sample's AIC rules them out.

    Those take the longest to fit. They are tried after all if the curve is lowest near its end.
    """
    last_hope = int(np.flatnonzero(aics <= aics.min() + HOPELESS_AIC)[-1])
    tried = strengths[: last_hope + 1 + BEYOND_THE_BEST]
    curve = tuning_curve(design, folds, tried, pose)
    if curve.choose("best") <= last_hope or len(tried) == len(strengths):
        return curve
    return tuning_curve(design, folds, strengths, pose)


def tuning_curve(
    design: Design, folds: Folds, strengths: Floats, pose: Callable[[Floats], Problem]
) -> TuningCurve:
    """Fit the path without each fold, on the problem that ``pose`` makes of the other counts."""
    patterns = design.patterns

    def held_out_deviance(number: int) -> tuple[Floats, float]:
        held_out = folds.held_out(number)
        problem = pose(folds.counts - held_out)
        path = problem.columns.on_design(problem.path(strengths))
        weights = design.pattern_weights(held_out)
        rows, mass = weights > 0, float(weights.sum())
        xt = patterns.xt.compress(rows, axis=1)
        return 2 * path_losses(xt, patterns.y[rows], weights[rows] / mass, path), mass

    results = run_locally(held_out_deviance, len(folds), "Tuning the penalty")
    deviances, masses = (np.array(values) for values in zip(*results, strict=True))
    mean = np.average(deviances, axis=0, weights=masses)
    variance = np.average((deviances - mean) ** 2, axis=0, weights=masses) / (len(folds) - 1)
    return TuningCurve(mean, np.sqrt(variance), len(folds))
