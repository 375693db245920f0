"""What a notebook can learn about itself while it runs, from the cells run so far."""

import ast
import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from analysis.core.errors import AnalysisWarning, SettingError, unknown
from analysis.reporting.notebook.files import bundled_parameters
from analysis.reporting.notebook.protocol import FILES_VARIABLE
from analysis.reporting.parameters.base import NotebookSettings
from analysis.reporting.parameters.cell import HEADER, assignments, near_misses, settings_class

# A variable that holds anything else, such as a fitted ``model``, has only borrowed the name.
PLAIN = (type(None), int, float, str, list, tuple, dict, Path)


class LiveParameters:
    """The checked parameters of the running notebook, which follow their cell."""

    def __init__(self, notebook: str | None, namespace: dict[str, Any]) -> None:
        self._notebook, self._namespace = notebook, namespace
        self._history: list[str] = namespace.get("In", [])
        self._opened = self._seen = len(self._history)
        self._read(self._history)

    def _read(self, history: Sequence[str]) -> None:
        self.settings, names = running_settings(self._notebook, self._namespace, history)
        self._variables = {name: getattr(self.settings, name) for name in names}
        self._namespace.update(self._variables)

    def refresh(self) -> list[str]:
        """Read the parameters again if their cell has been run again, and name what changed."""
        reruns = [source for source in self._history[self._seen :] if source.startswith(HEADER)]
        before = self.settings
        if reruns:
            self._read(reruns[-1:])
        self._seen = len(self._history)
        if self.settings is before:
            return []
        return [name for name, value in self.settings if getattr(before, name, ...) != value]

    def reassigned(self) -> list[str]:
        """Name the parameters to which another cell has given another plain value."""
        now = {name: self._namespace.get(name, value) for name, value in self._variables.items()}
        return [
            name
            for name, value in now.items()
            if isinstance(value, PLAIN) and repr(value) != repr(self._variables[name])
        ]

    def other_cells(self) -> list[str]:
        """Give the code that has run since the report was opened, but for the parameters."""
        since = self._history[max(self._opened - 1, 0) :]
        return [source for source in since if not source.startswith(HEADER)]


def running_settings(
    notebook: str | None, namespace: dict[str, Any], history: Sequence[str]
) -> tuple[NotebookSettings, list[str]]:
    """Check the parameters of the running notebook, and name those that are its variables."""
    declared, injected = _parameter_cells(history)
    model = settings_class(notebook, declared)
    for name, meant in near_misses(notebook, declared).items():
        if meant not in declared and model.model_fields[meant].is_required():
            raise SettingError(unknown("parameter", name, [meant]))
        # A command has seen whether a later cell reads it. From here they cannot be seen.
        if FILES_VARIABLE not in os.environ:
            words = f"Only your own cells can use {name}. The report's parameter is {meant}."
            warnings.warn(words, AnalysisWarning, stacklevel=2)
    if strangers := sorted(injected.keys() - model.model_fields.keys()):
        raise SettingError(unknown("parameter", strangers[0], model.model_fields))
    # The notebook may use the name of a setting that its cell leaves out for something else.
    in_cells = (declared | injected) or namespace
    names = [name for name in model.model_fields if name in in_cells and name in namespace]
    settings = model.checked({name: namespace[name] for name in names})
    for name, value in injected.items():
        # The bundled notebooks match an event by its meaning, so there 7 finds 007.
        if not (notebook and name == "event"):
            _refuse_lost_text(name, value, getattr(settings, name))
    # A template's cells read every variable of its first cell, even one whose line was deleted.
    if notebook and declared:
        names += [name for name in bundled_parameters(notebook) if name not in names]
    return settings, names


def running_cell() -> tuple[object, int]:
    """Give what identifies the running cell across reruns, and the count of this execution."""
    shell = get_ipython()
    count = getattr(shell, "execution_count", 0)
    request = getattr(shell, "parent_header", None) or {}
    return request.get("metadata", {}).get("cellId", count), count


def _parameter_cells(history: Sequence[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Find the parameters cell and the cell that papermill put after it. A kernel sees no tags."""
    places = [place for place, source in enumerate(history) if source.startswith(HEADER)]
    places = places or [place for place, source in enumerate(history) if _only_assigns(source)]
    if not places:
        return {}, {}
    source = history[places[-1]]
    before = history[places[-1] - 1] if places[-1] else ""
    if _may_be_injected(source) and (before.startswith(HEADER) or _only_assigns(before)):
        return _assigned(before), _assigned(source)
    _refuse_untagged(history)
    return _assigned(source), {}


def _refuse_untagged(history: Sequence[str]) -> None:
    """With no cell tagged "parameters", papermill injects at the top and the defaults win."""
    earlier = history[2:-1]
    if not earlier or not _may_be_injected(history[1]) or any("Report(" in s for s in earlier):
        return
    given = _assigned(history[1]).keys()
    for source in earlier:
        is_cell = source.startswith(HEADER) or given & _assigned(source).keys()
        if is_cell and not _may_be_injected(source):
            raise SettingError(
                "A later cell resets the parameters that were passed. "
                'Give the cell with the defaults the tag "parameters".'
            )


def _refuse_lost_text(name: str, given: object, checked: object) -> None:
    """papermill makes 7 of 007 and 1.1 of 1.10, which may name another column, level or sheet."""
    texts = checked if isinstance(checked, list | tuple) else [checked]
    if type(given) in (int, float) and any(isinstance(text, str) for text in texts):
        raise SettingError(
            f"{name} is text, but papermill passed the number {given}, dropping any zeros at its "
            f"ends. Pass it as text: -r {name} VALUE in place of -p."
        )


def _may_be_injected(source: str) -> bool:
    return source.partition("\n")[0] == HEADER


def _only_assigns(source: str) -> bool:
    with suppress(SyntaxError):
        body = ast.parse(source).body
        plain = all(isinstance(statement, ast.Assign | ast.AnnAssign) for statement in body)
        return plain and any(value is not ... for value in assignments(source).values())
    return False


def _assigned(source: str) -> dict[str, Any]:
    with suppress(SettingError):
        return assignments(source)
    return {}
