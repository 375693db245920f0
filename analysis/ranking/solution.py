"""A linear score and the share of pairs that it ranks rightly."""

from dataclasses import dataclass

import pandas as pd

from analysis.core.checks import check_choice
from analysis.core.display import Result, Summary
from analysis.core.formatting import format_number

# What a tied pair is worth under each rule, and the rule in words.
TIE_CREDIT = {"half": 0.5, "loss": 0.0}
TIE_WORDS = {"half": "a tie counts one half", "loss": "a tie counts as a loss"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Solution(Result):
    """The coefficients of a linear score, judged on the pairs that were given.

    Attributes
    ----------
    method : str
    coefficients : Series
    auc : float
        The usual AUC, in which a tie counts one half.
    tied : float
        The share of pairs that are tied.
    ties : {"half", "loss"}
        The rule that ``objective`` follows.
    n_pairs : int
    """

    method: str
    coefficients: pd.Series
    auc: float
    tied: float
    ties: str
    n_pairs: int

    def __post_init__(self) -> None:
        check_choice("rule for ties", self.ties, TIE_CREDIT)

    @property
    def strict_auc(self) -> float:
        """The share of pairs that the event wins outright: a tie counts as a loss."""
        return self.auc - self.tied / 2

    @property
    def objective(self) -> float:
        """The probability that is minimized: one less the AUC under the rule for ties."""
        return 1 - self.strict_auc - TIE_CREDIT[self.ties] * self.tied

    def to_frame(self) -> pd.DataFrame:
        """Give the coefficients, a row each."""
        return self.coefficients.rename_axis("term").to_frame()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {
            "Pairs": f"{self.n_pairs:,}",
            "AUC on these pairs": f"{format_number(self.auc, 6)} ({TIE_WORDS['half']})",
            "Strict AUC": f"{format_number(self.strict_auc, 6)} ({TIE_WORDS['loss']})",
            "Objective": f"{format_number(self.objective, 6)} ({TIE_WORDS[self.ties]})",
        }
        return Summary(self.method, facts, self.to_frame())
