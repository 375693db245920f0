"""What the reports on a user's own file share."""

import re
import warnings
from typing import Any, ClassVar

import pandas as pd

from analysis.core.errors import AnalysisWarning, DataError
from analysis.inputs.read_options import ReadOptions
from analysis.inputs.readers import DataFile
from analysis.reporting.notebook.cells import CellLog
from analysis.reporting.report import Report

NOT_FROM_A_FILE = "Data made in the notebook"


class TemplateReport(Report):
    """A report whose methods put the results of a template's cells into words."""

    template: ClassVar[str]

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace, self.template)
        # The opening cell uses no parameter, so it need not be run again when one changes.
        self._cells = CellLog()

    def _check(self) -> None:
        """Leave it to the cells, which may derive the columns that the settings name."""

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords of ``read_data`` that the parameters give."""
        return self._reading_of(self._parameters().file, self._parameters().reading())

    def _reading_of(self, path: Any, options: dict[str, Any]) -> dict[str, Any]:
        self._cells.outdate_later("the data")
        # The reader's notes are written into the page, so its warning would say them twice.
        warnings.filterwarnings("ignore", re.escape(f"{path.name}: "), AnalysisWarning)
        return options

    def _await_sections(self, *names: str) -> None:
        """Keep these settings out of the record until their sections are shown."""
        for name in names:
            self._amend(name, unused=[name])

    def _source_of(self, data: pd.DataFrame) -> DataFile:
        """Register a frame under the file that it really came from."""
        if not isinstance(data, pd.DataFrame):
            raise DataError(f"The report needs a DataFrame, not {type(data).__name__}.")
        source = DataFile.behind(data)
        self._register(data, source.path or NOT_FROM_A_FILE, source.shape or data.shape)
        return source

    def _main_source(self, data: pd.DataFrame) -> DataFile:
        """Register the report's main frame, and make the recorded settings true to it."""
        source = self._source_of(data)
        options = {name: value for name, value in source.options.items() if name != "codebook"}
        if source.path is None:
            self._amend("data", unused=("file", *ReadOptions.model_fields))
        else:
            read = ReadOptions.model_validate(options)
            used = {name: value for name, value in read if name != "codebook"}
            self._amend("data", used | {"file": source.path})
        return source
