"""A fitted model of any kind: how it is built, judged, updated and saved."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice, check_fraction
from analysis.core.display import Summary
from analysis.core.errors import SettingError
from analysis.core.formatting import format_count, format_level, format_percent
from analysis.core.notes import Note, code_of
from analysis.handover.exportable import Exportable
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.privacy.disguise import Disguise
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.inputs.survey import Survey
from analysis.kernels.blas import one_thread
from analysis.models.baseline import Baseline, measure_baseline
from analysis.models.closed_test import UPDATES, ClosedTest, Fullest, closed_test
from analysis.models.effect_methods import EffectMethods
from analysis.models.inference import Inference
from analysis.models.plain_terms import PlainTerms
from analysis.models.recalibration import Recalibrated, Recalibration, describe_line, recalibrate
from analysis.models.recipe import Cite, Predictor, Training

if TYPE_CHECKING:
    from analysis.discrimination.curves.empirical import RocCurve
    from analysis.handover.plain_model import PlainModel
    from analysis.models.model_file import SavedModel


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Model(EffectMethods, Exportable):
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

    @property
    def can_be_saved(self) -> bool:
        """Whether this kind of model can be written as plain data."""
        return type(self).to_saved is not Model.to_saved

    def describe(self, title: str, cite: Cite) -> list[str]:
        """Write how it was fitted, for a report's methods. ``title`` reads like "model A"."""
        return [self.require_training("A description").recipe.describe(title, cite)]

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

    def _was_saved_from(self, curve: "RocCurve") -> bool:
        """Tell whether a loaded model, which has no rows to compare, meets its own again."""
        if self.training is not None or self.baseline is None:
            return False
        same_counts = (curve.n, curve.n_events) == (self.n, self.events)
        return same_counts and self.baseline.has_same_means(curve.sample)

    def _fitted_terms(self) -> frozenset[str]:
        """Name all that its curve holds, by which a test of two curves knows nested models."""
        return frozenset(self.terms)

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
