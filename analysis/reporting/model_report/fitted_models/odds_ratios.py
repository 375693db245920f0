"""A model's odds ratios in the report: as a table, as a forest plot and in words."""

import numpy as np
import pandas as pd

from analysis.core.formatting import format_estimate
from analysis.core.labels import in_units, named
from analysis.inputs.formulas.encoding import EncodedTerm
from analysis.inputs.summaries import standard_deviation
from analysis.regression.coefficients import readable_odds_ratios
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.fitted_models import reliability
from analysis.reporting.model_report.fitted_models.contrast_rows import contrast_table, empty_cells
from analysis.reporting.model_report.wording import sentences, title
from analysis.reporting.report import Report
from analysis.reporting.tall_figures import show_in_parts
from analysis.selection.model import SelectedModel

MOST_FOREST_ROWS, MOST_EMPTY_CELLS = 40, 6


def odds_ratio_table(model: LinearModel) -> pd.DataFrame:
    """Give every predictor a row: for a readable step, a level, or between two stated values."""
    encoding, plain = model.encoding, reliability.plain_terms(model)
    ratios = model.odds_ratios(model.practical_ci if plain else "wald")
    parts, done = [], set()
    for position, term in enumerate(encoding.terms):
        own = encoding.subset([position])
        if term.label in plain:
            rows = readable_odds_ratios(own, ratios.iloc[encoding.columns_of([position])])
            parts.append(_per_readable_step(model, term, rows))
            continue
        parts += [contrast_table(model, header) for header in own.headers if header not in done]
        done.update(own.headers)
    return (pd.concat(parts) if parts else ratios.iloc[:0]).rename_axis("term")


def _per_readable_step(model: LinearModel, term: EncodedTerm, rows: pd.DataFrame) -> pd.DataFrame:
    if term.label not in rows.index or (step := _readable_step(model, term)) == 1:
        return rows
    with np.errstate(over="ignore"):
        rows[["estimate", "ci_low", "ci_high"]] **= step
    return rows.rename(index={term.label: _row_label(term, step)})


def _note(model: LinearModel, table: pd.DataFrame) -> str:
    """Say what the reader of the table must know."""
    plain, terms = reliability.plain_terms(model), model.encoding.terms
    has_contrasts = len(plain) < len(terms)
    if model.inference is None:
        notes = ["The penalty has pulled them towards 1, so they have no intervals or p-values."]
    elif model.practical_ci == "profile" and plain:
        notes = ["95% profile-likelihood intervals, and likelihood-ratio p-values."]
        if has_contrasts:
            notes.append('A row that says "against" has Wald\'s.')
    else:
        notes = [f"95% Wald intervals ({model.errors})."]
    if any(term.label in plain and not term.factors[0].levels for term in terms):
        notes.append("A number's odds ratio is for a rise of 1, unless another step is given.")
    if has_contrasts:
        notes.append(
            "A predictor in a curve or an interaction has no single odds ratio, so each of its "
            "rows holds only for the values that it names. Numbers are taken at their quartiles, "
            "or further out where those are equal."
        )
    if cells := empty_cells(model):
        notes.append(f"No record has {'; or '.join(map(named, cells[:MOST_EMPTY_CELLS]))}.")
        if len(cells) > MOST_EMPTY_CELLS:
            notes.append(f"The empty combinations number {len(cells):,} in all.")
    if table["estimate"].isna().any():
        notes.append("A row with no figures cannot be estimated from these data.")
    if isinstance(model, SelectedModel):
        notes.append("The intervals and p-values take no account of the selection.")
    return sentences(*notes, reliability.near_copies(model))


def show_odds_ratios(report: Report, model: LinearModel, table: pd.DataFrame) -> None:
    """Show the table with what its reader must know, and its forest plot."""
    if table.empty:
        return
    report.table(
        table.dropna(axis=1, how="all").rename(columns={"estimate": "odds_ratio"}),
        f"Odds ratios of {title(model)}.",
        note=_note(model, table),
        name=f"odds ratios {model.name}",
    )
    if 1 < len(table) <= MOST_FOREST_ROWS and table["estimate"].notna().any():
        from analysis.plots.forest import draw_forest

        with report.detail():
            show_in_parts(
                report,
                lambda rows: draw_forest(table.iloc[rows], 0.95),
                range(len(table)),
                f"Odds ratios of {title(model)}. To the right of 1, the event is more likely.",
                alt=f"Forest plot of the {len(table)} rows of the table above.",
                name=f"odds ratios {model.name}",
            )


def in_words(model: LinearModel, table: pd.DataFrame, label: str) -> str:
    """Say which way a term acts, and how much. It is empty unless one odds ratio tells that."""
    term = next(term for term in model.encoding.terms if term.label == label)
    factor = term.factors[0]
    if label not in reliability.plain_terms(model) or len(term.names()) > 1:
        return ""
    if factor.levels:
        (level,) = set(factor.levels) - {factor.reference}
        row = f"{factor.variable}: {level}"
        change = f"where {named(factor.variable)} is {level} than where it is {factor.reference}"
    else:
        step = _readable_step(model, term)
        rise = in_units(f"{step:,.12g}", label)
        row, change = _row_label(term, step), f"with each rise of {rise} in {named(label)}"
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
