"""The settings of the model report, joined to the check that reads their file."""

from analysis.core.errors import SettingError
from analysis.reporting.model_report import settings


class Settings(settings.Settings):
    """Fit, validate and compare models on your own file."""

    def check(self) -> None:
        """Refuse an unknown column, a bad formula or an unclear outcome."""
        from analysis.reporting.model_report.planning.checks import check_report

        if self.exposure:
            raise SettingError("For an exposure, run the notebook exposure_report.ipynb.")
        check_report(self)
