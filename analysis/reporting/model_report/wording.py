"""Phrases that several sections share."""

from analysis.core.estimate import Estimate
from analysis.core.formatting import format_estimate
from analysis.regression.model import Model


def title(model: Model | str) -> str:
    """Name a model within a sentence: ``model A``."""
    name = model if isinstance(model, str) else model.name
    return name if name.casefold().startswith("model") else f"model {name}"


def opening(text: str) -> str:
    """Start a sentence, leaving the rest of a user's label as it is."""
    return text[:1].upper() + text[1:]


def percent(share: float) -> str:
    """Write a share with two digits or more, and never as 0% or 100% unless it is."""
    if share in (0, 1) or 0.095 <= share < 0.995:
        return f"{share:.0%}"
    if share > 0.9995:
        return "over 99.9%"
    return f"{share:.1%}" if share >= 0.00995 else f"{100 * share:.2g}%"


def with_interval(figure: Estimate, decimals: int = 2) -> str:
    """Write ``0.95 (95% CI 0.80 to 1.10)``."""
    return format_estimate(figure.estimate, figure.ci_low, figure.ci_high, figure.level, decimals)
