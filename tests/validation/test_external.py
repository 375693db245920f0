import numpy as np
import pandas as pd
import pytest
from pytest import approx

import analysis as an


@pytest.fixture
def saved(formula, admissions, tmp_path):
    an.logistic(formula, admissions.iloc[:200]).save(tmp_path / "m.json")
    return an.load_model(tmp_path / "m.json")


def test_a_saved_model_is_validated_as_val_prob_does(saved, scored, r):
    found = an.validate(saved, scored)
    table = found.to_frame()["estimate"]
    assert table[["Held-out AUC", "Calibration slope", "Brier score"]].tolist() == approx(
        list(r["val_prob"].values())
    )
    alone = an.decision_curve("admit", "risk", scored).table["estimate"]
    pd.testing.assert_series_equal(found.decision_curve().table["estimate"], alone)
    assert found.by_subgroup("rank").table["n"].tolist() == scored.groupby("rank").size().tolist()


def test_weights_and_clusters_count(saved, scored, r):
    slope = an.validate(saved, scored, weights="w", cluster="school").calibration().slope
    assert [slope.estimate, slope.std_error] == approx(r["robust"]["slope"])


def test_rows_without_a_score_are_counted_by_reason(saved, scored):
    scored.loc[200:202, "rank"] = 9
    scored.loc[203:204, "gpa"] = np.nan
    scored.loc[205, "gre"] = 1e6
    found = an.validate(saved, scored)
    assert found.roc.n == 195
    assert "2 rows (gpa is missing) and 3 rows (rank has a level" in str(found)
    assert any("gre is outside the training range" in note for note in found.notes)
    assert np.isfinite(found.to_frame()["estimate"]).all()


def test_training_rows_are_called_apparent(model, admissions):
    found = an.validate(model, admissions)
    assert found.auc.label == "Apparent AUC"
    assert "fitted on some or all" in found.notes[0]


def test_a_frame_that_does_not_fit_the_model_is_refused(saved, scored):
    with pytest.raises(an.AnalysisError, match="no column 'admit'"):
        an.validate(saved, scored.drop(columns="admit"))
    with pytest.raises(an.AnalysisError, match="should be 1 or 0"):
        an.validate(saved, scored.assign(admit=scored["admit"] + 1))
