"""Signs that rows are not independent: repeated subjects, and copies."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.formatting import format_count
from analysis.inputs.columns import as_groups, check_frame
from analysis.inputs.roles.judging import find_keys, find_roles, refuse_doubt
from analysis.inputs.roles.kinds import GROUP, KEYS, SUBJECT, SUBJECT_OR_PREDICTOR, Role, Verdict
from analysis.inputs.roles.names import hints_at_key
from analysis.inputs.roles.ties import ordered_codes

NOTABLE_COPIES = 0.02
# Rows are taken for copies if their outcomes differ under this share as often as by chance.
CHANCE_SHARE = 0.25

GROUPS_OR_NOT = (
    "To keep such rows together, give groups={name!r}. If they are unrelated, give groups=False."
)


def with_index(data: pd.DataFrame) -> pd.DataFrame:
    """Add the named levels of the index as columns, since a subject's key is often kept there."""
    levels = [name for name in data.index.names if isinstance(name, str) and name not in data]
    table = data.loc[:, ~data.columns.duplicated()]
    return table.reset_index(levels) if levels else table


def keys_beside(
    data: pd.DataFrame, predictors: Collection[str] = (), outcome: str | None = None
) -> dict[str, Verdict]:
    """Judge the columns, and levels of the index, that are neither predictors nor the outcome."""
    given = dict.fromkeys(predictors, Role.PREDICTOR)
    if outcome is not None:
        given[outcome] = Role.OUTCOME
    return find_keys(with_index(data), given)


def subject_among(keys: Mapping[str, Verdict], ways_out: str = GROUPS_OR_NOT) -> str | None:
    """Name the key of subjects that have several rows. A column that may be one is an error."""
    subject = next((name for name, verdict in keys.items() if verdict == SUBJECT), None)
    if subject is None:
        refuse_doubt(keys, {SUBJECT_OR_PREDICTOR: ways_out})
    return subject


def repeated_subject(
    data: pd.DataFrame,
    predictors: Collection[str] = (),
    outcome: str | None = None,
    ways_out: str = GROUPS_OR_NOT,
) -> str | None:
    """Find a frame's subject, which is none of the predictors, as `subject_among` does."""
    return subject_among(keys_beside(data, predictors, outcome), ways_out)


def subject_groups(data: pd.DataFrame, subject: str) -> Ints:
    """Number the subjects of a column, or of a level of the index."""
    return number_subjects(with_index(data)[subject])


def number_subjects(values: pd.Series) -> Ints:
    """Number the subjects from 0. A row that names none is one of its own."""
    numbers = ordered_codes(values).astype(np.int64, copy=False)
    return np.where(numbers < 0, numbers.max() + np.cumsum(numbers < 0), numbers)


def signs_beyond(
    data: pd.DataFrame, keys: Mapping[str, Verdict], groups: Ints | None = None
) -> list[str]:
    """Point out the keys that tie rows together, and that any groups do not allow for."""
    table = with_index(data)
    repeating = [
        table[name] for name in keys if keys[name] in (SUBJECT, GROUP, SUBJECT_OR_PREDICTOR)
    ]
    return [
        _key_sign(values)
        for values in repeating
        if groups is None or pd.Series(groups).groupby(values.to_numpy()).nunique().max() > 1
    ]


def _key_sign(values: pd.Series) -> str:
    return (
        f"{values.name!r} looks like an identifier, and has {values.nunique():,} values in "
        f"{values.count():,} rows. If rows that share one belong to the same subject or "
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
    table = check_frame(data).loc[:, ~data.columns.duplicated()]
    roles = find_roles(table, None if outcome is None else {outcome: Role.OUTCOME})
    keys = [name for name, verdict in roles.items() if verdict.role in (*KEYS, Role.UNSURE)]
    others = [name for name in table if name not in keys]
    signs = [
        _key_sign(table[name])
        for name in keys
        if name not in exclude and table[name].nunique() < table[name].count()
        if roles[name] in (SUBJECT, GROUP, SUBJECT_OR_PREDICTOR) or hints_at_key(name)
    ]
    return signs or signs_of_copies(table[others], outcome)


def signs_of_copies(data: pd.DataFrame, outcome: str | None) -> list[str]:
    """Point out rows that repeat others in all of a frame's columns."""
    copies = _surplus_copies(data, outcome)
    if not copies:
        return []
    return [
        f"{format_count(copies, 'row repeats', 'rows repeat')} an earlier row's values, which "
        "chance does not explain. If they are copies, remove them. If they are one subject's, "
        "give the subject's column as cluster (--cluster)."
    ]


def copied_rows(columns: pd.DataFrame, outcome: pd.Series) -> Ints | None:
    """Number the distinct rows, if more of them repeat than chance explains."""
    # One measurement with no ties rules copies out, so most data need not be searched.
    if any(values.is_unique for _, values in columns.items() if values.dtype.kind == "f"):
        return None
    if not _surplus_copies(pd.concat([outcome, columns], axis=1), str(outcome.name)):
        return None
    return as_groups(pd.util.hash_pandas_object(columns, index=False))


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
