"""Where the bins fall, and their weights of evidence."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import analysis as an
from analysis.scorecards.edges import candidate_edges, roundest


def ranges(card, column):
    table = card.woe(column)
    return table[~table["bin"].str.match("missing|code")]


def test_evidence_of_fixed_bins_is_that_of_a_cross_table(loans):
    edges = [25_000, 40_000, 60_000]
    table = an.scorecard("bad ~ .", loans, bins={"income": edges}).woe("income")
    cut = pd.cut(loans["income"], [-np.inf, *edges, np.inf], right=False)
    counts = pd.crosstab(cut.cat.add_categories("gap").fillna("gap"), loans["bad"])
    good, bad = (counts / counts.sum()).to_numpy().T
    assert table["bin"].tolist() == [
        *("under 25,000", "25,000 to under 40,000", "40,000 to under 60,000", "60,000 or more"),
        "missing",
    ]
    assert table["events"].tolist() == counts[1].tolist()
    assert table["n"].tolist() == counts.sum(axis=1).tolist()
    np.testing.assert_allclose(table["woe"], np.log(good / bad), rtol=1e-12)
    np.testing.assert_allclose(table["iv"], (good - bad) * np.log(good / bad), rtol=1e-12)


def test_evidence_of_fixed_bins_is_optbinnings():
    # From optbinning 1.0.0, with these edges as its fixed user_splits.
    card = an.scorecard("admit ~ .", an.load_example("admissions"), bins={"gpa": [3, 3.4, 3.8]})
    np.testing.assert_allclose(
        card.woe("gpa")["woe"], [0.477908809, 0.468246898, -0.378867796, -0.443701085], atol=1e-8
    )
    assert card.information_value().loc["gpa", "iv"] == pytest.approx(0.186808067, abs=1e-8)


def test_a_bin_with_one_outcome_or_no_rows_has_finite_evidence():
    data = pd.DataFrame({"x": np.arange(100), "y": [0] * 20 + [0, 1] * 40})
    table = an.scorecard("y ~ x", data, bins={"x": [20, 500]}).woe("x")
    np.testing.assert_allclose(table["woe"], [np.log(20.5 / 60 / (0.5 / 40)), np.log(40 / 60), 0])


def test_shapes_follow_the_data_unless_the_user_says_otherwise(card, loans):
    assert ranges(card, "income")["woe"].is_monotonic_increasing
    steps = np.sign(np.diff(ranges(card, "age")["woe"]))
    assert (steps[0], steps[-1], (np.diff(steps) != 0).sum()) == (1, -1, 1)
    forced = an.scorecard("bad ~ .", loans, monotone={"age": "up"})
    assert len(forced.woe("age")) > 1
    assert forced.woe("age")["points"].is_monotonic_decreasing
    assert forced.woe("age")["woe"].is_monotonic_decreasing


def test_a_direction_holds_for_bins_set_by_hand(loans):
    edges = [25, 35, 45, 55, 65, 75, 200]
    table = an.scorecard("bad ~ .", loans, monotone={"age": "up"}, bins={"age": edges}).woe("age")
    assert len(table) == 8
    assert table["points"].is_monotonic_decreasing
    assert table["points"].nunique() > 1


def test_points_never_go_against_the_evidence(card):
    for _, table in card.woe().groupby("predictor"):
        assert table.sort_values("woe")["points"].is_monotonic_increasing


@pytest.mark.parametrize("most", [2, 3, 8])
def test_the_limit_on_bins_counts_gaps_and_codes(loans, most):
    data = pd.concat([loans] * 5, ignore_index=True)
    data.loc[:300, "months"] = np.nan
    card = an.scorecard("bad ~ .", data, max_bins=most, groups=False)
    assert card.information_value()["bins"].max() == most
    assert card.to_frame().groupby("predictor").size().max() == most


def test_no_range_is_smaller_than_asked(loans):
    card = an.scorecard("bad ~ .", loans, min_share=0.15)
    assert min(ranges(card, name)["share"].min() for name in card.headers) >= 0.15


def test_a_code_has_its_own_bin_however_it_is_known(card, loans, tmp_path):
    table = card.woe("months").set_index("bin")
    assert table.loc["code -999", "n"] == (loans["months"] == -999).sum()
    assert any(note.code == "special-code" for note in card.notes)
    loans.to_csv(tmp_path / "loans.csv", index=False)
    with pytest.warns(an.AnalysisWarning, match="-999"):
        from_file = an.scorecard("bad ~ .", an.read_data(tmp_path / "loans.csv"))
    assert from_file.woe("months").equals(card.woe("months"))
    assert from_file.total(loans).equals(card.total(loans))
    declared = an.scorecard("bad ~ .", loans, special={"months": [0, -999]}).woe("months")
    assert declared["bin"].tolist()[-2:] == ["code -999", "code 0"]
    as_amount = an.scorecard("bad ~ .", loans, special={"months": []}).woe("months")
    assert not as_amount["bin"].str.contains("code").any()


def test_a_code_that_training_never_had_is_a_gap(loans):
    card = an.scorecard("bad ~ .", loans, special={"income": [-1]})
    totals = card.total(loans.iloc[[0, 0]].assign(income=[-1, np.nan]))
    assert totals.iloc[0] == totals.iloc[1]


def test_rare_levels_are_pooled_and_never_named(loans, tmp_path):
    data = loans.copy()
    data.loc[:19, "home"] = [f"secret {number}" for number in range(20)]
    card = an.scorecard("bad ~ .", data)
    card.save(tmp_path / "card.json")
    assert "secret" not in (tmp_path / "card.json").read_text() + str(card)
    table = card.woe("home")
    pool = table.loc[table["bin"].str.contains("any other level"), "points"].item()
    new = data.head(2).assign(home=["secret 3", "castle"])
    assert card.points(new)["home"].tolist() == [pool, pool]
    assert card.predict(new)["note"].str.contains("home has a rare or unseen level").all()


@pytest.mark.parametrize("rule", ["average", "riskiest"])
def test_what_training_never_saw_follows_the_rule(loans, rule):
    card = an.scorecard("bad ~ .", loans, unseen=rule)
    new = loans.head(1).assign(home="castle", age=np.nan)
    for name in ("home", "age"):
        table = card.woe(name)
        assert card.points(new)[name].item() == (0 if rule == "average" else table["points"].min())
        assert name in card.predict(new)["note"].item()
    assert card.woe("age", loans.assign(age=np.nan))["share"].tolist()[-1] == 1


def test_a_risk_score_puts_what_it_never_saw_nearest_to_the_average(loans):
    card = an.scorecard("bad ~ .", loans, max_points=9, bins={"age": [25, 33, 60, 68]})
    printed = card.to_frame().query("predictor == 'age'")
    points = printed.loc[printed["bin"].str.endswith("(or missing)"), "points"].item()
    assert card.points(loans.head(1).assign(age=np.nan))["age"].item() == points
    table = card.woe("age")
    assert points == table.loc[table["woe"].abs().idxmin(), "points"]


def test_groups_set_by_hand_stay_and_the_rest_are_pooled(loans):
    table = an.scorecard("bad ~ .", loans, bins={"home": [["own", "boat"], "Rent"]}).woe("home")
    assert table["bin"].tolist() == ["own, boat", "rent", "any other level"]
    assert table["n"].iloc[-1] == (loans["home"] == "family").sum()


def test_an_ordered_category_keeps_its_order(loans):
    names = ["low", "middle", "high", "top"]
    data = loans.assign(band=pd.qcut(loans["income"], 4, labels=names))
    table = an.scorecard("bad ~ band", data, monotone={"band": "down"}).woe("band")
    assert table["bin"].tolist() == [*names, "missing"]


def test_dates_are_cut_and_named_as_dates():
    rng = np.random.default_rng(0)
    days = rng.integers(0, 1000, 2000)
    opened = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    data = pd.DataFrame({"opened": opened, "y": rng.random(2000) < expit(days / 300 - 2)})
    table = an.scorecard("y ~ opened", data, bins={"opened": ["2021-01-01"]}).woe()
    assert table["bin"].tolist() == ["before 2021-01-01", "2021-01-01 or later"]
    assert table["n"].iloc[0] == (days < 366).sum()
    assert an.scorecard("y ~ opened", data).woe()["bin"].str.contains(r"20\d\d-\d\d-\d\d").all()


def test_a_date_that_means_never_is_binned():
    dates = np.repeat(np.array(["2020-01-01", "9999-12-31"], "M8[s]"), 50)
    data = pd.DataFrame({"closed": dates, "y": np.arange(100) % 50 < np.repeat([40, 10], 50)})
    assert an.scorecard("y ~ closed", data).woe()["events"].tolist() == [40, 10]


@pytest.mark.parametrize(
    ("low", "high", "edge"),
    [(2, 3, 3), (0, 1, 1), (29_412, 31_870, 30_000), (0.2, 0.3, 0.3), (-0.7, 0.2, 0), (41, 47, 45)],
)
def test_an_edge_is_the_roundest_number_that_fits(low, high, edge):
    assert roundest(np.array([low], float), np.array([high], float)).item() == edge


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1, 1e15, 1e300])
@pytest.mark.parametrize("centre", [0, 1e6])
def test_candidate_edges_part_the_values_at_any_scale(scale, centre):
    values = np.unique((centre + np.random.default_rng(0).normal(size=500)) * scale)
    edges = candidate_edges(values, np.ones(len(values)))
    assert len(edges) > 15
    assert np.bincount(edges.searchsorted(values, "right"), minlength=len(edges) + 1).min() > 0


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"bins": {"age": [40, 30]}}, "must increase"),
        ({"bins": {"age": ["young"]}}, "values like its own"),
        ({"bins": {"home": [["own"], ["own", "rent"]]}}, "no other one has"),
        ({"bins": {"home": [["castle"]]}}, "castle"),
        ({"bins": {"agee": [30]}}, "agee"),
        ({"bins": [30]}, "by column"),
        ({"bins": {"age": 4}}, "list of edges"),
        ({"special": {"home": [1]}}, "is a category"),
        ({"monotone": {"home": "up"}}, "no order"),
        ({"monotone": {"age": "ascending"}}, "ascending"),
        ({"pdo": -20}, "max_points"),
        ({"pdo": 0.01}, "too coarse"),
        ({"odds": "50:1"}, "odds must be a number"),
        ({"points": float("nan")}, "points must be a number"),
        ({"max_points": 5, "pdo": 2}, "Leave out points"),
        ({"max_bins": 1}, "max_bins"),
        ({"min_share": 5}, "min_share"),
        ({"unseen": "drop"}, "drop"),
    ],
)
def test_a_bad_setting_is_refused_by_name(loans, given, words):
    with pytest.raises(an.AnalysisError, match=words):
        an.scorecard("bad ~ .", loans.head(300), **given)


@pytest.mark.parametrize("terms", ["age * home", "log(income)", "ns(age, 3)"])
def test_a_derived_term_is_refused(loans, terms):
    with pytest.raises(an.AnalysisError, match="bins each column by itself"):
        an.scorecard(f"bad ~ {terms}", loans.head(300))
