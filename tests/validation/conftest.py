import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis as an


@pytest.fixture(scope="session")
def r():
    """What R found; tests/reference/validation.R writes it."""
    return json.loads((Path(__file__).parents[1] / "reference" / "validation.json").read_text())


@pytest.fixture
def formula():
    return "admit ~ gre + gpa + factor(rank)"


@pytest.fixture
def model(formula, admissions):
    return an.logistic(formula, admissions)


@pytest.fixture
def scored(formula, admissions):
    """The last 200 rows, with risks from the first 200, sampling weights and clusters."""
    test, row = admissions.iloc[200:], np.arange(200)
    risk = an.logistic(formula, admissions.iloc[:200]).predict(test)["estimate"]
    return test.assign(risk=risk, w=1 + row % 3, school=row // 4)


@pytest.fixture(scope="session")
def simulate():
    """Draw normal predictors, each shifted by the same amount in the events."""

    def draw(rows, predictors, shift, seed=0, rate=0.4):
        generator = np.random.default_rng(seed)
        y = generator.random(rows) < rate
        x = generator.standard_normal((rows, predictors)) + shift * y[:, None]
        return pd.DataFrame(x).add_prefix("x").assign(y=y)

    return draw
