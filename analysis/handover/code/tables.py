"""A term's indicators as one table, and its spline's columns as one curve."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from analysis.models.plain_terms import Amount, Levels, Part, Pieces, Product


def merged(products: Sequence[Product]) -> list[Product]:
    """Add up the products of each term that differ in one part alone."""
    terms = [list(own) for _, own in groupby(products, lambda product: product.term)]
    return [product for own in terms for product in _merged_term(own)]


def _merged_term(products: list[Product]) -> list[Product]:
    candidates = [products]
    for place, part in enumerate(products[0].parts):
        if isinstance(part, Amount) or not all(_can_add(part, own, place) for own in products):
            continue
        alike: dict[tuple[str, ...], list[Product]] = {}
        for own in products:
            others = own.parts[:place] + own.parts[place + 1 :]
            alike.setdefault(tuple(other.name for other in others), []).append(own)
        candidates.insert(0, [_sum(own, place) for own in alike.values()])
    return min(candidates, key=len)


def _can_add(part: Part, product: Product, place: int) -> bool:
    other = product.parts[place] if place < len(product.parts) else None
    if other is None or other.input != part.input:
        return False
    if isinstance(part, Levels) and isinstance(other, Levels):
        return part.values.keys() == other.values.keys()
    return (
        isinstance(part, Pieces)
        and isinstance(other, Pieces)
        and np.array_equal(part.edges, other.edges)
        and np.array_equal(part.origins, other.origins)
        and part.coefficients.shape == other.coefficients.shape
        and part.codes.keys() == other.codes.keys()
    )


def _sum(products: list[Product], place: int) -> Product:
    first = products[0]
    parts: list = [product.parts[place] for product in products]
    weights = [product.coefficient for product in products]

    def total(values: list) -> Any:
        return None if None in values else float(np.dot(weights, values))

    name = first.term if len(first.parts) == 1 else f"{parts[0].input.label}, in {first.term}"
    whole = replace(parts[0], name=name, missing=total([part.missing for part in parts]))
    if isinstance(whole, Levels):
        values = {level: total([part.values[level] for part in parts]) for level in whole.values}
        whole = replace(whole, values=values, other=total([part.other for part in parts]))
    else:
        whole = replace(
            whole,
            coefficients=np.tensordot(weights, [part.coefficients for part in parts], 1),
            codes={code: total([part.codes[code] for part in parts]) for code in whole.codes},
        )
    return Product(first.term, 1.0, (*first.parts[:place], whole, *first.parts[place + 1 :]))
