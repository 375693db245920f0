"""The parameters of the notebook on how many variables to keep. Its cell holds their defaults."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from analysis.core.errors import DataError, SettingError, unknown
from analysis.inputs.read_options import ReadOptions
from analysis.reporting.parameters.base import NotebookSettings, Resamples, Seed

if TYPE_CHECKING:
    import pandas as pd

    from analysis.inputs.roles.default_predictors import Screening


class _Search(NotebookSettings):
    file: Path | None
    outcome: str
    event: str | None
    exclude: list[str]
    include: list[str] = Field([])  # The cell of a copy from 0.1.0 lacks it.
    categories: list[str]
    cluster: str | None
    independent: bool
    test_size: float = Field(ge=0.05, le=0.8)
    max_terms: int = Field(ge=1, le=200)
    rule: Literal["best", "one_se"]
    tolerance: float = Field(ge=0, le=0.5)
    folds: int = Field(ge=2, le=100)
    repeats: int = Field(ge=1, le=100)
    inner_folds: int = Field(ge=2, le=100)
    n_boot: Resamples
    seed: Seed


class Settings(ReadOptions, _Search):
    """How many variables should a model have?"""

    model_config = NotebookSettings.model_config

    def read(self) -> "pd.DataFrame":
        """Read the file, or else the caravan example."""
        from analysis.inputs.examples import load_example
        from analysis.inputs.readers import read_data

        if self.file is None:
            return load_example("caravan")
        return read_data(self.file, **self.reading())

    def screen(self, data: "pd.DataFrame") -> "Screening":
        """Find the candidates: every column that has no other role and can be a predictor."""
        from analysis.reporting.screening import default_predictors

        roles = [self.outcome, *self.exclude, *filter(None, [self.cluster])]
        for name in (*roles, *self.categories, *self.include):
            if name not in data.columns:
                raise SettingError(unknown("column", name, data.columns))
        sampling = {"cluster": self.cluster} if self.cluster else {}
        screening = default_predictors(
            data,
            self.outcome,
            sampling,
            include=[*self.include, *self.categories],
            exclude=self.exclude,
        )
        if not screening.predictors:
            raise DataError("No column is left that can be a predictor.")
        return screening

    def formula(self, candidates: tuple[str, ...]) -> str:
        """Write the outcome and the candidates as a formula."""
        from analysis.inputs.formulas.expressions import quote
        from analysis.inputs.formulas.parsing import write_formula

        terms = [f"factor({quote(c)})" if c in self.categories else quote(c) for c in candidates]
        return write_formula(self.outcome, [(term,) for term in terms])

    def check(self) -> None:
        """Refuse an unknown column or an unclear outcome."""
        from analysis.inputs.design import build_design
        from analysis.reporting.screening import subject_of

        if self.file is None and (options := self.reading()):
            raise SettingError(f"{next(iter(options))} says how to read a file, so give file too.")
        data = self.read()
        candidates = self.screen(data).predictors
        formula = self.formula(candidates)
        if not (self.cluster or self.independent):
            subject_of(data, self.outcome, candidates)
        build_design(formula, data, event=self.event, cluster=self.cluster)

    def shareable(self) -> dict[str, Any]:
        """Give plain values, leaving out the reading options that were not used."""
        unused = ReadOptions.model_fields.keys() - self.reading().keys()
        return {name: value for name, value in super().shareable().items() if name not in unused}
