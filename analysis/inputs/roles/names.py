"""What a header hints at. A hint only settles a column whose values could be either thing."""

import re

SOMEONE = (
    "subj|subject|patient|pat|pt|participant|person|respondent|customer|cust|client|member|"
    "account|acct|borrower|loan|employee|student|passenger|user|animal|child|record|case|study"
)
NUMBER = "id|no|nr|nbr|num|number|code|key"
SUBJECT = re.compile(
    rf"(.* )?({SOMEONE}) ?({NUMBER})|id ({SOMEONE})|id|usubjid|mrn|ssn|seqn|pid|uid"
    r"|subj|subject|patient|participant|person|respondent|(first |last |full )?name"
)
KEY = re.compile(
    r"(.* )?(id|uuid|guid|identifier)|id .*|(row|obs) ?(names?|no|nr|num|number)?|unnamed 0"
)
DATE = re.compile(r"(?!.*\bto date)(.* )?(date|dob|datum|fecha|timestamp)( .*)?")


def hints_at_subject(name: object) -> bool:
    """Tell whether a header is one that a subject's key often has."""
    return SUBJECT.fullmatch(_words(name)) is not None


def hints_at_key(name: object) -> bool:
    """Tell whether a header is one that a key of any kind often has."""
    return hints_at_subject(name) or KEY.fullmatch(_words(name)) is not None


def hints_at_date(name: object) -> bool:
    """Tell whether a header is one that a date often has."""
    return DATE.fullmatch(_words(name)) is not None


def _words(name: object) -> str:
    """Write PatientID, patient_id and patient.id alike."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))
