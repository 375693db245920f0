"""The settings of the marker report, joined to the check that reads their file."""

from analysis.reporting.markers import settings


class Settings(settings.Settings):
    """How well scores that a file already holds tell its two outcomes apart."""

    def check(self) -> None:
        """Refuse columns and cut-offs that the file cannot supply."""
        from analysis.reporting.markers.panel import read_panel
        from analysis.reporting.markers.subgroups import subgroups_of

        panel = read_panel(self.read(), self)
        for name in self.subgroup:
            subgroups_of(panel, name)
