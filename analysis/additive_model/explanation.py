"""Why a row got its risk."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.additive_model.predictor import AdditivePredictor
from analysis.core.checks import check_count
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError, unknown
from analysis.core.formatting import format_count, format_percent
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.outcome import Outcome, value_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Printing shows this many rows, and this many terms for one row or for each of several.
SHOWN_ROWS, SHOWN_TERMS, SHOWN_TERMS_EACH = 5, 10, 3


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Result):
    """Each row's log odds, split exactly into a baseline and a contribution from each term.

    Attributes
    ----------
    baseline : float
        The mean log odds of the training rows.
    contributions : DataFrame
        A row for each row explained and a column for each term, in log odds.
    risks : Series
    """

    baseline: float
    contributions: pd.DataFrame
    risks: pd.Series
    outcome: Outcome
    # The rows' own values, and the columns that each term reads.
    columns: pd.DataFrame
    reads: tuple[tuple[str, ...], ...]

    def to_frame(self) -> pd.DataFrame:
        """Give ``row, term, value, contribution, odds_ratio``, from each row's largest down."""
        return self._long(len(self.risks), len(self.reads))

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {"Baseline risk": format_percent(expit(self.baseline))}
        if len(self.risks) == 1:
            facts["This row's risk"] = format_percent(self.risks.iloc[0])
            table = self._long(1, SHOWN_TERMS).drop(columns="row").set_index("term")
        else:
            facts["Rows"] = format_count(len(self.risks))
            table = self._long(SHOWN_ROWS, SHOWN_TERMS_EACH).set_index(["row", "term"])
        notes = [
            "A contribution is in log odds, against the average training row. It shows how the "
            "model reached the risk, and not what changing the value would do."
        ]
        if len(table) < self.contributions.size:
            notes.append("Only the largest are shown here. to_frame() gives them all.")
        return Summary(f"Why this risk of {self._event}", facts, table, notes)

    def plot(self, row: object = None, most: int = 10, ax: "Axes | None" = None) -> "Axes":
        """Draw the steps from the baseline to one row's risk.

        Parameters
        ----------
        row : optional
            The row's label. By default, the first row.
        most : int
            The number of terms to name. The others are summed.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.additive import draw_explanation

        check_count("most", most)
        labels = list(self.risks.index)
        if not labels or (row is not None and row not in labels):
            raise SettingError(unknown("row", row, labels))
        place = 0 if row is None else labels.index(row)
        parts = self.contributions.iloc[place].to_numpy()
        order = np.argsort(-np.abs(parts), kind="stable")
        steps = [
            ([self._stated(name, place) for name in self.reads[term]], parts[term])
            for term in order[:most]
        ]
        if len(rest := order[most:]):
            steps.append(([format_count(len(rest), "other term")], parts[rest].sum()))
        return draw_explanation(steps, self.baseline, f"Probability that {self._event}", ax)

    @property
    def _event(self) -> str:
        return f"{self.outcome.name} = {self.outcome.event}"

    def _long(self, n_rows: int, n_terms: int) -> pd.DataFrame:
        parts = self.contributions.to_numpy()[:n_rows]
        order = np.argsort(-np.abs(parts), axis=1, kind="stable")[:, :n_terms]
        words = {name: _words(values.iloc[:n_rows]) for name, values in self.columns.items()}
        rows, terms = np.repeat(np.arange(len(parts)), order.shape[1]), order.ravel()
        values = [
            " × ".join(words[name][row] for name in self.reads[term])
            for row, term in zip(rows, terms, strict=True)
        ]
        return pd.DataFrame(
            {
                "row": self.risks.index[rows].to_flat_index(),
                "term": self.contributions.columns[terms],
                "value": pd.array(values, dtype="str"),
                "contribution": parts[rows, terms],
                "odds_ratio": np.exp(parts[rows, terms]),
            }
        )

    def _stated(self, column: str, place: int) -> str:
        return f"{column} = {_words(self.columns[column].iloc[[place]])[0]}"


def explain(predictor: AdditivePredictor, columns: pd.DataFrame, outcome: Outcome) -> Explanation:
    """Split the log odds of some rows among the terms."""
    effects, parts = predictor.effects[1:], predictor.contributions(columns)
    names = pd.Index([effect.name for effect in effects], name="term", dtype="str")
    return Explanation(
        float(predictor.effects[0].values),
        pd.DataFrame(parts[:, 1:], columns.index, names),
        pd.Series(expit(predictor.log_odds(columns)), columns.index, name="risk"),
        outcome,
        columns,
        tuple(effect.columns for effect in effects),
    )


def _words(values: pd.Series) -> list[str]:
    """Write each value briefly, and a gap as its code if it has one."""
    is_float = values.dtype == np.float64
    codes = gap_codes(values.to_numpy()) if is_float else np.full(len(values), np.nan)
    words = []
    for value, is_gap, code in zip(values, values.isna(), codes, strict=True):
        if is_gap:
            words.append("(missing)" if np.isnan(code) else f"(code {value_label(code)})")
        elif isinstance(value, float) and not value.is_integer():
            words.append(f"{value:.6g}")
        else:
            words.append(value_label(value).removesuffix(" 00:00:00"))
    return words
