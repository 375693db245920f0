"""The settings of the validation report, joined to the check that reads their files."""

from analysis.reporting.validation_report import settings


class Settings(settings.Settings):
    """Check a saved model on later data, with or without outcomes."""

    def check(self) -> None:
        """Refuse a damaged model, or a file that lacks its columns."""
        from analysis.reporting.validation_report.later_file import check_later_file

        check_later_file(self)
