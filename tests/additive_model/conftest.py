import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import analysis as an
from analysis.inputs.codebook.gaps import coded_gap


def simulate(n, seed):
    """A bend, a category with a rare level, gaps and a code that matter, and one interaction."""
    rng = np.random.default_rng(seed)
    age, dose, noise = rng.uniform(20, 80, n), rng.normal(size=n), rng.normal(size=n)
    site = rng.choice(["north", "south", "west"], n).astype(object)
    sex = rng.choice(["F", "M"], n)
    lab, kind = rng.lognormal(size=n), rng.choice(3, n, p=[0.8, 0.1, 0.1])
    truth = (
        ((age - 50) / 20) ** 2
        + np.where(sex == "F", 1.2, -0.4) * dose
        + 0.8 * (site == "west")
        + np.array([0, 1.5, -1.5])[kind]
        - 1.5
    )
    lab[kind == 1], lab[kind == 2] = np.nan, coded_gap(999)
    site[:3] = "Quillfeather Lane"
    columns = {"age": age, "dose": dose, "noise": noise, "site": site, "sex": sex, "lab": lab}
    return pd.DataFrame(columns).assign(y=(rng.random(n) < expit(truth)).astype(int)), truth


@pytest.fixture(scope="session")
def cohort():
    return simulate(3000, 0)[0]


@pytest.fixture(scope="session")
def fresh():
    return simulate(1000, 1)


@pytest.fixture(scope="session")
def model(cohort):
    return an.additive("y ~ .", cohort)


@pytest.fixture(scope="session")
def strangers(cohort):
    """Rows with everything that training lacked."""
    rows = cohort.iloc[10:70].reset_index(drop=True)
    rows.loc[0:9, "age"] = np.linspace(-50, 300, 10)
    rows.loc[10:14, "dose"] = np.nan
    rows.loc[15:19, "site"] = "east"
    rows.loc[20:24, "sex"] = None
    rows.loc[25:29, "sex"] = "X"
    return rows
