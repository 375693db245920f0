"""Which columns can serve as predictors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.core.display import Result, Summary
from analysis.inputs.columns import check_frame, get_column
from analysis.inputs.roles import kinds
from analysis.inputs.roles.judging import Given, find_roles, settled_roles
from analysis.inputs.roles.kinds import Role, Verdict

LEAST_COMPLETE = 0.5
IDENTIFIER, FREE_TEXT, DATES = kinds.IDENTIFIER.reason, kinds.FREE_TEXT.reason, kinds.DATES.reason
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
    data: pd.DataFrame, exclude: Collection[str] = (), given: Given | None = None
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

    Returns
    -------
    Screening
    """
    for name in check_frame(data).columns[data.columns.duplicated()]:
        get_column(name, data, "predictor")
    given = {**dict.fromkeys(exclude, Role.UNUSED), **(given or {})}
    roles = find_roles(data, given)
    shown = [name for name in roles if given.get(name, Role.PREDICTOR) == Role.PREDICTOR]
    forced = [name for name, role in settled_roles(data, given).items() if role == Role.PREDICTOR]
    return _screening(data, {name: roles[name] for name in shown}, forced)


def _screening(data: pd.DataFrame, roles: Mapping[str, Verdict], forced: list[str]) -> Screening:
    """Keep the predictors, but for those with so many gaps that few rows would be complete."""
    shown = list(roles)
    reasons = {name: roles[name].reason for name in shown if roles[name].role != Role.PREDICTOR}
    gaps = {name: data[name].isna().to_numpy() for name in shown if name not in reasons}
    lost = np.zeros(len(data), dtype=bool)
    for name in sorted(gaps, key=lambda name: (name not in forced, gaps[name].sum())):
        if name not in forced and (lost | gaps[name]).mean() > 1 - LEAST_COMPLETE:
            share = f"{100 * gaps[name].mean():.3g}%"
            reasons[name] = f"{share} missing: with it, under half of the rows would be complete"
        else:
            lost |= gaps[name]
    return Screening(
        tuple(name for name in shown if name not in reasons),
        {name: reasons[name] for name in shown if name in reasons},
    )


def unsuitable(values: pd.Series) -> str | None:
    """Say why a column cannot be a predictor whatever the others hold, or give None if it can."""
    return find_roles(values.to_frame(str(values.name)))[str(values.name)].reason or None
