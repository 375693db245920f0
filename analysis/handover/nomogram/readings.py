"""A model's log-odds as a sum of readings, each taken along one column."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import LimitError, SettingError, listing, unknown
from analysis.handover.arithmetic import input_tree, leaves
from analysis.handover.evaluation import sum_of
from analysis.handover.fields import Cell, Choice, Field, headers_of
from analysis.inputs.columns import as_numbers
from analysis.inputs.formulas.arithmetic import Arithmetic, Operation, Value
from analysis.inputs.outcome import meaning_of, value_label
from analysis.models.plain_terms import OFF_THE_DATA, Levels, Part, Pieces, PlainTerms, Product

MOST_COMBINATIONS = 40
# A coefficient this small beside the largest of its sum is left by rounding.
ROUNDING = 1e-9
# For ``column <test> number``: whether the number itself goes with what is above it.
SIDES: dict[np.ufunc, tuple[bool, ...]] = {
    np.less: (True,),
    np.greater_equal: (True,),
    np.greater: (False,),
    np.less_equal: (False,),
    np.equal: (True, False),
    np.not_equal: (True, False),
}


@dataclass(frozen=True)
class Stretch:
    """Numbers over which a reading has no jump. An open end is not among them."""

    low: float
    high: float
    low_is_open: bool = False
    high_is_open: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest number that it holds."""
        low = math.nextafter(self.low, math.inf) if self.low_is_open else self.low
        high = math.nextafter(self.high, -math.inf) if self.high_is_open else self.high
        return low, high


@dataclass(frozen=True, eq=False)
class Reading:
    """What some terms add to the log-odds along one column, with their other columns held.

    Attributes
    ----------
    group
        The columns of those terms. A person takes one reading in each group.
    held
        The other columns' values.
    stretches, choices
        The column's numbers, and its values that have names.
    stated
        The numbers that the user asked to have marked, if any.
    """

    group: tuple[str, ...]
    field: Field
    held: tuple[tuple[Field, Choice], ...]
    terms: PlainTerms
    stretches: tuple[Stretch, ...]
    choices: tuple[Choice, ...]
    stated: tuple[float, ...]

    def at(self, cells: Sequence[Cell] | Floats) -> Floats:
        """Give the log-odds at some of the column's values, or NaN where there are none."""
        rows = pd.DataFrame({self.field.header: cells})
        for field, choice in self.held:
            rows[field.header] = choice.cell
        values = sum_of(self.terms, rows)
        for own in self.terms.undetermined:
            values[~(np.abs(sum_of(own, rows)) <= OFF_THE_DATA)] = np.nan
        return values

    @property
    def knots(self) -> list[float]:
        """Where its curve may have a corner."""
        return [edge for part in self._pieces for edge in part.edges]

    def bin_label(self, value: float) -> str | None:
        """Give a card's own name for the bin that holds a number."""
        bins = next((part for part in self._pieces if part.labels), None)
        return bins.labels[bins.edges.searchsorted(value, "right")] if bins else None

    @property
    def _pieces(self) -> list[Pieces]:
        pieces = [part for part in self.terms.parts if isinstance(part, Pieces)]
        return [part for part in pieces if input_tree(part.input) == Value(self.field.header)]


def readings_of(terms: PlainTerms, fields: Sequence[Field], at: Mapping[str, Any]) -> list[Reading]:
    """Give a reading for each column, or for each combination of those that it interacts with."""
    by_header = {field.header: field for field in fields}
    if wrong := [header for header in at if header not in by_header]:
        raise SettingError("In at: " + unknown("predictor", wrong[0], by_header))
    stated = {header: _stated(by_header[header], values) for header, values in at.items()}
    constraints = [_without_rounding(own) for own in terms.undetermined]
    readings = []
    for group, products in _groups(terms, list(by_header)).items():
        within = [own for own in constraints if _columns(own.products) <= set(group)]
        own_terms = PlainTerms(0.0, tuple(products), undetermined=tuple(within))
        along, *others = _in_reading_order([by_header[header] for header in group], stated)
        options = [stated.get(other.header) or _named(other) for other in others]
        if math.prod(map(len, options)) > MOST_COMBINATIONS:
            raise LimitError(
                f"A nomogram would need over {MOST_COMBINATIONS} scales for {' × '.join(group)}. "
                "Choose some of their values with at, or use the calculator."
            )
        numbers, choices, stretches = list[float](), _named(along), list[Stretch]()
        if along.kind == "choice":
            choices = stated.get(along.header, choices)
        else:
            numbers = sorted({float(own.cell) for own in stated.get(along.header, ())})
            stretches = _stretches(along, own_terms, numbers)
        readings += [
            Reading(
                group,
                along,
                tuple(zip(others, held, strict=True)),
                own_terms,
                tuple(stretches),
                choices,
                tuple(numbers),
            )
            for held in product(*options)
        ]
    return readings


def _columns(products: Sequence[Product]) -> set[str]:
    return {header for own in products for part in own.parts for header in headers_of(part.input)}


def _without_rounding(terms: PlainTerms) -> PlainTerms:
    largest = max((abs(own.coefficient) for own in terms.products), default=0)
    kept = [own for own in terms.products if abs(own.coefficient) > ROUNDING * largest]
    return replace(terms, products=tuple(kept))


def _groups(terms: PlainTerms, order: list[str]) -> dict[tuple[str, ...], list[Product]]:
    """Put each product with the first of the largest sets of columns that hold its own."""
    columns = [frozenset(_columns([own])) for own in terms.products]
    distinct = list(dict.fromkeys(columns))
    largest = [own for own in distinct if not any(own < other for other in distinct)]
    groups: dict[tuple[str, ...], list[Product]] = {}
    for own, its_columns in zip(terms.products, columns, strict=True):
        home = next(group for group in largest if its_columns <= group)
        groups.setdefault(tuple(sorted(home, key=order.index)), []).append(own)
    return groups


def _in_reading_order(fields: list[Field], stated: Mapping[str, object]) -> list[Field]:
    """Put first the column along which the scales run: a number, or else the longest list."""
    free = [field for field in fields if field.kind != "choice" and field.header not in stated]
    if len(free) > 1:
        names = [field.header for field in free]
        raise SettingError(
            f"A nomogram cannot draw {' × '.join(names)}, in which numbers act together. Give a "
            f"few values of {listing(names[1:])} with at, or use the calculator."
        )
    numbers = free or [field for field in fields if field.kind != "choice"]
    along = numbers[0] if numbers else max(fields, key=lambda field: len(field.choices))
    return [along, *(field for field in fields if field is not along)]


def _named(field: Field) -> tuple[Choice, ...]:
    """Give the named values that the development rows had."""
    return tuple(choice for choice in (*field.choices, *field.gaps) if not choice.is_unseen)


def _stated(field: Field, given: Any) -> tuple[Choice, ...]:
    values = list(given) if pd.api.types.is_list_like(given) else [given]
    if not values:
        raise SettingError(f"In at, give at least one value of {field.header}.")
    if field.kind == "choice":
        known = {meaning_of(value_label(choice.cell)): choice for choice in field.choices}
        if wrong := [value for value in values if meaning_of(value_label(value)) not in known]:
            levels = [value_label(choice.cell) for choice in field.choices]
            raise SettingError(f"In at, for {field.header}: {unknown('level', wrong[0], levels)}")
        return tuple(dict.fromkeys(known[meaning_of(value_label(value))] for value in values))
    cells = pd.Series(values, name=field.header)
    if field.kind == "date":
        cells = pd.to_datetime(cells.astype(str), format="ISO8601", errors="coerce")
    numbers = as_numbers(cells)
    if not np.isfinite(numbers).all():
        kind = "dates such as 2024-01-31" if field.kind == "date" else "finite numbers"
        raise SettingError(f"In at, the values of {field.header} must be {kind}.")
    return tuple(Choice(field.write(number), number) for number in np.unique(numbers).tolist())


def _stretches(field: Field, terms: PlainTerms, stated: list[float]) -> list[Stretch]:
    """Part a column's range at the jumps."""
    if stated:
        low, high = stated[0], stated[-1]
    elif field.range:
        low, high = field.range.low, field.range.high
    else:
        raise SettingError(
            f"The model does not record the range of {field.header}, which a nomogram needs. "
            "Give its lowest and highest values with at."
        )
    jumps = {jump for part in terms.parts for jump in _jumps(part, field.header)}
    # Each bound is a number and whether it lies just above that number.
    inner = sorted((number, not goes_up) for number, goes_up in jumps)
    bounds = [(low, False), *(own for own in inner if (low, False) < own < (high, True))]
    return [
        Stretch(start, end, starts_above, not ends_above)
        for (start, starts_above), (end, ends_above) in pairwise([*bounds, (high, True)])
    ]


def _jumps(part: Part, header: str) -> Iterator[tuple[float, bool]]:
    """Yield each number at which a part jumps, and whether it goes with those above it."""
    tree = input_tree(part.input)
    if Value(header) not in leaves(tree):
        return
    has_steps = isinstance(part, Pieces) and not part.smoothness and len(part.edges) > 0
    is_test = isinstance(tree, Operation) and tree.function in (
        *SIDES,
        np.logical_and,
        np.logical_or,
    )
    if isinstance(part, Pieces) and has_steps and tree == Value(header):
        yield from ((float(edge), True) for edge in part.edges)
    elif has_steps or (isinstance(part, Levels) and not is_test):
        raise _undrawable(part)
    yield from _tests(tree, header, part)


def _tests(tree: Arithmetic, header: str, part: Part) -> Iterator[tuple[float, bool]]:
    if not isinstance(tree, Operation) or Value(header) not in leaves(tree):
        return
    if tree.function not in SIDES:
        for operand in tree.operands:
            yield from _tests(operand, header, part)
        return
    for column, other, is_turned in ((*tree.operands, False), (*tree.operands[::-1], True)):
        number = _constant(other)
        if column == Value(header) and number is not None:
            yield from ((number, goes_up != is_turned) for goes_up in SIDES[tree.function])
            return
    raise _undrawable(part)


def _constant(tree: Any) -> float | None:
    if isinstance(tree, Operation):
        operands = [_constant(operand) for operand in tree.operands]
        return None if None in operands else float(tree.function(*operands))
    return tree if isinstance(tree, float) else None


def _undrawable(part: Part) -> SettingError:
    return SettingError(
        f"A nomogram cannot place the steps of {part.input.label}. Add it to the data as a column, "
        "or use the calculator."
    )
