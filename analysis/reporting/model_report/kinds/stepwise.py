"""Logistic regression after selection by tests, AIC or BIC."""

from typing import Any, Literal, Self

import pandas as pd
from pydantic import model_validator

from analysis.core.errors import SettingError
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

    @model_validator(mode="after")
    def _imputes_by_p_value(self) -> Self:
        if self.impute and self.criterion != "p":
            raise SettingError(
                "Under impute, terms are selected by p-value, and not by AIC or BIC."
            )
        return self

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Search the terms."""
        own = self.model_dump(
            exclude={"name", "terms", "firth", "impute", "auxiliary"}
        ) | self.imputing(seed)
        return stepwise(formula, rows, firth=FIRTH[self.firth], **own, **options)
