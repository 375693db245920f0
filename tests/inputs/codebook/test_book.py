import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import analysis as an
from analysis.cli import main
from analysis.core.errors import AnalysisWarning, SettingError

FAULTS = Path(__file__).parents[2] / "faults"
UNTIDY = """id;used;income;gene;day;time;smoker;crp;y
007;90%;1.234,5;Aa;31/01/2024;99:48:00;TRUE;<0,5;yes
008;5%;950;AA;01/02/2024;00:00:30;false;1,5;no
009;;12;aa;;;;2;YES
"""


@pytest.mark.parametrize("name", ["book.yml", "book.json"])
def test_a_written_codebook_reads_its_file_as_before(save, tmp_path, name):
    path = save(UNTIDY)
    book = an.inspect_data(path).codebook
    book.save(tmp_path / name)
    assert an.Codebook.load(tmp_path / name) == book
    data = an.read_data(path, codebook=tmp_path / name)
    pd.testing.assert_frame_equal(data, an.read_data(path))
    first = ["007", 90, 1234.5, "Aa", pd.Timestamp(2024, 1, 31), 359_280, True, "<0.5", "yes"]
    assert data.iloc[0].tolist() == first


def test_corrections_count_and_are_never_overwritten(tmp_path, capsys):
    path, book = FAULTS / "code-999.csv", tmp_path / "book.yml"
    command = ["inspect", str(path), "--out", str(book)]
    assert main(command) == main(command) == 0
    text = book.read_text().replace("suspected_codes: [", "missing: [")
    book.write_text(text := text.replace("['no', 'yes']", "[yes, no]"))
    assert main(command) == 1 and "overwrite" in capsys.readouterr().err
    assert book.read_text() == text
    model = an.logistic("died ~ age + smoker", an.read_data(path, codebook=book))
    assert model.n == 291 and "smoker[no]" in model.coefficients().index


def test_a_type_can_be_corrected_and_a_suspicion_withdrawn(tmp_path):
    path, book = FAULTS / "code-999.csv", tmp_path / "book.yml"
    text = an.inspect_data(path).codebook.to_yaml()
    book.write_text(text.replace("suspected_codes: [999]", ""))
    assert an.read_data(path, codebook=book).age.max() == 999
    book.write_text(text.replace("type: number", "type: category"))
    assert list(an.read_data(path, codebook=book).age.cat.categories[[0, -1]]) == ["30", "999"]


def test_a_short_codebook_is_completed_from_the_file(save):
    path = save("Sex,crp,seen,x\n1,4.5,01/02/2024,1\n2,n.d.,03/04/2024,2\n9,1.250,,3\n")
    book = {
        "sex": {"labels": {1: "male", 2: "female"}, "missing": 9},
        "crp": {"type": "number", "label": "C-reactive protein"},
        "seen": {"date_format": "%m/%d/%Y"},
    }
    with pytest.warns(AnalysisWarning, match="'crp' is not a number in row 3"):
        data = an.read_data(path, codebook=book)
    assert list(data.sex.cat.categories) == ["male", "female"] and data.sex.isna().sum() == 1
    assert data.crp.dropna().tolist() == [4.5, 1.25]
    assert data.seen.iloc[0] == pd.Timestamp(2024, 1, 2)
    assert an.Codebook.of(data)["crp"].label == "C-reactive protein"


@pytest.mark.parametrize(
    ("book", "message"),
    [
        ({"x": {"mising": 9}}, "Did you mean 'missing'"),
        ({"x": {"type": "integer"}}, "type cannot be 'integer'"),
        ({"x": {"levels": ["a", "a"]}}, "listed twice"),
        ({"x": {"date_format": "%Q"}}, "date_format"),
        ({"x": "number"}, "type: number"),
        (["x"], "must list columns"),
    ],
)
def test_a_wrong_codebook_is_refused_in_plain_words(save, book, message):
    with pytest.raises(SettingError, match=message):
        an.read_data(save("x,y\n1,0\n"), codebook=book)


def test_a_saved_codebook_names_only_what_the_model_does(save, tmp_path):
    rows = "".join(f"{'AB'[i % 2]},remark {i % 3},{i % 5 > 2}\n" for i in range(40))
    data = an.read_data(save(f"arm,note,y\n{rows}a private word,none,TRUE\n"))
    model = an.logistic("y ~ arm", data.iloc[:-1])
    model.save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text()
    assert list(json.loads(text)["codebook"]["columns"]) == ["arm", "y"]
    assert "private" not in text and "remark" not in text
    assert_allclose(
        an.load_model(tmp_path / "model.json").predict(data).iloc[:, 0],
        model.predict(data).iloc[:, 0],
    )
