"""The part of a saved model's file that lets it score rows with gaps. It holds no donor."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from analysis.imputation.new_rows.filler import GapFiller
from analysis.imputation.new_rows.fit import FillingFit
from analysis.imputation.new_rows.margins import LevelMargin, NumberMargin
from analysis.models.model_file import Schema
from analysis.regression.saved import SavedLinearModel, is_covariance


class SavedNumberMargin(Schema):
    """A number, as ``NumberMargin`` describes it."""

    name: str
    quantiles: tuple[float, ...] = Field(min_length=1)

    def margin(self) -> NumberMargin:
        """Give it as a model holds it."""
        return NumberMargin(**self.model_dump())


class SavedLevelMargin(Schema):
    """A category, as ``LevelMargin`` describes it."""

    name: str
    levels: tuple[str, ...]
    shares: tuple[NonNegativeFloat, ...]
    indicated: tuple[int, ...]
    numbers: tuple[float, ...]

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        size = len(self.levels)
        sizes_agree = len(self.shares) == size and len(self.numbers) in (0, size)
        if not (sizes_agree and any(self.shares) and set(self.indicated) < set(range(size))):
            raise ValueError(f"the levels of {self.name} are not whole")
        return self

    def margin(self) -> LevelMargin:
        """Give it as a model holds it."""
        return LevelMargin(**self.model_dump())


class SavedFiller(Schema):
    """The columns' joint distribution, as ``GapFiller`` describes it."""

    margins: tuple[SavedNumberMargin | SavedLevelMargin, ...]
    means: list[float]
    covariance: list[list[float]]

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        size = sum(own.margin().width for own in self.margins)
        lengths = {len(self.means), len(self.covariance), *map(len, self.covariance)}
        if lengths != {size} or (size and not is_covariance(self.covariance)):
            raise ValueError("its columns and their covariance do not agree")
        return self

    def filler(self) -> GapFiller:
        """Give it as a model holds it."""
        covariance = np.reshape(self.covariance, (len(self.means), len(self.means)))
        margins = tuple(own.margin() for own in self.margins)
        return GapFiller(margins, np.array(self.means), covariance)


class SavedFillingModel(SavedLinearModel):
    """A linear model, with what it needs to fill gaps."""

    kind: Literal["imputed"] = "imputed"  # type: ignore[assignment]
    filler: SavedFiller
    line: tuple[float, float]

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if not set(self.encoding.encoding().headers) <= {own.name for own in self.filler.margins}:
            raise ValueError("it lacks the distribution of a predictor")
        return self

    @classmethod
    def extending(cls, linear: SavedLinearModel, fit: FillingFit) -> Self:
        """Add a fit's filler to the rest of its model."""
        filler = SavedFiller.model_validate(
            {
                "margins": fit.filler.margins,
                "means": fit.filler.means.tolist(),
                "covariance": fit.filler.covariance.tolist(),
            }
        )
        shared = {name: value for name, value in linear if name != "kind"}
        return cls(**shared, filler=filler, line=fit.line)

    def attributes(self) -> dict[str, Any]:
        """Give every field as a model holds it."""
        linear = super().attributes()
        fit = FillingFit.of(linear["predictor"], self.filler.filler())
        return linear | {"predictor": replace(fit, line=self.line)}
