"""The report's account of each model: its terms, odds ratios, effects and equation."""

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.discrimination.area import area
from analysis.inputs.summaries import standard_deviation
from analysis.regression.coefficients import can_profile
from analysis.regression.effects import readable_odds_ratios
from analysis.regression.model import Model
from analysis.regression.recipe import fit_terms
from analysis.reporting.model_report.study import MANY_ROWS
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report
from analysis.selection.forward import ForwardModel
from analysis.selection.model import SelectedModel
from analysis.validation.sample_size import minimum_sample_size

MOST_FOREST_ROWS = 40
MOST_EFFECTS = 9
# One term that ranks this well is more often a copy of the outcome than a predictor of it.
LEAK_AUC = 0.95
HIGH_VIF = 10
FEW_EVENTS_A_PARAMETER = 10
FEW_CLUSTERS = 40


def interval_method(model: Model) -> str:
    """Choose profile intervals, unless the rows are so many that Wald's are the same."""
    few_rows = len(model.require_training("").design) <= MANY_ROWS
    return "profile" if can_profile(model) and (few_rows or model.firth) else "wald"


def show_model(report: Report, model: Model, *, main: bool) -> None:
    """Show all that describes one model, and attach it as a file."""
    report.heading(opening(title(model)) + ": the main model" * main)
    report.verbatim(model.formula)
    report.say(
        f"{model.method}, with {format_count(model.n_parameters - 1, 'coefficient')} besides the "
        "intercept."
    )
    for note in model.notes:
        is_grave = "are separated by" in note and bool(model.separating)
        if is_grave:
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
        strengths = _show_terms(report, model, main)
    _show_effects(report, model, strengths)
    coefficients = model.coefficients("wald").dropna(axis=1, how="all")
    note = (
        f"95% Wald intervals; standard errors are {model.errors}."
        if "ci_low" in coefficients
        else ""
    )
    report.table(
        coefficients,
        f"Coefficients of {title(model)}, on the log-odds scale.",
        note=note,
        name=f"coefficients {model.name}",
    )
    report.say("The full equation:")
    report.verbatim(model.equation())
    report.attach(f"models/{model.name}.json", model.save)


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
    notes = [
        "95% profile-likelihood intervals."
        if method == "profile"
        else f"95% Wald intervals ({model.errors})."
    ]
    notes.append("A number's odds ratio is for a rise of 1, unless another step is given.")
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
    """Give a column such as income an odds ratio per 1,000, where per 1 would read 1.000."""
    design = model.require_training("").design
    for term, columns in zip(design.encoding.terms, design.encoding.term_columns, strict=True):
        if len(columns) != 1 or len(term.factors) > 1 or term.label not in table.index:
            continue
        spread = standard_deviation(design.xt[columns[0]], design.counts)
        low, high = term.factors[0].span
        if spread >= 20 or 0 < high - low < 0.5:
            step = 10.0 ** np.floor(np.log10(spread))
            with np.errstate(over="ignore"):
                table.loc[term.label, ["estimate", "ci_low", "ci_high"]] **= step
            table = table.rename(index={term.label: f"{term.label} (per {step:,.12g})"})
    return table


def _show_terms(report: Report, model: Model, main: bool) -> pd.Series:
    """Test each term, and look for leaks and near-copies. Give each term's strength."""
    training = model.require_training("")
    design, tests = training.design, model.term_tests()
    alone = [
        area(
            design.events,
            fit_terms(design, design.counts, [term]).log_odds(design),
            design.mass(design.counts),
        )
        for term in training.fit.terms
    ]
    crowding = model.collinearity()["std_error_factor"] ** 2
    table = tests.drop(columns="method").rename(columns={"statistic": "chi_square"})
    report.table(
        table.assign(vif=crowding, apparent_auc_alone=alone),
        f"The terms of {title(model)}.",
        note=(
            f"Each term is tested whole, given the others ({tests['method'].iloc[0]} test). VIF "
            "is how many times the other terms inflate its variance."
        ),
        name=f"terms {model.name}",
    )
    for term, auc in zip(model.terms, alone, strict=True):
        if auc >= LEAK_AUC:
            report.worry(
                f"{term} alone has an apparent AUC of {auc:.3f}. Check that it is known before "
                "the outcome and is not derived from it; if it leaks the outcome, the results "
                "here mean nothing."
            )
    interacting = [
        t.label
        for t in model.encoding.terms
        if any(t.contains(o) or o.contains(t) for o in model.encoding.terms)
    ]
    if len(
        crowded := crowding[(crowding > HIGH_VIF) & np.isfinite(crowding)].drop(
            interacting, errors="ignore"
        )
    ):
        report.say(
            "Near-copies of other terms, whose odds ratios are unstable although the predictions "
            f"are not: {listing(crowded.index)}."
        )
    strengths = (
        (tests["statistic"] - tests["df"])
        .fillna(-np.inf)
        .sort_values(ascending=False, kind="stable")
    )
    if main and len(tests) > 1 and not isinstance(model, SelectedModel):
        clear = [term for term in strengths.index if tests.loc[term, "p_value"] < 0.01]
        if clear:
            report.finding(
                f"In {title(model)}, given the other terms, the clearest association with the "
                f"event is that of {clear[0]}"
                + (f", followed by {listing(clear[1:3])}." if clear[1:] else ".")
            )
    return strengths


def _show_effects(report: Report, model: Model, strengths: pd.Series) -> None:
    import matplotlib.pyplot as plt

    terms = dict(zip(model.terms, model.encoding.terms, strict=True))
    # A curve comes first, since the table of odds ratios says nothing of it.
    ordered = sorted(
        (terms[name] for name in strengths.index),
        key=lambda term: not any(f.knots or f.centres for f in term.factors),
    )
    factors = [factor for term in ordered for factor in term.factors if len(factor.levels) <= 12]
    columns = list(dict.fromkeys(name for factor in factors for name in factor.columns))
    shown = columns[:MOST_EFFECTS]
    if not shown:
        return
    across = min(len(shown), 2 if len(shown) == 4 else 3)
    down = -(-len(shown) // across)
    figure = plt.figure(
        figsize=(7.2, 0.3 + down * (2.3 if across == 3 else 2.9)), layout="constrained"
    )
    axes = [figure.add_subplot(down, across, i + 1) for i in range(len(shown))]
    for ax, column in zip(axes, shown, strict=True):
        model.plot_effect(column, _partner(model, column), ax=ax)
    top = max(ax.get_ylim()[1] for ax in axes)
    for position, ax in enumerate(axes):
        ax.set(ylim=(0, top), ylabel="" if position % across else "Predicted risk")
        ax.tick_params(labelsize=9, labelleft=position % across == 0)
    held = " The other predictors are held at their median or commonest level." * (
        len(model.encoding.headers) > 1
    )
    some = f" Shown are {len(shown)} of {len(model.encoding.headers)} predictors." * (
        len(shown) < len(model.encoding.headers)
    )
    bands = ", with 95% intervals" * (model.centred_covariance is not None)
    report.figure(
        figure,
        f"Predicted risk by each predictor of {title(model)}{bands}.{held}{some}",
        alt=f"Predicted risk against {listing(shown, MOST_EFFECTS)}.",
        name=f"effects {model.name}",
    )


def _partner(model: Model, column: str) -> str | None:
    """Find a column that interacts with this one, whose values need a curve each."""
    for term in model.encoding.terms:
        if len(term.factors) > 1 and any(column in factor.columns for factor in term.factors):
            for factor in term.factors:
                if column not in factor.columns and len(factor.levels) <= 5:
                    return factor.columns[0]
    return None


def show_sample_size(report: Report, model: Model) -> None:
    """Say whether the records are enough for the main model's candidates."""
    design = model.require_training("").design
    scarce = min(model.events, model.n - model.events)
    kind = "event" if scarce == model.events else "non-event"
    parameters = len(design.xt) - 1
    if not parameters:
        report.say(f"{opening(title(model))} has no predictors.")
        return
    facts = f"{format_count(scarce, kind)} for {format_count(parameters, 'candidate coefficient')}"
    if not design.independent:
        report.say(
            f"{opening(title(model))} has {facts}. Riley's criteria do not apply to weighted or "
            "clustered records."
        )
        if scarce < FEW_EVENTS_A_PARAMETER * parameters:
            report.worry(f"The sample is small: {facts}. The model is likely to fit noise.")
        if design.groups is not None and (clusters := design.groups.max() + 1) < FEW_CLUSTERS:
            report.worry(f"With only {clusters} clusters, intervals are likely to be too narrow.")
        return
    size = minimum_sample_size(model)
    report.table(
        size,
        f"Records needed to develop {title(model)}, by Riley's criteria.",
        note=" ".join(size.notes),
        name="sample_size",
        decimals=1,
    )
    sentence = f"{title(model)} needs about {size.n:,} records and has {model.n:,}, with {facts}."
    if size.enough and scarce >= 50:
        report.say(f"The sample is large enough: {sentence}")
    elif size.enough:
        report.worry(
            f"There are only {format_count(scarce, kind)}, so every figure here is imprecise."
        )
    else:
        report.worry(
            f"The sample is small: {sentence} Its odds ratios and risks may be too extreme."
        )
    report.record(sample_size_needed=size.n)
