"""A model whose terms were chosen from the data, with the record of the search."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.core.display import Summary
from analysis.core.errors import listing
from analysis.models.recipe import Cite
from analysis.regression.model import LinearModel
from analysis.selection.search import Search

SELECTION_NOTE = (
    "The terms were chosen on these rows, so the p-values are too small, the intervals too narrow "
    "and the apparent AUC too high. Cross-validation and the optimism bootstrap repeat the search."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SelectedModel(LinearModel):
    """A model found by a search.

    Attributes
    ----------
    steps : DataFrame
        What the search did, a row for each step.
    candidates, forced : tuple of str
        Every term that the search was given, and those that it had to keep.
    passed_over : DataFrame
        The candidates that could not enter, with the first such ``step`` and the ``reason``.
    stopped : str
        Why the model has these terms and no more, as a sentence.
    """

    steps: pd.DataFrame
    candidates: tuple[str, ...]
    forced: tuple[str, ...]
    passed_over: pd.DataFrame
    stopped: str

    def describe(self, title: str, cite: Cite) -> list[str]:
        """Write how it was fitted, for a report's methods."""
        training: Any = self.require_training("A description")
        forced = [training.dataset.candidates[term] for term in training.recipe.forced]
        kept = [f"The search for {title} always kept {listing(forced, len(forced))}."]
        return super().describe(title, cite) + (kept if forced else [])

    def summary(self) -> Summary:
        """Gather what printing shows."""
        fitted = super().summary()
        facts = {**fitted.facts, "Candidates": f"{len(self.candidates):,}"}
        if self.forced:
            facts["Forced in"] = listing(self.forced)
        passed = [
            f"Passed over ({reason}): {listing(rows.index, 12)}."
            for reason, rows in self.passed_over.groupby("reason", sort=False)
        ]
        steps = [self.steps.dropna(axis=1, how="all")] if len(self.steps) else []
        return replace(
            fitted,
            facts=facts,
            table=(*steps, *fitted._tables()),
            notes=(self.stopped, *passed, *fitted.notes),
        )


def search_record(search: Search, entered: tuple[int, ...]) -> dict[str, Any]:
    """Give the attributes that every search fills alike."""
    labels = search.encoding.labels
    passed = {labels[t]: why for t, why in search.passed_over.items() if t not in entered}
    index = pd.Index(list(passed), name="term", dtype="str")
    table = pd.DataFrame(list(passed.values()), index=index, columns=["step", "reason"])
    return {
        "candidates": tuple(labels),
        "forced": tuple(labels[term] for term in search.forced),
        "passed_over": table,
    }
