"""The parameters of the notebook on what AUC is. Their defaults are in its parameters cell."""

from pydantic import Field

from analysis.reporting.parameters.base import NotebookSettings, Seed


class Settings(NotebookSettings):
    """What the area under the ROC curve means."""

    patients: int = Field(ge=2, le=2_000)
    healthy: int = Field(ge=2, le=20_000)
    separation: float = Field(ge=-10, le=10)
    threshold: float
    grid_patients: int = Field(ge=1, le=8)
    grid_healthy: int = Field(ge=1, le=8)
    draws: int = Field(ge=100, le=1_000_000)
    seed: Seed
