"""One column's entry in a codebook."""

import re
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

Type = Literal["number", "category", "boolean", "date", "duration", "text", "amount"]
Mark = Literal[".", ","]
Role = Literal["predictor", "outcome", "subject", "ignore"]
LimitRule = Literal["half", "sqrt2", "limit", "gap"]
# By NumPy's letter for each kind.
STORED_TYPES: dict[str, Type] = {"b": "boolean", "m": "duration", "M": "date"}


class Entry(BaseModel):
    """What a column's cells mean. An entry without a type is completed from the file.

    Attributes
    ----------
    type
        ``text`` has too many values to list. ``amount`` is a number or a date, for a saved model
        that does not record which.
    label, unit
        How to show the column.
    role
        What the column is for.
    scale
        With ``percent``, 90% is 90. With ``fraction``, it is 0.9. With ``stored``, it is 0.9 in a
        workbook alone, as for a model of format version 1. With ``seconds``, 1:30 is 5400.
    currency
        The sign that its amounts may carry.
    decimal, thousands
        What the mark means in a cell such as 1,234 or 1.234.
    typical, range
        The usual size of its numbers, and their rounded extremes.
    limits
        What a value such as ``<0.01`` becomes. With ``ask``, the column stays text.
    date_format
        As for ``strptime``, without the time of day.
    levels, labels
        A category's levels in order, and the level that each code stands for.
    as_written
        Whether the cells are codes, so that 250.1 is not 250.10.
    case_matters
        Whether a level is matched only as it is spelt.
    missing
        Further values that mean a gap.
    suspected_codes
        Numbers that look like codes for a gap, which nobody has confirmed.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    type: Type | None = None
    label: str | None = None
    unit: str | None = None
    role: Role | None = None
    scale: Literal["percent", "fraction", "stored", "seconds"] | None = None
    currency: str | None = None
    decimal: Mark | None = None
    thousands: Mark | None = None
    typical: float | None = None
    range: tuple[float, float] | None = None
    limits: LimitRule | Literal["ask"] | None = None
    date_format: str | None = None
    levels: tuple[str, ...] = ()
    labels: dict[str, str] = {}
    as_written: bool = False
    case_matters: bool = False
    missing: tuple[str, ...] = ()
    suspected_codes: tuple[float, ...] = ()

    @field_validator("levels", "missing", "suspected_codes", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return [given] if isinstance(given, str | int | float) else given or ()

    @field_validator("date_format")
    @classmethod
    def _readable(cls, given: str | None) -> str | None:
        if given is not None:
            try:
                datetime.strptime(datetime(2024, 1, 31, tzinfo=UTC).strftime(given), given)
            except (ValueError, re.error):
                raise ValueError("Give a format such as %d/%m/%Y") from None
        return given

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        if len(set(self.levels)) < len(self.levels):
            raise ValueError("a level is listed twice")
        if self.decimal and self.decimal == self.thousands:
            raise ValueError("decimal and thousands must be different marks")
        if self.typical is not None and self.typical <= 0:
            raise ValueError("typical must be above 0")
        if self.range and self.range[0] > self.range[1]:
            raise ValueError("range must give the lowest value first")
        return self

    def but(self, **changes: Any) -> Self:
        """Give a copy with some fields changed."""
        return self.model_copy(update=changes)

    def overlaid(self, stated: "Entry") -> Self:
        """Let what another entry says win. The gaps of both count."""
        changes = {name: value for name, value in vars(stated).items() if value}
        if stated.decimal and not stated.thousands and self.thousands == stated.decimal:
            changes["thousands"] = None
        changes["missing"] = tuple(dict.fromkeys(self.missing + stated.missing))
        return self.but(**changes)
