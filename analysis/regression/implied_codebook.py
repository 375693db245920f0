"""A codebook for a model that came without one."""

import ast
import math
from collections.abc import Iterator

from analysis.inputs.codebook.amounts import LARGEST_FRACTION
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.entry import Entry, Mark
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.formulas.factors import LARGEST
from analysis.inputs.outcome import Outcome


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
        elif isinstance(factor.inner, ast.Name) and factor.span[1] < LARGEST:
            low, high = factor.span
            # In a column of large whole numbers, 45.000 is no 45.
            is_whole = low.is_integer() and high.is_integer() and high >= 1000
            typical = math.sqrt(max(low, high / 100)) * math.sqrt(high) if high > 0 else None
            decimal: Mark | None = None if is_whole else "."
            entry = Entry(type="amount", typical=typical, decimal=decimal)
            is_fraction = max(-low, high) <= LARGEST_FRACTION
            entries[factor.variable] = entry.but(scale="fraction") if is_fraction else entry
    values = (outcome.non_event, outcome.event)
    entries[outcome.name] = Entry(type="category", role="outcome", levels=values)
    return Codebook(columns=entries)


def _compared_with_words(tree: ast.expr) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Compare(ast.Name(name), _, [ast.Constant(value=str())]):
                yield name
