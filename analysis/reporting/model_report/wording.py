"""Phrases that several sections share."""

from analysis.core.estimate import Estimate
from analysis.core.formatting import format_estimate
from analysis.regression.model import LinearModel as Model


def title(model: Model | str) -> str:
    """Name a model within a sentence: ``model A``."""
    name = model if isinstance(model, str) else model.name
    return name if name.casefold().startswith("model") else f"model {name}"


def opening(text: str) -> str:
    """Start a sentence, leaving the rest of a user's label as it is."""
    return text[:1].upper() + text[1:]


def with_interval(figure: Estimate, decimals: int = 2) -> str:
    """Write ``0.95 (95% CI 0.80 to 1.10)``."""
    return format_estimate(figure.estimate, figure.ci_low, figure.ci_high, figure.level, decimals)
