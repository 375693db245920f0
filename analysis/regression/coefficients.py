"""A model's coefficients on the predictors' own scales, with intervals and tests."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis.core.arrays import Floats
from analysis.core.estimate import critical_z
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.formulas.parsing import is_offset
from analysis.inputs.summaries import standard_deviation
from analysis.kernels.blas import one_thread
from analysis.models.inference import Inference, student_arms, student_p_values
from analysis.models.rubin import PooledInference
from analysis.regression.fit import LinearFit, LinearTraining
from analysis.regression.solver.profile import Profile
from analysis.resampling.batches import run_locally

LOGISTIC_SD = np.pi / np.sqrt(3)


def uncentring(centres: Floats) -> Floats:
    """Give the matrix that takes coefficients of centred columns to those of the raw ones."""
    matrix = np.eye(len(centres))
    matrix[0] -= centres
    return matrix


@one_thread()
def estimates(fit: LinearFit) -> pd.Series:
    """Give a reduced fit's coefficients of the raw columns, with NaN for a redundant one."""
    known = fit.estimated
    known[fit.encoding.offsets] = True
    values = np.where(known, uncentring(fit.encoding.centres) @ fit.coefficients, np.nan)
    return pd.Series(values, pd.Index(fit.encoding.names, name="term"))


@one_thread()
def covariance_table(fit: LinearFit, inference: Inference | None) -> pd.DataFrame:
    """Give the covariance of those coefficients."""
    names, shift = fit.encoding.names, uncentring(fit.encoding.centres)
    matrix = np.full(shift.shape, np.nan)
    if inference is not None:
        both = np.outer(fit.estimated, fit.estimated)
        matrix = np.where(both, shift @ inference.covariance @ shift.T, np.nan)
    return pd.DataFrame(matrix, index=names, columns=names)


def wald_table(fit: LinearFit, inference: Inference | None, level: float) -> pd.DataFrame:
    """Give each column of a reduced fit its estimate, with Wald's interval and test."""
    named = estimates(fit)
    estimate, error = named.to_numpy(), np.sqrt(np.diag(covariance_table(fit, inference)))
    combinations = uncentring(fit.encoding.centres).T
    df = inference.df_of(combinations) if inference else np.full(len(error), np.inf)
    arm = error * student_arms(level, df)
    statistic = estimate / error
    columns = {
        "estimate": estimate,
        "std_error": error,
        "ci_low": estimate - arm,
        "ci_high": estimate + arm,
        "statistic": statistic,
        "p_value": student_p_values(statistic, df),
    }
    table = pd.DataFrame(columns, index=named.index)
    if isinstance(inference, PooledInference):
        table.insert(table.shape[1] - 1, "df", df)
        table["missing_information"] = inference.missing_information(combinations)
        table["monte_carlo_error"] = inference.monte_carlo_errors(combinations)
        table.loc[np.isnan(error), ["df", "missing_information", "monte_carlo_error"]] = np.nan
    return table


@one_thread()
def with_profiles(
    table: pd.DataFrame, training: LinearTraining, inference: Inference, level: float
) -> pd.DataFrame:
    """Put the profile interval and the likelihood ratio in place of Wald's interval and test."""
    design, fit, z = training.dataset, training.predictor, critical_z(level)
    columns, estimated = fit.columns, fit.estimated
    centred = Profile(design.patterns, design.pattern_weights(), fit.free, fit.maximum, fit.firth)
    covariance = np.zeros((len(design.xt),) * 2)
    covariance[np.ix_(columns, columns)] = inference.covariance

    def profile_one(position: int) -> list[float]:
        column, profile, tangents = columns[position], centred, covariance
        if not estimated[position]:
            return [np.nan] * 3
        if column == 0:
            # Only the intercept's meaning depends on the centring.
            centres = design.encoding.centres
            raw = replace(design.patterns, xt=design.patterns.xt + centres[:, None])
            shift = uncentring(centres)
            profile = replace(centred, patterns=raw, coefficients=shift @ fit.maximum)
            tangents = shift @ covariance @ shift.T
        return profile.limits_and_test(column, z, tangents[column])

    profiles = run_locally(profile_one, len(columns), "Profile intervals", design.patterns.xt.size)
    low, high, chi_square = np.array(profiles).T
    if moved := fit.intercept_shift + (design.reweighting.shift if design.reweighting else 0):
        # The likelihood tests its own intercept, which is not the one shown.
        low[0] += moved
        high[0] += moved
        chi_square[0] = np.nan
    statistic = np.sign(table["estimate"]) * np.sqrt(chi_square)
    return table.assign(
        ci_low=low, ci_high=high, statistic=statistic, p_value=chdtrc(1, chi_square)
    )


def without_offsets(table: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    """Drop the offsets' rows, which are the last, from a table of columns or of terms."""
    return table.iloc[: len(table) - len(encoding.offsets)]


def as_odds_ratios(table: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    """Turn a table of coefficients into one of odds ratios. An offset has none."""
    table = without_offsets(table, encoding)
    with np.errstate(over="ignore"):
        return np.exp(table[["estimate", "ci_low", "ci_high"]]).assign(p_value=table["p_value"])


def standardizing(training: LinearTraining) -> Floats:
    """Give the factors that turn coefficients into SAS's standardized estimates."""
    design = training.dataset
    mass = design.mass(design.counts)
    spreads = [standard_deviation(design.xt[j], mass) for j in training.predictor.columns[1:]]
    return np.array([np.nan, *spreads]) / LOGISTIC_SD


def readable_odds_ratios(encoding: Encoding, table: pd.DataFrame) -> pd.DataFrame:
    """Keep the odds ratios that mean something alone, with a row for each reference level.

    The intercept, offsets and the columns of a spline or polynomial are left out.
    """
    rows, labels = [], []
    for term, columns in zip(encoding.terms, encoding.term_columns, strict=True):
        if is_offset(term.source) or any(f.knots or f.centres for f in term.factors):
            continue
        if len(term.factors) == 1 and (factor := term.factors[0]).levels:
            rows.append([1.0, np.nan, np.nan, np.nan])
            labels.append(f"{factor.variable}: {factor.reference} (reference)")
            labels += [
                f"{factor.variable}: {own}" for own in factor.levels if own != factor.reference
            ]
        else:
            labels += term.names()
        rows += table.iloc[columns].to_numpy().tolist()
    return pd.DataFrame(
        rows, index=pd.Index(labels, name="term"), columns=table.columns, dtype=float
    )
