"""The exposure report, as its notebook calls it: a method for each section."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import pandas as pd

from analysis.core.errors import SettingError
from analysis.core.estimate import Estimate
from analysis.core.labels import named
from analysis.inputs.description import Characteristics
from analysis.inputs.readers import DataFile
from analysis.models.contrasts import Change
from analysis.models.model import Model
from analysis.regression.comparison import ModelComparison
from analysis.regression.model import LinearModel
from analysis.reporting.exposure_report import association, imputed, modification
from analysis.reporting.exposure_report.methods import write_methods
from analysis.reporting.exposure_report.modification import Modification
from analysis.reporting.exposure_report.own_models import follow_plan, study_around
from analysis.reporting.exposure_report.study import Study, study_in
from analysis.reporting.model_report import data_section
from analysis.reporting.model_report.planning.own_models import with_distinct_names
from analysis.reporting.model_report.settings import CHOOSE_MODELS, DESCRIBE_ROWS
from analysis.reporting.template import TemplateReport


class ExposureReport(TemplateReport):
    """The wording of ``exposure_report.ipynb``, for any logistic models that its cells fit.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``.

    Examples
    --------
    >>> import analysis as an
    >>> given = {"file": "admissions.csv", "outcome": "admit", "exposure": "gpa", "model": "gre"}
    >>> an.ExposureReport(given).plan(an.load_example("admissions")).formulas
    {'Crude': 'admit ~ gpa', 'Adjusted': 'admit ~ gre + gpa'}
    """

    template = "exposure_report"

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace)
        self._planned: Study | None = None
        self._study: Study | None = None
        self._models: dict[str, LinearModel] = {}
        self._subgroups: list[str] = []
        self._tested: list[str] = []

    @property
    def study(self) -> Study:
        """The adopted models' rows and terms, and the ``changes`` of the exposure to compare."""
        if self._study is None:
            raise SettingError("No models were adopted yet. Run the cells above first.")
        return self._study

    def plan(self, data: pd.DataFrame) -> Study:
        """Give the ``formulas`` that the parameters ask for, and their ``rows`` and ``options``."""
        self._planned = study_in(DataFile.behind(data), self._parameters())
        return self._planned

    def adopt(self, models: Model | Sequence[Model]) -> list[LinearModel]:
        """Make these the report's models. They come back on the same rows, the crude one first.

        The main model is the first that adjusts for something. A crude one is added if need be.
        """
        given, asked = with_distinct_names(models), self._parameters()
        linear = [model for model in given if isinstance(model, LinearModel) and model.inference]
        if len(linear) < len(given):
            raise SettingError("An exposure report needs models with standard errors: an.logistic.")
        if self._planned and follow_plan(linear, self._planned, asked):
            self._study = self._planned
            self._amend("models")
        else:
            self._study, linear = study_around(linear, asked)
            used = self._study.cohort.settings.model_dump(include={*DESCRIBE_ROWS, "model"})
            self._amend("models", used, unused=CHOOSE_MODELS)
        self._study.cohort.flow.check_cells(asked.min_cell)
        self._main_source(self._study.cohort.data)
        self._models, self._subgroups = {model.name: model for model in linear}, []
        self._tested = []
        self._await_sections("subgroup")
        self._cells.outdate_later("the models")
        return linear

    def show_data(self) -> None:
        """State the question, and account for the rows."""
        association.state_question(self, self.study)
        data_section.show_flow(self, self.study.cohort)
        data_section.show_unheeded(self, self._parameters(), self.study.cohort)
        data_section.show_columns(self, self.study.cohort)

    @property
    def grouped_rows(self) -> pd.DataFrame:
        """The rows that are analysed, with an exposure that is an amount cut into ranges."""
        return self.study.rows.assign(**{self.study.exposure: self.study.groups()})

    @property
    def describing(self) -> dict[str, Any]:
        """The keywords of ``describe``: the outcome, what is adjusted for and what to hide."""
        cohort, covariates = self.study.cohort, self.study.covariates(self.study.main)
        return data_section.describing(cohort, [cohort.outcome.name, *covariates])

    def show_characteristics(self, described: Characteristics) -> None:
        """Give the table of ``describe``."""
        association.show_characteristics(self, self.study, described)

    def show_odds_ratios(self, found: Mapping[tuple[Change, str], Estimate]) -> None:
        """List the models, and give the ``contrast`` for each change and model's name."""
        association.show_models(self, self.study, self._models)
        association.show_odds_ratios(self, self.study, found)

    def show_risks(self, effects: association.Effects) -> None:
        """Give ``average_effect`` as a difference and a ratio, for each change and model's name."""
        association.show_risks(self, self.study, effects)

    def show_dose_response(self) -> None:
        """Draw the main model's standardized risk across the exposure's range."""
        association.show_dose_response(self, self.study, self._models[self.study.main])

    def plan_modification(self, subgroup: Sequence[str]) -> list[Modification]:
        """Give for each column the formulas ``same`` and ``free``, with ``rows`` and ``options``.

        Only ``free`` lets the exposure's association differ between the column's subgroups.
        """
        self._subgroups, self._tested, plans = list(subgroup), [], []
        self._amend("subgroup")
        for name in subgroup:
            with self.estimating_by(name):
                plans.append(modification.plan_modification(self._by_subgroups, name))
        return plans

    def estimating_by(self, name: str) -> AbstractContextManager[None]:
        """Carry on if the association cannot be estimated by a column, and say why."""
        return self.attempt(f"The association could not be estimated by {named(name)}.")

    def show_modification(
        self, plan: Modification, free: LinearModel, comparison: ModelComparison
    ) -> None:
        """Give the association in each subgroup, and the test of ``compare_models``."""
        p_value = float(comparison.tests["p_value"].iloc[0])
        modification.show_modification(self, self._by_subgroups, plan, free, p_value)
        self._tested.append(plan.name)

    @property
    def _by_subgroups(self) -> Study:
        return self.study.by_subgroups(self._subgroups)

    def show_imputation(self) -> None:
        """Show any gaps that were imputed, and the odds ratios of the complete cases."""
        imputed.show_imputed(self, self.study, self._models)

    def show_methods(self) -> None:
        """Write the methods, from the models and from the sections that were shown."""
        write_methods(self.study.by_subgroups(self._tested), self._models).show(self)
