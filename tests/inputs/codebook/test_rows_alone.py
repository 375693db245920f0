"""A row's risk depends on that row and the model, and on no other row or on the file's format."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import analysis as an

pytestmark = pytest.mark.filterwarnings("ignore::analysis.core.errors.AnalysisWarning")
STRAYS = ["unknown", "<5", "12,5,3", "31/31/2020", "1e", "£", "n.d.", "TRUE?", "007x", "(3"]
FORMULA = "y ~ age + used + income + dose + gene + dx + region + day + smoker"


def people(random, n):
    """Give people's true values, and the cells that a file has for them."""
    true = pd.DataFrame(
        {
            "age": random.integers(20, 90, n),
            "used": random.integers(1, 101, n),
            "income": random.integers(500, 99_000, n),
            "dose": random.integers(500, 3000, n) / 1000,
            "gene": random.choice(["BB", "Bb", "bb"], n),
            "dx": random.choice(["250.1", "250.10", "401.9"], n),
            "region": random.choice(["NA", "EMEA", "APAC"], n),
            "day": pd.Timestamp(2022, 1, 1) + pd.to_timedelta(random.integers(0, 700, n), "D"),
            "smoker": random.random(n) < 0.4,
        }
    )
    cells = true.astype(str).assign(
        used=true.used.map("{}%".format),
        income=true.income.map("${:,}".format),
        dose=true.dose.map("{:.3f}".format),
        day=true.day.dt.strftime("%d/%m/%Y"),
    )
    return true, cells


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("rows") / "first.csv"
    true, cells = people(random, 400)
    y = (random.random(400) < 0.4).astype(int)
    cells.assign(y=y).to_csv(path, index=False)
    plain = an.logistic(FORMULA, true.assign(y=y).astype({"dx": "category"}))
    return an.logistic(FORMULA, an.read_data(path, text="dx")), plain


WRITERS = {
    "csv": lambda cells, path: cells.to_csv(path, index=False),
    "txt": lambda cells, path: cells.to_csv(path, index=False, sep=";"),
    "xlsx": lambda cells, path: cells.to_excel(path, index=False),
    "parquet": lambda cells, path: cells.to_parquet(path),
    "sav": pyreadstat.write_sav,
}


@pytest.mark.parametrize("seed", range(15))
def test_a_rows_risk_depends_on_that_row_alone(models, score, tmp_path, seed):
    (model, plain), random = models, np.random.default_rng(seed)
    true, cells = people(np.random.default_rng(99), 40)
    rows = random.permutation(40)[: random.choice([1, 2, 5, 40])]
    expected = np.array(plain.predict(true)["estimate"])[rows]
    cells = cells.iloc[rows].reset_index(drop=True)
    for row in np.flatnonzero(random.random(len(rows)) < 0.3):
        cells.iat[row, random.integers(cells.shape[1])] = random.choice(STRAYS)
        expected[row] = np.nan
    cells = cells[random.permutation(cells.columns)]
    cells = cells.rename(columns=str.upper) if seed % 2 else cells
    suffix = list(WRITERS)[seed % len(WRITERS)]
    WRITERS[suffix](cells, path := tmp_path / f"new.{suffix}")

    scored = score(model, path)
    assert_allclose(scored["probability"], expected, rtol=1e-9)
    assert (scored["note"][np.isnan(expected)] != "").all()
    read = an.read_data(path, decimal=".")
    through = an.read_data(path, codebook=model.codebook)
    for frame in (cells, read, read.reset_index(drop=True), through):
        assert_allclose(model.predict(frame)["estimate"], expected, rtol=1e-9)
    assert_allclose(model.predict(read.iloc[::-2])["estimate"], expected[::-2], rtol=1e-9)
    twice = model.read_columns(model.read_columns(read))
    assert_allclose(model.predict(twice)["estimate"], expected, rtol=1e-9)
