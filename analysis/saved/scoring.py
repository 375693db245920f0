"""Scoring a file with a saved model."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.core.csv_export import write_csv
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.formatting import format_count
from analysis.inputs.codebook.column_types import type_columns
from analysis.inputs.codebook.numbers import is_number
from analysis.inputs.files.table import Table
from analysis.inputs.read_options import ReadOptions, check_read_options
from analysis.inputs.readers import read_table
from analysis.models.model import Model
from analysis.regression.model import LinearModel
from analysis.saved.loading import load_model

ADDED = {
    "estimate": "probability",
    "ci_low": "ci_low",
    "ci_high": "ci_high",
    "log_odds": "log_odds",
    "note": "note",
}


@dataclass(frozen=True, repr=False, eq=False)
class ScoredFile(Result):
    """What ``score_file`` wrote, and how many rows got each note."""

    facts: dict[str, str]
    remarks: pd.DataFrame
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give the number of rows with each note."""
        return self.remarks.copy()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        return Summary(
            "Predictions", self.facts, self.remarks if len(self.remarks) else None, self.notes
        )


def score_file(
    model_path: Path, data_path: Path, out_path: Path, **read_options: object
) -> ScoredFile:
    """Copy every row of a file, in order, with its probability, 95% interval and note."""
    for given in (model_path, data_path):
        if out_path.exists() and given.exists() and out_path.samefile(given):
            raise SettingError(
                f"The output would overwrite the input {given.name}. Choose another."
            )
    if out_path.suffix.lower() != ".csv":
        raise SettingError(
            f"The predictions are written as CSV, so {out_path.name} must end in .csv."
        )
    model = load_model(model_path)
    options = check_read_options(read_options)
    source = read_table(data_path, options)
    predictions = _predict(model, source, options)[list(ADDED)].rename(columns=ADDED)
    cells, told = source.to_frame(), list(source.notes)
    if source.empty_rows and set(cells) <= set(model.headers):
        # In a file of predictors alone, an empty row is somebody whose values are all missing.
        rows = cells.index.union(source.empty_rows)
        cells = cells.astype(object).reindex(rows)
        predictions = predictions.reindex(rows).fillna({"note": "the row is empty"})
    elif source.empty_rows:
        empty = format_count(len(source.empty_rows), "empty row")
        told.append(f"Left out {empty}, from row {source.empty_rows[0]:,}.")
    while predictions.columns.isin(cells.columns).any():
        predictions = predictions.add_prefix("model_")
    write_csv(pd.concat([cells, predictions], axis=1), out_path)

    scored, notes = predictions.iloc[:, 0].notna(), predictions.iloc[:, -1]
    facts = {
        "Model": model.formula,
        "Probability of": str(model.outcome),
        "Scored": f"{scored.sum():,} of {format_count(len(scored), 'row')}",
        "Written to": str(out_path),
    }
    remarks = (
        notes[notes != ""].value_counts().head(12).rename("rows").rename_axis("note").to_frame()
    )
    return ScoredFile(facts, remarks, tuple(told))


def _predict(model: Model, source: Table, options: ReadOptions) -> pd.DataFrame:
    """Let a word among a column's numbers cost its own row a prediction, and no other row."""
    data, words = type_columns(source, options)[0], {}
    for name in model.headers:
        factors = model.encoding.factors if isinstance(model, LinearModel) else []
        is_amount = any(name in factor.columns and not factor.levels for factor in factors)
        if is_amount and name in data and data[name].dtype == "str":
            found = data[name].dropna().unique()
            others = [word for word in found if not is_number(word)]
            if len(others) < len(found):
                words[name] = others
    if not words:
        return model.predict(data)
    missing = [f"{name}={word}" for name, others in words.items() for word in others]
    wider = {"missing": options.missing + missing, "numbers": [*options.numbers, *words]}
    predictions = model.predict(type_columns(source, options.model_copy(update=wider))[0])
    for name, others in words.items():
        mended = predictions["note"].str.replace(f"{name} is missing", f"{name} is not a number")
        predictions["note"] = predictions["note"].mask(data[name].isin(others), mended)
    return predictions
