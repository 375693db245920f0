"""A formula's terms as plain numbers, for a classifier that takes nothing else."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.errors import DataError, LimitError
from analysis.core.limits import MAX_DESIGN_COLUMNS
from analysis.inputs.formulas.encoding import EncodedTerm, Encoding
from analysis.inputs.formulas.factors import Factor, learn_factor
from analysis.inputs.formulas.parsing import Term

# XGBoost and LightGBM refuse these in the name of a column.
AWKWARD_SIGNS = re.compile(r'[\[\]{}<>":,]+')


@dataclass(frozen=True)
class Features:
    """The columns of R's model matrix, with no intercept. A gap blanks only its own terms."""

    terms: tuple[EncodedTerm, ...]

    @classmethod
    def learn(
        cls,
        terms: Sequence[Term],
        columns: pd.DataFrame,
        people: Floats,
        reference: Mapping[str, object],
    ) -> Self:
        """Learn each factor's levels or knots from the rows that have it."""
        factors = {}
        for text in dict.fromkeys(text for term in terms for text in term):
            known = columns[Factor(text).columns].notna().all(axis=1).to_numpy()
            if not known.any():
                raise DataError(f"{text} is missing in every row.")
            own = columns.loc[known, Factor(text).columns]
            factors[text] = learn_factor(text, own, people[known], reference)[0]
        present = {frozenset(), *map(frozenset, terms)}
        drafts = [
            EncodedTerm(
                tuple(factors[text] for text in term),
                tuple(frozenset(term) - {text} not in present for text in term),
            )
            for term in terms
        ]
        if (width := sum(term.width for term in drafts)) > MAX_DESIGN_COLUMNS:
            raise LimitError(
                f"The formula makes {width:,} columns, and the limit is {MAX_DESIGN_COLUMNS:,}."
            )
        return cls(tuple(replace(term, centres=(0.0,) * term.width) for term in drafts))

    @property
    def names(self) -> list[str]:
        """Name each column, as in ``rank_2``. A plain number keeps its header."""
        names = Encoding(self.terms).names[1:]
        plain = [AWKWARD_SIGNS.sub("_", name).removesuffix("_") or name for name in names]
        return plain if len(set(plain)) == len(plain) else names

    def encode(self, columns: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Bools]]:
        """Give the numbers, and by reason the rows in which some of them are NaN."""
        blocks, reasons = [], dict[str, Bools]()
        for term in self.terms:
            rows = Encoding((term,)).encode(columns)
            blocks.append(np.where(np.any(list(rows.unusable.values()), 0), np.nan, rows.xt[1:]))
            reasons |= rows.unusable
        return pd.DataFrame(np.concatenate(blocks).T, columns=self.names, copy=False), reasons
