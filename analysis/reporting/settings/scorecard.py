"""The parameters of the scorecard notebook. Their defaults are in its parameters cell."""

from pydantic import Field

from analysis.reporting.parameters.base import NotebookSettings, Seed


class Settings(NotebookSettings):
    """A scorecard, from building to monitoring."""

    points: float = Field(ge=-1e6, le=1e6)
    odds: float = Field(gt=0, le=1e6)
    pdo: float = Field(ge=1, le=1e6)
    repeats: int = Field(ge=1, le=1000)
    seed: Seed
