"""What a model remembers of its training rows in order to turn any frame into a design matrix."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import LimitError
from analysis.core.limits import MAX_DESIGN_CELLS, MAX_DESIGN_COLUMNS
from analysis.inputs.columns import get_column
from analysis.inputs.formulas.factors import Factor, learn_factor
from analysis.inputs.formulas.parsing import Term, is_offset
from analysis.kernels.blas import one_thread
from analysis.kernels.threads import map_parts

INTERCEPT = "Intercept"
# Any middling value serves as a centre, so it is taken from this many rows at most.
CENTRE_SAMPLE = 501


@dataclass(frozen=True)
class EncodedTerm:
    """A term's factors, and for each of its columns the value that is subtracted from it.

    Centring keeps the digits of a column such as a timestamp. ``all_levels`` marks each category
    that has no reference level here because, as in R, the model lacks the term below this one.
    """

    factors: tuple[Factor, ...]
    all_levels: tuple[bool, ...]
    centres: tuple[float, ...] = ()

    @property
    def label(self) -> str:
        """Its name in a table."""
        return ":".join(factor.label for factor in self.factors)

    @property
    def source(self) -> Term:
        """Its factors as a formula writes them."""
        return tuple(factor.text for factor in self.factors)

    @property
    def width(self) -> int:
        """Its number of columns."""
        return prod(len(names) for names in self.factor_names())

    def contains(self, other: "EncodedTerm") -> bool:
        """Tell whether this is an interaction of ``other`` with something more."""
        return set(other.source) < set(self.source)

    def factor_names(self) -> list[list[str]]:
        """Name each factor's columns."""
        return [
            f.names(all_levels=every)
            for f, every in zip(self.factors, self.all_levels, strict=True)
        ]

    def names(self) -> list[str]:
        """Name its columns. As in R, the first factor varies fastest."""
        return [":".join(parts[::-1]) for parts in product(*self.factor_names()[::-1])]

    def raw_columns(self, values: Mapping[str, Any]) -> Iterator[Floats | Bools]:
        """Yield its columns before centring, from each factor's values."""
        expanded = [
            factor.expand(values[factor.text], all_levels=every)
            for factor, every in zip(self.factors, self.all_levels, strict=True)
        ]
        for column, *others in product(*expanded[::-1]):
            for other in others:
                column = column * other
            yield column


@dataclass(frozen=True)
class EncodedRows:
    """New rows as a matrix, marking those that it cannot serve and those that it extrapolates."""

    xt: Floats
    unusable: dict[str, Bools]
    extrapolated: dict[str, Bools]


@dataclass(frozen=True)
class Encoding:
    """The terms of a design matrix. Column 0 is the intercept."""

    terms: tuple[EncodedTerm, ...]

    @cached_property
    def labels(self) -> list[str]:
        """Each term's name."""
        return [term.label for term in self.terms]

    @cached_property
    def names(self) -> list[str]:
        """Each column's name."""
        return [INTERCEPT, *(name for term in self.terms for name in term.names())]

    @cached_property
    def centres(self) -> Floats:
        """What was subtracted from each column."""
        return np.array([0.0, *(centre for term in self.terms for centre in term.centres)])

    @cached_property
    def factors(self) -> list[Factor]:
        """Each factor, once."""
        return list({f.text: f for term in self.terms for f in term.factors}.values())

    @cached_property
    def headers(self) -> list[str]:
        """The data's columns that it reads."""
        return list(dict.fromkeys(name for factor in self.factors for name in factor.columns))

    @cached_property
    def term_columns(self) -> list[Ints]:
        """Each term's column numbers."""
        ends = np.cumsum([1, *(len(term.centres) for term in self.terms)])
        return [np.arange(ends[i], ends[i + 1], dtype=np.int64) for i in range(len(self.terms))]

    @cached_property
    def offsets(self) -> Ints:
        """The numbers of the columns whose coefficient is not estimated. They are the last."""
        pairs = zip(self.terms, self.term_columns, strict=True)
        return np.array([own[0] for term, own in pairs if is_offset(term.source)], np.int64)

    def columns_of(self, terms: Sequence[int]) -> Ints:
        """Give the column numbers of the intercept and of these terms, in this order."""
        return np.concatenate([np.zeros(1, np.int64), *(self.term_columns[t] for t in terms)])

    def subset(self, terms: Sequence[int]) -> "Encoding":
        """Keep these terms, in this order."""
        return Encoding(tuple(self.terms[term] for term in terms))

    def relabelled(self, label: Callable[[str, str], str]) -> "Encoding":
        """Rename the levels of columns. ``label`` gives a new name from a column and a level."""

        def renamed(factor: Factor) -> Factor:
            if not (factor.levels and factor.columns == [factor.variable]):
                return factor
            levels = tuple(label(factor.variable, level) for level in factor.levels)
            return replace(
                factor, levels=levels, reference=label(factor.variable, factor.reference)
            )

        return Encoding(
            tuple(replace(t, factors=tuple(map(renamed, t.factors))) for t in self.terms)
        )

    def encode(self, data: pd.DataFrame) -> EncodedRows:
        """Turn every row of a frame into a row of the matrix."""
        unusable = {
            f"{name} is missing": get_column(name, data, "predictor").isna().to_numpy()
            for name in self.headers
        }
        values, extrapolated = {}, {}
        for factor in self.factors:
            read = values[factor.text] = factor.read(data)
            known = ~np.any([unusable[f"{name} is missing"] for name in factor.columns], axis=0)
            if factor.levels:
                unusable[f"{factor.variable} has a level that the model has not seen"] = known & (
                    read < 0
                )
                continue
            finite = np.isfinite(read)
            unusable[f"{factor.variable} is infinite or undefined"] = known & ~finite
            beyond = (read < factor.span[0]) | (read > factor.span[1])
            extrapolated[f"{factor.variable} is outside the training range"] = beyond & finite
            values[factor.text] = read if finite.all() else np.where(finite, read, factor.span[0])
        return EncodedRows(_fill(self.terms, values, len(data))[0], unusable, extrapolated)


def learn_encoding(
    terms: Sequence[Term], data: pd.DataFrame, people: Floats, reference: Mapping[str, object]
) -> tuple[Encoding, Floats]:
    """Learn levels, knots and centres from complete rows, and give their transposed matrix."""
    _check_size(len(terms) + 1, len(data))
    texts = list(dict.fromkeys(text for term in terms for text in term))
    learnt = map_parts(
        lambda text: learn_factor(text, data, people, reference), texts, len(texts) * len(data)
    )
    return encoding_of(terms, learnt, len(data))


def encoding_of(
    terms: Sequence[Term], learnt: Sequence[tuple[Factor, Floats | Ints]], n_rows: int
) -> tuple[Encoding, Floats]:
    """Put learnt factors, each with its values, together into terms and their matrix."""
    factors = {factor.text: factor for factor, _ in learnt}
    present = {frozenset(), *map(frozenset, terms)}
    drafts = [
        EncodedTerm(
            tuple(factors[text] for text in term),
            tuple(frozenset(term) - {text} not in present for text in term),
        )
        for term in terms
    ]
    xt, centres = _fill(drafts, {factor.text: values for factor, values in learnt}, n_rows)
    encoded = (
        EncodedTerm(t.factors, t.all_levels, c) for t, c in zip(drafts, centres, strict=True)
    )
    return Encoding(tuple(encoded)), xt


@one_thread()
def _fill(
    terms: Sequence[EncodedTerm], values: Mapping[str, Any], n_rows: int
) -> tuple[Floats, list[tuple[float, ...]]]:
    """Write the centred columns, choosing the centres of any term that has none yet."""
    widths = [term.width for term in terms]
    _check_size(1 + sum(widths), n_rows)
    starts = np.cumsum([1, *widths])
    xt = np.empty((starts[-1], n_rows))
    xt[0] = 1

    def fill(position: int) -> tuple[float, ...]:
        term, centres = terms[position], []
        for i, column in enumerate(term.raw_columns(values)):
            centres.append(term.centres[i] if term.centres else _middle(column))
            np.subtract(column, centres[-1], out=xt[starts[position] + i])
        return tuple(centres)

    return xt, map_parts(fill, range(len(terms)), xt.size)


def _middle(column: Floats | Bools) -> float:
    """Take a median, which a far point cannot drag away as it would a mean."""
    sample = np.sort(column[:: len(column) // CENTRE_SAMPLE + 1])
    return float(sample[len(sample) // 2])


def _check_size(n_columns: int, n_rows: int) -> None:
    if n_columns > MAX_DESIGN_COLUMNS:
        raise LimitError(
            f"The model has {n_columns:,} columns, and the limit is {MAX_DESIGN_COLUMNS:,}. "
            "Each level of a category is a column: merge rare levels or drop terms."
        )
    if n_columns * n_rows > MAX_DESIGN_CELLS:
        raise LimitError(
            f"{n_rows:,} rows by {n_columns:,} model columns is past the limit of "
            f"{MAX_DESIGN_CELLS:,} cells."
        )
