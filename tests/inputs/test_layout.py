"""Where the table lies in a sheet or a text file: its header, and what stands below it."""

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.core.errors import AnalysisWarning, DataError
from analysis.inputs.files.formats import read_table
from analysis.inputs.read_options import ReadOptions


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_text(text.replace(" / ", "\n"), "utf-8")
        return read_table(tmp_path / "a.csv", ReadOptions(), **options)

    return read


def cohort(n, seed=0):
    random = np.random.default_rng(seed)
    columns = {
        "name": [f"P{i}" for i in range(n)],
        "age": random.integers(20, 90, n),
        "income": random.lognormal(8, 1, n).round(2),
        "died": random.integers(0, 2, n),
    }
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("sex,,smoker,died / F,a,yes,no / M,b,no,no / F,a,no,yes", "sex,column 2,smoker,died", 3),
        ("name,,city / Ann,a,Bern / Bob,b,Rome", "name,column 2,city", 2),
        ("id,,y / P1,NA,NA / P2,3,1 / P3,4,0", "id,column 2,y", 3),
        ("Trial, final /  / male,ill,arm / male,no,a / female,no,b", "male,ill,arm", 2),
        ("a,b /  / x,y / x,z", "a,b", 2),
        ("Cohort / id,2019,2020 / 1,5,6 / 2,7,8", "id,2019,2020", 2),
        ("id,Na,K / 1,140,4.1 / 2,138,3.9", "id,Na,K", 2),
        ("Title / a,b,c,,e / id,x,y,z,w / 1,2,3,4,5 / 6,7,8,9,9", "id,x,y,z,w", 2),
        ("id,y,Before,,After, / ,,a,b,c,d / 1,0,2,3,4,5 / 2,1,5,4,3,2", "id,y,a,b,c,d", 2),
        (
            ",Before,,After, / y,a,b,a,b / 0,2,3,4,5 / 1,5,4,3,2",
            "y,Before a,Before b,After a,After b",
            2,
        ),
        ("Title,, / y,a,a / 0,2,3 / 1,5,4", "y,a (column 2),a (column 3)", 2),
    ],
)
def test_the_header_is_found(read, text, names, n_rows):
    table = read(text)
    assert (",".join(table.names), len(table.rows)) == (names, n_rows)


@pytest.mark.parametrize(
    "text",
    [
        "name,income / Shop One,100 / Shop Two, / Shop Three,",
        "name,income / Shop One,100 / The Corner Shop,",
        "operation,age,died / Partial,58,0 / Wedge,61,1 / Total,64,1",
        "operation,age,died / Partial,30,1 / Wedge,34,0 / Total,64,1",
        "g,x / New York,1 / Bern,2 /  / New York,",
        "g,x / a,1 / b,2 / c,3",
        "a,b,c,d / 1,10,100,1000 / 2,20,200,2000 / 3,30,300,3000",
        "g,x / a,100 / b,200 / c,300 / d,600",
        "g,x / a,1 / b,3 / c,2 / d,2",
        "x,y,z / 1,0,1 / 2,0,1 / 3,1,0 / unknown,0,1",
        "g,x,y / a,1,5 / b,2,6 / c,9,9 / d,9,9 / e,9,9",
        "g,x,y / a,1,5 / b,2,6 / NA,,",
        "g,x / a,1e300 / b,Inf / c,1e-400 / d,1e300",
    ],
)
def test_a_real_last_row_is_kept(read, text):
    assert read(text).rows[-1] == text.count(" / ") + 1


def test_no_row_of_a_simulated_table_is_lost(read):
    for seed in range(100):
        data = cohort(2 + seed % 12, seed).iloc[:, : 2 + seed % 3]
        assert len(read(data.to_csv(index=False)).rows) == len(data)


@pytest.mark.parametrize("n", [6, 40, 400, 3000])
def test_rows_numbered_from_zero_do_not_end_in_a_count(read, n):
    for columns in (["died"], ["age", "died"], ["name", "income", "died"]):
        table = read(cohort(n)[columns].to_csv())
        assert (len(table.rows), table.notes) == (n, [])
    shuffled = cohort(n)[["income", "died"]].iloc[[*range(n - 2, -1, -1), n - 1]]
    assert len(read(shuffled.to_csv()).rows) == n


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("n", [15, 1200])
@pytest.mark.parametrize(
    "statistics",
    [["sum"], ["mean"], ["median"], ["count"], ["std"], ["count", "mean", "std", "min", "max"]],
)
def test_summaries_are_known_by_their_values(read, statistics, n, decimal):
    data = cohort(n).assign(bmi=lambda d: (d["income"] ** 0.4).round(3))
    data.loc[3, "age"] = np.nan
    foot = data.iloc[:, 1:].agg(statistics).round(3).rename(lambda name: f"行{name[::-1]}")
    style = {"sep": ";", "decimal": decimal, "float_format": "%.10g"}
    text = data.to_csv(index=False, **style) + foot.to_csv(header=False, **style)
    table = read(text + "\nQuelle: Register\n")
    assert len(table.rows) == n
    assert "a summary of the rows above" in table.notes[0]
    assert len(read(text, every_row=True).rows) == n + len(statistics)


def test_a_summary_may_mix_statistics_or_have_no_label(read):
    data = cohort(40)
    mixed = f"All,{data['age'].mean():.1f},{data['income'].sum():.0f},{data['died'].sum()}"
    assert len(read(data.to_csv(index=False) + mixed).rows) == 40
    numbers = data[["age", "died"]]
    assert len(read(f"{numbers.to_csv(index=False)}{','.join(map(str, numbers.sum()))}").rows) == 40


@pytest.mark.parametrize(
    ("first", "n_rows"),
    [
        (",years,EUR,", 20),
        (",-,---,", 20),
        ("Q1,Q2,Q3,Q4", 20),
        ("P,refused,refused,", 21),
        ("P,>89,<10,", 21),
    ],
)
def test_a_row_of_units_is_left_out(read, first, n_rows):
    text = cohort(20).to_csv(index=False).replace("\n", f"\n{first}\n", 1)
    assert len(read(text).rows) == n_rows
    assert len(read(text, every_row=True).rows) == 21


def test_a_first_row_of_negative_results_is_real(read):
    assert len(read("test,disease" + " / -,- / +,- / +,+" * 5).rows) == 15


def test_a_row_of_zeros_above_the_totals_is_real(read):
    text = "g,x,y / a,31,12 / b,45,70 / c,27,33 / d,52,18 / e,0,0 / f,155,133"
    assert read(text).rows[-1] == 6


def test_a_doubtful_row_is_kept_and_pointed_out(read, tmp_path):
    assert len(read("g,x / a,31 / b,45 / c,76").rows) == 3
    with pytest.warns(AnalysisWarning, match="Kept row 4, which may be a summary.*--skip-rows"):
        an.read_data(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "foot", ["Source: registry,", " / End,", "* provisional,", "End of list", ",see below", "(3)"]
)
def test_notes_go_but_the_sparse_rows_above_them_stay(read, foot):
    text = f"name,income / Shop One,100 / Shop Two,250 / Shop Three, / {foot}"
    assert list(read(text).rows) == [2, 3, 4]
    assert len(read(text, every_row=True).rows) == 4


@pytest.mark.parametrize("every_row", [False, True])
def test_a_row_that_was_cut_short_is_no_note(read, every_row):
    with pytest.raises(DataError, match="Row 3 has 1 cell"):
        read("g,x,y / a,1,2 / b / c,3,4", every_row=every_row)
