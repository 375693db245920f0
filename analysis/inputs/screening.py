"""Which columns can serve as predictors, and signs that rows are not independent."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.core.display import Result, Summary
from analysis.core.formatting import format_count
from analysis.inputs.columns import check_frame, get_column
from analysis.inputs.stray_words import holds_dates, stray_words

IDENTIFIER = "an identifier"
FREE_TEXT = "free text"
DATES = "dates"
STRAY_WORDS = "numbers mixed with text"
INFINITE = "infinite values"

# A category may always have FEW_LEVELS; past that, it needs ROWS_A_LEVEL, up to MANY_LEVELS.
FEW_LEVELS, MANY_LEVELS, ROWS_A_LEVEL = 12, 60, 20
LEAST_COMPLETE = 0.5
NOTABLE_COPIES = 0.02
# Rows are taken for copies if their outcomes differ under this share as often as by chance.
CHANCE_SHARE = 0.25

# Fewer values than this may as well be sites or kinds.
FEWEST_SUBJECTS = 20

SOMEONE = (
    "subj|subject|patient|pat|pt|participant|person|respondent|customer|cust|client|member|"
    "account|acct|borrower|loan|employee|student|passenger|user"
)
SUBJECT = f"{SOMEONE}|record|case|study|row|obs"
SOMEONES_ID = re.compile(
    rf"(.* )?({SOMEONE}) ?(id|no|nr|num|number)|(id )?({SOMEONE})|id|usubjid|mrn|ssn|seqn|pid|uid"
)
ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)|id .*|({SUBJECT}) ?(id|no|nr|num|number|code|key)"
    r"|usubjid|mrn|ssn|seqn|pid|uid|row ?names?|unnamed 0"
)
SUBJECT_NAME = re.compile(rf"{SUBJECT}|name|index|serial")
ROW_NUMBER_NAME = re.compile(r"column 1|x|v1|n|no|nr|num|number")
DATE_NAME = re.compile(r"(.* )?(date|dob|datum|timestamp)( .*)?")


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


def screen_columns(data: pd.DataFrame, exclude: Collection[str] = ()) -> Screening:
    """Choose the sensible predictors, without looking at the outcome.

    Parameters
    ----------
    data : DataFrame
    exclude : collection of str
        Columns that have another role: the outcome, frequency, weights or cluster.

    Returns
    -------
    Screening
    """
    names = [name for name in check_frame(data).columns if name not in exclude]
    reasons = {name: unsuitable(get_column(name, data, "predictor")) for name in names}
    # A model uses complete rows, so take the fullest columns while half of the rows remain.
    gaps = {name: data[name].isna().to_numpy() for name in names if reasons[name] is None}
    lost = np.zeros(len(data), dtype=bool)
    for name in sorted(gaps, key=lambda name: gaps[name].sum()):
        if (lost | gaps[name]).mean() > 1 - LEAST_COMPLETE:
            share = f"{100 * gaps[name].mean():.3g}%"
            reasons[name] = f"{share} missing: with it, under half of the rows would be complete"
        else:
            lost |= gaps[name]
    return Screening(
        tuple(name for name in names if reasons[name] is None),
        {name: reason for name, reason in reasons.items() if reason is not None},
    )


def unsuitable(values: pd.Series) -> str | None:
    """Say why a column cannot be a predictor whatever the others hold, or give None if it can."""
    known = values.dropna()
    if known.empty:
        return "no values"
    if (known == known.iloc[0]).all():
        return "the same value in every row" + " that has one" * (len(known) < len(values))
    if known.dtype.kind == "M":
        return DATES
    if _is_identifier(known):
        return IDENTIFIER
    if known.dtype.kind in "iuf":
        if DATE_NAME.fullmatch(_words(values.name)) and known.min() > 10_000:
            return DATES
        return INFINITE if np.isinf(known).any() else None
    return _unsuitable_text(known) if known.dtype.kind == "O" else None


def _unsuitable_text(known: pd.Series) -> str | None:
    found = pd.Series(known.unique())
    n_levels, first = len(found), found.head(200).astype("str")
    if known.dtype != "category" and holds_dates(found):
        return DATES
    padded = found.astype("str").str.isdecimal().all()
    if not padded and stray_words(known):
        return STRAY_WORDS
    mostly_distinct = 2 * n_levels > len(known)
    if n_levels > FEW_LEVELS or (n_levels == len(known) and known.dtype != "category"):
        if mostly_distinct:
            return FREE_TEXT if first.str.count(" ").mean() >= 1 else IDENTIFIER
        if n_levels > min(MANY_LEVELS, len(known) // ROWS_A_LEVEL):
            return f"too many levels ({n_levels:,} in {format_count(len(known), 'row')})"
    return "codes with leading zeros" if padded and stray_words(known) else None


def _words(name: object) -> str:
    """Write PatientID, patient_id and patient.id alike."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))


def _is_identifier(known: pd.Series) -> bool:
    name, is_number = _words(known.name), known.dtype.kind in "iuf"
    if known.dtype.kind == "b" or (is_number and (known > np.floor(known)).any()):
        return False
    if ID_NAME.fullmatch(name):
        return known.nunique() > 2
    if SUBJECT_NAME.fullmatch(name):
        return known.nunique() > FEW_LEVELS
    if not is_number or np.isinf(known).any():
        return False
    # Whatever their name, whole numbers that count the rows off are row numbers.
    counts_off = known.max() - known.min() + 1 == len(known) and known.is_unique
    if ROW_NUMBER_NAME.fullmatch(name) and counts_off and known.is_monotonic_increasing:
        return len(known) > FEW_LEVELS
    dense = len(known) > 200 and known.max() - known.min() < 3 * len(known)
    rising = dense and known.is_monotonic_increasing and known.is_unique
    return bool(rising or (counts_off and len(known) > 100))


def repeated_subject(data: pd.DataFrame, exclude: Collection[str] = ()) -> str | None:
    """Find the column that plainly names a subject, if subjects have several rows.

    Of several, it is the one with the most values. One with gaps is passed over, since grouping by
    it would lose rows.
    """
    subjects = {
        str(name): values.nunique()
        for name, values in data.items()
        if name not in exclude and SOMEONES_ID.fullmatch(_words(name))
        if values.notna().all() and _is_identifier(values)
    }
    most = (1 - NOTABLE_COPIES) * len(data)
    repeated = [name for name, count in subjects.items() if FEWEST_SUBJECTS <= count <= most]
    return max(repeated, key=subjects.__getitem__, default=None)


def dependence_signs(
    data: pd.DataFrame, exclude: Collection[str] = (), outcome: str | None = None
) -> list[str]:
    """Point out repeated identifiers and duplicate rows, in sentences that quote no cell.

    Parameters
    ----------
    data : DataFrame
    exclude : collection of str
        Columns already allowed for, such as the cluster.
    outcome : str, optional
        Its column, which helps to tell copies from different people who are alike.

    Returns
    -------
    list of str
    """
    signs, others = [], []
    for name, values in check_frame(data).items():
        known = values.dropna()
        if known.empty or not _is_identifier(known):
            others.append(name)
        elif name not in exclude and FEW_LEVELS < (n_subjects := known.nunique()) < len(known):
            signs.append(
                f"{name!r} looks like an identifier, and has {n_subjects:,} values in "
                f"{len(known):,} rows. If rows that share one belong to the same subject or "
                "group, give it as cluster (--cluster): otherwise intervals are too narrow and "
                "validation is too kind."
            )
    if not signs and (copies := _surplus_copies(data[others], outcome)):
        signs.append(
            f"{format_count(copies, 'row repeats', 'rows repeat')} an earlier row's values, which "
            "chance does not explain. If they are copies, remove them. If they are one subject's, "
            "give the subject's column as cluster (--cluster)."
        )
    return signs


def _surplus_copies(data: pd.DataFrame, outcome: str | None) -> int:
    """Count duplicate rows, unless the columns are so coarse that different people would match."""
    if data.empty:
        return 0
    copies = _duplicates(data)
    if copies < max(3, NOTABLE_COPIES * len(data)):
        return 0
    if outcome in data and data.shape[1] > 1:
        # People who are merely alike often differ in their outcome. Copies never do.
        differing = _duplicates(data.drop(columns=outcome)) - copies
        by_chance = copies * (1 - (data[outcome].value_counts(normalize=True) ** 2).sum())
        if differing > CHANCE_SHARE * by_chance:
            return 0
    # Shuffling each column by itself shows how many rows match by chance.
    rng = np.random.default_rng(0)
    mixed = np.zeros(len(data), dtype=np.uint64)
    for _, values in data.items():
        hashes = pd.util.hash_pandas_object(values, index=False).to_numpy()
        mixed = mixed * np.uint64(1_000_003) + rng.permutation(hashes)
    return copies if copies > 20 * pd.Series(mixed).duplicated().sum() else 0


def _duplicates(data: pd.DataFrame) -> int:
    return int(pd.util.hash_pandas_object(data, index=False).duplicated().sum())


def is_named_like_a_subject(name: object) -> bool:
    """Tell whether a header could be that of a subject's identifier."""
    return bool(ID_NAME.fullmatch(_words(name)) or SUBJECT_NAME.fullmatch(_words(name)))
