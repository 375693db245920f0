"""Measuring a resample's model on that resample, on the sample, and on the rows not drawn."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.discrimination.tally import Ranking, tally_area
from analysis.inputs.design import Design
from analysis.regression.recipe import Fit
from analysis.resampling.bootstrap import Bootstrap
from analysis.validation.measures import line_patterns, line_slope, risk_of, weighted_mean

MEASURES = ("auc", "slope", "brier")
SAMPLES = ("training", "test", "out_of_bag")


@dataclass(frozen=True)
class Measured:
    """A row for each of ``SAMPLES`` and a column for each of ``MEASURES``; NaN where undefined."""

    figures: Floats
    has_unscored_rows: bool


@dataclass(frozen=True, eq=False)
class BootstrapScheme:
    """Bootstrap resamples of people, or of groups."""

    plan: Bootstrap

    def training_counts(self, number: int) -> Floats:
        """Give the people who were drawn."""
        return self.plan.counts(number)

    def measure(self, number: int, design: Design, counts: Floats, fit: Fit) -> Measured:
        """Measure the model on the three samples."""
        undrawn = (counts == 0) * design.counts
        if design.sampling.frequency is not None and design.groups is None:
            # Which of a row's people were drawn is not recorded, so this is the expected number.
            undrawn = design.counts * (1 - 1 / design.counts) ** counts
        return measure_fit(design, fit, [counts, design.counts, undrawn])


def measure_fit(design: Design, fit: Fit, samples: list[Floats]) -> Measured:
    """Measure one fit under several sets of counts, ranking its scores only once."""
    patterns, log_odds = design.patterns, fit.log_odds(design)
    if patterns.of_row is not None:
        by_row, log_odds = log_odds, np.empty(len(patterns.y))
        log_odds[patterns.of_row] = by_row
    masses = [patterns.gather(design.mass(counts)) for counts in samples]
    gaps = np.isnan(log_odds)
    if unscored := bool(gaps.any()):
        log_odds[gaps] = 0
        masses = [mass * ~gaps for mass in masses]
    ranking, line = Ranking.of(patterns.y == 1, log_odds), line_patterns(patterns.y, log_odds)
    errors = (patterns.y - risk_of(log_odds)) ** 2
    figures = [
        (tally_area(ranking.tally(mass)), line_slope(line, mass), weighted_mean(errors, mass))
        for mass in masses
    ]
    return Measured(np.array(figures), unscored)
