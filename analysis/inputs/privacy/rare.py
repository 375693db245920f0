"""Which of a column's texts are held by so few subjects that they could point to somebody."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.outcome import value_label
from analysis.inputs.roles.dependence import subject_groups, with_index
from analysis.inputs.roles.judging import find_keys
from analysis.inputs.roles.keys import FEWEST_KEYS, ROWS_A_LEVEL
from analysis.inputs.roles.kinds import SUBJECT, SUBJECT_OR_PREDICTOR, Role

FEWEST_SUBJECTS = 5


@dataclass(frozen=True, eq=False)
class Holders:
    """Who a table's rows are.

    Attributes
    ----------
    data : DataFrame
    outcome, cluster : str, optional
        Their columns.
    frequency : ndarray, optional
        How many people each row is.
    used : ndarray, optional
        The rows that are analysed, if not all.
    """

    data: pd.DataFrame
    outcome: str | None = None
    cluster: str | None = None
    frequency: Floats | None = None
    used: Bools | None = None

    @cached_property
    def subjects(self) -> Ints | None:
        """Each row's subject, or None if rows share none. No setting makes a person several."""
        given = {} if self.outcome is None else {self.outcome: Role.OUTCOME}
        found = find_keys(with_index(self.data), given)
        keys = [name for name in found if found[name] in (SUBJECT, SUBJECT_OR_PREDICTOR)]
        if self.cluster in self.data:
            # A few large clusters are sites, whose rows are different people.
            n_clusters = self.data[self.cluster].nunique()
            if n_clusters >= max(FEWEST_KEYS, len(self.data) / ROWS_A_LEVEL):
                keys.append(str(self.cluster))
        return subject_groups(self.data, keys[0]) if keys else None

    def count(self, values: pd.Series) -> dict[str, float]:
        """Count the subjects that hold each value, in the order of a model's levels."""
        codes, found = pd.factorize(values)
        rows = codes >= 0 if self.used is None else (codes >= 0) & self.used
        if self.frequency is not None:
            counts = np.bincount(codes[rows], np.nan_to_num(self.frequency[rows]), len(found))
        elif self.subjects is None:
            counts = np.bincount(codes[rows], minlength=len(found))
        else:
            pairs = pd.unique(self.subjects[rows] * len(found) + codes[rows])
            counts = np.bincount(pairs % len(found), minlength=len(found))
        held = dict(zip(found, counts, strict=True))
        return {value_label(level): float(held[level]) for level in in_level_order(found)}


def holds_text(values: pd.Series) -> bool:
    """Tell whether a column holds text, as opposed to numbers, flags or dates."""
    inner = values.cat.categories if values.dtype == "category" else values
    if inner.dtype.kind != "O":
        return False
    return pd.api.types.infer_dtype(inner) in ("string", "bytes", "mixed", "mixed-integer")


def in_level_order(found: pd.Index) -> list[object]:
    """Put distinct values in a category's own order, or else by size or by the alphabet."""
    if found.dtype == "category" or found.dtype.kind != "O":
        return list(found.sort_values())
    return sorted(found, key=lambda value: (str(value).casefold(), str(value)))
