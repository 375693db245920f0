"""The four example data sets. Their sources and codebooks are in data/README.md."""

import numpy as np
import pandas as pd

from analysis.core.bundled import bundled
from analysis.core.checks import check_choice

EXAMPLES = ("admissions", "smoking", "caravan", "spam")


def load_example(name: str) -> pd.DataFrame:
    """Load an example data set.

    Parameters
    ----------
    name : {"admissions", "smoking", "caravan", "spam"}

    Returns
    -------
    DataFrame
        One row for each applicant, person, customer or message.

    Examples
    --------
    >>> import analysis as an
    >>> an.load_example("admissions").shape
    (400, 4)
    """
    check_choice("example", name, EXAMPLES)
    if name == "smoking":
        return _one_row_a_person(pd.read_csv(bundled("data") / "smoking_counts.csv"))
    return pd.read_csv(bundled("data") / f"{name}.csv")


def _one_row_a_person(counts: pd.DataFrame) -> pd.DataFrame:
    people = counts[["with_disease", "without_disease"]].to_numpy().ravel()
    cells = counts.loc[counts.index.repeat(2), ["eversmk", "lastage"]]
    cells.insert(0, "mscd", np.tile([1, 0], len(counts)))
    return cells.take(np.repeat(np.arange(len(cells)), people)).reset_index(drop=True)
