import pandas as pd
import pytest

from analysis.inputs.codebook.stray_words import stray_words

MEASURED = [f"{20 + i / 4}" for i in range(30)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*MEASURED, None, "<5"], "'<5' (row 31)"),
        ([*MEASURED, *["n.d."] * 60], "'n.d.' (rows 30, 31"),
        ([*MEASURED, "12,5"], "'12,5' (row 30)"),
        (["0", "1"] * 20 + ["unknown"], "'unknown' (row 40)"),
        (["1"] * 20 + ["l"], "'l' (row 20)"),
        (["1", "2", "3"] * 20 + ["2a"], "'2a' (row 60)"),
        (MEASURED, "numbers as text"),
        (["$5", "7"], "numbers as text"),
    ],
)
def test_numbers_with_words_are_no_category(cells, message):
    assert message in stray_words(pd.Series(cells, name="x"))


@pytest.mark.parametrize(
    "values",
    [
        pd.Series(["None", "Mild", "Severe"]),
        pd.Series(["0", "1", "2", "3+"] * 10),
        pd.Series(["0", "1-5", "6-10", "none"] * 10),
        pd.Series(["01", "02", "03"]),
        pd.Series([*MEASURED, "<5"], dtype="category"),
        pd.Series([True, False, None]),
        pd.Series([None, None]),
        pd.Series([1.5, 2.5]),
    ],
)
def test_true_categories_pass(values):
    assert stray_words(values) is None


def test_certain_dates_held_as_text_are_not_called_uncertain():
    assert "pandas.to_datetime" in stray_words(pd.Series(["2020-03-05", "2021-01-31"], name="day"))
