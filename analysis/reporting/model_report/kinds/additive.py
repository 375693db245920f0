"""The additive model, which finds its own curves."""

from typing import Any, Literal

import pandas as pd

from analysis.additive_model.model import AdditiveModel, additive
from analysis.additive_model.settings import read_settings
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.model import Model
from analysis.reporting.model_report.specification import Specification


class Kind(Specification):
    """The options of ``additive``."""

    takes_groups = True
    model_class = AdditiveModel

    monotone: dict[str, Literal["up", "down"]] = {}  # noqa: RUF012
    interactions: Literal["auto", "none"] = "auto"

    @property
    def takes_gaps(self) -> bool:
        """A gap is information like any other."""
        return True

    def prepare(self, formula: str, rows: pd.DataFrame, **options: Any) -> Dataset:
        """Check the formula and the constraints against the columns."""
        dataset = AdditiveDataset.of(read_dataset(formula, rows, keep_gaps=True, **options))
        read_settings(dataset, self.monotone, self.interactions)
        return dataset

    def keywords(self, seed: int) -> dict[str, Any]:
        """Give the keywords of ``additive``."""
        return self.model_dump(exclude={"name", "terms"})

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Learn the curves."""
        return additive(formula, rows, **self.keywords(seed), **options)
