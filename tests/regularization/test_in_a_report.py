"""A penalized model as the model report's main one."""

import pytest

import analysis as an
from analysis.reporting.settings.model_report import Settings


def settings(folder, cohort, model):
    cohort.to_csv(folder / "cohort.csv", index=False)
    return Settings.checked({"file": folder / "cohort.csv", "outcome": "y", "model": [model]})


def test_a_study_file_gives_the_model_of_the_function(tmp_path, cohort, fit_models):
    options = {"l1_ratio": 0.5, "rule": "one_se", "folds": 4, "force": ["noise"]}
    (model,) = fit_models(settings(tmp_path, cohort, {"kind": "penalized", **options}))
    expected = an.penalized("y ~ .", cohort, **options)
    assert model.terms == expected.terms and model.strength == pytest.approx(expected.strength)
    (methods,) = model.describe("model A", lambda key: f"[{key}]")
    assert "elastic-net" in methods and "No penalty was put on noise" in methods
    assert "within one standard error of the lowest deviance in 4-fold" in methods


def test_a_bad_option_is_refused_before_the_run(tmp_path, cohort):
    with pytest.raises(an.AnalysisError, match="l1_ratio"):
        settings(tmp_path, cohort, {"kind": "penalized", "l1_ratio": 2}).check()
