"""A column as it was read, with the reason for each cell that could not be."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Bools, Ints
from analysis.inputs.codebook.numbers import BLANKS
from analysis.inputs.outcome import value_label

# Each reason completes a sentence that starts with the column's name.
Problems = dict[str, Bools]


@dataclass(frozen=True, eq=False)
class Reading:
    """A column's values, in which a cell that has a problem is a gap."""

    values: pd.Series
    problems: Problems = field(default_factory=dict)

    @classmethod
    def of(cls, values: pd.Series, problems: Problems) -> "Reading":
        """Blank the cells that have a problem, and give each just its first."""
        kept, blank = {}, np.zeros(len(values), dtype=bool)
        for reason, where in problems.items():
            if (where & ~blank).any():
                kept[reason] = where & ~blank
                blank |= where
        return cls(values.mask(blank) if kept else values, kept)

    def take(self, rows: Ints) -> "Reading":
        """Give these rows, in this order."""
        values = pd.Series(self.values.array.take(rows), dtype=self.values.dtype, copy=False)
        problems = {why: where[rows] for why, where in self.problems.items() if where[rows].any()}
        return Reading(values, problems)


def is_text(cells: pd.Series) -> bool:
    """Tell whether a column is stored as text and nothing else."""
    return cells.dtype != object and pd.api.types.is_string_dtype(cells.dtype)


def text_cells(cells: pd.Series) -> pa.ChunkedArray:
    """Give any column as Arrow text, with null for a gap."""
    if not is_text(cells):
        cells = cells.astype(object).map(value_label, na_action="ignore").astype("str")
    text = pa.array(cells.array)
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])


def distinct_cells(cells: pd.Series) -> tuple[Ints, pd.Series]:
    """Give each row's place among the distinct cells, and those as text. A gap is ``""``."""
    if not is_text(cells) and cells.dtype != object:
        places, found = pd.factorize(cells)
        words = [*map(value_label, found), ""]
        return np.where(places < 0, len(found), places), pd.Series(words, dtype="str")
    coded = text_cells(cells).fill_null("").dictionary_encode().combine_chunks()
    return coded.indices.to_numpy(), pd.Series(coded.dictionary, dtype="str")


def tidy_words(found: pd.Series) -> pd.Series:
    """Drop the spaces around each cell, and write its accents in one way."""
    cells = pc.utf8_trim(text_cells(found), BLANKS)
    words = pd.Series(cells, dtype="str")
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        words = words.str.normalize("NFC").str.replace("\u00a0", " ")
    return words
