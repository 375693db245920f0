"""Whether imputing the gaps changed the exposure's odds ratios."""

import pandas as pd

from analysis.core.errors import DataError
from analysis.core.labels import named
from analysis.models.effects import typical_value
from analysis.pooled.imputed import ImputedModel
from analysis.reporting.exposure_report.association import MOST_FINDINGS, Models, figures
from analysis.reporting.exposure_report.study import ADJUSTED, CRUDE, Study
from analysis.reporting.imputation_section import show_imputation
from analysis.reporting.model_report.wording import title, with_interval
from analysis.reporting.report import Report


def imputed_model(study: Study, models: Models) -> ImputedModel | None:
    """Find the main model if it imputed, or else the first that did."""
    candidates = (models[study.main], *models.values())
    return next((model for model in candidates if isinstance(model, ImputedModel)), None)


def title_of(model: ImputedModel) -> str:
    """Name a model within a sentence."""
    return f"the {model.name.lower()} model" if model.name in (CRUDE, ADJUSTED) else title(model)


def show_imputed(report: Report, study: Study, models: Models) -> None:
    """Show what was imputed, and the odds ratios of the complete cases beside the pooled ones."""
    model = imputed_model(study, models)
    if not report.wanted(model is not None, "Nothing was imputed.") or model is None:
        return
    complete = show_imputation(report, model)
    if complete is None:
        return
    rows = []
    for place, change in enumerate(study.changes):
        # Both are held at the same values, which the complete cases alone would choose otherwise.
        dataset = model.require_training("").dataset
        at = {
            name: typical_value(dataset, name) for name in model.predictor.partners(change.column)
        }
        pooled = model.contrast(change.column, change.first, change.second, at)
        rows.append({"comparison": str(change), "analysis": "Imputed", **figures(pooled)})
        try:
            alone = complete.contrast(change.column, change.first, change.second, at)
        except DataError:
            continue
        rows.append({"comparison": str(change), "analysis": "Complete cases", **figures(alone)})
        if place < MOST_FINDINGS and model is models[study.main]:
            report.finding(
                f"In the complete cases alone, the odds ratio for {named(change)} is "
                f"{with_interval(alone)}, against {with_interval(pooled)} with imputation."
            )
    report.table(
        pd.DataFrame(rows),
        f"Odds ratios for {named(study.exposure)} in {title_of(model)}, with and without "
        "imputation.",
        note="95% Wald intervals.",
        name="imputation_odds_ratios",
    )
