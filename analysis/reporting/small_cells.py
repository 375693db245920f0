"""Hiding a report's small counts, as ``min_cell`` asks. Without it, tables pass unchanged."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.cutoffs.measures import CELLS
from analysis.inputs.privacy.cells import has_small_cell, hidden_rows, suppression_note


def blanked(table: pd.DataFrame, rows: Bools, columns: list[str]) -> pd.DataFrame:
    """Blank some cells, keeping whole numbers whole."""
    whole = {name: "Int64" for name in columns if table[name].dtype.kind == "i"}
    table = table.astype(whole)
    table.loc[rows, columns] = np.nan
    return table


def hide_gaps(table: pd.DataFrame, least: int | None) -> tuple[pd.DataFrame, str]:
    """Protect a table of missing values. Also give the words to add to its note."""
    if least is None:
        return table, ""
    counts = table[["missing", "only_gap"]].to_numpy()
    small = has_small_cell(np.column_stack([counts, np.diff(counts[:, ::-1])]), least)
    # A percentage would give the size of the file, and so the number left out.
    table = blanked(table.drop(columns="percent"), small, ["missing", "only_gap"])
    return table, f" {suppression_note(least)}" if small.any() else ""


def hide_groups(table: pd.DataFrame, least: int | None) -> tuple[pd.DataFrame, str]:
    """Protect a table that parts all the records into groups, with ``n`` and ``events``."""
    if least is None:
        return table, ""
    totals, cells = hidden_rows(
        np.column_stack([table["events"], table["n"] - table["events"]]), least
    )
    table = blanked(blanked(table, totals, ["n"]), cells, [name for name in table if name != "n"])
    return table, suppression_note(least) if cells.any() else ""


def can_show_cutoffs(curve: RocCurve, thresholds: Collection[Any], least: int | None) -> Bools:
    """Mark the cut-offs that have no small cell. Any measure of the others would give it away."""
    if least is None or not len(thresholds):
        return np.ones(len(thresholds), dtype=bool)
    sample = curve.sample
    unweighted = replace(sample, sampling=replace(sample.sampling, weights=None))
    cells = RocCurve(unweighted, curve.name).at(list(thresholds))[list(CELLS)]
    return ~has_small_cell(cells.to_numpy(dtype=float), least)


def withheld_cutoffs(least: int | None) -> str:
    """Explain why a table lacks some cut-offs."""
    return f"A cut-off is left out if its two-by-two table has a count under {least}."
