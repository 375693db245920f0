"""One verdict on calibration, from observed and predicted rates in ranges of risk.

A departure is a ratio: observed over predicted, for the event or for its absence, whichever is
further from 1. So it counts alike for rare and common outcomes, and whichever value is the event.
benchmarks/calibration_verdict.py measures how often each verdict is wrong.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri, stdtrit

from analysis.core.arrays import Floats, Ints
from analysis.validation.calibration.risk_groups import exact_limits
from analysis.validation.risks import Risks

Word = Literal["good", "poor", "unclear"]

LEVEL = 0.95
# A clear departure of this ratio makes calibration poor. A smaller one keeps it from being good.
MATTERS, SLIGHT = 1.2, 1.1
# Good calibration rules this ratio out in every fifth of the people. It is less than the error of
# a third that must be caught, since people whose risks are wrong mix with their neighbours.
RULED_OUT = 1.25

# Ranges are shares of the people in order of risk. These are searched for a departure.
_TAILS = (0.025, 0.05, 0.1, 0.5)
SEARCHED = (
    (0.0, 1.0),
    *((start / 10, start / 10 + 0.2) for start in range(9)),
    *((0.0, share) for share in _TAILS),
    *((1 - share, 1.0) for share in _TAILS),
)
FIFTHS = tuple((start / 50, start / 50 + 0.2) for start in range(41))
# Equal risks stay together, which can leave a fifth with too few people to stand for one.
SMALLEST_FIFTH = 0.15


@dataclass(frozen=True, eq=False)
class Verdict:
    """A verdict, and the range of risk that decided it.

    Attributes
    ----------
    word
    reason
        "departs" or "slight" for a clear departure that does or does not matter; "imprecise" where
        one cannot be ruled out; "apparent" for risks fitted to these rows; "inputs" where a
        predictor seems broken; or "supported".
    deciding
        That range's ``share, n, risk_from, risk_to, risk, estimate, ci_low, ci_high``.
    departures
        The same for every range with a clear departure that matters.
    """

    word: Word
    reason: Literal["departs", "slight", "imprecise", "apparent", "inputs", "supported"]
    deciding: pd.Series
    departures: pd.DataFrame


def judge(risks: Risks, *, apparent: bool = False, comparisons: int = 1) -> Verdict:
    """Judge risks, allowing for the number of verdicts that are ``comparisons`` with this one."""
    order = _RiskOrder(risks.without_fold_noise())
    searched = order.measure(SEARCHED)
    low, high = _limits(searched, 1 - (1 - LEVEL) / (len(searched) * comparisons), order.shift)
    clear = searched[(searched["risk"] < low) | (searched["risk"] > high)]
    departures = clear[clear["ratio"] >= MATTERS]
    if len(departures):
        return Verdict("poor", "departs", largest(departures, "least_ratio"), departures)

    if len(slight := clear[clear["ratio"] >= SLIGHT]):
        return Verdict("unclear", "slight", largest(slight, "least_ratio"), departures)
    # Alone, such a range would be poor. Among so many that were searched, it may be chance.
    if len(suspect := searched[searched["least_ratio"] >= MATTERS]):
        return Verdict("unclear", "imprecise", largest(suspect, "least_ratio"), departures)

    fifths = order.measure(FIFTHS)
    large = fifths[fifths["share"] >= SMALLEST_FIFTH]
    widest = largest(large if len(large) else fifths, "greatest_ratio")
    if apparent:
        return Verdict("unclear", "apparent", widest, departures)
    if risks.has_broken_inputs:
        return Verdict("unclear", "inputs", widest, departures)
    if widest["greatest_ratio"] < RULED_OUT:
        return Verdict("good", "supported", widest, departures)
    return Verdict("unclear", "imprecise", widest, departures)


def largest(ranges: pd.DataFrame, column: str) -> pd.Series:
    """Give the range with the highest value in a column."""
    return ranges.iloc[int(ranges[column].to_numpy().argmax())]


class _RiskOrder:
    """The rows in order of risk, each at the middle of the share of people who have its risk."""

    def __init__(self, risks: Risks) -> None:
        self.risks = risks.take(np.argsort(risks.log_odds, kind="stable"))
        log_odds, self.mass = self.risks.log_odds, self.risks.mass
        tie = np.cumsum(np.r_[False, log_odds[1:] != log_odds[:-1]])
        shares = np.bincount(tie, self.mass) / self.mass.sum()
        # Rounding must not decide a range's edge differently with weights that are all alike.
        self.position = (shares.cumsum() - shares / 2).round(9)[tie]
        # Under a prevalence, limits are found for the rows as they were drawn, and then moved.
        self.drawn, reweighting = self.risks.as_drawn(), risks.sample.reweighting
        self.drawn_mass, self.shift = self.drawn.mass, reweighting.shift if reweighting else 0.0
        self.people = self.risks.sample.sampling.people(len(self.mass))

    def measure(self, ranges: tuple[tuple[float, float], ...]) -> pd.DataFrame:
        """Give a row for each range that holds different people."""
        edges = np.searchsorted(self.position, np.round(ranges, 9))
        table = pd.DataFrame(
            [self._figures(first, end) for first, end in np.unique(edges, axis=0) if first < end]
        )
        low, high = _limits(table, LEVEL, self.shift)
        at_limits = [_ratio(limit, table["risk"]) for limit in (low, high)]
        excludes = (table["risk"] < low) | (table["risk"] > high)
        return table.assign(
            ci_low=low,
            ci_high=high,
            ratio=_ratio(table["estimate"], table["risk"]),
            least_ratio=np.where(excludes, np.minimum(*at_limits), 1.0),
            greatest_ratio=np.maximum(*at_limits),
        )

    def _figures(self, first: int, end: int) -> dict[str, float]:
        sample, rows = self.risks.sample, slice(first, end)
        events, risk, mass = sample.events[rows], sample.scores[rows], self.mass[rows]
        n = self.people[rows].sum()
        worth, df = n, math.inf
        if not self.drawn.sample.sampling.independent:
            residuals = events - self.drawn.sample.scores[rows]
            worth, df = self._effective_size(np.arange(first, end), residuals)
        return {
            "share": mass.sum() / self.mass.sum(),
            "n": n,
            "smallest_count": self._smallest_count(rows),
            "is_bottom": first == 0,
            "is_top": end == len(self.mass),
            "risk_from": risk[0],
            "risk_to": risk[-1],
            "risk": self._predicted(rows),
            "estimate": min(np.einsum("i,i", mass, events) / mass.sum(), 1.0),
            "effective_n": worth,
            "df": df,
        }

    def _predicted(self, rows: slice) -> float:
        """Give the rate that the risks of these rows lead one to expect."""
        # A mean that was weighted by outcome would have a noise that the limits know nothing of.
        mass = self.drawn_mass[rows]
        mean = np.einsum("i,i", mass, self.drawn.sample.scores[rows]) / mass.sum()
        return float(expit(logit(mean) + self.shift) if self.shift else mean)

    def _smallest_count(self, rows: slice) -> float:
        """Give the least count, other than 0, of either outcome inside or outside the range."""
        sample = self.risks.sample
        inside = np.bincount(sample.events[rows], self.people[rows], 2)
        counts = np.r_[inside, sample.people[::-1] - inside]
        return float(counts[counts > 0].min())

    def _effective_size(self, rows: Ints, residuals: Floats) -> tuple[float, float]:
        """Give how many independent people the rows are worth, and the design's df."""
        sampling, everyone = self.drawn.sample.sampling.take(rows), np.ones(len(rows), bool)
        mass, n = self.drawn_mass[rows], self.people[rows].sum()
        by_weights = sampling.grouped(None).effective_size(everyone)
        variance = sampling.covariance_of_means(residuals[None])[0, 0]
        if np.isnan(variance):
            return 0.0, math.inf
        spread = np.average((residuals - np.average(residuals, weights=mass)) ** 2, weights=mass)
        by_variance = spread * n / (n - 1) / variance if variance > 0 else math.inf
        return min(by_weights, by_variance), sampling.df([everyone])


def _limits(ranges: pd.DataFrame, level: float, shift: float) -> tuple[Floats, Floats]:
    """Give Clopper and Pearson's limits on the effective size, as in Korn and Graubard (1998)."""
    tail = (1 - level) / 2
    for_df = (ndtri(tail) / stdtrit(ranges["df"].to_numpy(), tail)) ** 2
    worth, rate = ranges["effective_n"].to_numpy() * for_df, ranges["estimate"].to_numpy()
    if not shift:
        return exact_limits(worth * rate, worth * (1 - rate), level)
    rate = expit(logit(rate) - shift)
    low, high = expit(logit(exact_limits(worth * rate, worth * (1 - rate), level)) + shift)
    return low, high


def _ratio(rate: Floats, risk: Floats) -> Floats:
    rate, risk = np.asarray(rate), np.asarray(risk)
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.abs(np.log([rate / risk, (1 - rate) / (1 - risk)]))
    return np.exp(np.fmax(*logs))
