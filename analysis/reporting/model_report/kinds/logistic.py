"""Logistic regression on terms that were fixed beforehand."""

from typing import Any, Literal

import pandas as pd

from analysis.fitting.logistic import logistic
from analysis.models.model import Model
from analysis.reporting.model_report.specification import ImputingSpecification

FIRTH: dict[str, Any] = {"auto": "auto", "always": True, "never": False}


class Kind(ImputingSpecification):
    """The options of ``logistic``."""

    firth: Literal["auto", "always", "never"] = "auto"

    def keywords(self, seed: int) -> dict[str, Any]:
        """Give the keywords of ``logistic``."""
        return {"firth": FIRTH[self.firth], **self.imputing(seed)}

    def could_have_fitted(self, model: Model) -> bool:
        """Tell a model whose terms were fixed beforehand."""
        return model.require_training("").recipe.prespecified

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Fit the terms."""
        return logistic(formula, rows, **self.keywords(seed), **options)
