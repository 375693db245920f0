import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import analysis as an

FIGURES = ["estimate", "ci_low", "ci_high"]


def test_a_smoker_aged_65_and_the_table_at_a_cutoff_match_r(smoking):
    model = an.logistic("mscd ~ eversmk + ns(lastage, 3)", smoking)
    row = model.predict(pd.DataFrame({"eversmk": [1], "lastage": [65]}))
    assert_allclose(row[FIGURES].iloc[0], [0.1738218845, 0.1616270331, 0.186731907], atol=1e-9)
    table = model.roc().at(threshold=0.1)
    assert list(table.loc[0, ["tp", "fp", "fn", "tn"]]) == [1072, 4518, 247, 5847]


def test_every_row_comes_back_with_an_interval_or_a_reason(trap):
    data = trap("17")
    new = data[data["part"] == "new"]
    table = an.logistic("y ~ x", data[data["part"] == "train"]).predict(new)
    expected = [
        [0.0614618501, 0.0068636702, 0.3829163418],
        [np.nan] * 3,
        [0.9212089160, 0.5399030053, 0.9914887757],
    ]
    assert_allclose(table[FIGURES], expected, atol=1e-9)
    assert table.index.equals(new.index)
    assert table["note"].iloc[1] == "x is missing"


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("ns(age, 3)", [0.2990708251, 0.2623257137, 0.9993258269]),
        ("I(age - mean(age))", [0.2698171319, 0.3980691982, 0.6266186017]),
    ],
)
def test_knots_and_means_stay_those_of_the_training_rows(trap, term, expected):
    data = trap("19")
    model = an.logistic(f"y ~ {term}", data[data["part"] == "train"])
    table = model.predict(pd.DataFrame({"age": [25, 50, 90]}))
    assert_allclose(table["estimate"], expected, atol=1e-9)
    assert ["outside the training range" in note for note in table["note"]] == [True, False, True]


def test_an_unseen_level_or_combination_is_never_scored(applicants):
    known = applicants[
        (applicants["rank"] != 4) & ~((applicants["rank"] == 1) & (applicants["band"] == "high"))
    ]
    new = pd.DataFrame({"rank": [4, 1, 2], "band": "high"})
    table = an.logistic("admit ~ rank * band", known).predict(new)
    cell = known.loc[(known["rank"] == 2) & (known["band"] == "high"), "admit"]
    assert_allclose(table["estimate"], [np.nan, np.nan, cell.mean()])
    assert "not seen" in table["note"][0]
    assert "no such combination" in table["note"][1]


def test_equal_rows_get_equal_bits():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(300, 11))).add_prefix("x").assign(y=rng.random(300) < 0.5)
    model = an.logistic("y ~ . + ns(x0, 3)", data)
    for size in (1, 7, 1031):
        assert set(model.predict(data.iloc[[5] * size])["log_odds"]) == {
            model.predict(data)["log_odds"][5]
        }


def test_a_curve_is_held_out_only_on_rows_that_the_model_has_not_seen(admissions):
    train, test = admissions.iloc[:280], admissions.iloc[280:]
    model = an.logistic("admit ~ gre + gpa + C(rank)", train)
    assert model.roc(test).auc == pytest.approx(0.604938, abs=5e-7)
    for rows, kind in [
        (test, "Held-out"),
        (test.reset_index(drop=True), "Held-out"),
        (train, "Apparent"),
        (admissions, "Apparent"),
    ]:
        assert f"{kind} AUC" in repr(model.roc(rows))


def test_scores_that_saturate_as_probabilities_are_still_ranked(admissions):
    model = an.logistic("admit ~ gpa", admissions)
    assert model.roc(pd.DataFrame({"gpa": [100, 200, 300, 400], "admit": [0, 0, 1, 1]})).auc == 1


@pytest.mark.parametrize("term", ["ns(gre, 3)", "poly(gre, 3)", "rcs(gre, 4)"])
def test_the_written_equation_reproduces_the_predictions(admissions, term):
    model = an.logistic(f"admit ~ gpa + {term}", admissions)
    main, definitions = (
        model.equation().replace("^", "**").split("\nP(")[0],
        model.equation().split("where\n")[1],
    )
    expression = main.removeprefix("log-odds =")
    for name, body in re.findall(r"  (\S.*\]) =\n((?:      .*\n?)+)", definitions):
        expression = expression.replace(name, f"({body.replace('^', '**')})")
    new = pd.DataFrame({"gpa": 3.0, "gre": [100.0, 450, 610, 950]})
    by_hand = eval(f"({expression})", {"max": np.maximum, **new})
    assert_allclose(expit(by_hand), model.predict(new)["estimate"], atol=1e-7)


def test_an_effect_holds_the_other_columns_at_typical_values(applicants):
    model = an.logistic("admit ~ ns(gre, 3) + gpa + rank + band", applicants)
    coded = an.logistic("admit ~ gre + C(rank)", applicants.astype({"rank": int}))
    assert set(coded.effect("gre")["rank"]) == {2}
    table = model.effect("gre", by="rank", at={"band": "low"})
    assert set(table["gpa"]) == {applicants["gpa"].median()}
    assert set(table["band"]) == {"low"}
    assert len(table) == 4 * 101
    assert len(model.plot_effect("gre", by="rank").lines) == 4
    assert [label.get_text() for label in model.plot_effect("band").get_yticklabels()] == [
        "high",
        "low",
    ]


def test_the_forest_plot_shows_reference_levels_and_leaves_out_splines(applicants):
    applicants = applicants.rename(columns={"gpa": "cost_$ vs fee_$"})
    ax = an.logistic(
        "admit ~ ns(gre, 3) + `cost_$ vs fee_$` + band", applicants, reference={"band": "low"}
    ).plot()
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        r"cost_\$ vs fee_\$",
        "band: low (reference)",
        "band: high",
    ]


def test_curves_know_their_clusters_by_label(applicants):
    applicants["school"] = "s" + applicants["school"].astype(str)
    north = applicants["school"] < "s3"
    first, second = (
        an.logistic("admit ~ gpa", applicants[rows], cluster="school") for rows in (north, ~north)
    )
    assert not an.compare_auc(first.roc(), second.roc()).paired
    early = an.logistic("admit ~ gpa", applicants.iloc[:200], cluster="school")
    with pytest.raises(an.AnalysisError, match="cluster"):
        an.compare_auc(early.roc(), early.roc(applicants.iloc[200:]))


@pytest.mark.filterwarnings("error")
def test_an_effect_in_a_wide_model_raises_no_warning():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1000, 110))).add_prefix("x")
    table = an.logistic("y ~ .", data.assign(y=rng.random(1000) < 0.5)).effect("x0")
    assert_allclose(table[data.columns[1:]].iloc[0], data.median()[1:])


def test_typical_values_follow_the_sampling_weights():
    data = pd.DataFrame({"y": [0, 1] * 5, "x": range(10), "z": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]})
    model = an.logistic("y ~ x + z", data.assign(w=[1] * 8 + [20, 1]), weights="w")
    assert set(model.effect("z")["x"]) == {8}
