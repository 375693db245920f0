"""Scoring a file with a saved model."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd

from analysis.core.csv_export import write_csv_parts
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.files import check_not_input, write_outputs
from analysis.core.formatting import format_count
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.tables import untyped_frame
from analysis.inputs.files.formats import read_parts
from analysis.inputs.files.table import Table
from analysis.inputs.read_options import ReadOptions, check_read_options
from analysis.models.model import Model
from analysis.saved.loading import load_model
from analysis.scorecards.model import Scorecard

ADDED = {
    "estimate": "probability",
    "ci_low": "ci_low",
    "ci_high": "ci_high",
    "log_odds": "log_odds",
    "note": "note",
}
MOST_REMARKS = 12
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
    """Copy every row of a file, in order, with its probability, 95% interval and note.

    Text and Parquet files are read in parts, and the output is put in place only once it is whole.
    """
    options = check_read_options(read_options)
    check_not_input([out_path], filter(None, [model_path, data_path, options.codebook]))
    if out_path.suffix.lower() != ".csv":
        raise SettingError(
            f"The predictions are written as CSV, so {out_path.name} must end in .csv."
        )
    scorer = _Scorer(load_model(model_path), options)
    parts = read_parts(data_path, options)
    # Most faults show in the first part, before anything is made on disk.
    frames = chain([scorer.score(next(parts))], map(scorer.score, parts))
    write_outputs({out_path: partial(write_csv_parts, frames)}, unlisted=_is_scored_file)
    return scorer.account(out_path)


class _Scorer:
    """Scores a file part by part, and keeps count."""

    def __init__(self, model: Model, options: ReadOptions) -> None:
        self.model, self.options = model, options
        self.stated = Codebook.load(options.codebook or {}).columns
        self.n_rows = self.n_scored = self.n_empty = self.first_empty = 0
        self.remarks: Counter[str] = Counter()
        self.notes: list[str] = []

    def score(self, part: Table) -> pd.DataFrame:
        """Read each cell through the model's codebook, unless the user's says otherwise."""
        frame, cells = untyped_frame(part, self.options, self.stated), part.to_frame()
        predictions = self.model.predict(frame)[list(ADDED)].rename(columns=ADDED)
        if isinstance(self.model, Scorecard):
            # Many files have a "total" of their own, which would rename every added column.
            reasons = self.model.reasons(frame).rename(columns={"total": "total_points"})
            predictions = pd.concat([predictions, reasons], axis=1)
        if part.empty_rows and len(cells.columns) == len(self.model.headers):
            # In a file of predictors alone, an empty row is somebody whose values are all missing.
            rows = cells.index.union(part.empty_rows)
            cells = cells.astype(object).reindex(rows)
            predictions = predictions.reindex(rows).fillna({"note": "the row is empty"})
        elif part.empty_rows:
            self.n_empty += len(part.empty_rows)
            self.first_empty = self.first_empty or part.empty_rows[0]
        self.notes += part.notes
        self.n_rows += len(predictions)
        self.n_scored += int(predictions["probability"].notna().sum())
        self.remarks.update(predictions["note"].value_counts(sort=False).to_dict())
        while predictions.columns.isin(cells.columns).any():
            predictions = predictions.add_prefix("model_")
        return pd.concat([cells, predictions], axis=1)

    def account(self, out_path: Path) -> ScoredFile:
        """Sum up the parts."""
        facts = {
            "Model": self.model.formula,
            "Probability of": str(self.model.outcome),
            "Scored": f"{self.n_scored:,} of {format_count(self.n_rows, 'row')}",
            "Written to": str(out_path),
        }
        del self.remarks[""]
        rows = pd.Series(dict(self.remarks.most_common(MOST_REMARKS)), dtype="int64", name="rows")
        notes = list(self.notes)
        if self.n_empty:
            empty = format_count(self.n_empty, "empty row")
            notes.append(f"Left out {empty}, from row {self.first_empty:,}.")
        return ScoredFile(facts, rows.rename_axis("note").to_frame(), tuple(notes))


def _is_scored_file(path: Path) -> bool:
    """Know the predictions of release 0.1.0, which kept no checksums, by their first line."""
    with path.open("rb") as file:
        return EARLIER_HEADER.fullmatch(file.readline().decode(errors="replace")) is not None
