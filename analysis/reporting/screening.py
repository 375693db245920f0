"""Settling the columns of a default model and the subject, for any report on a user's file."""

from collections.abc import Collection, Mapping

import pandas as pd

from analysis.core.arrays import Bools
from analysis.inputs.privacy.disguise import too_rare_to_model
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS, Holders
from analysis.inputs.roles.default_predictors import Screening, given_roles, screen_columns
from analysis.inputs.roles.dependence import repeated_subject
from analysis.inputs.roles.judging import refuse_doubt
from analysis.inputs.roles.kinds import IDENTIFIER_OR_PREDICTOR, SUBJECT_OR_PREDICTOR, Role, Verdict
from analysis.inputs.sampling import Sampling

AS_CLUSTER = "If it tells whose row it is, give it as cluster (--cluster)."
AS_PREDICTOR = "If it is a predictor, name it under include (--include)."
CANDIDATE_WAYS_OUT = {
    SUBJECT_OR_PREDICTOR: f"{AS_CLUSTER} {AS_PREDICTOR}",
    IDENTIFIER_OR_PREDICTOR: f"If it is one, name it under exclude (--exclude). {AS_PREDICTOR}",
}
CLUSTER_OR_NOT = f"{AS_CLUSTER} If the rows are unrelated, say so with independent (--independent)."
TOO_RARE = f"under two levels that {FEWEST_SUBJECTS} or more subjects have"


def default_predictors(
    data: pd.DataFrame,
    outcome: str,
    sampling: Mapping[str, str],
    *,
    include: Collection[str] = (),
    exclude: Collection[str] = (),
    name_rare_levels: bool = False,
    keep_gaps: bool = False,
) -> Screening:
    """Choose the columns of a default model, stopping at one that may or may not be a key."""
    given = given_roles(outcome, sampling, include)
    screening = screen_columns(data, exclude, given, keep_gaps=keep_gaps)
    doubts = {name: Verdict(Role.UNSURE, why) for name, why in screening.left_out.items()}
    refuse_doubt(doubts, CANDIDATE_WAYS_OUT)
    if name_rare_levels:
        return screening
    holders = holders_of(data, outcome, sampling)
    candidates = [name for name in screening.predictors if name not in include]
    rare = {name: TOO_RARE for name in candidates if too_rare_to_model(holders, data[name])}
    kept = tuple(name for name in screening.predictors if name not in rare)
    return Screening(kept, {**screening.left_out, **rare})


def subject_of(data: pd.DataFrame, outcome: str, analysed: Collection[str]) -> str | None:
    """Name the subject that has several rows, stopping at a column that may be one."""
    return repeated_subject(data, analysed, outcome, CLUSTER_OR_NOT)


def with_whole_key(data: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Give each row that names no subject a key of its own, so that it need not be left out."""
    keys = data[subject]
    gaps = keys.isna()
    if not gaps.any():
        return data
    if keys.dtype.kind in "iuf":
        return data.assign(**{subject: keys.fillna(min(keys.min(), 0) - gaps.cumsum())})
    return data.assign(
        **{subject: keys.astype("str").fillna("(no key) " + gaps.cumsum().astype("str"))}
    )


def holders_of(
    data: pd.DataFrame, outcome: str, sampling: Mapping[str, str], used: Bools | None = None
) -> Holders:
    """Say who the rows are, given the frequency and cluster columns by role."""
    frequency = Sampling.read(len(data), data, frequency=sampling.get("frequency")).frequency
    return Holders(data, outcome, sampling.get("cluster"), frequency, used)
