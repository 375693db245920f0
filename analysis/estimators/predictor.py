"""The risks of a fitted scikit-learn classifier."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy.special import logit

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import FitError
from analysis.core.limits import MAX_LEVELS
from analysis.estimators.calls import calling
from analysis.estimators.features import Features
from analysis.inputs.dataset import Dataset
from analysis.models.recipe import Predictor, Scores

# The log-odds of a billion to one.
EXTREME = math.log(1e9)


def finite_log_odds(risks: Floats) -> Floats:
    """Give log-odds that are finite at 0 and 1, in the same order, moving no risk by over 1e-9."""
    log_odds = logit(np.clip(risks, 0, 1))
    excess = np.maximum(np.abs(log_odds) - EXTREME, 0)
    return np.where(excess > 0, np.copysign(EXTREME + 1 - 1 / (1 + excess), log_odds), log_odds)


@dataclass(frozen=True, eq=False)
class FittedEstimator(Predictor):
    """A fitted classifier, and how rows are prepared for it.

    Attributes
    ----------
    estimator
    features
        The encoding that it was fitted on, or None if it gets the raw columns.
    takes_gaps
    training_columns
        What it was fitted on, by which a value that it cannot take is found.
    """

    estimator: Any
    features: Features | None
    takes_gaps: bool
    training_columns: pd.DataFrame

    def log_odds(self, columns: pd.DataFrame) -> Floats:
        """Give each row's log-odds, or NaN."""
        return self.score(columns).log_odds

    def log_odds_among(self, dataset: Dataset, rows: Ints) -> Floats:
        """Score these rows alone, since some estimators take longer to predict than to learn."""
        return self.log_odds(dataset.predictors.iloc[rows])

    def score(self, columns: pd.DataFrame) -> Scores:
        """Score the rows that the estimator can take, and say why it cannot take the others."""
        if self.features is None:
            try:
                return self._score_except(columns, {})
            except FitError:
                return self._score_except(columns, dict(self._refused_values(columns)))
        numbers, blanked = self.features.encode(columns)
        if not self.takes_gaps:
            return self._score_except(numbers, blanked)
        gaps = {f"{name} is missing" for name in columns}
        doubts = {f"{why}, and counts as a gap": blanked[why] for why in blanked if why not in gaps}
        return Scores(self._score_except(numbers, {}).log_odds, flagged=doubts)

    def scores_a_gap(self) -> bool:
        """Tell whether a row with a gap in some column gets a risk."""
        row = self.training_columns.iloc[:1]
        names = list(row) if self.features is None else list(row)[:1]
        for name in names:
            blank = row.copy()
            blank[name] = row[name].mask([True])
            if self._accepts(blank if self.features is None else self.features.encode(blank)[0]):
                return True
        return False

    def _score_except(self, rows: pd.DataFrame, unscored: dict[str, Bools]) -> Scores:
        usable = ~np.any([np.zeros(len(rows), bool), *unscored.values()], axis=0)
        log_odds = np.full(len(rows), np.nan)
        if usable.any():
            log_odds[usable] = finite_log_odds(self._risks(rows if usable.all() else rows[usable]))
        return Scores(log_odds, unscored | {"the model gives no risk": usable & np.isnan(log_odds)})

    def _risks(self, rows: pd.DataFrame) -> Floats:
        # On threads a forest adds up its trees as they finish, and the last digits break ties.
        with calling(self.estimator, "could not score the rows"), parallel_config("sequential"):
            risks = self.estimator.predict_proba(rows.reset_index(drop=True))
        return np.asarray(risks, np.float64)[:, 1]

    def _accepts(self, rows: pd.DataFrame) -> bool:
        try:
            return not np.isnan(self._risks(rows)).all()
        except FitError:
            return False

    def _refused_values(self, columns: pd.DataFrame) -> Iterator[tuple[str, Bools]]:
        """Find the kinds of value that stop a pipeline, by putting each into a training row."""
        for name, values in columns.items():
            seen = self.training_columns[name].dropna().unique()
            infinite = values.isin([np.inf, -np.inf])
            suspects = {"is missing": values.isna(), "is infinite or undefined": infinite}
            if seen.dtype.kind != "f" or len(seen) <= MAX_LEVELS:
                unseen = values.notna() & ~infinite & ~values.isin(seen)
                suspects["has a level that the model has not seen"] = unseen
            for problem, rows in suspects.items():
                odd = values[rows.to_numpy()].drop_duplicates()
                trial = self.training_columns.iloc[np.zeros(len(odd), int)].copy()
                trial[name] = odd.array
                if len(odd) and not self._accepts(trial):
                    yield f"{name} {problem}", rows.to_numpy()
