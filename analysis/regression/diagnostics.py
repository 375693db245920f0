"""Which rows move a fit, and which terms crowd each other."""

import numpy as np
import pandas as pd

from analysis.kernels.blas import one_thread
from analysis.models.inference import Inference
from analysis.regression.coefficients import without_offsets
from analysis.regression.fit import LinearFit, LinearTraining


@one_thread()
def influence(training: LinearTraining) -> pd.DataFrame:
    """Give Pregibon's diagnostics for one person of each training row."""
    from statsmodels.genmod.generalized_linear_model import GLMResults
    from statsmodels.stats.outliers_influence import GLMInfluence

    from analysis.regression.export import as_glm

    design, fit = training.dataset, training.predictor
    # Centred columns of one size keep their digits in statsmodels' pseudo-inverse.
    sizes = design.patterns.column_sizes[fit.free]
    glm = as_glm(design, design.xt[fit.free].T / sizes, design.xt)
    at_fit = GLMResults(glm, fit.coefficients[fit.free] * sizes, np.eye(len(sizes)), scale=1.0)
    leverage = at_fit.get_hat_matrix_diag(observed=False) / design.counts
    with np.errstate(divide="ignore"):
        cooks_distance = GLMInfluence(at_fit, hat_matrix_diag=leverage).cooks_distance[0]
    columns = {
        "leverage": leverage,
        "pearson_residual": at_fit.resid_pearson,
        "deviance_residual": at_fit.resid_deviance,
        "cooks_distance": cooks_distance,
    }
    return pd.DataFrame(columns, index=design.data.index[design.rows])


@one_thread()
def collinearity(fit: LinearFit, inference: Inference) -> pd.DataFrame:
    """Give generalized variance inflation factors from a reduced fit's correlations."""
    slopes = fit.free[1:]
    covariance = inference.covariance[np.ix_(slopes, slopes)]
    errors = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(errors, errors)
    inverse = np.linalg.pinv(correlation, hermitian=True)
    rows = []
    for columns in fit.encoding.term_columns:
        own = np.ix_(*[np.isin(slopes, columns)] * 2)
        df = own[0].size
        vif = np.linalg.det(correlation[own] @ inverse[own]) if df else np.inf
        rows.append((vif, df, vif ** (1 / (2 * max(df, 1)))))
    table = pd.DataFrame(
        rows, index=pd.Index(fit.chosen, name="term"), columns=["vif", "df", "std_error_factor"]
    )
    return without_offsets(table, fit.encoding)
