"""The model report, as its notebook calls it: a method for each section."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.core.errors import AnalysisError, FitError, SettingError
from analysis.discrimination.curves.empirical import RocCurve
from analysis.inputs.description import Characteristics
from analysis.inputs.privacy.disguise import Disguise
from analysis.inputs.readers import DataFile
from analysis.models.model import Model
from analysis.pooled.imputed import ImputedModel
from analysis.reporting.imputation_section import show_imputation
from analysis.reporting.model_report import data_section, fitting
from analysis.reporting.model_report.fitted_models import (
    calculator_section,
    model_section,
    profiles,
    sample_size_section,
)
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.later_data import external_section, held_out_section
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.methods import write_methods
from analysis.reporting.model_report.performance import (
    calibration_section,
    challenger,
    committee,
    cutoffs,
    net_benefit,
    ranking_section,
    subgroups,
)
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.planning.checks import check_dataset
from analysis.reporting.model_report.planning.cohort import Cohort, cohort_in
from analysis.reporting.model_report.planning.held_out import sites_of
from analysis.reporting.model_report.planning.own_models import (
    Fitted,
    cohort_of,
    dataset_of,
    with_distinct_names,
)
from analysis.reporting.model_report.planning.plans import Plan, fit_to_share, plans_of
from analysis.reporting.model_report.settings import CHOOSE_MODELS, DESCRIBE_ROWS
from analysis.reporting.model_report.subgroups import subgroups_of
from analysis.reporting.template import TemplateReport
from analysis.reporting.users_words import entries_of, take_up_labels
from analysis.validation.bootstrap.optimism import BootstrapRefusedError, Optimism
from analysis.validation.calibration.assessment import Calibration
from analysis.validation.cross_validation.paired import CrossValidatedComparison
from analysis.validation.cross_validation.single import CrossValidation
from analysis.validation.decision import DecisionCurve
from analysis.validation.external import Validation
from analysis.validation.sample_size import SampleSize
from analysis.validation.subgroups import Subgroups

Profiles = Sequence[Mapping[str, Any]]

NOT_ADOPTED = (
    "These are not the report's models, in their order. After fitting, run the cell with "
    "report.adopt(models) and all those below it."
)


class ModelReport(TemplateReport):
    """The wording of ``model_report.ipynb``, for any models that its cells fit.

    Each ``show_`` method takes the results of public calls, and writes a section. The rows, the
    outcome and the design are those of the models given to ``adopt``.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``.

    Examples
    --------
    >>> import analysis as an
    >>> report = an.ModelReport({"file": "admissions.csv", "outcome": "admit"})
    >>> [plan.kind for plan in report.plan(an.load_example("admissions"))]
    ['additive', 'logistic']
    """

    template = "model_report"

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace)
        self._planned: Cohort | None = None
        self._no_baseline = ""
        self._cohort: Cohort | None = None
        self._models: list[Model] = []
        self._uncorrected: dict[str, str] = {}
        self._refits: Resampled | None = None
        self._challenge: challenger.Challenge | None = None
        self._boosting: challenger.Boosting | None = None
        # What the methods may speak of, and the columns or file that it was done with.
        self._shown: dict[str, Any] = {}

    @property
    def cohort(self) -> Cohort:
        """The rows, outcome and design of the adopted models."""
        if self._cohort is None:
            raise SettingError("No models were adopted yet. Run the cells above first.")
        return self._cohort

    @property
    def refits(self) -> Resampled:
        """The cross-validations and bootstraps that were shown."""
        if self._refits is None:
            raise SettingError("The models were not cross-validated yet. Run the cells above.")
        return self._refits

    def plan(self, data: pd.DataFrame) -> list[Plan]:
        """List the models that the parameters ask for, the main one first.

        Each has a ``kind``, ``formula``, ``rows``, ``options`` and ``prevalence``, and ``fit()``.
        """
        settings = self._parameters()
        if settings.exposure:
            raise SettingError("For an exposure, run the notebook exposure_report.ipynb.")
        self._planned = cohort_in(DataFile.behind(data), settings)
        plans, self._no_baseline = plans_of(self._planned)
        # A model words its notes as it is fitted.
        take_up_labels(entries_of(data))
        return plans

    @contextmanager
    def fitting(self, plan: Plan) -> Iterator[None]:
        """Carry on without the default's linear model if it cannot be fitted, and say why."""
        try:
            yield
        except AnalysisError as error:
            if not plan.entry.is_baseline:
                raise
            self._no_baseline = str(error)

    def adopt(self, models: Model | Sequence[Model]) -> list[Model]:
        """Make these the report's models, the main one first.

        They come back with distinct names, and without the names of rare levels.
        """
        models, asked = with_distinct_names(models), self._parameters()
        planned = self._planned if self._planned and self._planned.asked == asked else None
        cohort = cohort_of(models, asked, planned)
        cohort.flow.check_cells(asked.min_cell)
        self._main_source(cohort.data)
        if cohort.is_planned:
            self._amend("models")
        else:
            used = cohort.settings.model_dump(include={*DESCRIBE_ROWS, "model", "select"})
            self._amend("models", used, unused=CHOOSE_MODELS)
        self._models = []
        for model in models:
            data, disguise = dataset_of(model).data, planned.disguise if planned else Disguise()
            if planned and not isinstance(cohort.entry(model.name).specification, Fitted):
                data = planned.data
            else:
                check_dataset(dataset_of(model))
            self._models.append(fit_to_share(model, cohort, disguise, data))
        self._cohort, self._refits, self._challenge = cohort, None, None
        self._uncorrected, self._shown = {}, {}
        groups = self.folding["groups"]
        self._boosting = challenger.begin_boosting(cohort.settings, self._models[0], groups)
        self._await_sections("validation", "subgroup", "profile")
        self._cells.outdate_later("the models")
        return list(self._models)

    def show_data(self) -> None:
        """State the question, and account for the rows, the columns and their gaps."""
        data_section.state_question(self, self.cohort)
        data_section.show_flow(self, self.cohort)
        data_section.show_unheeded(self, self._parameters(), self.cohort)
        data_section.show_columns(self, self.cohort)

    @property
    def rows(self) -> pd.DataFrame:
        """The rows that are analysed."""
        return self.cohort.rows

    @property
    def describing(self) -> dict[str, Any]:
        """The keywords of ``describe``: the predictors, the outcome's event and what to hide."""
        options = data_section.describing(self.cohort, self.cohort.predictors)
        return options | {"event": self.cohort.outcome.event}

    def show_characteristics(self, described: Characteristics) -> None:
        """Give the table of ``describe``."""
        data_section.show_characteristics(self, self.cohort, described)

    def show_models(self, models: Sequence[Model]) -> None:
        """Give each model's effects and equation, and attach its file."""
        if any(model not in self._models for model in models):
            raise SettingError(NOT_ADOPTED)
        if self._no_baseline and self.cohort.is_planned:
            self.say(f"No linear model is shown for comparison. {self._no_baseline}")
        for model in models:
            model_section.show_model(self, model, main=model is models[0], cohort=self.cohort)

    def show_imputation(self, model: Model) -> None:
        """Show what a model imputed, and its complete cases' estimates beside the pooled ones."""
        if self.wanted(isinstance(model, ImputedModel), "Nothing was imputed."):
            assert isinstance(model, ImputedModel)
            show_imputation(self, model)

    @staticmethod
    def judged_by_riley(models: Sequence[Model]) -> Model | None:
        """Find the model to which ``minimum_sample_size`` applies: the main one or its baseline."""
        return sample_size_section.judged_by_riley(models)

    def show_sample_size(self, models: Sequence[Model], needed: SampleSize | None) -> None:
        """Say whether the records are enough."""
        sample_size_section.show_sample_size(self, models, needed)

    @property
    def folding(self) -> dict[str, Any]:
        """The keywords of ``cross_validate``: fewer repeats where refitting is slow."""
        return fitting.folding(self.cohort, self._models)

    @property
    def bootstrap(self) -> dict[str, Any]:
        """The keywords of ``optimism``: fewer resamples where refitting is slow."""
        return fitting.bootstrap(self.cohort, self._models)

    def worth_bootstrapping(self, models: Sequence[Model]) -> list[Model]:
        """Pass over the models that are slow to refit, unless ``n_boot`` was given."""
        spared = fitting.spared(self.cohort.settings, list(models))
        self._uncorrected = dict.fromkeys(spared, fitting.SPARED)
        return [model for model in models if model.name not in spared]

    @contextmanager
    def bootstrapping(self, model: Model) -> Iterator[None]:
        """Carry on if a model cannot be bootstrapped, and say why."""
        try:
            yield
        except (FitError, BootstrapRefusedError) as error:
            self._uncorrected[model.name] = error.args[0]

    def show_ranking(
        self,
        curves: Sequence[RocCurve],
        validated: Sequence[CrossValidation],
        corrected: Sequence[Optimism] = (),
        comparison: CrossValidatedComparison | None = None,
    ) -> None:
        """Give each model's apparent, cross-validated and optimism-corrected AUC."""
        adopted = [(m.name, dataset_of(m).formula, len(dataset_of(m))) for m in self._models]
        given = [(own.name, own.dataset.formula, len(own.dataset)) for own in validated]
        if given != adopted or len(curves) != len(adopted):
            raise SettingError(NOT_ADOPTED)
        self._refits = Resampled(
            {own.name: own for own in validated},
            comparison,
            {own.name: own for own in corrected},
            self._uncorrected,
        )
        self._amend("resampling", fitting.departures(self.cohort, self._models, self._refits))
        ranking_section.show_discrimination(self, self._models, self._refits, curves)

    def show_comparison(self, comparison: CrossValidatedComparison | None) -> None:
        """Say which model ranks better, from ``compare_cross_validated``."""
        refits = replace(self.refits, comparison=comparison)
        ranking_section.show_comparison(self, self.cohort, self._models, refits)

    def show_challenger(self) -> None:
        """Try gradient boosting on the main model's folds, if the parameters ask for that."""
        used = fitting.departures(self.cohort, self._models, self.refits)
        settings = self.cohort.settings.model_copy(update=used)
        if self.refits.main.seed is not None:
            main = self._models[0]
            self._challenge = challenger.show_challenger(
                self, settings, main, self.refits, self._boosting
            )

    def show_calibration(self, measured: Sequence[Calibration]) -> None:
        """Give a verdict on the first calibration, and the measures of all."""
        calibration_section.show_calibration(self, self.refits, list(measured))
        self._shown["calibration"] = True

    def hold_out_latest(self, period: str) -> Checked:
        """Fit the main model again without the latest period of a column.

        The result has that ``model``, and the period's ``rows`` and ``design`` for ``validate``.
        """
        return held_out_section.hold_out_latest(self._cohort_with(period=period), self._models[0])

    def show_latest_period(self, latest: Checked, result: Validation) -> None:
        """Say how the model from the earlier periods did in the latest."""
        held_out_section.show_latest_period(self, latest.with_result(result), self._models[0])
        self._shown["period"] = latest.held_out_by

    def sites(self, site: str) -> pd.Series:
        """Give each row's site, with small ones merged, as ``folds`` for ``cross_validate``."""
        return self._for_every_row(sites_of(self._cohort_with(site=site)))

    def show_sites(self, result: CrossValidation, sites: pd.Series) -> None:
        """Pool the AUCs of sites that were held out in turn."""
        held_out_section.show_sites(self, result, sites)
        self._shown["site"] = sites.name

    @property
    def validation_reading(self) -> dict[str, Any]:
        """The keywords of ``read_data`` for the validation file, with the first one's codebook."""
        return self._reading_of(self.settings.validation, external_section.reading(self.cohort))

    def later_rows(self, data: pd.DataFrame) -> Checked:
        """Find a second file's usable ``rows``, and their ``design`` for ``validate``."""
        return external_section.later_rows(self.cohort, self._models, self._source_of(data))

    def show_external(self, later: Checked, results: Sequence[Validation]) -> None:
        """Say how the models did in the second file, and how that file differs."""
        external_section.show_external(self, self.cohort, later, results, self._refits)
        self._shown["validation"] = later.name
        self._amend("validation")

    @staticmethod
    def threshold_grid(thresholds: Sequence[float] | None) -> list[float] | None:
        """Fill a range of risks with round steps, for ``decision_curve``."""
        return net_benefit.grid(thresholds)

    def show_net_benefit(
        self, curve: DecisionCurve, thresholds: Sequence[float] | None = None
    ) -> None:
        """Draw a decision curve, and say where the main model is of use."""
        net_benefit.show_curve(self, self._assessed(self.refits.main), curve, thresholds)
        self._shown["net benefit"] = True

    def show_cutoffs(
        self,
        folds: CrossValidation,
        cutoff: Sequence[float] = (),
        thresholds: Sequence[float] | None = None,
    ) -> None:
        """Give sensitivity and the rest at some cut-offs of the out-of-fold risks."""
        with self.detail(not cutoff):
            cutoffs.show_cutoffs(self, self._assessed(folds), cutoff, thresholds)
        if cutoff or not self.settings.brief:
            self._shown["cut-offs"] = True

    def show_committee(
        self,
        folds: CrossValidation,
        cutoff: Sequence[float] = (),
        thresholds: Sequence[float] | None = None,
    ) -> None:
        """Give Gini, KS, the tenths and the share accepted, from the out-of-fold risks."""
        committee.show_committee(self, self._assessed(folds), cutoff, thresholds)
        if not self.settings.brief:
            self._shown["committee"] = True

    def groups(self, column: str) -> pd.Series:
        """Give each row's level or quarter of a column, with small ones merged."""
        return self._for_every_row(subgroups_of(self.cohort, column))

    def show_subgroups(self, found: Subgroups) -> None:
        """Give the main model's AUC and calibration within groups, from ``by_subgroup``."""
        main, column = self.refits.main, found.table.index.name
        is_predictor = column in self._models[0].headers
        subgroups.show_found(self, Assessed.of_folds(main), found, is_predictor=is_predictor)
        self._shown["subgroups"] = [*dict.fromkeys([*self._shown.get("subgroups", ()), column])]
        self._amend("subgroup")

    def people(self, profile: Profiles, model: Model) -> pd.DataFrame:
        """Give a row for each profile, with a model's typical values for what is left unsaid."""
        cohort = self._cohort_with_profiles(profile)
        profiles.check_profiles(cohort, [dataset_of(model)])
        return profiles.people_of(cohort, model)

    def show_profiles(self, profile: Profiles, risks: Sequence[pd.DataFrame]) -> None:
        """Give what each adopted model's ``predict`` gave for those ``people``."""
        if [len(own) for own in risks] != [len(profile)] * len(self._models):
            raise SettingError("Give each adopted model's risks, with a row for each profile.")
        profiles.show_profiles(self, self._cohort_with_profiles(profile), self._models, risks)
        self._amend("profile")

    def _cohort_with_profiles(self, profile: Profiles) -> Cohort:
        return self._cohort_with(profile=[{k: str(v) for k, v in p.items()} for p in profile])

    def show_calculator(self, model: Model) -> None:
        """Show a model's ``calculator`` and ``nomogram``, where they are short enough to use."""
        calculator_section.show_calculator(self, model, self.cohort.settings.min_cell)

    def show_methods(self) -> None:
        """Write the methods, from the models and from the sections that were shown."""
        methods = write_methods(
            self.cohort, self._models, self.refits, self._challenge, self._shown
        )
        methods.show(self)
        self.checklist(develops=True)

    def _cohort_with(self, **settings: Any) -> Cohort:
        return replace(self.cohort, settings=self.cohort.settings.model_copy(update=settings))

    def _assessed(self, folds: CrossValidation) -> Assessed:
        models = {model.name: model for model in self._models}
        if folds.name not in models:
            raise SettingError(NOT_ADOPTED)
        return Assessed.of_folds(folds, models[folds.name])

    def _for_every_row(self, values: pd.Series) -> pd.Series:
        """Spread values of the rows analysed over the whole frame that the main model was given."""
        dataset = dataset_of(self._models[0])
        spread = values.set_axis(dataset.rows).reindex(range(len(dataset.data)))
        return spread.set_axis(dataset.data.index)
