"""The arithmetic inside a formula, as a plain tree that is computed here or written out."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import FormulaError, unknown
from analysis.inputs.columns import as_numbers, get_column
from analysis.inputs.formulas.expressions import ELEMENTWISE, SUMMARIES
from analysis.inputs.outcome import value_label

OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}


@dataclass(frozen=True)
class Value:
    """A column as numbers. A date is its days since 1970, a duration its days, and true is 1."""

    header: str


@dataclass(frozen=True)
class IsLevel:
    """1 where a column has this level, and otherwise 0."""

    header: str
    level: str


@dataclass(frozen=True)
class Operation:
    """A NumPy function of its operands. A comparison gives 1 or 0, or NaN if an operand is NaN."""

    function: np.ufunc
    operands: tuple["Arithmetic", ...]


Arithmetic = float | Value | IsLevel | Operation
# Takes a summary's name, such as "mean", and what it is of.
Summarize = Callable[[str, ast.expr], float]


def summary_key(name: str, inner: ast.expr) -> str:
    """Name a summary among a factor's constants."""
    return f"{name}({ast.unparse(inner)})"


def arithmetic_of(node: ast.expr, text: str, summarize: Summarize) -> Arithmetic:
    """Turn a parsed expression of the term ``text`` into a tree, with its summaries as numbers."""

    def operation(function: np.ufunc, *operands: ast.expr) -> Operation:
        return Operation(function, tuple(arithmetic_of(own, text, summarize) for own in operands))

    match node:
        case ast.Name(header):
            return Value(header)
        case ast.Constant(value=int() | float() as value):
            return float(np.float64(str(value)))
        case ast.Compare(ast.Name(header), [ast.Eq()], [ast.Constant(value=str() as level)]):
            return IsLevel(header, level)
        case ast.Compare(ast.Name(header), [ast.NotEq()], [ast.Constant(value=str() as level)]):
            return Operation(np.subtract, (1.0, IsLevel(header, level)))
        case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
            return operation(OPERATORS[type(sign)], operand)
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if (
            type(sign) in OPERATORS
        ):
            return operation(OPERATORS[type(sign)], left, right)
        case ast.BoolOp(sign, [first, *rest]):
            second = rest[0] if len(rest) == 1 else ast.BoolOp(sign, rest)
            return operation(OPERATORS[type(sign)], first, second)
        case ast.Call(ast.Name(name), arguments, []) if (
            name in ELEMENTWISE and len(arguments) == ELEMENTWISE[name].nin
        ):
            return operation(ELEMENTWISE[name], *arguments)
        case ast.Call(ast.Name("I"), [inner], []):
            return arithmetic_of(inner, text, summarize)
        case ast.Call(ast.Name(name), [inner], []) if name in SUMMARIES:
            return summarize(name, inner)
        case ast.Call(ast.Name("scale"), [inner], []):
            raw = arithmetic_of(inner, text, summarize)
            centred = Operation(np.subtract, (raw, summarize("mean", inner)))
            return Operation(np.divide, (centred, summarize("sd", inner)))
    raise FormulaError(f"Cannot use {ast.unparse(node)!r} in the term {text!r}.")


@dataclass
class Evaluator:
    """Computes an expression on a frame.

    With ``people`` (the training rows' frequencies), summaries such as ``mean(age)`` are computed
    and kept in ``constants``. Without, they are read from there, so new rows never move them.
    """

    text: str
    data: pd.DataFrame
    constants: dict[str, float]
    people: Floats | None = None

    def values(self, node: ast.expr) -> pd.Series:
        """Give a bare column as it is, and anything else as numbers."""
        if isinstance(node, ast.Name):
            return self._column(node.id)
        with np.errstate(all="ignore"):
            numbers = self._numbers(arithmetic_of(node, self.text, self._summary))
        numbers = np.broadcast_to(numbers, len(self.data))
        return pd.Series(numbers, index=self.data.index, name=self.text)

    def _column(self, header: str) -> pd.Series:
        return get_column(header, self.data, "predictor")

    def _numbers(self, node: Arithmetic) -> Any:
        match node:
            case Value(header):
                return as_numbers(self._column(header))
            case IsLevel(header, level):
                return self._is_level(header, level) * 1.0
            case Operation(function, operands):
                return _apply(function, [self._numbers(operand) for operand in operands])
        return np.float64(node)

    def _is_level(self, header: str, level: str) -> Any:
        codes, found = pd.factorize(self._column(header))
        labels = [value_label(value) for value in found]
        if self.people is not None and level not in labels:
            raise FormulaError(f"In {self.text}: " + unknown("value", level, labels))
        return codes == (labels.index(level) if level in labels else len(labels))

    def _summary(self, name: str, inner: ast.expr) -> float:
        key = summary_key(name, inner)
        if self.people is not None and key not in self.constants:
            self.constants[key] = SUMMARIES[name](as_numbers(self.values(inner)), self.people)
        if key not in self.constants:
            raise FormulaError(f"The model does not hold the value of {key}.")
        return self.constants[key]


def _apply(function: np.ufunc, operands: list[Any]) -> Any:
    answer = function(*operands)
    if answer.dtype == bool:
        # An undefined operand must not pass as "false".
        return np.where(np.isnan(operands[0]) | np.isnan(operands[1]), np.nan, answer)
    return answer
