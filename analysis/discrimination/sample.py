"""The checked rows behind a curve: outcomes, scores, weights and what was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.cached import cached
from analysis.core.checks import check_choice
from analysis.core.errors import DataError, SettingError, listing
from analysis.core.formatting import format_count, format_level
from analysis.core.limits import EXACT_WHOLE
from analysis.discrimination.tally import Ranking
from analysis.inputs.columns import Column, as_numbers, check_frame, get_column, narrow_float
from analysis.inputs.outcome import Outcome, find_outcome
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.sampling import Sampling

# A printed fact and a reason for leaving a row out, both of which other results look up.
DIRECTION, NO_SCORE = "Direction", "score is missing"
SIGNS = {"higher": 1.0, "lower": -1.0}


@dataclass(frozen=True, eq=False)
class Source:
    """Every row that was given, used or not, by which two curves are found to be paired.

    Attributes
    ----------
    index : pandas.Index
    labelled : bool
        Whether the labels are the user's, rather than positions in plain arrays.
    events, known : ndarray of bool
    clusters : pandas.Series or None
        The cluster column as it was given.
    """

    index: pd.Index
    labelled: bool
    events: Bools
    known: Bools
    clusters: pd.Series | None


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that count, each with an outcome and a score.

    Attributes
    ----------
    events : ndarray of bool
    scores : ndarray
        Negated where lower scores point to the event, so that higher always does here.
    sampling : Sampling
    outcome : Outcome
    score_name, direction : str
    grades : pandas.Index or None
        The categories of an ordered score, whose positions are the scores.
    stored_as : type or None
        The scores' type, if they came in less than double precision.
    source : Source
    used : ndarray of bool
        Which rows of the source these are.
    left_out : mapping of str to int
        How many rows were left out, by reason.
    reweighting : Reweighting or None
        Where the sampling weights put the outcomes in a population's proportions.
    """

    events: Bools
    scores: Floats
    sampling: Sampling
    outcome: Outcome
    score_name: str
    direction: str
    grades: pd.Index | None
    stored_as: type | None
    source: Source
    used: Bools
    left_out: Mapping[str, int]
    reweighting: Reweighting | None = None

    def __len__(self) -> int:
        return len(self.events)

    @property
    def sign(self) -> float:
        """Give the factor between the scores here and the user's."""
        return SIGNS[self.direction]

    @property
    def mass(self) -> Floats | None:
        """Give how much each row counts, or None if each counts once."""
        unweighted = self.sampling.frequency is None and self.sampling.weights is None
        return None if unweighted else self.sampling.mass(len(self))

    @cached
    def ranking(self) -> Ranking:
        """Sort the rows, once."""
        return Ranking.of(self.events, self.scores)

    @cached
    def tally(self) -> Floats:
        """Give the weight of non-events and of events at each distinct score, highest first."""
        return self.ranking.tally(self.mass)

    @property
    def classes(self) -> tuple[Bools, Bools]:
        """Mark the events and the non-events."""
        return self.events, ~self.events

    @cached
    def people(self) -> tuple[int, int]:
        """Count the people with the event and without it."""
        events, non_events = map(self.sampling.grouped(None).units, self.classes)
        return events, non_events

    @property
    def units(self) -> tuple[int, int]:
        """Count the independent units, people or clusters, that hold events and non-events."""
        events, non_events = map(self.sampling.units, self.classes)
        return events, non_events

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """Give how many independent, equally weighted events and non-events the rows are worth."""
        events, non_events = map(self.sampling.effective_size, self.classes)
        return events, non_events

    @cached
    def df(self) -> float:
        """Give the degrees of freedom of a variance between clusters, or infinity without any."""
        return self.sampling.df(self.classes)

    @property
    def prevalence(self) -> float | None:
        """Give the rate of events to which the rows were weighted, if they were."""
        return None if self.reweighting is None else self.reweighting.prevalence

    def as_drawn(self) -> "Sample":
        """Give the rows without any weighting to a prevalence."""
        if self.reweighting is None:
            return self
        sampling = self.reweighting.undone(self.sampling, self.events)
        return replace(self, sampling=sampling, reweighting=None)

    def at_prevalence(self, prevalence: float | None) -> "Sample":
        """Weight the outcomes to a population's rate. The scores stay as they are."""
        if prevalence is None:
            return self
        drawn = self.as_drawn().sampling
        reweighting = Reweighting.of(prevalence, self.events, drawn.mass(len(self)))
        sampling = reweighting.applied(drawn, self.events)
        return replace(self, sampling=sampling, reweighting=reweighting)

    def refuse_design(self, what: str, instead: str) -> None:
        """Refuse sampling weights and clusters for a method that needs independent people."""
        if self.reweighting is not None:
            raise SettingError(f"{what} cannot honour a model's prevalence. {instead}")
        for name in ("weights", "cluster", "strata"):
            if getattr(self.sampling, name) is not None:
                raise SettingError(f"{what} cannot honour {name}. {instead}")

    def take(self, rows: Ints, reason: str) -> "Sample":
        """Keep some rows, in the order given, and record why the others went."""
        used = np.zeros_like(self.used)
        used[np.flatnonzero(self.used)[rows]] = True
        dropped = {reason: len(self) - len(rows)} if len(rows) < len(self) else {}
        return replace(
            self,
            events=self.events[rows],
            scores=self.scores[rows],
            sampling=self.sampling.take(rows),
            used=used,
            left_out={**self.left_out, **dropped},
        ).checked()

    def checked(self) -> "Sample":
        """Refuse rows that lack one of the two outcomes."""
        if self.events.all() or not self.events.any():
            absent = self.outcome.non_event if self.events.any() else self.outcome.event
            raise DataError(
                f"No row with {self.outcome.name} = {absent} is left for {self.score_name!r}, "
                f"and an AUC needs both outcomes. Left out: {self.omissions()}."
            )
        return self

    def omissions(self) -> str:
        """Say how many rows were left out and why."""
        return omissions(self.left_out)

    def census(self) -> str:
        """Count the events, non-events and clusters in words."""
        events, non_events = self.people
        words = f"{format_count(events, 'event')}, {format_count(non_events, 'non-event')}"
        if self.sampling.replicates is not None:
            return f"{words}, with {self.sampling.describe_units()}"
        if self.sampling.is_complex:
            words += f" in {self.sampling.describe_units()}"
        if self.prevalence is not None:
            return f"{words}, weighted to a prevalence of {format_level(self.prevalence)}"
        return words if self.sampling.weights is None else f"{words}, with sampling weights"

    def facts(self) -> dict[str, str]:
        """Give the context that every printed result carries."""
        facts = {
            "Event": str(self.outcome),
            DIRECTION: f"{self.direction} {self.score_name} points to the event",
            "Sample": self.census(),
        }
        return facts | ({"Left out": self.omissions()} if self.left_out else {})


def usable_rows(known: Bools, unscored: Bools, sampling: Sampling) -> tuple[Bools, dict[str, int]]:
    """Mark the rows that can count, and count the others under the first reason that applies."""
    used, left_out = np.ones(len(known), dtype=bool), {}
    reasons = {"outcome is missing": ~known, NO_SCORE: unscored}
    for reason, unusable in (reasons | sampling.unusable()).items():
        if count := int(np.count_nonzero(unusable & used)):
            left_out[reason] = count
            used &= ~unusable
    return used, left_out


def omissions(left_out: Mapping[str, int]) -> str:
    """Put counts of rows by reason into words."""
    return listing(f"{format_count(count, 'row')} ({why})" for why, count in left_out.items())


def shared_index(columns: Mapping[str, Column], data: pd.DataFrame | None) -> pd.Index | None:
    """Give the row labels that the columns share, if any, refusing Series that disagree."""
    if data is not None:
        return check_frame(data).index
    series = {role: column for role, column in columns.items() if isinstance(column, pd.Series)}
    first = next(iter(series), None)
    for role, column in series.items():
        assert first is not None
        if len(column) == len(series[first]) and not column.index.equals(series[first].index):
            raise DataError(
                f"The {first} and the {role} have different row labels, so their rows may not "
                "match. Align them, or pass plain arrays to match by position."
            )
    return None if first is None else series[first].index


def as_scores(values: pd.Series) -> tuple[Floats, pd.Index | None]:
    """Give scores as floats, or as positions among grades if they are ordered categories.

    Whole numbers that floats would merge become grades too, which keeps their exact order.
    """
    if values.dtype.kind == "O":
        from analysis.inputs.codebook.markers import as_marker

        values = as_marker(values)
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        codes = values.cat.codes.to_numpy()
        return np.where(codes < 0, np.nan, codes.astype(np.float64)), values.cat.categories
    try:
        scores = as_numbers(values)
    except DataError as error:
        raise DataError(
            f"{error} If these are grades, give their order with "
            "pandas.Categorical(values, categories=[...], ordered=True)."
        ) from None
    whole = _long_whole_numbers(values, scores)
    return (scores, None) if whole is None else as_scores(whole)


def _long_whole_numbers(values: pd.Series, scores: Floats) -> pd.Series | None:
    """Give whole numbers, or their text, as grades if floats have made some of them equal."""
    if values.dtype.kind == "f" or not (np.abs(scores) >= EXACT_WHOLE).any():
        return None
    codes, found = pd.factorize(values)
    if len(found) == pd.Series(scores).nunique():
        return None
    try:
        whole = np.array([*(int(str(value)) for value in found), None], dtype=object)
    except ValueError:
        return None
    return pd.Series(pd.Categorical(whole[codes], ordered=True))


def read_sample(
    outcome: Column,
    score: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    direction: str = "higher",
    **design: Column,
) -> Sample:
    """Resolve and check the columns, and leave out the rows that cannot count.

    ``design`` holds the public keywords of the sampling design.
    """
    check_choice("direction", direction, SIGNS)
    outcomes, values = get_column(outcome, data, "outcome"), get_column(score, data, "score")
    if len(outcomes) != len(values):
        raise DataError(f"There are {len(outcomes):,} outcomes but {len(values):,} scores.")
    sampling = Sampling.read(len(values), data, **design)
    index = shared_index({"outcome": outcome, "score": score, **design}, data)
    coding = find_outcome(outcomes, event)
    events, known = coding.code(outcomes)
    scores, grades = as_scores(values)
    cluster = design.get("cluster")
    source = Source(
        values.index if index is None else index,
        index is not None,
        events,
        known,
        None if cluster is None else get_column(cluster, data, "cluster"),
    )

    used, left_out = usable_rows(known, np.isnan(scores), sampling)
    if left_out:
        events, scores = events[used], scores[used]
    # Both steps copy, so that a later change to the user's arrays cannot reach the curve.
    scores = scores * SIGNS[direction]
    sampling = sampling.take(used)
    name, stored = str(values.name), narrow_float(values)
    return Sample(
        events, scores, sampling, coding, name, direction, grades, stored, source, used, left_out
    ).checked()
