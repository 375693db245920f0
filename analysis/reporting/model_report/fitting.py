"""The report's slow work: fitting the models, and refitting them in folds and resamples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.additive_model.model import AdditiveModel
from analysis.core.errors import AnalysisError, FitError
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.models.model import Model
from analysis.reporting.model_report.planning.baseline import check_baseline
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.planning.lineup import Entry
from analysis.reporting.model_report.settings import Settings
from analysis.validation.bootstrap.optimism import BootstrapRefusedError, Optimism, optimism
from analysis.validation.cross_validation.paired import (
    CrossValidatedComparison,
    compare_cross_validated,
)
from analysis.validation.cross_validation.single import CrossValidation, cross_validate

# Past this many rows, a resample's noise matters less.
MANY_ROWS = 100_000
# Work is counted in multiplications, so that the same settings give the same report anywhere.
SLOW_FIT = 2e8
# An additive model takes many more Newton steps, and then searches for interactions.
SLOW_ADDITIVE_FIT = 1e7
SPARED = "Refitting is slow here, so the bootstrap is run only if asked for (--n-boot)."


def fit_models(cohort: Cohort, say: Callable[[str], object] = print) -> list[Model]:
    """Fit every model, the main one first. If the default's linear model cannot be, ``say`` why."""
    models = []
    for entry in cohort.entries:
        try:
            models.append(fit_model(cohort, entry))
        except AnalysisError as error:
            if not entry.is_baseline:
                raise
            say(f"No linear model is shown for comparison. {error}")
    return models


def fit_model(cohort: Cohort, entry: Entry, among: pd.Series | None = None) -> Model:
    """Fit one model, on all the file's rows or on those marked."""
    rows, options, data = cohort.rows_for(entry), cohort.options, cohort.data
    if among is not None:
        rows, data = rows[among.loc[rows.index]], data[among]
    if entry.is_baseline:
        check_baseline(entry.text, rows, cohort.outcome.name, **options)
    seed = cohort.settings.seed
    model = entry.specification.fit(entry.text, rows, seed, name=entry.name, **options)
    model = model.with_prevalence(cohort.settings.prevalence)
    model = replace(model, disguise=cohort.disguise.of_columns(model.headers))
    least = cohort.settings.min_cell
    if least is None and len(rows) == len(data):
        return model
    # A later file's gaps are to be compared with this file's, and not with its complete rows.
    baseline = model.baseline_of(data, max(FEWEST_SUBJECTS, least or 0))
    return replace(model, saved_baseline=baseline.without_small_counts(least or 0, model.n))


@dataclass(frozen=True, eq=False)
class Resampled:
    """What refitting showed, by model, the main one first.

    Attributes
    ----------
    folds : dict of str to CrossValidation
        Each on all the rows that its model uses.
    comparison : CrossValidatedComparison or None
        On the rows that all the models share, and on the same folds.
    corrected : dict of str to Optimism
    uncorrected : dict of str to str
        Why the other models could not be bootstrapped.
    n_boot : int
    """

    folds: dict[str, CrossValidation]
    comparison: CrossValidatedComparison | None
    corrected: dict[str, Optimism]
    uncorrected: dict[str, str]
    n_boot: int

    @property
    def main(self) -> CrossValidation:
        """The main model's cross-validation."""
        return next(iter(self.folds.values()))

    @property
    def on_same_rows(self) -> bool:
        """Whether all the models use the same rows."""
        return len({len(result.dataset) for result in self.folds.values()}) == 1


def is_slow(model: Model) -> bool:
    """Tell whether hundreds of refits would keep the user waiting."""
    own = model.require_training("")
    most = SLOW_ADDITIVE_FIT if isinstance(model, AdditiveModel) else SLOW_FIT
    return len(own.dataset) > MANY_ROWS or own.recipe.cost(own.dataset, own.predictor) > most


def default_effort(models: list[Model]) -> tuple[int, int]:
    """Give the repeats of cross-validation and the resamples: fewer where each one is slow."""
    return (1, 50) if any(map(is_slow, models)) else (5, 200)


def _spared(settings: Settings, models: list[Model]) -> list[str]:
    """Name the models whose bootstrap, which is only a second opinion, is not worth the wait."""
    if settings.n_boot:
        return []
    if settings.has_default_lineup and isinstance(models[0], AdditiveModel) and is_slow(models[0]):
        return [model.name for model in models]
    return [
        model.name
        for model in models
        if is_slow(model) and (settings.has_default_lineup or isinstance(model, AdditiveModel))
    ]


def resample(settings: Settings, models: list[Model]) -> Resampled:
    """Cross-validate the models on the same folds, and correct each for optimism."""
    repeats, n_boot = default_effort(models)
    repeats, n_boot = settings.repeats or repeats, settings.n_boot or n_boot
    # The settings have already made a repeated subject the cluster, or been told not to.
    drawing: dict[str, Any] = {"groups": False, "seed": settings.seed}
    scheme: dict[str, Any] = drawing | {"folds": settings.folds, "repeats": repeats}
    comparison = compare_cross_validated(*models, **scheme) if len(models) > 1 else None
    folds, corrected = {}, {}
    uncorrected = dict.fromkeys(_spared(settings, models), SPARED)
    for model in models:
        training = model.require_training("")
        compared = comparison.results[model.name] if comparison else None
        if compared and len(compared.dataset) == len(training.dataset):
            folds[model.name] = compared
        else:
            folds[model.name] = cross_validate(model, **scheme)
        if model.name in uncorrected:
            continue
        try:
            corrected[model.name] = optimism(model, n_boot=n_boot, **drawing)
        except (FitError, BootstrapRefusedError) as error:
            uncorrected[model.name] = error.args[0]
    return Resampled(folds, comparison, corrected, uncorrected, n_boot)
