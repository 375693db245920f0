"""The nomogram against R's rms, and read with a ruler against predictions."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

import analysis as an
from analysis.cli import main

RMS = json.loads((Path(__file__).parents[1] / "reference" / "nomogram.json").read_text())
GRE, GPA = np.arange(200, 801, 50), np.linspace(2.2, 4, 10)


@pytest.mark.parametrize(
    ("name", "terms", "gpa"),
    [
        ("plain", "gre + gpa + factor(rank)", GPA),
        ("curved", "log(gre) + rcs(gpa, c(2.6, 3, 3.4, 3.7, 3.95)) + factor(rank)", GPA),
        ("by_level", "gre + gpa * factor(rank)", GPA),
        ("by_number", "gre * gpa + factor(rank)", [2.5, 3, 4]),
    ],
)
def test_points_and_risks_are_those_of_rms(admissions, name, terms, gpa):
    nomogram = an.logistic(f"admit ~ {terms}", admissions).nomogram(at={"gre": GRE, "gpa": gpa})
    table = nomogram.to_frame()
    held = table["where"].str.extract(r"(\w+ = [\d.]+)")[0].str.replace(" ", "")
    table["axis"] = table["predictor"] + (" (" + held + ")").fillna("")
    # A turn ends one line and starts the next.
    ours = table.drop_duplicates(["axis", "label"]).groupby("axis")["points"].agg(list)
    assert set(ours.index) == set(RMS[name]["points"])
    for axis, points in RMS[name]["points"].items():
        assert_allclose(ours[axis], points, atol=1e-5)
    # rms finds these by interpolation.
    assert_allclose(nomogram.risk(RMS[name]["totals"]), RMS[name]["risks"], atol=1e-4)


def read_off(nomogram, person):
    """Total a person's points as a reader would: on the line that fits, between two ticks."""
    points = {}
    for scale in nomogram.chart.scales:
        held = [own.split(" = ") for own in scale.conditions if " = " in own]
        if any(str(person[name]) != level for name, level in held):
            continue
        value, ticks = person[scale.title], scale.ticks
        if not scale.is_continuous:
            label = "Not known" if pd.isna(value) else str(value)
            if position := [tick.position for tick in ticks if tick.label == label]:
                points[scale.group] = position[0]
        elif ticks[0].value <= value <= ticks[-1].value:
            values, positions = [t.value for t in ticks], [t.position for t in ticks]
            points[scale.group] = np.interp(value, values, positions)
    return sum(points.values()), len(points)


def people(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "age": rng.integers(18, 95, 700),
            "crp": rng.lognormal(1, 1.4, 700),
            "ph": rng.normal(7.4, 0.1, 700),
            "sex": rng.choice(["F", "M"], 700),
            "ward": rng.choice(list("abc"), 700),
        }
    )
    signal = np.sin(data["age"] / 12) + np.log(data["crp"]) / 2 + 60 * (data["ph"] - 7.4) ** 2
    return data.assign(y=(signal + rng.logistic(size=700) > 1) * 1)


@pytest.mark.parametrize(
    "terms",
    [
        "ns(age, 5) + log(crp) + poly(ph, 2)",
        "age * sex + sqrt(crp) * sex + ward",
        "pmin(age, 60) + I(age > 70) + sex * ward + offset(log(crp) / 2)",
        "additive",
    ],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_reading_it_with_a_ruler_gives_the_prediction(terms, seed):
    data = people(seed)
    if terms == "additive":
        data.loc[::9, "crp"] = np.nan
        model = an.additive("y ~ .", data, interactions="none")
    else:
        model = an.logistic(f"y ~ {terms}", data)
    nomogram, rows = model.nomogram(), data.head(150)
    if "pmin" in terms:
        assert "> 70" in set(nomogram.to_frame()["label"])
        rows = rows[rows["age"] <= 70]
    totals, n_readings = np.array([read_off(nomogram, row) for row in rows.to_dict("records")]).T
    error = logit(nomogram.risk(totals)) - model.predict(rows)["log_odds"]
    assert (np.abs(error) <= n_readings * nomogram.chart.per_point).all()
    assert nomogram.to_frame()["points"].max() == pytest.approx(100, abs=0.25)


def test_steps_are_named_by_their_intervals(admissions):
    model = an.logistic("admit ~ I(gre >= 500) + I(700 < gre) + I(gpa == 4)", admissions)
    table = model.nomogram().to_frame()
    assert list(table["label"]) == ["< 500", "500 to 700", "> 700", "< 4", "≥ 4"]
    steps = np.diff(table["points"][:3]) * model.nomogram().chart.per_point
    assert_allclose(steps, model.coefficients()["estimate"].iloc[1:3])


@pytest.mark.parametrize("options", [{}, {"max_points": 4}])
def test_a_card_keeps_its_own_points(admissions, options):
    card = an.scorecard("admit ~ gre + gpa + factor(rank)", admissions, **options)
    nomogram, printed = card.nomogram(), card.to_frame()
    for name, own in nomogram.to_frame().groupby("predictor"):
        assert set(own["points"]) <= set(printed.loc[printed["predictor"] == name, "points"])
    assert_allclose(nomogram.risk(card.total(admissions)), card.predict()["estimate"])
    totals = card.total(admissions)
    assert nomogram.chart.totals == (totals.min(), totals.max())


def test_a_combination_that_nobody_had_is_left_out():
    data = people(0).query("sex == 'F' or ward != 'c'")
    table = an.logistic("y ~ age + sex * ward", data).nomogram().to_frame()
    assert list(table.query("where == 'sex = M'")["label"]) == ["a", "b"]
    assert list(table.query("where == 'sex = F'")["label"]) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("terms", "at", "words"),
    [
        ("gre * gpa", {}, "gre × gpa"),
        ("I(log(gre) > 6)", {}, "steps of I"),
        ("1", {}, "same risk"),
        ("gre", {"gr": [1, 2]}, "gre"),
        ("gre", {"gre": []}, "at least one"),
        ("gre", {"gre": ["low", "high"]}, "numbers"),
        ("gre + factor(rank)", {"rank": [9]}, "level"),
        ("log(gre)", {"gre": [-2, -1]}, "no risk"),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_name(admissions, terms, at, words):
    with pytest.raises(an.AnalysisError, match=words):
        an.logistic(f"admit ~ {terms}", admissions).nomogram(at=at)


def test_a_published_model_needs_its_ranges():
    model = an.from_coefficients({"Intercept": -5, "age": 0.05}, outcome="died")
    with pytest.raises(an.AnalysisError, match="range of age"):
        model.nomogram()
    assert logit(model.nomogram(at={"age": [20, 80]}).risk(50)) == pytest.approx(-5 + 0.05 * 50)


def test_no_labels_meet_and_no_level_is_lost(tmp_path):
    data = people(2)
    levels = [f"Department of $ thing {n} $" for n in range(14)]
    data["ward"] = np.random.default_rng(0).choice(levels, len(data))
    data["day"] = pd.Timestamp("2019-03-07") + pd.to_timedelta(data.index * 3, "D")
    long = "Highest C-reactive protein in the first two days after admission"
    data = data.rename(columns={"crp": long})
    formula = f"y ~ ns(age, 5) + log(`{long}`) + poly(ph, 2) * sex + ward + day"
    nomogram = an.logistic(formula, data).nomogram()
    ax = nomogram.plot()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    drawn = " ".join(" ".join(text.get_text().replace("\\", "") for text in ax.texts).split())
    assert all(label in drawn for label in [*levels, long])
    for _ in range(2):
        nomogram.save(tmp_path / "n.pdf")
    assert (tmp_path / "n.pdf").read_bytes().startswith(b"%PDF")


def test_the_command_writes_a_nomogram_and_a_calculator(admissions, tmp_path, capsys):
    saved = tmp_path / "m.json"
    an.logistic("admit ~ gre * gpa", admissions).save(saved)

    def export(name, *options):
        return main(["export", str(saved), "--out", str(tmp_path / name), *options])

    assert export("n.png")
    assert "gre × gpa" in capsys.readouterr().err
    assert not export("n.png", "--at", "gpa", "2.5", "4")
    assert (tmp_path / "n.png").read_bytes().startswith(b"\x89PNG")
    assert not export("c.html")
    assert "risk-calculator" in (tmp_path / "c.html").read_text("utf-8")
    (tmp_path / "c.html").write_text("mine")
    assert export("c.html")
    assert (tmp_path / "c.html").read_text() == "mine"
