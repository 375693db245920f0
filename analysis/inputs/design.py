"""A written formula's design matrix: built once on the complete rows, and shared by all refits."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.notes import Note
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.inputs.formulas.encoding import Encoding, learn_encoding
from analysis.inputs.patterns import Patterns, find_patterns


@dataclass(frozen=True, eq=False, kw_only=True)
class Design(Dataset):
    """A data set with the matrix of its formula. Its levels and knots owe nothing to the outcome.

    Attributes
    ----------
    encoding
        How the predictors were turned into columns.
    xt
        The centred matrix, C-contiguous, with a row for each design column, the intercept first.
    """

    encoding: Encoding
    xt: Floats

    @property
    def candidates(self) -> list[str]:
        """The names of the formula's terms."""
        return self.encoding.labels

    @property
    def notes(self) -> tuple[str, ...]:
        """Also name each spline that has fewer knots than were asked for."""
        fewer = (
            Note(
                f"{f.text} has {len(f.knots)} knots, not {f.knots_asked}, because of tied values. "
                f"They are at {', '.join(f'{knot:g}' for knot in f.knots)}.",
                "fewer_knots",
            )
            for f in self.encoding.factors
            if f.knots and len(f.knots) < f.knots_asked
        )
        return (*super().notes, *fewer)

    @cached_property
    def patterns(self) -> Patterns:
        """The rows as the solver sees them."""
        return replace(find_patterns(self.xt, self.events), offsets=self.encoding.offsets)

    @property
    def alike(self) -> Ints | None:
        """Each row's pattern, where the rows were collapsed."""
        return self.patterns.of_row

    def pattern_weights(self, counts: Floats | None = None) -> Floats:
        """Give each pattern's weight in a resample, or by default in the sample itself."""
        return self.patterns.gather(self.mass(self.counts if counts is None else counts))

    def is_category(self, header: str) -> bool:
        """Tell whether a column's values are levels, by its type or by the formula."""
        coded = any(f.levels and f.columns == [header] for f in self.encoding.factors)
        return coded or super().is_category(header)

    def categories(self) -> dict[str, pd.Series]:
        """Give each category's level in every row used, derived ones included."""
        return {
            f.variable: pd.Series(pd.Categorical.from_codes(f.read(self.predictors), f.levels))
            for f in self.encoding.factors
            if f.levels
        }

    def take(self, keep: Bools, reason: str) -> Self:
        """Keep some rows, with the same levels and knots."""
        if keep.all():
            return self
        return replace(super().take(keep, reason), xt=self.xt.compress(keep, axis=1))

    def for_refits(self) -> Self:
        """Leave the frame behind, since a refit reads only the matrix."""
        lean = replace(self, data=self.data.iloc[:0, :0], counted_data=None)
        vars(lean)["patterns"] = self.patterns
        return lean


def build_design(formula: str, data: pd.DataFrame, **options: Any) -> Design:
    """Build a formula's matrix on the complete rows. The options are those of ``read_dataset``."""
    dataset = read_dataset(formula, data, **options)
    encoding, xt = learn_encoding(
        dataset.formula.terms, dataset.predictors, dataset.counts, dataset.reference
    )
    shared = {field.name: getattr(dataset, field.name) for field in fields(Dataset)}
    return Design(**shared, encoding=encoding, xt=xt)
