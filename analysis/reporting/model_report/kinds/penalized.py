"""Ridge, lasso or elastic-net logistic regression."""

from typing import Any, Literal

import pandas as pd
from pydantic import Field

from analysis.core.formatting import format_count, format_number
from analysis.core.labels import named_list
from analysis.models.model import Model
from analysis.regularization.fitting import penalized
from analysis.regularization.model import PenalizedModel
from analysis.reporting.model_report.fitted_models.odds_ratios import (
    odds_ratio_table,
    show_odds_ratios,
)
from analysis.reporting.model_report.specification import Selection
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report

MOST_UNFOLDED = 40


class Kind(Selection):
    """The options of ``penalized``."""

    takes_groups = True
    model_class = PenalizedModel

    l1_ratio: float = Field(1.0, ge=0, le=1)
    strength: float | None = Field(None, ge=0, allow_inf_nan=False)
    rule: Literal["best", "one_se"] = "best"
    folds: int = Field(10, ge=2, le=100)

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Tune the strength, unless it is given, and fit."""
        own = self.model_dump(exclude={"name", "terms"})
        return penalized(formula, rows, seed=seed, **own, **options)

    def show(self, report: Report, model: PenalizedModel) -> None:
        """Show what the penalty kept, its path, and the shrunken odds ratios."""
        candidates = format_count(len(model.candidates), "candidate term")
        report.say(
            f"The penalty's strength is {model.strength:.3g} ({model.tuning}). It kept "
            f"{len(model.terms):,} of {candidates}, and leaves "
            f"{format_number(model.effective_df, 1)} effective degrees of freedom, the intercept "
            "included."
        )
        if model.dropped:
            report.say(f"It dropped {named_list(model.dropped, 20)}.")
        caption = f"The terms of {title(model)} as the penalty weakens"
        recipe: Any = model.require_training("").recipe
        if recipe.strength is None:
            caption += ", and below them the deviance that chose its strength"
        with report.detail():
            report.figure(
                model.plot_path(),
                f"{caption}. The vertical line is the strength that was used.",
                alt="A line for each term's size against the strength of the penalty.",
                name=f"path {model.name}",
            )
        table = odds_ratio_table(model)
        if len(table) <= MOST_UNFOLDED:
            show_odds_ratios(report, model, table)
            return
        with report.folded(f"The {len(table):,} odds ratios"):
            show_odds_ratios(report, model, table)
