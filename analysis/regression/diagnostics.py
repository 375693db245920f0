"""Which rows sway a fit, and which terms crowd each other."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.core.errors import SettingError
from analysis.kernels.blas import one_thread
from analysis.regression.firth import leverage
from analysis.regression.newton import Likelihood, inverse_root

if TYPE_CHECKING:
    from analysis.regression.model import Model


@one_thread()
def influence(model: "Model") -> pd.DataFrame:
    """Give Pregibon's diagnostics for one person of each training row."""
    training = model.require_training("Influence")
    if model.centred_covariance is None:
        raise SettingError(f"Influence cannot be measured in a model fitted by: {model.method}.")
    design, fit = training.design, training.fit
    likelihood = Likelihood(design.patterns, training.weights, fit.free)
    root = inverse_root(likelihood.derivatives(fit.coefficients)[1])[0]
    log_odds, weight = fit.log_odds(design), design.mass(np.ones(len(design)))
    hat = leverage(design.xt, fit.free, root, log_odds, weight)
    sign = np.where(design.events, 1.0, -1.0)
    with np.errstate(divide="ignore", over="ignore"):
        pearson = sign * np.sqrt(weight) * np.exp(-sign * log_odds / 2)
        cooks = (pearson / (1 - hat)) ** 2 * hat / len(fit.free)
    columns = {
        "leverage": hat,
        "pearson_residual": pearson,
        "deviance_residual": sign * np.sqrt(2 * weight * np.logaddexp(0, -sign * log_odds)),
        "cooks_distance": cooks,
    }
    return pd.DataFrame(columns, index=design.data.index[design.rows])


@one_thread()
def collinearity(model: "Model") -> pd.DataFrame:
    """Give generalized variance inflation factors from the coefficients' correlations."""
    if model.centred_covariance is None:
        raise SettingError(f"Variance inflation needs standard errors, which {model.name} lacks.")
    slopes = np.flatnonzero(model.estimated)[1:]
    covariance = model.centred_covariance[np.ix_(slopes, slopes)]
    errors = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(errors, errors)
    inverse = np.linalg.pinv(correlation, hermitian=True)
    rows = []
    for columns in model.encoding.term_columns:
        own = np.ix_(*[np.isin(slopes, columns)] * 2)
        df = own[0].size
        vif = np.linalg.det(correlation[own] @ inverse[own]) if df else np.inf
        rows.append((vif, df, vif ** (1 / (2 * max(df, 1)))))
    return pd.DataFrame(
        rows, index=pd.Index(model.terms, name="term"), columns=["vif", "df", "std_error_factor"]
    )
