"""Observed and expected events in groups of similar risk, and Hosmer and Lemeshow's test."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, chdtrc, expit, logit

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.estimate import Estimate, critical_z
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.discrimination.sample import Sample
from analysis.inputs.summaries import quantiles
from analysis.validation.risks import Risks

HISTOGRAM_BINS = 50


def group_table(risks: Risks, bins: int, level: float) -> pd.DataFrame:
    """Cut at quantiles of risk, keeping equal risks together. A few risks are a group each."""
    sample = risks.sample
    cuts = np.unique(sample.scores)
    if len(cuts) > bins:
        people = sample.sampling.people(len(sample))
        cuts = quantiles(sample.scores, people, np.arange(1, bins) / bins)
    table = rates_by_group(risks, np.searchsorted(cuts, sample.scores), level).drop(columns="share")
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="group"))


def rates_by_group(risks: Risks, group: Ints, level: float) -> pd.DataFrame:
    """Give the rate of events in each numbered group that has a row."""
    found = np.flatnonzero(np.bincount(group))
    members = (group == number for number in found)
    return _rates(risks, lambda values: np.bincount(group, values)[found], members, level)


def rates_around(
    risks: Risks, thresholds: Floats, level: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the rates of events under each of some rising thresholds, and at or above it."""
    passed = np.searchsorted(thresholds, risks.sample.scores, side="right")
    steps = range(len(thresholds))

    def under(values: Floats) -> Floats:
        return np.bincount(passed, values, len(thresholds) + 1).cumsum()[:-1]

    def above(values: Floats) -> Floats:
        return np.bincount(passed, values, len(thresholds) + 1)[::-1].cumsum()[-2::-1]

    return (
        _rates(risks, under, (passed <= step for step in steps), level),
        _rates(risks, above, (passed > step for step in steps), level),
    )


def _rates(
    risks: Risks, total: Callable[[Floats], Any], members: Iterable[Bools], level: float
) -> pd.DataFrame:
    """Measure sets of rows, given how to add a value up in each. An empty set has no rate."""
    sample, sampling, mass = risks.sample, risks.sample.sampling, risks.mass
    if sample.reweighting is not None:
        return _population_rates(risks, sample.reweighting.shift, total, members, level)
    people, weight = sampling.people(len(sample)), total(mass)
    with np.errstate(invalid="ignore"):
        rate = np.minimum(total(mass * sample.events) / weight, 1)
        risk, worth = total(mass * sample.scores) / weight, weight**2 / total(mass**2 / people)
    if sampling.is_complex:
        for position, rows in enumerate(members):
            if rows.any():
                worth[position] = _worth_in_clusters(
                    sample, rows, rate[position], worth[position], level
                )
    # Clopper and Pearson's limits, on the effective number of people as in Korn and Graubard.
    low, high = np.where(weight > 0, exact_limits(worth * rate, worth * (1 - rate), level), np.nan)
    return pd.DataFrame(
        {
            "n": total(people).astype(np.int64),
            "events": total(people * sample.events).astype(np.int64),
            "share": weight / mass.sum(),
            "expected": total(people * sample.scores),
            "risk": risk,
            "estimate": rate,
            "ci_low": low,
            "ci_high": high,
        }
    )


def _population_rates(
    risks: Risks,
    shift: float,
    total: Callable[[Floats], Any],
    members: Iterable[Bools],
    level: float,
) -> pd.DataFrame:
    """Measure the rows as they were drawn, and move each rate and its limits to the population."""
    table = _rates(risks.as_drawn(), total, members, level)
    rates = ["risk", "estimate", "ci_low", "ci_high"]
    table[rates] = expit(logit(table[rates]) + shift)
    return table.assign(share=total(risks.mass) / risks.mass.sum())


def _worth_in_clusters(
    sample: Sample, rows: Bools, rate: float, unclustered: float, level: float
) -> float:
    """Give how many independent people the rows are worth, and less where clusters are few."""
    sampling, events = sample.sampling, sample.events[rows]
    variance = sampling.covariance_of_means(sample.events[None].astype(float), [rows]).item()
    if np.isnan(variance):
        return 0.0
    if events.all() or not events.any():
        # Nothing here shows that a cluster is worth more than one person.
        return sampling.effective_size(rows)
    worth = rate * (1 - rate) / variance if variance > 0 else unclustered
    for_df = (critical_z(level) / critical_t(level, sampling.df([rows]))) ** 2
    return min(worth, unclustered) * for_df


def exact_limits(events: Floats, non_events: Floats, level: float) -> tuple[Floats, Floats]:
    """Give Clopper and Pearson's limits for counts that need not be whole."""
    tail = (1 - level) / 2
    return (
        np.where(events > 0, betaincinv(events, non_events + 1, tail), 0.0),
        np.where(non_events > 0, betaincinv(events + 1, non_events, 1 - tail), 1.0),
    )


def hosmer_lemeshow(risks: Risks, groups: pd.DataFrame, *, fitted: bool) -> Estimate:
    """Test the groups. Risks that were ``fitted`` to these rows cost two degrees of freedom."""
    label, sampling, df = "Hosmer-Lemeshow test", risks.sample.sampling, len(groups) - 2 * fitted
    if not sampling.independent:
        return Estimate(label=label, notes=(f"The {label} cannot honour weights or cluster.",))
    if df < 1 or risks.profiles is not None:
        return Estimate(label=label, notes=(f"There are too few different risks for the {label}.",))
    gaps = (groups["events"] - groups["expected"]) ** 2
    statistic = float((gaps / (groups["expected"] * (1 - groups["risk"]))).sum())
    return Estimate(
        label=label,
        method=f"Chi-square over {len(groups)} groups of risk",
        statistic=statistic,
        df=df,
        p_value=float(chdtrc(df, statistic)),
    )


def risk_distribution(risks: Risks) -> pd.DataFrame:
    """Count the events and non-events in equal steps from 0 to the highest risk."""
    scores, events, mass = risks.sample.scores, risks.sample.events, risks.mass
    span = (0.0, float(scores.max()) or 1.0)
    with_event, edges = np.histogram(scores, HISTOGRAM_BINS, span, weights=mass * events)
    without = np.histogram(scores, HISTOGRAM_BINS, span, weights=mass * ~events)[0]
    return pd.DataFrame(
        {"risk_from": edges[:-1], "risk_to": edges[1:], "events": with_event, "non_events": without}
    )
