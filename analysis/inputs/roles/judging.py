"""Giving every column of a table its role."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from analysis.core.errors import DataError
from analysis.inputs.codebook.source import stated_roles
from analysis.inputs.codebook.stray_words import holds_dates
from analysis.inputs.columns import check_frame
from analysis.inputs.roles.calendars import is_calendar
from analysis.inputs.roles.contents import judge_contents
from analysis.inputs.roles.keys import FEW_LEVELS, FEWEST_KEYS, LONG_DIGITS, SHORT_SERIES, judge_key
from analysis.inputs.roles.kinds import (
    DATES,
    GROUP,
    IDENTIFIER,
    PREDICTOR,
    SUBJECT,
    SUBJECT_OR_PREDICTOR,
    Role,
    Verdict,
)
from analysis.inputs.roles.names import hints_at_date, hints_at_key, hints_at_subject
from analysis.inputs.roles.shapes import Shape
from analysis.inputs.roles.ties import Witnesses, ordered_codes

# Two keys of the same subjects may differ this much in their number of values, through gaps.
SAME_SUBJECTS = 0.95
# A key that joins up to this many subjects, as a customer does loans, is the subject's instead.
SMALL_GROUP, FEWEST_GROUPS = 5, 20
# A key is known in at least this share of the rows.
LEAST_KNOWN = 0.5
LONG_TABLE = 50_000

Given = Mapping[str, Role | str]


def find_roles(
    data: pd.DataFrame, given: Given | None = None, among: Collection[str] | None = None
) -> dict[str, Verdict]:
    """Give each column's role, with the reason.

    Parameters
    ----------
    data : DataFrame
    given : mapping of str to Role, optional
        The roles that the user has settled, which stand: the outcome, the cluster as ``subject``,
        a column forced in as ``predictor``, and so on. An ``unused`` one may still be the subject.
    among : collection of str, optional
        The columns to judge, if not all.

    Returns
    -------
    dict of str to Verdict
        In the order of the columns.
    """
    settled = {name: Verdict(role, "as given") for name, role in settled_roles(data, given).items()}
    found = settled | find_keys(data, given, among)
    wanted = set(data.columns if among is None else among)
    return {
        name: found.get(name) or judge_contents(values)
        for name, values in data.items()
        if name in wanted
    }


def settled_roles(data: pd.DataFrame, given: Given | None = None) -> dict[str, Role]:
    """Join the roles in a frame's codebook to those that are given, which come first."""
    own = {name: Role(role) for name, role in (given or {}).items()}
    stated = {
        name: Role.UNUSED if role == "ignore" else Role(role)
        for name, role in stated_roles(check_frame(data)).items()
    }
    # A table has one outcome and one subject.
    taken = {Role.OUTCOME, Role.SUBJECT} & set(own.values())
    return {name: Role.UNUSED if role in taken else role for name, role in stated.items()} | own


def find_keys(
    data: pd.DataFrame, given: Given | None = None, among: Collection[str] | None = None
) -> dict[str, Verdict]:
    """Find the keys, the dates stored as numbers, and the columns that may or may not be keys.

    Only the columns ``among`` are judged, if that is given. The rest still bear witness.
    """
    roles = settled_roles(data, given)
    named = {role: name for name, role in roles.items()}
    table = check_frame(data).loc[:, ~data.columns.duplicated()]
    open_to_doubt = [
        name
        for name in (table.columns if among is None else among)
        if roles.get(name, Role.UNUSED) == Role.UNUSED
    ]
    shapes, dates = _shapes_and_dates(table, open_to_doubt)
    outcome, subject = named.get(Role.OUTCOME), named.get(Role.SUBJECT)
    if Role.FREQUENCY in named:
        # The rows of a table of counts are a planned grid, and nobody's own.
        judged = {name: _judge_beside_counts(name, shape) for name, shape in shapes.items()}
        found = {name: verdict for name, verdict in judged.items() if verdict != PREDICTOR}
    else:
        found = _judge_keys(table, shapes, outcome, subject if subject in table else None)
    found = {
        name: verdict
        for name, verdict in (dates | found).items()
        if name not in roles or verdict in (SUBJECT, SUBJECT_OR_PREDICTOR)
    }
    return found | {subject: SUBJECT} if subject is not None and subject in table else found


def refuse_doubt(verdicts: Mapping[str, Verdict], ways_out: Mapping[Verdict, str]) -> None:
    """Stop at the first column whose role is in doubt, with the advice for that doubt."""
    name = next((name for name, verdict in verdicts.items() if verdict in ways_out), None)
    if name is None:
        return
    if verdicts[name] == SUBJECT_OR_PREDICTOR:
        doubt = (
            f"Rows that share a value of {name!r} are much alike, as one subject's rows are, but "
            "its values could be a predictor's."
        )
    else:
        doubt = f"{name!r} goes with the outcome, but its values run like an identifier's."
    raise DataError(f"{doubt} {ways_out[verdicts[name]].format(name=name)}")


def _shapes_and_dates(
    table: pd.DataFrame, names: list[str]
) -> tuple[dict[str, Shape], dict[str, Verdict]]:
    """Give the shapes of the columns that could be keys, and set apart the dates."""
    shapes, dates = {}, {}
    for name in names:
        shape = _quick_shape(table[name])
        if shape is None or shape.count < 2:
            continue
        if shape.is_text:
            is_date = holds_dates(table[name].head(1000).dropna().drop_duplicates())
        elif is_date := is_calendar(shape, hinted=hints_at_date(name)):
            dates[name] = DATES
        if not is_date and table[name].count() >= LEAST_KNOWN * len(table):
            shapes[name] = shape
    return shapes, dates


def _quick_shape(values: pd.Series) -> Shape | None:
    """Give a column's shape, sparing the work where it plainly has only a few values."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind == "i" and len(values):
        numbers = values.to_numpy()
        if 0 <= numbers.min() <= numbers.max() < FEWEST_KEYS - 1:
            return None
    if len(values) > LONG_TABLE:
        rows = np.sort(np.random.default_rng(0).integers(len(values), size=LONG_TABLE // 10))
        sampled = Shape.of(values.iloc[rows])
        if sampled is None or sampled.count <= SHORT_SERIES:
            return sampled
    return Shape.of(values)


def _judge_beside_counts(name: str, shape: Shape) -> Verdict:
    hinted = hints_at_key(name)
    if shape.avoids_repeats and not shape.is_text:
        counts_off = shape.count > SHORT_SERIES and shape.distinct[0] <= 1
        return IDENTIFIER if hinted or counts_off else PREDICTOR
    could_be_key = shape.count > FEW_LEVELS and shape.rows_each > 1 and not shape.is_bell
    return GROUP if hinted and could_be_key else PREDICTOR


def _judge_keys(
    table: pd.DataFrame, shapes: dict[str, Shape], outcome: str | None, subject: str | None
) -> dict[str, Verdict]:
    witnesses = Witnesses(table, outcome)
    found = {name: judge_key(name, shape, witnesses) for name, shape in shapes.items()}
    found = {name: verdict for name, verdict in found.items() if verdict != PREDICTOR}
    tying = [name for name, verdict in found.items() if verdict in (SUBJECT, SUBJECT_OR_PREDICTOR)]
    if not tying:
        return found
    is_given = subject is not None
    if subject is None:
        sure = [name for name in tying if found[name] == SUBJECT]
        subject = _likeliest({name: shapes[name] for name in sure or tying})
    others = _judge_among_subjects(table, subject, [n for n in tying if n != subject], outcome)
    found |= others
    if not is_given and found[subject] == SUBJECT:
        fewest = max(shapes[subject].count / SMALL_GROUP, FEWEST_GROUPS)
        coarser = [
            name
            for name, verdict in others.items()
            if verdict == GROUP and shapes[name].count >= fewest and _nests(table, subject, name)
        ]
        if coarser:
            found |= {subject: GROUP, min(coarser, key=lambda name: shapes[name].count): SUBJECT}
    return {name: verdict for name, verdict in found.items() if verdict != PREDICTOR}


def _likeliest(shapes: dict[str, Shape]) -> str:
    """Take the finest column, and of those that are as fine the one most like a key."""
    most = max(shape.count for shape in shapes.values())

    def likeness(name: str) -> tuple[bool, ...]:
        shape = shapes[name]
        numbered = (shape.is_run, shape.is_sorted, shape.digits >= LONG_DIGITS, shape.is_even)
        return shape.is_text, *numbered[:2], hints_at_subject(name), *numbered[2:]

    return max(
        (name for name in shapes if shapes[name].count >= SAME_SUBJECTS * most), key=likeness
    )


def _judge_among_subjects(
    table: pd.DataFrame, subject: str, names: list[str], outcome: str | None
) -> dict[str, Verdict]:
    """Judge columns again on one row of each subject, where a subject's age ties nothing."""
    if not names:
        return {}
    codes = ordered_codes(table[subject])
    order = np.random.default_rng(0).permutation(len(table))
    rows = np.sort(order[np.unique(codes[order], return_index=True)[1]])
    one_each = table.iloc[rows].drop(columns=subject)
    witnesses = Witnesses(one_each, outcome)
    return {name: _judge_beside_subject(one_each[name], witnesses) for name in names}


def _judge_beside_subject(values: pd.Series, witnesses: Witnesses) -> Verdict:
    shape = Shape.of(values)
    if shape is None:
        return PREDICTOR
    if shape.is_text and shape.count >= SAME_SUBJECTS * len(values):
        return IDENTIFIER
    verdict = judge_key(values.name, shape, witnesses)
    if verdict == SUBJECT:
        if shape.is_text:
            is_key = shape.count >= FEWEST_GROUPS
        else:
            is_key = shape.is_run or shape.is_planned or shape.digits >= LONG_DIGITS
        return GROUP if is_key or hints_at_key(values.name) else PREDICTOR
    if verdict.role == Role.UNSURE:
        return PREDICTOR if verdict == SUBJECT_OR_PREDICTOR else IDENTIFIER
    return verdict


def _nests(table: pd.DataFrame, inner: str, outer: str) -> bool:
    return bool(table.groupby(inner, observed=True)[outer].nunique().max() == 1)
