"""The report's account of each model: its selection, odds ratios and equation."""

from contextlib import nullcontext

import pandas as pd

from analysis.additive_model.model import AdditiveModel
from analysis.core.formatting import format_count
from analysis.core.labels import named_list
from analysis.core.notes import Note, Severity, code_of
from analysis.models.model import Model
from analysis.regression.model import LinearModel
from analysis.regression.solver.newton import Status
from analysis.reporting.model_report.fitted_models.additive_section import show_additive
from analysis.reporting.model_report.fitted_models.contrast_rows import entangled_headers
from analysis.reporting.model_report.fitted_models.effects_figure import show_effects
from analysis.reporting.model_report.fitted_models.leaks import aucs_alone, leak_cautions
from analysis.reporting.model_report.fitted_models.odds_ratios import (
    odds_ratio_table,
    show_odds_ratios,
)
from analysis.reporting.model_report.fitted_models.terms import show_terms
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.wording import opening, show_note, title
from analysis.reporting.report import Report
from analysis.scorecards.model import Scorecard
from analysis.selection.forward import ForwardModel
from analysis.selection.model import SelectedModel
from analysis.selection.search import REASONS

MOST_UNFOLDED, MOST_UNFOLDED_RATIOS, MOST_WRITTEN_OUT = 15, 25, 40


def show_model(report: Report, model: Model, *, main: bool, cohort: Cohort | None = None) -> None:
    """Show all that describes one model, and attach it as a file. The cohort knows its kind."""
    entry = cohort.entry(model.name) if cohort else None
    report.heading(opening(title(model)) + (": the main model" if main else ""))
    _show_outline(report, model, cohort)
    if entry and entry.is_baseline and isinstance(model, LinearModel):
        _show_baseline(report, model)
    else:
        _show_notes(report, model)
        if isinstance(model, SelectedModel):
            _show_selection(report, model, main=main)
        strengths = _show_strengths(report, model, main=main)
        if isinstance(model, AdditiveModel):
            with report.detail(not main):
                show_additive(report, model)
        elif not isinstance(model, Scorecard):
            with report.detail(not (main and _has_curves(model))):
                show_effects(report, model, strengths)
    if entry:
        entry.specification.show(report, model)
    if isinstance(model, LinearModel):
        with report.detail(not main):
            _show_equation(report, model, folded=bool(entry and entry.is_baseline))
    if model.can_be_saved:
        report.attach(f"models/{model.name}.json", model.save)
    else:
        report.say("This kind of model cannot be saved as a file. Keep the code that fits it.")


def _has_curves(model: Model) -> bool:
    """Tell whether a table of odds ratios leaves some of a model's shape untold."""
    return not isinstance(model, LinearModel) or bool(entangled_headers(model))


def _show_outline(report: Report, model: Model, cohort: Cohort | None) -> None:
    """Give the formula, the method, and the rows and columns that it does without."""
    if len(model.headers) <= MOST_WRITTEN_OUT:
        report.verbatim(model.formula)
    else:
        with report.folded("The formula"):
            report.verbatim(model.formula)
    if isinstance(model, LinearModel):
        slopes = format_count(model.n_parameters - 1, "coefficient")
        report.say(f"{model.method}, with {slopes} besides the intercept.")
    else:
        report.say(f"{model.method}, on {format_count(len(model.headers), 'predictor')}.")
    if cohort is None:
        return
    analysed = cohort.flow.people[cohort.flow.used].sum()
    if not cohort.is_planned and model.n != analysed:
        report.say(f"It was fitted to {model.n:,} records, and the main model to {analysed:,.0f}.")
    elif model.n < analysed:
        report.say(f"It cannot use a record with a gap, so it has the {model.n:,} complete ones.")
    if lacking := cohort.lacking(model.name):
        report.say(
            f"It does without {named_list(lacking, 20)}, whose gaps would leave under half of the "
            "records complete."
        )


def _show_baseline(report: Report, model: LinearModel) -> None:
    """Give the odds ratios of the default's linear model. Its troubles are not the main model's."""
    with report.detail():
        report.say(
            "This is the usual model, with a straight line for each number and no shrinkage. It is "
            "here for its odds ratios, and to show what the curves are worth."
        )
    for note in model.notes:
        report.say(note)
    odds_ratios = odds_ratio_table(model)
    is_long = len(odds_ratios) > MOST_UNFOLDED_RATIOS
    with report.folded(f"The {len(odds_ratios):,} odds ratios") if is_long else nullcontext():
        show_odds_ratios(report, model, odds_ratios)


def _show_notes(report: Report, model: Model) -> None:
    for note in model.notes:
        if isinstance(model, LinearModel) and code_of(note) == "separation":
            words = (
                f"In {title(model)}, {named_list(model.separating)} can tell the outcome without "
                "fail for some or all records (separation), so Firth's method was used. Check "
                "that this is not a rare level, or something recorded after the outcome."
            )
            report.worry(Note(words, "separation", Severity.CAUTION))
        elif code_of(note) != "rows_lost":  # The flow of rows says that, as min_cell allows.
            show_note(report, model, note)


def _show_strengths(report: Report, model: Model, *, main: bool) -> pd.Series:
    """Show what each term does, as far as the model can tell. Give the strongest first."""
    strengths = alone = aucs_alone(model).sort_values(ascending=False, kind="stable")
    if isinstance(model, LinearModel) and model.inference is not None and model.terms:
        odds_ratios = odds_ratio_table(model)
        show_odds_ratios(report, model, odds_ratios)
        strengths = show_terms(report, model, odds_ratios, alone, main=main)
    for caution in leak_cautions(alone):
        report.worry(caution)
    return strengths


def _show_equation(report: Report, model: LinearModel, *, folded: bool) -> None:
    coefficients, equation = model.coefficients("wald").dropna(axis=1, how="all"), model.equation()
    if "missing_information" in coefficients:
        # Ten columns do not fit a printed page, and the statistic follows from the others.
        coefficients = coefficients.drop(columns="statistic")
        coefficients["df"] = coefficients["df"].round().astype("Int64")
    note = (
        f"95% Wald intervals; standard errors are {model.errors}."
        if "ci_low" in coefficients
        else ""
    )
    caption, name = (
        f"Coefficients of {title(model)}, on the log-odds scale.",
        f"coefficients {model.name}",
    )
    if len(coefficients) <= MOST_UNFOLDED and not folded:
        report.table(coefficients, caption, note=note, name=name)
        report.say("The full equation:")
        report.verbatim(equation)
        return
    with report.folded(f"The {len(coefficients)} coefficients and the equation"):
        report.table(coefficients, caption, note=note, name=name)
        report.verbatim(equation)
    report.record(**{name: coefficients})


def _show_selection(report: Report, model: SelectedModel, *, main: bool) -> None:
    kept = f"{len(model.terms)} of {format_count(len(model.candidates), 'candidate term')}"
    write = report.finding if main else report.say
    write(f"Selection kept {kept}{': ' if model.terms else ''}{named_list(model.terms)}.")
    report.say(model.stopped)
    if len(model.steps):
        with report.detail():
            report.table(
                model.steps.dropna(axis=1, how="all"), "Steps of the selection.", name="steps"
            )
    if isinstance(model, ForwardModel) and len(model.steps):
        with report.detail():
            report.figure(
                model.plot_steps(),
                "AUC by number of terms. The dashed line is the size that was chosen.",
                alt="Training and cross-validated AUC against the number of terms.",
                name="steps",
            )
    for reason, rows in model.passed_over.groupby("reason", sort=False):
        with report.detail():
            report.say(f"Passed over ({reason}): {named_list(rows.index, 20)}.")
    passed = model.passed_over
    alone = passed[(passed["reason"] == REASONS[Status.SEPARATED]) & (passed["step"] <= 1)]
    if main and len(alone):
        report.worry(
            f"Selection passed over {named_list(alone.index)} for telling the outcome without "
            "fail in some or all records, so the model lacks what may be its best predictor. "
            "Check that this is not something recorded after the outcome."
        )
