"""The part of a saved model's file that holds its penalty."""

from typing import Any, Literal

from pydantic import Field

from analysis.regression.saved import SavedLinearModel

PENALTY_FIELDS = {"l1_ratio", "strength", "tuning", "candidates", "candidate_columns", "forced"}


class SavedPenalizedModel(SavedLinearModel):
    """A linear model of the terms that a penalty kept."""

    kind: Literal["penalized"] = "penalized"  # type: ignore[assignment]
    centred_covariance: None
    l1_ratio: float = Field(ge=0, le=1)
    strength: float = Field(ge=0)
    tuning: str
    candidates: tuple[str, ...]
    candidate_columns: tuple[str, ...]
    forced: tuple[str, ...]

    def attributes(self) -> dict[str, Any]:
        """Give every field as a model holds it."""
        return super().attributes() | self.model_dump(include={*PENALTY_FIELDS, "effective_df"})
