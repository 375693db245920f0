"""A linear fit as plain terms."""

import ast
from dataclasses import replace
from itertools import product

import numpy as np

from analysis.core.arrays import Floats
from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.formulas.expressions import TOKEN, tidy
from analysis.inputs.formulas.factors import LARGEST, Factor
from analysis.inputs.formulas.parsing import is_offset
from analysis.models.inference import Inference
from analysis.models.plain_terms import (
    Amount,
    Covariance,
    Input,
    Levels,
    Part,
    Pieces,
    PlainTerms,
    Product,
)
from analysis.models.rubin import PooledInference
from analysis.regression.coefficients import estimates, uncentring
from analysis.regression.fit import LinearFit


def plain_terms_of(fit: LinearFit, inference: Inference | None = None) -> PlainTerms:
    """Give a product for each column of a reduced fit that has an estimate."""
    undetermined = [
        _sum_of(fit.encoding, np.where(own == 0, np.nan, own))
        for own in fit.unidentified @ uncentring(fit.encoding.centres).T
    ]
    values, covariance = estimates(fit).to_numpy(), None
    if inference is not None:
        known = np.flatnonzero(~np.isnan(values))
        matrix = inference.covariance[np.ix_(known, known)]
        covariance = Covariance(fit.encoding.centres[known[1:]], matrix)
        if isinstance(inference, PooledInference):
            from_gaps = matrix - inference.within[np.ix_(known, known)]
            covariance = replace(covariance, from_gaps=from_gaps, df_at=inference.df_at)
    terms = _sum_of(fit.encoding, values)
    return replace(terms, undetermined=tuple(undetermined), covariance=covariance)


def _sum_of(encoding: Encoding, values: Floats) -> PlainTerms:
    """Multiply the raw columns by these values, leaving out those that are NaN."""
    products = []
    for term, columns in zip(encoding.terms, encoding.term_columns, strict=True):
        parts = [_parts(*pair) for pair in zip(term.factors, term.all_levels, strict=True)]
        # As in the design matrix, the first factor varies fastest.
        for column, own in zip(columns, product(*parts[::-1]), strict=True):
            if not np.isnan(values[column]):
                products.append(Product(term.label, float(values[column]), own[::-1]))
    return PlainTerms(float(np.nan_to_num(values[0])), tuple(products))


def _parts(factor: Factor, all_levels: bool) -> list[Part]:
    names = factor.names(all_levels=all_levels)
    # A published model has no training rows, and so no bounds.
    has_span = not factor.levels and factor.span[1] < LARGEST
    span = factor.span if has_span else None
    source = Input(factor.variable, _inner_text(factor), factor.constants, span)
    if factor.levels:
        indicators = factor.expand(np.arange(len(factor.levels)), all_levels=all_levels)
        return [
            Levels(name, source, dict(zip(factor.levels, map(float, values), strict=True)))
            for name, values in zip(names, indicators, strict=True)
        ]
    if factor.knots:
        return _spline_parts(factor, source)
    if factor.centres:
        return _polynomial_parts(factor, source)
    if is_offset((factor.text,)):
        is_whole = isinstance(factor.inner, ast.Name | ast.Call)
        return [Amount(source.text if is_whole else f"({source.text})", source)]
    return [Amount(names[0], source)]


def _inner_text(factor: Factor) -> str:
    """Give what goes into a category or a curve, as a formula writes it."""
    if factor.inner is factor.tree:
        return factor.text
    tokens, depth = list(TOKEN.finditer(factor.text))[2:], 0
    for end, token in enumerate(tokens):
        if depth == 0 and token[0] in (",", ")"):
            return tidy(tokens[:end])
        depth += {"(": 1, ")": -1}.get(token[0], 0)
    return factor.text


def _spline_parts(factor: Factor, source: Input) -> list[Part]:
    """A natural spline is fixed by its values at the knots, and is straight beyond them."""
    from scipy.interpolate import CubicSpline

    knots, parts = np.array(factor.knots), list[Part]()
    for name, values in zip(factor.names(), factor.expand(knots), strict=True):
        spline = CubicSpline(knots, values, bc_type="natural")
        below, above = ([spline(end), spline(end, 1), 0, 0] for end in knots[[0, -1]])
        pieces = np.vstack([below, spline.c[::-1].T, above])
        parts.append(Pieces(name, source, knots, np.r_[knots[0], knots], pieces, smoothness=3))
    return parts


def _polynomial_parts(factor: Factor, source: Input) -> list[Part]:
    """A polynomial is fixed by its values at one more point than its degree."""
    (low, high), degree = factor.span, len(factor.centres)
    middle, half = (low + high) / 2, (high - low) / 2
    points = np.polynomial.chebyshev.chebpts1(degree + 1)
    values = np.array(factor.expand(middle + half * points), np.float64).T
    powers = np.linalg.solve(np.vander(points, increasing=True), values).T
    powers = np.tril(powers, 1) / half ** np.arange(degree + 1)
    return [
        Pieces(name, source, np.zeros(0), np.array([middle]), own[None])
        for name, own in zip(factor.names(), powers, strict=True)
    ]
