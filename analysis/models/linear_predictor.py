"""A predictor whose log-odds are linear in its coefficients, so that contrasts have errors."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.models.recipe import Predictor

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator


@dataclass(frozen=True, eq=False)
class Gradient:
    """Some rows' log-odds, and how they change with each coefficient.

    Attributes
    ----------
    log_odds
    xt
        A row for each coefficient, in the order of the model's covariance, and a column a row.
        One that would be too large to write out need only multiply a vector.
    unscored, flagged
        By reason, the rows whose values cannot be used, and those that call for care.
    """

    log_odds: Floats
    xt: "Floats | LinearOperator"
    unscored: dict[str, Bools]
    flagged: dict[str, Bools]


class LinearPredictor(Predictor):
    """What the contrast engine needs of a kind of model."""

    @abstractmethod
    def partners(self, header: str) -> list[str]:
        """Name the other columns on which a column's effect on the log-odds depends."""

    @abstractmethod
    def gradient(self, columns: pd.DataFrame, involving: str | None = None) -> Gradient:
        """Give the whole log-odds or, from one column and its partners, the terms that have it."""

    @abstractmethod
    def inestimable(self, xt: Floats) -> Bools:
        """Mark the combinations of coefficients, one a column, that the data do not determine."""
