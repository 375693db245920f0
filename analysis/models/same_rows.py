"""Putting several models on one set of rows, so that their figures can be compared."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from analysis.core.errors import DataError
from analysis.inputs.dataset import Dataset
from analysis.models.model import Model


def on_same_rows(models: Sequence[Model]) -> list[Model]:
    """Rerun the recipe of each model that has rows which another one lacks, without those rows."""
    datasets = [model.require_training("Comparing models").dataset for model in models]
    same_frame = all(dataset.data.index.equals(datasets[0].data.index) for dataset in datasets)
    labels = [pd.Index(d.rows) if same_frame else d.data.index[d.rows] for d in datasets]
    shared = labels[0]
    for own in labels[1:]:
        shared = shared if shared.equals(own) else shared[shared.isin(own)]
    keeps = [np.ones(len(own), bool) if own.equals(shared) else own.isin(shared) for own in labels]
    if shared.empty or not all(
        own[keep].equals(shared) for own, keep in zip(labels, keeps, strict=True)
    ):
        raise DataError(
            "The models were fitted on different rows, or on rows in a different order."
        )

    aligned: list[Model] = []
    first: Dataset | None = None
    for model, own_rows, keep in zip(models, datasets, keeps, strict=True):
        dataset = own_rows.take(keep, "another model lacks the row")
        if first is None:
            first = dataset
        else:
            _check_alike(dataset, first)
        aligned.append(
            model
            if dataset is own_rows
            else model.refitted(dataset).with_prevalence(model.prevalence)
        )
    return aligned


def distinct_names(models: Sequence[Model]) -> list[str]:
    """Give the models' names, numbered where two are the same."""
    names = [model.name for model in models]
    return [f"{name} ({i})" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]


def _check_alike(dataset: Dataset, first: Dataset) -> None:
    if not np.array_equal(dataset.events, first.events):
        raise DataError(
            "The models differ in their outcomes or their event, so they cannot be compared. "
            "Fit them to one frame, without sorting or renumbering its rows in between."
        )
    if role := dataset.sampling.difference(first.sampling):
        raise DataError(f"The models differ in their {role}, so they cannot be compared.")
    if dataset.prevalence != first.prevalence:
        raise DataError("The models differ in their prevalence, so they cannot be compared.")
    for header in dict.fromkeys([*first.headers, *dataset.headers]):
        if header in first.data and header in dataset.data and _reordered(header, first, dataset):
            raise DataError(
                f"{header!r} has the same values in another order in the models' data, so their "
                "rows are not the same people. Fit the models to one frame."
            )


def _reordered(header: str, *datasets: Dataset) -> bool:
    columns = [dataset.column(header, "predictor") for dataset in datasets]
    if columns[0].equals(columns[1]):
        return False
    first, second = (hash_pandas_object(column, index=False).to_numpy() for column in columns)
    return bool((first != second).any() and (np.sort(first) == np.sort(second)).all())
