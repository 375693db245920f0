"""How later data differs from a model's development data. It needs no outcomes."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.core.display import Grid, Result, Summary
from analysis.core.errors import SettingError
from analysis.core.formatting import format_count, format_percent
from analysis.core.notes import Note
from analysis.inputs.columns import Column
from analysis.inputs.dataset import usable_rows, with_text_headers
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.inputs.sampling import Sampling
from analysis.inputs.survey import Survey
from analysis.models.distributions import Population
from analysis.models.model import Model
from analysis.monitoring.alarms import Alarm, Changed, find_alarm
from analysis.monitoring.changes import LevelChange, NumberChange, change_of
from analysis.monitoring.development import Development, development_of
from analysis.monitoring.risk_shift import risk_shifts
from analysis.monitoring.stability import LARGE, size_of_shift

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The chance that sampling alone has any row of the table called a shift.
ALPHA = 0.01
NO_BASELINE = Note(
    "This model holds no summary of its development data, so there is no stability index, and "
    "only what its terms show can be checked. A model that is fitted or updated now holds one.",
    "no_baseline",
)
UNWEIGHTED = Note(
    "The development rows were weighted. These have no such column, so each counts once, which can "
    "look like a shift. If they were sampled as those were, give their weights or frequency.",
    "unweighted",
)
PRINTED = ["psi", "shift", "gaps_before", "gaps", "unseen", "out_of_range", "risk_shift"]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Drift(Result):
    """Each predictor, and the score, in later data and in development.

    Attributes
    ----------
    mean_risk : float
        Of the later rows that can be scored.
    alarms : dict of str to Alarm
        The predictors that seem broken: a changed unit, a dead or stuck feed, or new codes.
    notes : tuple of str
        A caution for each of those.
    """

    model: Model
    columns: pd.DataFrame
    log_odds: Floats
    population: Population
    changes: dict[str, Changed]
    score: NumberChange | None
    alarms: dict[str, Alarm]
    n_periods: int = 1
    remarks: tuple[str, ...] = ()

    @property
    def score_label(self) -> str:
        """The name of the score's row, which no predictor has."""
        label = "score"
        while label in self.changes:
            label = f"({label})"
        return label

    @property
    def notes(self) -> tuple[str, ...]:
        """What the reader should know."""
        cautions = (*(alarm.note for alarm in self.alarms.values()), *self.remarks)
        return cautions if self.model.baseline else (*cautions, NO_BASELINE)

    @cached_property
    def scored_mass(self) -> Floats:
        """What each row weighs in the mean risk."""
        return np.where(np.isnan(self.log_odds), 0.0, self.population.mass)

    @property
    def mean_risk(self) -> float:
        """The mean risk of the rows that can be scored."""
        if not self.scored_mass.any():
            return math.nan
        return float(np.average(np.nan_to_num(expit(self.log_odds)), weights=self.scored_mass))

    @property
    def mean_risk_before(self) -> float:
        """The same in development."""
        return self.model.baseline.scored_mean_risk if self.model.baseline else math.nan

    @cached_property
    def stability(self) -> pd.DataFrame:
        """The table without the shifts in risk, which take longer."""
        alpha = ALPHA / (len(self.changes) + 1) / self.n_periods
        rows = {name: _figures(change, alpha) for name, change in self.changes.items()}
        unscored = self.population.share(np.isnan(self.log_odds))
        score = _figures(self.score, alpha) if self.score else {"shift": "", "gaps": unscored}
        table = pd.DataFrame([score, *rows.values()], pd.Index([self.score_label, *rows]))
        table = table.reindex(columns=["psi", "psi_by_chance", *PRINTED[1:-1]])
        briefs = [self.alarms[name].brief if name in self.alarms else "" for name in table.index]
        return table.assign(alarm=briefs).rename_axis("column")

    @cached_property
    def _table(self) -> pd.DataFrame:
        changes = list(self.changes.values())
        shifts = risk_shifts(self.model, self.columns, changes, self.scored_mass)
        shifts[self.score_label] = self.mean_risk - self.mean_risk_before
        table = self.stability.copy()
        table.insert(len(table.columns) - 1, "risk_shift", pd.Series(shifts))
        return table

    def to_frame(self) -> pd.DataFrame:
        """Give a row for the score and for each predictor.

        Returns
        -------
        DataFrame
            ``psi`` is the population stability index, and ``psi_by_chance`` the most that sampling
            alone would give. ``shift`` is small, moderate, large or unclear. ``gaps_before``,
            ``gaps``, ``unseen`` and ``out_of_range`` are shares of the records. ``risk_shift`` is
            the change in mean risk that is due to the column, and ``alarm`` what seems broken.
        """
        return self._table.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the largest stability indices."""
        from analysis.plots.drift import draw_stability

        if self.model.baseline is None:
            raise SettingError(NO_BASELINE)
        return draw_stability(self.stability, LARGE, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        everyone = np.ones(len(self.log_odds), bool)
        facts = {
            "Records": format_count(self.population.people_in(everyone)),
            "Mean risk": format_percent(self.mean_risk),
        }
        if self.model.baseline:
            facts["Records"] += f", against {self.model.baseline.n:,} in development"
            facts["Mean risk"] += f", against {format_percent(self.mean_risk_before)}"
        table = (Grid.of(self._table[PRINTED].dropna(axis=1, how="all"), rounded=True),)
        return Summary(
            f"Drift since the development of {self.model.name}", facts, table, self.notes
        )


def drift(
    model: Model,
    data: pd.DataFrame,
    *,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    min_cell: int | None = None,
) -> Drift:
    """Compare later data with a model's development data. No outcome is needed.

    Parameters
    ----------
    model : Model
        Fitted, or read by ``load_model``.
    data : DataFrame
        With the predictors.
    frequency, weights, cluster, strata, survey : optional
        By default the model's own, where ``data`` has columns of those names.
    min_cell : int, optional
        Give no count under this in the alarms.

    Returns
    -------
    Drift

    Examples
    --------
    >>> import analysis as an
    >>> old, new = an.split(an.load_example("admissions"), "admit", test_size=0.5)
    >>> model = an.logistic("admit ~ gre + gpa", old)
    >>> list(an.drift(model, new.assign(gpa=new["gpa"] * 25)).alarms)
    ['gpa']
    """
    if not isinstance(model, Model):
        raise SettingError(f"Drift needs a model, not {type(model).__name__}. See load_model.")
    given = {
        "frequency": frequency,
        "weights": weights,
        "cluster": cluster,
        "strata": strata,
        "survey": survey,
    }
    data, sampling, _ = model.as_population(with_text_headers(data), given)
    measured = measure_drift(model, data, model.score_rows(data).log_odds, sampling, min_cell)
    weighing = {"frequency", "weights"}
    if weighing.isdisjoint(model.sampling_columns) or weighing & set(sampling):
        return measured
    return replace(measured, remarks=(UNWEIGHTED,))


def measure_drift(
    model: Model,
    data: pd.DataFrame,
    log_odds: Floats,
    sampling: dict[str, Column],
    min_cell: int | None = None,
    n_periods: int = 1,
) -> Drift:
    """Measure the drift of scored rows, in notes that give no count under ``min_cell``.

    If the rows are one of several periods, chance is allowed for in all of those.
    """
    design = Sampling.read_for_counting(data, sampling)
    counts, left_out = usable_rows(len(data), design.unusable())
    columns = model.read_columns(data)
    if left_out.rows:
        data, columns, log_odds = data[counts], columns[counts], log_odds[counts]
        design = design.take(counts)
    fewest = max(FEWEST_SUBJECTS, min_cell or 0)
    population = Population.of(data, design, model.outcome.name, sampling.get("cluster"), fewest)
    changes = {
        name: change_of(name, development, columns[name], population)
        for name, development in development_of(model).items()
    }
    score = None
    if model.baseline is not None:
        before = Development(model.baseline.score, model.baseline.effective_n)
        score = NumberChange("score", before, pd.Series(log_odds), population)
    alarms = (find_alarm(change, len(changes) * n_periods, min_cell) for change in changes.values())
    return Drift(
        model=model,
        columns=columns,
        log_odds=log_odds,
        population=population,
        changes=changes,
        score=score,
        alarms={alarm.column: alarm for alarm in alarms if alarm},
        n_periods=n_periods,
    )


def _figures(change: Changed, alpha: float) -> dict[str, float | str]:
    by_chance, share = change.psi_by_chance(alpha), change.population.share
    figures: dict[str, float | str] = {
        "psi": change.psi,
        "psi_by_chance": by_chance,
        "shift": size_of_shift(change.psi, by_chance),
        "gaps_before": math.nan if change.before.gaps is None else change.before.gaps,
        "gaps": change.gaps,
    }
    if isinstance(change, LevelChange):
        figures["unseen"] = share(change.unseen)
    elif change.before.span:
        figures["out_of_range"] = share(change.beyond())
    return figures
