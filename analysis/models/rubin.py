"""Rubin's rules: one inference from the fits to several completed data sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.estimate import Estimate
from analysis.core.wald_reference import WaldReference
from analysis.models.inference import Inference, variances_of, wald_chi_square

# The tested coefficients times one less than the imputations must pass this for the usual df of D1.
FEWEST_FOR_D1 = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class PooledInference(Inference):
    """An inference whose ``covariance`` is Rubin's total, and whose ``test_df`` is without gaps.

    Attributes
    ----------
    between
        The covariance of the fits' estimates.
    imputations
        The number of fits.
    """

    between: Floats
    imputations: int

    @classmethod
    def of(cls, estimates: Floats, inferences: Sequence[Inference]) -> "PooledInference":
        """Pool estimates, a row for each imputation, with the inference of each row."""
        first, count = inferences[0], len(estimates)
        within = np.mean([inference.covariance for inference in inferences], axis=0)
        between = np.atleast_2d(np.cov(estimates, rowvar=False))
        return cls(
            within + (1 + 1 / count) * between,
            first.effective_df,
            f"{first.errors}, pooled over {count:,} imputations by Rubin's rules",
            False,
            first.test_df,
            first.hotelling,
            between=between,
            imputations=count,
        )

    @property
    def within(self) -> Floats:
        """The mean of the fits' own covariances."""
        return self.covariance - (1 + 1 / self.imputations) * self.between

    def share_from_gaps(self, xt: Floats) -> Floats:
        """Give the share of each combination's variance that is due to the gaps."""
        added = (1 + 1 / self.imputations) * variances_of(self.between, xt)
        total = variances_of(self.covariance, xt)
        return np.divide(added, total, out=np.zeros(len(total)), where=total > 0)

    def df_of(self, xt: Floats) -> Floats:
        """Give Barnard and Rubin's (1999) degrees of freedom for each combination."""
        return self.df_at(self.share_from_gaps(xt))

    def df_at(self, share: Floats) -> Floats:
        """Give those degrees of freedom where this share of a variance is due to the gaps."""
        with np.errstate(divide="ignore"):
            return 1 / (share**2 / (self.imputations - 1) + 1 / _observed_df(self.test_df, share))

    def missing_information(self, xt: Floats) -> Floats:
        """Give each combination's fraction of missing information, as mice's ``fmi``."""
        share = self.share_from_gaps(xt)
        return share + (1 - share) * 2 / (self.df_of(xt) + 3)

    def monte_carlo_errors(self, xt: Floats) -> Floats:
        """Give the standard deviation of each pooled estimate from one seed to another."""
        return np.sqrt(variances_of(self.between, xt) / self.imputations)

    def wald_test(self, values: Floats, gradients: Floats, label: str) -> Estimate:
        """Test that some functions are all 0 by D1 (Li, Raghunathan and Rubin 1991)."""
        tested = len(values)
        if not tested or not self.reference.allows(tested):
            return super().wald_test(values, gradients, label)
        within, between = (gradients @ part @ gradients.T for part in (self.within, self.between))
        chi_square = wald_chi_square(values, within)
        if math.isnan(chi_square):
            return Estimate(label=label, df=tested)
        errors = np.sqrt(within.diagonal())
        scale = np.outer(errors, errors)
        ratios = np.linalg.solve(within / scale, between / scale)
        increase = (1 + 1 / self.imputations) * max(float(np.trace(ratios)), 0.0) / tested
        complete_df = self.reference.denominator_df(tested)
        statistic = chi_square / tested / (1 + increase)
        if self.hotelling:
            statistic *= complete_df / self.test_df
        df = d1_df(tested, self.imputations, increase, complete_df)
        reference = WaldReference(df)
        return Estimate(
            label=label,
            method=reference.name("pooled Wald (D1)", tested),
            statistic=statistic,
            df=tested,
            p_value=float(reference.p_value(statistic * tested, tested)),
        )


def _observed_df(complete_df: float, share: Floats | float) -> Floats:
    """Give what the gaps leave of the degrees of freedom of complete data."""
    if math.isinf(complete_df):
        return np.full(np.shape(share), math.inf)
    return np.asarray((complete_df + 1) / (complete_df + 3) * complete_df * (1 - share))


def d1_df(tested: int, imputations: int, increase: float, complete_df: float) -> float:
    """Give the second df of D1, from the mean relative ``increase`` in variance.

    It is Reiter's (2007), as in mitml. His series fails for very few imputations or clusters.
    There the large-sample df is joined with the observed one, as Barnard and Rubin do.
    """
    t, most = tested * (imputations - 1), float(_observed_df(complete_df, 0.0))
    share = increase / (1 + increase)
    if t > FEWEST_FOR_D1:
        a = increase * t / (t - 2)
        c1, c2 = most - 2 * (1 + a), most - 4 * (1 + a)
        if math.isfinite(most) and c2 > 0:
            series = c1 / ((1 + a) ** 2 * c2) + 8 * c1 / ((1 + a) * c2**2) + 4 / ((1 + a) * c2)
            series += 4 / (c2 * c1) + 16 * c1 / c2**3 + 8 / c2**2
            return 4 + 1 / (1 / c2 + a**2 * series / (t - 4))
        large_sample = 4 + (t - 4) * (1 + 1 / a) ** 2 if a else math.inf
    else:
        large_sample = t * (1 + 1 / tested) / (2 * share**2) if share else math.inf
    inverse = 1 / large_sample + 1 / float(_observed_df(complete_df, share))
    return 1 / inverse if inverse else math.inf
