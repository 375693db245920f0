"""Observed and expected events in groups of similar risk, and Hosmer and Lemeshow's test."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, chdtrc

from analysis.core.arrays import Floats
from analysis.core.estimate import Estimate
from analysis.inputs.summaries import quantiles
from analysis.validation.risks import Risks, error_of_mean

HISTOGRAM_BINS = 50


def group_table(risks: Risks, bins: int, level: float) -> pd.DataFrame:
    """Cut at quantiles of risk, keeping equal risks together. A few risks are a group each."""
    sample, sampling = risks.sample, risks.sample.sampling
    people, mass = sampling.people(len(sample)), risks.mass
    cuts = np.unique(sample.scores)
    if len(cuts) > bins:
        cuts = quantiles(sample.scores, people, np.arange(1, bins) / bins)
    group = np.searchsorted(cuts, sample.scores)
    found = np.flatnonzero(np.bincount(group))

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(group, values)[found]

    n, rate = total(people), total(mass * sample.events) / total(mass)
    worth = total(mass) ** 2 / total(mass**2 / people)
    if sampling.cluster is not None:
        for position, number in enumerate(found):
            rows = np.flatnonzero(group == number)
            error = error_of_mean(sample.events[rows].astype(float), sampling.take(rows))
            if error > 0:
                worth[position] = min(
                    worth[position], rate[position] * (1 - rate[position]) / error**2
                )
    # Clopper and Pearson's limits, on the effective number of people as in Korn and Graubard.
    low, high = exact_limits(worth * rate, worth * (1 - rate), level)
    return pd.DataFrame(
        {
            "n": n.astype(np.int64),
            "events": total(people * sample.events).astype(np.int64),
            "expected": total(people * sample.scores),
            "risk": total(mass * sample.scores) / total(mass),
            "estimate": rate,
            "ci_low": low,
            "ci_high": high,
        },
        pd.RangeIndex(1, len(found) + 1, name="group"),
    )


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
