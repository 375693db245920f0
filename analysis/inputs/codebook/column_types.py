"""Deciding whether each column holds numbers, dates or text, and where its gaps are."""

import pandas as pd

from analysis.inputs.codebook.tables import type_table
from analysis.inputs.files.table import Table
from analysis.inputs.read_options import ReadOptions


def type_columns(table: Table, options: ReadOptions) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give the frame, and a remark on each column that was not read just as it was written."""
    typed = type_table(table, options, {})
    return typed.data, typed.remarks
