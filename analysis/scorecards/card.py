"""The card itself. Its whole points are the model: no finer figure stands behind a risk."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.inputs.dataset import Dataset
from analysis.inputs.formulas.expressions import quote
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.by_column.variables import Labels, Variable, as_variable
from analysis.models.plain_terms import Input, Levels, Part, Pieces, PlainTerms, PointScale, Product
from analysis.models.range_labels import BETWEEN_BINS
from analysis.models.recipe import Predictor, Scores
from analysis.scorecards.bins import Bins, LevelBins, NumberBins


@dataclass(frozen=True, eq=False)
class Characteristic:
    """One predictor on the card.

    Attributes
    ----------
    points
        For each bin.
    fallback
        The bin that takes the values which have none of their own. With None they get 0 points.
    """

    bins: Bins
    points: Ints
    fallback: int | None

    @property
    def name(self) -> str:
        """Its column."""
        return self.bins.name

    @property
    def is_used(self) -> bool:
        """Whether it gives any points."""
        return bool(self.points.any())

    @cached_property
    def points_by_place(self) -> Ints:
        """The points of each bin, and last those of the strays."""
        return np.append(self.points, 0 if self.fallback is None else self.points[self.fallback])

    @property
    def labels_by_place(self) -> list[str]:
        """What each bin is called, and last the strays."""
        return [*self.bins.labels, " or ".join(self.bins.strays)]

    def read(self, columns: pd.DataFrame) -> Variable:
        """Take its column as amounts or as levels."""
        is_category = isinstance(self.bins, LevelBins)
        return as_variable(self.name, columns[self.name], is_category=is_category)

    def doubts(self, column: Variable, places: Ints) -> Iterator[tuple[str, Bools]]:
        """Mark, by reason, the rows whose points are borrowed from other values."""
        strays = places == len(self.bins)
        if isinstance(column, Labels) and isinstance(self.bins, LevelBins):
            named = self.bins.level_places
            is_other = np.array([*(level not in named for level in column.levels), False])
            yield f"{self.name} has a rare or unseen level", is_other[column.values]
            strays &= column.values < 0
        yield f"{self.name} is missing, which was rare or unseen in training", strays

    def part(self, per_point: float) -> Part:
        """Give its points, in log-odds, as a plain term."""
        bins, values = self.bins, (self.points_by_place * per_point + 0.0).tolist()
        name, column = f"f({self.name})", Input(self.name, quote(self.name))
        missing = values[bins.gap_place]
        if isinstance(bins, LevelBins):
            levels = {level: values[place] for level, place in bins.level_places.items()}
            return Levels(name, column, levels, values[bins.other_place], missing)
        codes = dict(zip(bins.codes, values[bins.n_ordinary :], strict=False))
        codes |= dict.fromkeys(bins.rare_codes, missing)
        steps = np.array(values[: bins.n_ordinary])[:, None]
        edges, labels = np.array(bins.edges), tuple(bins.labels[: bins.n_ordinary])
        return Pieces(name, column, edges, np.zeros(len(steps)), steps, 0, codes, missing, labels)


@dataclass(frozen=True, eq=False)
class Card(Predictor):
    """Base points, characteristics, and the scale from a total to the log-odds.

    Until it is saved, it also has the candidates that got no points.
    """

    base_points: int
    characteristics: tuple[Characteristic, ...]
    scale: PointScale

    @cached_property
    def used(self) -> list[Characteristic]:
        """The characteristics that give points."""
        return [own for own in self.characteristics if own.is_used]

    @property
    def chosen(self) -> list[str]:
        """The columns that give points."""
        return [own.name for own in self.used]

    @property
    def total_range(self) -> tuple[int, int]:
        """The lowest and the highest total that the card can give."""
        lowest = sum(int(own.points.min()) for own in self.used)
        highest = sum(int(own.points.max()) for own in self.used)
        return self.base_points + lowest, self.base_points + highest

    @property
    def reading_rule(self) -> str:
        """What a reader must be told beside the names of the bins, if anything."""
        numbers = [own.bins for own in self.used if isinstance(own.bins, NumberBins)]
        return "" if all(bins.names_every_number for bins in numbers) else BETWEEN_BINS

    def log_odds_at(self, totals: Ints | Floats) -> Floats:
        """Give the log-odds of the event at some totals."""
        return self.scale.offset + self.scale.per_point * totals

    def totals(self, columns: pd.DataFrame) -> Ints:
        """Give each row's total."""
        return self._totals({own.name: own.read(columns) for own in self.used}, len(columns))

    def log_odds(self, columns: pd.DataFrame) -> Floats:
        """Give each row's log-odds."""
        return self.log_odds_at(self.totals(columns))

    def log_odds_of(self, dataset: Dataset) -> Floats:
        """Score every row of the data set that it was fitted to."""
        if not isinstance(dataset, AdditiveDataset):
            return super().log_odds_of(dataset)
        return self.log_odds_at(self._totals(dataset.variables, len(dataset)))

    def _totals(self, variables: Mapping[str, Variable], n_rows: int) -> Ints:
        totals = np.full(n_rows, self.base_points)
        for own in self.used:
            totals += own.points_by_place[own.bins.places(variables[own.name])]
        return totals

    def score(self, columns: pd.DataFrame) -> Scores:
        """Give the log-odds, marking the rows with a value that has no bin of its own."""
        totals = np.full(len(columns), self.base_points)
        flagged: dict[str, Bools] = {}
        for own in self.used:
            column = own.read(columns)
            places = own.bins.places(column)
            totals += own.points_by_place[places]
            flagged |= {reason: rows for reason, rows in own.doubts(column, places) if rows.any()}
        return Scores(self.log_odds_at(totals), {}, flagged)

    def plain_terms(self) -> PlainTerms:
        """Lower the card exactly."""
        per_point = self.scale.per_point
        products = tuple(Product(own.name, 1.0, (own.part(per_point),)) for own in self.used)
        intercept = self.scale.offset + per_point * self.base_points
        return PlainTerms(intercept, products, self.scale, reading_rule=self.reading_rule)

    def levels(self, column: str) -> list[str]:
        """Give the levels of a column that the card names."""
        bins = next((own.bins for own in self.used if own.name == column), None)
        return list(bins.level_places) if isinstance(bins, LevelBins) else []

    def relabelled(self, label: Callable[[str, str], str]) -> Self:
        """Rename the levels by a function of a column and a level."""

        def renamed(own: Characteristic) -> Characteristic:
            if not isinstance(own.bins, LevelBins):
                return own
            groups = [tuple(label(own.name, level) for level in group) for group in own.bins.groups]
            return replace(own, bins=replace(own.bins, groups=tuple(groups)))

        return replace(self, characteristics=tuple(map(renamed, self.characteristics)))
