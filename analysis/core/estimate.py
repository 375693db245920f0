"""A single estimate or test, and the normal theory that most of them share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import NormalDist

import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_fraction
from analysis.core.display import Result, Summary
from analysis.core.formatting import format_estimate, format_level

FIGURES = ("estimate", "std_error", "ci_low", "ci_high", "statistic", "df", "p_value")


def critical_z(level: float) -> float:
    """Give the normal quantile of a two-sided interval: 1.96 for 0.95."""
    check_fraction("level", level)
    return NormalDist().inv_cdf((1 + level) / 2)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Estimate(Result):
    """One estimate with its interval, a test, or both. What does not apply is NaN.

    Attributes
    ----------
    label : str
        What was estimated, such as "Cross-validated AUC".
    method : str
        How the interval or the test was made.
    estimate, std_error, ci_low, ci_high, statistic, df, p_value : float
    level : float
        The interval's confidence level.
    facts : mapping of str to str
        Context that is printed above the figures.
    notes : tuple of str
    replicates : ndarray or None
        The resampled values, where there are any.
    """

    label: str
    method: str = ""
    estimate: float = math.nan
    std_error: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    statistic: float = math.nan
    df: float = math.nan
    p_value: float = math.nan
    level: float = 0.95
    facts: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    replicates: Floats | None = None

    def __float__(self) -> float:
        return float(self.estimate)

    def __format__(self, spec: str) -> str:
        """Read as ``0.743 (95% CI 0.730 to 0.756)`` in an f-string; a spec formats the number."""
        if spec:
            return format(self.estimate, spec)
        return format_estimate(self.estimate, self.ci_low, self.ci_high, self.level)

    def to_frame(self) -> pd.DataFrame:
        """Give the figures as one row, labelled by what was estimated."""
        return pd.DataFrame({name: getattr(self, name) for name in FIGURES}, index=[self.label])

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = dict(self.facts)
        if self.method:
            facts["Method"] = self.method
        if not math.isnan(self.ci_low):
            facts["Level"] = format_level(self.level)
        table = self.to_frame().dropna(axis=1).reset_index(drop=True)
        return Summary(self.label, facts, table, self.notes)
