"""The outcome ``cbind(events, non_events)``, which is read as a row for each, with a frequency."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.errors import FormulaError, SettingError
from analysis.inputs.columns import Column, as_weights, get_column
from analysis.inputs.formulas.arithmetic import Evaluator
from analysis.inputs.formulas.expressions import (
    TOKEN,
    columns_in,
    parse_expression,
    tidy,
)
from analysis.inputs.survey import Survey
from analysis.inputs.survey_design import WholeSample


@dataclass(frozen=True)
class CountedOutcome:
    """The two counts, each a column or arithmetic on columns, as tidy formula text."""

    events: str
    non_events: str

    @classmethod
    def starting(cls, text: str) -> "tuple[CountedOutcome, str] | None":
        """Read the ``cbind`` with which a formula or a name starts, if any. Also give the rest."""
        if not isinstance(text, str) or not text.lstrip().startswith("cbind"):
            return None
        tokens = list(TOKEN.finditer(text))
        if tokens[0]["function"] != "cbind":
            return None
        depth, commas = 0, []
        for position, token in enumerate(tokens[1:], 1):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 1 and token[0] == ",":
                commas.append(position)
            if depth == 0 and len(commas) == 1:
                sides = tidy(tokens[2 : commas[0]]), tidy(tokens[commas[0] + 1 : position])
                if all(sides) and sides[0] != sides[1]:
                    return cls(*sides), text[token.end() :]
            if depth == 0:
                break
        raise FormulaError(f"Cannot read {text!r}. Write two counts, as in cbind(dead, n - dead).")

    @classmethod
    def named(cls, outcome: str) -> "CountedOutcome | None":
        """Give the counts for which an outcome's name stands, or None for an ordinary column."""
        try:
            found = cls.starting(outcome)
        except FormulaError:
            return None
        return found[0] if found and found[0].name == outcome else None

    @property
    def name(self) -> str:
        """The header of the outcome's column, once it is written out."""
        return f"cbind({self.events}, {self.non_events})"

    @property
    def frequency(self) -> str:
        """The header of the frequencies."""
        return f"count in {self.name}"

    @property
    def columns(self) -> list[str]:
        """The headers that the counts read."""
        sides = self.events, self.non_events
        return [name for side in sides for name in columns_in(parse_expression(side))]

    def write_out(
        self, data: pd.DataFrame, sampling: Mapping[str, Column]
    ) -> tuple[pd.DataFrame, dict[str, Column], Ints]:
        """Give a row for each count above 0, the sampling columns to match, and each row's source.

        A row that has nobody, or lacks a count, stays as one row with no outcome.
        """
        if sampling.get("frequency") is not None:
            raise SettingError(f"{self.name} gives the frequencies, so leave out frequency.")
        sides, evaluator = [self.events, self.non_events], Evaluator(self.name, data, {})
        values = (evaluator.values(parse_expression(side)).rename(side) for side in sides)
        counts = np.column_stack([as_weights(own, whole=True) for own in values])
        empty = ~(counts.sum(axis=1) > 0)
        counts[empty] = 1, 0
        source, side = np.nonzero(counts)
        outcome = pd.Categorical.from_codes(np.where(empty[source], -1, side), sides)
        rows = data.iloc[source].assign(
            **{self.name: outcome, self.frequency: counts[source, side]}
        )

        def on_rows(given: Column, role: str = "survey's column") -> Column:
            if isinstance(given, Survey):
                return given.with_columns(on_rows)
            if given is None or isinstance(given, str | WholeSample):
                return given
            return get_column(given, data, role).iloc[source]

        matched = {role: on_rows(given, role) for role, given in sampling.items()}
        return rows, matched | {"frequency": self.frequency}, source
