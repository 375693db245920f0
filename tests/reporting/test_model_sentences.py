"""Sentences of the model report, in the cases that would make them false."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.reporting.model_report.fitted_models.model_section import show_model
from analysis.reporting.model_report.fitted_models.sample_size_section import show_sample_size
from analysis.reporting.model_report.performance.calibration_section import show_measures, verdict
from analysis.reporting.model_report.wording import title

FAULTS = Path(__file__).parents[1] / "faults"


def test_a_saturated_model_is_neither_blamed_nor_praised_for_its_calibration():
    def words(times):
        data = pd.read_csv(FAULTS / "empty-cell.csv").assign(n=times)
        model = an.logistic("y ~ arm * stage", data, frequency="n", name="A")
        return verdict(an.cross_validate(model, repeats=1).calibration())

    assert words(1).startswith("the data do not settle")
    assert "slope" not in words(1)
    assert "says more about their precision" in words(100)


def test_another_file_gets_the_line_that_recalibrates(written, admissions):
    import statsmodels.api as sm

    found = an.validate(an.logistic("admit ~ gre + gpa", admissions[:200]), admissions[200:])
    out = written(lambda r: show_measures(r, [found.measured], "C", "c", same_rows=True))
    line = sm.Logit(found.risks.sample.events, sm.add_constant(found.risks.log_odds)).fit(disp=0)
    assert "is {:.3g} + {:.3f} × log-odds".format(*line.params) in out["text"]


def test_uneven_weights_make_a_sample_small(written, admissions):
    def worries(weights):
        model = an.logistic("admit ~ gre", admissions, weights=weights)
        return written(lambda report: show_sample_size(report, [model], None))["worries"]

    assert not worries(1 + np.arange(400) % 2)
    assert "127 events may be worth as few as" in worries(1 + 99 * (np.arange(400) < 20))[0]


def test_a_shrunken_model_is_not_said_to_be_too_extreme(written, admissions):
    model = an.penalized("admit ~ gre + gpa + factor(rank)", admissions[:100], strength=0.02)
    needed = an.minimum_sample_size(model)
    (worry,) = written(lambda report: show_sample_size(report, [model], needed))["worries"]
    assert "differ much in another sample" in worry


def test_a_copy_of_the_outcome_that_selection_passes_over_is_a_caution(written, admissions):
    model = an.stepwise("admit ~ .", admissions.assign(enrolled=admissions["admit"]))
    out = written(lambda report: show_model(report, model, main=True))
    assert "Selection passed over enrolled" in " ".join(out["worries"])


def test_the_methods_give_no_small_loss_of_rows_away(tmp_path, admissions, from_template):
    admissions.loc[:2, "gre"] = np.nan
    admissions.to_csv(tmp_path / "a.csv", index=False)
    given = {"file": tmp_path / "a.csv", "outcome": "admit", "model": "gre"}

    def methods(**options):
        settings = given | {"repeats": 1, "n_boot": 5} | options
        return from_template(settings, only=["show_ranking", "show_methods"])["values"]["methods"][
            0
        ]

    assert "left out 3 records" in methods()
    assert "3 records" not in methods(min_cell=5)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("A", "model A"),
        ("Model 2", "Model 2"),
        ("APACHE model", "the APACHE model"),
        ("the old model", "the old model"),
    ],
)
def test_a_model_is_called_a_model_once(name, expected):
    assert title(name) == expected
