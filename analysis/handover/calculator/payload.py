"""A model and its fields as the JSON that the page's script walks. Nothing in it is code."""

import base64
import math
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import LimitError
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.handover.arithmetic import input_tree
from analysis.handover.fields import Cell, Field, Range, headers_of
from analysis.inputs.codebook.amounts import SHARE_OF_LIMIT
from analysis.inputs.codebook.codes import NEGATIVE_DIGITS, is_filler, stray_codes
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.formulas.arithmetic import Arithmetic, IsLevel, Operation, Value
from analysis.inputs.outcome import meaning_of, value_label
from analysis.models.inference import student_arms
from analysis.models.plain_terms import (
    OFF_THE_DATA,
    Amount,
    Covariance,
    Input,
    Levels,
    Part,
    PlainTerms,
    TabledCovariance,
)

# A matrix with more cells would make a page of over 50 MB.
MOST_CELLS = 5_000_000
LONGEST_FILLER = 9
# Between so many, a critical value is interpolated to about seven digits.
N_SHARES = 2001
# With fewer degrees of freedom an interval is 0 to 100% anyway.
LEAST_DF = 0.1


def payload_of(
    terms: PlainTerms, fields: Sequence[Field], level: float, test_df: float
) -> dict[str, Any]:
    """Give all that the script needs. Fields, inputs and parts are referred to by number."""
    tables = _Tables(fields)
    scale = terms.points
    return {
        "fields": [_field(field) for field in fields],
        "logOdds": tables.sum(terms),
        "undetermined": [tables.sum(own) for own in terms.undetermined],
        "offTheData": OFF_THE_DATA,
        "covariance": tables.covariance(terms.covariance),
        "criticalValues": _packed(_critical_values(terms, level, test_df)),
        "points": scale and {"offset": scale.offset, "perPoint": scale.per_point},
        "inputs": tables.inputs,
        "levelLists": tables.level_lists,
        "parts": tables.parts,
    }


def _critical_values(terms: PlainTerms, level: float, test_df: float) -> Floats:
    """Tabulate the critical value by the share of a variance that is due to gaps, from 0 to 1.

    The script interpolates, and so needs no distribution of its own.
    """
    if not isinstance(terms.covariance, Covariance) or terms.covariance.df_at is None:
        return np.full(2, critical_t(level, test_df))
    df = terms.covariance.df_at(np.linspace(0, 1, N_SHARES))
    return student_arms(level, np.maximum(df, LEAST_DF))


class _Tables:
    """Lists each input, list of levels and part once, in order of first use."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.field_numbers = {field.header: number for number, field in enumerate(fields)}
        self.inputs: list[dict[str, Any]] = []
        self.level_lists: list[list[str]] = []
        self.parts: list[dict[str, Any]] = []
        self._part_numbers: dict[int, int] = {}

    def sum(self, terms: PlainTerms) -> dict[str, Any]:
        products = [
            {"coefficient": product.coefficient, "parts": [*map(self._part, product.parts)]}
            for product in terms.products
        ]
        return {"intercept": terms.intercept, "products": products}

    def covariance(self, own: Covariance | TabledCovariance | None) -> dict[str, Any] | None:
        if own is None:
            return None
        if isinstance(own, Covariance):
            return {
                "centres": own.centres.tolist(),
                "matrix": _packed(own.matrix),
                "fromGaps": None if own.from_gaps is None else _packed(own.from_gaps),
            }
        tables = [
            {
                "places": [*map(self._part, table.places)],
                "shape": table.moves.shape,
                "moves": _packed(table.moves),
            }
            for table in own.tables
        ]
        return {"tables": tables, "lessons": _packed(own.lessons)}

    def _part(self, part: Part) -> int:
        # Two parts of different terms may share a name, so they are told apart by identity.
        if id(part) not in self._part_numbers:
            self._part_numbers[id(part)] = len(self.parts)
            source = _place_in(self.inputs, self._input(part.input))
            self.parts.append({"input": source} | self._shape(part))
        return self._part_numbers[id(part)]

    def _shape(self, part: Part) -> dict[str, Any]:
        if isinstance(part, Amount):
            return {"kind": "amount"}
        if isinstance(part, Levels):
            return {
                "kind": "levels",
                "levels": _place_in(self.level_lists, list(part.values)),
                "nonZero": {i: value for i, value in enumerate(part.values.values()) if value},
                "other": part.other,
                "missing": part.missing,
            }
        return {
            "kind": "pieces",
            "edges": part.edges.tolist(),
            "origins": part.origins.tolist(),
            "coefficients": part.coefficients.tolist(),
            "codes": list(part.codes.items()),
            "missing": part.missing,
        }

    def _input(self, source: Input) -> dict[str, Any]:
        fields = [self.field_numbers[header] for header in headers_of(source)]
        # The range of arithmetic on one column follows from that column's own.
        span = source.span if len(fields) > 1 else None
        return {
            "label": source.label,
            "tree": self._tree(input_tree(source)),
            "fields": fields,
            "range": span and astuple(Range.around(*span)),
        }

    def _tree(self, tree: Arithmetic) -> dict[str, Any]:
        match tree:
            case Value(header):
                return {"field": self.field_numbers[header]}
            case IsLevel(header, level):
                return {"field": self.field_numbers[header], "level": level}
            case Operation(function, operands):
                return {"operation": function.__name__, "operands": [*map(self._tree, operands)]}
        # As text, since JSON has no infinity.
        return {"constant": repr(float(tree)).replace("inf", "Infinity")}


def _place_in(items: list[Any], item: object) -> int:
    if item not in items:
        items.append(item)
    return items.index(item)


def _packed(matrix: Floats) -> str:
    if matrix.size > MOST_CELLS:
        raise LimitError(
            "The model has too many coefficients for a calculator. Leave out the columns that "
            "matter least, and fit it again."
        )
    return base64.b64encode(matrix.astype("<f8").tobytes()).decode()


def _field(field: Field) -> dict[str, Any]:
    entry = field.entry
    listed = (*field.choices, *field.gaps) if field.kind == "choice" else ()
    return {
        "label": field.label,
        "unit": field.unit,
        "kind": field.kind,
        "choices": [
            _value(own.cell) | {"shown": own.label, "isRare": own.is_rare} for own in listed
        ],
        "takesGaps": bool(field.gaps),
        "gapsAreRare": any(gap.is_rare for gap in field.gaps),
        "codes": list(field.codes.items()),
        "strayCodes": _stray_codes(field),
        "range": field.range and astuple(field.range),
        "scale": entry.scale,
        "currency": entry.currency,
        "thousands": entry.thousands,
        "limits": entry.limits,
        "shareOfLimit": SHARE_OF_LIMIT.get(entry.limits or ""),
    }


def _value(cell: Cell) -> dict[str, Any]:
    if isinstance(cell, float) and math.isnan(cell):
        code = float(gap_codes(np.array([cell]))[0])
        return {"isGap": True, "code": None if math.isnan(code) else code}
    level = value_label(cell)
    try:
        number = float(meaning_of(level))
    except ValueError:
        return {"level": level}
    return {"level": level, "number": number} if math.isfinite(number) else {"level": level}


def _stray_codes(field: Field) -> list[float]:
    """List the numbers such as 9999 that ``predict`` refuses, so far are they from the range."""
    entry = field.entry
    if field.kind != "number" or entry.type != "number" or entry.range is None:
        return []
    runs = [digit * n for digit in "6789" for n in range(1, LONGEST_FILLER + 1)]
    endings = ("", "5", "6", "7", "8", "0", "00", "000", ".9", ".99")
    sizes = {float(run + ending) for run in runs for ending in endings}
    fillers = [sign * size for size in sizes for sign in (1, -1) if is_filler(size)]
    numbers = np.unique([*fillers, *NEGATIVE_DIGITS])
    return numbers[stray_codes(numbers, *entry.range)].tolist()
