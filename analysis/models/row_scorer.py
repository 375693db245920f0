"""The part of every model that reads new rows and gives their risks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_fraction
from analysis.core.display import Result
from analysis.core.errors import SettingError
from analysis.core.estimate import critical_z
from analysis.inputs.codebook.book import Codebook, ReadRows
from analysis.inputs.columns import Column, get_column
from analysis.inputs.dataset import LeftOut, with_text_headers
from analysis.inputs.formulas.counted import CountedOutcome
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.outcome import Outcome
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.privacy.disguise import Disguise
from analysis.inputs.sampling import Sampling
from analysis.kernels.blas import one_thread
from analysis.models.baseline import Baseline
from analysis.models.inference import Inference
from analysis.models.prediction import prediction_table, score_complete_rows, without_rows
from analysis.models.recipe import Predictor, Scores, Training

if TYPE_CHECKING:
    pass


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RowScorer(Result):
    """What a model is made of, and how it scores rows. ``Model`` describes the fields."""

    name: str
    method: str
    outcome: Outcome
    headers: list[str]
    n: int
    events: int
    left_out: LeftOut
    sampling_columns: dict[str, str]
    predictor: Predictor
    notes: tuple[str, ...] = ()
    takes_gaps: bool = False
    prevalence: float | None = None
    inference: Inference | None = None
    training: Training[Any, Any] | None = None
    # Test rows that chose the size. Kept only to say so if they are scored again.
    tuned_on: pd.DataFrame | None = None
    saved_codebook: Codebook | None = None
    saved_baseline: Baseline | None = None
    disguise: Disguise | None = None

    @property
    def terms(self) -> list[str]:
        """The terms that it uses."""
        chosen = self.predictor.chosen
        return list(self.headers if chosen is None else chosen)

    @property
    def formula(self) -> str:
        """The formula, written out in full."""
        return write_formula(self.outcome.name, [(quote(name),) for name in self.headers])

    @property
    def imputes(self) -> bool:
        """Whether a row with a gap gets its risk from imputed values, which no equation holds."""
        return False

    def require_training(self, purpose: str) -> Training[Any, Any]:
        """Give the rows, recipe and predictor, or say that a loaded model lacks the first two."""
        if self.training is None:
            raise SettingError(
                f"{purpose}: this needs the training rows, and a saved model holds none. "
                "Fit the model again, or score new data with it."
            )
        return self.training

    def require_inference(self, purpose: str) -> Inference:
        """Give the covariance and its degrees of freedom, or say that this model has none."""
        if self.inference is None:
            raise SettingError(
                f"{purpose}: this needs standard errors, and there are none in a model fitted "
                f"by: {self.method}."
            )
        return self.inference

    @cached_property
    def codebook(self) -> Codebook:
        """What its columns mean. All new rows are read through this."""
        if self.saved_codebook is not None or self.training is None:
            return self.saved_codebook or Codebook()
        roles = dict.fromkeys(self.headers) | {self.outcome.name: "outcome"}
        own = Codebook.of(self.training.dataset.data, list(roles)).columns
        return Codebook(columns={name: own[name].but(role=roles[name]) for name in own})

    def __getstate__(self) -> dict[str, Any]:
        # A pickled frame forgets its file, so the codebook is taken from it first.
        return vars(self) | {"codebook": self.codebook}

    def read_columns(self, data: pd.DataFrame) -> pd.DataFrame:
        """Give the columns that the model reads, with a gap for each cell that it cannot."""
        return self._read(data, self.headers).data[self.headers]

    def _read(self, data: pd.DataFrame, columns: list[str]) -> ReadRows:
        """Read columns through the codebook, and relabel their rare levels."""
        read = self.codebook.read(data, columns)
        if self.disguise is None:
            return read
        return replace(read, data=self.disguise.of_columns(columns).apply(read.data))

    def read_with_outcome(self, data: pd.DataFrame) -> pd.DataFrame:
        """Give a whole frame in which the model's columns and outcome are as it knows them."""
        data = self.codebook.with_own_headers(data)
        outcome = get_column(self.outcome.name, data, "outcome")
        read = self.codebook.read(data, [self.outcome.name])
        # An outcome that cannot be read stays as it is, to be refused and not passed over.
        values = outcome if read.unreadable else read.data[self.outcome.name]
        columns = self._read(data, self.headers).data
        return columns.assign(**{self.outcome.name: values})

    @one_thread()
    def score_rows(self, data: pd.DataFrame, *, with_errors: bool = False) -> Scores:
        """Give each row's log-odds, or the reason why it has none."""
        read = self._read(data, self.headers)
        scores = self.score_columns(read.data[self.headers], with_errors)
        if self.disguise is not None:
            pooled = self.disguise.pooled_rows(read.data)
            scores = replace(scores, flagged={**scores.flagged, **pooled})
        return without_rows(scores, read.unreadable)

    def score_columns(self, columns: pd.DataFrame, with_errors: bool = False) -> Scores:
        """Score the columns that ``read_columns`` gives."""
        if self.takes_gaps:
            return self.predictor.score(columns)
        return score_complete_rows(self.predictor.score, columns)

    def predict(self, data: pd.DataFrame | None = None, level: float = 0.95) -> pd.DataFrame:
        """Give each row's probability, with an interval formed on the log-odds scale.

        Parameters
        ----------
        data : DataFrame, optional
            By default, the frame that the model was given.
        level : float

        Returns
        -------
        DataFrame
            ``estimate, ci_low, ci_high, log_odds, log_odds_std_error, note``, with the index of
            ``data``. The note says why a row has no estimate, or that it is extrapolated.
        """
        check_fraction("level", level)
        data = with_text_headers(self._own_rows("Fitted values") if data is None else data)
        scores = self.score_rows(data, with_errors=True)
        return prediction_table(scores, self._critical_values(data, level), data.index)

    def _own_rows(self, purpose: str) -> pd.DataFrame:
        return self.require_training(purpose).dataset.as_given

    def _critical_values(self, data: pd.DataFrame, level: float) -> Floats | float:
        """Give how many standard errors each arm of a row's interval spans."""
        return (self.inference.critical_value if self.inference else critical_z)(level)

    def written_out(
        self, data: pd.DataFrame, sampling: dict[str, Column]
    ) -> tuple[pd.DataFrame, dict[str, Column]]:
        """For a model of ``cbind``, give a row for each count. Otherwise change nothing."""
        counted = CountedOutcome.named(self.outcome.name)
        if counted is None or counted.name in (data := with_text_headers(data)):
            return data, sampling
        return counted.write_out(data, sampling)[:2]

    def has_counts(self, data: pd.DataFrame) -> bool:
        """Tell whether a frame holds the two counts of a ``cbind`` model, which weigh its rows."""
        counted = CountedOutcome.named(self.outcome.name)
        return counted is not None and set(counted.columns) <= set(data.columns)

    def as_population(
        self, data: pd.DataFrame, given: Mapping[str, Column]
    ) -> tuple[pd.DataFrame, dict[str, Column], Ints]:
        """Weigh rows whose outcome is optional by any counts, and to the model's prevalence.

        Give the rows, their sampling columns, and the position in ``data`` of each one's source.
        """
        source = np.arange(len(data))
        counted = CountedOutcome.named(self.outcome.name)
        # A frame that has the outcome's own column has been written out already.
        if counted and self.has_counts(data) and self.outcome.name not in data:
            data, given, source = counted.write_out(data, given)
        sampling = self.sampling_in(data, given)
        if self.prevalence is None or self.outcome.name not in data:
            return data, sampling, source
        events, known = self.outcome.code(self.read_with_outcome(data)[self.outcome.name])
        design = Sampling.read_for_counting(data, sampling)
        mass = np.nan_to_num(design.mass(len(data))) * known
        if 0 < mass @ events < mass.sum() and self._looks_drawn_by_outcome(events, mass):
            weights = Reweighting.of(self.prevalence, events, mass).weights(events)
            own = 1.0 if design.weights is None else design.weights
            sampling["weights"] = own * np.where(known, weights, 1.0)
        return data, sampling, source

    def sampling_in(self, data: pd.DataFrame, given: Mapping[str, Column]) -> dict[str, Column]:
        """Give a frame's sampling columns by role: those given, or else the model's own."""
        own = {role: header for role, header in self.sampling_columns.items() if header in data}
        return own | {role: column for role, column in given.items() if column is not None}

    def _looks_drawn_by_outcome(self, events: Bools, mass: Floats | None) -> bool:
        """Tell whether rows have a rate more like its own sample's than like its prevalence."""
        if self.prevalence is None:
            return False
        own = Reweighting(self.prevalence, self.events / self.n)
        return own.fits(float(np.average(events, weights=mass)))
