"""The options for reading a file, defined once for Python, YAML and the command line."""

from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from analysis.core.errors import SettingError, unknown
from analysis.inputs.codebook.entry import LimitRule

DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class ReadOptions(BaseModel):
    """What to tell the reader where a file does not speak for itself."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    sheet: str | None = Field(
        None, description="A workbook's sheet, or an .xpt file's table: its name or position."
    )
    encoding: str | None = Field(
        None, description="The text encoding, such as utf-8 or cp1252. Detected if not given."
    )
    delimiter: str | None = Field(
        None, description="The character between cells, or tab or space. Detected if not given."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark. Needed only where 1,234 or 1.234 could mean either."
    )
    header_row: int | None = Field(
        None,
        ge=0,
        description="The row that holds the column names, from 1, or 0 if there is none. "
        "Found if not given.",
    )
    skip_rows: list[int] = Field(
        [], description="A row to leave out, such as one of units, by its number in the file."
    )
    missing: list[str] = Field(
        [],
        description="A further value that means missing: -99 in any column, or age=999 in one.",
    )
    text: list[str] = Field([], description="A column to keep as written, and so as categories.")
    numbers: list[str] = Field(
        [],
        description="A column to read as numbers, despite leading zeros, labels or (12) for -12, "
        "and with 999 as an amount.",
    )
    limits: list[str] = Field(
        [],
        description="What a value such as <0.01 becomes in a model: half, sqrt2 (the limit over "
        "the root of 2), limit or gap. Write troponin=half for one column.",
    )
    codebook: Path | None = Field(
        None, description="A codebook that says what the columns mean, as inspect --out writes it."
    )

    def reading(self) -> dict[str, Any]:
        """Give the reading options that were used, without the other fields of a subclass."""
        return self.model_dump(include=set(ReadOptions.model_fields), exclude_defaults=True)

    @field_validator("skip_rows", "missing", "text", "numbers", "limits", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        if isinstance(given, dict):
            # {"age": [998, 999]} is another way to write age=998 and age=999.
            lists = {name: v if isinstance(v, list | tuple) else [v] for name, v in given.items()}
            return [f"{name}={item}" for name, items in lists.items() for item in items]
        return [given] if isinstance(given, str | int | float) else given or []

    @field_validator("limits")
    @classmethod
    def _known_rules(cls, given: list[str]) -> list[str]:
        if not all(item.rpartition("=")[2] in get_args(LimitRule) for item in given):
            raise ValueError("give half, sqrt2, limit or gap, or a column's own as in crp=half")
        return given

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        mark = given and DELIMITER_NAMES.get(given.casefold(), given)
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise ValueError("give one character, such as ; or |, or the word tab or space")
        return mark

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, given: str | None) -> str | None:
        try:
            "a".encode(given or "utf-8")
        except LookupError:
            raise ValueError("give a known encoding, such as utf-8, cp1252 or utf-16") from None
        return given


def check_read_options(options: dict[str, object]) -> ReadOptions:
    """Validate keyword arguments, refusing a wrong one in a plain sentence."""
    if strange := sorted(options.keys() - ReadOptions.model_fields.keys()):
        raise SettingError(unknown("reading option", strange[0], ReadOptions.model_fields))
    try:
        return ReadOptions.model_validate(options)
    except ValidationError as error:
        fault = error.errors()[0]
        advice = fault["msg"].removeprefix("Value error, ")
        raise SettingError(f"{fault['loc'][0]} cannot be {fault['input']!r}: {advice}.") from None
