"""A fitted model of any kind: the way in to its risks, its ROC curve and its effects."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_choice, check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError, listing
from analysis.core.estimate import Estimate, critical_z
from analysis.core.formatting import format_count, format_level, format_percent
from analysis.core.notes import Note, code_of
from analysis.handover.exportable import Exportable
from analysis.inputs.codebook.book import Codebook, ReadRows
from analysis.inputs.columns import Column, get_column
from analysis.inputs.dataset import Dataset, LeftOut, read_dataset, with_text_headers
from analysis.inputs.formulas.counted import CountedOutcome
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.outcome import Outcome
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.privacy.disguise import Disguise
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.inputs.sampling import Sampling
from analysis.inputs.survey import Survey
from analysis.kernels.blas import one_thread
from analysis.models.baseline import Baseline, measure_baseline
from analysis.models.closed_test import UPDATES, ClosedTest, Fullest, closed_test
from analysis.models.contrasts import (
    SCALES,
    AverageEffect,
    AverageEffects,
    Change,
    Standardization,
    odds_ratio,
)
from analysis.models.inference import Inference
from analysis.models.linear_predictor import LinearPredictor
from analysis.models.no_imputation import without_imputation
from analysis.models.plain_terms import PlainTerms
from analysis.models.prediction import prediction_table, score_complete_rows, without_rows
from analysis.models.recalibration import Recalibrated, Recalibration, describe_line, recalibrate
from analysis.models.recipe import Cite, Predictor, Recipe, Scores, Training

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from analysis.discrimination.curves.empirical import RocCurve
    from analysis.handover.plain_model import PlainModel
    from analysis.models.model_file import SavedModel


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Model(Result, Exportable):
    """A model for the probability of an event.

    Attributes
    ----------
    name : str
        Its label in tables and legends.
    method : str
        How it was fitted, in words.
    outcome : Outcome
        The outcome's ``name``, ``event`` and ``non_event``.
    headers : list of str
        The columns that it reads.
    n, events : int
        The people that it was fitted on (rows, unless there are frequencies), and their events.
    left_out : LeftOut
        The ``rows`` that were not used, and the ``reasons``.
    notes : tuple of str
        What the reader should know.
    takes_gaps : bool
        Whether a row with a gap gets a risk.
    prevalence : float or None
        The population's rate of events, to which its risks were corrected.
    codebook : Codebook
        What its columns mean.
    baseline : Baseline or None
        Aggregates of its development data, against which ``drift`` checks later data.
    disguise : Disguise or None
        How it relabels the rare levels of new rows, once their names have been taken out of it.
    predictor : Predictor
    inference : Inference or None
        The covariance of its coefficients, if it has one.
    """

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

    @classmethod
    def from_training(cls, training: Training[Any, Any], **given: Any) -> Self:
        """Build a model from what a recipe found on all its rows, setting any fields ``given``."""
        dataset, recipe = training.dataset, training.recipe
        usual: dict[str, Any] = {
            "method": recipe.method,
            "outcome": dataset.outcome,
            "headers": dataset.headers,
            **facts_of(dataset),
            "predictor": training.predictor,
            "takes_gaps": recipe.takes_gaps,
            "training": training,
        }
        given["name"] = given.get("name") or recipe.method
        given["notes"] = (*dataset.notes, *given.get("notes", ()))
        return cls(**usual | given)

    def refitted(self, dataset: Dataset) -> "Model":
        """Rerun the recipe on some of its rows, as a comparison with another model may need."""
        training = self.require_training("Refitting")
        predictor = training.recipe.fit(dataset, dataset.counts)
        return self.from_training(
            replace(training, dataset=dataset, predictor=predictor), name=self.name
        )

    def with_prevalence(self, prevalence: float | None) -> Self:
        """Correct a model of case-control or oversampled rows to the population's rate of events.

        Only the intercept moves. Validation then weights the outcomes to that rate.

        Parameters
        ----------
        prevalence : float or None
            None changes nothing.

        Returns
        -------
        Model
        """
        if prevalence is None:
            return self
        training = self.require_training("A prevalence")
        dataset = replace(training.dataset, prevalence=prevalence)
        new = Reweighting.of(prevalence, dataset.events, dataset.mass(dataset.counts))
        current = new.sample_rate if self.prevalence is None else self.prevalence
        words = (
            f"The risks are those of a population in which {format_level(prevalence)} have the "
            f"event. In the sample, {format_percent(new.sample_rate)} did."
        )
        notes = [note for note in self.notes if code_of(note) != "prevalence"]
        return replace(
            self,
            predictor=self._shifted(Reweighting(prevalence, current).shift, dataset),
            prevalence=new.prevalence,
            training=replace(training, dataset=dataset),
            saved_baseline=None,
            notes=(*notes, Note(words, "prevalence")),
        )

    def _shifted(self, shift: float, dataset: Dataset) -> Predictor:
        """Give the predictor with a known amount added to its log-odds."""
        exact = Inference(np.zeros((2, 2)), 0, "none", from_likelihood=False)
        return self._recalibrated(Recalibration(shift, 1.0, exact, np.nan), dataset).predictor

    def _looks_drawn_by_outcome(self, events: Bools, mass: Floats | None) -> bool:
        """Tell whether rows have a rate more like its own sample's than like its prevalence."""
        if self.prevalence is None:
            return False
        own = Reweighting(self.prevalence, self.events / self.n)
        return own.fits(float(np.average(events, weights=mass)))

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

    @property
    def can_be_saved(self) -> bool:
        """Whether this kind of model can be written as plain data."""
        return type(self).to_saved is not Model.to_saved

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

    def describe(self, title: str, cite: Cite) -> list[str]:
        """Write how it was fitted, for a report's methods. ``title`` reads like "model A"."""
        return [self.require_training("A description").recipe.describe(title, cite)]

    @cached_property
    def codebook(self) -> Codebook:
        """What its columns mean. All new rows are read through this."""
        if self.saved_codebook is not None or self.training is None:
            return self.saved_codebook or Codebook()
        roles = dict.fromkeys(self.headers) | {self.outcome.name: "outcome"}
        own = Codebook.of(self.training.dataset.data, list(roles)).columns
        return Codebook(columns={name: own[name].but(role=roles[name]) for name in own})

    @cached_property
    def baseline(self) -> Baseline | None:
        """Aggregates of all the rows that it was given, or None if they were not kept."""
        if self.saved_baseline is not None or self.training is None:
            return self.saved_baseline
        return self.baseline_of(self.training.dataset.data)

    def baseline_of(self, data: pd.DataFrame, fewest: int = FEWEST_SUBJECTS) -> Baseline:
        """Sum up the frame that its training rows came from, in bins of ``fewest`` or more."""
        training = self.require_training("A baseline")
        return self._measure(training.dataset, training.log_odds, data, fewest)

    def _measure(
        self, dataset: Dataset, fitted: Floats, data: pd.DataFrame, fewest: int = FEWEST_SUBJECTS
    ) -> Baseline:
        columns, log_odds = self.read_columns(data), self.score_rows(data).log_odds
        categories = [name for name in self.headers if self._is_category(name, dataset)]
        return measure_baseline(dataset, fitted, data, columns, log_odds, categories, fewest)

    def _is_category(self, header: str, dataset: Dataset) -> bool:
        """Tell levels from amounts, also in rows that the model itself did not prepare."""
        if self.saved_baseline is None:
            return dataset.is_category(header)
        return self.saved_baseline.predictors[header].kind == "category"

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

    def roc(
        self,
        data: pd.DataFrame | None = None,
        *,
        frequency: Column = None,
        weights: Column = None,
        cluster: Column = None,
        strata: Column = None,
        survey: Survey | None = None,
        prevalence: float | Literal[False] | None = None,
        name: str | None = None,
    ) -> "RocCurve":
        """Give the model's ROC curve, without refitting. Its thresholds are probabilities.

        Parameters
        ----------
        data : DataFrame, optional
            Other rows, for a held-out curve. By default, the training rows: an apparent one.
        frequency, weights, cluster, strata, survey : optional
            By default the model's own, where ``data`` has columns of those names.
        prevalence : float or False, optional
            Weight the outcomes to this rate, or take the rows as they are. The default is the
            model's own, for rows whose rate is nearer that of its sample.
        name : str, optional
            The curve's label.

        Returns
        -------
        RocCurve
        """
        from analysis.models.curves import apparent_curve, at_prevalence, curve_of_scores
        from analysis.models.overlap import has_training_rows, has_tuning_rows

        given = {
            "frequency": frequency,
            "weights": weights,
            "cluster": cluster,
            "strata": strata,
            "survey": survey,
        }
        sampling = {role: column for role, column in given.items() if column is not None}
        if data is None:
            training = self.require_training("The apparent ROC curve")
            if prevalence is not None:
                raise SettingError("prevalence belongs with data. Or use with_prevalence.")
            return apparent_curve(training, name or self.name, self._fitted_terms(), sampling)
        data, sampling = self.written_out(data, sampling)
        log_odds, data = self.score_rows(data).log_odds, self.read_with_outcome(data)
        if has_tuning_rows(self.training, self.tuned_on, data):
            name = name or f"{self.name} (size chosen on these rows)"
        sampling = self.sampling_in(data, sampling)

        def curve_if(*, is_seen: bool) -> "RocCurve":
            terms = self._fitted_terms() if is_seen else None
            label = name or self.name
            curve = curve_of_scores(self.outcome, data, log_odds, label, terms, sampling)
            rows = curve.sample
            if prevalence is None and self._looks_drawn_by_outcome(rows.events, rows.mass):
                return at_prevalence(curve, self.prevalence)
            return curve if prevalence is False else at_prevalence(curve, prevalence)

        curve = curve_if(is_seen=has_training_rows(self.training, data))
        return curve_if(is_seen=True) if self._was_saved_from(curve) else curve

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

    def _was_saved_from(self, curve: "RocCurve") -> bool:
        """Tell whether a loaded model, which has no rows to compare, meets its own again."""
        if self.training is not None or self.baseline is None:
            return False
        same_counts = (curve.n, curve.n_events) == (self.n, self.events)
        return same_counts and self.baseline.has_same_means(curve.sample)

    def _fitted_terms(self) -> frozenset[str]:
        """Name all that its curve holds, by which a test of two curves knows nested models."""
        return frozenset(self.terms)

    def effect(
        self,
        column: str,
        by: str | None = None,
        *,
        at: dict[str, Any] | None = None,
        level: float = 0.95,
    ) -> pd.DataFrame:
        """Predict across one column's range, with the other columns held still.

        Parameters
        ----------
        column : str
        by : str, optional
            A second column: a curve for each of its levels, or for its quartiles.
        at : dict, optional
            Values for the other columns. The default is the median or the commonest level.
        level : float

        Returns
        -------
        DataFrame
            The values used, then ``estimate, ci_low, ci_high, log_odds``.
        """
        from analysis.models.effects import effect_grid

        dataset = self.require_training("Effects").dataset
        grid = effect_grid(dataset, self.headers, column, by, at or {})
        figures = self.predict(grid, level)[["estimate", "ci_low", "ci_high", "log_odds"]]
        if clash := set(figures) & set(grid):
            raise SettingError(
                f"Rename the column {clash.pop()!r}: a table of effects has one of its own."
            )
        return grid.join(figures)

    def plot_effect(
        self,
        column: str,
        by: str | None = None,
        *,
        at: dict[str, Any] | None = None,
        level: float = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw ``effect`` with its intervals.

        Parameters
        ----------
        column, by, at, level
            As for ``effect``.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.effects import draw_effect

        label = f"Probability that {self.outcome.name} = {self.outcome.event}"
        return draw_effect(self.effect(column, by, at=at, level=level), column, by, label, ax)

    @one_thread()
    def contrast(
        self,
        column: str,
        first: object,
        second: object,
        at: Mapping[str, Any] | None = None,
        *,
        level: float = 0.95,
    ) -> Estimate:
        """Give the odds ratio of a predictor's second value against its first.

        Parameters
        ----------
        column : str
        first, second
            Two numbers, or two levels.
        at : dict, optional
            Values of the columns that it interacts with. The default is the median or the
            commonest level, and the result's label states them.
        level : float

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gpa * factor(rank)", an.load_example("admissions"))
        >>> model.contrast("gpa", 3, 4, at={"rank": 1}).label
        'Odds ratio for gpa 4 against 3, at rank = 1'
        """
        from analysis.models.effects import contrast_rows

        predictor, inference = self._for_contrasts("A contrast")
        change = Change(column, first, second)
        dataset = self.training.dataset if self.training else None
        pair = contrast_rows(dataset, self.headers, change, predictor.partners(column), at or {})
        return odds_ratio(predictor, inference, change, self._read_values(pair), level)

    @one_thread()
    def average_effect(
        self,
        column: str,
        first: object,
        second: object,
        scale: str = "difference",
        *,
        by: Column = None,
        data: pd.DataFrame | None = None,
        frequency: Column = None,
        weights: Column = None,
        level: float = 0.95,
    ) -> AverageEffect | AverageEffects:
        """Compare the mean risk with everybody at a second value to that with everybody at a first.

        Parameters
        ----------
        column : str
        first, second
            Two numbers, or two levels.
        scale : {"difference", "ratio", "odds_ratio"}
        by : str or array, optional
            Subgroups, within each of which to take the means.
        data : DataFrame, optional
            The people to standardize to. The default is the training rows, with their weights.
        frequency, weights : str or array, optional
            For ``data``. By default the model's own, where it has columns of those names.
        level : float

        Returns
        -------
        Estimate
            With the two standardized risks as ``risks``. Under ``by``, a table of such estimates.

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("mscd ~ eversmk * lastage", an.load_example("smoking"))
        >>> model.average_effect("eversmk", 0, 1, scale="ratio").ci_low > 1
        True
        """
        from analysis.models.effects import check_predictors

        predictor, inference = self._for_contrasts("An average effect")
        check_choice("scale", scale, SCALES)
        check_predictors([column], self.headers)
        sampling = {"frequency": frequency, "weights": weights}
        if data is None:
            dataset = self.require_training("An average effect without data").dataset
            data, rows = dataset.data, dataset.rows
            others, own = dataset.predictors, dataset.sampling
            if dataset.reweighting is not None:
                own = dataset.reweighting.applied(own, dataset.events)
            if frequency is not None or weights is not None:
                raise SettingError("frequency and weights belong with data. Give that too.")
        else:
            data = with_text_headers(data)
            people, given, rows = self.as_population(data, sampling)
            others = self._read(people, [h for h in self.headers if h != column]).data
            own = Sampling.read(len(rows), people, **{role: given.get(role) for role in sampling})
        values = self._read_values(pd.DataFrame({column: [first, second]}))[column]
        at_first, at_second = (
            others.assign(**{column: values.array.take(np.full(len(rows), side))})
            for side in (0, 1)
        )
        standardized = Standardization.of(
            predictor,
            inference,
            Change(column, first, second),
            (at_first, at_second),
            np.nan_to_num(own.mass(len(rows))),
            np.nan_to_num(own.people(len(rows))),
        )
        if by is None:
            return standardized.effect(scale, level)
        return standardized.by_subgroup(get_column(by, data, "subgroup").iloc[rows], scale, level)

    def _for_contrasts(self, purpose: str) -> tuple[LinearPredictor, Inference]:
        inference = self.require_inference(purpose)
        if not isinstance(self.predictor, LinearPredictor):
            raise SettingError(f"{purpose} cannot be had from a model fitted by: {self.method}.")
        return self.predictor, inference

    def _read_values(self, values: pd.DataFrame) -> pd.DataFrame:
        """Read values that the user typed, refusing any that their column cannot hold."""
        read = self._read(values, list(values.columns))
        if reasons := [why for why, where in read.unreadable.items() if where.any()]:
            raise SettingError(f"The values cannot be used: {listing(reasons)}.")
        return read.data

    @one_thread()
    def update(
        self,
        data: pd.DataFrame,
        how: str | None = None,
        *,
        frequency: Column = None,
        weights: Column = None,
        cluster: Column = None,
        strata: Column = None,
        survey: Survey | None = None,
        name: str | None = None,
    ) -> "Model":
        """Adapt the model to new rows. The result reads the same predictors, and can be saved.

        Parameters
        ----------
        data : DataFrame
            With the outcome and the predictors. Rows that the model cannot score are left out.
        how : {"intercept", "slope", "refit"}, optional
            A new intercept; a new intercept and one factor on all the coefficients; or new
            coefficients for the same terms. The default is the choice of ``closed_test``.
        frequency, weights, cluster, strata, survey : optional
            By default the model's own, where ``data`` has columns of those names.
        name : str, optional

        Returns
        -------
        Model
            This very model, if the closed test finds that it needs no update.

        Examples
        --------
        >>> import analysis as an
        >>> old, new = an.split(an.load_example("admissions"), "admit", test_size=0.5)
        >>> updated = an.logistic("admit ~ gre + gpa", old).update(new, "intercept")
        >>> round(float(updated.predict(new)["estimate"].sum())) == int(new["admit"].sum())
        True
        """
        sampling = {
            "frequency": frequency,
            "weights": weights,
            "cluster": cluster,
            "strata": strata,
            "survey": survey,
        }
        if how is None:
            how = self.closed_test(data, **sampling).choice
        check_choice("update", how, UPDATES)
        if how == "none":
            return self
        # Which levels are rare can be told only from the rows that the model came from.
        model = self.without_rare_names()
        dataset, log_odds = model._rows_to_update(data, sampling)
        kept: dict[str, Any] = {
            "name": name or self.name,
            "saved_codebook": model.codebook,
            "disguise": model.disguise,
            "prevalence": None,
        }
        if how == "refit":
            return replace(model._refit_to(dataset), **kept)
        line = recalibrate(dataset, log_odds, with_slope=how == "slope")
        updated = replace(
            model._recalibrated(line, dataset),
            saved_baseline=model.baseline,
            method=f"{self.method}, recalibrated",
            notes=(describe_line(line, dataset),),
            training=None,
            tuned_on=None,
            **facts_of(dataset),
            **kept,
        )
        # From now on it is these rows that later ones are compared with.
        fitted = updated.score_rows(dataset.data).log_odds[dataset.rows]
        return replace(updated, saved_baseline=updated._measure(dataset, fitted, dataset.data))

    @one_thread()
    def closed_test(
        self,
        data: pd.DataFrame,
        alpha: float = 0.05,
        *,
        frequency: Column = None,
        weights: Column = None,
        cluster: Column = None,
        strata: Column = None,
        survey: Survey | None = None,
    ) -> ClosedTest:
        """Find the least update that new rows call for. Its ``choice`` is a ``how`` of ``update``.

        Parameters
        ----------
        data, frequency, weights, cluster, strata, survey
            As for ``update``.
        alpha : float
            The chance of choosing more than is needed.

        Returns
        -------
        ClosedTest
        """
        check_fraction("alpha", alpha)
        sampling = {
            "frequency": frequency,
            "weights": weights,
            "cluster": cluster,
            "strata": strata,
            "survey": survey,
        }
        dataset, log_odds = self._rows_to_update(data, sampling)
        return closed_test(dataset, log_odds, self._refit_for_test(dataset), alpha)

    def _rows_to_update(
        self, data: pd.DataFrame, sampling: dict[str, Column]
    ) -> tuple[Dataset, Floats]:
        """Give the rows that have an outcome and a risk, and their log-odds."""
        data, sampling = self.written_out(data, sampling)
        log_odds, data = self.score_rows(data).log_odds, self.read_with_outcome(data)
        options = self.sampling_in(data, sampling)
        # Checks that the two values are the model's own.
        self.outcome.code(data[self.outcome.name])
        dataset = read_dataset(
            self.formula,
            data,
            event=self.outcome.event,
            keep_gaps=True,
            takes_offsets=True,
            **options,
        )
        dataset = dataset.take(~np.isnan(log_odds[dataset.rows]), "the model gives no risk")
        if self._looks_drawn_by_outcome(dataset.events, dataset.mass(dataset.counts)):
            raise SettingError(
                "These rows seem to have been drawn by outcome, as the model's own were, so an "
                "update would undo its prevalence. Give weights that restore the population's "
                "rate of events, or fit to them anew with prevalence."
            )
        return dataset, log_odds[dataset.rows]

    def _recalibrated(self, line: Recalibration, dataset: Dataset) -> "Model":
        """Give the same risks under a line. A kind that can be saved keeps its own form."""
        shared = {field.name: getattr(self, field.name) for field in fields(Model)}
        return replace(
            Model(**shared), predictor=Recalibrated(self.predictor, line), inference=None
        )

    def _refit_to(self, dataset: Dataset) -> "Model":
        return self.refitted(dataset)

    def _refit_for_test(self, dataset: Dataset) -> Fullest | None:
        """Give the refit, for a kind of which every lesser update is a special case."""
        return None

    def plain_terms(self) -> PlainTerms:
        """Give the model as levels, polynomial pieces and their products."""
        raise SettingError(f"{self.name} ({self.method}) cannot be written out as an equation.")

    def plain_model(self, *, name_rare_levels: bool = False) -> "PlainModel":
        """Give the plain terms with what is needed to read a row, as they may be shared."""
        from analysis.handover.plain_model import PlainModel, named_levels

        model = self if name_rare_levels else self.without_rare_names()
        terms = model.plain_terms()
        return PlainModel(
            model.name,
            model.method,
            model.outcome,
            tuple(model.headers),
            model.takes_gaps,
            model.codebook.with_only(named_levels(terms)),
            model.disguise or Disguise(),
            terms,
            self.baseline.predictors if self.baseline else {},
            {
                name: own.labels
                for name, own in model.codebook.columns.items()
                if own.type == "number"
            },
            n=self.n,
            test_df=self.inference.test_df if self.inference else np.inf,
            prevalence=self.prevalence,
        )

    def equation(self) -> str:
        """Write the model out so that it can be computed by hand, splines included.

        Returns
        -------
        str
        """
        from analysis.models.equation import write_equation

        return write_equation(self.plain_terms(), self.outcome)

    def save(self, path: str | Path, *, name_rare_levels: bool = False) -> None:
        """Write the model as versioned JSON, with no rows of data. ``load_model`` reads it.

        Parameters
        ----------
        path : str or Path
        name_rare_levels : bool
            Write the levels that fewer than five subjects have as they are, not as placeholders.
        """
        from analysis.models.model_file import write_model_file

        model = self if name_rare_levels else self.without_rare_names()
        write_model_file(model.to_saved(), Path(path))

    def without_rare_names(self) -> Self:
        """Give the model as it may be shared. One that was loaded or disguised already is."""
        return self if self.disguise is not None or self.training is None else self.disguised()

    def disguised(self) -> Self:
        """Give the model without the names of rare levels. A kind that keeps any overrides this."""
        return self

    def to_saved(self) -> "SavedModel":
        """Give the model as the plain data that its file holds."""
        raise SettingError(
            f"{self.name} cannot be saved as JSON: a saved model holds numbers and no code, and "
            f"this one ({self.method}) is code. Keep the script that fits it."
        )

    def to_frame(self) -> pd.DataFrame:
        """Give the terms that it uses."""
        return pd.DataFrame({"term": self.terms})

    def facts(self) -> dict[str, str]:
        """Give what is printed above the figures."""
        facts = {"Formula": self.formula, "Event": str(self.outcome)}
        if not self.n:
            return facts
        return facts | {
            "Used": f"{self.n:,}, with {format_count(self.events, 'event')}",
            "Left out": str(self.left_out),
        }

    def summary(self) -> Summary:
        """Gather what printing shows."""
        return Summary(self.method, self.facts(), notes=self.notes)


def facts_of(dataset: Dataset) -> dict[str, Any]:
    """Give the fields in which a model records the rows that it was fitted to."""
    return {
        "n": int(dataset.counts.sum()),
        "events": int(np.einsum("i,i", dataset.counts, dataset.events)),
        "left_out": dataset.left_out,
        "sampling_columns": dataset.sampling_columns,
    }


@without_imputation("A recipe that sets takes_gaps can fill them in its fit.")
def from_recipe(
    recipe: Recipe[Dataset],
    formula: str,
    data: pd.DataFrame,
    *,
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    name: str | None = None,
) -> Model:
    """Fit your own kind of model, so that it predicts, validates and compares like any other.

    Parameters
    ----------
    recipe : Recipe
    formula : str
        The outcome and the columns that the recipe is given, as in ``"died ~ age + sex"``.
    data, event, reference, frequency, weights, cluster, strata, survey, name
        As for ``logistic``.

    Returns
    -------
    Model

    Examples
    --------
    >>> import analysis as an
    >>> import numpy as np
    >>> class Rate(an.Predictor):
    ...     def __init__(self, odds): self.odds = odds
    ...     def log_odds(self, columns): return np.full(len(columns), np.log(self.odds))
    >>> class Overall(an.Recipe):
    ...     def fit(self, dataset, counts):
    ...         _, events, weights = dataset.counted(counts)
    ...         return Rate(weights[events].sum() / weights[~events].sum())
    >>> model = an.from_recipe(Overall(), "admit ~ gpa", an.load_example("admissions"))
    >>> round(float(model.predict()["estimate"].iloc[0]), 4)
    0.3175
    """
    if not isinstance(recipe, Recipe):
        raise SettingError(f"from_recipe needs an instance of a Recipe, not {recipe!r}.")
    dataset = read_dataset(
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
        keep_gaps=recipe.takes_gaps,
    )
    check_plain_columns(dataset, recipe.method)
    training = Training(dataset, recipe, recipe.fit(dataset, dataset.counts))
    return Model.from_training(training, name=name)


def check_plain_columns(dataset: Dataset, method: str) -> None:
    """Refuse a spline, transform or interaction that a recipe of raw columns would pass over."""
    plain = {(quote(name),) for name in dataset.headers}
    if derived := [":".join(term) for term in dataset.formula.terms if term not in plain]:
        raise SettingError(
            f"{method} is given the columns as they are, so its formula cannot hold "
            f"{listing(derived)}. List the columns alone, or add the derived one to the data."
        )
