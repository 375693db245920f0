"""How sure a model is of its coefficients, however that was found."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtrit

from analysis.core.arrays import Floats
from analysis.core.estimate import Estimate, critical_z
from analysis.core.wald_reference import WaldReference
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.inputs.sampling import Sampling

# Rows whose variances are computed at once, which bounds the memory that it takes.
BLOCK_ROWS = 8_192
# A correlation matrix with a smaller eigenvalue has no inverse.
SINGULAR = 1e-12


@dataclass(frozen=True, eq=False)
class Inference:
    """What intervals and tests need. A likelihood, a penalty, a sandwich or pooling supplies it.

    Attributes
    ----------
    covariance
        Of the coefficients of the model's columns, with zeros for any that has no estimate.
    effective_df
        The number of estimated coefficients, or what shrinkage leaves of it.
    errors
        Where the standard errors come from, in words.
    from_likelihood
        Whether the covariance is that of a true likelihood, whose deviance and AIC mean something.
    test_df
        The degrees of freedom of Student's t. Infinity gives the normal distribution.
    hotelling
        Whether a joint test loses one of those for each further coefficient; see ``WaldReference``.
    """

    covariance: Floats
    effective_df: float
    errors: str
    from_likelihood: bool
    test_df: float = math.inf
    hotelling: bool = False

    @classmethod
    def of_sample(cls, covariance: Floats, n_parameters: int, sampling: Sampling) -> "Inference":
        """Give an unpenalized fit's covariance the degrees of freedom of its design."""
        reference, errors = sampling.wald_reference(n_parameters), sampling.describe_errors()
        if math.isfinite(reference.df):
            errors += f", with t on {reference.df:,.0f} df"
        return cls(
            covariance,
            n_parameters,
            errors,
            sampling.independent,
            reference.df,
            reference.hotelling,
        )

    @property
    def reference(self) -> WaldReference:
        """The distribution to which its tests are referred."""
        return WaldReference(self.test_df, self.hotelling)

    @property
    def gives_tests(self) -> bool:
        """Whether p-values hold. They do not where the data chose the shrinkage."""
        return True

    def critical_value(self, level: float) -> float:
        """Give how many standard errors each arm of an interval spans."""
        return critical_t(level, self.test_df)

    def wald_test(self, values: Floats, gradients: Floats, label: str) -> Estimate:
        """Test that some functions of the coefficients, a gradient a row, are all 0."""
        if not len(values):
            return Estimate(label=label)
        method = self.reference.name("Wald", len(values))
        if not self.reference.allows(len(values)):
            return Estimate(label=label, method=method, df=len(values))
        statistic = wald_chi_square(values, self.covariance_of(gradients.T))
        if math.isnan(statistic):
            return Estimate(label=label, df=len(values))
        return Estimate(
            label=label,
            method=method,
            statistic=float(self.reference.statistic(statistic, len(values))),
            df=len(values),
            p_value=float(self.reference.p_value(statistic, len(values))),
        )

    def std_errors(self, xt: Floats) -> Floats:
        """Give the standard error of each combination of coefficients, one a column of ``xt``."""
        return np.sqrt(variances_of(self.covariance, xt))

    def covariance_of(self, xt: Floats) -> Floats:
        """Give the covariance of a few such combinations."""
        return xt.T @ self.covariance @ xt

    def df_of(self, xt: Floats) -> Floats:
        """Give the degrees of freedom of Student's t for each such combination."""
        return np.full(xt.shape[1], self.test_df)


def variances_of(covariance: Floats, xt: Floats) -> Floats:
    """Give the variance of each combination, one a column of ``xt``."""
    variance = np.empty(xt.shape[1])
    for first in range(0, len(variance), BLOCK_ROWS):
        block = xt[:, first : first + BLOCK_ROWS]
        variance[first : first + BLOCK_ROWS] = np.einsum("ji,ji->i", covariance @ block, block)
    return np.maximum(variance, 0)


def wald_chi_square(values: Floats, covariance: Floats) -> float:
    """Give Wald's statistic for all the values being 0, or NaN for a singular covariance."""
    errors = np.sqrt(covariance.diagonal().clip(min=0))
    if not errors.all():
        return math.nan
    correlation, scaled = covariance / np.outer(errors, errors), values / errors
    if np.linalg.eigvalsh(correlation)[0] < SINGULAR:
        return math.nan
    return float(scaled @ np.linalg.solve(correlation, scaled))


def student_arms(level: float, df: Floats) -> Floats:
    """Give ``critical_t`` for many degrees of freedom at once."""
    return np.where(np.isinf(df), critical_z(level), stdtrit(df, (1 + level) / 2))


def student_p_values(statistic: Floats, df: Floats) -> Floats:
    """Give two-sided p-values, each on its own degrees of freedom."""
    return np.where(np.isinf(df), chdtrc(1, statistic**2), fdtrc(1, df, statistic**2))
