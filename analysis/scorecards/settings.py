"""What the user may decide about a scorecard, checked against its columns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import pandas as pd

from analysis.core.checks import check_choice, check_count
from analysis.core.errors import AnalysisError, SettingError, unknown
from analysis.inputs.columns import as_numbers
from analysis.inputs.outcome import level_named
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.by_column.variables import Labels
from analysis.scorecards.bins import Bins, LevelBins, NumberBins

SHAPES = ("up", "down", "auto", "any")
UNSEEN_RULES = ("average", "riskiest")
MOST_BINS = 20
# Beyond these, points would not be exact as doubles, or not be points that anyone adds up.
LARGEST_POINTS = 1e6
LEAST_PDO = 0.5


@dataclass(frozen=True)
class OddsScale:
    """A total of ``points`` means ``odds`` to 1 against the event, and ``pdo`` more double them."""

    points: float = 600
    odds: float = 50
    pdo: float = 20

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not is_number or not abs(value) <= LARGEST_POINTS:
                raise SettingError(f"{name} must be a number of up to a million, not {value!r}.")
            if name != "points" and value <= 0:
                raise SettingError(
                    f"{name} must be above 0, not {value!r}. For a score that rises with the risk, "
                    "give max_points."
                )
        if self.pdo < LEAST_PDO:
            raise SettingError(
                f"pdo must be at least {LEAST_PDO}, or whole points are too coarse to give a risk."
            )

    @property
    def per_point(self) -> float:
        """What one point adds to the log-odds of the event."""
        return -math.log(2) / self.pdo

    @property
    def offset(self) -> float:
        """The log-odds of the event at a total of 0."""
        return -math.log(self.odds) - self.points * self.per_point


@dataclass(frozen=True)
class Settings:
    """The settings of ``scorecard``, and what the columns' types say.

    Attributes
    ----------
    scale, max_points
        With ``max_points``, the card is a risk score, and the scale is not used.
    fixed
        The bins that were set by hand. Those of gaps, codes and other levels are added to them.
    ordered, dates
        The categories whose levels have an order, and the numbers that are dates.
    """

    scale: OddsScale = field(default_factory=OddsScale)
    max_points: int | None = None
    max_bins: int = 8
    min_share: float = 0.01
    max_predictors: int | None = None
    unseen: str = "average"
    monotone: Mapping[str, str] = field(default_factory=dict)
    special: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    fixed: Mapping[str, Bins] = field(default_factory=dict)
    ordered: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        check_count("max_bins", self.max_bins, 2, MOST_BINS)
        check_choice("rule for unseen values", self.unseen, UNSEEN_RULES)
        if not isinstance(self.min_share, Real) or not 0 <= self.min_share <= 0.5:
            raise SettingError(f"min_share must be from 0 to 0.5, not {self.min_share!r}.")
        if self.max_predictors is not None:
            check_count("max_predictors", self.max_predictors)
        if self.max_points is not None:
            check_count("max_points", self.max_points, 1, int(LARGEST_POINTS))
            if self.scale != OddsScale():
                raise SettingError(
                    "max_points makes a risk score, whose scale is fitted. Leave out points, odds "
                    "and pdo."
                )


def column_settings(
    dataset: AdditiveDataset, monotone: object, bins: object, special: object
) -> dict[str, Any]:
    """Give the fields of ``Settings`` that concern single columns."""
    types = dataset.predictors.dtypes
    ordered = frozenset(
        name
        for name in dataset.headers
        if isinstance(types[name], pd.CategoricalDtype) and types[name].ordered
    )
    shapes = _by_predictor(dataset, "monotone", monotone, '{"income": "down"}')
    for name, shape in shapes.items():
        if not isinstance(shape, str) or shape not in SHAPES:
            raise SettingError(f"In monotone, for {name!r}: " + unknown("shape", shape, SHAPES))
        if dataset.is_category(name) and name not in ordered:
            raise SettingError(
                f"The levels of {name!r} have no order, so it has no up or down. Make it an "
                "ordered category, or code it as numbers."
            )
    by_hand = _by_predictor(dataset, "bins", bins, '{"age": [30, 45, 60]}')
    codes = _by_predictor(dataset, "special", special, '{"months": [-1, 999]}')
    return {
        "monotone": shapes,
        "special": {name: _codes(dataset, name, own) for name, own in codes.items()},
        "fixed": {name: _fixed_bins(dataset, name, own) for name, own in by_hand.items()},
        "ordered": ordered,
        "dates": frozenset(name for name in dataset.headers if types[name].kind == "M"),
    }


def _by_predictor(
    dataset: AdditiveDataset, setting: str, given: object, example: str
) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise SettingError(f"{setting} is given by column, as in {example}.")
    for name in given:
        if name not in dataset.headers:
            raise SettingError(f"In {setting}: " + unknown("predictor", name, dataset.headers))
    return dict(given)


def _as_list(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _numbers(dataset: AdditiveDataset, setting: str, name: str, given: object) -> list[float]:
    """Read numbers, or the dates of a column of dates, leaving out infinite ends."""
    try:
        values = pd.Series(_as_list(given), dtype=object)
        if dataset.predictors[name].dtype.kind == "M":
            values = pd.to_datetime(values.astype(str), format="ISO8601")
        numbers = as_numbers(values).tolist()
    except (AnalysisError, TypeError, ValueError):
        numbers = [math.nan]
    if any(map(math.isnan, numbers)):
        raise SettingError(
            f"In {setting}, {name!r} needs a list of values like its own, not {given!r}. To group "
            f"its values as levels, write factor({name}) in the formula."
        )
    return [number for number in numbers if math.isfinite(number)]


def _codes(dataset: AdditiveDataset, name: str, given: object) -> tuple[float, ...]:
    if dataset.is_category(name):
        raise SettingError(
            f"{name!r} is a category, so it has no special codes. To keep a level apart, set its "
            "groups under bins."
        )
    return tuple(sorted(set(_numbers(dataset, "special", name, given))))


def _fixed_bins(dataset: AdditiveDataset, name: str, given: object) -> Bins:
    column = dataset.variables[name]
    if not isinstance(column, Labels):
        if isinstance(given, int | float):
            raise SettingError(
                f"In bins, {name!r} needs a list of edges, such as [{given}]. To limit the number "
                "of bins, give max_bins."
            )
        edges = _numbers(dataset, "bins", name, given)
        if edges != sorted(set(edges)):
            raise SettingError(f"In bins, the edges of {name!r} must increase, unlike {given!r}.")
        return NumberBins(name, tuple(edges))
    values = dataset.predictors[name]
    groups = tuple(
        tuple(level_named(level, values, list(column.levels)) for level in _as_list(group))
        for group in _as_list(given)
    )
    listed = [level for group in groups for level in group]
    for level in listed:
        if level not in column.levels:
            raise SettingError(f"In bins, for {name!r}: " + unknown("level", level, column.levels))
    if not all(groups) or len(set(listed)) < len(listed):
        raise SettingError(f"In bins, each group of {name!r} needs levels that no other one has.")
    return LevelBins(name, groups)
