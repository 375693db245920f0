"""The report's slow work: fitting the models, and refitting them in folds and resamples."""

from dataclasses import dataclass
from typing import Any

from analysis.regression.logistic import logistic
from analysis.regression.model import LinearModel as Model
from analysis.reporting.model_report.cohort import Cohort
from analysis.reporting.model_report.settings import Settings
from analysis.selection.forward import forward_select
from analysis.selection.stepwise import stepwise
from analysis.validation.bootstrap.optimism import Optimism, optimism
from analysis.validation.cross_validation.paired import (
    CrossValidatedComparison,
    compare_cross_validated,
)
from analysis.validation.cross_validation.single import CrossValidation, cross_validate

FIRTH: dict[str, Any] = {"auto": "auto", "always": True, "never": False}
# Past this many rows, a resample's noise matters less and Wald's interval is the profile one.
MANY_ROWS = 100_000
# Work is counted in multiplications, so that the same settings give the same report anywhere.
FIRTH_COST = 20
SLOW_FIT = 2e8
SLOW_PROFILE = 1e10


def fit_models(cohort: Cohort) -> list[Model]:
    """Fit every model, the main one first."""
    settings, rows, options = cohort.settings, cohort.rows, cohort.options
    models = [
        logistic(formula, rows, firth=FIRTH[settings.firth], name=name, **options)
        for name, formula in cohort.formulas.items()
    ]
    first, formula = next(iter(cohort.formulas.items()))
    if settings.maximize_auc:
        from analysis.ranking.model import maximize_auc

        name = f"{first} (highest AUC)"
        models.append(maximize_auc(formula, rows, seed=settings.seed, name=name, **options))
    if settings.select is None:
        return models
    options |= {"force": settings.force, "name": f"{first} (selected)"}
    if settings.select == "auc":
        options |= {"max_terms": settings.max_terms, "seed": settings.seed}
        return [forward_select(formula, rows, **options), *models]
    options |= {"method": settings.select, "criterion": settings.criterion}
    return [stepwise(formula, rows, settings.enter, settings.stay, **options), *models]


def _work(model: Model) -> float:
    """Size up one fit of all the model's candidates."""
    design = model.require_training("").dataset
    return len(design.patterns.y) * len(design.xt) ** 2 * (FIRTH_COST if model.firth else 1)


def interval_method(model: Model) -> str:
    """Choose profile intervals, unless Wald's are the same or they would take minutes."""
    few_rows = len(model.require_training("").dataset) <= MANY_ROWS
    affordable = _work(model) * model.n_parameters <= SLOW_PROFILE
    return "profile" if model.can_profile and affordable and (few_rows or model.firth) else "wald"


@dataclass(frozen=True, eq=False)
class Resampled:
    """What refitting showed, by model, the main one first.

    Attributes
    ----------
    folds : dict of str to CrossValidation
        All on the same folds.
    comparison : CrossValidatedComparison or None
    corrected : list of Optimism
    n_boot : int
    """

    folds: dict[str, CrossValidation]
    comparison: CrossValidatedComparison | None
    corrected: list[Optimism]
    n_boot: int

    @property
    def main(self) -> CrossValidation:
        """The main model's cross-validation."""
        return next(iter(self.folds.values()))


def default_effort(settings: Settings, models: list[Model]) -> tuple[int, int]:
    """Give the repeats of cross-validation and the resamples: fewer where each one is slow."""
    design = models[0].require_training("").dataset
    fits = len(design.encoding.terms) if settings.select else 1
    searching = settings.select == "auc" or settings.maximize_auc
    work = max(_work(models[0]) * fits, *map(_work, models))
    slow = searching or len(design) > MANY_ROWS or work > SLOW_FIT
    return (1, 50) if slow else (5, 200)


def resample(settings: Settings, models: list[Model]) -> Resampled:
    """Cross-validate the models on the same folds, and correct each for optimism."""
    repeats, n_boot = default_effort(settings, models)
    repeats, n_boot = settings.repeats or repeats, settings.n_boot or n_boot
    # The settings have already made a repeated subject the cluster, or been told not to.
    drawing: dict[str, Any] = {"groups": False, "seed": settings.seed}
    scheme: dict[str, Any] = drawing | {"folds": settings.folds, "repeats": repeats}
    if len(models) > 1:
        comparison = compare_cross_validated(*models, **scheme)
        folds = comparison.results
    else:
        comparison, folds = None, {models[0].name: cross_validate(models[0], **scheme)}
    corrected = [optimism(model, n_boot=n_boot, **drawing) for model in models]
    return Resampled(folds, comparison, corrected, n_boot)
