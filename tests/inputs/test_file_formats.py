import datetime
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import analysis as an
from analysis.core.errors import DataError, SettingError
from analysis.inputs.read_options import ReadOptions
from analysis.inputs.readers import read_file, read_table

FILES = Path(__file__).parent / "files"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.filterwarnings("ignore:.*a summary")
def test_a_sheet_as_people_keep_it(tmp_path):
    rows = [
        ["Cohort"],
        [],
        [None, "id", "dose ", "bmi", "seen", "died"],
        [None, "007", 1.234, "27,5", datetime.date(2024, 1, 31), True],
        [],
        [None, "008", 2.345, "NA", None, False],
        [None, "009", 3, "22", datetime.datetime(2024, 2, 1, 9, 30), True],
        [None, "Total", 6.579],
    ]
    data = an.read_data(workbook(tmp_path / "a.xlsx", cohort=rows), decimal=",")
    expected = {
        "id": ["007", "008", "009"],
        "dose": [1.234, 2.345, 3],
        "bmi": [27.5, np.nan, 22],
        "seen": pd.to_datetime(["2024-01-31 00:00", None, "2024-02-01 09:30"]),
        "died": [True, False, True],
    }
    pd.testing.assert_frame_equal(data, pd.DataFrame(expected, index=[4, 6, 7]), check_exact=True)


@pytest.mark.parametrize("suffix", ["ods", "xls", "xlsb"])
def test_other_workbook_formats(suffix):
    expected = {
        "id": ["007", "008", "009"],
        "âge": [54, 61, 47],
        "dose": [1.234, np.nan, 3],
        "seen": pd.to_datetime(["2024-01-31 00:00", None, "2024-02-01 09:30"]),
        "died": [True, False, True],
    }
    pd.testing.assert_frame_equal(
        an.read_data(FILES / f"cohort.{suffix}"),
        pd.DataFrame(expected, index=[4, 6, 7]),
        check_exact=True,
    )


def test_stored_numbers_do_not_settle_the_mark_of_typed_ones(tmp_path):
    path = workbook(tmp_path / "a.xlsx", one=[["a", "b"], [1.5, "1,234"]])
    with pytest.raises(DataError, match="--decimal"):
        an.read_data(path)


def test_the_sheet_is_never_guessed(tmp_path):
    path = workbook(tmp_path / "a.xlsx", first=[["x"], [1]], Second=[["x"], [2]])
    with pytest.raises(DataError, match=r"'first' and 'Second'.*--sheet"):
        an.read_data(path)
    for sheet in ("second", 3):
        assert an.read_data(path, sheet=sheet)["x"].tolist() == [2]
    with pytest.raises(SettingError, match="Did you mean 'Second'"):
        an.read_data(path, sheet="secnd")


def test_a_sheet_of_notes_is_passed_over(tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"], ["Draft"]], data=[["y", "x"], [1, 2]])
    assert read_file(path).facts["Sheet"] == "data"


def test_parquet_keeps_types_and_order_of_levels(tmp_path):
    saved = pd.DataFrame(
        {
            "dose": pd.Categorical(["low", "high"], ["low", "high"]),
            "amount": [Decimal("0.10"), Decimal("-99")],
            "key": pd.array([2**60 + 1, None], "Int64"),
            "day": [datetime.date(2024, 1, 31), None],
            "tags": [[1], [2, 3]],
            "smoker": ["Yes ", "Yes"],
        },
        index=[7, 3],
    )
    saved.to_parquet(tmp_path / "a.parquet")
    data = an.read_data(tmp_path / "a.parquet", missing=-99)
    assert list(data) == list(saved) and list(data.index) == [1, 2]
    assert list(data["dose"].cat.categories) == ["low", "high"]
    assert data.iloc[0].tolist() == [
        *("low", 0.1, str(2**60 + 1), pd.Timestamp(2024, 1, 31), "[1]", "Yes")
    ]
    assert data.iloc[1].isna().sum() == 3
    assert read_table(tmp_path / "a.parquet", ReadOptions()).to_frame()["key"][1] == 2**60 + 1


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_value_labels_become_levels_in_code_order(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(
        pd.DataFrame({"smoke": [3, 1, 2, 9], "age": [40, 51, 62, 999]}),
        path,
        variable_value_labels={
            "smoke": {1: "Never", 2: "Former", 3: "Current", 9: "Refused"},
            "age": {999: "Unknown"},
        },
    )
    file = read_file(path, missing="Refused", numbers="age")
    assert list(file.data["smoke"].cat.categories) == ["Never", "Former", "Current"]
    assert file.data["smoke"].dropna().tolist() == ["Current", "Never", "Former"]
    assert file.data["age"].tolist() == [40, 51, 62, 999]
    assert an.read_data(path, numbers="smoke")["smoke"].tolist() == [3, 1, 2, 9]


def test_codes_in_text_find_their_labels(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"arm": ["2", "1", "2"], "land": ["NA", "na", ""]}),
        tmp_path / "a.sav",
        variable_value_labels={
            "arm": {"1": "Placebo", "2": "Drug"},
            "land": {"NA": "Namibia", "na": "Nauru"},
        },
    )
    data = an.read_data(tmp_path / "a.sav")
    assert data["arm"].tolist() == ["Drug", "Placebo", "Drug"]
    assert data["land"].dropna().tolist() == ["Namibia", "Nauru"]
    assert an.read_data(tmp_path / "a.sav", numbers="arm")["arm"].tolist() == [2, 1, 2]


def test_sas_formats_label_their_columns_whatever_their_width():
    data = an.read_data(FILES / "cohort.sas7bdat", numbers="age")
    assert data.iloc[0].tolist() == ["Current", "No", "Masculin", 40, pd.Timestamp(2024, 1, 31)]
    assert list(data["smoke"].cat.categories) == ["Never", "Former", "Current"]
    assert list(data["sex"].cat.categories) == ["Féminin", "Masculin"]
    assert data.isna().sum().tolist() == [1, 0, 1, 0, 1]


def test_a_folders_catalog_serves_a_transport_file_and_is_named_if_damaged(tmp_path):
    path, catalog = tmp_path / "a.xpt", tmp_path / "formats.sas7bcat"
    pyreadstat.write_xport(pd.DataFrame({"died": [1, 0]}), path, variable_format={"died": "yesno."})
    assert an.read_data(path)["died"].tolist() == [1, 0]
    shutil.copy(FILES / "cohort.sas7bcat", catalog)
    assert an.read_data(path)["died"].tolist() == ["Yes", "No"]
    catalog.write_text("damaged")
    with pytest.raises(DataError, match=r"Move formats\.sas7bcat"):
        an.read_data(path)


def test_declared_missing_codes_are_gaps(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"x": [1.5, 99]}), tmp_path / "a.sav", missing_ranges={"x": [99]}
    )
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1.5, "a"]}), tmp_path / "a.dta", missing_user_values={"x": ["a"]}
    )
    pyreadstat.write_xport(pd.DataFrame({"x": [1.5, np.nan]}), tmp_path / "a.xpt")
    pyreadstat.write_sav(
        pd.DataFrame({"x": [1.5, 9]}), tmp_path / "a.zsav", compress=True, missing_ranges={"x": [9]}
    )
    for name in ("a.sav", "a.zsav", "a.dta", "a.xpt"):
        np.testing.assert_array_equal(an.read_data(tmp_path / name)["x"], [1.5, np.nan])


def test_single_precision_reads_as_it_was_typed(tmp_path):
    single = pd.DataFrame({"x": np.float32([27.3, np.nan])})
    single.to_stata(tmp_path / "a.dta", write_index=False)
    np.testing.assert_array_equal(an.read_data(tmp_path / "a.dta")["x"], [27.3, np.nan])


def test_a_stray_cell_far_from_the_table_adds_no_row_or_column(tmp_path):
    book = openpyxl.Workbook()
    for row in (["y", "x"], [0, 1.5], [1, 2.5]):
        book.active.append(row)
    book.active["AZ20000"] = 7
    book.save(tmp_path / "far.xlsx")
    with pytest.warns(match="row 20,000: a note below the table"):
        data = an.read_data(tmp_path / "far.xlsx")
    assert data.to_dict("list") == {"y": [0, 1], "x": [1.5, 2.5]}
    book.active["XFD1048576"] = 7
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(an.AnalysisError, match="stray one"):
        an.read_data(tmp_path / "far.xlsx")
