"""One figure of a model's predicted risk against each of its strongest predictors."""

import pandas as pd

from analysis.core.errors import listing
from analysis.regression.model import LinearModel as Model
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report

MOST_EFFECTS = 9


def show_effects(report: Report, model: Model, strengths: pd.Series) -> None:
    """Draw the curves first, and then the terms in the order of ``strengths``."""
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
    total = len(model.encoding.headers)
    held = " The other predictors are held at their median or commonest level." * (total > 1)
    some = f" Shown are {len(shown)} of {total} predictors." * (len(shown) < total)
    bands = ", with 95% intervals" * (model.inference is not None)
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
