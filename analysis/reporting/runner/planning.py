"""Everything that is settled and checked before a kernel starts."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import create_model

from analysis.core.errors import SettingError, unknown
from analysis.reporting.notebook.files import (
    INJECTED,
    Notebook,
    find_notebook,
    has_own_code,
    is_read,
    read_notebook,
    settings_name,
    tagged_values,
    worked_notebooks,
)
from analysis.reporting.parameters.base import NotebookSettings, expand_home
from analysis.reporting.parameters.cell import near_misses, settings_class
from analysis.reporting.runner.destination import ReportFiles, plan_files


@dataclass(frozen=True)
class Source:
    """A notebook, with the parameters that it takes.

    Attributes
    ----------
    declared
        What its parameters cell assigns, with ``...`` for a value that the cell computes.
    defaults
        The values that hold unless others are given, or None for a bundled template: its cell
        holds an example, which must never stand in for a missing value.
    folder
        Where its kernel starts.
    """

    path: Path
    notebook: Notebook
    model: type[NotebookSettings]
    declared: dict[str, Any]
    defaults: dict[str, Any] | None
    folder: Path

    @classmethod
    def open(cls, notebook: str | Path) -> "Source":
        """Read a bundled notebook by its name, or any other by its path."""
        own = isinstance(notebook, Path) or notebook.endswith(".ipynb")
        path = Path(notebook) if own else find_notebook(str(notebook))
        content = read_notebook(path)
        declared = tagged_values(content, "parameters")
        for name, meant in near_misses(settings_name(content), declared).items():
            # A parameter of the user's own is read by some cell, and a misspelt one by none.
            if not is_read(name, content):
                raise SettingError(unknown("parameter", name, [meant]))
        model = settings_class(settings_name(content), declared)
        values = declared | tagged_values(content, INJECTED)
        defaults = {name: values[name] for name in values if not name.startswith("_")}
        if own:
            return cls(path, content, model, declared, defaults, path.absolute().parent)
        is_template = path not in worked_notebooks()
        return cls(path, content, model, declared, None if is_template else defaults, Path.cwd())


@dataclass(frozen=True)
class Job:
    """A notebook that is ready to run, with the values to inject into it.

    With ``keeps_equal``, a report that differs from this run's only by rounding is left in place.
    """

    source: Source
    settings: NotebookSettings
    injected: dict[str, Any]
    files: ReportFiles
    brief: bool = False
    keeps_equal: bool = False

    @classmethod
    def plan(cls, source: Source, out: Path, given: Mapping[str, Any]) -> "Job":
        """Check the values, the destination and then the data."""
        # Any report can be brief, though only a template has that among its parameters.
        brief = given.get("brief") is True
        if "brief" not in source.model.model_fields and isinstance(given.get("brief"), bool):
            given = {name: value for name, value in given.items() if name != "brief"}
        if given and not source.declared:
            raise SettingError(
                f'{source.path.name} takes no parameters: no cell tagged "parameters" sets any.'
            )
        values = (source.defaults or {}) | dict(given)
        # What the cell computes is not known yet, so the kernel is left to check it.
        computed: dict[str, Any] = {name: (Any, None) for name in values if values[name] is ...}
        model = create_model("Settings", __base__=source.model, **computed)
        settings = model.checked({name: values[name] for name in values if name not in computed})
        if source.defaults is None and (other := settings.other_template()):
            return cls.plan(Source.open(other), out, given)
        as_given = settings.model_dump()
        # A path from the caller starts where the caller is; one in the notebook, beside it.
        anchored = {
            name: (Path.cwd() if name in given else source.folder) / expand_home(path)
            for name, path in settings.input_files().items()
        }
        settings = settings.model_copy(update=anchored)
        files = plan_files(out, source.path, anchored.values())
        # A user's own cells may derive the columns, or fit other models than the settings say.
        if not computed and not has_own_code(source.notebook):
            settings.check()
        injected = {
            name: str(anchored[name]) if name in anchored else value
            for name, value in as_given.items()
            if (name in values or name in source.declared) and name not in computed
            if name in given or value != source.declared.get(name, ...)
        }
        return cls(source, settings, injected, files, brief or as_given.get("brief") is True)

    def private_folders(self) -> list[Path]:
        """List the folders that a shared report must not name."""
        texts = [Path(text) for text in self.injected.values() if isinstance(text, str)]
        named = [path for path in texts if path.is_absolute() and os.path.exists(path)]  # noqa: PTH110
        return [self.source.folder, Path.cwd(), *(path.parent for path in named)]


def plan_build(
    names: Sequence[str], folder: Path, given: Mapping[str, Any], suffix: str = "html"
) -> list[Job]:
    """Plan bundled notebooks, by default the worked ones. Each gets the values that it takes."""
    paths = dict.fromkeys(map(find_notebook, names)) if names else worked_notebooks()
    sources = [Source.open(path.stem) for path in paths]
    known = ["brief", *(name for source in sources for name in source.model.model_fields)]
    for name in given:
        if name not in known:
            raise SettingError(unknown("parameter", name, known))
    jobs = [
        Job.plan(
            source,
            folder / f"{source.path.stem}.{suffix}",
            {
                name: value
                for name, value in given.items()
                if name in ("brief", *source.model.model_fields)
            },
        )
        for source in sources
    ]
    return [replace(job, keeps_equal=True) for job in jobs]
