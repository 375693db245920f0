"""A model as a program: checks that leave a row without a risk, and then a sum."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import pandas as pd

from analysis.core.errors import SettingError, listing
from analysis.handover.arithmetic import input_tree, leaves
from analysis.handover.code.columns import NumberColumn, TextColumn, number_keys
from analysis.handover.code.expressions import (
    Among,
    Check,
    Compare,
    Expression,
    IsBlank,
    Lookup,
    Row,
    Text,
    call,
)
from analysis.handover.code.inputs import HUGE, LARGEST_EXPONENT, InputWriter
from analysis.handover.code.tables import merged
from analysis.handover.plain_model import PlainModel
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.formulas.arithmetic import IsLevel, Value
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.disguise import POOLED
from analysis.models.plain_terms import (
    OFF_THE_DATA,
    Amount,
    Input,
    Levels,
    Part,
    Pieces,
    PlainTerms,
    PointScale,
)

MISSING = "(missing)"
# Databases limit an expression's depth, so a longer sum is bracketed in halves.
LONGEST_CHAIN = 100


@dataclass(frozen=True)
class Summand:
    """A term's share of the sum: the product of its factors."""

    term: str
    factors: tuple[Expression, ...]

    @property
    def value(self) -> Expression:
        """The product."""
        return reduce(lambda left, right: call(np.multiply, left, right), self.factors)


@dataclass(frozen=True, eq=False)
class Program:
    """What each language's writer is given.

    The sum of ``constant`` and the summands is the log-odds or, with ``points``, a card's total.
    """

    model: PlainModel
    columns: dict[str, NumberColumn | TextColumn]
    checks: tuple[Check, ...]
    constant: float
    summands: tuple[Summand, ...]
    points: PointScale | None

    def probability(self, total: Expression) -> Expression:
        """Give the risk for the sum."""
        if self.points:
            total = call(np.multiply, self.points.per_point, total)
            total = call(np.add, self.points.offset, total)
        held = call(np.minimum, call(np.maximum, total, -LARGEST_EXPONENT), LARGEST_EXPONENT)
        odds_against = call(np.exp, call(np.multiply, -1.0, held))
        return call(np.divide, 1.0, call(np.add, 1.0, odds_against))


def write_program(
    model: PlainModel, rare_levels: pd.DataFrame | None = None, *, complete_rows_only: bool = False
) -> Program:
    """Lower a model. ``rare_levels`` holds the levels that it knows only by their digests."""
    columns = {header: _column(model, header, rare_levels) for header in model.headers}
    writer, points = _Writer(model, columns), model.terms.points
    summands = tuple(writer.summands(model.terms))
    for own in model.terms.undetermined:
        size = call(np.abs, _total([own.intercept, *(s.value for s in writer.summands(own))]))
        reason = "the training rows had no such combination of values"
        writer.checks.append(Check(Compare(np.greater, size, OFF_THE_DATA), reason))
    if model.takes_gaps and writer.required and not complete_rows_only:
        raise SettingError(
            f"{model.name} fills a gap in {listing(writer.required)} from a row's other values, "
            "which cannot be exported. With complete_rows_only (--complete-rows-only), it is "
            "exported to give no risk for a row with such a gap."
        )
    required = writer.required if model.takes_gaps else model.headers
    gaps = [check for header in required for check in _gap_checks(columns[header])]
    unreadable = [check for column in columns.values() for check in column.unreadable()]
    numbers = [own for own in map(columns.get, required) if isinstance(own, NumberColumn)]
    unreadable += [_is_infinite(own) for own in numbers if not own.subject.is_date]
    constant = model.terms.intercept
    if points:
        constant = float(points.points(constant - points.offset))
    checks = tuple(dict.fromkeys([*gaps, *unreadable, *writer.checks]))
    return Program(model, columns, checks, constant, summands, points)


def _total(values: list[Expression]) -> Expression:
    if len(values) > LONGEST_CHAIN:
        values = [_total(values[: len(values) // 2]), _total(values[len(values) // 2 :])]
    return reduce(lambda left, right: call(np.add, left, right), values)


def _gap_checks(column: NumberColumn | TextColumn) -> Iterator[Check]:
    reason = f"{column.header} is missing"
    yield Check(IsBlank(column.subject), reason)
    if column.gaps:
        yield Check(Among(column.subject, column.gaps), reason)


def _is_infinite(column: NumberColumn) -> Check:
    size = call(np.abs, column.subject)
    return Check(Compare(np.greater, size, HUGE), f"{column.header} is infinite or undefined")


def _column(
    model: PlainModel, header: str, rare_levels: pd.DataFrame | None
) -> NumberColumn | TextColumn:
    entry = model.codebook.columns.get(header, Entry())
    if entry.type == "duration":
        raise SettingError(
            f"{header!r} cannot be exported: programs store durations in too many ways. "
            "Turn it into a number, such as days, and fit again."
        )
    texts = dict.fromkeys(_levels_of(model.terms, header))
    if entry.type in ("number", "amount", "date") or (entry.type is None and not texts):
        return NumberColumn(header, entry)
    hidden = [
        text for text in texts if text in model.disguise.placeholders.get(header, {}).values()
    ]
    if hidden and rare_levels is not None:
        found = model.codebook.read(rare_levels, [header]).data[header].dropna().unique()
        known = {model.disguise.label(header, text): text for text in map(value_label, found)}
        texts = dict.fromkeys(known.get(text, text) if text in hidden else text for text in texts)
        hidden = [text for text in hidden if text not in known]
    if set(hidden) - {POOLED}:
        raise SettingError(
            f"{header!r} has levels that fewer than five subjects hold, and an export would have "
            "to name them. If they may be shown, give the data that the model was fitted to as "
            "name_rare_levels (--name-rare-levels FILE). Or merge them, and fit again."
        )
    return TextColumn(header, entry, tuple(texts), model.disguise)


def _levels_of(terms: PlainTerms, header: str) -> Iterator[str]:
    for part in (part for own in (terms, *terms.undetermined) for part in own.parts):
        tree = input_tree(part.input)
        if isinstance(part, Levels) and tree == Value(header):
            yield from part.values
        for leaf in leaves(tree):
            if isinstance(leaf, IsLevel) and leaf.header == header:
                yield leaf.level


@dataclass
class _Writer:
    """Writes parts, and gathers the checks that they need and the columns that may have no gap."""

    model: PlainModel
    columns: dict[str, NumberColumn | TextColumn]
    checks: list[Check] = field(default_factory=list)
    required: dict[str, None] = field(default_factory=dict)

    def summands(self, terms: PlainTerms) -> Iterator[Summand]:
        for product in merged(terms.products):
            factors = [self._part(part) for part in product.parts]
            if terms.points:
                factors = [_in_points(factor, terms.points) for factor in factors]
            if product.coefficient != 1:
                factors.insert(0, product.coefficient)
            yield Summand(product.term, tuple(factors))

    def _part(self, part: Part) -> Expression:
        tree = input_tree(part.input)
        column = self.columns[tree.header] if isinstance(tree, Value) else None
        missing = None if isinstance(part, Amount) or column is None else part.missing
        if missing is None:
            self.required |= dict.fromkeys(leaf.header for leaf in leaves(tree))
        if isinstance(part, Amount):
            return self._input(part.input)
        if isinstance(part, Levels):
            lookup = self._levels(part, column)
        else:
            rows = [Row(value_label(code), (code,), value) for code, value in part.codes.items()]
            lookup = Lookup(part.name, self._input(part.input), None, tuple(rows), part)
        if column is None or missing is None:
            return lookup
        return _with_gaps(lookup, column, missing)

    def _input(self, source: Input) -> Expression:
        writer = InputWriter(source.label, self.columns.__getitem__)
        value = writer.write(input_tree(source))
        reason = f"{source.label} is infinite or undefined"
        self.checks += [Check(test, reason) for test in writer.undefined]
        return value

    def _levels(self, part: Levels, column: NumberColumn | TextColumn | None) -> Lookup:
        values, other = dict(part.values), part.other
        subject: Expression | Text = column.subject if column else self._input(part.input)
        if column and column.header in self.model.disguise.common:
            other = values.pop(POOLED, other)
        keys = column.keys if column else number_keys
        rows = tuple(Row(level, keys(level), values[level]) for level in values if keys(level))
        if other is None:
            known: tuple = tuple(key for row in rows for key in row.keys)
            if column and part.missing is not None:
                known += ("", *column.gaps) if isinstance(subject, Text) else column.gaps
            reason = f"{part.input.label} has a level that the model has not seen"
            self.checks.append(Check(Among(subject, known, negated=True), reason))
        return Lookup(part.name, subject, None, rows, other or 0.0, other is not None)


def _with_gaps(lookup: Lookup, column: NumberColumn | TextColumn, missing: float) -> Lookup:
    """Give the value for gaps to an empty cell, and to each code that has none of its own."""
    taken = {key for row in lookup.rows for key in row.keys}
    keys: tuple = tuple(key for key in column.gaps if key not in taken)
    rows = [Row(MISSING, keys, missing)] if keys else []
    if lookup.subject == column.subject:
        return replace(lookup, blank=missing, rows=(*rows, *lookup.rows))
    # A curve of true and false is a table of their two values.
    assert isinstance(lookup.otherwise, Pieces)
    rows += [
        Row(level, column.keys(level), _value_at(lookup.otherwise, amount))
        for amount, level in enumerate(["False", "True"])
    ]
    return Lookup(lookup.name, column.subject, missing, tuple(rows), 0.0, takes_others=False)


def _value_at(curve: Pieces, amount: float) -> float:
    piece = np.searchsorted(curve.edges, amount, side="right")
    return float(np.polyval(curve.coefficients[piece, ::-1], amount - curve.origins[piece]))


def _in_points(part: Expression, scale: PointScale) -> Lookup:
    assert isinstance(part, Lookup)

    def points(value: float) -> float:
        return float(scale.points(value))

    otherwise = part.otherwise
    return replace(
        part,
        blank=None if part.blank is None else points(part.blank),
        rows=tuple(replace(row, value=points(row.value)) for row in part.rows),
        otherwise=(
            replace(otherwise, coefficients=np.vectorize(points)(otherwise.coefficients))
            if isinstance(otherwise, Pieces)
            else points(otherwise)
        ),
    )
