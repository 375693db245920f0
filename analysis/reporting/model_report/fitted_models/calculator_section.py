"""The main model for one person at a time: a calculator, and a nomogram where one is readable."""

from pathlib import Path
from typing import TYPE_CHECKING

from IPython.display import display

from analysis.core.errors import AnalysisError
from analysis.handover.calculator.widget import Calculator
from analysis.handover.nomogram.result import nomogram_of
from analysis.models.model import Model
from analysis.models.plain_terms import Pieces
from analysis.reporting.model_report.wording import title

if TYPE_CHECKING:
    from analysis.reporting.report import Report

# Nobody fills in a longer form.
MOST_FIELDS = 25
PAGE_INCHES = 9


def show_calculator(report: "Report", model: Model, min_cell: int | None) -> None:
    """Show the calculator and the nomogram, or say why there is none."""
    try:
        calculator = model.calculator()
    except AnalysisError:
        report.wanted(False, f"There is no calculator, since {title(model.name)} has no equation.")
        return
    n_fields = len(calculator.fields)
    reason = f"There is no calculator, since {title(model.name)} has {n_fields or 'no'} predictors."
    if not report.wanted(0 < n_fields <= MOST_FIELDS, reason):
        return
    with report.detail():
        if min_cell is not None and _has_knots(calculator):
            report.say(
                "With small counts hidden there is no calculator, since it would hold the knots "
                "of the curves, which may be single records' values."
            )
        else:
            _show_form(report, calculator)
    # A card is already a model on paper.
    if calculator.model.terms.points is None:
        _show_nomogram(report, calculator)


def _has_knots(calculator: Calculator) -> bool:
    parts = calculator.model.terms.parts
    return any(isinstance(part, Pieces) and part.smoothness for part in parts)


def _show_form(report: "Report", calculator: Calculator) -> None:
    def write(path: Path) -> None:
        path.write_text(calculator.page(), "utf-8")

    name = calculator.model.name
    where = " It has a page of its own among the report's files, in calculators."
    report.say(
        f"The calculator gives the risk by {title(name)}. It can be trusted only as far as the "
        "validation in this report, and only for records like these.",
        where if report.settings.side_files else "",
    )
    display(calculator)
    report.attach(f"calculators/{name}.html", write)


def _show_nomogram(report: "Report", calculator: Calculator) -> None:
    import matplotlib.pyplot as plt

    name = title(calculator.model.name)
    try:
        nomogram = nomogram_of(calculator.model, {})
    except AnalysisError:
        with report.detail():
            report.say(f"No nomogram is drawn, since not every term of {name} fits on a scale.")
        return
    figure = nomogram.plot().get_figure(root=True)
    assert figure is not None
    if figure.get_figheight() > PAGE_INCHES:
        plt.close(figure)
        with report.detail():
            report.say(
                "No nomogram is drawn, since it would not fit on a page. The command workbook "
                "export draws one from the saved model."
            )
        return
    report.figure(
        figure,
        f"Nomogram of {name}. {' '.join(nomogram.notes)}",
        alt="A scale of points for each predictor, and one from their total to the risk.",
        name="nomogram",
    )
