"""Opening a saved model of format version 1, which was always linear and had no checksum."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.entry import Entry
from analysis.regression.coefficients import estimates
from analysis.regression.implied_codebook import implied_codebook
from analysis.regression.model import LinearModel
from analysis.regression.saved import SavedLinearModel

# The words that version 1 wrote where there are now codes.
SEPARATION, MODEL_BASED = "The outcomes are separated by", "model-based"
# A workbook seldom shows more than 1000%.
LARGEST_RATIO = 10


def open_version_1(content: dict[str, Any]) -> LinearModel:
    """Add the fields that it lacks, and check what it restates against the rest."""
    separation = {"code": "separation", "severity": 1}
    notes, estimated = (_as_list(content.get(name)) for name in ("notes", "estimated"))
    added: dict[str, Any] = {
        "note_codes": [separation if str(note).startswith(SEPARATION) else None for note in notes],
        "from_likelihood": content.get("errors") == MODEL_BASED,
        "effective_df": estimated.count(True),
        "test_df": None,
        "codebook": {},
    }
    saved = SavedLinearModel.model_validate(content | added)
    model = LinearModel(**saved.attributes())
    if not _agrees(saved, model):
        raise ValueError("it was edited: its formula and coefficients do not agree with the rest")
    implied = implied_codebook(model.encoding, model.outcome).columns
    entries = {name: _as_first_read(entry) for name, entry in implied.items()}
    return replace(model, saved_codebook=Codebook(columns=entries))


def _as_first_read(entry: Entry) -> Entry:
    """A workbook's 90% was 0.9 then, and stays so unless the column plainly held percentages."""
    held_percentages = entry.range is not None and entry.range[1] > LARGEST_RATIO
    return entry.but(scale="stored") if entry.type == "amount" and not held_percentages else entry


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _agrees(saved: SavedLinearModel, model: LinearModel) -> bool:
    own = estimates(model.predictor).dropna().to_dict()
    if saved.formula != model.formula or saved.coefficients.keys() != own.keys():
        return False
    # The intercept is a sum, whose last digits can differ between machines.
    slack = 1e-12 * (1 + np.abs(model.predictor.coefficients * model.encoding.centres).sum())
    return all(
        abs(saved.coefficients[name] - value) <= (slack if position == 0 else 0)
        for position, (name, value) in enumerate(own.items())
    )
