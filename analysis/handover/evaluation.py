"""Plain terms, computed for some rows whose cells are already as the model reads them."""

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.columns import as_numbers
from analysis.inputs.formulas.arithmetic import Evaluator
from analysis.inputs.formulas.expressions import parse_expression
from analysis.inputs.outcome import value_label
from analysis.models.plain_terms import Amount, Levels, Part, Pieces, PlainTerms


def sum_of(terms: PlainTerms, rows: pd.DataFrame) -> Floats:
    """Give the intercept plus the products, with NaN for a row that has no value."""
    total = np.full(len(rows), terms.intercept)
    for product in terms.products:
        total += product.coefficient * np.prod([_value(p, rows) for p in product.parts], axis=0)
    return total


def _value(part: Part, rows: pd.DataFrame) -> Floats:
    source = part.input
    cells = Evaluator(source.text, rows, dict(source.constants)).values(
        parse_expression(source.text)
    )
    if isinstance(part, Levels):
        places, found = pd.factorize(cells)
        values = [part.values.get(value_label(level), part.other) for level in found]
        return np.array([*values, part.missing], dtype=np.float64)[places]
    numbers = as_numbers(cells)
    finite = np.where(np.isinf(numbers), np.nan, numbers)
    return finite if isinstance(part, Amount) else _of_pieces(part, finite)


def _of_pieces(part: Pieces, numbers: Floats) -> Floats:
    piece = np.searchsorted(part.edges, numbers, side="right")
    values = np.polynomial.polynomial.polyval(
        numbers - part.origins[piece], part.coefficients[piece].T, tensor=False
    )
    values[np.isnan(numbers)] = np.nan if part.missing is None else part.missing
    for code, value in part.codes.items():
        values[gap_codes(numbers) == code] = value
    return np.asarray(values, np.float64)
