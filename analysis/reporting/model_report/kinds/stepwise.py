"""Logistic regression after selection by tests, AIC or BIC."""

from typing import Any, Literal

import pandas as pd

from analysis.models.model import Model
from analysis.reporting.model_report.kinds.logistic import FIRTH
from analysis.reporting.model_report.specification import ImputingSpecification, Selection
from analysis.reporting.parameters.base import Fraction
from analysis.selection.stepwise import stepwise


class Kind(Selection, ImputingSpecification):
    """The options of ``stepwise``."""

    method: Literal["stepwise", "forward", "backward"] = "stepwise"
    criterion: Literal["p", "aic", "bic"] = "p"
    enter: Fraction = 0.15
    stay: Fraction = 0.15
    firth: Literal["auto", "never"] = "auto"

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Search the terms."""
        own = self.model_dump(
            exclude={"name", "terms", "firth", "impute", "auxiliary"}
        ) | self.imputing(seed)
        return stepwise(formula, rows, firth=FIRTH[self.firth], **own, **options)
