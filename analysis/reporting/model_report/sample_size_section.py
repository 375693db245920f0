"""The report's account of whether the records are enough."""

from analysis.core.formatting import format_count
from analysis.inputs.design import Design
from analysis.models.model import Model
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report
from analysis.validation.sample_size import minimum_sample_size

FEW_EVENTS = 50
FEW_EVENTS_A_PARAMETER = 10
FEW_CLUSTERS = 40


def show_sample_size(report: Report, model: Model) -> None:
    """Say whether the records are enough for the main model's candidates."""
    dataset = model.require_training("").dataset
    scarce = min(model.events, model.n - model.events)
    kind = "event" if scarce == model.events else "non-event"
    imprecise = f"There are only {format_count(scarce, kind)}, so every figure here is imprecise."
    is_linear = isinstance(model, LinearModel)
    if isinstance(dataset, Design):
        parameters, unit = len(dataset.encoding.names) - 1, "candidate coefficient"
    else:
        parameters, unit = len(dataset.headers), "predictor"
    if not parameters:
        report.say(f"{opening(title(model))} has no predictors.")
        return
    facts = f"{format_count(scarce, kind)} for {format_count(parameters, unit)}"
    if not (dataset.independent and is_linear):
        beyond = "weighted or clustered records" if is_linear else "this kind of model"
        report.say(
            f"{opening(title(model))} has {facts}. Riley's criteria do not apply to {beyond}."
        )
        if scarce < FEW_EVENTS_A_PARAMETER * parameters:
            report.worry(f"The sample is small: {facts}. The model is likely to fit noise.")
        elif scarce < FEW_EVENTS:
            report.worry(imprecise)
        if dataset.groups is not None and (clusters := dataset.groups.max() + 1) < FEW_CLUSTERS:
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
    if size.enough and scarce >= FEW_EVENTS:
        report.say(f"The sample is large enough: {sentence}")
    elif size.enough:
        report.worry(imprecise)
    else:
        report.worry(
            f"The sample is small: {sentence} Its odds ratios and risks may be too extreme."
        )
    report.record(sample_size_needed=size.n)
