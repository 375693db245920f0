"""The rows that a model is fitted on, with their columns still as the user gave them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, FormulaError, SettingError, listing, unknown
from analysis.core.formatting import format_count
from analysis.core.notes import Note
from analysis.inputs.codebook.codes import refuse_codes
from analysis.inputs.columns import Column, as_groups, check_frame, get_column
from analysis.inputs.formulas.counted import CountedOutcome
from analysis.inputs.formulas.parsing import Formula, is_offset, parse_formula
from analysis.inputs.outcome import Outcome, find_outcome, level_named, value_label
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.roles.default_predictors import kept_out_of_dot
from analysis.inputs.roles.dependence import (
    copied_rows,
    keys_beside,
    number_subjects,
    subject_among,
    subject_groups,
)
from analysis.inputs.roles.kinds import Verdict
from analysis.inputs.sampling import Sampling
from analysis.inputs.survey import Survey
from analysis.kernels.threads import map_parts


@dataclass(frozen=True)
class LeftOut:
    """How many rows were not used, and how many had each reason. A row can have several."""

    rows: int
    reasons: dict[str, int]

    def __str__(self) -> str:
        if not self.rows:
            return "none"
        reasons = listing(f"{reason} in {count:,}" for reason, count in self.reasons.items())
        return f"{format_count(self.rows, 'row')} ({reasons})"


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """The usable rows of a frame. Nothing in it was learnt from their values.

    A resample is a vector of ``counts``: how many people each of these rows stands for in it.

    Attributes
    ----------
    formula, reference
        The terms that were asked for, and any reference levels.
    outcome, events
        How the outcome was coded, and which rows have the event.
    sampling, sampling_columns
        Frequencies, sampling weights and clusters, and the headers of those given by name.
    data, rows, left_out
        The frame as given, the positions in it of the rows used, and why the others were not.
    groups
        Rows that folds must keep together, numbered from 0: the clusters, unless set otherwise.
    subject
        The column that gave the groups, where it was found and not asked for.
    has_copies
        Whether the groups are exact copies of a row, which were found and not asked for.
    passed_over
        The keys that a ``.`` in the formula did not take for predictors.
    counted_data
        Under ``cbind``, the user's frame, of which ``data`` has a row for each count.
    prevalence
        The population's rate of events, if the rows were drawn by outcome. Recipes pay it no heed.
    """

    formula: Formula
    reference: Mapping[str, object]
    outcome: Outcome
    events: Bools
    sampling: Sampling
    sampling_columns: dict[str, str]
    data: pd.DataFrame
    rows: Ints
    left_out: LeftOut
    groups: Ints | None = None
    subject: str | None = None
    has_copies: bool = False
    passed_over: tuple[str, ...] = ()
    counted_data: pd.DataFrame | None = None
    prevalence: float | None = None

    def __len__(self) -> int:
        return len(self.events)

    @property
    def headers(self) -> list[str]:
        """The columns that the formula reads, besides the outcome."""
        return list(self.formula.columns)

    @property
    def candidates(self) -> list[str]:
        """The names of the terms that a recipe may use."""
        return self.headers

    @property
    def as_given(self) -> pd.DataFrame:
        """The frame with the user's own rows."""
        return self.data if self.counted_data is None else self.counted_data

    @property
    def notes(self) -> tuple[str, ...]:
        """Say where the formula was not taken quite as written."""
        if not self.passed_over:
            return ()
        words = f'The "." passes over keys: {listing(self.passed_over)}. Name one to use it.'
        return (Note(words, "keys_passed_over"),)

    @cached_property
    def predictors(self) -> pd.DataFrame:
        """The formula's columns on the rows used."""
        columns = self.data[self.headers]
        return columns if len(self) == len(columns) else columns.iloc[self.rows]

    @cached_property
    def counts(self) -> Floats:
        """The counts of the sample itself: its frequencies, or ones."""
        return np.array(self.sampling.people(len(self)))

    @property
    def independent(self) -> bool:
        """Whether the likelihood is a true one: no sampling weights and no clusters."""
        return self.sampling.independent

    @property
    def grouped_sampling(self) -> Sampling:
        """The design that resamples follow, whose clusters are the groups."""
        return self.sampling.grouped(self.groups)

    @property
    def alike(self) -> Ints | None:
        """Numbers, from 0, that rows with one outcome and one score share, where that is known."""
        return None

    @cached_property
    def _relative_weights(self) -> Floats | None:
        weights = self.sampling.scaled_weights
        return None if weights is None else weights / np.average(weights, weights=self.counts)

    def mass(self, counts: Floats) -> Floats:
        """Give each row's weight in an estimate: its count times its sampling weight (mean 1)."""
        return counts if self._relative_weights is None else counts * self._relative_weights

    @cached_property
    def reweighting(self) -> Reweighting | None:
        """The way from these rows to the population, if they were drawn by outcome."""
        if self.prevalence is None:
            return None
        return Reweighting.of(self.prevalence, self.events, self.mass(self.counts))

    def population_mass(self, counts: Floats) -> Floats:
        """Give ``mass``, with the outcomes in the population's proportions."""
        mass = self.mass(counts)
        return mass if self.reweighting is None else mass * self.reweighting.weights(self.events)

    def population_log_odds(self, log_odds: Floats, counts: Floats) -> Floats:
        """Correct the log-odds of a predictor that was fitted to ``counts`` to the prevalence."""
        if self.prevalence is None:
            return log_odds
        return log_odds + Reweighting.of(self.prevalence, self.events, self.mass(counts)).shift

    def counted(self, counts: Floats) -> tuple[pd.DataFrame, Bools, Floats]:
        """Give the predictors, events and weights of just the rows that a resample holds."""
        held = counts > 0
        return self.predictors[held], self.events[held], self.mass(counts)[held]

    def column(self, column: Column, role: str) -> pd.Series:
        """Give a column of the data, or an array as long as the data, on the rows used."""
        values = get_column(column, self.data, role)
        return values if len(self) == len(values) else values.iloc[self.rows]

    def is_category(self, header: str) -> bool:
        """Tell whether a column's values are levels and not amounts."""
        return header in self.reference or self.data[header].dtype.kind not in "iufmM"

    def categories(self) -> dict[str, pd.Series]:
        """Give each category's level in every row used."""
        return {name: self.predictors[name] for name in self.headers if self.is_category(name)}

    @property
    def used_rows(self) -> pd.DataFrame:
        """Every column of the data, on the rows used."""
        return self.data if len(self) == len(self.data) else self.data.iloc[self.rows]

    @cached_property
    def keys(self) -> dict[str, Verdict]:
        """The keys among the columns that the formula does not read."""
        return keys_beside(self.used_rows, self.headers, self.outcome.name)

    def with_subjects(self, groups: Column = None) -> Self:
        """Group rows that nothing else groups: by a column, a key that repeats, or (False) not."""
        if self.groups is not None or groups is False:
            return self
        if groups is not None:
            return self.grouped(number_subjects(self.column(groups, "groups")))
        if self.sampling.frequency is not None:
            return self
        subject = subject_among(self.keys)
        if subject is None:
            return self
        grouped = self.grouped(subject_groups(self.used_rows, subject), subject)
        vars(grouped)["keys"] = self.keys
        return grouped

    def with_subjects_or_copies(self, groups: Column = None) -> Self:
        """Failing subjects, group exact copies, which a flexible model could recall."""
        grouped = self.with_subjects(groups)
        if grouped.groups is not None or groups is False or self.sampling.frequency is not None:
            return grouped
        copies = copied_rows(self.predictors, self.used_rows[self.outcome.name])
        return self if copies is None else replace(self, groups=copies, has_copies=True)

    def grouped(self, groups: Ints | None, subject: str | None = None) -> Self:
        """Give the same rows with other groups."""
        return replace(self, groups=groups, subject=subject, has_copies=False)

    def grouped_like(self, other: "Dataset") -> Self:
        """Take over the groups of another data set with the same rows."""
        return replace(self.grouped(other.groups, other.subject), has_copies=other.has_copies)

    def take(self, keep: Bools, reason: str) -> Self:
        """Keep some rows, and count the others as left out for this reason."""
        dropped = int((~keep).sum())
        if not dropped:
            return self
        _check_both_outcomes(self.outcome, self.events[keep])
        reasons = {**self.left_out.reasons, reason: dropped}
        return replace(
            self,
            events=self.events[keep],
            sampling=self.sampling.take(keep),
            rows=self.rows[keep],
            groups=None if self.groups is None else as_groups(pd.Series(self.groups[keep])),
            left_out=LeftOut(self.left_out.rows + dropped, reasons),
        )

    def for_refits(self) -> Self:
        """Leave behind what no recipe reads, so that it need not travel to other machines."""
        return replace(self, data=self.predictors, rows=np.arange(len(self)), counted_data=None)


def read_dataset(
    formula: str,
    data: pd.DataFrame,
    *,
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    keep_gaps: bool = False,
    takes_offsets: bool = False,
    reserved: Sequence[str] = (),
) -> Dataset:
    """Check a formula against a frame, and find the rows that can be used.

    Those are the complete ones or, with ``keep_gaps``, all that have an outcome. A ``.`` passes
    over the ``reserved`` columns.
    """
    data = with_text_headers(data)
    roles = {
        "frequency": frequency,
        "weights": weights,
        "cluster": cluster,
        "strata": strata,
        "survey": survey,
    }
    as_given, source, found = data, None, CountedOutcome.starting(formula)
    if found and (counted := found[0]).name not in data:
        if event is not None and value_label(event) != counted.events:
            raise SettingError(f"The first count of {counted.name} is the event: leave out event.")
        event = counted.events
        data, roles, source = counted.write_out(data, roles)
    given = {role: getattr(column, "name", column) for role, column in roles.items()}
    named = {role: name for role, name in given.items() if isinstance(name, str) and name in data}
    if isinstance(survey, Survey):
        reserved = [*reserved, *survey.headers]
    parsed, passed_over = read_formula(formula, data, named, reserved)
    if not takes_offsets and any(map(is_offset, parsed.terms)):
        raise FormulaError("offset() works only in logistic(), in Python.")
    reference = {} if reference is None else reference
    if not isinstance(reference, Mapping):
        raise SettingError('reference maps a column to a level, as in {"rank": 4}.')
    for name in reference:
        if name not in data.columns:
            raise SettingError("In reference: " + unknown("column", name, data.columns))

    sampling = Sampling.read(len(data), data, **roles)
    needed = [parsed.outcome] if keep_gaps else [parsed.outcome, *parsed.columns]
    if not keep_gaps:
        for name in needed:
            refuse_codes(get_column(name, data, "column"))
    unusable = _gaps(data, needed) | sampling.unusable()
    usable, left_out = usable_rows(len(data), unusable)
    if source is not None:
        # The user's rows are counted, each of which may have become two.
        first = np.diff(source, prepend=-1) > 0
        left_out = usable_rows(len(as_given), {why: at[first] for why, at in unusable.items()})[1]
    outcome_values = get_column(parsed.outcome, data, "outcome")
    outcome = find_outcome(outcome_values, event)
    events = outcome.code(outcome_values)[0]
    if left_out.rows:
        events, sampling = events[usable], sampling.take(usable)
    _check_both_outcomes(outcome, events)
    if sampling.n_clusters == 1:
        raise DataError("All the rows are in one cluster, so no error can be estimated.")
    return Dataset(
        formula=parsed,
        reference={name: _level_meant(level, data[name]) for name, level in reference.items()},
        outcome=outcome,
        events=events,
        sampling=sampling,
        sampling_columns=named,
        data=data,
        rows=np.flatnonzero(usable),
        left_out=left_out,
        groups=sampling.cluster,
        passed_over=passed_over,
        counted_data=None if source is None else as_given,
    )


def read_formula(
    text: str, data: pd.DataFrame, sampling: Mapping[str, str], reserved: Sequence[str] = ()
) -> tuple[Formula, tuple[str, ...]]:
    """Parse a formula whose ``.`` passes over the sampling columns and any keys. Name the keys."""
    headers, reserved = list(data.columns), [*sampling.values(), *reserved]
    parsed = parse_formula(text, headers, reserved)
    keys = kept_out_of_dot(data, parsed.dotted, parsed.outcome, sampling)
    return (parse_formula(text, headers, [*reserved, *keys]) if keys else parsed), keys


def usable_rows(n_rows: int, unusable: Mapping[str, Bools]) -> tuple[Bools, LeftOut]:
    """Mark the rows that no reason rules out, and count the rest. None left is an error."""
    if n_rows == 0:
        raise DataError("The data has no rows.")
    reasons = {reason: int(where.sum()) for reason, where in unusable.items() if where.any()}
    usable = np.ones(n_rows, dtype=bool)
    for reason in reasons:
        usable &= ~unusable[reason]
    worst_first = dict(sorted(reasons.items(), key=lambda item: -item[1]))
    left_out = LeftOut(n_rows - int(np.count_nonzero(usable)), worst_first)
    if left_out.rows == n_rows:
        raise DataError(f"No row is complete, so all were left out: {left_out}.")
    return usable, left_out


def common_rows(formulas: Sequence[str], data: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows that every one of several models can use.

    Parameters
    ----------
    formulas : sequence of str
    data : DataFrame

    Returns
    -------
    DataFrame
        The rows with no gap in any column that a formula reads.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("smoking")
    >>> len(an.common_rows(["mscd ~ lastage", "mscd ~ eversmk"], data))
    11684
    """
    data = with_text_headers(data)
    texts = [formulas] if isinstance(formulas, str) else formulas
    parsed = [read_formula(text, data, {})[0] for text in texts]
    names = [name for formula in parsed for name in (formula.outcome, *formula.columns)]
    for name in names:
        refuse_codes(get_column(name, data, "column"))
    return data[usable_rows(len(data), _gaps(data, names))[0]]


def with_text_headers(data: pd.DataFrame) -> pd.DataFrame:
    """Also a copy, at no cost, so that later edits to the user's frame do not reach a model."""
    return check_frame(data).rename(columns=str)


def _level_meant(level: object, values: pd.Series) -> str:
    return level_named(level, values, [value_label(value) for value in values.dropna().unique()])


def _gaps(data: pd.DataFrame, names: Sequence[str]) -> dict[str, Bools]:
    columns = [get_column(name, data, "column") for name in names]
    gaps = map_parts(
        lambda column: np.asarray(pd.isna(column.array)), columns, len(names) * len(data)
    )
    return {f"{name} is missing": gap for name, gap in zip(names, gaps, strict=True)}


def _check_both_outcomes(outcome: Outcome, events: Bools) -> None:
    if events.all() or not events.any():
        absent = outcome.non_event if events.any() else outcome.event
        raise DataError(
            f"None of the {len(events):,} usable rows has {outcome.name} = {absent}, "
            "so there is nothing to compare."
        )
