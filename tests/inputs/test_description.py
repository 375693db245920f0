from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.inputs.description import describe, missing_values


def figures(result, variable, group, level=""):
    frame = result.to_frame().query("kind != 'missing'").set_index(["variable", "group", "level"])
    return frame.loc[(variable, group, level)]


def test_figures_agree_with_r(admissions):
    result = describe(admissions, "admit", event=1, categories=["rank"])
    gpa = figures(result, "gpa", "event")[["mean", "sd", "q1", "median", "q3", "smd"]]
    assert list(gpa) == pytest.approx([3.4892125984, 0.3701771483, 3.22, 3.54, 3.755, 0.3894144032])
    top = figures(result, "rank", "event", "1")
    assert (top["n"], top["percent"]) == pytest.approx((33, 100 * 33 / 127))
    table = result.table()
    assert list(table["admit = 1 (n\xa0=\xa0127)"][2:5]) == [
        *("3.49 (0.37)", "3.54 (3.22\xa0to\xa03.75)", "33 (26.0%)")
    ]


def test_frequencies_equal_expanded_rows(smoking):
    counted = smoking.value_counts(dropna=False).reset_index()
    pd.testing.assert_frame_equal(
        describe(counted, "mscd", event=1, frequency="count").to_frame(),
        describe(smoking, "mscd", event=1).to_frame(),
    )
    gaps = missing_values(counted, ["eversmk", "lastage"], frequency="count")
    assert list(gaps["missing"]) == [1964, 0]
    assert gaps["percent"][0] == pytest.approx(100 * 1964 / 13648)


def test_weights_move_estimates_but_not_counts(admissions):
    result = describe(admissions, "admit", event=1, weights="rank")
    gpa = figures(result, "gpa", "all")
    assert (gpa["n"], gpa["mean"]) == pytest.approx((400, 3.38160965795))
    assert gpa["median"] == np.median(admissions["gpa"].repeat(admissions["rank"]))
    rescaled = describe(
        admissions, "admit", ["gre", "gpa"], event=1, weights=admissions["rank"] / 8
    )
    pd.testing.assert_frame_equal(rescaled.to_frame(), result.to_frame())


def test_gaps_that_alone_cost_a_row():
    data = pd.DataFrame({"a": [1, None, None, 4], "b": ["x", None, "y", "z"]})
    assert missing_values(data)[["missing", "only_gap"]].to_numpy().tolist() == [[2, 1], [1, 0]]


def test_no_individual_is_shown():
    data = pd.DataFrame(
        {
            "y": [1] + [0] * 39,
            "income": [987.0, *np.linspace(10, 50, 39)],
            "rare": [654.0, 321.0, 111.0, *[np.nan] * 37],
            "name": [f"Person {i}" for i in range(40)],
        }
    )
    result = describe(data, "y", event=1)
    assert set(result.to_frame()["group"]) == {"all"}
    assert not any(secret in repr(result) for secret in ("987", "321", "Person"))


def test_a_long_tail_of_levels_is_pooled():
    data = pd.DataFrame({"y": [0, 1] * 400, "site": [f"s{i // 40}" for i in range(800)]})
    assert figures(describe(data, "y", event=1), "site", "all", "6 other levels")["n"] == 240


def test_describe_by_several_groups_or_none(admissions):
    found = an.describe(admissions, "rank", ["gpa"]).to_frame().set_index("group")
    by_hand = admissions.groupby("rank")["gpa"].agg(["mean", "std"])
    assert found["mean"].iloc[1:].tolist() == pytest.approx(by_hand["mean"].tolist())
    sizes = [
        abs(a[0] - b[0]) / np.sqrt((a[1] ** 2 + b[1] ** 2) / 2)
        for a, b in combinations(by_hand.to_numpy(), 2)
    ]
    assert found["smd"].iloc[0] == pytest.approx(np.mean(sizes))
    whole = an.describe(admissions)
    assert whole.table().shape[1] == 3
    assert figures(whole, "gre", "all")["mean"] == pytest.approx(587.7)


def test_describe_shows_nothing_of_a_tiny_group(admissions):
    admissions["arm"] = ["secret"] * 2 + [None] * 8 + ["all", "some"] * 195
    result = an.describe(admissions, by="arm")
    assert result.people == {"all": 390, "arm = all": 195, "some": 195}
    assert "secret" not in str(result)
    with pytest.raises(an.AnalysisError, match="Cut a number into ranges"):
        an.describe(admissions, by="gpa")
