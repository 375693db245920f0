"""The rows of a written formula, gaps included, with the columns that help to fill them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import DataError, SettingError, listing
from analysis.core.formatting import format_count
from analysis.imputation.coded import CodedColumn, CodedTerm, monotone_scale
from analysis.inputs.codebook.codes import refuse_codes
from analysis.inputs.columns import get_column
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.inputs.design import Design
from analysis.inputs.formulas.encoding import EncodedTerm, encoding_of
from analysis.inputs.formulas.factors import Factor, learn_factor

# Imputations drawn from fewer values give intervals that miss far too often.
FEWEST_OBSERVED = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class IncompleteDesign(Design):
    """Every row that has an outcome. Its levels and knots serve all of its imputations.

    ``xt`` has arbitrary observed values in the gaps, and gives no figure.

    Attributes
    ----------
    auxiliary
        Columns that help to fill the gaps, and are no part of the model.
    """

    auxiliary: tuple[str, ...] = ()

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The formula's columns and the auxiliary ones, on the rows used."""
        columns = self.data[[*self.headers, *self.auxiliary]]
        return columns if len(self) == len(columns) else columns.iloc[self.rows]

    @property
    def gaps(self) -> pd.DataFrame:
        """Which of those cells have no value."""
        return self.cells.isna()

    @cached_property
    def coded(self) -> dict[str, CodedColumn]:
        """Each of those columns, by its distinct values."""
        return {
            name: CodedColumn.of(
                self.cells[name], self._factors_of(name), is_category=self._has_levels(name)
            )
            for name in self.cells.columns
        }

    @cached_property
    def terms_with_gaps(self) -> list[CodedTerm]:
        """The terms whose columns differ from one imputation to the next."""
        pairs = zip(self.encoding.terms, self.encoding.term_columns, strict=True)
        return [
            CodedTerm(term, place, self.coded)
            for term, place in pairs
            if any(self.coded[name].has_gaps for f in term.factors for name in f.columns)
        ]

    def is_straight(self, term: EncodedTerm) -> bool:
        """Tell whether a term is one column alone: its levels, or a line on its modelled scale."""
        factor = term.factors[0]
        if len(term.factors) > 1 or len(factor.columns) > 1 or factor.knots or factor.centres:
            return False
        column = self.coded[factor.columns[0]]
        if column.scale is None:
            return True
        is_alone = len(self._factors_of(column.name)) == 1
        return is_alone and monotone_scale(column.values, factor) is not None

    @cached_property
    def has_curved_gaps(self) -> bool:
        """Whether a column with gaps is part of a curve, an interaction or a derived value."""
        return not all(self.is_straight(own.term) for own in self.terms_with_gaps)

    @cached_property
    def complete_curves(self) -> Ints:
        """The design columns of the curves and interactions that have no gaps."""
        changing = [own.term for own in self.terms_with_gaps]
        terms = [
            number
            for number, term in enumerate(self.encoding.terms)
            if term not in changing and not self.is_straight(term)
        ]
        return self.encoding.columns_of(terms)[1:]

    @property
    def alike(self) -> Ints | None:
        """None, since rows that share a matrix row here need not share a score."""
        return None

    def for_refits(self) -> Self:
        """Keep just the columns that imputing reads."""
        lean = replace(self, data=self.cells, rows=np.arange(len(self)), counted_data=None)
        vars(lean)["coded"] = self.coded
        return lean

    def _factors_of(self, name: str) -> list[Factor]:
        return [factor for factor in self.encoding.factors if name in factor.columns]

    def _has_levels(self, name: str) -> bool:
        """A number that a term cuts into bands is still a number."""
        factors = self._factors_of(name)
        if not factors:
            return Dataset.is_category(self, name)
        is_plain = [bool(factor.levels) for factor in factors if factor.variable == name]
        return any(is_plain) if is_plain else Dataset.is_category(self, name)


def read_incomplete(
    formula: str, data: pd.DataFrame, auxiliary: str | Sequence[str] | None = (), **options: Any
) -> IncompleteDesign:
    """Read all the rows that have an outcome. The options are those of ``read_dataset``."""
    given = [auxiliary] if isinstance(auxiliary, str) else auxiliary
    names = list(dict.fromkeys(map(str, [] if given is None else given)))
    reserved = [*options.pop("reserved", ()), *names]
    dataset = read_dataset(formula, data, keep_gaps=True, reserved=reserved, **options)
    if dataset.sampling.replicates is not None:
        raise SettingError(
            "Imputation cannot honour replicate weights, which do not say what the clusters are. "
            "Give cluster and strata in their place."
        )
    if dataset.outcome.name in names:
        raise SettingError(
            f"The outcome, {dataset.outcome.name}, cannot be auxiliary. It always helps to fill "
            "the gaps when fitting, and never when predicting."
        )
    for name in [dataset.outcome.name, *dataset.headers, *names]:
        refuse_codes(get_column(name, dataset.data, "auxiliary column"))
    terms = dataset.formula.terms
    texts = dict.fromkeys(text for term in terms for text in term)
    learnt = [_learn_from_observed(text, dataset) for text in texts]
    encoding, xt = encoding_of(terms, learnt, len(dataset))
    shared = {field.name: getattr(dataset, field.name) for field in fields(Dataset)}
    helpers = tuple(name for name in names if name not in dataset.headers)
    return IncompleteDesign(**shared, encoding=encoding, xt=xt, auxiliary=helpers)


def _learn_from_observed(text: str, dataset: Dataset) -> tuple[Factor, Floats | Ints]:
    """Learn a factor from the rows that have its columns, and repeat their values in the others."""
    columns = dataset.predictors[Factor(text).columns]
    known = columns.notna().all(axis=1).to_numpy()
    if not known.any():
        raise DataError(
            f"No row with an outcome has {listing(columns.columns)}, so there is nothing to "
            f"impute {text} from."
        )
    n_known = int(dataset.counts[known].sum())
    if n_known < min(FEWEST_OBSERVED, dataset.counts[~known].sum()):
        raise DataError(
            f"{text} has {format_count(n_known, 'value')}, and its gaps cannot be imputed from "
            f"fewer than {FEWEST_OBSERVED}. Leave it out of the model (--exclude)."
        )
    events = dataset.events[known & (dataset.counts > 0)]
    if not known.all() and (events.all() or not events.any()):
        raise DataError(
            f"{text} was recorded only in rows {'with' if events.any() else 'without'} the event, "
            "so nothing shows what it would be in the others, and it cannot be imputed. It may "
            "have been recorded after the outcome. Leave it out of the model (--exclude)."
        )
    factor, observed = learn_factor(text, columns[known], dataset.counts[known], dataset.reference)
    values: Any = np.resize(observed, len(known))
    values[known] = observed
    return factor, values
