"""Putting several models on one set of rows, so that their figures can be compared."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from analysis.core.errors import DataError
from analysis.inputs.design import Design
from analysis.regression.firth import BY_FIRTH
from analysis.regression.model import Model


def on_same_rows(models: Sequence[Model]) -> list[Model]:
    """Rerun the recipe of each model that has rows which another one lacks, without those rows."""
    trainings = [model.require_training("Comparing models") for model in models]
    designs = [training.design for training in trainings]
    same_frame = all(design.data.index.equals(designs[0].data.index) for design in designs)
    labels = [pd.Index(d.rows) if same_frame else d.data.index[d.rows] for d in designs]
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
    for model, training, keep in zip(models, trainings, keeps, strict=True):
        design = training.design.take(keep, "another model lacks the row")
        if design is not training.design:
            model = Model.from_fit(
                design,
                training.recipe,
                training.recipe(design, design.counts),
                method=model.method.removesuffix(BY_FIRTH),
                name=model.name,
                with_covariance=model.centred_covariance is not None,
            )
        if aligned:
            _check_alike(design, aligned[0].require_training("").design)
        aligned.append(model)
    return aligned


def _check_alike(design: Design, first: Design) -> None:
    if not np.array_equal(design.events, first.events):
        raise DataError(
            "The models differ in their outcomes or their event, so they cannot be compared. "
            "Fit them to one frame, without sorting or renumbering its rows in between."
        )
    for role, values in vars(design.sampling).items():
        if not np.array_equal(values, getattr(first.sampling, role)):
            raise DataError(f"The models differ in their {role}, so they cannot be compared.")
    for header in dict.fromkeys([*first.encoding.headers, *design.encoding.headers]):
        if header in first.data and header in design.data and _reordered(header, first, design):
            raise DataError(
                f"{header!r} has the same values in another order in the models' data, so their "
                "rows are not the same people. Fit the models to one frame."
            )


def _reordered(header: str, *designs: Design) -> bool:
    columns = [design.column(header, "predictor") for design in designs]
    if columns[0].equals(columns[1]):
        return False
    first, second = (hash_pandas_object(column, index=False).to_numpy() for column in columns)
    return bool((first != second).any() and (np.sort(first) == np.sort(second)).all())
