import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import analysis as an


def make_loans(n=3000, seed=0):
    """Risk falls with income, is U-shaped in age, and is raised by a gap, a code and renting."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "income": np.exp(rng.normal(10.5, 0.6, n)).round(2),
            "age": rng.integers(18, 80, n),
            "months": rng.integers(0, 60, n).astype(float),
            "home": rng.choice(["own", "rent", "family", "boat"], n, p=[0.5, 0.3, 0.19, 0.01]),
            "noise": rng.normal(size=n),
        }
    )
    no_income, no_record = rng.random((2, n)) < 0.08
    log_odds = (
        -2.2
        - np.where(no_income, -1, 1.2 * (np.log(data["income"]) - 10.5))
        + ((data["age"] - 48) / 22) ** 2
        - np.where(no_record, -0.9, (data["months"] - 30) / 40)
        + 0.8 * (data["home"] == "rent")
    )
    data.loc[no_income, "income"] = np.nan
    data.loc[no_record, "months"] = -999
    return data.assign(bad=(rng.random(n) < expit(log_odds)).astype(int))


@pytest.fixture(scope="session")
def loans():
    return make_loans()


@pytest.fixture(scope="session")
def later():
    return make_loans(1500, seed=1)


@pytest.fixture(scope="session")
def card(loans):
    return an.scorecard("bad ~ .", loans)
