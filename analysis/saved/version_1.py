"""Opening a saved model of format version 1, which was always linear and had no checksum."""

import ast
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.inputs.codebook.amounts import LARGEST_FRACTION
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.entry import Entry, Mark
from analysis.regression.coefficients import estimates
from analysis.regression.model import LinearModel
from analysis.regression.saved import SavedLinearModel

# The words that version 1 wrote where there are now codes.
SEPARATION, MODEL_BASED = "The outcomes are separated by", "model-based"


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
    return replace(model, saved_codebook=_codebook(model))


def _codebook(model: LinearModel) -> Codebook:
    """Recover what the terms show of their columns: levels, or the size of an amount."""
    entries = dict.fromkeys(model.headers, Entry(type="amount", decimal="."))
    for factor in model.encoding.factors:
        for name in _compared_with_words(factor.inner):
            entries[name] = Entry(type="text")
    # An amount comes last, since a column that is also a category must then be read as numbers.
    for factor in sorted(model.encoding.factors, key=lambda factor: not factor.levels):
        if isinstance(factor.inner, ast.Name) and factor.levels:
            entries[factor.variable] = Entry(type="category", levels=factor.levels)
        elif isinstance(factor.inner, ast.Name):
            low, high = factor.span
            # In a column of large whole numbers, 45.000 is no 45.
            is_whole = low.is_integer() and high.is_integer() and high >= 1000
            typical = math.sqrt(max(low, high / 100)) * math.sqrt(high) if high > 0 else None
            decimal: Mark | None = None if is_whole else "."
            entry = Entry(type="amount", typical=typical, decimal=decimal)
            is_fraction = max(-low, high) <= LARGEST_FRACTION
            entries[factor.variable] = entry.but(scale="fraction") if is_fraction else entry
    values = (model.outcome.non_event, model.outcome.event)
    entries[model.outcome.name] = Entry(type="category", role="outcome", levels=values)
    return Codebook(columns=entries)


def _compared_with_words(tree: ast.expr) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Compare(ast.Name(name), _, [ast.Constant(value=str())]):
                yield name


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
