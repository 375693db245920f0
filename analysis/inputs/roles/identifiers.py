"""Telling an identifier by its header and its values."""

import re

import numpy as np
import pandas as pd

# A column with no more values than this can always be a category.
FEW_LEVELS = 12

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


def words_of(name: object) -> str:
    """Write PatientID, patient_id and patient.id alike."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))


def is_identifier(known: pd.Series) -> bool:
    """Judge a column that has no gaps."""
    name, is_number = words_of(known.name), known.dtype.kind in "iuf"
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


def is_named_like_a_subject(name: object) -> bool:
    """Tell whether a header could be that of a subject's identifier."""
    return bool(ID_NAME.fullmatch(words_of(name)) or SUBJECT_NAME.fullmatch(words_of(name)))
