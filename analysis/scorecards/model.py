"""A fitted scorecard: its points, the evidence behind them, and the reasons for a score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from analysis.core.checks import check_count
from analysis.core.display import Summary
from analysis.core.errors import DataError, SettingError, unknown
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset, with_text_headers
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.for_models import disguise_of
from analysis.inputs.sampling import Sampling
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.model import Model
from analysis.models.plain_terms import PlainTerms, PointScale
from analysis.models.recalibration import Recalibration
from analysis.models.recipe import Training
from analysis.scorecards import tables
from analysis.scorecards.bins import LevelBins, NumberBins
from analysis.scorecards.card import Card, Characteristic
from analysis.scorecards.notes import fit_notes, scale_words
from analysis.scorecards.reasons import main_reasons, points_of
from analysis.scorecards.recipe import ScorecardRecipe
from analysis.scorecards.saved import SavedScorecard
from analysis.scorecards.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

N_REASONS = 4


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Scorecard(Model):
    """A model whose risk follows from a total of whole points, one figure for each predictor.

    Its ``headers`` are the predictors that give points. New rows need no others.

    Examples
    --------
    >>> import analysis as an
    >>> card = an.scorecard("admit ~ .", an.load_example("admissions"))
    >>> list(card.to_frame())
    ['predictor', 'bin', 'points']
    """

    predictor: Card
    settings: Settings

    @classmethod
    def fit(cls, dataset: AdditiveDataset, settings: Settings, name: str | None) -> Self:
        """Build the card on the sample itself."""
        recipe = ScorecardRecipe(settings)
        card = recipe.fit(dataset, dataset.counts)
        model = cls.from_training(
            Training(dataset, recipe, card),
            name=name,
            headers=card.chosen,
            settings=settings,
            notes=fit_notes(dataset, card, settings),
        )
        return model._knowing_rare_codes() if settings.special else model

    def _knowing_rare_codes(self) -> Self:
        """Tell the codebook of the codes that count as gaps, or it would refuse a new one."""
        entries = dict(self.codebook.columns)
        for own in self.predictor.used:
            if isinstance(own.bins, NumberBins):
                codes = tuple(map(value_label, own.bins.rare_codes))
                entries[own.name] = entries[own.name].overlaid(Entry(missing=codes))
        return replace(self, saved_codebook=Codebook(columns=entries))

    def refitted(self, dataset: Dataset) -> Model:
        """Rerun the recipe on some of its rows."""
        self.require_training("Refitting")
        return self.fit(AdditiveDataset.of(dataset), self.settings, self.name)

    def _refit_to(self, dataset: Dataset) -> Model:
        """Give new points to the same bins."""
        fixed = {own.name: own.bins for own in self.predictor.used}
        numbers = {name: own for name, own in fixed.items() if isinstance(own, NumberBins)}
        settings = replace(
            self.settings,
            fixed=fixed,
            special={name: (*own.codes, *own.rare_codes) for name, own in numbers.items()},
            dates=frozenset(name for name, own in numbers.items() if own.is_date),
        )
        factors = frozenset(name for name, own in fixed.items() if isinstance(own, LevelBins))
        rows = replace(AdditiveDataset.of(dataset.with_subjects_or_copies()), factors=factors)
        return self.fit(rows, settings, self.name)

    def _recalibrated(self, line: Recalibration, dataset: Dataset) -> Model:
        """Leave every bin's points, and move the base so that the scale keeps its anchor."""
        card, anchor = self.predictor, self.settings.scale
        per_point = line.slope * card.scale.per_point
        offset, moved = line.intercept + line.slope * card.scale.offset, 0
        if self.settings.max_points is None:
            moved = round((offset + np.log(anchor.odds)) / per_point + anchor.points)
        scale = PointScale(offset - moved * per_point, per_point)
        return replace(self, predictor=Card(card.base_points + moved, card.characteristics, scale))

    def _outcomes(
        self, data: pd.DataFrame | None, frequency: Column, weights: Column
    ) -> tables.Outcomes:
        """Give the training rows, or those of other data that have an outcome and a score."""
        given = {"frequency": frequency, "weights": weights}
        if data is None:
            _refuse_sampling(frequency, weights)
            dataset = self.require_training("Weights of evidence without data").dataset
            return tables.Outcomes(*dataset.counted(dataset.counts))
        data, sampling, _ = self.as_population(with_text_headers(data), given)
        events, known = self.outcome.code(self.read_with_outcome(data)[self.outcome.name])
        mass = np.nan_to_num(Sampling.read_for_counting(data, sampling).mass(len(data)))
        rows = known & (mass > 0) & ~np.isnan(self.score_rows(data).log_odds)
        if events[rows].all() or not events[rows].any():
            raise DataError("This needs rows with each outcome, among those that have a score.")
        return tables.Outcomes(self.read_columns(data)[rows], events[rows], mass[rows])

    def _candidates(self, data: pd.DataFrame | None) -> dict[str, Characteristic]:
        """Give what can be weighed: in other data, only the columns that the card reads."""
        card = self.predictor
        return {own.name: own for own in (card.characteristics if data is None else card.used)}

    def _rows(self, data: pd.DataFrame | None) -> pd.DataFrame:
        if data is None:
            return self.require_training("Points without data").dataset.as_given
        return with_text_headers(data)

    def woe(
        self,
        column: str | None = None,
        data: pd.DataFrame | None = None,
        *,
        frequency: Column = None,
        weights: Column = None,
    ) -> pd.DataFrame:
        """Count the outcomes in each bin, and give its weight of evidence.

        Parameters
        ----------
        column : str, optional
            By default, all the predictors on the card. On the training rows, any candidate.
        data : DataFrame, optional
            Other rows with the outcome, to see whether the bins hold. By default, its own.
        frequency, weights : str or array, optional
            For ``data``. By default the model's own, where it has columns of those names.

        Returns
        -------
        DataFrame
            ``predictor, bin, n, share, events, event_rate, woe, iv, points``. The weight of
            evidence is ``ln(share of non-events / share of events)``, with a half added to both
            counts of a bin that lacks an outcome.

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> an.scorecard("admit ~ .", data, bins={"gpa": [3.5]}).woe("gpa")["bin"].tolist()
        ['under 3.5', '3.5 or more']
        """
        known = self._candidates(data)
        if column is not None and (not isinstance(column, str) or column not in known):
            raise SettingError(unknown("predictor", column, known))
        names = self.headers if column is None else [column]
        if not names:
            raise SettingError("No predictor is on the card. Name a candidate to see its bins.")
        rows = self._outcomes(data, frequency, weights)
        parts = [tables.evidence_table(known[name], rows) for name in names]
        return pd.concat(parts, ignore_index=True)

    def information_value(
        self, data: pd.DataFrame | None = None, *, frequency: Column = None, weights: Column = None
    ) -> pd.DataFrame:
        """Say how well each predictor's bins part the outcomes.

        Parameters
        ----------
        data, frequency, weights : optional
            As for ``woe``. The training rows give a value for every candidate.

        Returns
        -------
        DataFrame
            By predictor, from the highest down: ``iv``, the number of ``bins``, and the
            ``point_range`` between its best and worst bins, which is 0 if it is not on the card.

        Examples
        --------
        >>> import analysis as an
        >>> an.scorecard("admit ~ .", an.load_example("admissions")).information_value().shape
        (3, 3)
        """
        rows = self._outcomes(data, frequency, weights)
        return tables.information_table(list(self._candidates(data).values()), rows)

    def points(self, data: pd.DataFrame | None = None) -> pd.DataFrame:
        """Give each row's points for each predictor.

        Parameters
        ----------
        data : DataFrame, optional
            By default, the frame that the model was given.

        Returns
        -------
        DataFrame
            With the index of ``data``. A row that ``predict`` cannot score is all missing.

        Examples
        --------
        >>> import analysis as an
        >>> card = an.scorecard("admit ~ .", an.load_example("admissions"), max_points=3)
        >>> bool((card.points().sum(axis=1) == card.total()).all())
        True
        """
        data = self._rows(data)
        points = points_of(self.predictor, self.read_columns(data))
        table = pd.DataFrame(points, index=data.index, dtype="Int64")
        table.loc[np.isnan(self.score_rows(data).log_odds)] = pd.NA
        return table

    def total(self, data: pd.DataFrame | None = None) -> pd.Series:
        """Give each row's score: the base points plus those of each predictor.

        Parameters
        ----------
        data : DataFrame, optional
            By default, the frame that the model was given.

        Returns
        -------
        Series
            Whole numbers, missing where ``predict`` gives no risk.

        Examples
        --------
        >>> import analysis as an
        >>> an.scorecard("admit ~ .", an.load_example("admissions")).total().dtype
        Int64Dtype()
        """
        data, scale = self._rows(data), self.predictor.scale
        totals = np.rint((self.score_rows(data).log_odds - scale.offset) / scale.per_point)
        return pd.Series(totals, index=data.index, name="total").astype("Int64")

    def reasons(self, data: pd.DataFrame | None = None, most: int = N_REASONS) -> pd.DataFrame:
        """Give each row's total, and the bins that put it furthest from the safest total.

        Parameters
        ----------
        data : DataFrame, optional
            By default, the frame that the model was given.
        most : int

        Returns
        -------
        DataFrame
            ``total, reason_1, reason_2, ...``. Each names a predictor, its bin, and how far that
            is in points from its safest bin. It is empty where no predictor is left to name.

        Examples
        --------
        >>> import analysis as an
        >>> list(an.scorecard("admit ~ .", an.load_example("admissions")).reasons(most=2))
        ['total', 'reason_1', 'reason_2']
        """
        check_count("most", most)
        data = self._rows(data)
        table, totals = (
            main_reasons(self.predictor, self.read_columns(data), most),
            self.total(data),
        )
        table.loc[totals.isna().to_numpy()] = ""
        table.insert(0, "total", totals.array)
        return table

    def risk_table(
        self,
        data: pd.DataFrame | None = None,
        *,
        step: int | None = None,
        frequency: Column = None,
        weights: Column = None,
    ) -> pd.DataFrame:
        """Turn totals into risks, or check those against the outcomes of some rows.

        Parameters
        ----------
        data : DataFrame, optional
            Rows with the outcome.
        step : int, optional
            The points between two rows. By default 1, or a round number that keeps it short.
        frequency, weights : str or array, optional
            For ``data``. By default the model's own, where it has columns of those names.

        Returns
        -------
        DataFrame
            ``total, risk``. With ``data``, a row for each band from ``total`` to ``up_to``, with
            its ``n``, ``events``, mean ``risk`` and ``observed`` rate.

        Examples
        --------
        >>> import analysis as an
        >>> card = an.scorecard("admit ~ .", an.load_example("admissions"), max_points=3)
        >>> card.risk_table()["risk"].is_monotonic_increasing
        True
        """
        if step is not None:
            check_count("step", step)
        if data is None:
            _refuse_sampling(frequency, weights)
            return tables.risk_table(self.predictor, step)
        return tables.band_table(self.predictor, self._outcomes(data, frequency, weights), step)

    def plot_woe(self, columns: str | Sequence[str] | None = None, most: int = 8) -> "Figure":
        """Draw the bins' weights of evidence, on one scale.

        Parameters
        ----------
        columns : str or sequence of str, optional
            By default, the ``most`` on the card with the highest information values.
        most : int

        Returns
        -------
        Figure

        Examples
        --------
        >>> import analysis as an
        >>> figure = an.scorecard("admit ~ .", an.load_example("admissions")).plot_woe("gpa")
        """
        from analysis.plots.scorecard import draw_evidence

        check_count("most", most)
        if columns is None:
            ranked = self.information_value().index
            columns = [name for name in ranked if name in self.headers][:most]
        names = [columns] if isinstance(columns, str) else columns
        if not len(names):
            raise SettingError("There is no predictor to draw.")
        return draw_evidence([self.woe(name) for name in names])

    def plain_terms(self) -> PlainTerms:
        """Give the card as bins and levels, with its scale of points."""
        return self.predictor.plain_terms()

    def disguised(self) -> Self:
        """Give the same card with placeholders for levels whose many rows are a few subjects'."""
        disguise = disguise_of(self.require_training("Hiding rare levels").dataset)
        card = self.predictor.relabelled(disguise.label)
        needed = disguise.for_levels(card.levels)
        if not needed.placeholders:
            return self
        return replace(self, predictor=card, saved_codebook=self.codebook, disguise=needed)

    def to_saved(self) -> SavedScorecard:
        """Give the model as the plain data that its file holds."""
        return SavedScorecard.of(self)

    def to_frame(self) -> pd.DataFrame:
        """Give the card: ``predictor, bin, points``, starting with any base points."""
        return tables.points_table(self.predictor)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        lowest, highest = self.predictor.total_range
        facts = self.facts() | {
            "Scale": scale_words(self.predictor, self.settings),
            "Totals": f"{lowest:,} to {highest:,}",
        }
        if rule := self.predictor.reading_rule:
            facts["Between bins"] = rule
        shown = [self.to_frame().set_index(["predictor", "bin"])]
        if self.settings.max_points is not None:
            shown.append(self.risk_table().set_index("total"))
        return Summary(self.method, facts, tuple(shown), self.notes)


def _refuse_sampling(frequency: Column, weights: Column) -> None:
    if frequency is not None or weights is not None:
        raise SettingError("frequency and weights belong with data. Give that too.")
