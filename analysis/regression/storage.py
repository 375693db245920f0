"""Saved models: versioned JSON that holds no code and no rows of data."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from analysis.core.errors import AnalysisError, DataError
from analysis.core.files import replacing
from analysis.core.limits import MAX_DESIGN_COLUMNS
from analysis.inputs.design import LeftOut
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.outcome import Outcome
from analysis.regression.model import Model

FORMAT = "auc-workbook model"
VERSION = 1
MAX_MODEL_BYTES = 100 * 2**20


class SavedModel(BaseModel):
    """Version 1 of the file. The names are those of Model's attributes."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str
    method: str
    outcome: Outcome
    n: int
    events: int
    left_out: LeftOut
    deviance: float
    null_deviance: float
    firth: bool
    separating: tuple[str, ...]
    errors: str
    notes: tuple[str, ...]
    sampling_columns: dict[str, str]
    encoding: Encoding
    centred_coefficients: list[float]
    centred_covariance: list[list[float]] | None
    estimated: list[bool]
    unidentified: list[list[float]]

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        size = len(self.encoding.centres)
        rows: list[list[Any]] = [self.centred_coefficients, self.estimated, *self.unidentified]
        if self.centred_covariance is not None:
            rows += [self.centred_covariance, *self.centred_covariance]
        widths = [(term.width, len(term.centres)) for term in self.encoding.terms]
        if (
            size > MAX_DESIGN_COLUMNS
            or any(len(row) != size for row in rows)
            or any(a != b for a, b in widths)
        ):
            raise ValueError("its terms and its coefficients do not agree")
        for factor in self.encoding.factors:
            knots_rise = len(factor.knots) != 1 and (np.diff(factor.knots) > 0).all()
            norms_fit = not factor.centres or (
                len(factor.norms) == len(factor.centres) + 2 and min(factor.norms) > 0
            )
            if not (factor.columns and knots_rise and norms_fit):
                raise ValueError(f"the term {factor.text} is not whole")
        return self


def save_model(model: Model, path: Path) -> None:
    """Write the file whole, or leave the one that is there."""
    values = {name: getattr(model, name) for name in SavedModel.model_fields}
    plain = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in values.items()}
    content = {
        "format": FORMAT,
        "version": VERSION,
        **_for_readers(model),
        **SavedModel(**plain).model_dump(mode="json"),
    }
    with replacing(path) as draft:
        draft.write_bytes(json.dumps(content, indent=1, ensure_ascii=False).encode() + b"\n")


def _for_readers(model: Model) -> dict[str, Any]:
    """Restate the model for people and other programs. Loading checks it against the rest."""
    estimates = model.coefficients("wald")["estimate"].dropna()
    return {"formula": model.formula, "coefficients": estimates.to_dict()}


def load_model(path: str | Path) -> Model:
    """Read a model that ``Model.save`` wrote. Its predictions equal the original's to the bit.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    Model
        It predicts and scores. What needs the training rows, such as cross-validation, it refuses.
    """
    path = Path(path)
    content = _read_json(path)
    stated = {name: content.pop(name, None) for name in ("formula", "coefficients")}
    try:
        saved = SavedModel.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "model"
        raise DataError(f"{path.name} is damaged ({place}: {first['msg']}).") from None
    except AnalysisError as error:
        raise DataError(f"{path.name} is damaged. {error}") from None
    values: dict[str, Any] = {
        field.name: getattr(saved, field.name, None) for field in fields(Model)
    }
    for name in ("centred_coefficients", "centred_covariance", "estimated"):
        values[name] = None if values[name] is None else np.array(values[name])
    values["unidentified"] = np.array(saved.unidentified).reshape(-1, len(saved.estimated))
    model = Model(**values)
    if not _agrees(stated, model):
        raise DataError(
            f"{path.name} is damaged or was edited: its formula and coefficients "
            "do not agree with the rest of it."
        )
    return model


def _agrees(stated: dict[str, Any], model: Model) -> bool:
    own, given = _for_readers(model), stated["coefficients"]
    if (
        stated["formula"] != own["formula"]
        or not isinstance(given, dict)
        or given.keys() != own["coefficients"].keys()
    ):
        return False
    # The intercept is a sum, whose last digits can differ between machines.
    slack = 1e-12 * (1 + np.abs(model.centred_coefficients * model.encoding.centres).sum())
    return all(
        isinstance(given[name], int | float)
        and abs(given[name] - value) <= (slack if i == 0 else 0)
        for i, (name, value) in enumerate(own["coefficients"].items())
    )


def _read_json(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise DataError(f"{path.name} is too large to be a saved model.")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise DataError(
            f"{path.name} is not a saved model, or is damaged: it is not whole JSON."
        ) from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise DataError(f"{path.name} is not a model saved by auc-workbook.")
    version = content.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"{path.name} was saved by a newer auc-workbook (format {version}; this one reads up "
            f"to {VERSION}). Upgrade to open it."
        )
    if version != VERSION:
        raise DataError(f"{path.name} is damaged: it has no valid format version.")
    return content
