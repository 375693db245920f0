"""What a parameters cell declares, and the settings class that follows from it."""

import ast
import difflib
import importlib
import pkgutil
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import create_model

from analysis.core.errors import SettingError, unknown
from analysis.reporting import settings as settings_package
from analysis.reporting.options import NotebookSettings

# The first line of the cell that papermill injects. A parameters cell starts with the same words.
HEADER = "# Parameters"


def short_name(notebook: str) -> str:
    """Drop a notebook's number: ``03_smoking`` is ``smoking``."""
    return notebook.lstrip("0123456789_")


def assignments(source: str) -> dict[str, Any]:
    """Give the names that a cell assigns, with ``...`` for a value that is not a literal."""
    lines = [line for line in source.splitlines() if not line.startswith(("%", "!"))]
    try:
        statements = ast.parse("\n".join(lines)).body
    except SyntaxError as error:
        raise SettingError(f"Cannot read the parameters cell: {error}.") from None
    values = {}
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                try:
                    values[name] = ast.literal_eval(value)
                except (ValueError, TypeError):
                    values[name] = ...
    return values


def parameters_source(values: Mapping[str, Any]) -> str:
    """Write the cell that sets these values."""
    return "\n".join([HEADER, *(f"{name} = {value!r}" for name, value in values.items())]) + "\n"


def settings_class(notebook: str | None, declared: Mapping[str, Any]) -> type[NotebookSettings]:
    """Find a bundled notebook's class, and add whatever else its parameters cell declares."""
    base = NotebookSettings if notebook is None else _bundled_class(notebook)
    added = {name: value for name, value in declared.items() if name not in base.model_fields}
    for name in added:
        if difflib.get_close_matches(name, base.model_fields, cutoff=0.85):
            raise SettingError(unknown("parameter", name, base.model_fields))
    fields: dict[str, Any] = {
        name: (_type_of(value), None) for name, value in added.items() if name[0] != "_"
    }
    if not fields:
        return base
    with warnings.catch_warnings():
        # pydantic objects to a parameter called "copy" or "json", which does no harm here.
        warnings.simplefilter("ignore", UserWarning)
        return create_model("Settings", __base__=base, **fields)


def _bundled_class(notebook: str) -> type[NotebookSettings]:
    known = [module.name for module in pkgutil.iter_modules(settings_package.__path__)]
    if short_name(notebook) not in known:
        raise SettingError(unknown("set of settings called", notebook, known))
    return importlib.import_module(f"{settings_package.__name__}.{short_name(notebook)}").Settings


def _type_of(default: Any) -> Any:
    if isinstance(default, list | tuple):
        kinds = {_type_of(item) for item in default}
        item = kinds.pop() if len(kinds) == 1 else Any
        return list[item] if isinstance(default, list) else tuple[item, ...]  # type: ignore[valid-type]
    if isinstance(default, dict):
        return dict[Any, Any]
    return type(default) if isinstance(default, bool | int | float | str) else Any


def settings_in_kernel(notebook: str | None, namespace: dict[str, Any]) -> NotebookSettings:
    """Check the parameters of a running notebook, and put the checked values in their place."""
    declared, injected = _parameter_cells(namespace.get("In", []))
    literal = {name: value for name, value in declared.items() if value is not ...}
    model = settings_class(notebook, declared)
    for name, value in injected.items():
        if name not in model.model_fields:
            raise SettingError(unknown("parameter", name, model.model_fields))
        if value is not ... and name not in declared:
            literal[name] = value
    names = [name for name in model.model_fields if name in literal or name in injected]
    if not declared and not injected:
        names = [name for name in model.model_fields if name in namespace]
    settings = model.checked({name: namespace[name] for name in names if name in namespace})
    namespace.update({name: getattr(settings, name) for name in names})
    return settings


def _parameter_cells(history: Sequence[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Find, among the cells run so far, the parameters cell and what papermill put after it."""
    marked = [place for place, source in enumerate(history) if source.startswith(HEADER)]
    if not marked:
        return {}, {}
    last = marked[-1]
    values = assignments(history[last])
    if _is_injected(history[last]) and last > 1 and (before := assignments(history[last - 1])):
        return before, values
    # With no cell tagged "parameters", papermill injects at the top and the defaults win.
    if marked[0] == 1 and _is_injected(history[1]):
        given = assignments(history[1])
        for source in history[2:-1]:
            if not _is_injected(source) and given.keys() & assignments(source).keys():
                raise SettingError(
                    "A later cell resets the parameters that were passed. "
                    'Give the cell with the defaults the tag "parameters".'
                )
    return values, {}


def _is_injected(source: str) -> bool:
    return source.partition("\n")[0] == HEADER
