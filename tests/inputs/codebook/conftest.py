from itertools import count

import pandas as pd
import pytest

from analysis.saved.scoring import score_file


@pytest.fixture
def save(tmp_path):
    numbers = count()

    def write(text):
        path = tmp_path / f"data{next(numbers)}.csv"
        path.write_text(text, "utf-8")
        return path

    return write


@pytest.fixture
def score(tmp_path):
    """Save a model, score a file with it, and give the predictions."""

    def run(model, path, **options):
        model.save(tmp_path / "model.json")
        score_file(tmp_path / "model.json", path, tmp_path / "scored.csv", **options)
        scored = pd.read_csv(tmp_path / "scored.csv", dtype={"note": str})
        return scored.fillna({"note": ""})

    return run
