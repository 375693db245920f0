import numpy as np
import pandas as pd
import pytest

import analysis as an


@pytest.mark.parametrize(("share", "rows"), [(0.2, 80), (0.3, 120), (0.4, 160)])
def test_both_sides_have_the_same_rate_and_keep_their_order(admissions, share, rows):
    train, test = an.split(admissions, stratify="admit", test_size=share)
    assert len(test) == rows
    assert abs(test["admit"].sum() - 127 * share) < 1
    assert train.index.is_monotonic_increasing
    pd.testing.assert_frame_equal(pd.concat([train, test]).sort_index(), admissions)


def test_the_seed_decides(admissions):
    first, again, other = (an.split(admissions, "admit", seed=s)[1] for s in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_gaps_single_values_and_repeated_labels_lose_no_row():
    data = pd.DataFrame({"y": ["a", "b"] * 20 + [None] * 10 + ["c"]}, index=[0] * 51)
    train, test = an.split(data, "y", 0.2)
    assert (len(train), len(test), test["y"].isna().sum()) == (41, 10, 2)


def test_groups_stay_on_one_side(trap):
    data = trap("23")
    train, test = an.split(data, "y", groups="subject")
    assert not set(train["subject"]) & set(test["subject"])
    assert test["subject"].nunique() == 9
    assert test["y"].mean() == pytest.approx(data["y"].mean(), abs=0.06)


def test_frequencies_divide_people(trap):
    data = trap("11")
    train, test = an.split(data, "y", frequency="count")
    assert test["count"].sum() == 42
    assert train["count"].add(test["count"], fill_value=0).tolist() == data["count"].tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stratify": "admt"}, "Did you mean 'admit'"),
        ({"test_size": 30}, "between 0 and 1"),
        ({"test_size": 0.001}, "too few"),
        ({"stratify": np.arange(400)}, "few values"),
        ({"groups": [None] + [1] * 399}, "missing in row 0"),
        ({"frequency": np.ones(400)}, "must name a column"),
    ],
)
def test_bad_settings_are_named(admissions, settings, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.split(admissions, **settings)


def test_an_empty_frame_is_refused(admissions):
    with pytest.raises(an.AnalysisError, match="too few"):
        an.split(admissions.iloc[:0], "admit")
