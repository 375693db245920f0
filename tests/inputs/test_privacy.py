"""Secrets are planted in a table, and then looked for in what is saved or described."""

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.inputs.description import describe
from analysis.inputs.privacy.cells import hidden_rows
from analysis.inputs.privacy.disguise import POOLED, find_disguise
from analysis.inputs.privacy.rare import Holders


@pytest.fixture
def visits():
    """Forty people with six visits each. Two have one ward each, and one row has a remark."""
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(40), 6)
    ward = np.array(["Aardvark secret", "zebra secret", *["east", "west"] * 19])
    level = rng.normal(size=40)
    return pd.DataFrame(
        {
            "k": who + 1,
            "age": rng.integers(30, 80, 40)[who],
            "x": level[who] + rng.normal(size=240) / 2,
            "ward": ward[who],
            "remark": ["rash secret", *rng.choice(["none", "seen"], 239)],
            "y": rng.integers(0, 2, 240),
        }
    )


@pytest.mark.parametrize("terms", ["ward + remark", "x * factor(ward)", "ward * remark"])
def test_a_saved_model_names_no_rare_level_and_scores_them_to_the_bit(visits, terms, tmp_path):
    model = an.logistic(f"y ~ {terms}", visits)
    assert "secret" in " ".join(model.coefficients().index)
    for name in ("a.json", "b.json"):
        model.save(tmp_path / name)
    text = (tmp_path / "a.json").read_text()
    assert "secret" not in text and "east" in text
    assert text == (tmp_path / "b.json").read_text()

    new = pd.concat(
        [visits, visits.assign(ward=visits["ward"].str.upper()), visits.assign(ward="?")]
    )
    figures = ["estimate", "ci_low", "ci_high"]
    loaded = an.load_model(tmp_path / "a.json")
    pd.testing.assert_frame_equal(
        loaded.predict(new)[figures], model.predict(new)[figures], check_exact=True
    )
    loaded.save(tmp_path / "c.json")
    assert (tmp_path / "c.json").read_text() == text


@pytest.mark.parametrize("strength", [0.001, 1.0])
def test_a_penalized_model_names_no_rare_level_whether_kept_or_dropped(visits, strength, tmp_path):
    model = an.penalized("y ~ x + ward + remark", visits, strength=strength)
    model.save(tmp_path / "a.json")
    assert "secret" not in (tmp_path / "a.json").read_text()
    saved = an.load_model(tmp_path / "a.json").coefficients()["estimate"]
    assert saved.tolist() == model.coefficients()["estimate"].tolist()


def test_a_level_that_the_user_typed_or_asked_for_is_kept(visits, tmp_path):
    model = an.logistic("y ~ ward + I((ward == 'zebra secret') * x)", visits)
    model.save(tmp_path / "a.json")
    assert "Aardvark" not in (tmp_path / "a.json").read_text()
    assert an.load_model(tmp_path / "a.json").predict(visits).equals(model.predict(visits))
    model.save(tmp_path / "a.json", name_rare_levels=True)
    assert "Aardvark" in (tmp_path / "a.json").read_text()


def test_frequencies_count_and_large_clusters_are_not_people():
    data = pd.DataFrame({"g": list("aabb"), "site": list("uvuv")})
    assert find_disguise(Holders(data, frequency=np.array([3, 2, 3, 1.0])), ["g"]).apply(data)[
        "g"
    ].tolist() == ["a", "a", "(rare 1)", "(rare 1)"]
    assert not find_disguise(Holders(pd.concat([data] * 20), cluster="site"), ["g"]).columns


def test_a_pool_takes_rare_and_new_values_but_no_other_spelling_of_a_common_one():
    data = pd.DataFrame({"g": ["AA"] * 5 + ["Bb"] * 5 + ["aa", "cc"]})
    disguise = find_disguise(Holders(data), ["g"], pool=["g"])
    new = disguise.apply(pd.DataFrame({"g": ["AA", "aa", "cc", "dd", "BB", None]}))["g"]
    assert new.tolist()[:5] == ["AA", POOLED, POOLED, POOLED, "Bb"] and pd.isna(new[5])


def test_the_characteristics_name_no_rare_level(visits):
    assert "secret" not in str(describe(visits, "y", event=1))
    assert "zebra secret" in str(describe(visits, "y", event=1, name_rare_levels=True))


def test_no_total_gives_a_hidden_count_away():
    rng = np.random.default_rng(0)
    for _ in range(300):
        cells = rng.poisson(rng.choice([2, 8, 40]), (rng.integers(2, 7), 2))
        if cells.sum(axis=0).min() < 5:
            continue
        totals, hidden = hidden_rows(cells, 5)
        shown = [*cells[~hidden].ravel(), *cells.sum(axis=1)[~totals]]
        by_subtraction = [*cells[hidden].sum(axis=0), cells[totals].sum()]
        assert not any(0 < count < 5 for count in [*shown, *by_subtraction])
        assert 1 not in (hidden.sum(), totals.sum())


def test_small_cells_of_the_characteristics_are_hidden_with_their_cover():
    counts = {"a": (30, 2), "b": (20, 10), "c": (40, 40)}
    rows = [(g, y) for g, own in counts.items() for y, n in enumerate(own) for _ in range(n)]
    found = describe(pd.DataFrame(rows, columns=["g", "y"]), "y", event=1, min_cell=5).to_frame()
    table = found.pivot(index="level", columns="group", values="n")
    assert table["all"].tolist() == [32, 30, 80]
    assert table[["non_event", "event"]].isna().all(axis=1).tolist() == [True, True, False]
    assert found.loc[found["level"] != "c", "smd"].isna().all()
