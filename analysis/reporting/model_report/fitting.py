"""How much refitting the report asks for, and what the refits showed."""

from dataclasses import dataclass
from typing import Any

from analysis.additive_model.model import AdditiveModel
from analysis.models.model import Model
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.settings import Settings
from analysis.validation.bootstrap.optimism import Optimism
from analysis.validation.cross_validation.paired import (
    CrossValidatedComparison,
)
from analysis.validation.cross_validation.single import CrossValidation

# Past this many rows, a resample's noise matters less.
MANY_ROWS = 100_000
# Work is counted in multiplications, so that the same settings give the same report anywhere.
SLOW_FIT = 2e8
# An additive model takes many more Newton steps, and then searches for interactions.
SLOW_ADDITIVE_FIT = 1e7
SPARED = "Refitting is slow here, so the bootstrap is run only if asked for (--n-boot)."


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
    """

    folds: dict[str, CrossValidation]
    comparison: CrossValidatedComparison | None
    corrected: dict[str, Optimism]
    uncorrected: dict[str, str]

    @property
    def n_boot(self) -> int | None:
        """The resamples of the first model that was bootstrapped."""
        return next((result.n_boot for result in self.corrected.values()), None)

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


def spared(settings: Settings, models: list[Model]) -> list[str]:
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


def _drawing(cohort: Cohort) -> dict[str, Any]:
    """A planned cohort has settled subjects and copies. For any other, validation looks itself."""
    groups: str | bool | None = None
    if cohort.is_planned:
        groups = cohort.copies or False
    elif cohort.settings.independent:
        groups = False
    return {"groups": groups, "seed": cohort.settings.seed}


def folding(cohort: Cohort, models: list[Model]) -> dict[str, Any]:
    """Give the keywords of cross-validation."""
    repeats = cohort.settings.repeats or default_effort(models)[0]
    return {"folds": cohort.settings.folds, "repeats": repeats, **_drawing(cohort)}


def bootstrap(cohort: Cohort, models: list[Model]) -> dict[str, Any]:
    """Give the keywords of the optimism correction."""
    return {"n_boot": cohort.settings.n_boot or default_effort(models)[1], **_drawing(cohort)}


def departures(cohort: Cohort, models: list[Model], refits: Resampled) -> dict[str, Any]:
    """Give the settings that the cells did not follow, with the values that they used."""
    asked, main = folding(cohort, models) | bootstrap(cohort, models), refits.main
    used = {"repeats": main.repeats, "seed": main.seed, "n_boot": refits.n_boot}
    # Too few events make for fewer folds than were asked for, which is no departure.
    if main.n_folds < min(models[0].events, models[0].n - models[0].events):
        used["folds"] = main.n_folds
    return {name: value for name, value in used.items() if value not in (None, asked[name])}
