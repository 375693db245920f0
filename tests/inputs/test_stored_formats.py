"""What a file's own formats say about its cells, also in files that the real programs wrote."""

import datetime as dt
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import analysis as an
from analysis.core.errors import DataError, SettingError
from analysis.inputs.files.formats import read_table
from analysis.inputs.read_options import ReadOptions

FILES = Path(__file__).parent / "files"
FAULTS = Path(__file__).parents[1] / "faults"

pytestmark = pytest.mark.filterwarnings("ignore::analysis.core.errors.AnalysisWarning")


def cells(path, **options):
    table = read_table(path, ReadOptions(**options))
    return pa.table(table.columns, names=table.names).to_pydict()


def sheet(path, rows, formats):
    book = openpyxl.Workbook()
    for row, values in enumerate(rows, 2):
        for column, (value, code) in enumerate(zip(values, formats, strict=True), 27):
            book.active.cell(row, column, value).number_format = code
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.9, "0%", "90%"),
        (0.07, "0.00%", "7%"),
        (0.1 + 0.2, "0%", "30%"),
        (-0.123456, "0.0%;[Red]-0.0%", "-12.3456%"),
        (10, "0%", "1000%"),
        (1e-7, "0%", "0.00001%"),
        (90, '0"%"', "90"),
        (90, r"0\%", "90"),
        (42, "000000", "000042"),
        (8.45, "000.00", "008.45"),
        (0.5, "0.000", "0.5"),
        ("n/a", "0%", "n/a"),
        (True, "0%", "True"),
        (dt.timedelta(hours=99, minutes=48), "[h]:mm", "359280"),
        (dt.time(9, 30, 15), "h:mm:ss", "34215"),
    ],
)
def test_a_cell_means_what_its_format_shows(tmp_path, value, code, text):
    path = sheet(tmp_path / "a.xlsx", [["y", "x"], [1, value]], ["General", code])
    assert cells(path) == {"y": ["1"], "x": [text]}


def test_formats_in_a_sheet_whose_cells_have_no_addresses(tmp_path):
    book = openpyxl.Workbook()
    for row in (["y", "x"], [0.5, 0.25], [0.5, 0.25]):
        book.active.append(row)
    book.active["B3"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    with ZipFile(tmp_path / "a.xlsx") as old, ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb' r="\w+"', b"", old.read(name)))
    assert cells(tmp_path / "b.xlsx") == {"y": ["0.5", "0.5"], "x": ["0.25", "25%"]}


@pytest.mark.parametrize("suffix", ["ods", "xls", "xlsb"])
def test_formats_in_other_workbooks(suffix):
    found = cells(FILES / f"formats.{suffix}")
    assert found == {"site": ["A", "A"], "used": ["90%", "12.5%"], "zip": ["00501", "12345"]}


def test_merged_cells():
    assert cells(FAULTS / "merged-body.xlsx")["site"] == list("AAAABBBB")
    table = read_table(FAULTS / "merged-header.xlsx", ReadOptions())
    assert table.names == ["id", "died", "sbp", "dbp", "sbp6", "dbp6", "hr6"]
    assert table.titles[3] == "Baseline dbp" and list(table.rows) == list(range(3, 11))


MOMENT = dt.datetime(2024, 1, 31, 9, 30, 15)
DAYS, SECONDS = 23_406, 23_406 * 86_400 + 34_215
SPSS_SECONDS = (MOMENT - dt.datetime(1582, 10, 14)).total_seconds()


@pytest.mark.parametrize(
    ("suffix", "form", "stored", "expected"),
    [
        *[
            ("dta", form, DAYS, dt.datetime(2024, 1, 31))
            for form in ("%td", "%tdDD/NN/CCYY", "%d", "%-td", "%dD_m_Y")
        ],
        ("dta", "%tcCCYY-NN-DD_HH:MM", 1000 * SECONDS, MOMENT),
        ("dta", "%tC", 1000 * (SECONDS + 27), MOMENT),
        ("dta", "%tw", 64 * 52 + 4, dt.datetime(2024, 1, 29)),
        ("dta", "%tmMon_CCYY", -1, dt.datetime(1959, 12, 1)),
        ("dta", "%tq", 64 * 4 + 2, dt.datetime(2024, 7, 1)),
        ("dta", "%th", 64 * 2 + 1, dt.datetime(2024, 7, 1)),
        ("dta", "%ty", 2024, 2024),
        ("dta", "%tcHH:MM", 359_280_000, 359_280),
        ("dta", "%td", 1e12, None),
        *[
            ("xpt", form, DAYS, dt.datetime(2024, 1, 31))
            for form in ("DATE9.", "MONYY7.", "YYMMDDN8.", "E8601DA.", "WORDDATE.", "EURDFDE9.")
        ],
        *[("xpt", form, SECONDS, MOMENT) for form in ("DATETIME20.", "DTDATE9.", "E8601DN.")],
        ("xpt", "TIME8.", 359_280, 359_280),
        ("xpt", "DAYSFMT.", 12, 12),
        *[("sav", form, SPSS_SECONDS, MOMENT) for form in ("DATETIME20", "MOYR8", "SDATE10")],
        ("sav", "DTIME12", 359_280, 359_280),
        ("sav", "MONTH3", 7, 7),
    ],
)
def test_dates_and_durations_follow_the_stored_format(tmp_path, suffix, form, stored, expected):
    path = tmp_path / f"a.{suffix}"
    write = getattr(pyreadstat, "write_xport" if suffix == "xpt" else f"write_{suffix}")
    write(pd.DataFrame({"x": [stored, np.nan], "y": 1.0}), path, variable_format={"x": form})
    assert cells(path)["x"] == [expected, None]
    assert cells(path, numbers=["x"])["x"] == [stored, None]


def test_stata_dates_agree_with_haven():
    assert an.read_data(FAULTS / "stata-dates.dta")["last_seen"][1] == pd.Timestamp(2016, 12, 1)


def test_variable_labels_are_titles(tmp_path):
    data = pd.DataFrame({"y": [1.0], "sbp": [120.0]})
    pyreadstat.write_sav(data, tmp_path / "a.sav", column_labels={"sbp": "Systolic (mmHg)"})
    assert read_table(tmp_path / "a.sav", ReadOptions()).titles == {1: "Systolic (mmHg)"}


def test_one_of_a_transport_files_tables_is_chosen():
    path = FAULTS / "two-tables.xpt"
    with pytest.raises(DataError, match=r"several tables: 'PAT' and .*--sheet"):
        an.read_data(path)
    assert [len(an.read_data(path, sheet=sheet)) for sheet in ("pat", 2)] == [200, 100]
    with pytest.raises(SettingError, match="Did you mean 'PAT'"):
        an.read_data(path, sheet="PATS")


def test_transport_tables_with_long_names(tmp_path):
    parts = []
    for name, size in [("baseline_visit", 3), ("follow_up_visit", 5)]:
        data = pd.DataFrame({"x": np.arange(size, dtype=float)})
        pyreadstat.write_xport(data, tmp_path / "a.xpt", table_name=name, file_format_version=8)
        parts.append((tmp_path / "a.xpt").read_bytes())
    (tmp_path / "a.xpt").write_bytes(parts[0] + parts[1][240:])
    assert cells(tmp_path / "a.xpt", sheet="baseline_visit") == {"x": [0, 1, 2]}
    assert cells(tmp_path / "a.xpt", sheet="follow_up_visit") == {"x": [0, 1, 2, 3, 4]}


def test_parquet_bytes_are_text_and_times_are_seconds(tmp_path):
    stored = {
        "site": ["Zürich".encode(), None],
        "arm": pa.array([b"a", b"b"]).dictionary_encode(),
        "key": pa.array([b"\xff\x01", b"ab"], pa.binary(2)),
        "stay": [dt.timedelta(hours=99, minutes=48), dt.timedelta(0)],
        "at": pa.array([dt.time(9, 30), dt.time(0, 0, 1)], pa.time32("ms")),
    }
    pq.write_table(pa.table(stored), tmp_path / "a.parquet")
    assert cells(tmp_path / "a.parquet") == {
        "site": ["Zürich", None],
        "arm": ["a", "b"],
        "key": ["0xff01", "0x6162"],
        "stay": [359_280, 0],
        "at": [34_200, 1],
    }


# The expected values are those of R's haven and readxl, but for SAS's deleted rows and calendar.
@pytest.mark.parametrize(
    ("name", "shape", "column", "row", "expected"),
    [
        ("haven_datetime.sav", (2, 3), "date.posix", 2, pd.Timestamp("2014-09-23 15:59:20")),
        ("haven_datetime.sav", (2, 3), "time", 1, 43_870.09),
        ("parso_all_rand_normal_with_deleted2.sas7bdat", (32, 8), "x1", 1, 1),
        (
            "parso_date_format_dtdate.sas7bdat",
            (95, 6),
            "DTDATE",
            1,
            pd.Timestamp(1582, 1, 1, 0, 0, 0, 1000),
        ),
        ("parso_date_format_monyy.sas7bdat", (19, 4), "MONYY", 8, pd.Timestamp(9999, 12, 31)),
        ("parso_date_format_time.sas7bdat", (93, 42), "TIME", 1, 71_581.321),
        ("pyreadstat_sample.por", (5, 7), "MYDATE", 2, pd.Timestamp(1880, 5, 6)),
        ("parquet_alltypes_plain.parquet", (8, 11), "string_col", 2, 1),
        ("readxl_deaths.xlsx arts", (10, 6), "Age", 15, 53),
        ("readxl_deaths.xlsx other", (10, 6), "Date of death", 6, pd.Timestamp(2016, 12, 25)),
    ],
)
def test_files_from_the_real_programs(published_file, name, shape, column, row, expected):
    name, _, sheet = name.partition(" ")
    path, options = published_file(f"files/{name}"), {"sheet": sheet or None}
    data = an.read_data(path, **options)
    assert data.shape == shape
    assert data[column][row] == expected
    assert column in str(an.inspect_data(path, **options))
