"""Curves, explanations, plain terms and saved files, each against the model's predictions."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.polynomial import polyval
from numpy.testing import assert_allclose
from pytest import approx

import analysis as an
from analysis.additive_model.saved import SavedAdditiveModel
from analysis.inputs.codebook.gaps import gap_codes
from analysis.models.plain_terms import Levels


@pytest.fixture(scope="module")
def rich(cohort):
    return an.additive("y ~ . + age:lab + site:sex + site:age", cohort)


def test_contributions_add_up_to_the_log_odds(rich, strangers):
    reasons, found = rich.explain(strangers), rich.predict(strangers)
    assert_allclose(reasons.baseline + reasons.contributions.sum(axis=1), found["log_odds"])
    assert_allclose(reasons.risks, found["estimate"])
    long = reasons.to_frame()
    assert_allclose(long.groupby("row")["contribution"].sum() + reasons.baseline, found["log_odds"])
    assert long.query("row == 15 and term == 'site'")["value"].item() == "east"
    one = rich.explain(strangers.loc[31])
    assert one.risks.to_dict() == {31: approx(found["estimate"][31])}


def test_importance_is_the_spread_of_the_contributions(rich, cohort):
    parts, table = rich.explain(cohort).contributions, rich.importance()
    assert_allclose(parts.mean(), 0, atol=1e-10)
    assert_allclose(table["importance"], parts.std(ddof=0)[table.index])
    assert "p_value" not in str(rich)


def test_a_curve_and_an_interaction_are_what_rows_get(rich, cohort):
    curve = rich.curve("age")
    parts = rich.explain(cohort).contributions
    assert_allclose(np.interp(cohort["age"], curve["value"], curve["estimate"]), parts["age"])
    grid = rich.interaction("sex", "dose")
    women = cohort["sex"] == "F"
    between = np.interp(cohort["dose"][women], grid.columns.astype(float), grid.loc["F"])
    assert_allclose(between, parts["dose × sex"][women])


def value_of(part, x):
    if isinstance(part, Levels):
        return part.missing if pd.isna(x) else part.values.get(x, part.other)
    if np.isnan(x):
        return part.codes.get(gap_codes(np.array([x]))[0], part.missing)
    piece = sum(x >= edge for edge in part.edges)
    return polyval(x - part.origins[piece], part.coefficients[piece])


def test_plain_terms_add_up_to_the_log_odds(rich, strangers):
    plain = rich.plain_terms()
    parts = {part.name: part for part in plain.parts}
    values = {
        name: np.array([value_of(part, x) for x in strangers[part.input.label].to_numpy()])
        for name, part in parts.items()
    }
    by_hand = plain.intercept + sum(
        product.coefficient * np.prod([values[part.name] for part in product.parts], axis=0)
        for product in plain.products
    )
    assert_allclose(by_hand, rich.predict(strangers)["log_odds"], atol=1e-12)
    assert "if lab is 999" in rich.equation()


def test_a_saved_model_scores_to_the_bit_and_names_no_rare_level(rich, strangers, tmp_path):
    rich.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    assert loaded.predict(strangers).equals(rich.predict(strangers))
    assert loaded.curve("lab").equals(rich.curve("lab"))
    assert str(loaded) == str(rich)
    assert "Quillfeather" not in (tmp_path / "model.json").read_text(encoding="utf-8")
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_a_level_that_one_patient_has_at_many_visits_is_not_named(cohort, tmp_path):
    rows = cohort.head(600).assign(patient_id=np.arange(600) // 10)
    rows.loc[:9, "site"] = "Quillfeather Lane"
    model = an.additive("y ~ age + site + age:site", rows, groups=False)
    assert "Quillfeather Lane" in model.curve("site")["level"].tolist()
    model.save(tmp_path / "model.json")
    assert "Quillfeather" not in (tmp_path / "model.json").read_text(encoding="utf-8")
    assert an.load_model(tmp_path / "model.json").predict(rows).equals(model.predict(rows))


@pytest.mark.parametrize("start", [pd.Timestamp("2020-01-01"), pd.Timestamp(0, tz="Asia/Tokyo")])
def test_effects_are_shown_across_dates_and_with_a_date_held_still(cohort, start):
    by_age = an.additive("y ~ age + dose", cohort)
    dated = cohort.assign(age=start + pd.to_timedelta(cohort["age"], unit="D"))
    by_date = an.additive("y ~ age + dose", dated)
    for column in ("age", "dose"):
        found, expected = by_date.effect(column), by_age.effect(column)
        assert_allclose(found["estimate"], expected["estimate"], atol=1e-5)
        assert found["age"].dtype.kind == "M"
    plt.close(by_date.plot_effect("age").figure)


@pytest.mark.parametrize("part", ["values", "unseen", "axes"])
def test_parts_that_disagree_are_refused(model, part):
    content = json.loads(model.to_saved().model_dump_json())
    content["effects"][1][part].pop()
    with pytest.raises(ValueError, match="not agree"):
        SavedAdditiveModel.model_validate(content).attributes()


def test_the_histogram_shows_no_small_group(cohort):
    model = an.additive("y ~ lab + site", cohort.head(300))
    spread = model.spreads["lab"]
    counts = np.histogram(cohort["lab"].head(300).dropna(), spread.edges)[0]
    assert ((counts > 0) & (counts < 5)).any()
    assert_allclose(spread.bins * 300, np.where(counts < 5, 0, counts))


def test_long_labels_stay_inside_every_figure(cohort):
    long = {name: f"{name} in $ and $, " + "as_asked_at_the_first_visit " * 4 for name in cohort}
    del long["y"]
    rows = cohort.assign(site=cohort["site"] + " of the river and its many villages" * 3)
    rows = rows.rename(columns={name: words.strip() for name, words in long.items()})
    site, age = long["site"].strip(), long["age"].strip()
    model = an.additive("y ~ .", rows, interactions=[(age, site)])
    axes = [
        model.plot_curve(site),
        model.plot_importance(),
        model.plot_interaction(age, site),
        model.explain(rows.head(2)).plot(1, most=4),
    ]
    for figure in [model.plot_curves(), *(ax.figure for ax in axes)]:
        figure.canvas.draw()
        box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= width and box.y1 <= height
        plt.close(figure)
