"""Calibration: whether predicted risks agree with how often the event happens."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from analysis.core.checks import check_count, check_fraction
from analysis.core.display import Result, Summary
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_level, format_number, format_p
from analysis.core.notes import Note
from analysis.discrimination.intervals.closed_form import logit_limits
from analysis.discrimination.intervals.few_clusters import critical_t, df_words
from analysis.inputs.columns import Column
from analysis.inputs.survey import Survey
from analysis.validation.calibration import regressions, risk_groups, wording
from analysis.validation.calibration.verdict import Verdict, Word, judge
from analysis.validation.measures import weighted_mean
from analysis.validation.risks import Risks, read_risks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_BINS = 1000
# Only a fit to the very same rows brings the intercept and slope this close to 0 and 1.
BY_CONSTRUCTION = 1e-6
APPARENT = (
    "These risks were fitted to these rows, so the intercept, slope and observed/expected are "
    "perfect by construction. Judge calibration on other rows: validate(model, test), or "
    "cross_validate(model).calibration()."
)
FEW_RISKS = Note(
    "The model gives only a few risks, so the curve and the groups use the mean out-of-fold risk "
    "of each. Where every one has its own coefficient, they lie on the diagonal by construction, "
    "and only their intervals are evidence.",
    "few_risks",
)
NO_SLOPE = "There is no finite slope: the risks are all alike, or they separate the outcomes."


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Result):
    """How well predicted risks agree with outcomes.

    Attributes
    ----------
    verdict : {"good", "poor", "unclear"}
    intercept : Estimate
        Calibration in the large, with the slope held at 1. Ideally 0; above 0, risks are too low.
    slope : Estimate
        Ideally 1; below 1, the risks are too extreme.
    recalibration : (float, float)
        The intercept and slope of one fit, which can be applied together to the log-odds.
    observed_expected : Estimate
        Events over the sum of the risks. Ideally 1.
    brier : Estimate
        The mean squared error of the risks.
    scaled_brier : float
        The share of the Brier score of "everybody has the mean risk" that the risks remove.
    mean_error : float
        The mean distance of the smooth curve from the ideal: the integrated calibration index.
    hosmer_lemeshow : Estimate
    curve : DataFrame
        ``risk, estimate, ci_low, ci_high``: the smoothed rate of events at each predicted risk.
    groups : DataFrame
        ``n, events, expected, risk, estimate, ci_low, ci_high`` for each group of risk.
    distribution : DataFrame
        ``risk_from, risk_to, events, non_events``: a histogram of the risks.
    name : str
    kind : str or None
        "apparent", "held-out" or "cross-validated", where that is known.
    """

    judgement: Verdict
    intercept: Estimate
    slope: Estimate
    recalibration: tuple[float, float]
    observed_expected: Estimate
    brier: Estimate
    scaled_brier: float
    mean_error: float
    hosmer_lemeshow: Estimate
    curve: pd.DataFrame
    groups: pd.DataFrame
    distribution: pd.DataFrame
    name: str
    kind: str | None
    facts: dict[str, str]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Word:
        """Whether the risks are shown to be right, shown to be wrong, or neither."""
        return self.judgement.word

    def finding(self, risks: str = "the risks", min_cell: int | None = None) -> str:
        """Give the verdict and its evidence in words that follow a comma, calling the risks so."""
        figures = wording.evidence(self.judgement, min_cell)
        return f"{wording.claim(self.judgement, risks)}. {figures}".strip()

    @property
    def title(self) -> str:
        """What was measured, and on which rows."""
        return f"{self.kind or ''} calibration".strip().capitalize() + f" of {self.name}"

    def to_frame(self) -> pd.DataFrame:
        """Give ``estimate, std_error, ci_low, ci_high, p_value`` for each of the four measures."""
        return measure_table(self.intercept, self.slope, self.observed_expected, self.brier)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the smooth curve with its band, the groups, and the distribution of the risks."""
        from analysis.plots.calibration import draw_calibration

        # What is ideal by construction is no evidence, and stays out of the legend.
        shown = {"slope": self.slope, "observed/expected": self.observed_expected}
        if self.kind == "cross-validated":
            del shown["observed/expected"]
        lines = [
            f"{name} {figure.estimate:z.2f}"
            for name, figure in shown.items()
            if math.isfinite(figure.estimate) and self.kind != "apparent"
        ]
        xlabel = f"Predicted risk ({self.kind})" if self.kind else "Predicted risk"
        return draw_calibration(
            self.curve,
            self.groups,
            self.distribution,
            self.slope.level,
            xlabel,
            ", ".join(lines).capitalize(),
            ax,
        )

    def summary(self) -> Summary:
        """Gather what printing shows."""
        test = self.hosmer_lemeshow
        facts = self.facts | {
            "Verdict": f"{self.verdict.capitalize()}: {self.finding()}",
            "Mean error": f"{format_number(self.mean_error)} between the curve and the ideal",
            "Scaled Brier": format_number(self.scaled_brier),
        }
        if not test.notes:
            facts["Hosmer-Lemeshow"] = (
                f"chi-square {format_number(test.statistic)} on {test.df:g} df, "
                f"{format_p(test.p_value, named=True)}"
            )
        if self.kind not in ("apparent", "cross-validated") and math.isfinite(self.slope.estimate):
            added, factor = map(format_number, self.recalibration)
            facts["To recalibrate"] = f"{added} + {factor} × log-odds, from one fit of both"
        facts["Level"] = format_level(self.slope.level)
        table = self.to_frame()
        table.loc[table["estimate"].abs() < 1e-9, "estimate"] = 0
        return Summary(self.title, facts, table, self.notes + test.notes)


def calibration(
    outcome: Column,
    risk: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    *,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    bins: int = 10,
    level: float = 0.95,
    name: str | None = None,
) -> Calibration:
    """Compare predicted risks with what happened. Rows with a gap are left out and counted.

    Parameters
    ----------
    outcome, risk : array or str
        Values, or the names of columns in ``data``. A risk is a probability, or the frame that
        ``model.predict`` gives.
    data : DataFrame, optional
    event : optional
        The outcome's value that is the event. Needed unless it is plain, as in 0/1 or yes/no.
    frequency, weights, cluster, strata, survey : optional
        How many people each row is, sampling weights, and rows that are not independent.
    bins : int
        The number of groups of risk, for the picture and the Hosmer-Lemeshow test.
    level : float
    name : str, optional
        What the risks are called. The default is their column's name.

    Returns
    -------
    Calibration

    Examples
    --------
    >>> import analysis as an
    >>> train, test = an.split(an.load_example("admissions"), "admit", test_size=0.5)
    >>> risk = an.logistic("admit ~ gre + gpa", train).predict(test)
    >>> an.calibration("admit", risk, test).verdict
    'unclear'
    """
    risks = read_risks(
        outcome,
        risk,
        data,
        event,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
    )
    return calibrate(risks, name or risks.sample.score_name, None, bins, level)


def calibrate(risks: Risks, name: str, kind: str | None, bins: int, level: float) -> Calibration:
    """Measure the calibration of checked risks."""
    check_count("bins", bins, 2, MAX_BINS)
    check_fraction("level", level)
    finite, notes = regressions.with_log_odds(risks)
    intercept = regressions.calibration_intercept(finite, level)
    added, slope = regressions.calibration_line(finite, level)
    if abs(intercept.estimate) + abs(slope.estimate - 1) < BY_CONSTRUCTION:
        kind = kind or "apparent"
        notes += (APPARENT,) if kind == "apparent" else ()
    if math.isnan(slope.estimate):
        notes += (NO_SLOPE,)
    elif finite:
        slope = replace(slope, notes=regressions.shock_notes(finite, slope.estimate))
        notes += slope.notes

    if risks.profiles is not None:
        notes += (FEW_RISKS,)
    steady = risks.without_fold_noise()
    traced = finite if steady is risks else regressions.with_log_odds(steady)[0]
    smooth = regressions.smooth_calibration(traced) if traced else None
    groups, brier = risk_groups.group_table(steady, bins, level), brier_estimate(risks, level)
    rate = weighted_mean(risks.sample.events.astype(float), risks.mass)
    return Calibration(
        judgement=judge(risks, apparent=kind == "apparent"),
        intercept=intercept,
        slope=slope,
        recalibration=(added, slope.estimate),
        observed_expected=observed_over_expected(risks, level),
        brier=brier,
        scaled_brier=1 - brier.estimate / (rate * (1 - rate)),
        mean_error=regressions.mean_error(smooth, steady),
        hosmer_lemeshow=risk_groups.hosmer_lemeshow(risks, groups, fitted=kind == "apparent"),
        curve=regressions.curve_table(smooth, traced, level),
        groups=groups,
        distribution=risk_groups.risk_distribution(risks),
        name=str(name),
        kind=kind,
        facts=risks.facts(),
        notes=notes,
    )


def observed_over_expected(risks: Risks, level: float) -> Estimate:
    """Give events over expected events, with an interval formed on the log scale."""
    y, risk, label = risks.sample.events.astype(float), risks.sample.scores, "Observed/expected"
    observed, expected = weighted_mean(y, risks.mass), weighted_mean(risk, risks.mass)
    if expected < 1e-300:
        return Estimate(label=label, estimate=math.inf)
    ratio = observed / expected
    error = risks.mean(y / observed - risk / expected)[1]
    logged = regressions.wald(label, math.log(ratio), error, 0, level, risks.sample.df)
    return replace(
        logged,
        method=f"Wald, log scale{df_words(risks.sample.df)}; the test is of the ideal value, 1",
        estimate=ratio,
        std_error=ratio * error,
        ci_low=math.exp(logged.ci_low),
        ci_high=math.exp(logged.ci_high),
    )


def brier_estimate(risks: Risks, level: float) -> Estimate:
    """Give the Brier score, with an interval formed on the logit scale."""
    score, error = risks.mean((risks.sample.events - risks.sample.scores) ** 2)
    low, high = logit_limits(score, critical_t(level, risks.sample.df) * error)
    return Estimate(
        label="Brier score",
        method="Wald, logit scale",
        estimate=score,
        std_error=error,
        ci_low=low,
        ci_high=high,
        level=level,
    )


def measure_table(*estimates: Estimate) -> pd.DataFrame:
    """Stack estimates, a row each."""
    table = pd.concat([estimate.to_frame() for estimate in estimates]).rename_axis("measure")
    return table[["estimate", "std_error", "ci_low", "ci_high", "p_value"]]
