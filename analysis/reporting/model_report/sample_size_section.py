"""The report's account of whether the records are enough."""

from analysis.core.formatting import format_count
from analysis.regression.model import LinearModel as Model
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report
from analysis.validation.sample_size import minimum_sample_size

FEW_EVENTS = 50
FEW_EVENTS_A_PARAMETER = 10
FEW_CLUSTERS = 40


def show_sample_size(report: Report, model: Model) -> None:
    """Say whether the records are enough for the main model's candidates."""
    design = model.require_training("").dataset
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
    if size.enough and scarce >= FEW_EVENTS:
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
