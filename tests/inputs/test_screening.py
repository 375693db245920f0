import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.inputs.roles.default_predictors import screen_columns
from analysis.inputs.roles.dependence import dependence_signs

N = 300
RNG = np.random.default_rng(0)
COLUMNS = {
    "age": (RNG.integers(20, 90, N), None),
    "income": (np.sort(RNG.choice(200_000, N, replace=False)), None),
    "paid": (RNG.integers(0, 500, N), None),
    "covid": (RNG.integers(0, 4, N), None),
    "site": (RNG.choice(list("abcde"), N), None),
    "bmi": (np.where(np.arange(N) < 60, np.nan, RNG.normal(size=N)), None),
    "PatientID": (RNG.integers(1000, 9999, N), "an identifier"),
    "k": (RNG.permutation(N), "an identifier"),
    "code": ([f"{i * 7:05}" for i in range(N)], "an identifier"),
    "remark": ([f"seen by team {i}" for i in range(N)], "free text"),
    "town": ([f"t{i % 80}" for i in range(N)], "too many levels (80 in 300 rows)"),
    "arm": (["a"] * N, "the same value in every row"),
    "blank": ([np.nan] * N, "no values"),
    "seen": (pd.date_range("2024", periods=N), "dates"),
    "born": ([f"0{i % 9 + 1}/02/1980" for i in range(N)], "dates"),
    "crp": ([*map(str, range(N - 1)), "<5"], "numbers mixed with text"),
    "ratio": ([*RNG.normal(size=N - 1), np.inf], "infinite values"),
    "ferritin": (
        np.where(np.arange(N) >= 180, np.nan, RNG.normal(size=N)),
        "40% missing: with it, under half of the rows would be complete",
    ),
}


def test_each_unsuitable_column_has_its_reason():
    data = pd.DataFrame({name: values for name, (values, _) in COLUMNS.items()}).assign(y=0)
    screening = screen_columns(data, exclude=["y"])
    assert screening.left_out == {name: why for name, (_, why) in COLUMNS.items() if why}
    assert screening.predictors == ("age", "income", "paid", "covid", "site", "bmi")


@pytest.mark.parametrize("name", ["admissions", "smoking", "caravan", "spam"])
def test_every_column_of_the_examples_is_kept(name):
    assert not screen_columns(an.load_example(name)).left_out


def test_repeated_subjects_are_pointed_out(trap):
    data = trap("23")
    assert "30 values in 150 rows" in dependence_signs(data)[0]
    assert "120 rows repeat" in dependence_signs(data.filter(regex=r"^(y|n\d)$"))[0]
    assert dependence_signs(data, exclude=["subject"]) == []


def test_rows_that_match_by_chance_are_not_copies(smoking, admissions):
    assert smoking.duplicated().any() and admissions.duplicated().any()
    assert dependence_signs(smoking) == dependence_signs(admissions) == []


def test_people_who_are_alike_but_differ_in_outcome_are_not_copies():
    caravan = an.load_example("caravan")
    assert caravan.duplicated().sum() > 500
    assert dependence_signs(caravan, outcome="Purchase") == []
    twice = pd.concat([caravan, caravan])
    assert "rows repeat" in dependence_signs(twice, outcome="Purchase")[0]
