import json
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import analysis as an

VERSION_1 = Path(__file__).with_name("model_version_1.json")


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("admit ~ ns(gre, 3) * band + poly(gpa, 2) + rank", {"reference": {"rank": 4}}),
        ("admit ~ scale(gre) + gre + log(gpa)", {"cluster": "school"}),
        ("admit ~ 1", {"firth": True}),
    ],
)
def test_a_loaded_model_predicts_to_the_bit(applicants, tmp_path, formula, options):
    model = an.logistic(formula, applicants, **options)
    model.save(tmp_path / "m.json")
    loaded = an.load_model(tmp_path / "m.json")
    new = applicants.assign(gpa=applicants["gpa"] * 1.1)
    pd.testing.assert_frame_equal(loaded.predict(new), model.predict(new), check_exact=True)
    pd.testing.assert_frame_equal(
        loaded.coefficients(), model.coefficients("wald"), check_exact=True
    )
    assert (loaded.formula, loaded.notes, loaded.aic) == (model.formula, model.notes, model.aic)
    with pytest.raises(an.AnalysisError, match="training rows"):
        loaded.roc()


def test_a_version_1_file_still_gives_the_figures_of_r():
    row = an.load_model(VERSION_1).predict(pd.DataFrame({"eversmk": [1], "lastage": [65]}))
    assert_allclose(
        row.iloc[0, :3].astype(float), [0.1738218845, 0.1616270331, 0.186731907], atol=1e-9
    )


def test_a_version_1_file_is_given_stored_times_in_the_units_that_it_learnt(tmp_path):
    row = pd.DataFrame({"eversmk": [1], "lastage": [65.0]})
    pyreadstat.write_dta(row, tmp_path / "months.dta", variable_format={"lastage": "%tm"})
    row.assign(lastage=pd.Timedelta(days=65)).to_parquet(tmp_path / "days.parquet")
    for name in ("months.dta", "days.parquet"):
        risk = an.load_model(VERSION_1).predict(an.read_data(tmp_path / name))["estimate"]
        assert_allclose(risk, 0.1738218845, atol=1e-9)


def factor(content):
    return content["encoding"]["terms"][1]["factors"][0]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda c: c.update(version=3), "newer"),
        (lambda c: c.pop("version"), "version"),
        (lambda c: c.pop("format"), "not a model"),
        (lambda c: c.pop("outcome"), "damaged"),
        (lambda c: c["centred_coefficients"].pop(), "damaged"),
        (lambda c: c["centred_covariance"][1].pop(), "damaged"),
        (lambda c: c["coefficients"].update(eversmk=0.8), "edited"),
        (lambda c: factor(c)["knots"].reverse(), "damaged"),
        (lambda c: c["centred_covariance"][1].__setitem__(1, -1.0), "covariance"),
        (lambda c: factor(c).update(text="__import__('os')"), "no formula function"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_error(tmp_path, damage, message):
    content = json.loads(VERSION_1.read_text())
    damage(content)
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(an.AnalysisError, match=message):
        an.load_model(tmp_path / "m.json")


EDITS = {
    "knot": lambda c: factor(c)["knots"].__setitem__(1, factor(c)["knots"][1] + 1),
    "variance": lambda c: c["centred_covariance"][1].__setitem__(1, -1.0),
    "event": lambda c: c["outcome"].update(event="0", non_event="1"),
    "checksum": lambda c: c.pop("checksum"),
    "version": lambda c: c.update(version=1),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_file_is_neither_opened_nor_overwritten(tmp_path, edit):
    model, path = an.load_model(VERSION_1), tmp_path / "m.json"
    model.save(path)
    content = json.loads(path.read_text())
    EDITS[edit](content)
    path.write_text(json.dumps(content))
    with pytest.raises(an.AnalysisError, match="damaged"):
        an.load_model(path)
    if edit != "version":
        with pytest.raises(an.AnalysisError, match="overwrite"):
            model.save(path)


def test_a_file_may_be_laid_out_anew(tmp_path):
    model, path = an.load_model(VERSION_1), tmp_path / "m.json"
    model.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True).replace(".0,", ","))
    assert an.load_model(path).coefficients().equals(model.coefficients())
    model.save(path)


def test_a_notes_code_is_saved(trap, tmp_path):
    an.logistic("y ~ x + sign", trap("14")).save(tmp_path / "m.json")
    assert an.load_model(tmp_path / "m.json").notes[0].code == "separation"


def test_a_cut_off_or_absent_file_gets_a_clear_error(tmp_path):
    with pytest.raises(an.AnalysisError, match="Cannot read"):
        an.load_model(tmp_path / "m.json")
    (tmp_path / "m.json").write_text(VERSION_1.read_text()[:500])
    with pytest.raises(an.AnalysisError, match="damaged"):
        an.load_model(tmp_path / "m.json")


def test_a_level_is_known_under_a_curly_apostrophe():
    data = pd.DataFrame({"y": [0, 1, 1, 0, 0, 1], "site": ["St Mary's"] * 3 + ["Other"] * 3})
    risk = an.logistic("y ~ site", data).predict(pd.DataFrame({"site": ["St Mary’s"]}))
    assert risk["estimate"].item() == pytest.approx(2 / 3)
