"""The report's slow work: fitting the models, and refitting them in folds and resamples."""

from dataclasses import dataclass, replace
from typing import Any

from analysis.core.errors import FitError
from analysis.models.model import Model
from analysis.reporting.model_report.cohort import Cohort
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


def fit_models(cohort: Cohort) -> list[Model]:
    """Fit every model, the main one first."""
    seed, options = cohort.settings.seed, cohort.options
    models = [
        entry.specification.fit(
            entry.text, cohort.rows_for(entry), seed, name=entry.name, **options
        )
        for entry in cohort.entries
    ]
    return [replace(model, disguise=cohort.disguise.of_columns(model.headers)) for model in models]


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


def default_effort(models: list[Model]) -> tuple[int, int]:
    """Give the repeats of cross-validation and the resamples: fewer where each one is slow."""
    trainings = [model.require_training("") for model in models]
    slow = any(
        len(own.dataset) > MANY_ROWS or own.recipe.cost(own.dataset, own.predictor) > SLOW_FIT
        for own in trainings
    )
    return (1, 50) if slow else (5, 200)


def resample(settings: Settings, models: list[Model]) -> Resampled:
    """Cross-validate the models on the same folds, and correct each for optimism."""
    repeats, n_boot = default_effort(models)
    repeats, n_boot = settings.repeats or repeats, settings.n_boot or n_boot
    # The settings have already made a repeated subject the cluster, or been told not to.
    drawing: dict[str, Any] = {"groups": False, "seed": settings.seed}
    scheme: dict[str, Any] = drawing | {"folds": settings.folds, "repeats": repeats}
    comparison = compare_cross_validated(*models, **scheme) if len(models) > 1 else None
    folds, corrected, uncorrected = {}, {}, {}
    for model in models:
        training = model.require_training("")
        compared = comparison.results[model.name] if comparison else None
        if compared and len(compared.dataset) == len(training.dataset):
            folds[model.name] = compared
        else:
            folds[model.name] = cross_validate(model, **scheme)
        try:
            corrected[model.name] = optimism(model, n_boot=n_boot, **drawing)
        except (FitError, BootstrapRefusedError) as error:
            uncorrected[model.name] = error.args[0]
    return Resampled(folds, comparison, corrected, uncorrected, n_boot)
