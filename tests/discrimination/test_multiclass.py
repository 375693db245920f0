import numpy as np
import pandas as pd
import pytest
from pytest import approx

import analysis as an


@pytest.fixture
def class_scores(admissions):
    gre, gpa, admit = admissions["gre"], admissions["gpa"], admissions["admit"]
    return pd.DataFrame({1: gre / 800, 2: gpa / 4, 3: 1 - admit / 2 - gpa / 8, 4: 1 - gre / 800})


def test_hand_and_till_equals_proc(proc, admissions, class_scores):
    expected = proc["multiclass"]
    found = an.multiclass_auc("rank", "gre", admissions, direction="lower")
    assert found.estimate == approx(expected["one_score"], abs=1e-9)
    assert an.multiclass_auc("rank", "gre", admissions, classes=[4, 3, 2, 1]).estimate == approx(
        expected["one_score"], abs=1e-9
    )
    for scores in (class_scores[[3, 1, 4, 2]], class_scores.to_numpy(), dict(class_scores)):
        found = an.multiclass_auc(admissions["rank"], scores)
        assert found.estimate == approx(expected["class_scores"], abs=1e-9)


def test_two_classes_give_the_ordinary_interval(admissions):
    design = {"cluster": np.arange(400) // 4, "weights": "rank"}
    found = an.multiclass_auc("admit", "gre", admissions, **design).to_frame().to_numpy()
    expected = an.roc("admit", "gre", admissions, **design).auc_ci().to_frame().to_numpy()
    assert found == approx(expected, nan_ok=True)


def test_standard_error_is_close_to_the_jackknife(admissions, class_scores):
    grade, scores = admissions["rank"].to_numpy()[:150], class_scores.to_numpy()[:150]
    without = np.array(
        [
            an.multiclass_auc(np.delete(grade, i), np.delete(scores, i, 0)).estimate
            for i in range(150)
        ]
    )
    variance = sum(((grade == g).sum() - 1) * without[grade == g].var() for g in range(1, 5))
    assert an.multiclass_auc(grade, scores).std_error ** 2 == approx(variance, rel=1e-9)


def test_order_and_columns_are_never_guessed():
    grade = ["mild", "none", "severe"] * 2
    with pytest.raises(an.AnalysisError, match="needs the order"):
        an.multiclass_auc(grade, range(6))
    with pytest.raises(an.AnalysisError, match="one column of scores for each"):
        an.multiclass_auc(grade, pd.DataFrame(np.ones((6, 3))))
