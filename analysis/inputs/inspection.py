"""How a file was read, for a first look before any analysis."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from analysis.core.display import Result, Summary
from analysis.core.errors import DataError, listing
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.outcome import find_outcome, value_label
from analysis.inputs.read_options import ReadOptions, check_read_options
from analysis.inputs.readers import read_file
from analysis.inputs.roles.default_predictors import STRAY_WORDS, screen_columns
from analysis.inputs.roles.dependence import dependence_signs

KINDS = {"b": "true/false", "i": "number", "f": "number", "M": "date", "m": "duration"}
ONE_COLUMN = "There is only one column. If that is wrong, give --delimiter."
OUTCOME_WORDS = (
    *("outcome", "event", "died", "death", "dead", "default", "target", "surviv", "case", "class"),
    *("label", "status", "response", "disease", "churn", "fraud", "bad", "admit", "purchase"),
)


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(Result):
    """How a file was read. It quotes cells, so it is for the analyst rather than for sharing.

    Attributes
    ----------
    name : str
    facts : mapping of str to str
    columns : DataFrame
        A row for each column: its type, gaps, distinct values, range or levels, and why it
        would be left out of a default model.
    notes : tuple of str
    command : str
        A command to start from, quoted for this system's shell.
    """

    name: str
    facts: Mapping[str, str]
    columns: pd.DataFrame
    notes: tuple[str, ...]
    command: str

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each column of the file."""
        return self.columns.copy()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        table = self.columns
        table = table if table["left_out"].any() else table.drop(columns="left_out")
        return Summary(self.name, {**self.facts, "Start with": self.command}, table, self.notes)

    def __repr__(self) -> str:
        """End with the command on a line of its own, where it is easy to copy."""
        above = replace(self.summary(), facts=self.facts).text()
        return f"{above}\n\nStart with:\n  {self.command}"


def inspect_data(path: str | Path, **options: object) -> Inspection:
    """Show how each column of a file is read, its gaps, and a command to start from.

    Parameters
    ----------
    path : str or Path
    **options
        As for `read_data`.

    Returns
    -------
    Inspection
    """
    file = read_file(path, **options)
    data = file.data
    left_out = screen_columns(data).left_out
    columns = pd.DataFrame(
        [(name, *_describe(values), left_out.get(name, "")) for name, values in data.items()],
        columns=["column", "type", "missing", "distinct", "values", "left_out"],
    )
    binary = list(columns["column"][columns["distinct"] == 2])
    outcome, advice = _suggest_outcome(data, binary)
    notes = [
        *file.notes,
        *(f"{name!r}: {remark}" for name, remark in file.remarks.items() if remark),
        *(stray_words(data[name]) for name in left_out if left_out[name] == STRAY_WORDS),
        *dependence_signs(data, outcome=dict(outcome)["outcome"] if binary else None),
        ONE_COLUMN if data.shape[1] == 1 else "",
        advice,
    ]
    facts = {**file.facts, "Rows": f"{len(data):,}", "Columns": f"{data.shape[1]:,}"}
    command = _command(path, outcome, check_read_options(options))
    return Inspection(Path(path).name, facts, columns, tuple(filter(None, notes)), command)


def _describe(values: pd.Series) -> tuple[str, int, int, str]:
    n_missing, found = int(values.isna().sum()), values.dropna().unique()
    kind = "category" if values.dtype == "category" else KINDS.get(values.dtype.kind, "text")
    if not len(found):
        kind, shown = "empty", ""
    elif kind == "date":
        shown = f"{found.min():%Y-%m-%d} to {found.max():%Y-%m-%d}"
    elif kind == "number" and len(found) > 2:
        shown = f"{found.min():.7g} to {found.max():.7g}"
    else:
        first = pd.Series(found).sort_values().head(4)
        words = [value_label(level) for level in first]
        shown = ", ".join(word if word.isprintable() else repr(word) for word in words)
        shown = shown[:37] + "..." if len(shown) > 40 else shown + ", ..." * (len(found) > 4)
    return kind, n_missing, len(found), shown


def _suggest_outcome(data: pd.DataFrame, binary: list[str]) -> tuple[list[tuple[str, str]], str]:
    """Prefer a two-valued column that is named like an outcome, then one at either end."""
    if not binary:
        return [("outcome", "COLUMN")], "No column has exactly two values, as an outcome must."

    def promise(name: str) -> tuple[bool, bool]:
        named = name.casefold() == "y" or any(word in name.casefold() for word in OUTCOME_WORDS)
        return named, name in (data.columns[0], data.columns[-1])

    name = max(reversed(binary), key=promise)
    flags = [("outcome", name)]
    others = [repr(other) for other in binary if other != name]
    advice = f"The outcome is a guess. Others with two values: {listing(others)}." * bool(others)
    try:
        find_outcome(data[name])
    except DataError:
        counts = data[name].value_counts()
        flags.append(("event", value_label(counts[counts > 0].idxmin())))
        advice = f"The event is a guess: the rarer value of {name!r}. {advice}".strip()
    return flags, advice


def _command(path: str | Path, outcome: list[tuple[str, str]], options: ReadOptions) -> str:
    flags = list(outcome)
    for name, given in options.reading().items():
        for value in given if isinstance(given, list) else [given]:
            flags.append((name.replace("_", "-"), "tab" if value == "\t" else str(value)))
    file = str(Path(path).expanduser())
    words = ["workbook", "report", f".{os.sep}{file}" if file.startswith("-") else file]
    for flag, value in [*flags, ("out", "report.html")]:
        words += [f"--{flag}={value}"] if value.startswith("-") else [f"--{flag}", value]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
