"""The linear score with the highest AUC."""

from typing import Any

import pandas as pd

from analysis.models.model import Model
from analysis.ranking.model import maximize_auc
from analysis.reporting.model_report.specification import LinearSpecification


class Kind(LinearSpecification):
    """``maximize_auc`` with its defaults."""

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Search for the coefficients."""
        return maximize_auc(formula, rows, seed=seed, **options)
