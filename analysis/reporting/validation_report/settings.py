"""The settings of the validation report."""

from pathlib import Path
from typing import ClassVar

from pydantic import Field

from analysis.reporting.parameters.base import Fraction, ThresholdRange
from analysis.reporting.parameters.study import StudySettings


class Settings(StudySettings):
    """Check a saved model on later data, with or without outcomes."""

    command: ClassVar[str] = "validate"

    model: Path
    """The saved model, or a YAML file of a published model's coefficients."""
    outcome: str | None = None  # type: ignore[assignment]
    """The column that holds the outcome, if it is not called what it was in development."""
    event: str | None = None
    """The outcome's value that counts as the event, if it is not coded as in development."""
    prevalence: Fraction | None = None
    """The event rate of the population, if the file's rows were drawn by outcome."""
    period: str | None = None
    """A column of dates, or of labels such as 2024-03, by which to show everything over time."""
    cutoff: list[Fraction] = Field([], max_length=50)
    """A predicted risk at which to give sensitivity and the rest. The default is a range."""
    thresholds: ThresholdRange | None = None
    """The lowest and the highest risk at which anyone would act, as in 0.05,0.2."""
    subgroup: list[str] = Field([], max_length=20)
    """A column within whose levels, or quarters, to assess the model."""
