"""One figure of a model's predicted risk against each of its strongest predictors."""

import pandas as pd

from analysis.core.labels import named_list
from analysis.models.model import Model
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report
from analysis.reporting.tall_figures import show_in_parts

MOST_EFFECTS = 9
# A category with more levels than these would crowd its panel, or another's.
MOST_LEVELS, MOST_CURVES = 12, 5


def show_effects(report: Report, model: Model, strengths: pd.Series) -> None:
    """Draw the predictors of the terms in ``strengths``, in that order."""
    from analysis.plots.effects import Effect, draw_effects

    columns = _columns(model, strengths)
    shown = columns[:MOST_EFFECTS]
    if not shown:
        return
    partners = {column: _partner(model, column) for column in shown}
    effects = [Effect(model.effect(column, by), column, by) for column, by in partners.items()]
    has_bands = effects[0].table["ci_low"].notna().any()
    caption = f"Predicted risk by each predictor of {title(model)}"
    caption += ", with 95% intervals." if has_bands else "."
    if (total := len(model.headers)) > 1:
        caption += " The other predictors are held at their median or commonest level."
    if len(shown) < total:
        caption += f" Shown are {len(shown)} of {total} predictors."
    show_in_parts(
        report,
        draw_effects,
        effects,
        caption,
        alt=f"Predicted risk against {named_list(shown, MOST_EFFECTS)}.",
        name=f"effects {model.name}",
    )


def _columns(model: Model, strengths: pd.Series) -> list[str]:
    if not isinstance(model, LinearModel):
        categories = model.require_training("").dataset.categories()
        crowded = [name for name, values in categories.items() if values.nunique() > MOST_LEVELS]
        return [name for name in strengths.index if name not in crowded]
    terms = dict(zip(model.terms, model.encoding.terms, strict=True))
    # A curve comes first, since the table of odds ratios gives only two points of it.
    ordered = sorted(
        (terms[name] for name in strengths.index),
        key=lambda term: not any(f.knots or f.centres for f in term.factors),
    )
    factors = [f for term in ordered for f in term.factors if len(f.levels) <= MOST_LEVELS]
    return list(dict.fromkeys(name for factor in factors for name in factor.columns))


def _partner(model: Model, column: str) -> str | None:
    """Find a column that interacts with this one, whose values need a curve each."""
    if not isinstance(model, LinearModel):
        return None
    for term in model.encoding.terms:
        if len(term.factors) > 1 and any(column in factor.columns for factor in term.factors):
            for factor in term.factors:
                if column not in factor.columns and len(factor.levels) <= MOST_CURVES:
                    return factor.columns[0]
    return None
