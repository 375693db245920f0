"""The rows of an additive model or a scorecard, and what their formulas may say."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import DataError, SettingError
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.dataset import Dataset
from analysis.inputs.formulas.expressions import quote
from analysis.models.by_column.sample import Sample
from analysis.models.by_column.variables import Variable, as_variable

CATEGORY_FUNCTIONS = ("C", "factor")


def factor_columns(headers: list[str]) -> dict[str, str]:
    """Give the column for each way of writing one in a formula: as it is, or as a category."""
    plain = {quote(name): name for name in headers}
    return plain | {f"{call}({word})": plain[word] for word in plain for call in CATEGORY_FUNCTIONS}


@dataclass(frozen=True, eq=False, kw_only=True)
class AdditiveDataset(Dataset):
    """A data set that keeps its columns as arrays, for every resample to use.

    Attributes
    ----------
    factors
        The numeric columns that the formula makes categories.
    pairs
        The interactions that the formula names.
    """

    factors: frozenset[str]
    pairs: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Check that a formula names only columns, categories and pairs of those."""
        column_of, terms = factor_columns(dataset.headers), dataset.formula.terms
        for term in terms:
            if len(term) > 2 or not all(factor in column_of for factor in term):
                raise SettingError(
                    f"An additive model finds each column's shape itself, so its formula cannot "
                    f"hold {':'.join(term)}. It may have columns, factor(column), and interactions "
                    "of two columns."
                )
        factors = frozenset(
            column_of[word] for term in terms for word in term if word != quote(column_of[word])
        )
        for _, values in dataset.predictors.items():
            if values.name not in {*factors, *dataset.reference} and (
                question := stray_words(values)
            ):
                raise DataError(question)
        pairs = [(column_of[term[0]], column_of[term[1]]) for term in terms if len(term) == 2]
        return cls(
            **{field.name: getattr(dataset, field.name) for field in fields(Dataset)},
            factors=factors,
            pairs=tuple(pairs),
        )

    def is_category(self, header: str) -> bool:
        """Tell whether a column's values are levels and not amounts."""
        return header in self.factors or super().is_category(header)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """The predictors on the rows used."""
        return {
            str(name): as_variable(str(name), values, is_category=self.is_category(str(name)))
            for name, values in self.predictors.items()
        }

    def resample(self, counts: Floats) -> tuple[list[Variable], Sample]:
        """Give the predictors and the sample of just the rows whose count is above 0."""
        rows, variables = np.flatnonzero(counts > 0), list(self.variables.values())
        if len(rows) < len(self):
            variables = [variable.take(rows) for variable in variables]
        weights, clusters = self.sampling.weights, self.sampling.cluster
        if clusters is None:
            # The shrinkage would take the likeness of a subject's rows for a pattern.
            clusters = self.groups
        return variables, Sample(
            self.events[rows].astype(np.float64),
            np.asarray(counts[rows], dtype=np.float64),
            None if weights is None else weights[rows],
            None if clusters is None else np.unique(clusters[rows], return_inverse=True)[1],
            is_bootstrap=bool((counts > self.counts).any()),
        )
