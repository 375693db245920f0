import json
from pathlib import Path

import numpy as np
import pytest

import analysis as an


@pytest.fixture(scope="session")
def proc():
    """The figures that tests/reference/proc.R wrote."""
    return json.loads((Path(__file__).parents[1] / "reference" / "proc.json").read_text())


@pytest.fixture
def gre(admissions):
    return an.roc("admit", "gre", admissions)


@pytest.fixture
def gpa(admissions):
    return an.roc("admit", "gpa", admissions)


@pytest.fixture
def rank(admissions):
    return an.roc("admit", "rank", admissions, direction="lower")


@pytest.fixture(scope="session")
def pair_table():
    """Score every event (rows) against every non-event (columns) by brute force."""

    def table(events, scores):
        events, scores = np.asarray(events, dtype=bool), np.asarray(scores)
        higher, lower = scores[events, None], scores[None, ~events]
        return (higher > lower) + 0.5 * (higher == lower)

    return table
