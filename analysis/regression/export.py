"""Handing a fit over to statsmodels."""

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper

from analysis.core.arrays import Floats
from analysis.inputs.design import Design
from analysis.models.inference import Inference
from analysis.regression.coefficients import covariance_table, estimates
from analysis.regression.fit import LinearTraining


def as_glm(design: Design, x: Floats | pd.DataFrame, whole: Floats) -> GLM:
    """Set up the regression of a design's outcome, with its weights, on the columns ``x``.

    Any offsets are taken from the ``whole`` matrix, which is centred if ``x`` is.
    """
    y = design.events.astype(float)
    if isinstance(x, pd.DataFrame):
        y = pd.Series(y, index=x.index, name=design.outcome.name)
    one_person = design.mass(np.ones(len(design)))
    offsets = design.encoding.offsets
    offset = whole[offsets].sum(axis=0) if len(offsets) else None
    return GLM(y, x, Binomial(), offset=offset, freq_weights=design.counts, var_weights=one_person)


def to_statsmodels(training: LinearTraining, inference: Inference) -> GLMResultsWrapper:
    """Fit statsmodels' GLM to the checked matrix, from the model's own estimate."""
    design, fit = training.dataset, training.predictor
    own, free = fit.reduced(), fit.columns[fit.estimated]
    start = estimates(own)[own.estimated]
    raw = design.xt + design.encoding.centres[:, None]
    x = pd.DataFrame(
        raw[free].T,
        index=design.data.index[design.rows],
        columns=list(start.index),
    )
    glm = as_glm(design, x, raw)
    result = glm.fit(start_params=start.to_numpy())
    if inference.from_likelihood:
        return result
    # Its own robust options do not take frequencies, weights and clusters together.
    covariance = covariance_table(own, inference).to_numpy()[np.ix_(own.free, own.free)]
    robust = GLMResults(glm, result.params.to_numpy(), covariance, scale=1.0)
    robust.cov_type, robust.method = inference.errors, result.method
    robust.fit_history, robust.converged = result.fit_history, result.converged
    return GLMResultsWrapper(robust)
