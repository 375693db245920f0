"""Folds from a scikit-learn splitter."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.checks import check_seed
from analysis.core.errors import DataError, LimitError, SettingError
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset
from analysis.resampling.folds import Folds
from analysis.resampling.splitters import needs_groups, seeded_splitter, split_units

# A splitter needs frequencies written out, a row a person.
MOST_PEOPLE = 10_000_000


def folds_of_splitter(dataset: Dataset, splitter: Any, groups: Column, seed: int) -> Folds:
    """Let a splitter deal the groups or, where there are none, the people."""
    check_seed(seed)
    name = type(splitter).__name__
    if dataset.groups is not None:
        rows, sizes = np.arange(len(dataset)), dataset.counts
        units = _in_order_of_labels(dataset, dataset.groups, groups)
    elif needs_groups(splitter):
        raise SettingError(f"{name} needs groups. Name their column with groups=.")
    elif dataset.counts.sum() > MOST_PEOPLE:
        raise LimitError(f"{name} can deal {MOST_PEOPLE:,} people at most. Give a number of folds.")
    else:
        rows = np.repeat(np.arange(len(dataset)), dataset.counts.astype(np.int64))
        sizes, units = np.ones(len(rows)), np.arange(len(rows))
    splits = split_units(seeded_splitter(splitter, seed), dataset.events[rows], units)
    try:
        labels = _partitions(splits, len(rows), name)
    except ValueError as error:
        raise DataError(f"{name} cannot split these rows: {error}") from error
    return Folds(
        dataset.counts, int(labels.max()) + 1, len(labels), seed, rows, labels, sizes, None
    )


def _in_order_of_labels(dataset: Dataset, numbers: Ints, groups: Column) -> Ints:
    """Number the groups as their labels sort, since GroupKFold breaks ties by that order."""
    if groups is None or groups is False:
        groups = dataset.sampling_columns.get("cluster")
    return numbers if groups is None else pd.factorize(dataset.column(groups, "groups"), True)[0]


def _partitions(splits: Iterable[tuple[Ints, Ints]], n_rows: int, name: str) -> Ints:
    """Give each row's fold in each repeat, refusing splits that are not K-fold."""
    repeats, labels, fold = [], np.full(n_rows, -1), 0
    not_k_fold = SettingError(
        f"{name} does not hold out each row once, with all the others for training, and the "
        "interval and the out-of-fold risks rest on that. Use KFold or one of its stratified, "
        "repeated or group forms. To test on later rows, fit on the earlier ones and use validate."
    )
    for train, test in splits:
        if (labels[test] >= 0).any() or not np.array_equal(
            np.sort(np.r_[train, test]), np.arange(n_rows)
        ):
            raise not_k_fold
        labels[test], fold = fold, fold + 1
        if labels.min() >= 0:
            repeats.append(labels)
            labels, fold = np.full(n_rows, -1), 0
    if fold or len({repeat.max() for repeat in repeats}) != 1:
        raise not_k_fold
    if repeats[0].max() + 1 == n_rows:
        raise SettingError(f"{name} leaves one row in each fold, and one row has no AUC.")
    return np.array(repeats)
