"""A scorecard's part of a saved file: its bins and points, and no counts."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from analysis.models.model_file import SavedModel, Schema
from analysis.models.plain_terms import PointScale
from analysis.models.range_labels import Grain
from analysis.scorecards.bins import Bins, LevelBins, NumberBins
from analysis.scorecards.card import Card, Characteristic
from analysis.scorecards.settings import OddsScale, Settings


class SavedNumberBins(Schema):
    """A number's edges and codes."""

    name: str
    edges: tuple[float, ...]
    codes: tuple[float, ...]
    rare_codes: tuple[float, ...]
    has_gaps: bool
    is_date: bool
    grain: Grain = "any"

    def restored(self) -> Bins:
        """Give the bins, refusing edges that are out of order."""
        if any(low >= high for low, high in pairwise(self.edges)):
            raise ValueError(f"the edges of {self.name!r} do not increase")
        return NumberBins(**self.model_dump())


class SavedLevelBins(Schema):
    """A category's groups of levels."""

    name: str
    groups: tuple[tuple[str, ...], ...] = Field(min_length=1)
    pool: int | None = Field(ge=0)
    has_gaps: bool

    def restored(self) -> Bins:
        """Give the bins, refusing a pool that is none of them."""
        if self.pool is not None and self.pool >= len(self.groups):
            raise ValueError(f"the pool of {self.name!r} is not among its groups")
        return LevelBins(**self.model_dump())


class SavedCharacteristic(Schema):
    """One predictor's bins and their points."""

    bins: SavedNumberBins | SavedLevelBins
    points: list[int]
    fallback: int | None = Field(ge=0)

    def restored(self) -> Characteristic:
        """Give the characteristic, refusing one whose parts are of different sizes."""
        bins = self.bins.restored()
        if len(self.points) != len(bins) or (self.fallback or 0) >= len(bins):
            raise ValueError(f"the points of {bins.name!r} do not agree with its bins")
        return Characteristic(bins, np.array(self.points, np.int64), self.fallback)


class SavedOddsScale(Schema):
    """The scale that was asked for."""

    points: float
    odds: float
    pdo: float


class SavedSettings(Schema):
    """The settings that a refit on the same bins follows."""

    scale: SavedOddsScale
    max_points: int | None
    unseen: str
    monotone: dict[str, Literal["up", "down", "auto", "any"]]

    def restored(self) -> Settings:
        """Give the settings."""
        scale = OddsScale(**self.scale.model_dump())
        return Settings(scale, self.max_points, unseen=self.unseen, monotone=self.monotone)


class SavedScorecard(SavedModel):
    """A saved scorecard. The log-odds are ``offset + per_point * total``."""

    kind: Literal["scorecard"] = "scorecard"
    base_points: int
    offset: float
    per_point: float
    characteristics: list[SavedCharacteristic]
    settings: SavedSettings

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        names = {own.bins.name for own in self.characteristics}
        if len(names) < len(self.characteristics) or not self.per_point:
            raise ValueError("its points do not make a card")
        return self

    @classmethod
    def of(cls, model: Any) -> Self:
        """Take the plain data of a model."""
        card = model.predictor
        own = {
            "base_points": card.base_points,
            **asdict(card.scale),
            "characteristics": card.used,
            "settings": model.settings,
        }
        return cls.model_validate(cls.shared_fields(model) | own)

    def attributes(self) -> dict[str, Any]:
        """Give the fields as a model holds them."""
        characteristics = tuple(own.restored() for own in self.characteristics)
        card = Card(self.base_points, characteristics, PointScale(self.offset, self.per_point))
        return self.shared_attributes() | {
            "headers": card.chosen,
            "takes_gaps": True,
            "predictor": card,
            "settings": self.settings.restored(),
        }
