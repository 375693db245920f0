"""A file that is scored in parts gives what it gives when it is scored whole."""

import gzip
import hashlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import analysis as an
from analysis.core.files import checksum
from analysis.inputs.files.formats import read_parts, read_table
from analysis.inputs.read_options import ReadOptions
from analysis.saved.scoring import score_file

N_ROWS = 1_500


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    an.logistic("admit ~ gre + gpa", an.load_example("admissions")).save(path)
    return path


def in_small_parts(monkeypatch, n_bytes=5_000):
    monkeypatch.setattr("analysis.inputs.files.delimited_parts.PART_BYTES", n_bytes)
    monkeypatch.setattr("analysis.inputs.files.parquet.PART_CELLS", 2_000)


def applicants(comment="fine", late=None):
    random = np.random.default_rng(0)
    rows = ["gre,gpa,comment"]
    rows += [
        f"{random.integers(200, 900)},{random.uniform(2, 4):.2f},{comment if row % 3 else 'ok'}"
        for row in range(N_ROWS)
    ]
    for row, text in (late or {}).items():
        rows[row] = text
    return "\n".join(rows) + "\n"


TEXTS = {
    "plain": applicants().encode(),
    "quoted line ends": applicants('"two\nlines, ""quoted"""').encode(),
    "inches": applicants('a 5" disk', {700: '500,3,"two\nlines"'}).encode(),
    "windows": applicants('"a\nb"').replace("\n", "\r\n").encode() + b"\x1a",
    "old mac": applicants().replace("\n", "\r").encode(),
    "utf-8": applicants("日本語").encode("utf-8-sig"),
    "utf-16": applicants("é").encode("utf-16"),
    "late accent": applicants(late={1_400: "500,3,café crème"}).encode("cp1252"),
    "late utf-8": applicants(late={1_400: "500,3,café"}).encode(),
    "gaps": applicants(late={5: "", 400: ",,", 900: "", 901: "?,3,x", 1_499: ""}).encode(),
    "predictors alone": "\n".join(
        line.rpartition(",")[0] for line in applicants(late={600: "", 1_200: ""}).splitlines()
    ).encode(),
    "joined files": applicants(late={500: "gre,gpa,comment", 1_000: "gre,gpa,comment"}).encode(),
    "title and footnote": f"Applicants\n\n{applicants()}\nSource: the registry\n".encode(),
    "empty tail": (applicants() + "Source: the registry\n" + ",,\n" * 9_000).encode(),
    "unnamed": applicants(late={1_400: "500,3,x,late"})
    .replace("\n", ",,\n")
    .replace("late,,", "late,")
    .encode(),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_in_parts(name, model, tmp_path, monkeypatch):
    (path := tmp_path / "new.csv").write_bytes(TEXTS[name])
    (packed := tmp_path / "new.csv.gz").write_bytes(gzip.compress(TEXTS[name]))
    options, out = ReadOptions(skip_rows=[1_300]), tmp_path / "out.csv"
    table = read_table(path, options, every_row=True)
    whole = repr(score_file(model, path, out, skip_rows=[1_300])), out.read_bytes()
    for n_bytes in (4_999, 5_000, 7_001):
        in_small_parts(monkeypatch, n_bytes)
        parts = list(read_parts(path, options))
        assert len(parts) > 1
        pd.testing.assert_frame_equal(pd.concat(p.to_frame() for p in parts), table.to_frame())
        assert sum((part.empty_rows for part in parts), ()) == table.empty_rows
    assert (repr(score_file(model, packed, out, skip_rows=[1_300])), out.read_bytes()) == whole


def test_parquet_in_parts(model, tmp_path, monkeypatch):
    days = pd.date_range("2020-01-01", periods=N_ROWS)
    columns = {
        "gre": [*range(N_ROWS - 1), None],
        "gpa": np.linspace(2, 4, N_ROWS),
        "local": [None, *[True] * (N_ROWS - 1)],
        "day": days,
        "seen": days[:-1].append(pd.DatetimeIndex(["2030-01-01 10:30:00.250"])),
        "zoned": days.tz_localize("UTC"),
        "site": pa.array(["a"] * 1_000 + ["b"] * 500).dictionary_encode(),
    }
    pq.write_table(pa.table(columns), path := tmp_path / "new.parquet", row_group_size=700)
    out = tmp_path / "out.csv"
    whole = repr(score_file(model, path, out, skip_rows=[900])), out.read_bytes()
    in_small_parts(monkeypatch)
    assert len(list(read_parts(path, ReadOptions()))) > 1
    assert (repr(score_file(model, path, out, skip_rows=[900])), out.read_bytes()) == whole


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("500,3,x,surplus", "Row 1,001 has 4 cells"),
        ("words alone", "Row 1,001 has 1 cell"),
        ('500,3,"open', "on line 1,001 is not closed"),
        ("500,3,é", "Line 1,001 is not ascii"),
    ],
)
def test_a_fault_midway_leaves_the_earlier_output(row, message, model, tmp_path, monkeypatch):
    in_small_parts(monkeypatch)
    (path := tmp_path / "new.csv").write_text(applicants())
    score_file(model, path, out := tmp_path / "out.csv")
    earlier, files = out.read_bytes(), set(tmp_path.iterdir())
    path.write_bytes(applicants(late={1_000: row}).encode())
    with pytest.raises(an.AnalysisError, match=message):
        score_file(model, path, out, encoding="ascii")
    assert (out.read_bytes(), set(tmp_path.iterdir())) == (earlier, files)


@pytest.mark.parametrize("size", range(1, 6))
def test_a_checksum_in_blocks_ignores_line_ends(size, tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.core.files.BLOCK_BYTES", size)
    (path := tmp_path / "file").write_bytes(b"a\r\n\r\r\nbc\r\nd\r")
    assert checksum(path) == hashlib.sha256(b"a\n\r\nbc\nd\r").hexdigest()


def test_a_scorecard_adds_its_total_and_reasons(tmp_path, monkeypatch):
    card = an.scorecard("admit ~ gre + gpa", an.load_example("admissions"))
    card.save(saved := tmp_path / "card.json")
    (path := tmp_path / "new.csv").write_text(applicants())
    in_small_parts(monkeypatch)
    score_file(saved, path, out := tmp_path / "out.csv")
    expected, written = card.reasons(pd.read_csv(path)), pd.read_csv(out, keep_default_na=False)
    assert written["total_points"].tolist() == expected["total"].tolist()
    assert written["reason_1"].tolist() == expected["reason_1"].fillna("").tolist()
