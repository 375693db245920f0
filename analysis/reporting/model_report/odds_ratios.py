"""A model's odds ratios in the report: as a table, as a forest plot and in words."""

import numpy as np
import pandas as pd

from analysis.core.formatting import format_estimate
from analysis.inputs.formulas.encoding import EncodedTerm
from analysis.inputs.summaries import standard_deviation
from analysis.regression.coefficients import readable_odds_ratios
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report
from analysis.selection.model import SelectedModel

MOST_FOREST_ROWS = 40


def odds_ratio_table(model: LinearModel) -> pd.DataFrame:
    """Give the odds ratios that mean something alone, each number's for a readable step."""
    table = readable_odds_ratios(model.encoding, model.odds_ratios(model.practical_ci))
    for term in model.encoding.terms:
        if term.label in table.index and (step := _readable_step(model, term)) != 1:
            with np.errstate(over="ignore"):
                table.loc[term.label, ["estimate", "ci_low", "ci_high"]] **= step
            table = table.rename(index={term.label: _row_label(term, step)})
    return table


def show_odds_ratios(report: Report, model: LinearModel, table: pd.DataFrame) -> None:
    """Show the table with what its reader must know, and its forest plot."""
    if table.empty:
        return
    wald = f"95% Wald intervals ({model.errors})."
    profile = "95% profile-likelihood intervals, and likelihood-ratio p-values."
    notes = [profile if model.practical_ci == "profile" else wald]
    if model.inference is None:
        notes = ["The penalty has pulled them towards 1, so they have no intervals or p-values."]
    if any(not factor.levels for factor in model.encoding.factors):
        notes.append("A number's odds ratio is for a rise of 1, unless another step is given.")
    if isinstance(model, SelectedModel):
        notes.append("The intervals and p-values take no account of the selection.")
    if any(factor.knots or factor.centres for factor in model.encoding.factors):
        notes.append("A curve has no single odds ratio: see the figure of its effect.")
    if any(len(term.factors) > 1 for term in model.encoding.terms):
        notes.append(
            "For a term in an interaction, it holds where the other is 0 or at its reference level."
        )
    report.table(
        table.dropna(axis=1, how="all").rename(columns={"estimate": "odds_ratio"}),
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


def in_words(model: LinearModel, table: pd.DataFrame, label: str) -> str:
    """Say which way a term acts, and how much. It is empty unless one odds ratio tells that."""
    term = next(term for term in model.encoding.terms if term.label == label)
    factor = term.factors[0]
    if len(term.factors) > 1 or len(term.names()) > 1:
        return ""
    if factor.levels:
        (level,) = set(factor.levels) - {factor.reference}
        row = f"{factor.variable}: {level}"
        change = f"where {factor.variable} is {level} than where it is {factor.reference}"
    else:
        step = _readable_step(model, term)
        row, change = _row_label(term, step), f"with each rise of {step:,.12g} in {label}"
    if row not in table.index:
        return ""
    ratio, low, high = table.loc[[row], ["estimate", "ci_low", "ci_high"]].iloc[0]
    return (
        f"The odds of the event are {'higher' if ratio > 1 else 'lower'} {change}, by a factor of "
        f"{format_estimate(ratio, low, high, 0.95, 2)}."
    )


def _row_label(term: EncodedTerm, step: float) -> str:
    return term.label if step == 1 else f"{term.label} (per {step:,.12g})"


def _readable_step(model: LinearModel, term: EncodedTerm) -> float:
    """Give an income's odds ratio per 1,000 and a share's per 0.1, where per 1 says little."""
    design = model.require_training("").dataset
    position = [own.label for own in design.encoding.terms].index(term.label)
    columns = design.encoding.term_columns[position]
    if len(columns) != 1 or len(term.factors) > 1:
        return 1.0
    values = design.xt[columns[0]]
    spread = standard_deviation(values, design.counts)
    is_indicator = tuple(term.factors[0].span) == (0, 1) and len(pd.unique(values)) == 2
    if spread >= 20 or (0 < spread < 0.25 and not is_indicator):
        return float(10.0 ** np.floor(np.log10(spread)))
    return 1.0
