import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def cohort():
    """A bent effect of age, an effect of stage that differs by sex, and two idle columns."""
    random, n = np.random.default_rng(3), 400
    data = pd.DataFrame(
        {
            "age": random.uniform(30, 80, n),
            "stage": random.choice(list("abcd"), n, p=[0.4, 0.3, 0.2, 0.1]),
            "sex": random.choice(["F", "M"], n),
            "site": random.choice(list("pqr"), n),
            "noise": random.normal(size=n),
        }
    )
    stage = data["stage"].map({"a": 0, "b": 0.5, "c": 1, "d": 2}) * (1 + (data["sex"] == "M"))
    log_odds = ((data["age"] - 55) / 18) ** 2 + stage - 2
    return data.assign(y=(log_odds + random.logistic(size=n) > 0).astype(int))


@pytest.fixture
def wide():
    """Give 60 rows by 150 columns, of which the first three have the given effect."""

    def make(effect, seed=0):
        random = np.random.default_rng(seed)
        x = random.normal(size=(60, 150))
        y = effect * x[:, :3].sum(axis=1) + random.logistic(size=60) > 0
        return pd.DataFrame(x).add_prefix("x").assign(y=y.astype(int))

    return make
