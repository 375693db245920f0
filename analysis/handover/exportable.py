"""The methods by which any model is written out for other programs and for people."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.core.checks import check_fraction
from analysis.core.errors import SettingError
from analysis.core.files import write_outputs

if TYPE_CHECKING:
    from analysis.handover.calculator.widget import Calculator
    from analysis.handover.code.program import Program
    from analysis.handover.nomogram.result import Nomogram
    from analysis.handover.plain_model import PlainModel


class Exportable:
    """Whatever lowers to plain terms."""

    @abstractmethod
    def plain_model(self, *, name_rare_levels: bool = False) -> "PlainModel":
        """Give the plain terms with what is needed to read a row."""

    def to_sql(
        self,
        table: str | Sequence[str] = "data",
        dialect: str = "sqlite",
        *,
        keep: Sequence[str] | None = None,
        name_rare_levels: bool | pd.DataFrame = False,
        complete_rows_only: bool = False,
    ) -> str:
        """Write one SELECT that adds ``probability`` to a table, and ``points`` for a scorecard.

        A row for which ``predict`` has no risk gets NULL.

        Parameters
        ----------
        table : str or sequence of str
            Such as ``"loans"``, ``"risk.loans"`` or ``("risk", "loans")``.
        dialect : {"sqlite", "duckdb", "postgresql", "sqlserver"}
        keep : sequence of str, optional
            The table's columns to select with the result. By default, all.
        name_rare_levels : bool or DataFrame
            Allow levels that fewer than five subjects hold to be written. A loaded model does not
            know them, so give it the data that it was fitted to.
        complete_rows_only : bool
            For a model that imputes: give no risk for a row with a gap.

        Returns
        -------
        str

        Examples
        --------
        >>> import sqlite3
        >>> import pandas as pd
        >>> import analysis as an
        >>> data, database = an.load_example("admissions"), sqlite3.connect(":memory:")
        >>> _ = data.to_sql("applicants", database)
        >>> query = an.logistic("admit ~ gre + gpa + factor(rank)", data).to_sql("applicants")
        >>> round(float(pd.read_sql(query, database)["probability"].mean()), 4)
        0.3175
        """
        from analysis.handover.code.sql import write_sql

        return write_sql(self._program(name_rare_levels, complete_rows_only), table, dialect, keep)

    def to_sas(
        self,
        table: str = "people",
        out: str = "scored",
        *,
        name_rare_levels: bool | pd.DataFrame = False,
        complete_rows_only: bool = False,
    ) -> str:
        """Write a SAS DATA step that adds ``probability``, and a note where there is none.

        Parameters
        ----------
        table, out : str
            The data sets that it reads and writes.
        name_rare_levels, complete_rows_only
            As for ``to_sql``.

        Returns
        -------
        str

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gre + gpa", an.load_example("admissions"))
        >>> model.to_sas("work.applicants").splitlines()[1:3]
        ['data scored;', '  set work.applicants;']
        """
        from analysis.handover.code.sas import write_sas

        return write_sas(self._program(name_rare_levels, complete_rows_only), table, out)

    def to_excel(
        self,
        path: str | Path,
        *,
        name_rare_levels: bool | pd.DataFrame = False,
        complete_rows_only: bool = False,
    ) -> None:
        """Write a workbook with the model's tables, or its card, and live formulas that use them.

        Parameters
        ----------
        path : str or Path
            A file that was edited is never replaced.
        name_rare_levels, complete_rows_only
            As for ``to_sql``.

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gre + gpa", an.load_example("admissions"))
        >>> model.to_excel("admissions.xlsx")  # doctest: +SKIP
        """
        from analysis.handover.code.spreadsheet import write_spreadsheet

        if Path(path).suffix.lower() != ".xlsx":
            raise SettingError(f"A workbook's name must end in .xlsx, unlike {path}.")
        program = self._program(name_rare_levels, complete_rows_only)
        write_outputs({Path(path): partial(write_spreadsheet, program)})

    def calculator(self, level: float = 0.95, *, name_rare_levels: bool = False) -> "Calculator":
        """Make a form that gives one person's risk, its interval and what drives it.

        Parameters
        ----------
        level : float
        name_rare_levels : bool
            Offer the levels that fewer than five subjects have by name, not as placeholders.

        Returns
        -------
        Calculator
            It works in a notebook, and its ``save`` writes a page that needs no Python or network.

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gre + factor(rank)", an.load_example("admissions"))
        >>> model.calculator().to_frame()["values"].tolist()
        ['about 200 to 800', '1, 2, 3, 4']
        """
        from analysis.handover.calculator.widget import Calculator

        check_fraction("level", level)
        return Calculator(self.plain_model(name_rare_levels=name_rare_levels), level)

    def nomogram(
        self, at: Mapping[str, Any] | None = None, *, name_rare_levels: bool = False
    ) -> "Nomogram":
        """Lay the model out as scales of points, to be read on paper.

        Parameters
        ----------
        at : dict, optional
            For any number, its lowest and highest value, or all its ticks. Where two numbers
            interact, the values of one at which to draw the other. For a category, some levels.
        name_rare_levels : bool
            As for ``calculator``.

        Returns
        -------
        Nomogram
            With ``plot()``, ``to_frame()``, ``risk(total)`` and ``save(path)``.

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gre + factor(rank)", an.load_example("admissions"))
        >>> float(model.nomogram().to_frame()["points"].max())
        100.0
        """
        from analysis.handover.nomogram.result import nomogram_of

        model = self.plain_model(name_rare_levels=name_rare_levels)
        return nomogram_of(model, {} if at is None else at)

    def _program(self, rare_levels: bool | pd.DataFrame, complete_rows_only: bool) -> "Program":
        from analysis.handover.code.program import write_program

        model = self.plain_model(name_rare_levels=rare_levels is not False)
        rows = None if isinstance(rare_levels, bool) else rare_levels
        return write_program(model, rows, complete_rows_only=complete_rows_only)
