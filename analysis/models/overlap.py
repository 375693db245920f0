"""Telling whether a frame holds rows, or subjects, that a model has already seen."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object
from scipy.special import bdtrc, ndtri

from analysis.inputs.dataset import Dataset
from analysis.inputs.roles.dependence import CHANCE_SHARE
from analysis.inputs.roles.judging import find_roles
from analysis.inputs.roles.kinds import GROUP, IDENTIFIER, KEYS, Role
from analysis.models.recipe import Training

# Rows are taken for copies only if chance would match so many less often than this.
UNLIKELY = 1e-6
# The same for two whole frames whose every kind of row is equally common.
UNLIKELY_TWINS = 1e-3


def has_training_rows(training: Training[Any, Any] | None, data: pd.DataFrame) -> bool:
    """Tell whether a frame holds rows that a model was fitted on."""
    if training is None:
        return False
    dataset = training.dataset
    return _overlap(dataset, dataset.data.iloc[dataset.rows], data)


def has_tuning_rows(
    training: Training[Any, Any] | None, tuned_on: pd.DataFrame | None, data: pd.DataFrame
) -> bool:
    """Tell whether a frame holds test rows that chose a model's size."""
    if training is None or tuned_on is None:
        return False
    return _overlap(training.dataset, tuned_on, data)


def shared_clusters(dataset: Dataset, data: pd.DataFrame) -> int:
    """Count the training clusters that have rows in a frame."""
    header = dataset.sampling_columns.get("cluster")
    if header is None or header not in data:
        return 0
    strata = dataset.sampling_columns.get("strata")
    if strata in data:
        # A survey's clusters may be numbered afresh in each stratum.
        own, others = (
            pd.MultiIndex.from_frame(rows[[strata, header]]) for rows in (dataset.used_rows, data)
        )
        return int(own.unique().isin(others).sum())
    return int(dataset.column(header, "cluster").drop_duplicates().isin(data[header]).sum())


def shared_subjects(dataset: Dataset, data: pd.DataFrame) -> tuple[str, int] | None:
    """Name an identifier with values in both the training rows and a frame, and count those."""
    if count := shared_clusters(dataset, data):
        return dataset.sampling_columns["cluster"], count
    given = dict.fromkeys(dataset.headers, Role.PREDICTOR) | {dataset.outcome.name: Role.OUTCOME}
    beside = [name for name in dataset.data if name in data and name not in given]
    roles = find_roles(dataset.used_rows, given, beside)
    for name in (name for name in roles if roles[name].role in KEYS and roles[name] != GROUP):
        names = [name, *{dataset.outcome.name, *dataset.headers} & {*data}]
        sides = (side[names].dropna() for side in (dataset.data.iloc[dataset.rows], data))
        old, new = (side.drop_duplicates(name).set_index(name) for side in sides)
        both = old.index.intersection(new.index)
        # Two files that both count from 1 share values too, but then nothing else agrees.
        if any(_agree(old.loc[both, column], new.loc[both, column]) for column in old):
            return name, len(both)
    return None


def _agree(first: pd.Series, second: pd.Series) -> bool:
    if first.dtype.kind not in "iuf" or second.dtype.kind not in "iuf":
        first, second = (
            side.astype(str).isin(first.astype(str).mode()) for side in (first, second)
        )
    if min(first.nunique(), second.nunique()) < 2:
        return False
    return bool(first.rank().corr(second.rank()) * (len(first) - 1) ** 0.5 > -ndtri(UNLIKELY))


def repeated_rows(seen: pd.DataFrame, data: pd.DataFrame, outcome: str | None = None) -> int:
    """Count the second frame's rows that the first has too, or give 0 if chance explains them.

    Order, row labels, types of number and identifiers play no part, since an export changes them.
    """
    roles = find_roles(seen, among=[name for name in seen if name in data])
    names = [name for name in roles if roles[name] != IDENTIFIER]
    return _count_copies(*_hashes(seen, data, names, outcome)) if names else 0


def _overlap(dataset: Dataset, seen: pd.DataFrame, data: pd.DataFrame) -> bool:
    outcome = dataset.outcome.name
    # The two sides of a split table of counts have the same rows, and differ in their counts.
    names = outcome, *dataset.headers, dataset.sampling_columns.get("frequency")
    headers = [name for name in dict.fromkeys(names) if name and name in data and name in seen]
    if _same_labelled_rows(seen[headers], data[headers]):
        return True
    if dataset.sampling.frequency is not None or not headers:
        return False
    old, new = _hashes(seen, data, headers, outcome)
    if not new["row"].isin(old["row"]).any():
        return False
    # Where the model's own columns are too coarse to tell people apart, the others may do it.
    return bool(_count_copies(old, new) or repeated_rows(seen, data, outcome))


def _same_labelled_rows(seen: pd.DataFrame, data: pd.DataFrame) -> bool:
    if not (seen.index.is_unique and data.index.is_unique):
        return seen.equals(data)
    shared = seen.index.intersection(data.index)
    return len(shared) > 0 and seen.loc[shared].equals(data.loc[shared])


def _hashes(
    seen: pd.DataFrame, data: pd.DataFrame, names: list[str], outcome: str | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give each frame's rows a hash of their outcome, of their other values, and of both."""
    # Stacking gives each column one type, so that 1 and 1.0 hash alike.
    both = pd.concat([seen[names], data[names]], ignore_index=True)
    parts = {
        "outcome": [n for n in names if n == outcome],
        "rest": [n for n in names if n != outcome],
    }
    hashes = pd.DataFrame(
        {
            part: hash_pandas_object(both[own], index=False) if own else 0
            for part, own in parts.items()
        }
    )
    hashes["row"] = hash_pandas_object(hashes, index=False)
    return hashes[: len(seen)], hashes[len(seen) :]


def _count_copies(old: pd.DataFrame, new: pd.DataFrame) -> int:
    if _are_twins(old["row"], new["row"]):
        return len(new)
    # A new row matches by chance about as often as a seen row matches another. Double the odds.
    chance = (old["row"].duplicated(keep=False).sum() + 1) / (len(old) + 2)
    kinds = new["row"].drop_duplicates().isin(old["row"])
    if not kinds.any() or bdtrc(kinds.sum() - 1, len(kinds), 2 * chance / (1 + chance)) > UNLIKELY:
        return 0
    # A planned grid of doses also repeats, but its outcomes do not.
    copies, alike = (int(new[part].isin(old[part]).sum()) for part in ("row", "rest"))
    unrelated = 1 - (old["outcome"].value_counts(normalize=True) ** 2).sum()
    return copies if 1 - copies / alike <= CHANCE_SHARE * unrelated else 0


def _are_twins(old: pd.Series, new: pd.Series) -> bool:
    """Tell whether two frames hold the same rows, in more detail than an even split would give."""
    if len(old) != len(new) or not np.array_equal(np.sort(old), np.sort(new)):
        return False
    # 2k like rows fall evenly about once in sqrt(pi k). A stratified split fixes two such counts.
    return bool(np.log(np.pi * old.value_counts().iloc[2:]).sum() / 2 > -np.log(UNLIKELY_TWINS))
