"""Measuring a resample's model on that resample, on the sample, and on the rows not drawn."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.discrimination.tally import Ranking, tally_area
from analysis.inputs.dataset import Dataset
from analysis.models.recipe import Predictor
from analysis.resampling.bootstrap import Bootstrap
from analysis.validation.measures import line_patterns, line_slope, risk_of, weighted_mean

MEASURES = ("auc", "slope", "brier")
SAMPLES = ("training", "test", "out_of_bag")


@dataclass(frozen=True)
class Measured:
    """A row for each of ``SAMPLES`` and a column for each of ``MEASURES``; NaN where undefined.

    ``unscored`` is the share of the last sample that the model could not score.
    """

    figures: Floats
    unscored: float


@dataclass(frozen=True, eq=False)
class BootstrapScheme:
    """Bootstrap resamples of people, or of groups."""

    plan: Bootstrap

    def training_counts(self, number: int) -> Floats:
        """Give the people who were drawn."""
        return self.plan.counts(number)

    def measure(
        self, number: int, dataset: Dataset, counts: Floats, predictor: Predictor
    ) -> Measured:
        """Measure the model on the three samples."""
        undrawn = (counts == 0) * dataset.counts
        if dataset.sampling.frequency is not None and dataset.groups is None:
            # Which of a row's people were drawn is not recorded, so this is the expected number.
            undrawn = dataset.counts * (1 - 1 / dataset.counts) ** counts
        return measure_fit(dataset, predictor, [counts, dataset.counts, undrawn])


def measure_fit(dataset: Dataset, predictor: Predictor, samples: list[Floats]) -> Measured:
    """Measure one fit under several sets of counts, the first of which it was fitted to."""
    events = dataset.events
    log_odds = dataset.population_log_odds(predictor.log_odds_of(dataset), samples[0])
    masses = [dataset.population_mass(counts) for counts in samples]
    if (alike := dataset.alike) is not None:
        example = np.empty(alike.max() + 1, np.int64)
        example[alike] = np.arange(len(alike))
        events, log_odds = events[example], log_odds[example]
        masses = [np.bincount(alike, mass).astype(np.float64, copy=False) for mass in masses]
    y = events.astype(np.float64)
    gaps = np.isnan(log_odds)
    unscored = 0.0
    if gaps.any():
        unscored = weighted_mean(gaps.astype(np.float64), masses[-1])
        log_odds[gaps] = 0
        masses = [mass * ~gaps for mass in masses]
    ranking, line = Ranking.of(events, log_odds), line_patterns(y, log_odds)
    errors = (y - risk_of(log_odds)) ** 2
    figures = [
        (tally_area(ranking.tally(mass)), line_slope(line, mass), weighted_mean(errors, mass))
        for mass in masses
    ]
    return Measured(np.array(figures), unscored)
