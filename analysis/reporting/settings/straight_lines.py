"""The parameters of the notebook on straight lines. Their defaults are in its parameters cell."""

from pydantic import Field

from analysis.reporting.parameters.base import NotebookSettings, Seed


class Settings(NotebookSettings):
    """When are straight lines enough?"""

    folds: int = Field(ge=2, le=100)
    repeats: int = Field(ge=1, le=1000)
    n_trees: int = Field(ge=1, le=10_000)
    seed: Seed
