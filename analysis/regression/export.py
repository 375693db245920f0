"""Handing a fit over to statsmodels."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from analysis.core.errors import SettingError

if TYPE_CHECKING:
    from analysis.regression.model import Model


def to_statsmodels(model: "Model") -> Any:
    """Fit statsmodels' GLM to the checked matrix, from the model's own estimate."""
    training = model.require_training("to_statsmodels")
    design, free = training.design, training.fit.free
    if model.firth or model.centred_covariance is None:
        raise SettingError(f"statsmodels has no counterpart of: {model.method}.")
    x = pd.DataFrame(
        design.xt[free].T + design.encoding.centres[free],
        index=design.data.index[design.rows],
        columns=[design.encoding.names[j] for j in free],
    )
    y = pd.Series(design.events.astype(float), index=x.index, name=model.outcome.name)
    glm = GLM(
        y, x, Binomial(), freq_weights=design.counts, var_weights=design.mass(np.ones(len(design)))
    )
    result = glm.fit(start_params=model.coefficients("wald")["estimate"].dropna().to_numpy())
    if not design.independent:
        # Its own robust options do not take frequencies, weights and clusters together.
        result._results.cov_params_default = model.covariance.to_numpy()[
            np.ix_(model.estimated, model.estimated)
        ]
        result._results.cov_type = model.errors
    return result
