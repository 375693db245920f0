"""The settings of the model report."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from analysis.reporting.options import Fraction, Resamples
from analysis.reporting.study import StudySettings

MAX_MODELS = 12


class Settings(StudySettings):
    """Fit, validate and compare logistic models on your own file."""

    model: list[str] = Field([], max_length=MAX_MODELS)
    """A model's predictors, with or without a label: "A: smoker + ns(age, 3)". The first model is
    the main one. The default is every sensible column."""
    exclude: list[str] = Field([])
    """A column to keep out of the default model, and out of "." in a formula."""
    categories: list[str] = Field([])
    """A column of numbers that are codes for levels."""
    reference: dict[str, str] = Field({})
    """A category's reference level, as in stage=1. The default is its first."""
    frequency: str | None = None
    """The column that says how many people each row stands for."""
    weights: str | None = None
    """The column of sampling weights."""
    cluster: str | None = None
    """The column whose value is shared by rows that are not independent, such as a subject."""
    firth: Literal["auto", "always", "never"] = "auto"
    """When to use Firth's estimate. auto: where no ordinary estimate exists."""
    select: Literal["stepwise", "forward", "backward", "auc"] | None = None
    """Choose among the first model's terms, and make the result the main model. auc adds the term
    that raises the AUC most, and finds the size by cross-validation."""
    criterion: Literal["p", "aic", "bic"] = "p"
    """What decides a step of stepwise, forward or backward selection."""
    enter: Fraction = 0.15
    """The largest p-value with which a term enters."""
    stay: Fraction = 0.15
    """The largest p-value with which a term stays."""
    max_terms: int = Field(20, ge=1, le=200)
    """The most terms that selection by AUC tries."""
    force: list[str] = Field([])
    """A term that selection must keep."""
    maximize_auc: bool = False
    """Add the linear score of the first model's terms that has the highest AUC."""
    folds: int = Field(10, ge=2, le=100)
    """The folds of cross-validation."""
    repeats: int | None = Field(None, ge=1, le=1000)
    """Its repeats. The default is 5, or 1 for a slow search or over 100,000 rows."""
    n_boot: Resamples | None = None
    """Resamples for the optimism correction. The default is 200, or 50 for a slow search or over
    100,000 rows."""
    validation: Path | None = None
    """A second file on which to test the models, with the same columns."""
    cutoff: list[Fraction] = Field([], max_length=50)
    """A predicted risk at which to give sensitivity and the rest. The default is a range."""
    subgroup: list[str] = Field([], max_length=20)
    """A column within whose levels, or quarters, to assess the main model."""
    profile: list[dict[str, str]] = Field([], max_length=200)
    """A person to predict for, as in "age=65, smoker=yes". Other predictors take typical values."""

    def check(self) -> None:
        """Refuse an unknown column, a bad formula or an unclear outcome."""
        from analysis.reporting.model_report.checks import check_study

        check_study(self)
