"""An additive model in the report: what matters, its curves and interactions, and why a risk."""

from typing import TYPE_CHECKING

import pandas as pd

from analysis.additive_model.model import AdditiveModel
from analysis.core.formatting import format_count, format_percent
from analysis.core.labels import named, named_list
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.tall_figures import show_in_parts

if TYPE_CHECKING:
    from analysis.reporting.report import Report

MOST_UNFOLDED, MOST_CURVES, MOST_SURFACES = 15, 9, 3
# A term whose part of the log-odds varies less than this moves the odds by about 5% or less.
NEGLIGIBLE = 0.05


def show_additive(report: "Report", model: AdditiveModel) -> None:
    """Show the importance of each term, the strongest curves, and any interactions."""
    importance = model.importance()
    if importance.empty:
        return
    with report.detail():
        report.say(
            "It finds a curve for each number and an effect for each level, and shrinks both as "
            "far as the data call for. A missing value has an effect of its own. There are no "
            "p-values, because the data chose the shapes."
        )
    _show_importance(report, model, importance)
    _show_curves(report, model, importance)
    _show_interactions(report, model, importance)


def what_matters(model: AdditiveModel) -> str:
    """Name the terms that move the risks most, or give an empty string if there is no choice."""
    importance = model.importance()["importance"]
    first, *following = list(importance.index[importance >= NEGLIGIBLE][:3]) or [""]
    if len(importance) < 2 or not first:
        return ""
    then = f", followed by {named_list(following)}" if following else ""
    return f"The risks from {title(model)} vary most with {named(first)}{then}."


def _show_importance(report: "Report", model: AdditiveModel, importance: pd.DataFrame) -> None:
    caption = f"How much each term of {title(model)} matters."
    note = (
        "Importance is the standard deviation of a term's part of the log-odds, and share is its "
        "part of the total. Effective df is near 0 for a term that was shrunk away, up to 1 for a "
        "straight line, and more for a curve. Columns that say the same thing share their effect."
    )
    name = f"importance {model.name}"
    if len(importance) <= MOST_UNFOLDED:
        report.table(importance, caption, note=note, name=name, decimals=2, rounded=True)
        return
    report.figure(
        model.plot_importance(MOST_UNFOLDED),
        f"The {MOST_UNFOLDED} terms of {title(model)} that matter most, of {len(importance):,}.",
        alt=f"A bar for each term. The longest are {named_list(importance.index[:3])}.",
        name=name,
    )
    with report.folded(f"All {len(importance):,} terms"):
        report.table(importance, caption, note=note, name=name, decimals=2)


def _show_curves(report: "Report", model: AdditiveModel, importance: pd.DataFrame) -> None:
    columns = [term for term in importance.index if term in model.spreads]
    shown = columns[:MOST_CURVES]
    caption = (
        f"The effect of each predictor in {title(model)}, as an odds ratio with its 95% interval. "
        "Above 1, the event is more likely. The histograms show where the records lie."
    )
    if model.interactions:
        caption += " Any interaction comes on top of these."
    if len(shown) < len(columns):
        caption += f" Shown are the {len(shown)} that matter most, of {len(columns):,}."
    show_in_parts(
        report,
        model.plot_curves,
        shown,
        caption,
        alt=f"Odds ratios against {named_list(shown, MOST_CURVES)}.",
        name=f"effects {model.name}",
    )


def _show_interactions(report: "Report", model: AdditiveModel, importance: pd.DataFrame) -> None:
    pairs = {effect.name: effect.columns for effect in model.predictor.interactions}
    names = [term for term in importance.index if term in pairs]
    if not names:
        if len(model.headers) > 1:
            report.say(f"{opening(title(model))} has no interactions.")
        return
    drawn = f" The {MOST_SURFACES} strongest are drawn." if len(names) > MOST_SURFACES else ""
    report.say(
        f"In {format_count(len(names), 'pair')} of predictors, the model lets the effect of one "
        f"depend on the other: {named_list(names, len(names))}.{drawn}"
    )
    for name in names[:MOST_SURFACES]:
        first, second = pairs[name]
        report.figure(
            model.plot_interaction(first, second),
            f"What {named(name)} adds in {title(model)}: an odds ratio that multiplies those of "
            "the two predictors alone.",
            alt=f"A grid of odds ratios for {named(name)}.",
            name=f"interaction {model.name} {name}",
        )


def show_reasons(report: "Report", model: AdditiveModel, label: str, person: pd.DataFrame) -> None:
    """Draw the steps from the baseline to one person's risk."""
    explanation = model.explain(person)
    risk = format_percent(explanation.risks.iloc[0])
    report.figure(
        explanation.plot(),
        f"Why {title(model)} gives a risk of {risk} where {named(label)}. Each step shows how the "
        "model reached that risk, and not what changing the value would do.",
        alt=f"Steps from the baseline risk to {risk}, one for each term.",
        name="reasons",
    )
