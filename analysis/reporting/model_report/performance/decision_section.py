"""The report's account of acting on the main model's cross-validated risks."""

from collections.abc import Sequence

from analysis.models.model import Model
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.performance import committee, net_benefit
from analysis.reporting.model_report.performance import cutoffs as at_cutoffs
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.report import Report


def show_net_benefit(
    report: Report,
    refits: Resampled,
    models: Sequence[Model] = (),
    thresholds: Sequence[float] | None = None,
) -> None:
    """Show the decision curves of the models that use the main one's rows."""
    fitted, rows = {model.name: model for model in models}, len(refits.main.dataset)
    main, *others = (
        Assessed.of_folds(folds, fitted.get(name))
        for name, folds in refits.folds.items()
        if len(folds.dataset) == rows
    )
    net_benefit.show_net_benefit(report, main, thresholds, others)


def show_cutoffs(
    report: Report,
    model: Model,
    refits: Resampled,
    cutoffs: Sequence[float],
    thresholds: Sequence[float] | None = None,
) -> None:
    """Show the measures at some cut-offs, and the explorer."""
    at_cutoffs.show_cutoffs(report, Assessed.of_folds(refits.main, model), cutoffs, thresholds)


def show_committee(
    report: Report,
    model: Model,
    refits: Resampled,
    cutoffs: Sequence[float],
    thresholds: Sequence[float] | None = None,
) -> None:
    """Show Gini, KS, the tenths and the share accepted."""
    committee.show_committee(report, Assessed.of_folds(refits.main, model), cutoffs, thresholds)
