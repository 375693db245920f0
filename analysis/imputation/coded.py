"""Columns as numbers of their distinct values. An imputed value is always one that was observed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, LimitError
from analysis.core.limits import MAX_LEVELS
from analysis.inputs.columns import as_numbers, name_rows
from analysis.inputs.formulas.encoding import EncodedTerm
from analysis.inputs.formulas.factors import Factor


@dataclass(frozen=True, eq=False)
class CodedColumn:
    """A column's distinct values in order, and each row's place among them.

    Attributes
    ----------
    codes
        -1 marks a gap.
    scale
        For a number, each value on the rising scale on which it is modelled, such as its logarithm.
        None for a category, which includes a number with two values.
    """

    name: str
    values: pd.Series
    codes: Ints
    scale: Floats | None

    @classmethod
    def of(cls, cells: pd.Series, factors: Sequence[Factor], *, is_category: bool) -> "CodedColumn":
        """Code a column, given the formula's factors that read it."""
        name = str(cells.name)
        codes, found = pd.factorize(cells, sort=True)
        values = pd.Series(found, name=name)
        if len(values) == 0:
            raise DataError(f"{name!r} has no values in the rows that have an outcome.")
        if is_category and len(values) > MAX_LEVELS:
            raise LimitError(
                f"{name!r} has {len(values):,} different values, and a category may have "
                f"{MAX_LEVELS} at most. If it is an identifier or free text, leave it out."
            )
        if is_category or len(values) <= 2:
            return cls(name, values, codes, None)
        if np.isinf(as_numbers(values)).any():
            rows = name_rows(cells, np.isinf(as_numbers(cells)))
            raise DataError(f"{name} is infinite in {rows}. Mend or blank those values.")
        return cls(name, values, codes, _modelled_scale(values, factors))

    @cached_property
    def gaps(self) -> Bools:
        """The rows without a value."""
        return self.codes < 0

    @cached_property
    def has_gaps(self) -> bool:
        """Whether any row lacks a value."""
        return bool(self.gaps.any())

    @cached_property
    def numbers(self) -> Floats:
        """A number's distinct values as floats."""
        return as_numbers(self.values)

    def cells(self, codes: Ints) -> pd.api.extensions.ExtensionArray:
        """Give the values of some codes, with the column's own type."""
        return self.values.array.take(codes)


def monotone_scale(values: pd.Series, factor: Factor) -> Floats | None:
    """Give a factor's reading of sorted values, turned to rise, unless it loses their order."""
    if factor.levels or len(factor.columns) > 1:
        return None
    read = factor.read(values.to_frame()).astype(np.float64)
    rising = read if read[-1] > read[0] else -read
    return rising if (np.diff(rising) > 0).all() else None


def _modelled_scale(values: pd.Series, factors: Sequence[Factor]) -> Floats:
    scale = monotone_scale(values, factors[0]) if len(factors) == 1 else None
    return as_numbers(values) if scale is None else scale


class CodedTerm:
    """A term whose design columns are derived from codes, for many candidate values at once."""

    def __init__(self, term: EncodedTerm, place: Ints, columns: Mapping[str, CodedColumn]) -> None:
        self.term, self.place = term, place
        self.columns = {name: columns[name] for f in term.factors for name in f.columns}
        # A factor of one column is worked out once for each of that column's values.
        self._tables = {
            factor.text: _expanded(factor, every, columns[factor.columns[0]].values.to_frame())
            for factor, every in zip(term.factors, term.all_levels, strict=True)
            if len(factor.columns) == 1
        }

    def derive(self, codes: Mapping[str, Ints]) -> Floats:
        """Give its centred columns, NaN where undefined, for codes whose shapes broadcast."""
        pairs = zip(self.term.factors, self.term.all_levels, strict=True)
        blocks = [self._block(factor, every, codes) for factor, every in pairs]
        products = (reduce(np.multiply, parts) for parts in product(*blocks[::-1]))
        shape = np.broadcast_shapes(*(codes[name].shape for name in self.columns))
        derived = np.empty((len(self.place), *shape))
        for row, values, centre in zip(derived, products, self.term.centres, strict=True):
            np.subtract(values, centre, out=row)
        return derived

    def _block(self, factor: Factor, all_levels: bool, codes: Mapping[str, Ints]) -> Floats:
        if factor.text in self._tables:
            return self._tables[factor.text].take(codes[factor.columns[0]], axis=1)
        own = np.broadcast_arrays(*(codes[name] for name in factor.columns))
        cells = {
            name: self.columns[name].cells(at.ravel())
            for name, at in zip(factor.columns, own, strict=True)
        }
        return _expanded(factor, all_levels, pd.DataFrame(cells)).reshape(-1, *own[0].shape)


def _expanded(factor: Factor, all_levels: bool, frame: pd.DataFrame) -> Floats:
    read = factor.read(frame)
    defined = read >= 0 if factor.levels else np.isfinite(read)
    columns = factor.expand(np.where(defined, read, 0), all_levels=all_levels)
    return np.where(defined, np.reshape(columns, (-1, len(frame))), np.nan)
