"""The report's account of each model: its selection, odds ratios and equation."""

import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.core.notes import Note
from analysis.regression.model import LinearModel as Model
from analysis.reporting.model_report.effects_figure import show_effects
from analysis.reporting.model_report.odds_ratios import odds_ratio_table, show_odds_ratios
from analysis.reporting.model_report.terms import show_terms
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report
from analysis.selection.forward import ForwardModel
from analysis.selection.model import SelectedModel

MOST_UNFOLDED = 15


def show_model(report: Report, model: Model, *, main: bool) -> None:
    """Show all that describes one model, and attach it as a file."""
    report.heading(opening(title(model)) + ": the main model" * main)
    report.verbatim(model.formula)
    report.say(
        f"{model.method}, with {format_count(model.n_parameters - 1, 'coefficient')} besides the "
        "intercept."
    )
    for note in model.notes:
        if isinstance(note, Note) and note.code == "separation":
            report.worry(
                f"In {title(model)}, {listing(model.separating)} can tell the outcome without "
                "fail for some or all records (separation), so Firth's method was used. Check "
                "that this is not a rare level, or something recorded after the outcome."
            )
        else:
            report.say(note)
    if isinstance(model, SelectedModel):
        _show_selection(report, model)
    strengths = pd.Series(0.0, index=model.terms)
    if model.inference is not None and model.terms:
        odds_ratios = odds_ratio_table(model)
        show_odds_ratios(report, model, odds_ratios)
        strengths = show_terms(report, model, odds_ratios, main=main)
    show_effects(report, model, strengths)
    _show_equation(report, model)
    report.attach(f"models/{model.name}.json", model.save)


def _show_equation(report: Report, model: Model) -> None:
    coefficients, equation = model.coefficients("wald").dropna(axis=1, how="all"), model.equation()
    note = f"95% Wald intervals; standard errors are {model.errors}." * ("ci_low" in coefficients)
    caption, name = (
        f"Coefficients of {title(model)}, on the log-odds scale.",
        f"coefficients {model.name}",
    )
    if len(coefficients) <= MOST_UNFOLDED:
        report.table(coefficients, caption, note=note, name=name)
        report.say("The full equation:")
        report.verbatim(equation)
        return
    with report.folded(f"The {len(coefficients)} coefficients and the equation"):
        report.table(coefficients, caption, note=note, name=name)
        report.verbatim(equation)
    report.record(**{name: coefficients})


def _show_selection(report: Report, model: SelectedModel) -> None:
    kept = f"{len(model.terms)} of {format_count(len(model.candidates), 'candidate term')}"
    report.finding(f"Selection kept {kept}{': ' * bool(model.terms)}{listing(model.terms)}.")
    report.say(model.stopped)
    if len(model.steps):
        report.table(model.steps.dropna(axis=1, how="all"), "Steps of the selection.", name="steps")
    if isinstance(model, ForwardModel) and len(model.steps):
        report.figure(
            model.plot_steps(),
            "AUC by number of terms. The dashed line is the size that was chosen.",
            alt="Training and cross-validated AUC against the number of terms.",
            name="steps",
        )
    for reason, rows in model.passed_over.groupby("reason", sort=False):
        report.say(f"Passed over ({reason}): {listing(rows.index, 20)}.")
