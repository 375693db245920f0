"""Columns as periods in the order of time."""

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.inputs.periods import periods_of


@pytest.mark.parametrize(
    "labels",
    [
        ["2023-11", "2023-12", "2024-01"],
        ["Q4 2023", "Q1 2024", "Q2 2024"],
        ["Nov 2023", "Dec 2023", "Feb 2024"],
        ["Dec-23", "Jan-24", "Apr-24"],
        ["wave 2", "wave 9", "wave 10"],
        ["11/2023", "12/2023", "01/2024"],
        ["March", "April", "August"],
        [9, 10, 11],
    ],
)
def test_labels_are_put_in_the_order_of_time(labels):
    periods = periods_of(pd.Series([*labels[::-1], None], name="when"))
    assert list(periods.cat.categories) == list(map(str, labels))
    assert periods.isna().tolist() == [False, False, False, True]


@pytest.mark.parametrize(("n_rows", "first"), [(500, "2023"), (2000, "2023 Q1"), (6000, "2023-01")])
def test_dates_are_cut_as_finely_as_the_rows_allow(n_rows, first):
    dates = pd.Series(
        pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(n_rows) * 7 % 730, "D")
    )
    assert periods_of(dates).cat.categories[0] == first
    assert periods_of(dates.dt.strftime("%Y%m%d").astype(int)).equals(periods_of(dates))


def test_labels_with_no_order_are_refused():
    with pytest.raises(an.AnalysisError, match="do not show their order"):
        periods_of(pd.Series(["before", "after"], name="when"))
