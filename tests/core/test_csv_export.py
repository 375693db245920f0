import csv

import numpy as np
import pandas as pd
import pytest

from analysis.core.csv_export import write_csv
from analysis.core.errors import AnalysisError


def written(frame, path):
    write_csv(frame, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(1)", "\t=1", " =1", "-1+2"])
def test_formulas_stay_text_in_cells_headers_and_labels(tmp_path, text):
    frame = pd.DataFrame({text: [text], "level": pd.Categorical([text])}, index=[text])
    safe = f"'{text}"
    assert written(frame, tmp_path / "a.csv") == [["", safe, "level"], [safe] * 3]


def test_numbers_stay_numbers_with_every_digit(tmp_path):
    numbers = [-0.1 - 0.2, 1e-300, -np.inf]
    frame = pd.DataFrame({"x": numbers, "as written": ["-1,5", "-3e2", None]}, index=[2, 3, 5])
    rows = written(frame, tmp_path / "a.csv")[1:]
    assert [float(row[0]) for row in rows] == numbers
    assert [row[1] for row in rows] == ["-1,5", "-3e2", ""]


def test_excel_is_told_the_encoding(tmp_path):
    text = 'Zürich, "old"\ntown'
    assert written(pd.DataFrame({"âge": [text]}), tmp_path / "a.csv") == [["âge"], [text]]
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr("pyarrow.csv.write_csv", full_disk)
    with pytest.raises(AnalysisError, match="No space"):
        write_csv(pd.DataFrame({"x": [1]}), tmp_path / "a.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
