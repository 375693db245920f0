"""Errors that the user can mend, and the phrases that they share."""

import difflib
import traceback
from collections.abc import Iterable


class AnalysisError(Exception):
    """Base of every error that the user can mend."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the user's own lines and the message, without the package's frames."""
        steps = traceback.walk_tb(self.__traceback__)
        own = [step for step in steps if step[0].f_globals.get("__name__") == "__main__"]
        lines = [f"Line {step.lineno}: {step.line}" for step in traceback.StackSummary.extract(own)]
        return [*lines, f"\x1b[31m{type(self).__name__}\x1b[0m: {self}"]


class DataError(AnalysisError):
    """A file, column or value cannot be analysed as it is."""


class FormulaError(AnalysisError):
    """A model formula cannot be read."""


class SettingError(AnalysisError):
    """An argument or parameter has an unknown name or an impossible value."""


class LimitError(AnalysisError):
    """The input is past a stated limit."""


class FitError(AnalysisError):
    """No estimate was found. Resampling counts these and carries on."""


class SeparationError(FitError):
    """The predictors separate the outcomes, so no finite maximum-likelihood estimate exists."""


class AnalysisWarning(UserWarning):
    """Something that the reader of a result should know."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items as ``a, b and c``, cutting a long list short."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def unknown(kind: str, name: object, known: Iterable[object]) -> str:
    """Say that there is no such name, and give the nearest match or else the choices."""
    choices = {str(choice).casefold(): repr(str(choice)) for choice in known}
    nearest = difflib.get_close_matches(str(name).casefold(), choices, n=1)
    message = f"There is no {kind} {str(name)!r}."
    if nearest:
        return f"{message} Did you mean {choices[nearest[0]]}?"
    return f"{message} The choices are {listing(choices.values(), 12)}." if choices else message
