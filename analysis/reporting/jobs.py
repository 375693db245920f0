"""Everything that is settled and checked before a kernel starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.core.errors import SettingError, unknown
from analysis.reporting.destination import ReportFiles, plan_files
from analysis.reporting.notebook import (
    INJECTED,
    Notebook,
    find_notebook,
    read_notebook,
    settings_name,
    tagged_values,
    worked_notebooks,
)
from analysis.reporting.options import NotebookSettings
from analysis.reporting.parameters import settings_class


@dataclass(frozen=True)
class Source:
    """A notebook, with the parameters that it takes and the values that it gives them."""

    path: Path
    notebook: Notebook
    model: type[NotebookSettings]
    defaults: dict[str, Any]
    folder: Path

    @classmethod
    def open(cls, notebook: str | Path) -> "Source":
        """Read a bundled notebook by its name, or any other by its path."""
        own = isinstance(notebook, Path) or notebook.endswith(".ipynb")
        path = Path(notebook) if own else find_notebook(str(notebook))
        content = read_notebook(path)
        declared = tagged_values(content, "parameters")
        model = settings_class(settings_name(content), declared)
        values = declared | tagged_values(content, INJECTED) if declared else {}
        if not own and path not in worked_notebooks():
            # A template's cell holds an example, which must never stand in for a missing value.
            values = {}
        defaults = {n: v for n, v in values.items() if v is not ... and not n.startswith("_")}
        return cls(path, content, model, defaults, path.absolute().parent if own else Path.cwd())


@dataclass(frozen=True)
class Job:
    """A notebook that is ready to run."""

    source: Source
    settings: NotebookSettings
    files: ReportFiles

    @classmethod
    def plan(cls, source: Source, out: Path, given: Mapping[str, Any]) -> "Job":
        """Check the values, the destination and then the data."""
        if given and not tagged_values(source.notebook, "parameters"):
            raise SettingError(
                f'{source.path.name} has no cell tagged "parameters", so it takes none.'
            )
        settings = source.model.checked(source.defaults | dict(given))
        # A path from the caller starts where the caller is; one in the notebook, beside it.
        anchored = {
            name: (Path.cwd() if name in given else source.folder) / path.expanduser()
            for name, path in settings.input_files().items()
        }
        settings = settings.model_copy(update=anchored)
        files = plan_files(out, source.path, anchored.values())
        settings.check()
        return cls(source, settings, files)

    def values(self) -> dict[str, Any]:
        """Give the values to inject. A parameter that the notebook computes is left to it."""
        computed = {
            n for n, v in tagged_values(self.source.notebook, "parameters").items() if v is ...
        }
        return self.settings.model_dump(
            mode="json", exclude=computed - self.settings.model_fields_set
        )


def plan_build(names: Sequence[str], folder: Path, given: Mapping[str, Any]) -> list[Job]:
    """Plan bundled notebooks, by default the worked ones. Each gets the values that it takes."""
    paths = dict.fromkeys(map(find_notebook, names)) if names else worked_notebooks()
    sources = [Source.open(path.stem) for path in paths]
    known = [name for source in sources for name in source.model.model_fields]
    for name in given:
        if name not in known:
            raise SettingError(unknown("parameter", name, known))
    return [
        Job.plan(
            source,
            folder / f"{source.path.stem}.html",
            {name: value for name, value in given.items() if name in source.model.model_fields},
        )
        for source in sources
    ]
