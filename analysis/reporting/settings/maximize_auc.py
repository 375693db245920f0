"""The parameters of the notebook on maximizing AUC. Their defaults are in its parameters cell."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from analysis.reporting.parameters.base import Fraction, NotebookSettings, Seed


class Settings(NotebookSettings):
    """Maximizing the AUC of a linear score directly."""

    file: Path | None
    formula: str
    event: str | None
    independent: bool
    sizes: list[Annotated[int, Field(ge=20)]] = Field(min_length=1, max_length=6)
    test_size: Fraction
    bound: float = Field(gt=0)
    ties: Literal["loss", "half"]
    folds: int = Field(ge=2, le=100)
    seed: Seed
