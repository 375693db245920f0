"""The parameters of the admissions notebook. Their defaults are in its parameters cell."""

from typing import Literal

from pydantic import Field

from analysis.reporting.parameters.base import Fraction, NotebookSettings, Seed


class Settings(NotebookSettings):
    """Graduate admissions: the AUC on a validation sample."""

    test_size: float = Field(ge=0.05, le=0.8)
    enter: Fraction
    stay: Fraction
    reference_rank: Literal[1, 2, 3, 4]
    n_splits: int = Field(ge=20, le=10_000)
    seed: Seed
