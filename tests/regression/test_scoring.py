import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import analysis as an
from analysis.saved.scoring import score_file

NEW = """id;gpa;band;note
007;3,5;high;=1+1
008;;low;
009;absent;low;
010;3,0;middle;
011;4,5;HIGH;
012;2,5;low;
"""


@pytest.fixture
def files(applicants, tmp_path):
    model = an.logistic("admit ~ gpa + band", applicants)
    model.save(tmp_path / "m.json")
    (tmp_path / "new.csv").write_text(NEW)
    return model, tmp_path / "m.json", tmp_path / "new.csv"


def test_every_row_is_kept_with_a_probability_or_a_reason(files, tmp_path):
    model, saved, new = files
    assert "3 of 6 rows" in repr(score_file(saved, new, tmp_path / "out.csv"))
    out = pd.read_csv(tmp_path / "out.csv", dtype={"id": str})
    assert list(out["id"]) == ["007", "008", "009", "010", "011", "012"]
    assert list(out["gpa"].fillna("")) == ["3,5", "", "absent", "3,0", "4,5", "2,5"]
    assert out["note"][0] == "'=1+1"
    clean = pd.DataFrame(
        {"gpa": [3.5, np.nan, np.nan, np.nan, 4.5, 2.5], "band": ["high"] * 5 + ["low"]}
    )
    assert_allclose(
        out[["model_probability", "model_ci_low", "model_ci_high"]],
        model.predict(clean).iloc[:, :3],
        rtol=1e-14,
    )
    assert list(out["model_note"].fillna("")) == [
        "",
        "gpa is missing",
        "gpa is not a number",
        "band has a level that the model has not seen",
        "gpa is outside the training range",
        "",
    ]


def test_an_input_is_never_overwritten_and_a_missing_column_is_named(files, tmp_path):
    _, saved, new = files
    with pytest.raises(an.AnalysisError, match="overwrite"):
        score_file(saved, new, new)
    assert new.read_text() == NEW
    new.write_text(NEW.replace("gpa", "grade"))
    with pytest.raises(an.AnalysisError, match="no column 'gpa'"):
        score_file(saved, new, tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_an_empty_row_keeps_its_place_unless_other_columns_show_it_to_be_nobody(files, tmp_path):
    _, saved, new = files
    new.write_text("gpa,band\n,\n3.5,high\n\n2.5,low\n\n")
    score_file(saved, new, tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    assert list(out["note"].fillna("")) == ["the row is empty", "", "the row is empty", ""]
    assert list(out["gpa"].fillna(0)) == [0, 3.5, 0, 2.5]
    new.write_text("id,gpa,band\n1,3.5,high\n,,\n2,2.5,low\n")
    assert "Left out 1 empty row, from row 3" in repr(score_file(saved, new, tmp_path / "out.csv"))


def test_nobody_is_dropped_and_nothing_of_the_users_is_overwritten(files, tmp_path):
    _, saved, new = files
    new.write_text(
        text := "name,gpa,band\nShop One,3,low\nShop Two,1,low\nTotal,4,\nShop Three,,\n"
    )
    with pytest.raises(an.AnalysisError, match="overwrite"):
        score_file(saved, new, tmp_path / "missing" / ".." / "new.csv")
    assert new.read_text() == text
    for _ in range(2):
        score_file(saved, new, out := tmp_path / "out.csv")
    assert len(pd.read_csv(out)) == 4
    out.write_text("my,own\n")
    with pytest.raises(an.AnalysisError, match="overwrite"):
        score_file(saved, new, out)
