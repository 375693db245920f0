"""The report's account of each model: its selection, odds ratios and equation."""

from functools import partial

import numpy as np
import pandas as pd
from IPython.display import display

from analysis.core.csv_export import write_csv
from analysis.core.display import escape, table_html
from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.inputs.summaries import standard_deviation
from analysis.regression.effects import readable_odds_ratios
from analysis.regression.model import Model
from analysis.reporting.model_report.effects_figure import show_effects
from analysis.reporting.model_report.fitting import interval_method
from analysis.reporting.model_report.terms import show_terms
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report
from analysis.selection.forward import ForwardModel
from analysis.selection.model import SelectedModel

MOST_FOREST_ROWS = 40
MOST_UNFOLDED = 15
FOLDED = (
    "<style>@media print{{.long::details-content{{content-visibility:visible}}}}</style>"
    '<details class="long mathjax_ignore"><summary>The {} coefficients and the equation</summary>'
    '{}<pre style="white-space:pre-wrap">{}</pre></details>'
)


def show_model(report: Report, model: Model, *, main: bool) -> None:
    """Show all that describes one model, and attach it as a file."""
    report.heading(opening(title(model)) + ": the main model" * main)
    report.verbatim(model.formula)
    report.say(
        f"{model.method}, with {format_count(model.n_parameters - 1, 'coefficient')} besides the "
        "intercept."
    )
    for note in model.notes:
        if model.separating and "are separated by" in note:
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
    if model.centred_covariance is not None and model.terms:
        _show_odds_ratios(report, model)
        strengths = show_terms(report, model, main=main)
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
    table = table_html(coefficients, f"{caption} {note}")
    folded = FOLDED.format(len(coefficients), table, escape(equation))
    display({"text/html": folded, "text/plain": equation}, raw=True)
    report.attach(f"tables/{name}.csv", partial(write_csv, coefficients.reset_index()))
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


def _show_odds_ratios(report: Report, model: Model) -> None:
    method = interval_method(model)
    table = _in_readable_units(model, readable_odds_ratios(model, method, 0.95))
    if table.empty:
        return
    wald = f"95% Wald intervals ({model.errors})."
    profile = "95% profile-likelihood intervals, and likelihood-ratio p-values."
    notes = [profile if method == "profile" else wald]
    if any(not factor.levels for factor in model.encoding.factors):
        notes.append("A number's odds ratio is for a rise of 1, unless another step is given.")
    if isinstance(model, SelectedModel):
        notes.append("The intervals and p-values take no account of the selection.")
    if any(factor.knots or factor.centres for factor in model.encoding.factors):
        notes.append("A curve has no single odds ratio: see its effect below.")
    if any(len(term.factors) > 1 for term in model.encoding.terms):
        notes.append(
            "For a term in an interaction, it holds where the other is 0 or at its reference level."
        )
    report.table(
        table.rename(columns={"estimate": "odds_ratio"}),
        f"Odds ratios of {title(model)}.",
        note=" ".join(notes),
        name=f"odds ratios {model.name}",
    )
    if 1 < len(table) <= MOST_FOREST_ROWS:
        from analysis.plots.forest import draw_forest

        report.figure(
            draw_forest(table, 0.95),
            f"Odds ratios of {title(model)}. To the right of 1, the event is more likely.",
            alt=f"Forest plot of the {len(table)} rows of the table above.",
            name=f"odds ratios {model.name}",
        )


def _in_readable_units(model: Model, table: pd.DataFrame) -> pd.DataFrame:
    """Give an income's odds ratio per 1,000 and a share's per 0.1, where per 1 says little."""
    design = model.require_training("").design
    for term, columns in zip(design.encoding.terms, design.encoding.term_columns, strict=True):
        if len(columns) != 1 or len(term.factors) > 1 or term.label not in table.index:
            continue
        values = design.xt[columns[0]]
        spread = standard_deviation(values, design.counts)
        is_indicator = tuple(term.factors[0].span) == (0, 1) and len(pd.unique(values)) == 2
        if spread >= 20 or (0 < spread < 0.25 and not is_indicator):
            step = 10.0 ** np.floor(np.log10(spread))
            with np.errstate(over="ignore"):
                table.loc[term.label, ["estimate", "ci_low", "ci_high"]] **= step
            table = table.rename(index={term.label: f"{term.label} (per {step:,.12g})"})
    return table
