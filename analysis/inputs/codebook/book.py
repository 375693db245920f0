"""The codebook: what each column of a table means, as plain data."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from analysis.core.arrays import Bools
from analysis.core.errors import DataError, SettingError, unknown
from analysis.core.files import write_outputs
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.frames import entry_for, read_values
from analysis.inputs.codebook.headers import match_headers
from analysis.inputs.codebook.levels import with_only
from analysis.inputs.columns import check_frame, get_column

PREFACE = """\
# What each column means. Correct it, then read with --codebook or read_data(codebook=...).
#   type:    number, category, boolean, date, duration or text
#   role:    predictor, outcome, subject or ignore
#   missing: values that mean a gap. Move suspected_codes here, or delete them to keep the values.
#   limits:  what <0.01 becomes in a model: half, sqrt2, limit or gap
#   levels:  in order; the first is the reference level
"""


@dataclass(frozen=True, eq=False)
class ReadRows:
    """Rows as a codebook reads them, and the rows that have an unreadable cell, by reason."""

    data: pd.DataFrame
    unreadable: dict[str, Bools]


class Codebook(BaseModel):
    """What each column means: its type, scale, levels, gaps, role and label.

    ``inspect_data(path).codebook`` gives a file's, and ``model.codebook`` a model's.

    Attributes
    ----------
    columns : dict of str to Entry
        ``codebook["age"]`` gives one.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    columns: dict[str, Entry] = {}

    def __getitem__(self, name: str) -> Entry:
        return self.columns[name]

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __repr__(self) -> str:
        return self.to_yaml()

    __str__ = __repr__

    @classmethod
    def of(cls, data: pd.DataFrame, columns: Iterable[str] | None = None) -> Self:
        """Give a frame's codebook: as its file was read, or else by the types of its columns.

        Parameters
        ----------
        data : DataFrame
        columns : iterable of str, optional
            By default, all.

        Returns
        -------
        Codebook
        """
        data = check_frame(data).rename(columns=str)
        names = data.columns if columns is None else columns
        return cls(columns={name: entry_for(get_column(name, data, "column")) for name in names})

    @classmethod
    def load(cls, source: "str | Path | Mapping[str, Any] | Codebook") -> "Codebook":
        """Read a codebook from a YAML or JSON file, a study file that holds one, or a mapping.

        Parameters
        ----------
        source : str, Path or mapping

        Returns
        -------
        Codebook
        """
        if isinstance(source, Codebook):
            return source
        name = "The codebook"
        values: object = source
        if isinstance(source, str | Path):
            name, values = Path(source).name, _read_yaml(Path(source).expanduser())
        if isinstance(values, Mapping) and isinstance(values.get("codebook"), Mapping):
            values = values["codebook"]
        if not isinstance(values, Mapping):
            raise SettingError(f"{name} must list columns, as in 'age: {{missing: 999}}'.")
        # A short codebook may leave out the word "columns".
        columns = values["columns"] if set(values) == {"columns"} else values
        if isinstance(columns, Mapping):
            columns = {header: entry or {} for header, entry in columns.items()}
        try:
            return cls(columns=columns)
        except ValidationError as error:
            raise SettingError(f"{name}: {_explain(error)}") from None

    def save(self, path: str | Path) -> None:
        """Write the codebook as YAML, or as JSON. A file that was edited is never replaced.

        Parameters
        ----------
        path : str or Path
        """
        if Path(path).suffix.lower() not in (".yml", ".yaml", ".json"):
            raise SettingError(f"A codebook's name must end in .yml or .json, unlike {path}.")
        text = PREFACE + self.to_yaml()
        if Path(path).suffix.lower() == ".json":
            text = self.model_dump_json(indent=1, exclude_defaults=True) + "\n"
        write_outputs({Path(path): lambda draft: draft.write_text(text, "utf-8")})

    def to_yaml(self) -> str:
        """Give the codebook as YAML, without the fields that say nothing."""
        from analysis.core.yaml_text import to_yaml

        columns = self.model_dump(mode="json", exclude_defaults=True).get("columns", {})
        return to_yaml({"columns": _for_people(columns)}, inline_lists=True)

    def read(self, data: pd.DataFrame, columns: Iterable[str] | None = None) -> ReadRows:
        """Read a frame's columns through their entries, cell by cell.

        Parameters
        ----------
        data : DataFrame
        columns : iterable of str, optional
            The columns that must be there. By default, all but the outcome.

        Returns
        -------
        ReadRows
            The frame with these columns replaced, and the reasons for the cells that are not read.
        """
        data = self.with_own_headers(data)
        if columns is None:
            columns = [name for name, entry in self.columns.items() if entry.role != "outcome"]
        given = {name: get_column(name, data, "column") for name in columns}
        unreadable: dict[str, Bools] = {}
        for name in filter(self.__contains__, given):
            reading = read_values(self[name], given[name])
            if reading.values is not given[name]:
                data[name] = reading.values.set_axis(data.index)
            unreadable |= {f"{name} {why}": rows for why, rows in reading.problems.items()}
        # The values are in this codebook's terms now, so no later reading may go back to the file.
        data.attrs = {}
        return ReadRows(data, unreadable)

    def with_only(self, texts: Container[str]) -> Self:
        """Forget every level and value label but these, as a codebook that is shared must.

        Parameters
        ----------
        texts : container of str

        Returns
        -------
        Codebook
        """
        return type(self)(columns={n: with_only(e, texts) for n, e in self.columns.items()})

    def with_own_headers(self, data: pd.DataFrame) -> pd.DataFrame:
        """Give a frame in which the columns that the codebook knows are spelt as they are here.

        Parameters
        ----------
        data : DataFrame

        Returns
        -------
        DataFrame
        """
        data = check_frame(data)
        matched = match_headers(self.columns, map(str, data.columns.tolist()))
        names = {header: name for name, header in matched.items()}
        return data.rename(columns=lambda header: names.get(str(header), str(header)))


def _read_yaml(path: Path) -> object:
    from analysis.core.yaml_text import parse_yaml

    try:
        return parse_yaml(path.read_bytes(), path.name)
    except OSError as error:
        raise DataError(f"Cannot read the codebook {path}: {error.strerror}.") from None


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = [str(part) for part in fault["loc"][1:]]
    reason = fault["msg"].removeprefix("Value error, ")
    if len(place) < 2:
        if fault["type"] != "value_error":
            reason = "give lines such as 'type: number' below each column's name"
        return f"in {place[0]!r}, {reason}." if place else f"{reason}."
    if fault["type"] == "extra_forbidden":
        return f"in {place[0]!r}: " + unknown("field", place[1], Entry.model_fields)
    return f"in {place[0]!r}, {place[1]} cannot be {fault['input']!r}. {reason}."


def _for_people(value: Any) -> Any:
    """Write 999 for 999.0."""
    if isinstance(value, dict):
        return {name: _for_people(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_for_people(item) for item in value]
    is_whole = isinstance(value, float) and value.is_integer() and np.abs(value) < 1e15
    return int(value) if is_whole else value
