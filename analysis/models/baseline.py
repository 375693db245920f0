"""What a model remembers of its development data, against which later data is checked."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.discrimination.area import area
from analysis.discrimination.sample import Sample
from analysis.inputs.dataset import Dataset
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.inputs.sampling import Sampling
from analysis.models.distributions import (
    Aggregates,
    Distribution,
    Population,
    distribution_of,
    tally,
)

# A file that was written out and read again keeps about this many of a mean risk's digits.
SAME_MEAN = 1e-7


class Baseline(Aggregates):
    """Aggregates of the development data, with no rows and no rare text.

    Attributes
    ----------
    n, effective_n
        The people in the data that the model was given, gaps and all, and how many independent
        people of equal weight they are worth.
    event_rate, mean_risk, auc
        Of those that it was fitted on. The AUC is the apparent one.
    scored_mean_risk
        Of all who could be scored, with an outcome or without.
    case_mix_auc
        The AUC that their risks would have if they were exactly right.
    score
        The distribution of the log-odds. A row that cannot be scored is a gap.
    predictors
        That of each predictor.
    """

    n: int = Field(gt=0)
    effective_n: float = Field(gt=0)
    event_rate: float = Field(ge=0, le=1)
    mean_risk: float = Field(ge=0, le=1)
    scored_mean_risk: float = Field(ge=0, le=1)
    auc: float = Field(ge=0, le=1)
    case_mix_auc: float = Field(ge=0, le=1)
    score: Distribution
    predictors: dict[str, Distribution]

    def without_small_counts(self, least: int, n_fitted: int) -> "Baseline":
        """Forget the gaps, and the rows left out, where there are fewer than ``least``."""

        def without_few_gaps(column: Distribution) -> Distribution:
            is_few = (column.gaps or 0) * self.n < least - 0.5
            return column.model_copy(update={"gaps": 0.0}) if is_few else column

        n = n_fitted if self.n - n_fitted < least else self.n
        changes = {
            "n": n,
            "effective_n": min(self.effective_n, n),
            "score": without_few_gaps(self.score),
            "predictors": {name: without_few_gaps(own) for name, own in self.predictors.items()},
        }
        return self.model_copy(update=changes)

    def has_same_means(self, sample: Sample) -> bool:
        """Tell whether rows have the development data's very event rate and mean risk."""
        pairs = ((sample.events, self.event_rate), (sample.scores, self.mean_risk))
        return all(
            math.isclose(np.average(values, weights=sample.mass), mean, rel_tol=SAME_MEAN)
            for values, mean in pairs
        )


def measure_baseline(
    dataset: Dataset,
    used_log_odds: Floats,
    data: pd.DataFrame,
    columns: pd.DataFrame,
    log_odds: Floats,
    categories: Collection[str],
    fewest: int = FEWEST_SUBJECTS,
) -> Baseline:
    """Sum up a model's development data.

    Parameters
    ----------
    dataset, used_log_odds
        The rows that it was fitted on, and its scores of those.
    data, columns, log_odds
        The frame that they came from, its predictors as the model reads them, and its scores.
    categories
        The predictors whose values are levels.
    fewest
        The subjects that a bin must hold.
    """
    used_mass = dataset.population_mass(dataset.counts)
    if data is dataset.data:
        sampling = _on_all_rows(dataset)
    else:
        sampling = Sampling.read_for_counting(data, dataset.sampling_columns)
    counts = ~np.any([np.zeros(len(data), bool), *sampling.unusable().values()], axis=0)
    if not counts.all():
        data, columns, log_odds = data[counts], columns[counts], log_odds[counts]
        sampling = sampling.take(counts)
    if dataset.reweighting is not None:
        # A row with no outcome cannot be placed in the population.
        events, known = dataset.outcome.code(data[dataset.outcome.name])
        data, columns, log_odds = data[known], columns[known], log_odds[known]
        sampling = dataset.reweighting.applied(sampling.take(known), events[known])
    cluster = dataset.sampling_columns.get("cluster")
    population = Population.of(data, sampling, dataset.outcome.name, cluster, fewest)
    scored = ~np.isnan(log_odds)
    return Baseline(
        n=int(sampling.people(len(data)).sum()),
        effective_n=population.effective_n,
        event_rate=np.average(dataset.events, weights=used_mass),
        mean_risk=np.average(expit(used_log_odds), weights=used_mass),
        scored_mean_risk=np.average(expit(log_odds[scored]), weights=population.mass[scored]),
        auc=area(dataset.events, used_log_odds, used_mass),
        case_mix_auc=case_mix_auc(used_log_odds, used_mass),
        score=distribution_of(pd.Series(log_odds), population, is_category=False),
        predictors={
            str(name): distribution_of(values, population, is_category=name in categories)
            for name, values in columns.items()
        },
    )


def case_mix_auc(log_odds: Floats, mass: Floats) -> float:
    """Give the AUC of a population with these risks, if its outcomes followed them exactly.

    It depends on the spread of the risks alone (Vergouwe, Moons and Steyerberg 2010).
    """
    distinct, held = tally(log_odds, mass)
    events, others = held * expit(distinct), held * expit(-distinct)
    if not events.any() or not others.any():
        return 0.5
    beaten = (others.cumsum() - others / 2) / others.sum()
    return min(float(np.average(beaten, weights=events)), 1.0)


def _on_all_rows(dataset: Dataset) -> Sampling:
    """Give the design of every row. Where it came as arrays, the rows left out have none."""
    named = Sampling.read_for_counting(dataset.data, dataset.sampling_columns).keywords()
    own = dataset.sampling.keywords()
    survey = own.pop("survey", None)
    if survey is not None and survey.inside is not None:
        # The rows that were left out may be outside the subpopulation.
        named, own = {}, own | {"frequency": dataset.counts}
    for role, values in own.items():
        if role not in named:
            named[role] = np.full(len(dataset.data), -1 if role == "cluster" else 0, values.dtype)
            named[role][dataset.rows] = values
    return Sampling(**named)
