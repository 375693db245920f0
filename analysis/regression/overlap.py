"""Telling whether a frame holds rows, or subjects, that a model has already seen."""

from typing import TYPE_CHECKING

import pandas as pd
from pandas.util import hash_pandas_object
from scipy.special import bdtrc

if TYPE_CHECKING:
    from analysis.regression.model import Model

# Rows are taken for copies only if chance would match so many less often than this,
UNLIKELY = 1e-6
# and if their outcomes differ under this share as often as those of unrelated rows would.
CHANCE_SHARE = 0.25


def has_training_rows(model: "Model", data: pd.DataFrame) -> bool:
    """Tell whether a frame holds rows that the model was fitted on."""
    if model.training is None:
        return False
    design = model.training.design
    return _overlap(model, design.data.iloc[design.rows], data)


def has_tuning_rows(model: "Model", data: pd.DataFrame) -> bool:
    """Tell whether a frame holds test rows that chose the model's size."""
    return model.tuned_on is not None and _overlap(model, model.tuned_on, data)


def shared_clusters(model: "Model", data: pd.DataFrame) -> int:
    """Count the model's training clusters that have rows in a frame."""
    header = model.sampling_columns.get("cluster")
    if model.training is None or header is None or header not in data:
        return 0
    own = model.training.design.column(header, "cluster")
    return int(own.drop_duplicates().isin(data[header]).sum())


def _overlap(model: "Model", seen: pd.DataFrame, data: pd.DataFrame) -> bool:
    design = model.require_training("").design
    # The two sides of a split table of counts have the same rows, and differ in their counts.
    names = model.outcome.name, *design.encoding.headers, model.sampling_columns.get("frequency")
    headers = [name for name in dict.fromkeys(names) if name in data and name in seen]
    seen, data = seen[headers], data[headers]
    if seen.index.is_unique and data.index.is_unique:
        shared = seen.index.intersection(data.index)
        if len(shared) and seen.loc[shared].equals(data.loc[shared]):
            return True
    elif seen.equals(data):
        return True
    return design.sampling.frequency is None and len(headers) > 1 and _are_copies(seen, data)


def _are_copies(seen: pd.DataFrame, data: pd.DataFrame) -> bool:
    """Know rows by their values, whatever their labels. The first column is the outcome."""
    old, new = (hash_pandas_object(frame.iloc[:, 1:], index=False) for frame in (seen, data))
    matched = new.isin(old).to_numpy()
    if not matched.any():
        return False
    # A new row matches by chance about as often as a seen row matches another. Allow twice that.
    chance = min(2 * (old.duplicated(keep=False).sum() + 1) / len(old), 1)
    if bdtrc(new[matched].nunique() - 1, len(new), chance) > UNLIKELY:
        return False
    # A planned grid of doses also repeats, but its outcomes do not.
    old, new = (hash_pandas_object(frame, index=False) for frame in (seen, data[matched]))
    unrelated = 1 - (seen.iloc[:, 0].value_counts(normalize=True) ** 2).sum()
    return bool(1 - new.isin(old).mean() < CHANCE_SHARE * unrelated)
