"""What the worked notebooks need besides the statistics: made-up data, pictures and phrases.

Examples
--------
>>> from analysis import teaching
>>> teaching.listing(["age", "sex", "stage"])
'age, sex and stage'
>>> teaching.format_count(1200, "patient")
'1,200 patients'
"""

from collections.abc import Collection

import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.core.progress import progress
from analysis.inputs.privacy.for_models import disguised_rows
from analysis.inputs.roles.dependence import dependence_signs, number_subjects, repeated_subject
from analysis.inputs.teaching_data import make_camp
from analysis.plots.observed_risk import draw_risk_over_rates
from analysis.plots.pairs import (
    draw_area,
    draw_pair_grid,
    draw_rectangles,
    draw_running_share,
    draw_scores,
    draw_tests,
)
from analysis.plots.ranking import draw_auc_path, draw_gains, draw_pair_losses
from analysis.plots.selection import draw_shares, draw_spread

__all__ = [
    "dependence_signs",
    "disguised_rows",
    "draw_area",
    "draw_auc_path",
    "draw_gains",
    "draw_pair_grid",
    "draw_pair_losses",
    "draw_rectangles",
    "draw_risk_over_rates",
    "draw_running_share",
    "draw_scores",
    "draw_shares",
    "draw_spread",
    "draw_tests",
    "find_subjects",
    "format_count",
    "listing",
    "make_camp",
    "progress",
]


def find_subjects(
    data: pd.DataFrame, outcome: str, predictors: Collection[str], advice: str
) -> pd.Series | None:
    """Find the identifier that shows several rows to be one subject's.

    Parameters
    ----------
    data : DataFrame
    outcome : str
    predictors : collection of str
        Columns that cannot be the identifier.
    advice : str
        What to tell the user if a column may or may not be one.

    Returns
    -------
    Series or None
        Each row's subject as a number, under the identifier's name.

    Examples
    --------
    >>> import analysis as an
    >>> an.teaching.find_subjects(an.load_example("admissions"), "admit", ["gpa"], "") is None
    True
    """
    name = repeated_subject(data, predictors, outcome, advice)
    return None if name is None else pd.Series(number_subjects(data[name]), data.index, name=name)
