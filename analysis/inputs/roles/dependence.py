"""Signs that rows are not independent: repeated subjects, and copies."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.formatting import format_count
from analysis.inputs.columns import as_groups, check_frame
from analysis.inputs.roles.identifiers import (
    FEW_LEVELS,
    SOMEONES_ID,
    is_identifier,
    is_named_like_a_subject,
    words_of,
)

NOTABLE_COPIES = 0.02
# Rows are taken for copies if their outcomes differ under this share as often as by chance.
CHANCE_SHARE = 0.25

# Fewer values than this may as well be sites or kinds.
FEWEST_SUBJECTS = 20
# A report loses the rows that name no subject, so they must be few.
FEW_GAPS = 0.02


def subject_columns(data: pd.DataFrame, exclude: Collection[str] = ()) -> dict[str, pd.Series]:
    """Give the columns, or levels of the index, that plainly name a subject."""
    levels = [(name, pd.Series(data.index.get_level_values(name))) for name in _named_levels(data)]
    return {
        str(name): values
        for name, values in (*levels, *data.items())
        if name not in exclude and SOMEONES_ID.fullmatch(words_of(name))
        if values.isna().mean() <= FEW_GAPS and is_identifier(values.dropna())
    }


def _named_levels(data: pd.DataFrame) -> list[str]:
    return [name for name in data.index.names if isinstance(name, str)]


def repeated_subject(data: pd.DataFrame, exclude: Collection[str] = ()) -> str | None:
    """Name the subject that has several rows: of two, such as loan and customer, the coarser."""
    repeated = {
        name: count
        for name, values in subject_columns(data, exclude).items()
        if FEWEST_SUBJECTS <= (count := values.nunique()) <= (1 - NOTABLE_COPIES) * values.count()
    }
    return min(repeated, key=repeated.__getitem__, default=None)


def subject_groups(data: pd.DataFrame, subject: str) -> Ints:
    """Number the subjects from 0. A row that names none is one of its own."""
    numbers = as_groups(subject_columns(data)[subject])
    return np.where(numbers < 0, numbers.max() + np.cumsum(numbers < 0), numbers)


def signs_beyond(data: pd.DataFrame, groups: Ints) -> list[str]:
    """Point out the identifiers that tie different subjects together."""
    return [
        sign
        for name, values in data.items()
        if is_named_like_a_subject(name) and (sign := _identifier_sign(name, values.dropna()))
        if is_identifier(values.dropna())
        if pd.Series(groups).groupby(values.to_numpy()).nunique().max() > 1
    ]


def _identifier_sign(name: object, known: pd.Series) -> str:
    if not FEW_LEVELS < (n_subjects := known.nunique()) < len(known):
        return ""
    return (
        f"{name!r} looks like an identifier, and has {n_subjects:,} values in "
        f"{len(known):,} rows. If rows that share one belong to the same subject or "
        "group, give it as cluster (--cluster): otherwise intervals are too narrow and "
        "validation is too kind."
    )


def dependence_signs(
    data: pd.DataFrame, exclude: Collection[str] = (), outcome: str | None = None
) -> list[str]:
    """Point out repeated identifiers and duplicate rows, in sentences that quote no cell.

    Parameters
    ----------
    data : DataFrame
    exclude : collection of str
        Columns already allowed for, such as the cluster.
    outcome : str, optional
        Its column, which helps to tell copies from different people who are alike.

    Returns
    -------
    list of str
    """
    signs, others = [], []
    for name, values in check_frame(data).items():
        known = values.dropna()
        if known.empty or not is_identifier(known):
            others.append(name)
        elif name not in exclude and (sign := _identifier_sign(name, known)):
            signs.append(sign)
    if not signs and (copies := _surplus_copies(data[others], outcome)):
        signs.append(
            f"{format_count(copies, 'row repeats', 'rows repeat')} an earlier row's values, which "
            "chance does not explain. If they are copies, remove them. If they are one subject's, "
            "give the subject's column as cluster (--cluster)."
        )
    return signs


def _surplus_copies(data: pd.DataFrame, outcome: str | None) -> int:
    """Count duplicate rows, unless the columns are so coarse that different people would match."""
    if data.empty:
        return 0
    copies = _duplicates(data)
    if copies < max(3, NOTABLE_COPIES * len(data)):
        return 0
    if outcome in data and data.shape[1] > 1:
        # People who are merely alike often differ in their outcome. Copies never do.
        differing = _duplicates(data.drop(columns=outcome)) - copies
        by_chance = copies * (1 - (data[outcome].value_counts(normalize=True) ** 2).sum())
        if differing > CHANCE_SHARE * by_chance:
            return 0
    # Shuffling each column by itself shows how many rows match by chance.
    rng = np.random.default_rng(0)
    mixed = np.zeros(len(data), dtype=np.uint64)
    for _, values in data.items():
        hashes = pd.util.hash_pandas_object(values, index=False).to_numpy()
        mixed = mixed * np.uint64(1_000_003) + rng.permutation(hashes)
    return copies if copies > 20 * pd.Series(mixed).duplicated().sum() else 0


def _duplicates(data: pd.DataFrame) -> int:
    return int(pd.util.hash_pandas_object(data, index=False).duplicated().sum())
