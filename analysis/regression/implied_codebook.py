"""A codebook for a model that came without one."""

import ast
import math
from collections.abc import Callable, Iterator

import numpy as np

from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.entry import Entry, Mark
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.formulas.factors import LARGEST, Factor
from analysis.inputs.outcome import Outcome

INVERSES: dict[str, Callable[[float], float]] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda power: np.power(10.0, power),
    "log1p": np.expm1,
    "sqrt": np.square,
}


def implied_codebook(encoding: Encoding, outcome: Outcome) -> Codebook:
    """Recover what the terms show of their columns: levels, or the size of an amount."""
    entries = dict.fromkeys(encoding.headers, Entry(type="amount", decimal="."))
    for factor in encoding.factors:
        for name in _compared_with_words(factor.inner):
            entries[name] = Entry(type="text")
    # An amount comes last, since a column that is also a category must then be read as numbers.
    for factor in sorted(encoding.factors, key=lambda factor: not factor.levels):
        if isinstance(factor.inner, ast.Name) and factor.levels:
            entries[factor.variable] = Entry(type="category", levels=factor.levels)
        elif span := _span_of_column(factor):
            entries[factor.columns[0]] = _amount(*span)
    values = (outcome.non_event, outcome.event)
    entries[outcome.name] = Entry(type="category", role="outcome", levels=values)
    return Codebook(columns=entries)


def _span_of_column(factor: Factor) -> tuple[float, float] | None:
    """Give the ends of a factor's one column, where its own ends show them."""
    if factor.levels or not factor.span[1] < LARGEST:
        return None
    match factor.inner:
        case ast.Name():
            return factor.span
        case ast.Call(ast.Name(function), [ast.Name()]) if function in INVERSES:
            with np.errstate(over="ignore"):
                low, high = (float(f"{INVERSES[function](end):.12g}") for end in factor.span)
            return (low, high) if low <= high < LARGEST else None
    return None


def _amount(low: float, high: float) -> Entry:
    # In a column of large whole numbers, 45.000 is no 45.
    is_whole = low.is_integer() and high.is_integer() and high >= 1000
    typical = math.sqrt(max(low, high / 100)) * math.sqrt(high) if high > 0 else None
    decimal: Mark | None = None if is_whole else "."
    return Entry(type="amount", typical=typical, range=(low, high), decimal=decimal)


def _compared_with_words(tree: ast.expr) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Compare(ast.Name(name), _, [ast.Constant(value=str())]):
                yield name
