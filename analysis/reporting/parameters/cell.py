"""What a parameters cell declares, and the settings class that follows from it."""

import ast
import difflib
import importlib
import json
import pkgutil
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, create_model

from analysis.core.errors import SettingError, unknown
from analysis.reporting import settings as settings_package
from analysis.reporting.parameters.base import NotebookSettings

# The first line of the cell that papermill injects. A parameters cell starts with the same words.
HEADER = "# Parameters"


def _json_or_text(value: Any) -> Any:
    with suppress(ValueError, TypeError):
        return json.loads(value)
    return value


# For a default that shows no type: 0.5 is a number and false a boolean, but 007 stays text.
Untyped = Annotated[Any, BeforeValidator(_json_or_text)]


def short_name(notebook: str) -> str:
    """Drop a notebook's number: ``03_smoking`` is ``smoking``."""
    return notebook.lstrip("0123456789_")


def bundled_names() -> list[str]:
    """List the short names of the bundled notebooks, each of which has a module of settings."""
    return [module.name for module in pkgutil.iter_modules(settings_package.__path__)]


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
    fields: dict[str, Any] = {
        name: (_type_of(value), None) for name, value in added.items() if name[0] != "_"
    }
    if not fields:
        return base
    with warnings.catch_warnings():
        # pydantic objects to a parameter called "copy" or "json", which does no harm here.
        warnings.simplefilter("ignore", UserWarning)
        return create_model("Settings", __base__=base, **fields)


def near_misses(notebook: str | None, declared: Mapping[str, Any]) -> dict[str, str]:
    """Find the declared names that are nearly a bundled notebook's settings, and give those."""
    known = {} if notebook is None else _bundled_class(notebook).model_fields
    nearest = {
        name: difflib.get_close_matches(name, known, n=1, cutoff=0.85)
        for name in declared
        if name not in known
    }
    return {name: found[0] for name, found in nearest.items() if found}


def _bundled_class(notebook: str) -> type[NotebookSettings]:
    if short_name(notebook) not in bundled_names():
        raise SettingError(unknown("set of settings called", notebook, bundled_names()))
    return importlib.import_module(f"{settings_package.__name__}.{short_name(notebook)}").Settings


def _type_of(default: Any) -> Any:
    if isinstance(default, list | tuple):
        kinds = {_type_of(item) for item in default}
        item: Any = kinds.pop() if len(kinds) == 1 and kinds <= {bool, int, float, str} else Any
        return list[item] if isinstance(default, list) else tuple[item, ...]
    if isinstance(default, dict):
        return dict[Any, Any]
    return type(default) if isinstance(default, bool | int | float | str) else Untyped
