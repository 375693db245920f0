"""A saved model's file: versioned JSON with a kind and a checksum, and no code or rows of data.

The schemas stand apart from the classes in memory, so that those can change and old files open.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from analysis.core.errors import DataError
from analysis.core.files import replacing
from analysis.core.notes import Note, Severity
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.dataset import LeftOut
from analysis.inputs.outcome import Outcome
from analysis.inputs.privacy.disguise import Disguise
from analysis.models.baseline import Baseline

FORMAT = "auc-workbook model"
VERSION = 2
MAX_MODEL_BYTES = 100 * 2**20


class Schema(BaseModel):
    """The base of every part of the file."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, from_attributes=True)


class SavedOutcome(Schema):
    """The outcome's column and its two values."""

    name: str
    event: str
    non_event: str


class SavedLeftOut(Schema):
    """The rows that were not used."""

    rows: int
    reasons: dict[str, int]


class SavedDisguise(Schema):
    """How rare levels are recognised without their text."""

    salt: str = ""
    placeholders: dict[str, dict[str, str]] = {}
    common: dict[str, tuple[str, ...]] = {}


class SavedNoteCode(Schema):
    """What a note is about, and how much it matters."""

    code: str
    severity: Severity


class SavedModel(Schema):
    """What every kind of model saves. A kind adds its own fields in a subclass."""

    kind: str
    name: str
    formula: str
    method: str
    outcome: SavedOutcome
    n: int = Field(ge=0)
    events: int = Field(ge=0)
    left_out: SavedLeftOut
    sampling_columns: dict[str, str]
    prevalence: float | None = Field(None, gt=0, lt=1)
    notes: list[str]
    note_codes: list[SavedNoteCode | None]
    codebook: Codebook
    disguise: SavedDisguise | None = None
    baseline: Baseline | None = None

    @model_validator(mode="after")
    def _check_notes(self) -> Self:
        if len(self.notes) != len(self.note_codes):
            raise ValueError("its notes and their codes do not agree")
        return self

    @staticmethod
    def shared_fields(model: Any) -> dict[str, Any]:
        """Take the fields that all kinds have from a model."""
        names = SavedModel.model_fields.keys() - {"kind", "note_codes"}
        codes = [note if isinstance(note, Note) else None for note in model.notes]
        return {name: getattr(model, name) for name in names} | {"note_codes": codes}

    def shared_attributes(self) -> dict[str, Any]:
        """Give those fields back as a model holds them."""
        notes = [
            Note(words, coded.code, coded.severity) if coded else words
            for words, coded in zip(self.notes, self.note_codes, strict=True)
        ]
        return self.model_dump(
            include={"name", "method", "n", "events", "sampling_columns", "prevalence"}
        ) | {
            "outcome": Outcome(**self.outcome.model_dump()),
            "left_out": LeftOut(**self.left_out.model_dump()),
            "notes": tuple(notes),
            "saved_codebook": self.codebook,
            "saved_baseline": self.baseline,
            "disguise": Disguise(**self.disguise.model_dump()) if self.disguise else None,
        }


def write_model_file(saved: SavedModel, path: Path) -> None:
    """Write the file whole. Only an unedited saved model, or an empty file, is replaced."""
    content = {"format": FORMAT, "version": VERSION, **saved.model_dump(mode="json")}
    # The codebook may name no level that the rest of the file keeps private.
    del content["codebook"]
    codebook = saved.codebook.with_only(set(_texts_in(content)))
    content["codebook"] = codebook.model_dump(mode="json", exclude_defaults=True)
    content["checksum"] = _checksum(content)
    with replacing(path, only_if=_is_replaceable) as draft:
        draft.write_bytes(json.dumps(content, indent=1, ensure_ascii=False).encode() + b"\n")


def read_model_file(path: Path) -> tuple[int, dict[str, Any]]:
    """Give a file's format version and its fields, refusing one that was changed."""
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
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise DataError(f"{path.name} is not a model saved by auc-workbook.")
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise DataError(f"{path.name} is damaged: it has no valid format version.")
    if version > VERSION:
        raise DataError(
            f"{path.name} was saved by a newer auc-workbook (format {version}; this one reads up "
            f"to {VERSION}). Upgrade to open it."
        )
    # Version 1 had no checksum.
    if version > 1 and content.pop("checksum", None) != _checksum(content):
        raise DataError(
            f"{path.name} is damaged or was edited: its checksum does not agree with the rest."
        )
    del content["format"], content["version"]
    return version, content


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _checksum(content: dict[str, Any]) -> str:
    """Sum up the values, so that a tool may lay the file out anew, or write 1.0 as 1."""
    values = json.loads(json.dumps(content), parse_int=_number, parse_float=_number)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _number(text: str) -> float:
    """Read a number, taking -0.0 for 0.0."""
    return float(text) + 0.0


def _is_replaceable(path: Path) -> bool:
    try:
        return not path.stat().st_size or bool(read_model_file(path))
    except DataError:
        return False
