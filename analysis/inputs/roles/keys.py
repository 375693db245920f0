"""Whether one column is a key, from its own shape and its ties to the others."""

from collections.abc import Hashable

from analysis.inputs.roles.calendars import are_years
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
FEWEST_REPEATED = 5
# A category has FEW_LEVELS with half of ROWS_A_LEVEL each, or up to MANY_LEVELS with all of them.
FEW_LEVELS, MANY_LEVELS, ROWS_A_LEVEL = 12, 60, 20
# Up to this many values could be a planned series of doses or times.
SHORT_SERIES = 100
DRAWN_DIGITS, LONG_DIGITS = 4, 6
UNBROKEN = 0.95
WEAK_TIE, CLEAR_TIE, STRONG_TIE = 0.15, 0.3, 0.5


def judge_key(name: Hashable, shape: Shape, witnesses: Witnesses) -> Verdict:
    """Judge a column of text or whole numbers. `PREDICTOR` says only that it is no key."""
    if shape.count < FEWEST_KEYS:
        return PREDICTOR
    if shape.rows_each < REPEATS or (shape.sizes > 1).sum() < FEWEST_REPEATED:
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
    if shape.is_sorted and (shape.is_even or shape.is_large):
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
    if not shape.is_text and (shape.is_bell or are_years(shape.distinct)):
        return PREDICTOR
    if shape.count < FEW_LEVELS and not (hinted or shape.is_planned):
        return PREDICTOR
    ties = witnesses.ties(name)
    if hinted and (ties.strongest or ties.fixed or shape.is_planned):
        return SUBJECT
    if not (shape.is_text or shape.is_sorted or shape.is_planned or shape.is_run or shape.is_even):
        return PREDICTOR
    if ties.mean >= STRONG_TIE:
        return SUBJECT
    if ties.fixes_outcome and ties.strongest and (shape.is_text or shape.count >= FEW_LEVELS):
        return SUBJECT
    if shape.is_planned and shape.count >= FEW_LEVELS and ties.mean >= CLEAR_TIE:
        return SUBJECT if shape.is_sorted else SUBJECT_OR_PREDICTOR
    # A dozen names with a dozen visits each, or as many small sites of one size.
    if shape.is_text and shape.is_planned and shape.rows_each < ROWS_A_LEVEL and ties.fixed:
        return SUBJECT_OR_PREDICTOR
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
    if shape.count > FEW_LEVELS and shape.has_like_sizes and ties.strongest >= WEAK_TIE:
        return SUBJECT
    return GROUP if hints_at_key(name) else PREDICTOR


def _judge_repeated_numbers(name: Hashable, shape: Shape, witnesses: Witnesses) -> Verdict:
    if shape.is_bell and not shape.is_sorted:
        # Subjects who joined early may have more visits, but then no number is skipped.
        unbroken = shape.consecutive > UNBROKEN and shape.count > MANY_LEVELS
        ties = witnesses.ties(name) if unbroken else Ties()
        return SUBJECT if ties.fixed and ties.mean >= WEAK_TIE else PREDICTOR
    ties = witnesses.ties(name)
    if _is_handed_out(shape) and (verdict := _judge_handed_out(name, shape, ties, witnesses)):
        return verdict
    if hints_at_key(name):
        if witnesses.predicts(name) and not (ties.strongest or shape.is_sorted or shape.is_planned):
            return PREDICTOR
        return SUBJECT if hints_at_subject(name) or ties.strongest >= CLEAR_TIE else GROUP
    # It marks out subjects as a key would, but so does their weight at birth.
    is_level = shape.is_planned or (
        shape.is_even and shape.has_like_sizes and shape.consecutive < 0.5
    )
    if ties.mean >= STRONG_TIE or (ties.fixed and ties.mean >= CLEAR_TIE):
        return SUBJECT_OR_PREDICTOR
    if is_level and ties.strongest >= STRONG_TIE and shape.rows_each >= 2:
        return SUBJECT_OR_PREDICTOR
    if shape.is_even and shape.digits >= LONG_DIGITS and not witnesses.has_trend(name):
        return GROUP
    return PREDICTOR


def _is_handed_out(shape: Shape) -> bool:
    """Tell whether numbers look counted off or drawn from a range, whatever they are tied to."""
    is_drawn = shape.is_even and (
        shape.digits >= DRAWN_DIGITS or shape.count > SHORT_SERIES or shape.is_planned
    )
    return shape.is_run or shape.is_sorted or is_drawn or shape.is_large or shape.is_register


def _judge_handed_out(
    name: Hashable, shape: Shape, ties: Ties, witnesses: Witnesses
) -> Verdict | None:
    # A planned study has more subjects than times.
    is_roster = shape.is_planned and (shape.is_sorted or shape.count > shape.rows_each)
    is_list = shape.is_sorted and shape.is_run and shape.count > SHORT_SERIES
    needed = WEAK_TIE if is_roster or is_list or shape.digits >= LONG_DIGITS else CLEAR_TIE
    supported = is_roster or shape.is_sorted or ties.fixed or ties.mean >= WEAK_TIE
    if ties.strongest >= needed and (supported or shape.count > SHORT_SERIES):
        return SUBJECT
    if not is_roster:
        return None
    if ties.fixes_outcome:
        return SUBJECT
    if ties.fixed and shape.count > FEW_LEVELS:
        # Subjects numbered arm by arm, or a series of doses beside their bands.
        could_be_doses = shape.count <= MANY_LEVELS and witnesses.predicts(name)
        return SUBJECT_OR_PREDICTOR if could_be_doses and not hints_at_key(name) else SUBJECT
    is_long = shape.count > max(MANY_LEVELS, 4 * shape.rows_each)
    return SUBJECT if is_long and not witnesses.predicts(name) else None
