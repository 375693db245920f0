"""Phrases that several sections share."""

from collections.abc import Iterable

from analysis.core.errors import listing
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_estimate
from analysis.core.notes import is_caution, prefixed
from analysis.models.model import Model
from analysis.reporting.report import Report

ON_OTHER_ROWS = "Each model is measured on all the records that it can use, and these differ."


def title(model: Model | str) -> str:
    """Name a model within a sentence: ``model A``."""
    name = model if isinstance(model, str) else model.name
    words = name.casefold()
    if words.endswith(" model"):
        return name if words.startswith("the ") else f"the {name}"
    return name if words.startswith("model") else f"model {name}"


def titles(models: Iterable[Model | str]) -> str:
    """Name several models within a sentence."""
    names = [title(model) for model in models]
    return listing(names, len(names))


def opening(text: str) -> str:
    """Start a sentence, leaving the rest of a user's label as it is."""
    return text[:1].upper() + text[1:]


def show_note(report: Report, model: Model | str, note: str) -> None:
    """Write a model's note. A caution names the model, since it is repeated at the top."""
    report.note(prefixed(f"{opening(title(model))}: ", note) if is_caution(note) else note)


def with_interval(figure: Estimate, decimals: int = 2) -> str:
    """Write ``0.95 (95% CI 0.80 to 1.10)``."""
    return format_estimate(figure.estimate, figure.ci_low, figure.ci_high, figure.level, decimals)


def sentences(*parts: str) -> str:
    """Join those that are not empty."""
    return " ".join(filter(None, parts))
