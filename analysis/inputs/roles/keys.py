"""Whether one column is a key, from its own shape and its ties to the others."""

from collections.abc import Hashable

from analysis.inputs.roles.kinds import (
    GROUP,
    IDENTIFIER,
    IDENTIFIER_OR_PREDICTOR,
    PREDICTOR,
    SUBJECT,
    SUBJECT_OR_PREDICTOR,
    Verdict,
)
from analysis.inputs.roles.names import hints_at_key, hints_at_subject
from analysis.inputs.roles.shapes import Shape
from analysis.inputs.roles.ties import Ties, Witnesses

FEWEST_KEYS = 8
# With fewer rows a value than this, a column does not repeat.
REPEATS = 1.02
# A category has FEW_LEVELS with half of ROWS_A_LEVEL each, or up to MANY_LEVELS with all of them.
FEW_LEVELS, MANY_LEVELS, ROWS_A_LEVEL = 12, 60, 20
# Up to this many values could be a planned series of doses or times.
SHORT_SERIES = 100
LONG_DIGITS = 6
UNBROKEN = 0.95
WEAK_TIE, CLEAR_TIE, STRONG_TIE = 0.15, 0.3, 0.5


def judge_key(name: Hashable, shape: Shape, witnesses: Witnesses) -> Verdict:
    """Judge a column of text or whole numbers. `PREDICTOR` says only that it is no key."""
    if shape.count < FEWEST_KEYS:
        return PREDICTOR
    if shape.rows_each < REPEATS:
        return PREDICTOR if shape.is_text else _judge_distinct_numbers(name, shape, witnesses)
    if _is_category_sized(shape):
        return _judge_category(name, shape, witnesses)
    if shape.is_text:
        return _judge_repeated_text(name, shape, witnesses)
    return _judge_repeated_numbers(name, shape, witnesses)


def _is_category_sized(shape: Shape) -> bool:
    if shape.count <= FEW_LEVELS:
        return shape.rows_each >= ROWS_A_LEVEL / 2
    return shape.count <= MANY_LEVELS and shape.rows_each >= ROWS_A_LEVEL


def _judge_distinct_numbers(name: Hashable, shape: Shape, witnesses: Witnesses) -> Verdict:
    hinted = hints_at_key(name)
    if shape.avoids_repeats:
        counts_rows = shape.is_sorted and (
            shape.count > SHORT_SERIES or witnesses.in_order_of_outcome()
        )
        if hinted or counts_rows or not witnesses.predicts(name):
            return IDENTIFIER
        # A rank or a series of doses, or keys that were handed to the cases first.
        return IDENTIFIER_OR_PREDICTOR
    if hinted:
        measured = witnesses.predicts(name) and not (shape.is_sorted or shape.is_even)
        return PREDICTOR if measured and shape.digits < LONG_DIGITS else IDENTIFIER
    if shape.digits < LONG_DIGITS:
        return PREDICTOR
    if shape.is_sorted:
        if witnesses.in_order_of_outcome() or not witnesses.predicts(name):
            return IDENTIFIER
        return IDENTIFIER_OR_PREDICTOR if shape.is_even else PREDICTOR
    is_drawn = shape.is_even and (shape.count > SHORT_SERIES or shape.digits > LONG_DIGITS)
    if is_drawn or shape.digits > LONG_DIGITS + 1:
        return PREDICTOR if witnesses.has_trend(name) else IDENTIFIER
    return PREDICTOR


def _judge_category(name: Hashable, shape: Shape, witnesses: Witnesses) -> Verdict:
    """A site or a state has many rows, and most of what is recorded varies freely within it."""
    hinted = hints_at_subject(name)
    could_be_key = shape.is_text or not shape.is_bell
    if not could_be_key or (shape.count <= FEW_LEVELS and not (hinted or shape.is_planned)):
        return PREDICTOR
    ties = witnesses.ties(name)
    if hinted and (ties.strongest or ties.fixed or shape.is_planned):
        return SUBJECT
    if not (shape.is_text or shape.is_run or shape.is_sorted or shape.digits >= LONG_DIGITS):
        return PREDICTOR
    is_roster = shape.is_planned and (shape.is_text or shape.count >= FEW_LEVELS)
    if ties.mean >= STRONG_TIE or (ties.fixes_outcome and is_roster):
        return SUBJECT
    if shape.count > FEW_LEVELS and (ties.fixes_outcome or shape.is_planned):
        return SUBJECT_OR_PREDICTOR if ties.mean >= CLEAR_TIE else PREDICTOR
    return PREDICTOR


def _judge_repeated_text(name: Hashable, shape: Shape, witnesses: Witnesses) -> Verdict:
    if hints_at_subject(name):
        return SUBJECT
    ties = witnesses.ties(name)
    if ties.fixes_outcome or ties.mean >= CLEAR_TIE:
        return SUBJECT
    if shape.is_planned and (ties.fixed or ties.strongest >= WEAK_TIE):
        return SUBJECT
    # A few towns or diagnoses have most of the rows. Subjects have about the same number each.
    if shape.count > FEW_LEVELS and shape.has_level_counts and ties.strongest >= WEAK_TIE:
        return SUBJECT
    return GROUP if hints_at_key(name) else PREDICTOR


def _judge_repeated_numbers(name: Hashable, shape: Shape, witnesses: Witnesses) -> Verdict:
    if shape.is_bell and not shape.is_sorted:
        # Subjects who joined early may have more visits, but then no number is skipped.
        unbroken = shape.consecutive > UNBROKEN and shape.count > MANY_LEVELS
        ties = witnesses.ties(name) if unbroken else Ties()
        return SUBJECT if ties.fixed and ties.mean >= WEAK_TIE else PREDICTOR
    ties = witnesses.ties(name)
    is_drawn = shape.is_even and (shape.digits >= 4 or shape.count > SHORT_SERIES)
    handed_out = shape.is_run or shape.is_sorted or is_drawn or shape.digits > LONG_DIGITS
    # A planned study has more subjects than times.
    is_roster = shape.is_planned and (shape.is_sorted or shape.count > shape.rows_each)
    if handed_out or shape.is_register:
        needed = WEAK_TIE if is_roster or shape.digits >= LONG_DIGITS else CLEAR_TIE
        supported = is_roster or shape.is_sorted or ties.fixed or ties.mean >= WEAK_TIE
        if ties.strongest >= needed and (supported or shape.count > SHORT_SERIES):
            return SUBJECT
        if is_roster and (ties.fixes_outcome or (ties.fixed and shape.count > FEW_LEVELS)):
            return SUBJECT
        is_long_roster = is_roster and shape.count > max(MANY_LEVELS, 4 * shape.rows_each)
        if is_long_roster and not witnesses.predicts(name):
            return SUBJECT
    if hints_at_key(name):
        if witnesses.predicts(name) and not (ties.strongest or shape.is_sorted or is_roster):
            return PREDICTOR
        return SUBJECT if hints_at_subject(name) or ties.strongest >= CLEAR_TIE else GROUP
    if ties.mean >= STRONG_TIE or (ties.fixed and ties.mean >= CLEAR_TIE):
        return SUBJECT_OR_PREDICTOR
    if is_drawn and shape.digits >= LONG_DIGITS and not witnesses.has_trend(name):
        return GROUP
    return PREDICTOR
