"""Scoring a file with a saved model."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from analysis.core.csv_export import write_csv
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.files import check_not_input, write_outputs
from analysis.core.formatting import format_count
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.tables import untyped_frame
from analysis.inputs.files.formats import read_table
from analysis.inputs.files.table import Table
from analysis.inputs.read_options import ReadOptions, check_read_options
from analysis.models.model import Model
from analysis.saved.loading import load_model

ADDED = {
    "estimate": "probability",
    "ci_low": "ci_low",
    "ci_high": "ci_high",
    "log_odds": "log_odds",
    "note": "note",
}
EARLIER_HEADER = re.compile(
    '\ufeff".*' + "".join(f',"(model_)*{name}"' for name in ADDED.values()) + "\n"
)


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
    options = check_read_options(read_options)
    check_not_input([out_path], filter(None, [model_path, data_path, options.codebook]))
    if out_path.suffix.lower() != ".csv":
        raise SettingError(
            f"The predictions are written as CSV, so {out_path.name} must end in .csv."
        )
    model = load_model(model_path)
    source = read_table(data_path, options, every_row=True)
    predictions = _predict(model, source, options)[list(ADDED)].rename(columns=ADDED)
    cells, told = source.to_frame(), list(source.notes)
    if source.empty_rows and len(cells.columns) == len(model.headers):
        # In a file of predictors alone, an empty row is somebody whose values are all missing.
        rows = cells.index.union(source.empty_rows)
        cells = cells.astype(object).reindex(rows)
        predictions = predictions.reindex(rows).fillna({"note": "the row is empty"})
    elif source.empty_rows:
        empty = format_count(len(source.empty_rows), "empty row")
        told.append(f"Left out {empty}, from row {source.empty_rows[0]:,}.")
    while predictions.columns.isin(cells.columns).any():
        predictions = predictions.add_prefix("model_")
    scored_file = pd.concat([cells, predictions], axis=1)
    write_outputs({out_path: partial(write_csv, scored_file)}, unlisted=_is_scored_file)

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
    """Read each cell through the model's codebook, unless the user's says otherwise."""
    given = Codebook.load(options.codebook or {})
    return model.predict(untyped_frame(source, options, given.columns))


def _is_scored_file(path: Path) -> bool:
    """Know the predictions of release 0.1.0, which kept no checksums, by their first line."""
    with path.open("rb") as file:
        return EARLIER_HEADER.fullmatch(file.readline().decode(errors="replace")) is not None
