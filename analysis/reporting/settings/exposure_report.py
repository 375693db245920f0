"""The settings of the report on an exposure: those of the model report that apply to it."""

from typing import Any, Self

from pydantic import model_validator

from analysis.core.errors import SettingError
from analysis.reporting.model_report import settings
from analysis.reporting.parameters.study import StudySettings

APPLY = {
    *StudySettings.model_fields,
    *("exposure", "compare", "model", "subgroup", "firth", "impute", "auxiliary"),
    *("exclude", "include", "categories", "reference", "pool_rare_levels"),
}


class Settings(settings.Settings):
    """Estimate one exposure's association with the outcome."""

    exposure: str
    """The column whose association with the outcome is the question."""

    @model_validator(mode="after")
    def _no_prediction(self) -> Self:
        for name in self.model_dump(exclude=APPLY, exclude_defaults=True):
            if getattr(self, name) is not False:
                raise SettingError(f"{name} is about prediction, and has no effect with exposure.")
        if not all(isinstance(model, str) for model in self.model):
            raise SettingError("With exposure, each model is a formula and not another kind.")
        if self.exposure in (self.outcome, *self.subgroup, *self.exclude):
            raise SettingError(f"{self.exposure!r} is the exposure, and cannot have another role.")
        return self

    def other_template(self) -> None:
        """These settings are where they belong."""

    def shareable(self) -> dict[str, Any]:
        """Give plain values, leaving out the options that are about prediction."""
        values = super().shareable()
        return {name: values[name] for name in values if name in APPLY or name == "version"}

    def check(self) -> None:
        """Refuse an unknown column, a bad formula or an unclear outcome."""
        from analysis.reporting.exposure_report.study import check_exposure_study

        check_exposure_study(self)
