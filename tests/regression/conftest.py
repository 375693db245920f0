import json
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def r():
    return json.loads((Path(__file__).parents[1] / "reference" / "regression.json").read_text())


@pytest.fixture
def applicants(admissions):
    """The admissions data with the columns that regression.R adds."""
    row = np.arange(1, len(admissions) + 1)
    return admissions.assign(
        rank=admissions["rank"].astype("category"),
        w=1 + row % 7 / 2,
        school=row % 45,
        band=np.where(admissions["gpa"] > 3.4, "high", "low"),
    )
