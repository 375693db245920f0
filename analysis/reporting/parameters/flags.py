"""Command-line flags made from the fields of a settings class."""

import argparse
from collections.abc import Collection
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from analysis.reporting.parameters.base import alternatives, container

_PLACEHOLDERS = {Path: "FILE", int: "N", float: "X", bool: "true|false"}


def add_flags(group: Any, model: type[BaseModel], names: Collection[str]) -> None:
    """Add ``--n-boot`` for ``n_boot``. Values stay text, and only flags that are given are set."""
    for name in names:
        field = model.model_fields[name]
        kinds = [kind for kind in alternatives(field.annotation) if kind is not NoneType]
        holder = container(field.annotation)
        options: dict[str, Any] = {"metavar": "|".join(_placeholder(name, kind) for kind in kinds)}
        words = field.description or ""
        if kinds == [bool]:
            options = {"action": argparse.BooleanOptionalAction}
        elif kinds == [bool, int]:
            options = {"nargs": "?", "const": "true", "metavar": "N"}
        elif get_origin(holder) in (list, dict):
            options["action"] = "append"
            words += " May be repeated."
        default = field.get_default(call_default_factory=True)
        if not field.is_required() and default not in (None, [], {}, ()):
            words += f" Default: {_typed(default)}."
        group.add_argument(
            f"--{name.replace('_', '-')}",
            dest=name,
            default=argparse.SUPPRESS,
            help=words.replace("``", "").replace("%", "%%"),
            **options,
        )


def _placeholder(name: str, kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "|".join(map(str, get_args(kind)))
    if get_origin(kind) is list:
        return _placeholder(name, alternatives(get_args(kind)[0])[0])
    return "NAME=VALUE" if get_origin(kind) is dict else _PLACEHOLDERS.get(kind, name.upper())


def _typed(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
