"""How a file was read, for a first look before any analysis."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from analysis.core.display import Result, Summary
from analysis.core.errors import DataError, listing
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.outcome import find_outcome, value_label
from analysis.inputs.read_options import ReadOptions, check_read_options
from analysis.inputs.readers import read_file
from analysis.inputs.roles.default_predictors import STRAY_WORDS, screen_columns
from analysis.inputs.roles.dependence import dependence_signs
from analysis.inputs.roles.judging import find_roles
from analysis.inputs.roles.kinds import Role

SHOWN, WIDEST = 4, 40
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
    codebook : Codebook
        What each column was taken to mean. ``codebook.save(path)`` writes it, to be corrected.
    columns : DataFrame
        A row for each column: its type, role, gaps, distinct values, range or levels, how it was
        read, and why it would be left out of a default model.
    notes : tuple of str
    command : str
        A command to start from, quoted for this system's shell.
    """

    name: str
    facts: Mapping[str, str]
    codebook: Codebook
    columns: pd.DataFrame
    notes: tuple[str, ...]
    command: str

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each column of the file."""
        return self.columns.copy()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        unused = [name for name in ("label", "read_as", "left_out") if not self.columns[name].any()]
        table = self.columns.drop(columns=unused)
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

    Examples
    --------
    >>> import analysis as an
    >>> an.load_example("admissions").to_csv("applicants.csv", index=False)
    >>> an.inspect_data("applicants.csv").codebook["gpa"].type
    'number'
    """
    file = read_file(path, **options)
    data = file.data
    binary = [name for name, values in data.items() if values.nunique() == 2]
    stated = [name for name in binary if file.codebook[name].role == "outcome"]
    outcome, advice = _suggest_outcome(data, stated or binary)
    outcome_name = dict(outcome)["outcome"] if binary else None
    given = {outcome_name: Role.OUTCOME} if outcome_name else {}
    roles = find_roles(data, given)
    left_out = screen_columns(data, given=given, keep_gaps=True).left_out
    entries = {
        name: _for_correction(entry, _written_role(roles[name].role, name in left_out))
        for name, entry in file.codebook.columns.items()
    }
    columns = pd.DataFrame(
        _describe(data[name], entry, roles[name].role) | {"left_out": left_out.get(name, "")}
        for name, entry in entries.items()
    )
    notes = [
        *file.notes,
        *(f"{name!r}: {remark}" for name, remark in file.remarks.items() if remark),
        *(stray_words(data[name]) for name in left_out if left_out[name] == STRAY_WORDS),
        *dependence_signs(data, outcome=outcome_name),
        ONE_COLUMN if data.shape[1] == 1 else "",
        advice,
    ]
    facts = {**file.facts, "Rows": f"{len(data):,}", "Columns": f"{data.shape[1]:,}"}
    if not isinstance(options.get("codebook"), str | Path):
        options.pop("codebook", None)
    command = _command(path, outcome, check_read_options(options))
    told = tuple(filter(None, notes))
    return Inspection(Path(path).name, facts, Codebook(columns=entries), columns, told, command)


def _for_correction(entry: Entry, role: str | None) -> Entry:
    # A suspected code that the user deletes must then lie within the column's range.
    ends = [*(entry.range or ()), *entry.suspected_codes]
    return entry.but(role=entry.role or role, range=entry.range and (min(ends), max(ends)))


def _written_role(role: Role, is_left_out: bool) -> str | None:
    """A role in a codebook is binding, so a guess, or a fault that can be mended, writes none."""
    if role in (Role.GROUP, Role.IDENTIFIER, Role.DATE, Role.TEXT):
        return "ignore"
    if role == Role.SUBJECT or (role == Role.PREDICTOR and not is_left_out):
        return role.value
    return None


def _describe(values: pd.Series, entry: Entry, role: Role) -> dict[str, object]:
    found = values.dropna().unique()
    return {
        "column": values.name,
        "label": entry.label or "",
        "type": entry.type or "empty",
        "role": role.value,
        "missing": int(values.isna().sum()),
        "distinct": len(found),
        "values": _some_values(pd.Series(found), entry),
        "read_as": ", ".join(_how_read(entry)),
    }


def _some_values(found: pd.Series, entry: Entry) -> str:
    if found.empty:
        return ""
    if found.dtype.kind == "M":
        return f"{found.min():%Y-%m-%d} to {found.max():%Y-%m-%d}"
    if found.dtype.kind in "iuf" and len(found) > 2:
        return f"{found.min():.7g} to {found.max():.7g}"
    codes = {label: f"{code} = {label}" for code, label in entry.labels.items()}
    words = [codes.get(word, word) for word in map(value_label, found.sort_values().head(SHOWN))]
    shown = ", ".join(word if word.isprintable() else repr(word) for word in words)
    if len(shown) > WIDEST:
        return shown[: WIDEST - 3] + "..."
    return f"{shown}, ..." if len(found) > SHOWN else shown


def _how_read(entry: Entry) -> Iterator[str]:
    if entry.scale == "percent":
        yield "percent"
    elif unit := entry.unit or entry.currency:
        yield f"in {unit}"
    if entry.decimal == ",":
        yield "decimal comma"
    if entry.thousands:
        yield f"1{entry.thousands}000 is 1000"
    if entry.date_format:
        yield entry.date_format
    if entry.limits:
        yield f"limits: {entry.limits}"
    if entry.missing:
        yield f"gaps: {listing(entry.missing, 3)}"
    if entry.suspected_codes:
        yield f"suspected gaps: {listing(map(value_label, entry.suspected_codes))}"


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
    advice = f"The outcome is a guess. Others with two values: {listing(others)}." if others else ""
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
