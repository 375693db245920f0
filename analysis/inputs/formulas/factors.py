"""One factor of a formula (a number, a category or a curve) and what it learnt from its rows."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, FormulaError, LimitError, SettingError, unknown
from analysis.core.limits import MAX_LEVELS
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.columns import as_numbers, name_rows
from analysis.inputs.formulas.arithmetic import Evaluator
from analysis.inputs.formulas.expressions import (
    BASES,
    CATEGORIES,
    OFFSET,
    columns_in,
    function_of,
    parse_expression,
)
from analysis.inputs.formulas.knots import FEWEST_RCS_KNOTS, RCS_OUTER_QUANTILE, ns_knots, rcs_knots
from analysis.inputs.formulas.splines import learn_polynomial, natural_spline, polynomial
from analysis.inputs.outcome import meaning_of, value_label

MAX_CURVE_COLUMNS = 30
RCS_KNOTS = 5
# Squares and their sums must stay within what a float can hold.
LARGEST, SMALLEST_RANGE = 1e100, 1e-100


@dataclass(frozen=True)
class Factor:
    """A factor as plain data, so that it saves as JSON.

    Attributes
    ----------
    text
        The factor as a formula writes it.
    constants
        Summaries of the training rows that its arithmetic uses.
    levels, reference
        A category's levels in order, and the one that the others are compared with.
    span
        A number's lowest and highest training values.
    knots
        A spline's knots, the boundaries included.
    centres, norms
        An orthogonal polynomial's recurrence.
    """

    text: str
    constants: dict[str, float] = field(default_factory=dict)
    levels: tuple[str, ...] = ()
    reference: str = ""
    span: tuple[float, float] = (0.0, 0.0)
    knots: tuple[float, ...] = ()
    centres: tuple[float, ...] = ()
    norms: tuple[float, ...] = ()

    @cached_property
    def tree(self) -> Any:
        """The parsed text."""
        return parse_expression(self.text)

    @cached_property
    def inner(self) -> ast.expr:
        """The expression inside ``factor()``, ``offset()`` or a curve, or else all of it."""
        if function_of(self.tree) not in (*CATEGORIES, *BASES, OFFSET):
            return self.tree
        if not self.tree.args:
            raise FormulaError(f"{self.text} needs a column.")
        return self.tree.args[0]

    @cached_property
    def columns(self) -> list[str]:
        """The headers that it reads."""
        return list(dict.fromkeys(columns_in(self.inner)))

    @property
    def label(self) -> str:
        """Its name in a table: as written, but a bare header without its backticks."""
        return self.tree.id if isinstance(self.tree, ast.Name) else self.text

    @property
    def variable(self) -> str:
        """The name of what goes in: ``age`` for ``ns(age, 3)``, ``rank`` for ``factor(rank)``."""
        if isinstance(self.inner, ast.Name):
            return self.inner.id
        return self.text if self.inner is self.tree else ast.unparse(self.inner)

    @property
    def knots_asked(self) -> int:
        """How many knots a spline's formula asks for. Ties can leave it fewer."""
        options = _curve_options(self)
        inner = len(options["knots"]) if "knots" in options else None
        if function_of(self.tree) == "rcs":
            return inner or int(options.get("size", [RCS_KNOTS])[0])
        return inner + 2 if inner else int(options.get("size", [1])[0]) + 1

    def names(self, *, all_levels: bool = False) -> list[str]:
        """Name its columns in a design matrix."""
        if self.levels:
            return [f"{self.variable}[{self.levels[i]}]" for i in self._coded_levels(all_levels)]
        width = len(self.knots) - 1 if self.knots else len(self.centres)
        return [f"{self.text}[{i + 1}]" for i in range(width)] or [self.label]

    def read(self, data: pd.DataFrame) -> Floats | Ints:
        """Give its numbers, or its level numbers with -1 for a gap or an unseen level."""
        values = Evaluator(self.text, data, self.constants).values(self.inner)
        if not self.levels:
            return as_numbers(values)
        codes, found = pd.factorize(values)
        return self._level_numbers(codes, found)

    def expand(self, values: Any, *, all_levels: bool = False) -> list[Floats | Bools]:
        """Turn what ``read`` gave into design columns."""
        if self.levels:
            return [values == level for level in self._coded_levels(all_levels)]
        if self.knots:
            return list(natural_spline(values, self.knots).T)
        if self.centres:
            return list(polynomial(values, self.centres, self.norms).T)
        return [values]

    def _coded_levels(self, all_levels: bool) -> list[int]:
        return [i for i, level in enumerate(self.levels) if all_levels or level != self.reference]

    def _level_numbers(self, codes: Ints, found: pd.Index) -> Ints:
        numbers = {level: number for number, level in enumerate(self.levels)}
        # Another file may spell a level "yes" for "Yes", or 1 for True.
        meanings = [meaning_of(level) for level in self.levels]
        alike = {word: number for number, word in enumerate(meanings) if meanings.count(word) == 1}
        labels = map(value_label, found)
        return np.array(
            [numbers.get(label, alike.get(meaning_of(label), -1)) for label in labels] + [-1]
        )[codes]


def learn_factor(
    text: str, data: pd.DataFrame, people: Floats, reference: Mapping[str, object]
) -> tuple[Factor, Floats | Ints]:
    """Learn a factor from complete rows. Also give what its ``read`` would."""
    factor = Factor(text)
    values = Evaluator(text, data, factor.constants, people).values(factor.inner).infer_objects()
    function = function_of(factor.tree)
    if function in CATEGORIES:
        if len(factor.tree.args) > 1 or factor.tree.keywords:
            raise FormulaError(
                f"{function}() takes one column, but the formula has {text}. "
                "Choose a reference level with the reference setting."
            )
        return _learn_category(factor, values, reference)
    if isinstance(factor.tree, ast.Name):
        is_number = values.dtype.kind in "iufmM" or _holds_decimals(values)
        if not is_number and values.dtype != "category" and (problem := stray_words(values)):
            raise DataError(problem)
        if not is_number or factor.variable in reference:
            return _learn_category(factor, values, reference)

    numbers = as_numbers(values)
    low, high = float(numbers.min()), float(numbers.max())
    if not -LARGEST < low <= high < LARGEST:
        wrong = ~(np.abs(numbers) < LARGEST)
        problem = "undefined" if np.isnan(low) else f"infinite or beyond {LARGEST:g}"
        raise DataError(
            f"{factor.variable} is {problem} in {name_rows(values, wrong)}. "
            "Mend or blank those values, or change the term."
        )
    if 0 < high - low < SMALLEST_RANGE:
        raise DataError(f"{factor.variable} varies by less than {SMALLEST_RANGE:g}. Rescale it.")
    factor = replace(factor, span=(low, high))
    return (_learn_curve(factor, numbers, people) if function in BASES else factor), numbers


def _holds_decimals(values: pd.Series) -> bool:
    """Databases hand over numbers as Decimal objects."""
    return values.dtype.kind == "O" and pd.api.types.infer_dtype(values) == "decimal"


def _learn_category(
    factor: Factor, values: pd.Series, reference: Mapping[str, object]
) -> tuple[Factor, Ints]:
    codes, found = pd.factorize(values)
    if codes.min() < 0:
        raise DataError(f"{factor.text} is undefined in {name_rows(values, codes < 0)}.")
    if len(found) > MAX_LEVELS:
        raise LimitError(
            f"{factor.variable!r} has {len(found):,} different values, and a category may have "
            f"{MAX_LEVELS} at most. If it is an identifier or free text, leave it out of the "
            "model. If it marks matched sets, use conditional_logistic."
        )
    if values.dtype == "category" or values.dtype.kind != "O":
        ordered = list(found.sort_values())
    else:
        ordered = sorted(found, key=lambda value: (str(value).casefold(), str(value)))
    levels = tuple(dict.fromkeys(map(value_label, ordered)))
    chosen = value_label(reference.get(factor.variable, levels[0]))
    if chosen not in levels:
        raise SettingError(
            f"Reference for {factor.variable!r}: " + unknown("level", chosen, levels)
        )
    factor = replace(factor, levels=levels, reference=chosen)
    return factor, factor._level_numbers(codes, found)


def _learn_curve(factor: Factor, x: Floats, people: Floats) -> Factor:
    function, options = function_of(factor.tree), _curve_options(factor)
    size = options.get("size", [RCS_KNOTS if function == "rcs" else 1])[0]
    allowed = RCS_OUTER_QUANTILE if function == "rcs" else range(1, MAX_CURVE_COLUMNS + 1)
    if size not in allowed or len(options.get("knots", ())) > MAX_CURVE_COLUMNS:
        raise FormulaError(f"The size of {factor.text} must be {min(allowed)} to {max(allowed)}.")
    size = int(size)
    if function == "poly":
        if len(pd.unique(x)) <= size:
            raise DataError(f"{factor.variable} has too few different values for {factor.text}.")
        centres, norms = learn_polynomial(x, people, size)
        return replace(factor, centres=tuple(centres), norms=tuple(norms))

    if function == "rcs":
        knots = options.get("knots") or rcs_knots(x, people, size)
        if "knots" not in options and len(set(knots)) < FEWEST_RCS_KNOTS:
            raise DataError(
                f"{factor.variable} has too few different values for {factor.text}. "
                "Use it as it is or as a category, or give the knots."
            )
    else:
        low, *_, high = options.get("Boundary.knots", factor.span)
        inside = (x >= low) & (x <= high)
        if not inside.any() or not all(low < knot < high for knot in options.get("knots", ())):
            raise FormulaError(
                f"The knots and data of {factor.text} must lie in {low:g} to {high:g}."
            )
        inner = options.get("knots") or ns_knots(x[inside], people[inside], size, low, high)
        if size > 1 and not inner:
            raise DataError(
                f"So many values of {factor.variable} are tied at one end that every knot of "
                f"{factor.text} falls there. Use rcs(), which allows for that, or give the knots."
            )
        knots = [low, *inner, high]
    # Heavy ties can put two quantiles on one value, which leaves the spline a column fewer.
    distinct = sorted(set(map(float, knots)))
    if len(distinct) < 2:
        raise DataError(f"{factor.variable} has too few different values for {factor.text}.")
    return replace(factor, knots=tuple(distinct))


def _curve_options(factor: Factor) -> dict[str, list[float]]:
    """Read a curve's arguments, each as a list of numbers."""
    call, function = factor.tree, function_of(factor.tree)
    names = {
        "ns": {"df": "size", "knots": "knots", "Boundary.knots": "Boundary.knots"},
        "rcs": {"parms": "size", "knots": "knots"},
        "poly": {"degree": "size"},
    }[function]
    options = {}
    given = [(next(iter(names)), node) for node in call.args[1:]]
    for keyword, node in [*given, *((keyword.arg, keyword.value) for keyword in call.keywords)]:
        if keyword not in names:
            raise FormulaError(f"In {factor.text}: " + unknown("argument", keyword, names))
        items = node.args if function_of(node) == "c" else getattr(node, "elts", [node])
        name = "knots" if function == "rcs" and len(items) > 1 else names[keyword]
        try:
            numbers = [float(ast.literal_eval(item)) for item in items]
        except (ValueError, TypeError, OverflowError):
            numbers = []
        wanted = {"size": 1, "Boundary.knots": 2}.get(name, len(items) or 1)
        if len(numbers) != wanted or name in options or not np.isfinite(numbers).all():
            raise FormulaError(f"Cannot read the {keyword} of {factor.text}: give plain numbers.")
        options[name] = numbers
    return options
