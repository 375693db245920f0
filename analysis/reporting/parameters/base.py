"""The base of every notebook's settings: one check for flags, YAML, papermill and Python."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from analysis.core.errors import SettingError, unknown
from analysis.core.limits import MAX_RESAMPLES
from analysis.core.yaml_text import parse_yaml

Fraction = Annotated[float, Field(gt=0, lt=1)]
Resamples = Annotated[int, Field(ge=2, le=MAX_RESAMPLES)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


def _low_then_high(ends: tuple[float, ...]) -> tuple[float, ...]:
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError("give the lowest and then the highest, as in 0.05,0.2")
    return ends


ThresholdRange = Annotated[tuple[Fraction, ...], AfterValidator(_low_then_high)]


class NotebookSettings(BaseModel):
    """A notebook's parameters. A subclass declares a field for each."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        protected_namespaces=(),
        defer_build=True,
    )

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Build the settings, or say in plain words what is wrong with them."""
        for name in values:
            if name not in cls.model_fields:
                raise SettingError(unknown("parameter", name, cls.model_fields))
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            raise SettingError(_explain(error)) from None

    @model_validator(mode="before")
    @classmethod
    def _read_text(cls, values: dict[str, Any]) -> dict[str, Any]:
        kinds = {name: field.annotation for name, field in cls.model_fields.items()}
        return {name: _from_text(value, kinds.get(name), name) for name, value in values.items()}

    def other_template(self) -> str | None:
        """Name the bundled template that these settings call for, if it is not their own."""
        return None

    def check(self) -> None:
        """Raise an ``AnalysisError`` for what types cannot show, before a kernel is started."""

    def input_files(self) -> dict[str, Path]:
        """Give the settings that name a file."""
        return {name: value for name, value in self if isinstance(value, Path)}

    def shareable(self) -> dict[str, Any]:
        """Give plain values, each path cut to the least that tells it from the others."""
        files = {name: path.resolve() for name, path in self.input_files().items()}
        shown = {name: path.name for name, path in self.input_files().items()}
        if len(set(shown.values())) < len(set(files.values())):
            levels = zip(*(path.parts for path in files.values()), strict=False)
            shared = next((n for n, names in enumerate(levels) if len(set(names)) > 1), 1) or 1
            shown = {name: "/".join(path.parts[shared:]) for name, path in files.items()}
        return self.model_dump(mode="json", fallback=str) | shown


def expand_home(path: str | Path) -> Path:
    """Expand ``~``. pathlib's own method fails on a file that is called ``~data.csv``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def alternatives(annotation: Any) -> list[Any]:
    """List the types that an annotation allows."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for part in get_args(annotation) for kind in alternatives(part)]
    return [annotation]


def container(annotation: Any) -> Any:
    """Give the list, tuple or dict type that an annotation allows, or None."""
    kinds = alternatives(annotation)
    return next((kind for kind in kinds if (get_origin(kind) or kind) in (list, tuple, dict)), None)


def _from_text(value: Any, annotation: Any, name: str) -> Any:
    """Undo what a command line does to a value: all is text there, and a list of one is bare."""
    kinds = alternatives(annotation)
    # "None" can be a level or a column, so for text only the empty string means nothing.
    nothing = ("",) if str in kinds else ("", "none", "null")
    if NoneType in kinds and (
        value is None or (isinstance(value, str) and value.lower() in nothing)
    ):
        return None
    for kind in kinds:
        if get_origin(kind) is Literal:
            value = next((choice for choice in get_args(kind) if str(choice) == value), value)
    if isinstance(value, bool) and bool not in kinds and {str, int, float} & set(kinds):
        return str(value)
    holder = container(annotation)
    return value if holder is None else _items_from_text(value, holder, name)


def _items_from_text(value: Any, holder: Any, name: str) -> Any:
    inner = next((part for part in reversed(get_args(holder)) if part is not ...), None)
    if value is None or (isinstance(value, str) and not value):
        value = []
    elif isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        value = parse_yaml(value, name)
    if (get_origin(holder) or holder) is dict:
        if isinstance(value, str | list):
            value = _pairs(value.split(",") if isinstance(value, str) else value, name)
        if isinstance(value, dict):
            return {key: _from_text(item, inner, name) for key, item in value.items()}
        return value
    if isinstance(value, str) and {int, float} >= set(alternatives(inner)):
        value = value.split(",")
    if hasattr(value, "tolist"):
        value = value.tolist()
    items = value if isinstance(value, list | tuple | range) else [value]
    if inner is str:
        items = [text for item in items for text in _labelled(item, name)]
    return [_from_text(item, inner, name) for item in items]


def _labelled(item: Any, name: str) -> list[Any]:
    """Give back the text ``A: smoker + age``, which YAML takes for a mapping."""
    if not isinstance(item, dict) or not all(isinstance(text, str | int) for text in item.values()):
        return [item]
    # The reader knows one column's missing code as age=999.
    between = "=" if name == "missing" else ": "
    return [f"{key}{between}{text}" for key, text in item.items()]


def _pairs(items: list[Any], name: str) -> dict[str, str]:
    pairs = {}
    for item in items:
        key, equals, value = (part.strip() for part in str(item).partition("="))
        if not equals:
            raise SettingError(f"{name} takes NAME=VALUE, not {item!r}.")
        if key in pairs:
            raise SettingError(f"{name} gives {key!r} twice.")
        pairs[key] = value
    return pairs


def _explain(error: ValidationError) -> str:
    """Give a sentence for each parameter at fault."""
    sentences: dict[str, str] = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else ""
        reason = fault["msg"].removeprefix("Value error, ").split(", unable to")[0].rstrip(".")
        if fault["type"] == "missing":
            sentence = f"{name} is required."
        elif reason.startswith("Input should"):
            sentence = f"{name} must{reason.removeprefix('Input should')}, not {fault['input']!r}."
        else:
            sentence = f"{name}: {reason}." if name else f"{reason}."
        sentences.setdefault(name, sentence)
    return " ".join(sentences.values())
