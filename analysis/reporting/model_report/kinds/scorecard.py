"""A card of whole points."""

from typing import Any, Literal

import pandas as pd

from analysis.inputs.dataset import Dataset, read_dataset
from analysis.models.model import Model
from analysis.reporting.model_report.fitted_models.scorecard_section import show_scorecard
from analysis.reporting.model_report.specification import Specification
from analysis.reporting.report import Report
from analysis.scorecards.fitting import scorecard, scorecard_rows
from analysis.scorecards.model import Scorecard
from analysis.scorecards.settings import OddsScale, Settings, column_settings

USUAL = Settings()


class Kind(Specification):
    """The options of ``scorecard``."""

    takes_groups = True
    model_class = Scorecard

    points: float = USUAL.scale.points
    odds: float = USUAL.scale.odds
    pdo: float = USUAL.scale.pdo
    max_points: int | None = None
    max_predictors: int | None = None
    max_bins: int = USUAL.max_bins
    min_share: float = USUAL.min_share
    monotone: dict[str, Literal["up", "down", "auto", "any"]] = {}  # noqa: RUF012
    bins: dict[str, list[Any]] = {}  # noqa: RUF012
    special: dict[str, list[float]] = {}  # noqa: RUF012
    unseen: str = USUAL.unseen

    @property
    def takes_gaps(self) -> bool:
        """Gaps have a bin of their own."""
        return True

    def prepare(self, formula: str, rows: pd.DataFrame, **options: Any) -> Dataset:
        """Check the formula and the options against the columns."""
        dataset = scorecard_rows(read_dataset(formula, rows, keep_gaps=True, **options))
        limits = {"max_points", "max_predictors", "max_bins", "min_share", "unseen"}
        Settings(OddsScale(self.points, self.odds, self.pdo), **self.model_dump(include=limits))
        column_settings(dataset, self.monotone, self.bins, self.special)
        return dataset

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Bin, choose and round."""
        return scorecard(formula, rows, **self.model_dump(exclude={"name", "terms"}), **options)

    def show(self, report: Report, model: Scorecard) -> None:
        """Show the card, the risk at each total, and the evidence."""
        show_scorecard(report, model)
