"""The parameters of the smoking notebook. Their defaults are in its parameters cell."""

from pydantic import Field

from analysis.reporting.parameters.base import Fraction, NotebookSettings, Resamples, Seed


class Settings(NotebookSettings):
    """Smoking, age and the risk of a smoking-caused disease."""

    spline_df: int = Field(ge=2, le=8)
    age: float = Field(ge=40, le=94)
    cutoff: Fraction
    n_boot: Resamples
    folds: int = Field(ge=2, le=100)
    repeats: int = Field(ge=1, le=1000)
    n_optimism: Resamples
    seed: Seed
