import gzip
import itertools
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis as an
from analysis.core.errors import DataError, LimitError, SettingError
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.read_options import ReadOptions
from analysis.inputs.readers import read_file, read_table

TESTS = Path(__file__).parent.parent
CLEAN = pd.DataFrame(
    {
        "id": ["001", "002", "010", "011", "120"],
        "âge (années)": [54, 61, 47, 70, 39],
        "bmi": [27.35, np.nan, -1250.5, 22.8, 24.125],
        "pain": ["None", "Très fort", "None", None, "Mild, brief"],
        "died": ["yes", "no", "yes", "no", "yes"],
    }
)

pytestmark = pytest.mark.filterwarnings("ignore::analysis.core.errors.AnalysisWarning")


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def column(save, cells, delimiter=";", **options):
    lines = [f"y{delimiter}x", *(f"{i % 2}{delimiter}{cell}" for i, cell in enumerate(cells))]
    return an.read_data(save("\n".join(lines)), **options)["x"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["", "\n", "\n\x1a", "\n" + "\0" * 100])
@pytest.mark.parametrize("n_rows", [3_000, 10_000])
def test_a_files_only_accent_may_be_its_last_letter(save, monkeypatch, encoding, end, n_rows):
    monkeypatch.setattr("analysis.inputs.files.text.DETECTED_BYTES", 20_000)
    text = "y,town\n" + "0,Lille\n" * n_rows + "1,Sablé" + end
    assert an.read_data(save(text.encode(encoding)))["town"].iloc[-1] == "Sablé"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_untidy_files_read_as_the_clean_one(save, encoding, delimiter):
    for decimal, title, (gap, end) in itertools.product(
        ".,", ["", "Trial export, 2024\n\n"], [("", "\n"), (".", "\r\n"), ("NA", "\r")]
    ):
        typed = CLEAN.assign(died=["yes", " no ", "YES", "no", "yes "]).rename(
            columns={"bmi": " bmi "}
        )
        lines = typed.to_csv(
            sep=delimiter, decimal=decimal, na_rep=gap, index=False, lineterminator="\n"
        ).splitlines()
        text = title + "\n".join([*lines[:3], "", *lines[3:], delimiter * 4, "  "])
        found = an.read_data(save(text.replace("\n", end).encode(encoding)))
        pd.testing.assert_frame_equal(found.reset_index(drop=True), CLEAN, check_exact=True)
        assert list(found.index - title.count("\n")) == [2, 3, 5, 6, 7]


def test_none_is_a_level_and_a_full_stop_is_a_gap():
    data = an.read_data(TESTS / "traps" / "24-messy-file.csv")
    assert data["pain"].value_counts().to_dict() == {"None": 12, "Mild": 12, "Severe": 12}
    assert an.auc(data.dropna()["y"], data.dropna()["bmi"]) == pytest.approx(0.7483660131)
    assert {"pre-post", "age (years)", "C", "class"} < set(data)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("24-messy-file.csv", [-6.4129538071, 0.2499049747]),
        ("24-messy-file-semicolon.csv", [-6.7682851711, 0.2624588534]),
    ],
)
def test_fits_to_untidy_files_agree_with_r(name, expected):
    model = an.logistic("y ~ bmi", an.read_data(TESTS / "traps" / name))
    assert list(model.coefficients()["estimate"]) == pytest.approx(expected, abs=1e-8)


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=8), st.sampled_from(".,"))
def test_numbers_round_trip_exactly(tmp_path_factory, numbers, decimal):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    pd.DataFrame({"y": 1, "x": numbers}).to_csv(path, sep=";", decimal=decimal, index=False)
    assert an.read_data(path, decimal=decimal)["x"].tolist() == numbers


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\u00a0234,5", "−3"], [1234.5, -3]),
        (["1'234.50", "+2"], [1234.5, 2]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
        (["10,5 %", "3%"], [10.5, 3]),
        (["\u200b3", "4\u202f"], [3, 4]),
        (["\uff11\uff12", "3"], [12, 3]),
        (["1,23,456.5", "3"], [123456.5, 3]),
        (["1e3", "-Inf"], [1000, -np.inf]),
        (["1", "?", ".a", "#DIV/0!", "n/a", " "], [1, *[np.nan] * 5]),
    ],
)
def test_ways_of_writing_a_number(save, cells, expected):
    np.testing.assert_array_equal(column(save, cells), expected)


@pytest.mark.parametrize(
    ("positive", "negative"), [("{}", "({})"), ("{}", "{}-"), ("${}", "(${})"), ("$ {}", "$ ({})")]
)
def test_negative_amounts_as_accounts_write_them(save, positive, negative):
    amounts = [(-1) ** i * (95 * i + 0.25) for i in range(1, 31)]
    cells = [(negative if x < 0 else positive).format(f"{abs(x):,}") for x in amounts]
    assert column(save, cells).tolist() == amounts
    assert column(save, cells[:2], numbers="x").tolist() == amounts[:2]


def test_bands_and_slips_are_not_taken_for_negative_amounts(save):
    bands = ["0", *(f"{age}-" for age in range(5, 90, 5))]
    assert column(save, bands).tolist() == bands
    assert "--numbers" in stray_words(column(save, ["(1.50)", "(2.25)", "3.00"]))
    assert stray_words(column(save, ["0-", "18.5-", "25-"])) is None
    ages = column(save, [*range(20, 60), "45-"])
    assert re.search(r"'45-' \(row 42\).*negative.*--numbers", stray_words(ages))


@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_could_mean_either_is_not_guessed(save, mark):
    cells = ["950", f"1{mark}234"]
    with pytest.raises(DataError, match=rf"'1\{mark}234' \(row 3\).*--decimal"):
        column(save, cells)
    assert column(save, cells, decimal=mark).tolist() == [950, 1.234]
    assert column(save, cells, decimal=".,".replace(mark, "")).tolist() == [950, 1234]


def test_the_rest_of_the_file_settles_the_mark(save):
    assert an.read_data(save("a;b\n1,5;1.234\n2;950\n"))["b"].tolist() == [1234, 950]
    assert an.read_data(save("a;b\n1,5;1,234\n2;950\n"))["b"].tolist() == [1.234, 950]
    assert an.read_data(save("a,b\n1,1.234\n2,950\n"))["b"].tolist() == [1.234, 950]
    for unsettled in ['a,b\n1,"1,234"\n2,950\n', 'a,b\n"1,2",1.234\n2,950\n']:
        with pytest.raises(DataError, match="--decimal"):
            an.read_data(save(unsettled))


def test_identifiers_stay_text(save):
    assert column(save, ["12", ".", "007"]).dropna().tolist() == ["12", "007"]
    long = ["12345678901234567891", "12345678901234567892"]
    assert column(save, long).tolist() == long
    assert an.read_data(save("pat.id,y\n01,1\n02,0\n"))["pat.id"].tolist() == ["01", "02"]
    assert column(save, ["12", "007"], numbers="x").tolist() == [12, 7]


def test_what_comes_late_in_a_long_file_still_counts(save):
    lines = "".join(f"{i},{i}.5,north\n" for i in range(300_000))
    data = an.read_data(save(f"id,x,site\n{lines}007,<5,Zürich\n"))
    assert data.iloc[-1].tolist() == ["007", "<5", "Zürich"]
    assert "'<5' (row 300002)" in stray_words(data["x"])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rows_keep_their_numbers_across_the_parsers_blocks(save, monkeypatch, end):
    monkeypatch.setattr("analysis.inputs.files.rows.BLOCK_BYTES", 64)
    monkeypatch.setattr("analysis.kernels.threads.THREADED_CELLS", 0)
    odd = {
        1: "Résumé",
        2: '"row";"half"',
        20: "",
        21: " ",
        50: "50;25,0;",
        90: "9;9;9",
        200: "* End",
    }
    path = save(
        end.join(odd.get(row, f"{row};{row / 2}".replace(".", ",")) for row in range(1, 201))
    )
    with pytest.raises(DataError, match="Row 90 has 3 cells"):
        an.read_data(path)
    data = an.read_data(path, skip_rows=90)
    rows = [row for row in range(3, 200) if row not in (20, 21, 90)]
    assert list(data.index) == list(data["row"]) == list(2 * data["half"]) == rows


def test_missing_codes_of_the_users_own(save):
    data = an.read_data(
        save("a,b,c\n-99.0,9,n.d.\n9,-99,3\n1,2,4\n"), missing=[-99, "b=9", "n.d."]
    ).fillna(0)
    assert data.to_numpy().tolist() == [[0, 0, 0], [9, 0, 3], [1, 2, 4]]


def test_text_keeps_a_column_as_written(save):
    found = column(save, ["10", "NA", "2", "na", ""], text="x")
    assert list(found.cat.categories) == ["2", "10", "NA", "na"]
    assert found.isna().sum() == 1


def test_spellings_of_a_level_are_merged_but_genotypes_are_not(save):
    cells = ["yes", "Yes", "Yes", "YES.", "Co\u0302te", "Côte", "Côte"]
    assert column(save, cells).tolist() == ["Yes"] * 4 + ["Côte"] * 3
    assert column(save, ["St Mary's", "St Mary’s", "18-24", "18–24"]).nunique() == 2
    assert column(save, ["AA", "Aa", "aa"]).nunique() == 3
    assert column(save, ["kXa", "kxA", *(f"k{i}" for i in range(30))]).nunique() == 32
    assert column(save, ["TRUE", "false", "True"]).tolist() == [True, False, True]


def test_dates_are_read_only_where_certain(save):
    for cells in (["2024-01-31", "2024-02-01"], ["31/01/2024", "01/02/2024"], ["31JAN2024"]):
        assert column(save, cells).iloc[0] == pd.Timestamp(2024, 1, 31)
    assert column(save, ["31JAN2024:09:30:00"]).iloc[0] == pd.Timestamp(2024, 1, 31, 9, 30)
    assert "not all certain" in stray_words(column(save, ["01/02/2024", "03/04/2024"]))


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\ny;x;g\n0;1.5;a\n1;2.5;b\n1;3.5;a\n",
        "Exported by,me\nRows,3\n\ny,x,g\n0,1.5,a\n1,2.5,b\n1,3.5,a\n",
        "Title,,\n,,\ny,x,g\n0,1.5,a\n1,2.5,b\n1,3.5,a\nTotal,7.5,\n\nSource: a, b\n",
        "y,x,g,\n0,1.5,a,\n1,2.5,b,\n1,3.5,a,\n",
        "Trial, site 2, final\n\ny,x,g\n0,1.5,a\n1,2.5,b\n1,3.5,a\n",
        "Trial, site 2, wave 1, final\ny,x,g\n0,1.5,a\n1,2.5,b\n1,3.5,a\n",
        "y,x,g,\n0,1.5,a\n1,2.5,b\n1,3.5,a\n",
        "y,x,g\n0,1.5,a,\n1,2.5,b\n1,3.5,a,,\n",
        "y,x,g\n0,1.5,a\ny,x,g\n1,2.5,b\n1,3.5,a",
        'y, x, "g"\n0, 1.5, "a"\n1, 2.5, "b"\n1, 3.5, "a"\n',
        ",,,\n,y,x,g\n,0,1.5,a\n,1,2.5,b\n,1,3.5,a\n",
        ",y,x,g\n,0,1.5,a\n,1,2.5,b\n,1,3.5,a\n,Total,7.5,\n,Source: a,,\n",
        ",y,x,g\n,0,1.5,a\n,1,2.5,b\n,1,3.5,a\n,Source: a\n",
        "y,x,g\n0,1.5,a\n1,2.5,b\n1,3.5,a\n* * *,,\nSource: a,,\n* * *,,\n",
    ],
)
def test_margins_are_left_out(save, text):
    found = an.read_data(save(text)).to_dict("list")
    assert found == {"y": [0, 1, 1], "x": [1.5, 2.5, 3.5], "g": ["a", "b", "a"]}


@pytest.mark.parametrize("header", ['"","y","x"', '"y","x"'])
def test_row_names_from_r(save, header):
    data = an.read_data(save(f'{header}\n"1",0,1.5\n"2",1,2.5\n"3",1,3.5\n'))
    assert data.to_dict("list") == {"column 1": [1, 2, 3], "y": [0, 1, 1], "x": [1.5, 2.5, 3.5]}


def test_header_and_rows_can_be_given(save):
    assert list(an.read_data(save("0,1.5\n1,2.5\n"), header_row=0)) == ["column 1", "column 2"]
    data = an.read_data(save("2019,2020\nkg,cm\n1,2\n3\n5,6\n"), header_row=1, skip_rows=[2, 4])
    assert data["2020"].to_dict() == {3: 2, 5: 6}


def test_columns_of_one_name_cannot_be_mistaken_for_each_other(save):
    assert list(an.read_data(save("y,x,x \n0,1,2\n"))) == ["y", "x (column 2)", "x (column 3)"]


def test_a_cell_may_span_lines(save):
    data = an.read_data(save('y,note\n0,"one,\ntwo ""2"""\n1,5\'10"\n'))
    assert data["note"].to_dict() == {2: 'one,\ntwo "2"', 3: "5'10\""}


def test_other_code_pages_can_be_named(save):
    path = save("y;город\n1;Москва\n".encode("cp1251"))
    assert "--encoding" in read_file(path).notes[0]
    assert an.read_data(path, encoding="cp1251")["город"].tolist() == ["Москва"]


def test_cells_can_be_had_as_written(save):
    path = save("Title\nid;x;g\n007;1,50;YES\n\n008;NA;yes\n")
    cells = read_table(path, ReadOptions()).to_frame()
    assert cells.to_numpy().tolist() == [["007", "1,50", "YES"], ["008", "NA", "yes"]]
    assert cells.index.equals(an.read_data(path).index)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("\n \n", {}, "empty"),
        ("y,x\n", {}, "no rows"),
        ("x\n1,5\n2,5\n3,5\n", {}, "Row 2 has 2 cells"),
        ("0,1.5\n1,2.5\n", {}, "looks like data.*--header-row 0"),
        ("y,x,g\n0,1,a\n1,2,5,b\n0,3,a\n", {}, "Row 3 has 4 cells"),
        ("y,x,g\n0,1,a\n\n1,b\n0,3,a\n", {}, "Row 4 has 2 cells"),
        ("y,x,g\n0,1,a\n0,3,a\n1", {}, "Row 4 has 1 cell "),
        ('y,g\n0,a\n1,"b\n0,c\n1,d\n', {}, "line 3 is not closed"),
        ('y,g\n0,"a\n1,b\n0,"c"\n1,d\n', {}, "line 2 is not closed"),
        ('y,"g\n0,a\n1,b\n', {}, "line 1 is not closed"),
        (b"y,g\n0,\xe9\n", {"encoding": "utf-8"}, "Line 2 is not utf-8"),
        (bytes(range(256)), {}, "does not look like text"),
        ("y,x\n0,1\n", {"header_row": 9}, "that row is empty"),
        ("y,x\n0,a\n", {"numbers": "x"}, "holds 'a'"),
    ],
)
def test_faults_are_named(save, content, options, message):
    with pytest.raises(DataError, match=message):
        an.read_data(save(content), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delimeter": ";"}, "Did you mean 'delimiter'"),
        ({"delimiter": ";;"}, "one character"),
        ({"encoding": "klingon"}, "known encoding"),
        ({"text": "agee"}, "Did you mean 'age'"),
        ({"missing": "agee=9"}, "Did you mean 'age'"),
        ({"sheet": 2}, "not a workbook"),
    ],
)
def test_wrong_options_are_named(save, options, message):
    with pytest.raises(SettingError, match=message):
        an.read_data(save("y,age\n0,1\n"), **options)


@pytest.mark.parametrize(
    "suffix", ["xlsx", "xlsb", "xls", "ods", "parquet", "dta", "sav", "sas7bdat", "csv.gz", "rds"]
)
def test_damaged_and_absent_files_are_refused(save, tmp_path, suffix):
    for path in (save("y,x\n0,1\n", f"data.{suffix}"), tmp_path / f"absent.{suffix}", tmp_path):
        with pytest.raises(DataError, match="Cannot read"):
            an.read_data(path)


@pytest.mark.parametrize(("suffix", "codec"), [("gz", "gzip"), ("bz2", "bz2"), ("zst", "zstd")])
def test_compressed_text(tmp_path, suffix, codec):
    path = tmp_path / f"data.csv.{suffix}"
    with pa.output_stream(path, compression=codec) as stream:
        stream.write("y;âge\n0;1,5\n".encode("utf-32"))
    assert an.read_data(path).to_dict("list") == {"y": [0], "âge": [1.5]}


def test_the_size_limit_holds_after_unpacking(save, monkeypatch):
    path = save(gzip.compress(b"y\tx\n" + b"0\t1\n" * 5000), "data.TSV.GZ")
    assert an.read_data(path).shape == (5000, 2)
    monkeypatch.setattr("analysis.inputs.files.table.MAX_FILE_BYTES", 10_000)
    with pytest.raises(LimitError):
        an.read_data(path)
