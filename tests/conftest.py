from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from hypothesis import settings

import analysis as an

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
PUBLISHED = TESTS.parent.parent / "shared" / "checks" / "published"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def trap():
    """Read a small synthetic input, on which other tools go wrong, by the start of its name."""

    def read(prefix):
        path = min(TESTS.glob(f"traps/{prefix}*.csv"), key=lambda path: len(path.name))
        return pd.read_csv(path, keep_default_na=False, na_values=[""])

    return read


@pytest.fixture(scope="session")
def published_file():
    """Find a third-party file that may not be redistributed, or skip where it is absent."""

    def find(name):
        if not PUBLISHED.is_dir():
            pytest.skip("the third-party data files are not beside this checkout")
        return PUBLISHED / name

    return find


@pytest.fixture(scope="session")
def published(published_file):
    """Read a third-party CSV file."""
    return lambda name: pd.read_csv(published_file(f"{name}.csv"))


@pytest.fixture
def admissions():
    return an.load_example("admissions")


@pytest.fixture
def smoking():
    return an.load_example("smoking")
