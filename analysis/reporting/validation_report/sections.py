"""The validation report, as its notebook calls it: a method for each section."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.core.errors import SettingError
from analysis.models.closed_test import ClosedTest
from analysis.models.model import Model
from analysis.monitoring.population_drift import Drift
from analysis.reporting.model_report.later_data import (
    accuracy_section,
    drift_section,
    periods_section,
    use_section,
)
from analysis.reporting.model_report.later_data.characteristics import show_characteristics
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.performance import committee, net_benefit, subgroups
from analysis.reporting.template import TemplateReport
from analysis.reporting.validation_report import data_section, later_file, update_section
from analysis.reporting.validation_report.later_file import LaterFile
from analysis.reporting.validation_report.methods import write_methods
from analysis.validation.calibration.assessment import Calibration
from analysis.validation.decision import DecisionCurve
from analysis.validation.external import Validation
from analysis.validation.subgroups import Subgroups

NOT_ADOPTED = "This is not the report's result. Run the cell with report.adopt and all below it."


class ValidationReport(TemplateReport):
    """The wording of ``validation_report.ipynb``, for a saved model or one that its cells fit.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``.

    Examples
    --------
    >>> import analysis as an
    >>> old, new = an.split(an.load_example("admissions"), "admit", test_size=0.5)
    >>> report = an.ValidationReport({"model": "model.json", "file": "later.csv"})
    >>> len(report.later_rows(an.logistic("admit ~ gpa", old), new).rows)
    200
    """

    template = "validation_report"

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace)
        self._found: LaterFile | None = None
        self._test: ClosedTest | None = None

    @property
    def _later(self) -> LaterFile:
        if self._found is None:
            raise SettingError("The later rows were not found yet. Run the cells above first.")
        return self._found

    def reading_for(self, model: Model) -> dict[str, Any]:
        """Give the keywords of ``read_data`` that read a file as the model knows its columns."""
        settings = self._parameters()
        return self._reading_of(settings.file, later_file.reading_for(model, settings))

    def later_rows(self, model: Model, data: pd.DataFrame) -> Checked:
        """Make a model and later data ready.

        The result has the ``model``; all the ``data`` and the keywords of ``drift`` as
        ``population``; and if it ``has_outcomes``, the ``rows`` and ``design`` for ``validate``.
        """
        if not isinstance(model, Model):
            raise SettingError(f"The report needs a model, not {type(model).__name__}.")
        source, settings = self._main_source(data), self.settings
        is_saved = later_file.is_in_file(model, settings.model)
        if is_saved:
            self.model_file(settings.model)
        elif not settings.name_rare_levels:
            model = model.without_rare_names()
        self._amend("model", unused=() if is_saved else ["model"])
        found = later_file.later_file_of(model, source, settings)
        self._found, self._test = replace(found, is_saved=is_saved), None
        self._cells.outdate_later("the model or the data")
        return found.checked

    def adopt(self, drift: Drift, result: Validation | None) -> tuple[Drift, Validation | None]:
        """Make these the report's results.

        They come back knowing of any predictor that seems broken, if only in one period.
        """
        checked = replace(self._later.checked, measured_drift=drift, result=result)
        self._found = replace(self._later, checked=checked)
        self._await_sections("subgroup")
        self._cells.outdate_later("the results")
        return checked.drift, checked.validation if checked.has_outcomes else None

    def show_data(self) -> None:
        """State the question, raise any alarm and account for the rows."""
        later = self._later
        data_section.state_question(self, later)
        drift_section.show_alarms(self, later.checked)
        data_section.show_rows(self, later)

    def show_characteristics(self) -> None:
        """Set each predictor beside the development data."""
        show_characteristics(self, self._later.checked)

    def show_ranking(self, result: Validation) -> None:
        """Give the adopted validation's ``auc`` and ``roc``, beside its ``case_mix_auc``."""
        if result is not self._later.checked.validation:
            raise SettingError(NOT_ADOPTED)
        accuracy_section.show_ranking(self, self._later.checked)

    def show_calibration(self, measured: Calibration) -> None:
        """Give a verdict on the validation's ``calibration``."""
        accuracy_section.show_calibration(self, self._later.checked, [measured])

    def show_precision(self, widths: pd.DataFrame) -> None:
        """Say whether the file is large enough to tell, by the validation's ``precision``."""
        accuracy_section.show_precision(self, self._later.checked, widths)

    def show_drift(self, drift: Drift) -> None:
        """Say how each predictor and the score have moved, by the adopted ``drift``."""
        if drift is not self._later.checked.drift:
            raise SettingError(NOT_ADOPTED)
        drift_section.show_drift(self, self._later.checked)

    def show_periods(self) -> None:
        """Give the drift and the performance in each period."""
        periods_section.show_periods(self, self._later.checked)

    @staticmethod
    def threshold_grid(thresholds: Sequence[float] | None) -> list[float] | None:
        """Fill a range of risks with round steps, for ``decision_curve``."""
        return net_benefit.grid(thresholds)

    def show_use(self, curve: DecisionCurve) -> None:
        """Draw the decision curve, and give the measures at some cut-offs."""
        checked = self._later.checked
        net_benefit.show_curve(self, checked.assessed, curve, self.settings.thresholds)
        use_section.show_cutoffs(self, checked)

    def show_committee(self, cutoff: Sequence[float], thresholds: Sequence[float] | None) -> None:
        """Give Gini, KS, the tenths and the share accepted."""
        committee.show_committee(self, self._later.checked.assessed, cutoff, thresholds)

    def groups(self, column: str) -> pd.Series:
        """Give each usable row's level or quarter of a column, with small ones merged."""
        return self._later.subgroups(column)

    def show_subgroups(self, found: Subgroups) -> None:
        """Give the AUC and the calibration within groups, from ``by_subgroup``."""
        subgroups.show_found(self, self._later.checked.assessed, found)
        self._amend("subgroup")

    def may_update(self) -> bool:
        """Tell whether these rows can call for an update, and say why if they cannot."""
        obstacle = update_section.obstacle(self._later.checked)
        if obstacle:
            self.say(obstacle)
        return not obstacle

    def show_update(self, test: ClosedTest, updated: Model) -> None:
        """Give the ``closed_test``, and attach the model that it calls for."""
        update_section.show_update(self, self._later.checked, test, updated)
        self._test = test

    def show_methods(self) -> None:
        """Write the methods."""
        write_methods(self._later, self._test).show(self)
        self.checklist(develops=False)
