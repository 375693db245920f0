"""Regressions of outcomes on their predicted log-odds: the intercept, the slope and the curve."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.errors import DataError, FitError
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_count
from analysis.core.wald_reference import WaldReference
from analysis.discrimination.intervals.few_clusters import critical_t, df_words
from analysis.inputs.formulas.knots import RCS_OUTER_QUANTILE
from analysis.inputs.summaries import quantiles
from analysis.regression.logistic import fit_complete_rows
from analysis.regression.model import LinearModel
from analysis.regression.solver.newton import Status, solve
from analysis.validation.measures import PERFECT_LINE, line_patterns, risk_of, weighted_mean
from analysis.validation.risks import Risks

CURVE_POINTS = 200
# The curve stops short of the most extreme risks, where it would rest on a few people.
CURVE_TAIL = 0.0025
# The fewest people with the rarer outcome, and the fewest different risks, for so many knots.
KNOTS = {5: (100, 20), 4: (30, 10), 3: (10, 5)}
# The log-odds of a million to one. Past it, the curve takes all risks for the same.
CERTAIN = math.log(1e6)
FEW_SHOCKS, NOTABLE_CHANGE = 0.01, 0.1


def wald(
    label: str, estimate: float, error: float, ideal: float, level: float, df: float = math.inf
) -> Estimate:
    """Give an estimate with its interval by t on ``df``, and the test of its ideal value."""
    arm, z = critical_t(level, df) * error, (estimate - ideal) / error if error > 0 else math.nan
    return Estimate(
        label=label,
        method=f"Wald{df_words(df)}; the test is of the ideal value, {ideal:g}",
        estimate=estimate,
        std_error=error,
        ci_low=estimate - arm,
        ci_high=estimate + arm,
        statistic=z,
        p_value=float(WaldReference(df).p_value(z**2, 1)),
        level=level,
    )


def with_log_odds(
    risks: Risks, users: str = "intercept, slope and curve"
) -> tuple[Risks | None, tuple[str, ...]]:
    """Keep the rows that have finite log-odds, if they hold both outcomes, and say what went."""
    finite, sample = np.isfinite(risks.log_odds), risks.sample
    if finite.all():
        return risks, ()
    people = sample.sampling.people(len(sample))
    wrong = people[~finite & (sample.events != (risks.log_odds > 0))].sum()
    note = (
        f"A risk of exactly 0 or 1 has no log-odds, so the {users} leave out "
        f"{format_count(people[~finite].sum(), 'person', 'people')}, {format_count(wrong)} of whom "
        "had the outcome that was called impossible."
    )
    rest = risks.take(np.flatnonzero(finite))
    return rest if min(rest.sample.people) else None, (note,)


def calibration_intercept(risks: Risks | None, level: float) -> Estimate:
    """Find the shift in log-odds that makes the expected events equal the observed."""
    shift = error = math.nan
    if risks is not None:
        y, mass, sampling = risks.sample.events.astype(float), risks.mass, risks.sample.sampling
        line, free, held = line_patterns(y, risks.log_odds), np.arange(1), np.arange(1, 2)
        solution = solve(line, np.array(mass), free, PERFECT_LINE, held=held)
        if solution.status is Status.CONVERGED and len(solution.free):
            shift = float(solution.coefficients[0])
            shifted = expit(risks.log_odds + shift)
            information = weighted_mean(shifted * (1 - shifted), mass)
            if sampling.independent:
                error = (information * mass.sum()) ** -0.5
            else:
                error = risks.mean(y - shifted)[1] / information
    df = math.inf if risks is None else risks.sample.df
    return wald("Calibration intercept", shift, error, 0, level, df)


def calibration_line(risks: Risks | None, level: float) -> tuple[float, Estimate]:
    """Find the factor by which the log-odds would best be multiplied, and what is then added."""
    intercept = slope = error = math.nan
    df = math.inf
    # A constant model's risks differ only between folds, and a slope of that noise means nothing.
    if risks is not None and risks.profiles is not None and np.ptp(risks.profiles) == 0:
        risks = None
    if risks is not None and (line := _regress(risks, "log_odds", firth=False)):
        table, df = line.coefficients(), line.require_inference("Calibration").test_df
        (intercept, slope), error = table["estimate"], table["std_error"].iloc[1]
    return float(intercept), wald("Calibration slope", float(slope), float(error), 1, level, df)


def shock_notes(risks: Risks, slope: float) -> tuple[str, ...]:
    """Point out a few wrong and all but certain risks, if they set the slope."""
    sample = risks.sample
    shocks = np.where(sample.events, -risks.log_odds, risks.log_odds) > CERTAIN
    people = sample.sampling.people(len(sample))
    if not 0 < people[shocks].sum() <= FEW_SHOCKS * people.sum():
        return ()
    rest = calibration_line(risks.take(np.flatnonzero(~shocks)), 0.95)[1].estimate
    note = (
        f"Without {format_count(people[shocks].sum(), 'record')} whose outcome was given under one "
        f"chance in a million, the slope is {rest:.2f}. Look for extreme values of a predictor."
    )
    return (note,) if abs(rest - slope) > NOTABLE_CHANGE else ()


def smooth_calibration(risks: Risks) -> LinearModel | None:
    """Fit a restricted cubic spline in the log-odds, with as many knots as the data can bear."""
    risks = replace(risks, log_odds=risks.log_odds.clip(-CERTAIN, CERTAIN))
    rarer, distinct = min(risks.sample.units), len(pd.unique(risks.log_odds))

    def spline(size: int) -> str:
        # Plain quantiles: rms's rules for heaps and small samples would leave the ends straight.
        outer, people = RCS_OUTER_QUANTILE[size], risks.sample.sampling.people(len(risks.sample))
        knots = quantiles(risks.log_odds, people, np.linspace(outer, 1 - outer, size))
        return f"rcs(log_odds, {knots.tolist()})"

    curves = [
        spline(knots)
        for knots, (people, values) in KNOTS.items()
        if rarer >= people and distinct >= values
    ]
    fits = (_regress(risks, term, firth="auto") for term in [*curves, "log_odds", "1"])
    return next(filter(None, fits), None)


def mean_error(smooth: LinearModel | None, risks: Risks) -> float:
    """Give the mean distance of the observed rate from the risk.

    The curve does not reach risks of 0 or 1. Their rate is that of their own rows, so they add
    their share of wrong outcomes.
    """
    errors, finite = np.abs(risks.sample.events - risks.sample.scores), np.isfinite(risks.log_odds)
    if smooth:
        observed = risk_of(smooth.require_training("").log_odds)
        errors[finite] = np.abs(observed - risks.sample.scores[finite])
    elif finite.any():
        return math.nan
    return weighted_mean(errors, risks.mass)


def curve_table(smooth: LinearModel | None, risks: Risks | None, level: float) -> pd.DataFrame:
    """Trace the smooth curve and its band across the predicted risks."""
    columns = ["estimate", "ci_low", "ci_high"]
    if smooth is None or risks is None:
        return pd.DataFrame(columns=["risk", *columns], dtype=float)
    people = risks.sample.sampling.people(len(risks.sample))
    low, high = quantiles(risks.log_odds, people, np.array([CURVE_TAIL, 1 - CURVE_TAIL]))
    low, high = np.clip([low, high], -CERTAIN, CERTAIN)
    # Even steps in both log-odds and risk keep the line smooth at the ends and in the middle.
    even = np.linspace(expit(low), expit(high), CURVE_POINTS // 2)[1:-1].clip(1e-15, 1 - 1e-15)
    grid = np.r_[np.linspace(low, high, CURVE_POINTS // 2), np.log(even / (1 - even))]
    grid = np.unique(grid.clip(low, high))
    traced = smooth.predict(pd.DataFrame({"log_odds": grid}), level)
    return traced[columns].assign(risk=expit(grid))[["risk", *columns]]


def _regress(risks: Risks, term: str, firth: Any) -> LinearModel | None:
    """Give None where the risks are too alike for the term, or separate the outcomes."""
    rows = pd.DataFrame({"event": risks.sample.events, "log_odds": risks.log_odds}, copy=False)
    try:
        return fit_complete_rows(f"event ~ {term}", rows, firth, **risks.sample.sampling.keywords())
    except (FitError, DataError):
        return None
