"""Signs that rows are not independent: repeated subjects, and copies."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analysis.core.formatting import format_count
from analysis.inputs.columns import check_frame
from analysis.inputs.identifiers import FEW_LEVELS, SOMEONES_ID, is_identifier, words_of

NOTABLE_COPIES = 0.02
# Rows are taken for copies if their outcomes differ under this share as often as by chance.
CHANCE_SHARE = 0.25

# Fewer values than this may as well be sites or kinds.
FEWEST_SUBJECTS = 20


def repeated_subject(data: pd.DataFrame, exclude: Collection[str] = ()) -> str | None:
    """Find the column that plainly names a subject, if subjects have several rows.

    Of several, it is the one with the most values. One with gaps is passed over, since grouping by
    it would lose rows.
    """
    subjects = {
        str(name): values.nunique()
        for name, values in data.items()
        if name not in exclude and SOMEONES_ID.fullmatch(words_of(name))
        if values.notna().all() and is_identifier(values)
    }
    most = (1 - NOTABLE_COPIES) * len(data)
    repeated = [name for name, count in subjects.items() if FEWEST_SUBJECTS <= count <= most]
    return max(repeated, key=subjects.__getitem__, default=None)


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
        elif name not in exclude and FEW_LEVELS < (n_subjects := known.nunique()) < len(known):
            signs.append(
                f"{name!r} looks like an identifier, and has {n_subjects:,} values in "
                f"{len(known):,} rows. If rows that share one belong to the same subject or "
                "group, give it as cluster (--cluster): otherwise intervals are too narrow and "
                "validation is too kind."
            )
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
