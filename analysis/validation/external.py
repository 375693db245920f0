"""Validating a fitted or saved model on other rows, without refitting it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_count, format_level, format_percent
from analysis.core.notes import Note
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.sample import NO_SCORE
from analysis.inputs.columns import Column, get_column
from analysis.inputs.dataset import with_text_headers
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.sampling import Sampling
from analysis.inputs.survey import Survey
from analysis.models.baseline import case_mix_auc
from analysis.models.model import Model
from analysis.models.overlap import has_tuning_rows, shared_subjects
from analysis.monitoring.population_drift import Drift, measure_drift
from analysis.validation.calibration.assessment import Calibration, calibrate, measure_table
from analysis.validation.decision import DecisionCurve, net_benefit
from analysis.validation.precision import precision_table
from analysis.validation.refits import check_model
from analysis.validation.risks import Risks
from analysis.validation.subgroups import Subgroups, measure_subgroups

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The usual rule for how many of each outcome a validation needs (Vergouwe and others, 2005).
ENOUGH = 100
SEEN = "The model was fitted on some or all of these rows, so these figures are apparent ones."
TUNED = "These rows chose the model's size, so the figures are optimistic. Use cross_validate."


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Result):
    """How a model does on a given frame.

    Attributes
    ----------
    auc : Estimate
    roc : RocCurve
    drift : Drift
        How the rows differ from the development data. Its alarms are cautions among the notes.
    shared : (str, int) or None
        An identifier that ties these rows to the training subjects, and how many of its values do.
    """

    auc: Estimate
    roc: RocCurve
    drift: Drift
    risks: Risks
    data: pd.DataFrame
    measured: Calibration
    shared: tuple[str, int] | None
    notes: tuple[str, ...]

    @property
    def case_mix_auc(self) -> float:
        """The AUC that these risks would have if they were exactly right."""
        return case_mix_auc(self.risks.log_odds, self.risks.mass)

    def precision(self) -> pd.DataFrame:
        """Say whether the sample is large enough to tell, by Riley and others' (2021) criteria.

        Returns
        -------
        DataFrame
            For the AUC, observed/expected and the slope: the ``width`` of the 95% interval, its
            ``target``, and the ``n_needed`` and ``events_needed`` to meet that.
        """
        ratio, slope = self.measured.observed_expected, self.measured.slope
        return precision_table(self.auc, ratio, slope, self.roc.n, self.roc.n_events)

    def calibration(self, bins: int = 10) -> Calibration:
        """Measure the calibration of the model's risks.

        Parameters
        ----------
        bins : int
            The number of groups of risk.

        Returns
        -------
        Calibration
        """
        return calibrate(self.risks, self.roc.name, self.roc.kind, bins, self.auc.level)

    def decision_curve(
        self, thresholds: Any = None, prevalence: float | None = None
    ) -> DecisionCurve:
        """Give the net benefit of the model's risks.

        Parameters
        ----------
        thresholds, prevalence : optional
            As for ``decision_curve``.

        Returns
        -------
        DecisionCurve
        """
        risks = {self.roc.name: self.risks}
        return net_benefit(risks, self.roc.kind, thresholds, prevalence, self.auc.level)

    def by_subgroup(self, by: Column) -> Subgroups:
        """Measure the model within subgroups.

        Parameters
        ----------
        by : str or array
            Each row's subgroup.

        Returns
        -------
        Subgroups
        """
        values = get_column(by, self.data, "subgroup")[self.risks.sample.used]
        return measure_subgroups(self.risks, values, self.auc, self.roc.kind)

    def to_frame(self) -> pd.DataFrame:
        """Give the AUC and the measures of calibration, a row each."""
        return pd.concat([measure_table(self.auc), self.measured.to_frame()])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the calibration plot."""
        return self.measured.plot(ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        shown = self.measured.summary()
        assert isinstance(shown.table, pd.DataFrame)
        table = pd.concat([measure_table(self.auc), shown.table])
        return Summary(f"Validation of {self.roc.name}", shown.facts, table, self.notes)


def shared_note(name: str, count: int) -> str:
    """Warn that some subjects are on both sides."""
    return (
        f"These rows share {format_count(count, 'value')} of {name} with the training rows. If "
        "those are the same subjects the figures are too good: use split(groups=...)."
    )


def validate(
    model: Model,
    data: pd.DataFrame,
    *,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    prevalence: float | Literal[False] | None = None,
    strata: Column = None,
    survey: Survey | None = None,
    level: float = 0.95,
    drift: Drift | None = None,
) -> Validation:
    """Measure the discrimination and calibration of a model on other rows. Nothing is refitted.

    Parameters
    ----------
    model : Model
        Fitted, or read by ``load_model``.
    data : DataFrame
        With the outcome and the predictors. Rows that cannot be scored are counted, by reason.
    frequency, weights, cluster, strata, survey : optional
        By default the model's own, where ``data`` has columns of those names.
    prevalence : float or False, optional
        For rows that were drawn by outcome, the population's rate, to which they are weighted. The
        default is the model's own, if their rate is nearer that of its sample. False: never.
    level : float
    drift : Drift, optional
        The model's drift in these rows, or in all the rows of their file, if you have it already.

    Returns
    -------
    Validation

    Examples
    --------
    >>> import analysis as an
    >>> train, test = an.split(an.load_example("admissions"), "admit", test_size=0.5)
    >>> checked = an.validate(an.logistic("admit ~ gre + gpa", train), test)
    >>> checked.auc.ci_low < checked.auc.estimate < checked.auc.ci_high
    True
    """
    model, data = check_model(model, "Validation"), with_text_headers(data)
    given = {
        "frequency": frequency,
        "weights": weights,
        "cluster": cluster,
        "strata": strata,
        "survey": survey,
    }
    data, given = model.written_out(data, given)
    sampling = model.sampling_in(data, given)
    if drift is not None:
        if drift.model is not model:
            raise SettingError("The drift is that of another model.")
        return validate_after(drift, data, sampling, level, prevalence)
    reweighting = None
    if model.prevalence or prevalence:
        reweighting = model.roc(data, prevalence=prevalence, **sampling).sample.reweighting
    in_population = population_sampling(model, data, sampling, reweighting)
    drift = measure_drift(model, data, model.score_rows(data).log_odds, in_population)
    return validate_after(drift, data, sampling, level, prevalence)


def population_sampling(
    model: Model, data: pd.DataFrame, sampling: dict[str, Column], reweighting: Reweighting | None
) -> dict[str, Column]:
    """Weight rows that were drawn by outcome, since drift is measured from the population."""
    if reweighting is None:
        return sampling
    events, known = model.outcome.code(model.read_with_outcome(data)[model.outcome.name])
    own = Sampling.read(len(data), data, weights=sampling.get("weights"))
    return sampling | {
        "weights": np.where(known, own.mass(len(data)) * reweighting.weights(events), 0)
    }


def validate_after(
    drift: Drift,
    data: pd.DataFrame,
    sampling: dict[str, Column],
    level: float = 0.95,
    prevalence: float | Literal[False] | None = None,
) -> Validation:
    """Validate a model on rows whose drift has been measured."""
    model = drift.model
    curve = model.roc(data, prevalence=prevalence, **sampling)
    scores, sample = model.score_rows(data), curve.sample
    data = model.read_with_outcome(data)
    left_out = {why: n for why, n in sample.left_out.items() if why != NO_SCORE}
    uncounted = sample.source.known.copy()
    for why, where in scores.unscored.items():
        if count := int(np.count_nonzero(where & uncounted)):
            left_out[why] = count
            uncounted &= ~where
    risks = Risks.of_log_odds(
        replace(sample, scores=scores.log_odds[sample.used], left_out=left_out)
    )
    risks = replace(risks, has_broken_inputs=bool(drift.alarms))
    measured = calibrate(risks, curve.name, curve.kind, 10, level)
    auc = replace(curve.auc_ci(level=level), label=curve.labelled())

    notes: list[str] = [alarm.note for alarm in drift.alarms.values()]
    shared = None
    if curve.kind == "apparent":
        notes.append(Note(SEEN, "seen_rows"))
    elif model.training is not None:
        shared = shared_subjects(model.training.dataset, data)
    if has_tuning_rows(model.training, model.tuned_on, data):
        notes.append(TUNED)
    if sample.reweighting is not None:
        words = (
            f"Of these rows, {format_percent(sample.reweighting.sample_rate)} had the event. They "
            "were taken as drawn by outcome, and weighted to a prevalence of "
            f"{format_level(sample.reweighting.prevalence)}, which they cannot test."
        )
        notes.append(Note(words, "reweighted"))
    if shared:
        notes.append(Note(shared_note(*shared), "shared_subjects"))
    for why, where in scores.flagged.items():
        if count := int(np.count_nonzero(where & sample.used)):
            notes.append(Note(f"In {format_count(count, 'row')}, {why}.", "flagged_rows"))
    if min(sample.people) < ENOUGH:
        words = f"With fewer than {ENOUGH} of each outcome, a validation is imprecise."
        notes.append(Note(words, "few_outcomes"))
    notes += [*auc.notes, *measured.notes]
    return Validation(
        auc=auc,
        roc=curve,
        drift=drift,
        risks=risks,
        data=data,
        measured=measured,
        shared=shared,
        notes=tuple(notes),
    )
