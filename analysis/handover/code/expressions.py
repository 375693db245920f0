"""The few expressions in which a model is written, whatever the language.

None is ever computed from a gap or outside its domain, since languages differ in just those cases.
"""

from dataclasses import dataclass

import numpy as np

from analysis.models.plain_terms import Pieces


@dataclass(frozen=True)
class Number:
    """A column of numbers, or of dates as their days since 1970."""

    header: str
    is_date: bool = False


@dataclass(frozen=True)
class Text:
    """A column as text, without outer spaces and, unless ``case_matters``, in lower case."""

    header: str
    case_matters: bool = False


@dataclass(frozen=True)
class Written:
    """A value that a writer has already put in its own language."""

    text: str


@dataclass(frozen=True)
class Call:
    """A NumPy function. None of the comparisons, which are tests."""

    function: np.ufunc
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class If:
    """One of two values."""

    test: "Test"
    then: "Expression"
    otherwise: "Expression"


Keys = tuple[str, ...] | tuple[float, ...]


@dataclass(frozen=True)
class Row:
    """The value of a level or a code, and the ways in which a column may hold it."""

    label: str
    keys: Keys
    value: float


@dataclass(frozen=True, eq=False)
class Lookup:
    """A value found in a table: that of an empty cell, or of a row, or else ``otherwise``.

    Unless it ``takes_others``, a check has made sure that one of the rows is found.
    """

    name: str
    subject: "Expression | Text"
    blank: float | None
    rows: tuple[Row, ...]
    otherwise: float | Pieces
    takes_others: bool = True


@dataclass(frozen=True)
class IsBlank:
    """Whether a cell is empty."""

    column: Number | Text


@dataclass(frozen=True)
class IsUnreadable:
    """Whether a cell holds something that is neither a gap nor of the column's kind."""

    column: Number


@dataclass(frozen=True)
class Among:
    """Whether a value is one of some keys or, with ``negated``, none of them."""

    subject: "Expression | Text"
    keys: Keys
    negated: bool = False


@dataclass(frozen=True)
class Compare:
    """A NumPy comparison."""

    function: np.ufunc
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Both:
    """Whether two tests hold."""

    first: "Test"
    second: "Test"


Expression = float | Number | Written | Call | If | Lookup
Test = IsBlank | IsUnreadable | Among | Compare | Both


@dataclass(frozen=True)
class Check:
    """A row that meets the test has no risk. The test may rely on every earlier check."""

    test: Test
    reason: str


SIGNS: dict[np.ufunc, str] = {
    np.add: "+",
    np.subtract: "-",
    np.multiply: "*",
    np.divide: "/",
    np.less: "<",
    np.less_equal: "<=",
    np.greater: ">",
    np.greater_equal: ">=",
    np.equal: "=",
    np.not_equal: "<>",
}


def call(function: np.ufunc, *operands: Expression) -> Expression:
    """Apply a function, at once if all its operands are known."""
    if all(isinstance(operand, float) for operand in operands):
        return float(function(*operands))
    return Call(function, operands)


def cases(choice: If | Lookup) -> tuple[list[tuple[Test, Expression]], Expression]:
    """Write a choice out as tests in order, each with its value, and the value if none holds."""
    if isinstance(choice, If):
        return [(choice.test, choice.then)], choice.otherwise
    subject, pieces = choice.subject, choice.otherwise
    branches: list[tuple[Test, Expression]] = []
    if choice.blank is not None:
        assert isinstance(subject, Number | Text)
        branches.append((IsBlank(subject), choice.blank))
    branches += [(Among(subject, row.keys), row.value) for row in choice.rows]
    if not isinstance(pieces, Pieces):
        return branches, pieces
    assert not isinstance(subject, Text)
    values = [
        _polynomial(subject, origin, own)
        for origin, own in zip(pieces.origins.tolist(), pieces.coefficients.tolist(), strict=True)
    ]
    below = [Compare(np.less, subject, edge) for edge in pieces.edges.tolist()]
    return [*branches, *zip(below, values, strict=False)], values[-1]


def _polynomial(x: Expression, origin: float, coefficients: list[float]) -> Expression:
    """Use Horner's rule."""
    first, *rest = map(float, coefficients)
    if not any(rest):
        return first
    distance = call(np.subtract, x, float(origin)) if origin else x
    higher = call(np.multiply, distance, _polynomial(x, origin, rest))
    return call(np.add, first, higher) if first else higher


def needs_brackets(operand: Expression, parent: Call, position: int) -> bool:
    """Tell whether an operand of +, -, * or / would otherwise be computed in another order."""
    if isinstance(operand, float):
        return operand < 0 and position > 0
    if not isinstance(operand, Call) or operand.function not in SIGNS:
        return False
    is_sum, in_sum = (own.function in (np.add, np.subtract) for own in (operand, parent))
    return position > 0 if is_sum == in_sum else is_sum
