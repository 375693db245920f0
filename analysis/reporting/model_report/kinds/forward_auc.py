"""Logistic regression after forward selection by AUC."""

from typing import Any, Literal

import pandas as pd
from pydantic import Field

from analysis.models.model import Model
from analysis.reporting.model_report.kinds.logistic import FIRTH
from analysis.reporting.model_report.specification import Selection
from analysis.selection.forward import forward_select


class Kind(Selection):
    """The options of ``forward_select``."""

    max_terms: int = Field(20, ge=1, le=200)
    firth: Literal["auto", "never"] = "auto"

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Search the terms."""
        return forward_select(
            formula,
            rows,
            max_terms=self.max_terms,
            force=self.force,
            firth=FIRTH[self.firth],
            seed=seed,
            groups=False,
            **options,
        )
