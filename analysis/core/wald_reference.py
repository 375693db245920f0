"""The distribution to which Wald's statistic is referred."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from analysis.core.arrays import Floats


@dataclass(frozen=True)
class WaldReference:
    """Chi-square where a covariance is as good as known, and F where it has finite ``df``.

    Attributes
    ----------
    df
        Of Student's t for one coefficient.
    hotelling
        Whether a joint test pays for inverting a covariance that rests on only ``df`` independent
        pieces, as Hotelling's T-squared does (Korn and Graubard 1990).
    """

    df: float = math.inf
    hotelling: bool = False

    def denominator_df(self, tested: int) -> float:
        """Give the second df of F for so many coefficients, or NaN if they are too many."""
        left = self.df - tested + 1 if self.hotelling else self.df
        return left if left > 0 else math.nan

    def allows(self, tested: int) -> bool:
        """Tell whether so many coefficients can be tested at once."""
        return not math.isnan(self.denominator_df(tested))

    def statistic(self, chi_square: Floats | float, tested: int) -> Floats:
        """Give the chi-square itself or, on finite ``df``, the F that it becomes."""
        if math.isinf(self.df) or not tested:
            return np.asarray(chi_square)
        return np.asarray(chi_square) / tested * self.denominator_df(tested) / self.df

    def p_value(self, chi_square: Floats | float, tested: int) -> Floats:
        """Give the tail beyond Wald's statistic, or NaN for a test that is not allowed."""
        if math.isinf(self.df):
            return chdtrc(tested, chi_square)
        return fdtrc(tested, self.denominator_df(tested), self.statistic(chi_square, tested))

    def name(self, test: str, tested: int) -> str:
        """Name a test with its distribution, or say why it is refused."""
        if not self.allows(tested):
            return f"none: it needs {tested} df, and the clusters give {self.df:,.0f}"
        if math.isinf(self.df):
            return test
        return f"{test} F on {tested} and {self.denominator_df(tested):,.0f} df"
