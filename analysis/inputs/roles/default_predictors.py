"""Which columns can serve as predictors."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.core.display import Result, Summary
from analysis.inputs.columns import check_frame, get_column
from analysis.inputs.roles import kinds
from analysis.inputs.roles.judging import Given, find_keys, find_roles, settled_roles
from analysis.inputs.roles.keys import SHORT_SERIES
from analysis.inputs.roles.kinds import KEYS, Role
from analysis.inputs.roles.names import hints_at_key

LEAST_COMPLETE = 0.5
STRAY_WORDS, INFINITE = kinds.STRAY_WORDS.reason, kinds.INFINITE.reason


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Result):
    """The columns that can be predictors, and why each of the others cannot.

    Attributes
    ----------
    predictors : tuple of str
    left_out : mapping of str to str
        A reason for each column. None quotes a cell, so a report may show them.
    """

    predictors: tuple[str, ...]
    left_out: Mapping[str, str]

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each column that was left out."""
        return pd.DataFrame(self.left_out.items(), columns=["column", "reason"])

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {"Predictors": f"{len(self.predictors):,}", "Left out": f"{len(self.left_out):,}"}
        return Summary("Columns left out", facts, self.to_frame() if self.left_out else None)


def screen_columns(
    data: pd.DataFrame,
    exclude: Collection[str] = (),
    given: Given | None = None,
    *,
    keep_gaps: bool = False,
) -> Screening:
    """Choose the sensible predictors.

    Parameters
    ----------
    data : DataFrame
    exclude : collection of str
        Columns to pass over in silence.
    given : mapping of str to Role, optional
        The roles that are settled: the outcome, the cluster as ``subject``, a column forced in as
        ``predictor``, and so on.
    keep_gaps : bool
        Keep the columns with many gaps, for a model that does not need complete rows.

    Returns
    -------
    Screening
    """
    for name in check_frame(data).columns[data.columns.duplicated()]:
        get_column(name, data, "predictor")
    given = dict(given or {})
    given |= {
        name: Role.UNUSED for name in exclude if given.get(name, Role.PREDICTOR) == Role.PREDICTOR
    }
    roles = find_roles(data, given)
    shown = [name for name in roles if given.get(name, Role.PREDICTOR) == Role.PREDICTOR]
    forced = [name for name, role in settled_roles(data, given).items() if role == Role.PREDICTOR]
    reasons = {name: roles[name].reason for name in shown if roles[name].role != Role.PREDICTOR}
    if not keep_gaps:
        reasons |= with_many_gaps(data, [name for name in shown if name not in reasons], forced)
    return Screening(
        tuple(name for name in shown if name not in reasons),
        {name: reasons[name] for name in shown if name in reasons},
    )


def with_many_gaps(
    data: pd.DataFrame, predictors: Sequence[str], forced: Collection[str]
) -> dict[str, str]:
    """Name the predictors with so many gaps that few rows would be complete, and say so of each."""
    gaps = {name: data[name].isna().to_numpy() for name in predictors}
    lost, reasons = np.zeros(len(data), dtype=bool), {}
    for name in sorted(gaps, key=lambda name: (name not in forced, gaps[name].sum())):
        if name not in forced and (lost | gaps[name]).mean() > 1 - LEAST_COMPLETE:
            share = f"{100 * gaps[name].mean():.3g}%"
            reasons[name] = f"{share} missing: with it, under half of the rows would be complete"
        else:
            lost |= gaps[name]
    return reasons


def kept_out_of_dot(
    data: pd.DataFrame, dotted: Sequence[str], outcome: str, sampling: Mapping[str, str]
) -> tuple[str, ...]:
    """Name the plain keys among the columns for which a formula's ``.`` stands.

    In R a dot is every other column, so a column in any doubt stays.
    """
    if not dotted:
        return ()
    given = given_roles(outcome, sampling)
    found, settled = find_keys(data, given, dotted), settled_roles(data, given)

    def is_key(name: str) -> bool:
        if name in settled:
            return settled[name] != Role.PREDICTOR
        role = found[name].role if name in found else Role.PREDICTOR
        # In a short table, 1, 2, 3 and so on is as often a series of doses.
        is_plain = len(data) > SHORT_SERIES or role == Role.SUBJECT or hints_at_key(name)
        return role in KEYS and is_plain

    return tuple(filter(is_key, dotted))


def given_roles(
    outcome: str, sampling: Mapping[str, str], include: Collection[str] = ()
) -> dict[str, Role]:
    """Turn an analysis's outcome, sampling columns and forced predictors into roles."""
    roles = {"frequency": Role.FREQUENCY, "weights": Role.WEIGHTS, "cluster": Role.SUBJECT}
    given = {name: roles.get(keyword, Role.UNUSED) for keyword, name in sampling.items()}
    return dict.fromkeys(include, Role.PREDICTOR) | given | {outcome: Role.OUTCOME}
