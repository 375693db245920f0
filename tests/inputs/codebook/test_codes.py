from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import analysis as an
from analysis.core.errors import AnalysisWarning, DataError
from analysis.inputs.codebook.codes import find_codes
from analysis.inputs.codebook.gaps import gap_codes

AGES = Path(__file__).parents[2] / "faults" / "code-999.csv"
RANDOM = np.random.default_rng(0)
AGE, INCOME = RANDOM.integers(18, 91, 500), RANDOM.lognormal(10, 0.8, 500).round()
pytestmark = pytest.mark.filterwarnings("ignore::analysis.core.errors.AnalysisWarning")


@pytest.mark.parametrize(
    ("rest", "codes", "times"),
    [
        (AGE, [999], 1),
        (AGE, [-99, 998, 999], 3),
        (AGE, [-1], 4),
        (AGE, [365243], 20),
        (AGE / 3, [99.9], 4),
        (INCOME, [99999999], 9),
        (INCOME, [-99], 9),
        (RANDOM.normal(size=500), [-999], 2),
        (RANDOM.integers(1, 6, 500), [8, 9], 10),
        (RANDOM.integers(0, 2, 500), [99], 10),
    ],
)
def test_far_codes_are_found(rest, codes, times):
    assert find_codes(RANDOM.permutation(np.r_[rest, codes * times].astype(float))) == codes


@pytest.mark.parametrize(
    "values",
    [
        [199, 249, 299, 349, 399, 999] * 20,
        [*RANDOM.integers(100, 1200, 300), *[999] * 30],
        [*AGE, 99, 99, 99],
        np.minimum(INCOME, 99_999),
        [*INCOME, *[0] * 500],
        [*RANDOM.poisson(1, 500), *[9] * 5],
        [92, 95, 99] * 50,
        [-1, 0, 1, 2, 3] * 50,
        [0, 999] * 50,
        [*RANDOM.normal(0, 60, 500).round(), -99, -99],
    ],
)
def test_prices_caps_zeros_and_tails_are_amounts(values):
    assert find_codes(np.array(values, float)) == []


def test_a_formula_asks_and_both_answers_work(score, save):
    with pytest.warns(AnalysisWarning, match=r"999 \(9 rows\)"):
        data = an.read_data(AGES)
    with pytest.raises(DataError, match=r'--missing "age=999".*--numbers "age"'):
        an.logistic("died ~ age + smoker", data)
    assert an.logistic("died ~ smoker", data).n == len(data)
    assert an.read_data(AGES, numbers="age").age.max() == 999

    model = an.logistic("died ~ age + smoker", an.read_data(AGES, missing=999))
    assert np.exp(model.coefficients()["estimate"]["age"]) == pytest.approx(1.07598, abs=1e-5)
    new = save("age,smoker\n999,no\n-99,no\n50,no\n")
    assert list(score(model, new)["note"]) == [
        "age is missing",
        "age looks like a code for a gap",
        "",
    ]
    assert list(model.predict(an.read_data(new))["estimate"].isna()) == [True, True, False]


def test_an_amount_that_a_second_reading_took_for_a_code_is_recovered():
    data = an.read_data(AGES, numbers="age")
    model = an.logistic("died ~ age", data)
    assert_allclose(model.predict(an.read_data(AGES))["estimate"], model.predict()["estimate"])
    assert model.predict(an.read_data(AGES, missing=999))["estimate"].isna().sum() == 9


def test_each_gap_keeps_its_code_until_it_is_overwritten(save):
    cells = [*AGE, 999, -99.5, "", 999]
    data = an.read_data(save("y,x\n" + "".join(f"0,{x}\n" for x in cells)), missing=-99.5)
    moved = pd.concat([data.tail(4), data.head(1)]).rename(columns={"x": "z"}).reset_index()
    moved.loc[3, "z"] = np.nan
    assert_array_equal(gap_codes(moved.z.to_numpy()), [999, -99.5, np.nan, np.nan, np.nan])


@pytest.mark.parametrize("fit", [an.scorecard, an.additive, an.logistic])
def test_a_code_that_was_put_in_after_reading_is_scored_as_in_any_frame(fit, tmp_path):
    plain = an.load_example("admissions").pipe(lambda data: pd.DataFrame(data.to_dict("list")))
    plain.loc[::8, "gpa"] = np.nan
    plain.to_csv(tmp_path / "a.csv", index=False)
    filled, plain = an.read_data(tmp_path / "a.csv").fillna(-999), plain.fillna(-999)
    risks = fit("admit ~ gpa + gre", filled).predict(filled)["estimate"]
    assert risks.notna().all()
    assert_allclose(risks, fit("admit ~ gpa + gre", plain).predict(plain)["estimate"])
