"""What the reader of a scorecard should know about it."""

import math

from analysis.core.errors import listing
from analysis.core.formatting import format_count, format_number
from analysis.core.labels import named_list
from analysis.core.notes import Note, Severity
from analysis.inputs.codebook.codes import code_notes, suspected_codes
from analysis.inputs.outcome import value_label
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.scorecards.bins import NumberBins
from analysis.scorecards.card import Card
from analysis.scorecards.settings import Settings

# With fewer of the rarer outcome than this, another sample would give quite another card.
FEW_OUTCOMES = 50


def fit_notes(dataset: AdditiveDataset, card: Card, settings: Settings) -> tuple[Note, ...]:
    """Tell of special codes, subjects, predictors without points, and too few events."""
    notes = code_notes(dataset.predictors, card.chosen)
    for own in card.used:
        is_told = own.name in settings.special or suspected_codes(dataset.predictors[own.name])
        if isinstance(own.bins, NumberBins) and not is_told:
            column = dataset.predictors[own.name]
            codes = (*own.bins.codes, *own.bins.rare_codes)
            if found := [value_label(code) for code in codes if (column == code).any()]:
                words = (
                    f"In {own.name!r}, {listing(found)} lies far from the other values, so it is "
                    "taken as a special code. If it is an amount, give "
                    f"special={{{own.name!r}: []}}."
                )
                notes.append(Note(words, "special-code"))
    if dataset.subject:
        words = (
            f"Rows that share a value of {dataset.subject} were taken to be one subject's, which "
            "makes the bins coarser. If they are unrelated, give groups=False."
        )
        notes.append(Note(words, "subjects"))
    if not card.used:
        words = "No predictor earned any points, so everybody gets the same risk."
        notes.append(Note(words, "no-points", Severity.CAUTION))
    elif idle := [name for name in dataset.headers if name not in card.chosen]:
        why = "for adding too little to the others"
        if len(card.used) == settings.max_predictors:
            why = f"which has room for {format_count(len(card.used), 'predictor')}"
        words = f"Left off the card, {why}: {named_list(idle)}."
        notes.append(Note(words, "no-points"))
    n_rarer = dataset.resample(dataset.counts)[1].rarer_outcomes
    if n_rarer < FEW_OUTCOMES - 1e-9:
        size = "" if dataset.sampling.weights is None else "an effective "
        words = (
            f"With only {size}{n_rarer:.0f} of the rarer outcome, another sample could give quite "
            "different bins and points."
        )
        notes.append(Note(words, "few-events", Severity.CAUTION))
    return tuple(notes)


def scale_words(card: Card, settings: Settings) -> str:
    """Say what a total means. After an update, that is no longer just what was asked for."""
    per_point = card.scale.per_point
    if settings.max_points is not None:
        return f"each point multiplies the odds of the event by {math.exp(per_point):.3g}"
    points = settings.scale.points
    odds = math.exp(-card.scale.offset - per_point * points)
    change = "double" if per_point < 0 else "halve"
    return (
        f"{format_count(points, 'point')} mean odds of {_brief(odds)} to 1 against the event, "
        f"and every {_brief(math.log(2) / abs(per_point))} more {change} them"
    )


def _brief(value: float) -> str:
    return format_number(value, 2).rstrip("0").rstrip(".") if value >= 1 else f"{value:.3g}"
