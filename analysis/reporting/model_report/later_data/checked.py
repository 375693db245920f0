"""A frozen model on other rows, with or without their outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.errors import DataError
from analysis.inputs.periods import periods_of
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.sampling import Sampling
from analysis.models.model import Model
from analysis.monitoring.alarms import Alarm
from analysis.monitoring.population_drift import Drift, measure_drift
from analysis.reporting.flow import Flow
from analysis.reporting.grouping import FEWEST_PEOPLE
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.wording import title
from analysis.validation.calibration.assessment import calibrate
from analysis.validation.external import Validation, population_sampling, validate


@dataclass(frozen=True, eq=False)
class Checked:
    """What the sections need.

    Attributes
    ----------
    name
        Names the rows after "in": a file, or "the latest period (2024)".
    data, sampling
        Every row, and the sampling columns by role.
    used
        The rows on which the model is validated, or None if there are no outcomes.
    period
        The column by which everything is also shown over time.
    prefix
        Starts the names of tables and figures.
    n_seen
        How many of the rows are known to be among those that the model was fitted to.
    prevalence
        The event rate of the population, if the rows were drawn by outcome.
    flow, held_out_by
        The account of a second file's rows, or the column whose latest period these are.
    measured_drift, result
        What ``drift`` gave for ``data``, and ``validate`` for ``rows``.
    """

    model: Model
    name: str
    data: pd.DataFrame
    sampling: Mapping[str, str]
    used: Bools | None
    min_cell: int | None = field(kw_only=True)
    period: str | None = field(default=None, kw_only=True)
    prefix: str = field(default="", kw_only=True)
    n_seen: int = field(default=0, kw_only=True)
    prevalence: float | None = field(default=None, kw_only=True)
    flow: Flow | None = field(default=None, kw_only=True, repr=False)
    held_out_by: str | None = field(default=None, kw_only=True)
    measured_drift: Drift | None = field(default=None, kw_only=True, repr=False)
    result: Validation | None = field(default=None, kw_only=True, repr=False)

    @property
    def title(self) -> str:
        """The model, as a sentence names it."""
        return title(self.model)

    @cached_property
    def fills_gaps(self) -> bool:
        """Whether some of the rows get their risk from imputed values."""
        return self.model.imputes and bool(self.model.read_columns(self.data).isna().any(axis=None))

    @property
    def fewest(self) -> int:
        """The fewest people of whom anything is said."""
        return max(FEWEST_PEOPLE, self.min_cell or 0)

    @property
    def rows(self) -> pd.DataFrame:
        """The rows on which the model is validated."""
        return self.data if self.used is None or self.used.all() else self.data[self.used]

    @property
    def has_outcomes(self) -> bool:
        """Whether the model can be validated."""
        return self.used is not None

    @property
    def population(self) -> dict[str, Any]:
        """The keywords of ``drift``. Rows that were drawn by outcome are weighted."""
        sampling = population_sampling(self.model, self.data, {**self.sampling}, self._reweighting)
        return sampling | {"min_cell": self.min_cell}

    def with_result(self, result: Validation) -> Self:
        """Take a model's validation on these rows."""
        if len(result.data) != len(self.rows):
            raise DataError(f"This validation is not of the usable rows in {self.name}.")
        period = self.period if result.drift.model is self.model else None
        return replace(self, model=result.drift.model, result=result, period=period)

    @cached_property
    def drift(self) -> Drift:
        """How all the rows differ from the development data."""
        # Given two prevalences, the public call could weight the rows to the model's own.
        if self.measured_drift and not (self.prevalence and self.model.prevalence):
            return self.measured_drift
        if self.result and not self.min_cell and len(self.rows) == len(self.data):
            return self.result.drift
        return self._drift_of(self.data, 1)

    @cached_property
    def periods(self) -> pd.Series:
        """Each row's period."""
        return periods_of(self.data[self.period])

    @cached_property
    def drift_by_period(self) -> dict[str, Drift]:
        """The drift in each period that has enough people to show, the earliest first."""
        if self.period is None:
            return {}
        frequency, found = self.sampling.get("frequency"), {}
        for label, rows in self.data.groupby(self.periods, observed=True):
            if (rows[frequency].sum() if frequency else len(rows)) >= self.fewest:
                found[str(label)] = self._drift_of(rows, self.periods.nunique())
        found = {label: own for label, own in found.items() if _has_subjects(own)}
        if len(found) < 2:
            raise DataError(f"Under two periods of {self.period!r} have {self.fewest} records.")
        return found

    @cached_property
    def alarms_by_period(self) -> dict[str, dict[str, Alarm]]:
        """For each predictor that seems broken in some period, its alarm in each of those."""
        found: dict[str, dict[str, Alarm]] = {}
        for label, drift in self.drift_by_period.items():
            for name, alarm in drift.alarms.items():
                found.setdefault(name, {})[label] = alarm
        return {name: own for name, own in found.items() if not self._follows_calendar(name, own)}

    @property
    def broken(self) -> list[str]:
        """The predictors that seem broken, in all the rows or in some period."""
        return list({**self.drift.alarms, **self.alarms_by_period})

    @cached_property
    def design(self) -> dict[str, Any]:
        """The keywords of ``validate``. The rows not used still count in a survey's design."""
        assert self.used is not None
        survey = Sampling.read(len(self.data), self.data, **self.sampling).survey
        design: dict[str, Any] = {**self.sampling, "prevalence": self.prevalence}
        return design if survey is None else design | {"survey": survey.take(self.used)}

    @cached_property
    def validation(self) -> Validation:
        """The model's performance."""
        result = self.result
        if result is None:
            result = validate(self.model, self.rows, **self.design)
        # The alarms that count are those of all the rows, which another section gives.
        alarms = [alarm.note for alarm in result.drift.alarms.values()]
        result = replace(result, notes=tuple(n for n in result.notes if n not in alarms))
        kind = "apparent" if self.n_seen else result.roc.kind
        if kind == result.roc.kind and bool(self.broken) == result.risks.has_broken_inputs:
            return result
        curve = replace(result.roc, kind=kind)
        risks = replace(result.risks, has_broken_inputs=bool(self.broken))
        return replace(
            result,
            roc=curve,
            auc=replace(result.auc, label=curve.labelled()),
            risks=risks,
            measured=calibrate(risks, curve.name, kind, 10, result.auc.level),
        )

    @property
    def is_apparent(self) -> bool:
        """Whether the model was fitted to some of these rows."""
        return self.validation.roc.kind == "apparent"

    @cached_property
    def assessed(self) -> Assessed:
        """The risks, as the sections on their use take them."""
        return Assessed.of_file(self.validation, self.name, prefix=self.prefix)

    def is_small(self, rows: Bools) -> bool:
        """Tell whether ``min_cell`` hides how many some of the drift's rows are, or the rest."""
        counts = np.array([self.drift.population.people_in(side) for side in (rows, ~rows)])
        return bool(((counts > 0) & (counts < (self.min_cell or 0))).any())

    @property
    def n_before(self) -> int:
        """The people in the development data, or 0 if the model has no baseline."""
        return self.model.baseline.n if self.model.baseline else 0

    def was_small(self, share: float | None) -> bool:
        """Tell whether ``min_cell`` hides a share of the development data."""
        return 0 < (share or 0) * self.n_before < (self.min_cell or 0) - 0.5

    @cached_property
    def _reweighting(self) -> Reweighting | None:
        """How the rows are weighted to the model's prevalence, if they were drawn by outcome."""
        if not (self.model.prevalence or self.prevalence) or self.used is None:
            return None
        sampling: dict[str, Any] = dict(self.sampling)
        curve = self.model.roc(self.data[self.used], prevalence=self.prevalence, **sampling)
        return curve.sample.reweighting

    def _drift_of(self, rows: pd.DataFrame, n_periods: int) -> Drift:
        log_odds, sampling = self.model.score_rows(rows).log_odds, dict(self.sampling)
        sampling = population_sampling(self.model, rows, sampling, self._reweighting)
        return measure_drift(self.model, rows, log_odds, sampling, self.min_cell, n_periods)

    def _follows_calendar(self, name: str, alarms: dict[str, Alarm]) -> bool:
        """A season or a price index has one value in each period, and is not stuck for that."""
        is_stuck = all(alarm.code == "stuck_feed" for alarm in alarms.values())
        values = self.model.read_columns(self.data)[name]
        is_constant = values.groupby(self.periods, observed=True).nunique().max() == 1
        return bool(is_stuck and is_constant and name not in self.drift.alarms)


def _has_subjects(drift: Drift) -> bool:
    return not drift.population.is_few(np.ones(len(drift.log_odds), bool))
