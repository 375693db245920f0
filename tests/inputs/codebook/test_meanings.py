"""A column means in every later file what it meant in the first. Expected values are R's."""

import pickle
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import analysis as an
from analysis.core.errors import DataError

FAULTS = Path(__file__).parents[2] / "faults"
pytestmark = pytest.mark.filterwarnings("ignore::analysis.core.errors.AnalysisWarning")


def risks(model, data):
    return model.predict(data)["estimate"].to_numpy()


@pytest.fixture(scope="module")
def percent():
    return an.read_data(FAULTS / "percent-train.csv")


def test_a_percentage_keeps_its_scale(percent, score, save):
    model = an.logistic("default ~ utilisation", percent)
    new = FAULTS / "percent-new.xlsx"
    assert score(model, new)["probability"].max() == pytest.approx(0.8120147)
    assert risks(model, an.read_data(new)).max() == pytest.approx(0.8120147)
    typed = pd.DataFrame({"Utilisation": [90, "90%", " 90 %", "90"]})
    assert_allclose(risks(pickle.loads(pickle.dumps(model)), typed), 0.8120147, rtol=1e-6)
    assert "could be a fraction" in score(model, save("utilisation\n0.9\n"))["note"][0]


def test_an_overwritten_column_loses_its_entry(percent, score):
    model = an.logistic(
        "default ~ utilisation", percent.assign(utilisation=percent.utilisation / 100)
    )
    assert model.codebook["utilisation"].scale == "fraction"
    new = FAULTS / "percent-new.xlsx"
    assert score(model, new)["probability"].max() == pytest.approx(0.8120147)
    assert risks(model, an.read_data(new)).max() == pytest.approx(0.8120147)
    mended = an.read_data(new).assign(utilisation=lambda rows: rows.utilisation / 100)
    assert risks(model, mended).max() == pytest.approx(0.8120147)


def test_a_few_rescaled_rows_are_not_scaled_again(save):
    data = an.read_data(save("y,used\n" + "0,1%\n1,100%\n1,40%\n0,60%\n" * 5))
    rescaled = data.assign(used=data.used / 100)
    notes = an.logistic("y ~ used", rescaled).predict(rescaled[rescaled.used == 1])["note"]
    assert (notes == "used could be a fraction or a percentage").all()


def test_small_rates_that_lost_their_sign_in_a_merge_are_not_taken_for_fractions(save, score):
    path = save("y,rate\n" + "0,0.2%\n1,1.9%\n1,0.7%\n0,1.1%\n" * 5)
    merged = an.read_data(path).merge(pd.DataFrame({"y": [0, 1]}))
    assert score(an.logistic("y ~ rate", merged), path)["probability"].isna().all()


def test_a_declared_code_outlives_a_merge(save, score):
    data = an.read_data(save("y,age\n" + "0,50\n1,85\n1,60\n0,70\n1,99\n" * 5), missing=99)
    model = an.logistic("y ~ age", data.merge(pd.DataFrame({"y": [0, 1]})))
    assert score(model, save("age\n99\n-9\n"))["probability"].isna().all()


def test_an_entry_follows_its_column_through_filters_and_renaming(percent):
    some = percent[percent.utilisation > 20].rename(columns={"utilisation": "used"})
    assert an.Codebook.of(some)["used"].scale == "percent"
    renumbered = percent.sample(frac=0.5, random_state=0).reset_index(drop=True)
    assert an.Codebook.of(renumbered)["utilisation"].scale == "percent"


def test_a_saved_frame_holds_nothing_that_was_dropped_from_it(save, tmp_path):
    data = an.read_data(save("remark,x\nprivate matter,1\nother,2\n")).drop(columns="remark")
    assert b"private" not in pickle.dumps(data)
    data.to_parquet(tmp_path / "a.parquet")
    assert b"private" not in (tmp_path / "a.parquet").read_bytes()


def test_levels_that_differ_only_in_case_stay_apart_beside_a_stray_word(score, save):
    data = an.read_data(FAULTS / "genotypes.csv")
    assert an.logistic("y ~ genotype + age", data).roc().auc == pytest.approx(0.798167, abs=1e-6)
    clean = data[data.genotype != "failed"]
    new = save("genotype\nAA\nAA\nAa\naa\nfailed\n")
    expected = [*clean.groupby("genotype").y.mean()[["AA", "AA", "Aa", "aa"]], np.nan]
    model = an.logistic("y ~ genotype", clean)
    assert_allclose(score(model, new)["probability"], expected)
    assert_allclose(risks(model, an.read_data(new)), expected)


def test_codes_keep_their_spelling(score, save):
    model = an.logistic("y ~ dx", an.read_data(FAULTS / "diagnosis-codes.csv", text="dx"))
    new = save("dx\n250.10\n250.1\n250.10\n")
    expected = [0.7745, 0.0741, 0.7745]
    assert_allclose(score(model, new)["probability"], expected, atol=5e-5)
    read = an.read_data(new)
    for rows in (read, read.reset_index(drop=True)):
        assert_allclose(risks(model, rows), expected, atol=5e-5)
    # As a number, or with its row unknown, 250.1 could be either code.
    assert np.isnan(risks(model, pd.DataFrame({"dx": [250.1]}))).all()
    assert np.isnan(risks(model, read.iloc[1:].reset_index(drop=True))).all()


@pytest.mark.parametrize(
    "text",
    [
        "id;income;month\n1;45.000;01.2024\n2;950;02.2024\n",
        "id;income;month\n1;45.000;11.2024\n2;950;12.2024\n",
        "crea;code;y\n1,234;250.01;1\n2,105;401.9;0\n1,870;428.0;1\n",
        "crea\tversion\n1,234\t1.2\n2,105\t1.3\n",
    ],
)
def test_codes_and_months_do_not_settle_the_decimal_mark(save, text):
    with pytest.raises(DataError, match="--decimal"):
        an.read_data(save(text))


def test_the_models_record_settles_the_decimal_mark(score, save):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"income": random.integers(900, 90_000, 200), "y": [0, 1] * 100})
    lines = [f"{income:,};{y}".replace(",", ".") for income, y in frame.to_numpy()]
    expected = risks(
        an.logistic("y ~ income", frame), pd.DataFrame({"income": [45_000, 950, 1_500]})
    )
    new = save("id,income\n1,45.000\n2,950\n3,1.500\n")
    for data in (an.read_data(save("income;y\n" + "\n".join(lines)), decimal=","), frame):
        model = an.logistic("y ~ income", data)
        assert_allclose(score(model, new)["probability"], expected)
        assert_allclose(risks(model, an.read_data(new)), expected)
        said = score(model, new, decimal=".")["probability"][0]
        assert said == pytest.approx(risks(model, pd.DataFrame({"income": [45]}))[0])


def test_values_beyond_a_limit_rank_at_the_ends_and_a_model_asks(score, save):
    path = FAULTS / "detection-limit.csv"
    for data in (an.read_data(path), pd.read_csv(path)):
        assert an.roc("mi", "troponin", data).auc == pytest.approx(0.8881286)
        with pytest.raises(DataError, match=r"'<0.01'.*--limits"):
            an.logistic("mi ~ troponin", data)
    assert an.auc([0, 0, 1, 0, 1], pd.Series(["<0,5", "<2", "1,5", "600", ">500"])) == 5 / 6

    model = an.logistic("mi ~ log(troponin)", an.read_data(path, limits="half"))
    by_hand = pd.read_csv(path).replace("<0.01", "0.005").astype(float)
    expected = risks(an.logistic("mi ~ log(troponin)", by_hand), by_hand)
    assert_allclose(score(model, path)["probability"], expected)
    assert_allclose(risks(model, an.read_data(path)), expected)


def test_bands_are_not_detection_limits(save):
    data = an.read_data(save("y,visits\n" + "0,1\n1,2\n0,>2\n1,>2\n1,1\n0,2\n" * 5))
    assert len(an.logistic("y ~ visits", data).coefficients()) == 3


def test_codes_and_labels_both_work(score, save):
    path = FAULTS / "value-labels.sav"
    data, codes = an.read_data(path), pyreadstat.read_sav(path)[0]
    for event in (1, "Dead", None):
        assert an.roc("died", "nyha", data, event=event).auc == pytest.approx(0.6993383)
    model = an.logistic("died ~ nyha + age", data, event=1, reference={"nyha": 3})
    assert model.outcome.event == "Dead" and "nyha[Marked]" not in model.coefficients().index
    of_codes = an.logistic("died ~ factor(nyha) + age", codes)
    expected = risks(of_codes, codes)
    as_csv = save(codes.to_csv(index=False))
    for fitted in (model, of_codes):
        for new in (as_csv, path):
            assert_allclose(score(fitted, new)["probability"], expected)
            assert_allclose(risks(fitted, an.read_data(new)), expected)
            assert an.validate(fitted, an.read_data(new)).roc.auc == pytest.approx(model.roc().auc)


def test_a_second_files_own_labels_outrank_the_first_files_codes(score, tmp_path):
    data = an.read_data(FAULTS / "value-labels.sav")
    model = an.logistic("died ~ nyha", data)
    labels = {"nyha": {1: "At rest", 4: "No limitation"}}
    new = tmp_path / "new.sav"
    pyreadstat.write_sav(pd.DataFrame({"nyha": [1, 4]}), new, variable_value_labels=labels)
    rates = (data.died == "Dead").groupby(data.nyha).mean()[["At rest", "No limitation"]]
    assert_allclose(score(model, new)["probability"], rates)


def test_a_date_is_read_whatever_stands_beside_it(score, save):
    model = an.logistic("y ~ day + sex", an.read_data(FAULTS / "dates.csv"))
    days = ["2022-06-01", "unknown", "1 Jun 2022", "01/06/2022", "44713"]
    new = pd.DataFrame({"day": days, "sex": "F"})
    expected = [0.6103346, np.nan, 0.6103346, np.nan, np.nan]
    assert_allclose(risks(model, new), expected, rtol=1e-6)
    scored = score(model, save(new.to_csv(index=False)))
    assert_allclose(scored["probability"], expected, rtol=1e-6)
    assert scored["note"][1] == "day is not a date"


def test_the_order_of_day_and_month_is_remembered(score, save):
    frame = pd.read_csv(FAULTS / "dates.csv", parse_dates=["day"])
    data = an.read_data(save(frame.to_csv(index=False, date_format="%d/%m/%Y")))
    model = an.logistic("y ~ day + sex", data)
    scored = score(model, save("day,sex\n01/06/2022,F\n06/30/2022,F\n"))
    assert_allclose(scored["probability"], [0.6103346, np.nan], rtol=1e-6)


def test_na_is_a_region_unless_the_file_writes_its_gaps_so(save):
    assert an.read_data(save("region,x\nEMEA,1\nNA,\nAPAC,3\n")).region.notna().all()
    assert an.read_data(save("region,x\nEMEA,1\nNA,NA\nAPAC,3\n")).region.isna().sum() == 1
    for levels in ("M\nF", "YES\nNO", "north\nsouth"):
        assert an.read_data(save(f"group\n{levels}\nNA\n")).group.isna().sum() == 1


def test_headers_match_in_any_case_unless_two_do():
    data = an.read_data(FAULTS / "code-999.csv", missing=999).rename(columns={"age": "age now"})
    model = an.logistic("died ~ `age now`", data)
    shouted = data.rename(columns={"age now": "AGE_NOW", "died": "Died"})
    assert_allclose(risks(model, shouted), risks(model, data))
    assert model.roc(shouted).auc == pytest.approx(model.roc().auc)
    with pytest.raises(DataError, match="no column"):
        model.predict(shouted.assign(AgeNow=1))


def test_single_precision_reads_as_the_decimals_that_it_shows():
    curve = an.roc("y", "s", an.read_data(FAULTS / "single-precision.parquet"))
    stored = pd.read_parquet(FAULTS / "single-precision.parquet")
    found = (stored.s[stored.y == 1] >= np.float32(0.7)).mean()
    assert curve.at(0.7)["sensitivity"].item() == pytest.approx(found)


def test_polars_frames_serve_as_pandas_ones_do():
    polars = pytest.importorskip("polars")
    path = FAULTS / "genotypes.csv"
    theirs, ours = polars.read_csv(path), pd.read_csv(path)
    calls = [
        lambda data: risks(an.logistic("y ~ genotype + age", data), data),
        lambda data: an.validate(an.logistic("y ~ age", data), data).roc.auc,
        lambda data: an.cross_validate(an.logistic("y ~ age", data)).auc.estimate,
        lambda data: an.roc("y", "age", data).auc,
        lambda data: an.auc(data["y"], data["age"]),
        lambda data: an.roc(data["y"], data["age"], data).auc,
        lambda data: len(an.split(data, "y")[0]),
    ]
    for call in calls:
        assert_allclose(call(theirs), call(ours))
    assert an.logistic("y ~ age", theirs.lazy()).n == len(ours)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("percent", "UTILISATION\n90%\n90\nnone\n", [0.8120147, 0.8120147, np.nan]),
        ("fraction", "utilisation\n90%\n0.9\n0.9%\n", [0.8120147, 0.8120147, np.nan]),
        ("dates", "day,sex\n2022-06-01,F\nunknown,F\n", [0.6103346, np.nan]),
    ],
)
def test_models_of_format_version_1_read_each_cell_alone(score, save, name, text, expected):
    model = an.load_model(Path(__file__).parent / "version_1" / f"{name}.json")
    assert_allclose(score(model, save(text))["probability"], expected, rtol=1e-6)
    assert_allclose(risks(model, an.read_data(save(text))), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "cells", "numbers"),
    [
        ("log_share", [0.05, 0.9], [0.05, 0.9]),
        ("over_half", [0.05, 0.9], [0.05, 0.9]),
        ("ratio", [0.2, 3.5], [0.2, 3.5]),
        ("small_share", [0.001, 0.015], [0.001, 0.015]),
        ("small_rate", ["0.10%", "1.25%"], [0.1, 1.25]),
        ("log_cost", ["$1,200", "$950"], [1200, 950]),
    ],
)
def test_models_of_format_version_1_read_their_own_files_as_before(
    score, save, tmp_path, name, cells, numbers
):
    """The first four were fitted on a workbook's percentages, which were fractions then."""
    model = an.load_model(Path(__file__).parent / "version_1" / f"{name}.json")
    (header,) = model.headers
    path = save(pd.DataFrame({"y": [0, 1], header: cells}).to_csv(index=False))
    if cells == numbers:
        book, path = openpyxl.Workbook(), tmp_path / "new.xlsx"
        book.active.append([header])
        for row, cell in enumerate(cells, 2):
            book.active.cell(row, 1, cell).number_format = "0.0%"
        book.save(path)
    expected = risks(model, pd.DataFrame({header: numbers}))
    assert np.isfinite(expected).all()
    assert_allclose(score(model, path)["probability"], expected)
    assert_allclose(risks(model, an.read_data(path)), expected)
