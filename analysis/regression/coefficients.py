"""A model's coefficients on the predictors' own scales, with intervals and tests."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice
from analysis.core.errors import SettingError
from analysis.core.estimate import critical_z
from analysis.inputs.summaries import standard_deviation
from analysis.kernels.blas import one_thread
from analysis.regression.profile import Profile
from analysis.resampling.batches import run_locally

if TYPE_CHECKING:
    from analysis.regression.model import Model


def uncentring(centres: Floats) -> Floats:
    """Give the matrix that takes coefficients of centred columns to those of the raw ones."""
    matrix = np.eye(len(centres))
    matrix[0] -= centres
    return matrix


def can_profile(model: "Model") -> bool:
    """Tell whether the model has its rows and a true likelihood."""
    has_rows = model.training is not None and model.training.design.independent
    return has_rows and model.centred_covariance is not None


@one_thread()
def coefficient_table(
    model: "Model", ci: str, level: float, *, standardized: bool = False
) -> pd.DataFrame:
    """Give each column Wald's interval and test, or the profile interval and likelihood ratio."""
    check_choice("ci", ci, ("wald", "profile"))
    z = critical_z(level)
    estimate = uncentring(model.encoding.centres) @ model.centred_coefficients
    estimate[~model.estimated] = np.nan
    error = np.sqrt(np.diag(model.covariance))
    low, high, statistic = estimate - z * error, estimate + z * error, estimate / error
    if ci == "profile":
        low, high, chi_square = _profile_columns(model, z)
        statistic = np.sign(estimate) * np.sqrt(chi_square)
    table = pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": error,
            "ci_low": low,
            "ci_high": high,
            "statistic": statistic,
            "p_value": chdtrc(1, statistic**2),
        },
        index=pd.Index(model.encoding.names, name="term"),
    )
    if standardized:
        training = model.require_training("Standardized coefficients")
        design, mass = training.design, training.design.mass(training.design.counts)
        columns = design.encoding.columns_of(training.fit.terms)[1:]
        spread = [np.nan, *(standard_deviation(design.xt[j], mass) for j in columns)]
        table["standardized"] = estimate * spread / (np.pi / np.sqrt(3))
    return table


def _profile_columns(model: "Model", z: float) -> Floats:
    """Give each column's two limits and its likelihood-ratio chi-square."""
    training = model.require_training("Profile intervals")
    if not can_profile(model):
        raise SettingError(
            "Profile intervals need a true likelihood, which a model with sampling weights, "
            'clusters or another objective lacks. Use ci="wald".'
        )
    design, fit = training.design, training.fit
    columns = design.encoding.columns_of(fit.terms)
    centred = Profile(design.patterns, training.weights, fit.free, fit.coefficients, fit.firth)
    covariance = np.zeros((len(design.xt),) * 2)
    covariance[np.ix_(columns, columns)] = model.centred_covariance

    def profile_one(position: int) -> list[float]:
        column, profile, tangents = columns[position], centred, covariance
        if not model.estimated[position]:
            return [np.nan] * 3
        if column == 0:
            # Only the intercept's meaning depends on the centring.
            centres = design.encoding.centres
            raw = replace(design.patterns, xt=design.patterns.xt + centres[:, None])
            shift = uncentring(centres)
            profile = replace(centred, patterns=raw, coefficients=shift @ fit.coefficients)
            tangents = shift @ covariance @ shift.T
        return profile.limits_and_test(column, z, tangents[column])

    return np.array(run_locally(profile_one, len(columns), "Profile intervals")).T
