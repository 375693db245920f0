import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import analysis as an


@pytest.fixture(scope="session")
def caravan():
    return an.load_example("caravan")


@pytest.fixture(scope="session")
def simulate():
    """Draw normal predictors x0, x1, ... with these log odds ratios."""

    def draw(effects, rows=300, seed=0):
        generator = np.random.default_rng(seed)
        x = generator.normal(size=(rows, len(effects)))
        y = generator.random(rows) < expit(x @ effects - 0.3)
        return pd.DataFrame(x).add_prefix("x").assign(y=y.astype(int))

    return draw


@pytest.fixture(scope="session")
def awkward(simulate):
    """Two real predictors, an exact copy, a constant, and a flag that only events have."""
    data = simulate([1.2, 0.7])
    flag = ((data["y"] == 1) & (data.index < 120)).astype(int)
    return data.assign(copy=3 * data["x0"] + 1, constant=7, flag=flag)
