"""Checked outcomes and predicted risks, and means of them with their intervals."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import DataError
from analysis.discrimination.sample import DIRECTION, Sample, read_sample
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset
from analysis.inputs.sampling import Sampling
from analysis.validation.measures import weighted_mean

FEW_RISKS = 12


@dataclass(frozen=True, eq=False)
class Risks:
    """Rows with an outcome and a risk, which is the sample's score.

    Attributes
    ----------
    log_odds
        A model's own where there is one, as risks saturate at 1.
    profiles
        For the out-of-fold risks of a model that gives only a few: which of those is each row's.
    has_broken_inputs
        Whether some predictor seems not to mean what it did, so that no verdict can be good.
    """

    sample: Sample
    log_odds: Floats
    profiles: Ints | None = None
    has_broken_inputs: bool = False

    @classmethod
    def of_log_odds(cls, sample: Sample) -> "Risks":
        """Take a sample whose scores are log-odds."""
        return cls(replace(sample, scores=expit(sample.scores)), sample.scores)

    @property
    def mass(self) -> Floats:
        """Give how much each row counts."""
        return self.sample.sampling.mass(len(self.sample))

    def as_drawn(self) -> "Risks":
        """Undo any correction to a prevalence, both of the weights and of the risks."""
        if self.sample.reweighting is None:
            return self
        log_odds = self.log_odds - self.sample.reweighting.shift
        return Risks.of_log_odds(replace(self.sample.as_drawn(), scores=log_odds))

    def take(self, rows: Ints) -> "Risks":
        """Keep some rows, which may hold one outcome only."""
        events, scores, sampling = self.sample.events, self.sample.scores, self.sample.sampling
        part = replace(
            self.sample, events=events[rows], scores=scores[rows], sampling=sampling.take(rows)
        )
        profiles = None if self.profiles is None else self.profiles[rows]
        return replace(self, sample=part, log_odds=self.log_odds[rows], profiles=profiles)

    def with_profiles(self, final_log_odds: Floats) -> "Risks":
        """Record which rows the final model scores alike, if it gives only a few risks."""
        profiles, distinct = pd.factorize(final_log_odds, use_na_sentinel=False)
        return replace(self, profiles=profiles) if len(distinct) <= FEW_RISKS else self

    def without_fold_noise(self) -> "Risks":
        """Give all the rows of a profile their mean risk.

        Within a profile, a fold's risk is low just when its own outcomes are high, since it was
        fitted without them. Ranges of such risks would show a fault in a model that has none.
        """
        if self.profiles is None:
            return self
        mass = self.mass
        totals, weights = (np.bincount(self.profiles, v) for v in (mass * self.sample.scores, mass))
        means = totals[self.profiles] / weights[self.profiles]
        return Risks(replace(self.sample, scores=means), logit(means))

    def facts(self) -> dict[str, str]:
        """Give the context that every printed result carries."""
        return {name: fact for name, fact in self.sample.facts().items() if name != DIRECTION}

    def mean(self, values: Floats) -> tuple[float, float]:
        """Give the mean of a value over the people, and its standard error."""
        return weighted_mean(values, self.mass), error_of_mean(values, self.sample.sampling)


def error_of_mean(values: Floats, sampling: Sampling) -> float:
    """Give the standard error of a mean, allowing for frequencies, weights and clusters."""
    return float(np.sqrt(sampling.covariance_of_means(values[None]).item()))


def read_risks(
    outcome: Column,
    risk: Column,
    data: pd.DataFrame | None,
    event: object,
    **design: Column,
) -> Risks:
    """Resolve and check the columns. ``risk`` may also be the frame that ``predict`` gives."""
    sample = read_sample(outcome, risk_column(risk), data, event, **design)
    if not isinstance(risk, str | pd.Series):
        sample = replace(sample, score_name="risk")
    low, high = sample.scores.min(), sample.scores.max()
    if sample.grades is not None or low < 0 or high > 1:
        found = "holds grades" if sample.grades is not None else f"runs from {low:g} to {high:g}"
        raise DataError(
            f"Risks are probabilities from 0 to 1, but {sample.score_name!r} {found}. Divide "
            "percentages by 100, or turn a score into a probability with logistic()."
        )
    return Risks(sample, logit(sample.scores))


def risk_column(risk: Column) -> Column:
    """Take the probabilities out of a table of predictions."""
    if isinstance(risk, pd.DataFrame) and "estimate" in risk:
        return risk["estimate"]
    return risk


def sample_of(dataset: Dataset, scores: Floats) -> Sample:
    """Give a dataset's rows, with these scores, as a sample whose clusters are its groups."""
    sample = read_sample(dataset.events, scores, **dataset.grouped_sampling.keywords())
    rows, reasons = dataset.left_out.rows, ", or ".join(dataset.left_out.reasons)
    return replace(sample, outcome=dataset.outcome, left_out={reasons: rows} if rows else {})
