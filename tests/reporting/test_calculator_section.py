"""When the model report has a calculator and a nomogram."""

import pytest
from sklearn.linear_model import LogisticRegression

import analysis as an
from analysis.reporting.model_report.fitted_models import calculator_section


@pytest.fixture
def section(written, monkeypatch):
    def write(model, min_cell=None):
        widgets = []
        monkeypatch.setattr(calculator_section, "display", widgets.append)
        out = written(lambda report: calculator_section.show_calculator(report, model, min_cell))
        return bool(widgets), "Nomogram of" in out["text"], out["text"]

    return write


@pytest.mark.parametrize(
    ("terms", "min_cell", "has_calculator", "has_nomogram", "words"),
    [
        ("ns(gre, 2) + gpa", None, True, True, "risk by model A"),
        ("gre + gpa", 5, True, True, "risk by model A"),
        ("ns(gre, 2) + gpa", 5, False, True, "knots"),
        ("gre * gpa", None, True, False, "No nomogram"),
        ("1", None, False, False, ""),
    ],
)
def test_each_is_shown_where_it_can_be(
    section, admissions, terms, min_cell, has_calculator, has_nomogram, words
):
    *shown, text = section(an.logistic(f"admit ~ {terms}", admissions, name="A"), min_cell)
    assert shown == [has_calculator, has_nomogram]
    assert words in text


def test_a_model_without_an_equation_has_neither(section, admissions):
    model = an.from_estimator(LogisticRegression(), "admit ~ gpa", admissions)
    assert section(model)[:2] == (False, False)
