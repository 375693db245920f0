"""An additive predictor under a new intercept and slope, in the same form."""

from dataclasses import replace

import numpy as np
from scipy.linalg import null_space

from analysis.additive_model.predictor import AdditivePredictor
from analysis.additive_model.uncertainty import Uncertainty
from analysis.core.arrays import Floats
from analysis.models.recalibration import Recalibration


def recalibrated(predictor: AdditivePredictor, line: Recalibration) -> AdditivePredictor:
    """Scale every effect, shift the intercept, and add the line's own uncertainty."""
    effects = [
        replace(own, values=line.slope * own.values, std_dev=abs(line.slope) * own.std_dev)
        for own in predictor.effects
    ]
    effects[0] = replace(effects[0], values=np.array(effects[0].values + line.intercept))
    uncertainty = predictor.uncertainty
    if uncertainty is not None:
        uncertainty = replace(uncertainty, roots=tuple(line.slope * r for r in uncertainty.roots))
        variances, axes = np.linalg.eigh(line.inference.covariance)
        for on_intercept, on_slope in (axes * np.sqrt(variances.clip(min=0))).T:
            moves = [on_slope * effect.values.ravel() for effect in predictor.effects]
            moves[0] = moves[0] + on_intercept
            uncertainty = _with_shared_error(uncertainty, moves)
    return AdditivePredictor(tuple(effects), uncertainty)


def _with_shared_error(uncertainty: Uncertainty, moves: list[Floats]) -> Uncertainty:
    """Add one error that moves all the effects together, each by its own amounts.

    Every effect gains a shape of its own, and lessons then remove all but their common direction.
    """
    count, roots = len(moves), uncertainty.roots
    wider = [np.column_stack([r, np.sqrt(count) * m]) for r, m in zip(roots, moves, strict=True)]
    ends = np.cumsum([root.shape[1] for root in roots])
    lessons = np.insert(uncertainty.lessons, ends, 0, axis=0)
    apart = np.zeros((len(lessons), count - 1))
    apart[ends + np.arange(count)] = null_space(np.ones((1, count)))
    return replace(uncertainty, roots=tuple(wider), lessons=np.hstack([lessons, apart]))
