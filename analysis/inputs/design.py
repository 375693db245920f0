"""The one design matrix of an analysis: built and checked once, on one set of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.core.formatting import format_count
from analysis.inputs.columns import Column, Sampling, as_groups, check_frame, get_column
from analysis.inputs.formulas.encoding import Encoding, learn_encoding
from analysis.inputs.formulas.parsing import parse_formula
from analysis.inputs.outcome import Outcome, find_outcome
from analysis.inputs.patterns import Patterns, find_patterns
from analysis.inputs.roles.dependence import repeated_subject, subject_groups
from analysis.inputs.roles.identifiers import is_named_like_a_subject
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


@dataclass(frozen=True, eq=False)
class Design:
    """The rows that a model is fitted on.

    A resample is a vector of ``counts``: how many people each of these rows stands for in it.

    Attributes
    ----------
    outcome, encoding
        How the outcome and the predictors were coded.
    xt
        The centred matrix, C-contiguous, with a row for each design column, the intercept first.
    events
        The outcome.
    sampling, sampling_columns
        Frequencies, sampling weights and clusters, and the headers of those given by name.
    data, rows, left_out
        The frame as given, the positions in it of the rows used, and why the others were not.
    subject
        The column that gave the groups, where it was found and not asked for.
    groups
        Rows that folds must keep together, numbered from 0: the clusters, unless set otherwise.
    """

    outcome: Outcome
    encoding: Encoding
    xt: Floats
    events: Bools
    sampling: Sampling
    sampling_columns: dict[str, str]
    data: pd.DataFrame
    rows: Ints
    left_out: LeftOut
    groups: Ints | None = None
    subject: str | None = None

    def __len__(self) -> int:
        return len(self.events)

    @cached_property
    def counts(self) -> Floats:
        """The counts of the sample itself: its frequencies, or ones."""
        return np.array(self.sampling.people(len(self)))

    @cached_property
    def patterns(self) -> Patterns:
        """The rows as the solver sees them."""
        return find_patterns(self.xt, self.events)

    @property
    def independent(self) -> bool:
        """Whether the likelihood is a true one: no sampling weights and no clusters."""
        return self.sampling.independent

    @cached_property
    def _relative_weights(self) -> Floats | None:
        weights = self.sampling.weights
        return None if weights is None else weights / np.average(weights, weights=self.counts)

    def mass(self, counts: Floats) -> Floats:
        """Give each row's weight in an estimate: its count times its sampling weight (mean 1)."""
        return counts if self._relative_weights is None else counts * self._relative_weights

    def column(self, column: Column, role: str) -> pd.Series:
        """Give a column of the data, or an array as long as the data, on the rows used."""
        values = get_column(column, self.data, role)
        return values if len(self) == len(values) else values.iloc[self.rows]

    def identifiers(self) -> pd.DataFrame:
        """Give the columns outside the model that are named like identifiers, on the rows used."""
        used = {self.outcome.name, *self.encoding.headers}
        wanted = [name not in used and is_named_like_a_subject(name) for name in self.data.columns]
        return self.data.loc[:, wanted].iloc[self.rows]

    def with_subjects(self) -> "Design":
        """Group the rows by a subject's identifier, if it repeats and nothing else groups them."""
        if self.groups is not None or self.sampling.frequency is not None:
            return self
        subject = repeated_subject(rows := self.identifiers())
        return self.grouped(subject_groups(rows, subject), subject) if subject else self

    def grouped(self, groups: Ints, subject: str | None = None) -> "Design":
        """Give the same design with other groups."""
        return replace(self, groups=groups, subject=subject)

    def take(self, keep: Bools, reason: str) -> "Design":
        """Keep some rows, with the same levels and knots."""
        dropped = int((~keep).sum())
        if not dropped:
            return self
        _check_both_outcomes(self.outcome, self.events[keep])
        return replace(
            self,
            xt=self.xt.compress(keep, axis=1),
            events=self.events[keep],
            sampling=self.sampling.take(keep),
            rows=self.rows[keep],
            groups=None if self.groups is None else as_groups(pd.Series(self.groups[keep])),
            left_out=LeftOut(
                self.left_out.rows + dropped, {**self.left_out.reasons, reason: dropped}
            ),
        )


def build_design(
    formula: str,
    data: pd.DataFrame,
    *,
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
) -> Design:
    """Check a formula against a frame and build its matrix on the complete rows."""
    data = with_text_headers(data)
    roles = {"frequency": frequency, "weights": weights, "cluster": cluster}
    given = {role: getattr(column, "name", column) for role, column in roles.items()}
    named = {role: name for role, name in given.items() if isinstance(name, str) and name in data}
    parsed = parse_formula(formula, list(data.columns), list(named.values()))
    if not isinstance(reference or {}, Mapping):
        raise SettingError('reference maps a column to a level, as in {"rank": 4}.')
    for name in reference or {}:
        if name not in data.columns:
            raise SettingError("In reference: " + unknown("column", name, data.columns))

    sampling = Sampling.read(len(data), data, **roles)
    unusable = _gaps(data, [parsed.outcome, *parsed.columns]) | sampling.unusable()
    usable, left_out = usable_rows(len(data), unusable)
    outcome_values = get_column(parsed.outcome, data, "outcome")
    outcome = find_outcome(outcome_values, event)
    events = outcome.code(outcome_values)[0]
    complete = data
    if left_out.rows:
        complete = data.loc[usable, list(parsed.columns)]
        events, sampling = events[usable], sampling.take(usable)
    _check_both_outcomes(outcome, events)
    if sampling.cluster is not None and sampling.cluster.max() == 0:
        raise DataError("All the rows are in one cluster, so no error can be estimated.")
    people = sampling.people(len(events))
    encoding, xt = learn_encoding(parsed.terms, complete, people, reference or {})
    rows = np.flatnonzero(usable)
    return Design(
        outcome, encoding, xt, events, sampling, named, data, rows, left_out, sampling.cluster
    )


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
    """
    data = with_text_headers(data)
    texts = [formulas] if isinstance(formulas, str) else formulas
    parsed = [parse_formula(text, list(data.columns)) for text in texts]
    names = [name for formula in parsed for name in (formula.outcome, *formula.columns)]
    return data[usable_rows(len(data), _gaps(data, names))[0]]


def with_text_headers(data: pd.DataFrame) -> pd.DataFrame:
    """Also a copy, at no cost, so that later edits to the user's frame do not reach a model."""
    return check_frame(data).rename(columns=str)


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
