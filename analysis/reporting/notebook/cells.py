"""What each cell has put into a report, so that running one again replaces it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from analysis.reporting.document.outline import slug
from analysis.reporting.parameters.live_notebook import running_cell


@dataclass(eq=False)
class _Run:
    """The latest run of one cell."""

    execution: int
    names: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    data: list[dict[str, Any]] = field(default_factory=list)
    earlier_data: list[dict[str, Any]] = field(default_factory=list)
    # What has changed since.
    outdated_by: str = ""


class CellLog:
    """The cells that have used a report, in the order in which they first did."""

    def __init__(self) -> None:
        self._runs: dict[object, _Run] = {}

    def visit(self) -> _Run:
        """Note that the running cell uses the report, and forget any earlier run of it."""
        cell, execution = running_cell()
        last = self._runs.get(cell)
        if last is None or last.execution != execution:
            self._runs[cell] = _Run(execution, earlier_data=last.data if last else [])
        return self._runs[cell]

    def number(self, kind: str, wanted: str) -> tuple[str, int]:
        """Give a table, figure or file a safe, distinct name, and its number in cell order."""
        own, before = self.visit(), sum(len(run.names[kind]) for run in self._up_to_running())
        name = slug(wanted)
        if name in self.names(kind):
            name = f"{name}--{before + 1}"
        own.names[kind].append(name)
        return name, before + 1

    def names(self, kind: str) -> list[str]:
        """List the names of one kind that the latest runs gave out."""
        return [name for run in self._runs.values() for name in run.names[kind]]

    def add_data(self, entry: dict[str, Any]) -> None:
        """Register data. If the cell had other data before, the cells after it are out of date."""
        own = self.visit()
        if own.earlier_data and entry not in own.earlier_data:
            self.outdate_later("the data")
        own.data.append(entry)

    def has_data_so_far(self) -> bool:
        """Tell whether the running cell, or one before it, has registered data."""
        return any(run.data for run in self._up_to_running())

    def _up_to_running(self) -> list[_Run]:
        own, runs = self.visit(), list(self._runs.values())
        return runs[: runs.index(own) + 1]

    def data(self) -> list[dict[str, Any]]:
        """List the data of the latest runs, each once."""
        entries = [entry for run in self._runs.values() for entry in run.data]
        return [entry for place, entry in enumerate(entries) if entry not in entries[:place]]

    def outdate_all(self, change: str) -> None:
        """Mark every cell as having run before a change."""
        for run in self._runs.values():
            run.outdated_by = change

    def outdate_later(self, change: str) -> None:
        """Mark the cells after the running one as having run before a change."""
        place = len(self._up_to_running())
        for run in list(self._runs.values())[place:]:
            run.outdated_by = change

    def missed_change(self) -> str:
        """Name a change since which some cell has not been run, if there is one."""
        return next((run.outdated_by for run in self._runs.values() if run.outdated_by), "")
