"""An additive model's part of a saved file: nodes, values at them, and their covariance."""

import base64
import math
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from analysis.additive_model.axes import Axis, LevelAxis, NumberAxis
from analysis.additive_model.effects import Effect
from analysis.additive_model.predictor import AdditivePredictor
from analysis.additive_model.spreads import Spread
from analysis.additive_model.uncertainty import Uncertainty
from analysis.core.arrays import Floats
from analysis.core.errors import LimitError
from analysis.models.model_file import MAX_MODEL_BYTES, SavedModel, Schema

# A double takes eleven characters, and the rest of the file needs room too.
MOST_SAVED_CELLS = MAX_MODEL_BYTES // 14


class SavedMatrix(Schema):
    """A large matrix, row by row, as little-endian doubles in base 64."""

    n_rows: int = Field(gt=0)
    n_columns: int = Field(ge=0)
    doubles: str

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        """Pack a matrix, to the bit."""
        doubles = base64.b64encode(matrix.astype("<f8").tobytes()).decode()
        return cls(n_rows=len(matrix), n_columns=matrix.shape[1], doubles=doubles)

    def restored(self) -> Floats:
        """Give the matrix."""
        values = np.frombuffer(base64.b64decode(self.doubles), "<f8").astype(np.float64)
        if len(values) != self.n_rows * self.n_columns or not np.isfinite(values).all():
            raise ValueError("a matrix does not agree with its size")
        return values.reshape(self.n_rows, self.n_columns)


class SavedAxis(Schema):
    """A number's knots and codes, or a category's levels."""

    name: str
    knots: list[float] | None = None
    codes: list[float] = Field(default_factory=list)
    extremes: tuple[float, float] | None = None
    levels: list[str] | None = None

    def restored(self) -> Axis:
        """Give the axis, refusing one whose knots are out of order."""
        if self.levels is not None:
            return LevelAxis(self.name, tuple(self.levels))
        if self.knots is None or (np.diff(self.knots) <= 0).any():
            raise ValueError(f"the knots of {self.name!r} do not increase")
        knots = np.array(self.knots, dtype=np.float64)
        return NumberAxis(self.name, knots, tuple(self.codes), self.extremes)


class SavedEffect(Schema):
    """One effect. ``values`` runs fastest along the last axis, and ``root`` has a row for each."""

    axes: list[SavedAxis] = Field(max_length=2)
    values: list[float]
    std_dev: float
    unseen: list[list[int]]
    effective_df: float
    root: SavedMatrix

    def restored(self) -> Effect:
        """Give the effect, refusing one whose parts are of different sizes."""
        axes = tuple(axis.restored() for axis in self.axes)
        shape = [len(axis) for axis in axes]
        sizes_agree = len(self.values) == self.root.n_rows == math.prod(shape)
        if not sizes_agree or len(self.unseen) != len(axes):
            raise ValueError("an effect's values do not agree with its nodes")
        values = np.array(self.values).reshape(shape)
        return Effect(axes, values, self.std_dev, tuple(map(tuple, self.unseen)))


class SavedSpread(Schema):
    """A column's coarse histogram."""

    edges: list[float]
    bins: list[float]
    others: list[float]
    is_date: bool

    def restored(self) -> Spread:
        """Give the spread."""
        return Spread(
            np.array(self.edges), np.array(self.bins), np.array(self.others), self.is_date
        )


class SavedAdditiveModel(SavedModel):
    """A saved additive model. The first effect is the intercept."""

    kind: Literal["additive"] = "additive"
    headers: list[str]
    monotone: dict[str, Literal["up", "down"]]
    reference: dict[str, str]
    effects: list[SavedEffect] = Field(min_length=1)
    spreads: dict[str, SavedSpread]
    lessons: SavedMatrix
    test_df: float | None = Field(gt=0)

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        mains = {effect.axes[0].name for effect in self.effects if len(effect.axes) == 1}
        read = {axis.name for effect in self.effects for axis in effect.axes}
        if self.effects[0].axes or not read == mains == set(self.spreads) <= set(self.headers):
            raise ValueError("its effects do not agree with its columns")
        return self

    @classmethod
    def of(cls, model: Any) -> Self:
        """Take the plain data of a model."""
        effects, uncertainty = model.predictor.effects, model.predictor.uncertainty
        if uncertainty.lessons.size > MOST_SAVED_CELLS:
            raise LimitError(
                f"With {len(uncertainty.lessons):,} coefficients, {model.name} is too large to "
                "save. Leave out the columns that matter least, and fit it again."
            )
        roots = map(SavedMatrix.of, uncertainty.roots)
        parts = zip(effects, uncertainty.effective_df, roots, strict=True)
        own = {
            "headers": model.headers,
            "monotone": model.monotone,
            "reference": model.reference,
            "effects": [
                vars(effect) | {"values": effect.values.ravel(), "effective_df": df, "root": root}
                for effect, df, root in parts
            ],
            "spreads": model.spreads,
            "lessons": SavedMatrix.of(uncertainty.lessons),
            "test_df": None if math.isinf(uncertainty.test_df) else uncertainty.test_df,
        }
        return cls.model_validate(cls.shared_fields(model) | own)

    def attributes(self) -> dict[str, Any]:
        """Give the fields as a model holds them."""
        effects = tuple(effect.restored() for effect in self.effects)
        roots = tuple(effect.root.restored() for effect in self.effects)
        lessons = self.lessons.restored()
        if sum(root.shape[1] for root in roots) != len(lessons):
            raise ValueError("its covariance does not agree with its effects")
        effective_df = tuple(effect.effective_df for effect in self.effects)
        uncertainty = Uncertainty(roots, lessons, effective_df, self.test_df or math.inf)
        return self.shared_attributes() | {
            "headers": self.headers,
            "takes_gaps": True,
            "inference": uncertainty.inference(),
            "predictor": AdditivePredictor(effects, uncertainty),
            "written_formula": self.formula,
            "spreads": {name: spread.restored() for name, spread in self.spreads.items()},
            "monotone": self.monotone,
            "reference": self.reference,
        }
